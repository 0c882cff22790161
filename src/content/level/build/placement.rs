//! Builds a level's actor spawns and the player's start pose.

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec2;

use super::{LevelBuilder, SymbolTable};
use crate::{
    content::{
        Actor, Difficulty, Parts, Pose, Spawn, Structure, level::layout::CellLayout,
        limits::MAX_ACTORS_PER_CELL,
    },
    diagnostic::Fault,
    grid::{Cell, Grid},
};

impl<'a> LevelBuilder<'a> {
    /// Builds the actor `name` with `overrides`, whose key path in the file is `keys` followed by
    /// `key`.
    pub(super) fn build_actor(
        &mut self,
        name: &str,
        overrides: &Parts,
        keys: &[&str],
        key: &str,
    ) -> Option<Arc<Actor>> {
        let base = self.find_actor(name, keys)?;
        Some(self.apply_overrides(base, overrides, keys, key))
    }

    /// Returns the definition `name`, or reports at `keys` that there is none.
    fn find_actor(&mut self, name: &str, keys: &[&str]) -> Option<&'a Arc<Actor>> {
        if !self.is_within_limits() {
            return None;
        }
        self.content.actors.require(name).map_err(|error| self.report_error_at(keys, error)).ok()
    }

    fn apply_overrides(
        &mut self,
        base: &Arc<Actor>,
        overrides: &Parts,
        keys: &[&str],
        key: &str,
    ) -> Arc<Actor> {
        if overrides.is_empty() {
            return base.clone();
        }
        let mut errors = Vec::new();
        let actor = base.with_overrides(overrides, &self.content.vocabulary, &mut errors);
        errors.extend(actor.validate_references(self.content));
        // A sprite image is not a pack model. It was validated with the level's other images.
        errors.retain(|key_error| {
            key != "with" || overrides.get_sprite_image() != Some(&key_error.error.about)
        });
        for error in errors {
            self.report_error(&error.with_key_prefix(&[key]).with_key_prefix(keys));
        }
        // `from_draft` reports an exceeded budget once.
        _ = self.value_budget.consume(actor.value_count);
        Arc::new(actor)
    }

    pub(super) fn build_spawns(
        &mut self,
        symbols: &Grid<char>,
        symbol_table: &SymbolTable,
        layout: &CellLayout,
    ) -> Vec<Spawn> {
        let mut by_symbol = BTreeMap::new();
        for (&symbol, (entry, _)) in symbol_table {
            if let Some(name) = &entry.actor {
                let keys = ["legend", &symbol.to_string()];
                let versions =
                    self.build_versions(name, &entry.with, &keys, (entry.from, entry.up_to));
                by_symbol.insert(symbol, (versions, entry));
            }
        }
        let mut spawns = Vec::new();
        for (cell, symbol) in symbols.iter() {
            let Some((versions, entry)) = by_symbol.get(symbol) else { continue };
            let pose = Pose { position: cell.centre(), angle: entry.facing.unwrap_or_default().0 };
            for version in versions {
                self.record_spawn_tag(spawns.len(), &entry.tag, entry.deferred);
                spawns.push(Spawn { pose, ..version.clone() });
            }
        }
        let mut actor_counts = BTreeMap::new();
        for (index, placement) in self.draft.actors.iter().enumerate() {
            let keys = ["actors", &index.to_string()];
            let position = Vec2::from(placement.at.map(|coordinate| *coordinate));
            let actor_count = actor_counts
                .entry(Cell::at(position))
                .and_modify(|actor_count| *actor_count += 1)
                .or_insert(1);
            if *actor_count == MAX_ACTORS_PER_CELL + 1 {
                let message = format!(
                    "the actor count exceeds the limit of {MAX_ACTORS_PER_CELL} in one cell"
                );
                self.report_error_at(&keys, Fault::new("at", message));
                break;
            }
            self.check_on_floor(&placement.actor, position, &keys, layout);
            let pose = Pose { position, angle: placement.facing.unwrap_or_default().0 };
            let range = (placement.from, placement.up_to);
            for version in self.build_versions(&placement.actor, &placement.with, &keys, range) {
                self.record_spawn_tag(spawns.len(), &placement.tag, placement.deferred);
                spawns.push(Spawn { pose, ..version });
            }
        }
        spawns
    }

    /// Returns one spawn, without a pose, for each version that the preset has of the actor `name`
    /// on the difficulties `from` to `up_to`.
    fn build_versions(
        &mut self,
        name: &str,
        overrides: &Parts,
        keys: &[&str],
        (from, up_to): (Option<Difficulty>, Option<Difficulty>),
    ) -> Vec<Spawn> {
        let (from, up_to) = (from.unwrap_or(Difficulty::Easy), up_to.unwrap_or(Difficulty::Hard));
        if from > up_to {
            let (from, up_to) = (from.name(), up_to.name());
            let message = format!("`up_to` is `{up_to}`, which is easier than `from` (`{from}`)");
            let error = Fault::new("up_to", message).hint("swap the two, or remove one");
            self.report_error_at(keys, error);
            return Vec::new();
        }
        let (content, initial_error_count) = (self.content, self.error_count);
        let Some(shared) = self.find_actor(name, keys) else { return Vec::new() };
        let preset = self.draft.preset.as_ref().and_then(|name| content.presets.get(name));
        let get_base = |difficulty| {
            preset.and_then(|preset| preset.find_actor(name, difficulty)).unwrap_or(shared)
        };
        let mut versions = Vec::new();
        let difficulties = &Difficulty::ALL[from as usize..=up_to as usize];
        for group in difficulties.chunk_by(|&a, &b| Arc::ptr_eq(get_base(a), get_base(b))) {
            // Each version would repeat the errors in `overrides`.
            if self.error_count == initial_error_count {
                let (from, up_to) = (group[0], group[group.len() - 1]);
                let actor = self.apply_overrides(get_base(from), overrides, keys, "with");
                versions.push(Spawn { actor, pose: Pose::default(), from, up_to });
            }
        }
        versions
    }

    fn record_spawn_tag(&mut self, spawn_index: usize, tag: &Option<String>, is_deferred: bool) {
        self.spawn_tags.extend(tag.clone().map(|tag| (spawn_index, tag, is_deferred)));
    }

    fn check_on_floor(&mut self, name: &str, position: Vec2, keys: &[&str], layout: &CellLayout) {
        let cell = Cell::at(position);
        if *layout.get_structure(cell) != Structure::Floor {
            let error =
                Fault::new("at", format!("the {name} is in cell {cell}, which is not floor"));
            self.report_error_at(
                keys,
                error
                    .hint("coordinates are zero-based: the centre of the first cell is [0.5, 0.5]"),
            );
        }
    }

    pub(super) fn find_start_pose(
        &mut self,
        symbols: &Grid<char>,
        symbol_table: &SymbolTable,
        layout: &CellLayout,
    ) -> Option<Pose> {
        let explicit_start = self.draft.start.as_ref().map(|start| {
            let position = Vec2::from(start.at.map(|coordinate| *coordinate));
            self.check_on_floor("start", position, &["start"], layout);
            Pose { position, angle: start.facing.0 }
        });
        let symbol_starts = symbols.iter().filter_map(|(cell, symbol)| {
            let (entry, _) = symbol_table.get(symbol).filter(|(entry, _)| entry.start)?;
            Some(Pose { position: cell.centre(), angle: entry.facing.unwrap_or_default().0 })
        });
        let mut starts = explicit_start.into_iter().chain(symbol_starts);
        let Some(start) = starts.next() else {
            let error = self.source_map.build_map_error("the map has no start");
            return self.report.ok(Err(error.hint("put one of ^ > v < where the player begins")));
        };
        for duplicate in starts.take(20) {
            let error = self
                .source_map
                .build_cell_error(duplicate.cell(), "the map has more than one start");
            self.report.push(error.hint(format!("the first is in cell {}", start.cell())));
        }
        (*layout.get_structure(start.cell()) == Structure::Floor).then_some(start)
    }
}
