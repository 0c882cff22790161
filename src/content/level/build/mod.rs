//! Validates a draft and builds the level from it.

mod placement;
mod script;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    Draft, Entry, Level, LevelImages, Paint, SourceMap, Structure,
    heights::apply_heights,
    layout::{CellLayout, MapRows},
};
use crate::{
    content::{
        Content, Figure, Mention, SpriteSheet, StoryPage,
        document::KeyPathError,
        limits::{ACTORS, LEVEL_PIXEL_BUDGET, LEVEL_VALUE_BUDGET, MAX_REPORTED_ERRORS},
        resolution::ResidentSheets,
    },
    diagnostic::{Budget, Diagnostic, Fault, Report},
    grid::{Cell, Grid},
};

impl Level {
    /// Validates `draft`, reporting all errors, and builds the level. `load_image` resolves its
    /// image paths.
    pub(crate) fn from_draft(
        draft: Draft,
        source_map: SourceMap,
        load_image: &dyn Fn(&str) -> Result<SpriteSheet, Diagnostic>,
        content: &Content,
        report: &mut Report,
    ) -> Option<Self> {
        let initial_error_count = report.errors().count();
        let content = &*content.with_preset(draft.preset.as_deref(), None);
        let mut builder = LevelBuilder {
            draft: &draft,
            source_map: &source_map,
            content,
            report,
            value_budget: LEVEL_VALUE_BUDGET,
            error_count: 0,
            spawn_tags: Vec::new(),
        };
        let images = builder.resolve_references(load_image);
        let symbols =
            builder.report.ok(MapRows::from_text(&draft.map).parse_symbols(&source_map))?;
        let symbol_table = builder.build_symbol_table(&symbols);
        let mut layout =
            builder.report.ok(CellLayout::new(&symbols, &symbol_table, &draft, &source_map))?;
        builder.check_entity_counts(&symbols, &symbol_table)?;
        let spawns = builder.build_spawns(&symbols, &symbol_table, &layout);
        let mut spawn_budget = LEVEL_VALUE_BUDGET;
        let spawn_value_count: usize = spawns.iter().map(|spawn| spawn.actor.value_count).sum();
        if let Err(error) =
            builder.value_budget.consume(0).and(spawn_budget.consume(spawn_value_count))
        {
            return report.ok(Err(source_map.build_map_error(error)));
        }
        let player = builder.build_actor("player", &draft.player, &[], "player");
        let start = builder.find_start_pose(&symbols, &symbol_table, &layout)?;
        layout.check_sealed(start.cell(), &source_map, builder.report);
        let (mut terrain, player) = (layout.build_terrain(), Arc::unwrap_or_clone(player?));
        let get_entry = |cell: Cell| Some(symbol_table.get(&symbols[cell])?.0);
        builder.report.ok(apply_heights(&mut terrain, &draft, get_entry, &source_map))?;
        let script = builder.build_script(script::ScriptInput {
            symbols: &symbols,
            symbol_table: &symbol_table,
            spawns: &spawns,
            layout: &mut layout,
            terrain: &mut terrain,
        })?;
        let CellLayout { kind_indices, cell_kinds, .. } = layout;
        let sprite_paths: BTreeSet<&str> =
            draft.iter_sprite_images().map(|(_, path)| path).collect();
        let build_figure = |sheet: &SpriteSheet| Arc::new(Figure::from_sprite_sheet(sheet.clone()));
        let sprite_figures = sprite_paths
            .into_iter()
            .filter_map(|path| Some((path.into(), build_figure(images.get(path)?))))
            .collect();
        (report.errors().count() == initial_error_count).then_some(Self {
            draft,
            images,
            source_map,
            terrain,
            start,
            player,
            spawns,
            script,
            sprite_figures,
            kind_indices,
            cell_kinds,
        })
    }
}

type SymbolTable<'a> = BTreeMap<char, (&'a Entry, Structure)>;

