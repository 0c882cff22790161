//! Verifies that each tag and flag exists, and that each tag is on something its user can act on.

use std::{collections::BTreeSet, sync::Arc};

use super::{ScriptBuilder, tags::validate_name};
use crate::{
    content::{Actor, Condition, Consequence, Paint, Parts, Structure, SurfaceChange},
    diagnostic::Fault,
};

/// What an event or action requires of at least one cell or actor with its tag.
#[derive(Clone, Copy)]
enum TargetKind {
    Usable,
    Shootable,
    /// A cell that the player can be in.
    Region,
    /// Like `Region`, but every cell is visited when the action runs.
    Plane,
    Cell,
    Door,
    Actor,
    DeferredActor,
    MortalActor,
    Item,
}

impl TargetKind {
    fn get_description(self) -> &'static str {
        match self {
            Self::Usable => "wall, door, grate or actor",
            Self::Shootable => "wall, door, or actor with `health`",
            Self::Region | Self::Plane => "floor cell",
            Self::Cell => "cell",
            Self::Door => "door",
            Self::Actor => "actor",
            Self::DeferredActor => "actor with `deferred = true`",
            Self::MortalActor => "actor with `health`",
            Self::Item => "actor with `pickup`",
        }
    }

    fn accepts_structure(self, structure: &Structure) -> bool {
        use Structure::*;
        match self {
            Self::Usable => !matches!(structure, Floor | Outside),
            Self::Shootable => matches!(structure, Wall(_) | PushWall(_) | Door(_)),
            Self::Region | Self::Plane => !matches!(structure, Wall(_) | Outside),
            Self::Cell => true,
            Self::Door => matches!(structure, Door(_)),
            Self::Actor | Self::DeferredActor | Self::MortalActor | Self::Item => false,
        }
    }

    fn accepts_actor(self, actor: &Actor, is_deferred: bool) -> bool {
        match self {
            Self::Usable | Self::Actor => true,
            Self::Shootable | Self::MortalActor => actor.has_component("health"),
            Self::DeferredActor => is_deferred,
            Self::Item => actor.has_component("pickup"),
            Self::Region | Self::Plane | Self::Cell | Self::Door => false,
        }
    }
}

impl ScriptBuilder<'_, '_> {
    pub(super) fn validate_tags_exist(&mut self, keys: &[String], tags: Vec<&str>) {
        tags.into_iter().for_each(|tag| _ = self.validate_tag_exists(keys, tag));
    }

    fn validate_tag_exists(&mut self, keys: &[String], tag: &str) -> bool {
        let exists = self.script.tags.contains_key(tag);
        if !exists {
            let mut error = Fault::from_unknown_name("tag", tag, self.script.tags.keys());
            error.hint.get_or_insert_with(|| "put `tag = ...` on a symbol, area or actor".into());
            self.report_error(keys, error);
        }
        exists
    }

    /// Returns whether `tag` is on a target of `kind`, and reports an error otherwise.
    fn validate_tag(&mut self, keys: &[String], tag: &str, kind: TargetKind) -> bool {
        if !self.is_within_limits() || !self.validate_tag_exists(keys, tag) {
            return false;
        }
        let (targets, input) = (self.script.get_targets(tag), &self.input);
        let target_count = match kind {
            TargetKind::Region => 0,
            _ => targets.cells.len().max(targets.spawn_indices.len()),
        };
        let has_target = (targets.spawn_indices.iter())
            .any(|&it| kind.accepts_actor(&input.spawns[it].actor, self.script.is_deferred(it)))
            || targets
                .cells
                .iter()
                .any(|&it| kind.accepts_structure(input.layout.get_structure(it)));
        let message = match self.target_budget.consume(target_count) {
            Ok(()) if has_target => return true,
            Ok(()) => format!("no {} in the level has the tag `{tag}`", kind.get_description()),
            Err(error) => error.to_string(),
        };
        self.report_error(keys, Fault::new(tag, message));
        false
    }

    pub(super) fn validate_condition(&mut self, keys: &[String], condition: &Condition) {
        use Condition::*;
        let (tag, kind) = match condition {
            Use(tag) => (tag, TargetKind::Usable),
            Shoot(tag) => (tag, TargetKind::Shootable),
            Enter(tag) | Leave(tag) | Inside(tag) if !self.region_tags.insert(tag.clone()) => {
                return;
            }
            Enter(tag) | Leave(tag) | Inside(tag) => (tag, TargetKind::Region),
            Death(tag) | HealthBelow { tag, .. } => (tag, TargetKind::MortalActor),
            Pickup(tag) => (tag, TargetKind::Item),
            Time(_) | Flag(_) | Unknown => return,
        };
        self.validate_tag(keys, tag, kind);
    }

