//! Applies events and the rules that they fire to a search state.

use super::{Cause, Event, Rule, ScriptModel, move_plane};
use crate::{
    checker::{conditions::ConditionIndex, reachability::SearchState, zone_graph::ZoneGraph},
    grid::{Cell, Heights},
};

/// The changes that one event made.
#[derive(Default)]
pub(in crate::checker) struct Firing {
    /// Each condition that was toggled, in order.
    pub toggled_conditions: Vec<ConditionIndex>,
    /// Each height group that moved, with its previous heights.
    moved_groups: Vec<(usize, Heights)>,
    /// The teleport destinations, in order.
    pub destinations: Vec<Cell>,
    /// The index of the first trigger fired that is not monotone.
    pub harmful_trigger: Option<usize>,
}

impl Firing {
    pub fn has_effect(&self) -> bool {
        !(self.toggled_conditions.is_empty()
            && self.moved_groups.is_empty()
            && self.destinations.is_empty())
    }

    /// Restores `state` to what it was before the event.
    pub fn undo_changes(&self, state: &mut SearchState) {
        self.toggled_conditions.iter().for_each(|&condition| state.values[condition] ^= true);
        self.moved_groups.iter().rev().for_each(|&(group, heights)| state.heights[group] = heights);
    }
}

impl Rule {
    /// Returns whether the flags and the rule's history allow it to fire.
    pub fn is_enabled(&self, values: &[bool], ignores_unless: bool) -> bool {
        (self.repeat || !values[self.fired])
            && self.requires.iter().all(|&condition| values[condition])
            && (ignores_unless || !self.unless.iter().any(|&condition| values[condition]))
    }
}

impl ScriptModel<'_> {
    /// Applies `event`, and then every rule that follows from it. With `None`, it fires only the
    /// lasting rules that hold in `state`. If `is_optimistic` is set, no condition becomes false and
    /// a moved plane opens all its passages.
    pub fn fire_event(
        graph: &ZoneGraph,
        state: &mut SearchState,
        event: Option<Event>,
        is_optimistic: bool,
    ) -> Firing {
        let model = &graph.script;
        let mut interpreter =
            Interpreter { graph, state, is_optimistic, firing: Firing::default() };
        // A lasting rule fires when it becomes active.
        let was_settled = event.is_some() && !is_optimistic;
        let mut was_active: Vec<bool> = model
            .lasting_rules
            .iter()
            .map(|&rule| was_settled && interpreter.is_active(rule))
            .collect();
        let mut batch = match event {
            None => Vec::new(),
            Some(Event::Activate(site)) => interpreter.select_rules(&[site], true),
            Some(Event::Enter(cell)) => interpreter.select_entry_rules(cell, true),
            Some(Event::Consume(spawn)) => {
                model.consumption_conditions[&spawn]
                    .iter()
                    .for_each(|&index| interpreter.set_value(index, true));
                Vec::new()
            }
        };
        // The bound ends a cycle of rules that never settles.
        for _ in 0..=model.rules.len() + 1 {
            let teleport_count = interpreter.firing.destinations.len();
            batch.drain(..).for_each(|rule| interpreter.apply_rule(&model.rules[rule]));
            if let Some(&destination) = interpreter.firing.destinations[teleport_count..].last() {
                batch = interpreter.select_entry_rules(destination, false);
            }
            for (&rule, was_active) in model.lasting_rules.iter().zip(&mut was_active) {
                let is_active = interpreter.is_active(rule);
                batch.extend(
                    (!std::mem::replace(was_active, is_active) && is_active).then_some(rule),
                );
            }
            if batch.is_empty() {
                break;
            }
        }
        interpreter.firing
    }

    /// Returns whether entering the cells of `site` in `state` would change it in a way that can do
    /// harm.
    pub fn is_site_live(&self, site: usize, state: &SearchState) -> bool {
        self.sites[site].1.iter().map(|&rule| &self.rules[rule]).any(|rule| {
            let has_effect = || {
                rule.teleport.is_some()
                    || !rule.repeat
                    || rule.writes.iter().any(|write| state.values[write.condition] != write.value)
                    || rule.plane_writes.iter().any(|write| {
                        move_plane(state.heights[write.group], write.is_floor, write.height)
                            != state.heights[write.group]
                    })
            };
            !rule.is_monotone && rule.is_enabled(&state.values, false) && has_effect()
        })
    }

    /// Iterates over the passages of `group`, each with whether `heights` let the player through.
    pub fn evaluate_passages<'a>(
        graph: &'a ZoneGraph,
        group: usize,
        heights: &'a [Heights],
    ) -> impl Iterator<Item = (ConditionIndex, bool)> {
        let terrain = &graph.level.terrain;
        let get_clearance = move |cell| {
            graph
                .script
                .cell_groups
                .get(&cell)
                .map_or(terrain.get_clearance(cell), |&it| heights[it])
        };
        graph.script.groups[group].passages.iter().map(move |passage| {
            (
                passage.condition,
                graph.mesh.can_cross_with(passage.patch, passage.link, get_clearance),
            )
        })
    }
}

