//! Creates a trigger from a switch and a target.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::{find_fill_region, get_position};
use crate::{
    content::{Opens, Paint},
    editor::{
        document::{CellType, Edit, EditResult, LevelModel, to_value},
        rect::CellRect,
    },
    grid::Cell,
};

/// A part of a level, such as one end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Cells(CellRect),
    /// An index into `actors`.
    Actor(usize),
}

impl Selection {
    pub fn translate(self, offset: glam::IVec2) -> Self {
        match self {
            Self::Cells(rect) => Self::Cells(rect.translate(offset)),
            Self::Actor(_) => self,
        }
    }
}

/// Events and actions whose string parameter is not a tag.
const TAGLESS_NAMES: [&str; 8] =
    ["flag", "set", "clear", "message", "objective", "sound", "music", "exit"];

/// Returns the strings that may be tags in the event of `trigger`, and those in its actions.
pub fn list_trigger_tags(trigger: &Value) -> [Vec<&str>; 2] {
    fn iter_tags(step: &Value) -> impl Iterator<Item = &str> {
        let entries = step.as_table().into_iter().flatten();
        let tagged = entries.filter(|(name, _)| !TAGLESS_NAMES.contains(&name.as_str()));
        tagged.filter_map(|(_, value)| value.get("tag").unwrap_or(value).as_str())
    }
    let actions = trigger.get("actions").and_then(Value::as_array).into_iter().flatten();
    [
        trigger.get("when").into_iter().flat_map(iter_tags).collect(),
        actions.flat_map(iter_tags).collect(),
    ]
}

fn build_step(name: &str, parameter: impl Into<Value>) -> Value {
    Table::from_iter([(name.into(), parameter.into())]).into()
}

impl LevelModel {
    /// Returns every tag that a symbol, an area or a placed actor declares.
    pub fn list_tags(&self) -> BTreeSet<&str> {
        let symbol_tags = self.iter_legend().map(|(_, entry)| &entry.tag);
        let area_tags = self.definitions.iter_areas().map(|(_, area)| &area.tag);
        let actor_tags = self.definitions.iter_actors().map(|(_, actor)| &actor.tag);
        symbol_tags.chain(area_tags).chain(actor_tags).filter_map(Option::as_deref).collect()
    }

    /// Returns the cell of `endpoint`, and the name of its actor if it is one.
    fn describe_endpoint(&self, endpoint: Selection) -> EditResult<(Cell, Option<String>)> {
        Ok(match endpoint {
            Selection::Cells(rect) => {
                let actor = self.get_cell_entry(rect.min).actor.clone();
                (rect.min, actor.filter(|_| rect.is_single_cell()))
            }
            Selection::Actor(index) => {
                let actor = self.definitions.actors.get(index).and_then(Option::as_ref);
                let actor = actor.ok_or("That actor no longer exists")?;
                (Cell::at(get_position(actor.at)), Some(actor.actor.clone()))
            }
        })
    }
}

impl Edit {
    /// Makes `switch` act on `target` with the usual event and action for their kinds. Returns the
    /// index of the trigger, which is an existing one if the switch already has one.
    pub fn link_endpoints(&mut self, switch: Selection, target: Selection) -> EditResult<usize> {
        if switch == target {
            return Err("The target must differ from the switch".into());
        }
        let (when, action) = (self.build_event(switch)?, self.build_action(target)?);
        let triggers = self.model.definitions.get_elements("triggers");
        let index = triggers.iter().position(|trigger| trigger.get("when") == Some(&when));
        let index = index.unwrap_or_else(|| {
            self.push_element("triggers", Table::from_iter([("when".into(), when)]))
        });
        self.modify_element("triggers", index, |trigger| {
            if let Value::Array(actions) =
                trigger.entry("actions").or_insert(Value::Array(Vec::new()))
                && !actions.contains(&action)
            {
                actions.push(action);
            }
        });
        Ok(index)
    }