    pub(super) fn validate_consequence(&mut self, keys: &[String], consequence: &Consequence) {
        use Consequence::*;
        match consequence {
            OpenDoors(tag) | CloseDoors(tag) => _ = self.validate_tag(keys, tag, TargetKind::Door),
            MoveFloor(movement) | MoveCeiling(movement) => {
                self.validate_tag(keys, &movement.tag, TargetKind::Plane);
                if *movement.speed < 0.01 {
                    self.report_error(keys, Fault::new("speed", "`speed` must be at least 0.01"));
                }
            }
            Teleport(tag) => self.validate_destination(keys, tag),
            Spawn(tag) => _ = self.validate_tag(keys, tag, TargetKind::DeferredActor),
            Remove(tag) => _ = self.validate_tag(keys, tag, TargetKind::Actor),
            Modify { tag, with } => self.validate_modification(keys, tag, with),
            Repaint(change) => self.validate_surface_change(keys, change),
            SetFlag(name) => match validate_name("flag", name) {
                Ok(()) => _ = self.script.flags.insert(name.clone()),
                Err(error) => self.report_error(keys, error),
            },
            ClearFlag(_) | Wait(_) | CountSecret | Exit(_) | Unknown => {}
        }
    }

    fn validate_destination(&mut self, keys: &[String], tag: &str) {
        if !self.validate_tag(keys, tag, TargetKind::Cell) {
            return;
        }
        let message = match self.script.get_targets(tag).cells[..] {
            [cell] if *self.input.layout.get_structure(cell) == Structure::Floor => return,
            [cell] => format!("the destination `{tag}` is cell {cell}, which is not floor"),
            ref cells => format!("a destination is 1 cell, and `{tag}` is on {}", cells.len()),
        };
        self.report_error(keys, Fault::new(tag, message));
    }

    fn validate_modification(&mut self, keys: &[String], tag: &str, overrides: &Parts) {
        if !self.validate_tag(keys, tag, TargetKind::Actor) {
            return;
        }
        let (content, spawns) = (self.level.content, self.input.spawns);
        let mut visited_actors = BTreeSet::new();
        for spawn_index in self.script.get_targets(tag).spawn_indices.clone() {
            let base = &spawns[spawn_index].actor;
            if !visited_actors.insert(Arc::as_ptr(base)) {
                continue;
            }
            let mut errors = Vec::new();
            let actor = base.with_overrides(overrides, &content.vocabulary, &mut errors);
            errors.extend(actor.validate_references(content));
            let budget_error = self.level.value_budget.consume(actor.value_count).err();
            self.script.modified_actors.push(actor);
            // The action's name is unknown here, so each error is located by its subject.
            let errors: Vec<Fault> = (errors.into_iter())
                .map(|it| match it.keys.last() {
                    Some(key) if it.error.about.is_empty() => {
                        Fault { about: key.clone(), ..it.error }
                    }
                    _ => it.error,
                })
                .chain(budget_error.map(|error| Fault::new(tag, error)))
                .collect();
            if !errors.is_empty() {
                return errors.into_iter().for_each(|error| self.report_error(keys, error));
            }
        }
    }

    fn validate_surface_change(&mut self, keys: &[String], change: &SurfaceChange) {
        self.validate_tag(keys, &change.tag, TargetKind::Cell);
        if change.iter_paints().next().is_none() && change.floor_effect.is_none() {
            let hint = "add `wall`, `floor`, `ceiling`, `side` or `floor_effect`";
            self.report_error(keys, Fault::new("", "this action changes no surface").hint(hint));
        }
        for (key, paint) in change.iter_paints() {
            let error = match paint {
                Paint::Sky => Some(Fault::new("sky", "a surface cannot change to `sky`")),
                Paint::Image(path) => Some(
                    Fault::new(path, "an action cannot name an image file")
                        .hint("put the image in assets/textures/, and give its name"),
                ),
                _ => paint.find_error(key, self.level.content),
            };
            error.into_iter().for_each(|error| self.report_error(keys, error));
        }
    }

    /// Reports each flag that a trigger reads or clears and that no trigger sets.
    pub(super) fn validate_flags(&mut self) {
        let triggers = std::mem::take(&mut self.script.triggers);
        for trigger in &triggers {
            let cleared_flags = trigger.consequences.iter().filter_map(|it| match it {
                Consequence::ClearFlag(name) => Some(("actions", name)),
                _ => None,
            });
            let event_flag = match &trigger.condition {
                Condition::Flag(name) => Some(("when", name)),
                _ => None,
            };
            let flags = (trigger.requires.iter().map(|name| ("requires", name)))
                .chain(trigger.unless.iter().map(|name| ("unless", name)))
                .chain(cleared_flags)
                .chain(event_flag);
            for (key, name) in flags {
                if !self.script.flags.contains(name) && self.is_within_limits() {
                    let mut error = Fault::from_unknown_name("flag", name, &self.script.flags);
                    error.hint.get_or_insert_with(|| "a `set` action defines a flag".into());
                    self.report_error(&[&trigger.key_path[..], &[key.into()]].concat(), error);
                }
            }
        }
        self.script.triggers = triggers;
    }
}
