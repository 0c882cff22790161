//! Builds a level's [`Script`].

mod shorthands;
mod surfaces;
mod tags;
mod validation;

use std::{borrow::Cow, collections::BTreeSet};

use super::{LevelBuilder, SymbolTable};
use crate::{
    content::{
        Consequence, Spawn, Trigger, TriggerDefinition,
        document::KeyPathError,
        level::{Script, layout::CellLayout, script::TriggerStep},
        limits::{MAX_TRIGGER_ACTIONS, MAX_TRIGGERS, TRIGGER_TARGET_BUDGET},
    },
    diagnostic::{Budget, Fault},
    grid::{Grid, Terrain},
};

/// A trigger's key path in the level file, and its definition.
type LocatedDefinition<'a> = (Vec<String>, Cow<'a, TriggerDefinition>);

/// The parts of a level that its script refers to.
pub(super) struct ScriptInput<'a> {
    pub symbols: &'a Grid<char>,
    pub symbol_table: &'a SymbolTable<'a>,
    pub spawns: &'a [Spawn],
    pub layout: &'a mut CellLayout,
    pub terrain: &'a mut Terrain,
}

struct ScriptBuilder<'a, 'b> {
    level: &'b mut LevelBuilder<'a>,
    input: ScriptInput<'b>,
    script: Script,
    /// The cells and actors that events and actions refer to, counted once per reference.
    target_budget: Budget,
    /// The tags that have been validated as regions, which `target_budget` does not count.
    region_tags: BTreeSet<String>,
}

impl LevelBuilder<'_> {
    /// Returns `None` if a limit is exceeded. Other errors are only reported.
    pub(super) fn build_script<'b>(&'b mut self, input: ScriptInput<'b>) -> Option<Script> {
        let draft = self.draft;
        let (script, target_budget) = (Script::default(), TRIGGER_TARGET_BUDGET);
        let mut builder = ScriptBuilder {
            level: self,
            input,
            script,
            target_budget,
            region_tags: BTreeSet::new(),
        };
        builder.collect_tags()?;
        builder.collect_floor_effects();
        let mut definitions: Vec<LocatedDefinition> = (draft.triggers.iter().enumerate())
            .map(|(index, it)| (vec!["triggers".into(), index.to_string()], Cow::Borrowed(it)))
            .collect();
        builder.expand_shorthands(&mut definitions)?;
        if let Some((keys, _)) = definitions.get(MAX_TRIGGERS) {
            let message = format!("the level's triggers exceed the limit of {MAX_TRIGGERS}");
            builder.report_error(keys, Fault::new("", message));
            return None;
        }
        for (keys, definition) in definitions {
            if !builder.is_within_limits() {
                return None;
            }
            let trigger = builder.build_trigger(keys, &definition);
            builder.script.triggers.extend(trigger);
        }
        builder.validate_flags();
        builder.is_within_limits().then_some(())?;
        builder.build_surface_variants()?;
        let is_move = |it: &Consequence| {
            matches!(it, Consequence::MoveFloor(_) | Consequence::MoveCeiling(_))
        };
        if builder.script.iter_consequences().any(is_move) {
            // Rules differ on flat terrain, so flatness must not depend on when a game is restored.
            builder.input.terrain.allocate_heights();
        }
        Some(builder.script)
    }
}

impl ScriptBuilder<'_, '_> {
    fn is_within_limits(&self) -> bool {
        self.level.is_within_limits() && !self.target_budget.is_exceeded()
    }

    fn report_error(&mut self, keys: &[String], error: Fault) {
        self.level.report_error(&KeyPathError { keys: keys.into(), error });
    }

    /// Reports `errors`, whose key paths are relative to `keys`.
    fn report_nested_errors(&mut self, keys: &[String], errors: Vec<KeyPathError>) {
        for error in errors {
            self.report_error(&[keys, &error.keys].concat(), error.error);
        }
    }

    fn build_trigger(
        &mut self,
        key_path: Vec<String>,
        definition: &TriggerDefinition,
    ) -> Option<Trigger> {
        let content = self.level.content;
        let registry = &content.vocabulary.triggers;
        let (keys, mut errors) = ([&key_path[..], &["when".into()]].concat(), Vec::new());
        let event = registry.deserialize_event(&definition.when, &mut errors);
        self.report_nested_errors(&keys, errors);
        if let Some(event) = &event {
            self.validate_condition(&keys, &event.get_condition());
            self.validate_tags_exist(&keys, event.list_tags());
        }

        if definition.actions.len() > MAX_TRIGGER_ACTIONS {
            let message = format!("`actions` exceeds the limit of {MAX_TRIGGER_ACTIONS} actions");
            self.report_error(&key_path, Fault::new("actions", message));
            return None;
        }
        let (mut consequences, mut steps) = (Vec::new(), Vec::new());
        for (index, table) in definition.actions.iter().enumerate() {
            let keys = [&key_path[..], &["actions".into(), index.to_string()]].concat();
            let mut errors = Vec::new();
            let action = registry.deserialize_action(table, &mut errors);
            self.report_nested_errors(&keys, errors);
            let Some(action) = action.filter(|_| self.is_within_limits()) else { continue };
            let errors = content.find_unresolved_references(action.list_references());
            self.report_nested_errors(&keys, errors);
            self.validate_tags_exist(&keys, action.list_tags());
            for consequence in action.list_consequences() {
                self.validate_consequence(&keys, &consequence);
                steps.push(TriggerStep::Apply(consequences.len()));
                consequences.push(consequence);
            }
            steps.push(TriggerStep::Run(action));
        }
        let event = event?;
        Some(Trigger {
            condition: event.get_condition(),
            consequences,
            repeat: definition.repeat,
            requires: definition.requires.clone(),
            unless: definition.unless.clone(),
            event,
            steps,
            key_path,
        })
    }
}