    fn build_event(&mut self, switch: Selection) -> EditResult<Value> {
        let (cell, actor_name) = self.model.describe_endpoint(switch)?;
        let actor = actor_name.as_ref().and_then(|name| self.model.content.actors.get(name));
        let has_component = |name| actor.is_some_and(|actor| actor.has_component(name));
        let entry = self.model.get_cell_entry(cell);
        let (event, tag_stem) = match (&actor_name, CellType::from_entry(entry)) {
            (Some(name), _) if has_component("pickup") => ("pickup", name.as_str()),
            (Some(name), _) if has_component("health") => ("death", name.as_str()),
            (Some(name), _) => ("use", name.as_str()),
            (_, CellType::Outside) => return Err("A switch must be inside the level".into()),
            (_, CellType::Floor) => ("enter", "plate"),
            _ if entry.wall == Some(Paint::Texture("target".into())) => ("shoot", "target"),
            _ if entry.wall == Some(Paint::Texture("lever".into())) => ("use", "lever"),
            _ => ("use", "switch"),
        };
        Ok(build_step(event, self.assign_tag(switch, tag_stem)))
    }

    fn build_action(&mut self, target: Selection) -> EditResult<Value> {
        let (cell, actor_name) = self.model.describe_endpoint(target)?;
        match (target, actor_name, self.model.get_cell_type(cell)) {
            (_, Some(name), _) => {
                let tag = self.assign_tag(target, &name);
                match target {
                    Selection::Cells(_) => {
                        self.modify_cells(&[cell], |entry| entry.deferred = true)
                    }
                    Selection::Actor(index) => self.modify_element("actors", index, |actor| {
                        actor.insert("deferred".into(), true.into());
                    }),
                }
                Ok(build_step("spawn", tag))
            }
            (.., CellType::Door) => {
                let cells = find_fill_region(&self.model, cell, false);
                let tag = self.model.get_cell_entry(cell).tag.clone();
                let tag = tag.unwrap_or_else(|| self.generate_tag("gate"));
                self.modify_cells(&cells, |entry| {
                    entry.tag = Some(tag.clone());
                    entry.opens =
                        if entry.key.is_none() { Some(Opens::Trigger) } else { entry.opens };
                });
                Ok(build_step("open", tag))
            }
            (Selection::Cells(rect), _, CellType::Floor) => {
                let height = self.choose_floor_target(rect);
                let tag = self.assign_tag(target, "platform");
                let keys = [("tag".into(), tag.into()), ("to".into(), to_value(&height))];
                Ok(build_step("move_floor", Table::from_iter(keys)))
            }
            _ => Err("A target must be a door, a floor or an actor".into()),
        }
    }

    /// Returns the height of the adjacent floor that differs most from that of `rect`, or one cell
    /// higher if all are level with it.
    fn choose_floor_target(&self, rect: CellRect) -> f32 {
        let planes = self.model.resolve_planes(rect.expand(1));
        let own_height = planes.get_resolved(rect.min).heights.floor;
        let border = rect.expand(1).iter_border();
        let neighbours = border.filter(|&cell| !self.model.get_cell_type(cell).is_solid());
        let heights = neighbours.map(|cell| planes.get_resolved(cell).heights.floor);
        (heights.filter(|&height| height != own_height))
            .max_by(|a, b| (a - own_height).abs().total_cmp(&(b - own_height).abs()))
            .unwrap_or(own_height + 1.0)
    }

    /// Returns the tag of `endpoint`, first giving it an unused one that starts with `stem` if it
    /// has none.
    fn assign_tag(&mut self, endpoint: Selection, stem: &str) -> String {
        let new_tag = self.generate_tag(stem);
        let (key, index) = match endpoint {
            Selection::Actor(index) => ("actors", index),
            Selection::Cells(rect) if rect.is_single_cell() => {
                let tag = self.model.get_cell_entry(rect.min).tag.clone().unwrap_or(new_tag);
                self.modify_cells(&[rect.min], |entry| entry.tag = Some(tag.clone()));
                return tag;
            }
            Selection::Cells(rect) => {
                ("areas", self.model.find_area(rect).unwrap_or_else(|| self.push_area(rect)))
            }
        };
        let element = self.model.definitions.clone_element(key, index);
        let tag = element.get("tag").and_then(Value::as_str).map_or(new_tag, str::to_owned);
        self.modify_element(key, index, |element| {
            _ = element.insert("tag".into(), tag.clone().into())
        });
        tag
    }

    fn generate_tag(&self, stem: &str) -> String {
        let tags = self.model.list_tags();
        let numbered = (2u64..).map(|number| format!("{stem}_{number}"));
        let mut candidates = [stem.to_owned()].into_iter().chain(numbered);
        candidates.find(|tag| !tags.contains(tag.as_str())).expect("the range is unbounded")
    }
}