struct Interpreter<'a> {
    graph: &'a ZoneGraph<'a>,
    state: &'a mut SearchState,
    is_optimistic: bool,
    firing: Firing,
}

impl Interpreter<'_> {
    fn is_active(&self, rule: usize) -> bool {
        let (rule, values) = (&self.graph.script.rules[rule], &self.state.values);
        rule.is_enabled(values, self.is_optimistic)
            && match &rule.cause {
                Cause::Site(_) => true,
                Cause::All(conditions) => conditions.iter().all(|&condition| values[condition]),
                Cause::Any(conditions) => conditions.iter().any(|&condition| values[condition]),
            }
    }

    /// Returns the active rules of `sites` in file order, with those that teleport only if
    /// `allows_teleport` is set.
    fn select_rules(&self, sites: &[usize], allows_teleport: bool) -> Vec<usize> {
        let model = &self.graph.script;
        let mut rules: Vec<usize> =
            sites.iter().flat_map(|&site| &model.sites[site].1).copied().collect();
        rules.retain(|&rule| {
            self.is_active(rule) && (allows_teleport || model.rules[rule].teleport.is_none())
        });
        rules.sort_unstable();
        rules
    }

    fn select_entry_rules(&self, cell: Cell, allows_teleport: bool) -> Vec<usize> {
        self.select_rules(
            self.graph.script.cell_sites.get(&cell).map_or(&[], Vec::as_slice),
            allows_teleport,
        )
    }

    fn set_value(&mut self, condition: ConditionIndex, value: bool) {
        if self.state.values[condition] != value && (value || !self.is_optimistic) {
            self.state.values[condition] = value;
            self.firing.toggled_conditions.push(condition);
        }
    }

    fn apply_rule(&mut self, rule: &Rule) {
        self.set_value(rule.fired, true);
        if !rule.is_monotone {
            self.firing.harmful_trigger.get_or_insert(rule.trigger_index);
        }
        for write in &rule.writes {
            if write.guard.is_none_or(|guard| self.state.values[guard]) {
                self.set_value(write.condition, write.value);
            }
        }
        for write in rule.plane_writes.iter().filter(|_| !self.is_optimistic) {
            let heights = &mut self.state.heights[write.group];
            let previous =
                std::mem::replace(heights, move_plane(*heights, write.is_floor, write.height));
            self.firing
                .moved_groups
                .extend((previous != *heights).then_some((write.group, previous)));
        }
        for write in &rule.plane_writes {
            let passages: Vec<_> =
                ScriptModel::evaluate_passages(self.graph, write.group, &self.state.heights)
                    .collect();
            passages.into_iter().for_each(|(condition, is_open)| {
                self.set_value(condition, is_open || self.is_optimistic)
            });
        }
        self.firing.destinations.extend(rule.teleport);
    }
}
