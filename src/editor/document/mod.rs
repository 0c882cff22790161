//! A level's text, and edits to it. It has no user interface and no file access.
//!
//! An operation changes a copy of the [`LevelModel`] through an [`Edit`]. The difference becomes
//! splices of the text, which the history stores, so every other byte is unchanged.

mod edit;
mod encoding;
mod history;
mod map_text;
mod model;
mod patch;
mod planes;
mod toml_patch;

use std::{collections::BTreeSet, ops::Range, sync::Arc};

pub use edit::{Edit, EditResult, get_child_table, set_key};
pub use encoding::Encoding;
use glam::IVec2;
use history::{History, Step};
use model::ParsedSource;
pub use model::{COLLECTION_KEYS, CellType, Definitions, LevelModel, UNKNOWN_ENTRY};
use patch::{PatchedText, Splice};
pub use planes::Planes;
use toml::Table;
pub use toml_patch::format::{format_value, to_table, to_value};

use crate::content::Content;

pub struct Document {
    text: Arc<str>,
    model: LevelModel,
    map_span: Option<Range<usize>>,
    is_editable: bool,
    pub history: History,
    generated_symbols: BTreeSet<char>,
    /// The displacement of every cell since the last [`Self::take_origin_shift`].
    origin_shift: IVec2,
}

impl Document {
    pub fn new(text: &str, content: Arc<Content>) -> Self {
        let ParsedSource { table, symbols, map_span, is_complete } = ParsedSource::from_text(text);
        Self {
            text: text.into(),
            model: LevelModel::new(table, symbols, content),
            map_span,
            is_editable: is_complete,
            history: History::default(),
            generated_symbols: BTreeSet::new(),
            origin_shift: IVec2::ZERO,
        }
    }

    /// Returns the text. Each change replaces the allocation.
    pub fn get_text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn get_model(&self) -> &LevelModel {
        &self.model
    }

    /// Returns false if the text has a syntax error or an unreadable map. Then only
    /// [`Self::replace_text`] can change it.
    pub fn is_editable(&self) -> bool {
        self.is_editable
    }

    pub fn set_content(&mut self, content: Arc<Content>) {
        self.model.content = content;
    }

    pub fn take_origin_shift(&mut self) -> IVec2 {
        std::mem::take(&mut self.origin_shift)
    }

    /// Runs `operation` and writes its changes to the text, as an undoable step named `label`.
    /// After an error, nothing has changed.
    pub fn apply_edit<T>(
        &mut self,
        label: &'static str,
        operation: impl FnOnce(&mut Edit) -> EditResult<T>,
    ) -> EditResult<T> {
        if !self.is_editable {
            return Err("The level's text cannot be parsed. Correct it in the Text view".into());
        }
        let mut edit = Edit::new(self.model.clone(), self.generated_symbols.clone());
        let output = operation(&mut edit)?;
        edit.normalise_level();
        let (PatchedText { text, patches }, map_span) = self.patch_text(&edit.model)?;
        if *text != *self.text {
            self.history.record_step(Step { label, patches, origin_shift: edit.origin_shift });
            (self.text, self.map_span, self.model) = (text.into(), map_span, edit.model);
            self.generated_symbols = edit.generated_symbols;
            self.origin_shift += edit.origin_shift;
        }
        Ok(output)
    }

    /// Returns the text of `new` and the span of its map. A change to the map alone parses nothing.
    fn patch_text(&self, new: &LevelModel) -> EditResult<(PatchedText, Option<Range<usize>>)> {
        let (mut source, mut map_span) = (PatchedText::new(&self.text), self.map_span.clone());
        let [old_table, new_table] = [&self.model, new].map(|model| &model.definitions.table);
        let has_new_map = self.model.symbols != new.symbols;
        if has_new_map && map_span.is_none() {
            toml_patch::patch_tables(&mut source, &Table::new(), &toml::toml! { map = "" });
            map_span = ParsedSource::from_patched_text(&source.text).map_span;
        }
        if !std::ptr::eq(old_table, new_table) && old_table != new_table {
            toml_patch::patch_tables(&mut source, old_table, new_table);
            let parsed = ParsedSource::from_patched_text(&source.text);
            if !parsed.is_complete || parsed.table != *new_table {
                return Err("This edit cannot be written to the text. Use the Text view".into());
            }
            map_span = parsed.map_span;
        }
        if let Some(span) = map_span.as_mut().filter(|_| has_new_map) {
            let (old_length, maps) = (source.text.len(), [&*self.model.symbols, &*new.symbols]);
            let splices = map_text::compute_map_splices(
                &source.text,
                span.clone(),
                source.get_newline(),
                maps,
            );
            source.apply_splices(splices);
            span.end = span.end + source.text.len() - old_length;
        }
        Ok((source, map_span))
    }

    /// Replaces the whole text, as an undoable step named `label`.
    pub fn replace_text(&mut self, label: &'static str, text: &str) {
        if *text != *self.text {
            let mut source = PatchedText::new(&self.text);
            source.apply_splices(vec![Splice::new(0..self.text.len(), text)]);
            let step = Step { label, patches: source.patches, origin_shift: IVec2::ZERO };
            self.history.record_step(step);
            self.generated_symbols.clear();
            self.load_text((source.text, IVec2::ZERO));
        }
    }

    /// Returns whether there was a step to undo.
    pub fn undo_step(&mut self) -> bool {
        self.history.undo_step(&self.text).map(|result| self.load_text(result)).is_some()
    }

    /// Returns whether there was a step to redo.
    pub fn redo_step(&mut self) -> bool {
        self.history.redo_step(&self.text).map(|result| self.load_text(result)).is_some()
    }

    fn load_text(&mut self, (text, origin_shift): (String, IVec2)) {
        let ParsedSource { table, symbols, map_span, is_complete } = ParsedSource::from_text(&text);
        self.model = LevelModel::new(table, symbols, self.model.content.clone());
        (self.text, self.map_span, self.is_editable) = (text.into(), map_span, is_complete);
        self.origin_shift += origin_shift;
    }
}