struct LevelBuilder<'a> {
    draft: &'a Draft,
    source_map: &'a SourceMap,
    content: &'a Content,
    report: &'a mut Report,
    /// The TOML values in the actors built so far.
    value_budget: Budget,
    error_count: usize,
    /// The spawn index, the tag and the value of `deferred` of each tagged actor.
    spawn_tags: Vec<(usize, String, bool)>,
}

impl<'a> LevelBuilder<'a> {
    fn report_error_at(&mut self, keys: &[&str], error: Fault) {
        self.report_error(&KeyPathError::new(keys, error));
    }

    fn report_error(&mut self, key_error: &KeyPathError) {
        self.error_count += 1;
        if self.error_count <= MAX_REPORTED_ERRORS {
            self.report.push(self.source_map.build_diagnostic(key_error));
        }
    }

    /// Returns whether the error and value counts are within their limits. Long loops stop when
    /// they are not.
    fn is_within_limits(&self) -> bool {
        self.error_count < MAX_REPORTED_ERRORS && !self.value_budget.is_exceeded()
    }

    /// Validates the draft's texture, sound and weapon references, and loads its images.
    fn resolve_references(
        &mut self,
        load_image: &dyn Fn(&str) -> Result<SpriteSheet, Diagnostic>,
    ) -> LevelImages {
        let draft = self.draft;
        let sprites: Vec<_> = draft
            .iter_sprite_images()
            .map(|(keys, path)| (keys, Paint::Image(path.into())))
            .collect();
        let mut paints: Vec<_> =
            sprites.iter().map(|(keys, paint)| (keys.clone(), paint)).collect();
        for (key, paint) in
            [("floor", &draft.floor), ("ceiling", &draft.ceiling), ("sky", &draft.sky)]
        {
            paints.push((vec![key.into()], paint));
        }
        paints.extend(draft.side.as_ref().map(|paint| (vec!["side".into()], paint)));
        for (symbol, entry) in &draft.legend {
            let keys = |key: &str| vec!["legend".into(), symbol.to_string(), key.into()];
            paints.extend(entry.iter_paints().map(|(key, paint)| (keys(key), paint)));
        }
        for (index, area) in draft.areas.iter().enumerate() {
            for (key, paint) in
                [("floor", &area.floor), ("ceiling", &area.ceiling), ("side", &area.side)]
            {
                let keys = vec!["areas".into(), index.to_string(), key.into()];
                paints.extend(paint.as_ref().map(|paint| (keys, paint)));
            }
        }

        let (mut images, mut budget) = (ResidentSheets::new(), LEVEL_PIXEL_BUDGET);
        for (index, (keys, paint)) in paints.into_iter().enumerate() {
            if !self.is_within_limits() {
                break;
            }
            let error = match paint {
                Paint::Image(path)
                    if !images.sheets.contains_key(path) && !budget.is_exceeded() =>
                {
                    let result = load_image(path).map_err(|error| error.to_validation_error(path));
                    let add_sheet = |mut sheet: SpriteSheet| {
                        budget
                            .consume(sheet.count_budget_pixels())
                            .map_err(|error| Fault::new(path, error))?;
                        if index < sprites.len() {
                            sheet.apply_sprite_colour_key();
                        }
                        images.insert_sheet(path.clone(), sheet);
                        Ok(())
                    };
                    result.and_then(add_sheet).err()
                }
                _ => keys.last().and_then(|key| paint.find_error(key, self.content)),
            };
            if let Some(error) = error {
                self.report_error(&KeyPathError { keys, error });
            }
        }

        if let Some(Err(error)) = draft.preset.as_ref().map(|it| self.content.presets.require(it)) {
            self.report_error_at(&["preset"], error);
        }
        let weapons = draft.weapons.iter().flatten().map(|name| Mention::Weapon(name));
        let music = draft.music.iter().map(|name| Mention::Sound(name));
        let [before, after] = [&draft.before, &draft.after]
            .map(|pages| pages.iter().filter_map(StoryPage::get_picture_reference));
        let missing = [
            ("before", self.content.find_unresolved_references(before)),
            ("after", self.content.find_unresolved_references(after)),
            ("weapons", self.content.find_unresolved_references(weapons)),
            ("music", self.content.find_unresolved_references(music)),
        ];
        for (key, errors) in missing {
            errors.into_iter().for_each(|error| self.report_error(&error.with_key_prefix(&[key])));
        }
        images.sheets.into_iter().map(|(path, sheet)| (path, Arc::new(sheet))).collect()
    }

    /// Resolves each symbol to its entry and structure. An invalid symbol becomes a wall, to avoid
    /// cascading errors.
    fn build_symbol_table(&mut self, symbols: &Grid<char>) -> SymbolTable<'a> {
        static UNKNOWN_ENTRY: std::sync::LazyLock<Entry> = std::sync::LazyLock::new(Entry::default);
        let placeholder = Structure::Wall(std::array::from_fn(|_| Paint::Sky));
        let mut symbol_table = SymbolTable::new();
        for (&symbol, entry) in self.content.legend.iter().chain(&self.draft.legend) {
            let structure = match entry.build_structure() {
                Ok(_) if symbol.is_whitespace() => {
                    Err(Fault::new(symbol, "whitespace is reserved for cells outside the level"))
                }
                result => result,
            };
            let structure = structure.unwrap_or_else(|error| {
                self.report_error_at(&["legend", &symbol.to_string()], error);
                placeholder.clone()
            });
            symbol_table.insert(symbol, (entry, structure));
        }

        let mut unknown: BTreeMap<char, (Cell, usize)> = BTreeMap::new();
        for (cell, &symbol) in symbols.iter() {
            if symbol != ' ' && !symbol_table.contains_key(&symbol) {
                unknown.entry(symbol).or_insert((cell, 0)).1 += 1;
            }
        }
        for (&symbol, &(cell, use_count)) in unknown.iter().take(MAX_REPORTED_ERRORS) {
            let count_suffix =
                if use_count > 1 { format!(", used {use_count} times") } else { String::new() };
            let message = format!("unknown symbol `{}`{count_suffix}", symbol.escape_debug());
            self.report.push(
                self.source_map.build_cell_error(cell, message).hint(get_symbol_hint(symbol)),
            );
        }
        symbol_table
            .extend(unknown.keys().map(|&symbol| (symbol, (&*UNKNOWN_ENTRY, placeholder.clone()))));
        symbol_table
    }

    fn check_entity_counts(
        &mut self,
        symbols: &Grid<char>,
        symbol_table: &SymbolTable,
    ) -> Option<()> {
        let (mut actor_count, mut mover_count) = (self.draft.actors.len(), 0);
        for (entry, structure) in
            symbols.values().iter().filter_map(|symbol| symbol_table.get(symbol))
        {
            actor_count += usize::from(entry.actor.is_some());
            mover_count +=
                usize::from(matches!(structure, Structure::Door(_) | Structure::PushWall(_)));
        }
        for (count, label) in [(actor_count, "actors"), (mover_count, "doors and push-walls")] {
            if count > ACTORS {
                let message = format!("the level has {count} {label}, and the limit is {ACTORS}");
                return self.report.ok(Err(self.source_map.build_map_error(message)));
            }
        }
        Some(())
    }
}

fn get_symbol_hint(symbol: char) -> String {
    match symbol {
        '\t' => "a tab has no fixed width: use spaces, or indent every row equally".into(),
        _ if symbol.is_whitespace() => "this is non-standard whitespace: use an ASCII space".into(),
        '0' => "floor is written `.`".into(),
        '#' => "walls are written `1` to `9`".into(),
        _ => {
            format!("define it under [legend], as in \"{symbol}\" = {{ wall = \"stone\" }}")
        }
    }
}
