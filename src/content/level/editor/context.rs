//! The state that all stages of an import share.

use std::collections::{HashMap, HashSet};

use super::{
    classes::{Class, build_class_table},
    limits::{create_byte_budget, create_count_budget},
    model::EditorMap,
    textures::TextureBuilder,
};
use crate::{
    content::{
        Content,
        level::{LevelFiles, source_map::NamedSpan},
        limits::MAX_REPORTED_ERRORS,
    },
    diagnostic::{Budget, Diagnostic, Fault, Report, SourceFile},
};

/// Maximum number of cells that layers and objects cover, with overlaps counted repeatedly.
const MAX_COVERED_CELLS: u64 = 32 << 20;

/// `'a` is the lifetime of the inputs, and `'r` that of the borrows for reporting.
pub(super) struct ImportContext<'a, 'r> {
    pub map: &'a EditorMap,
    pub content: &'a Content,
    /// By normalised name.
    pub classes: HashMap<String, Class<'a>>,
    pub textures: TextureBuilder<'a>,
    /// Estimated size of all converted properties and paths. Many objects can copy one value.
    pub property_budget: Budget,
    pub cell_budget: Budget,
    source: &'r SourceFile,
    report: &'r mut Report,
    /// Messages that [`Self::is_first_occurrence`] has seen.
    seen_messages: HashSet<String>,
}

impl<'a, 'r> ImportContext<'a, 'r> {
    pub fn new(
        map: &'a EditorMap,
        source: &'r SourceFile,
        files: &'a LevelFiles,
        content: &'a Content,
        report: &'r mut Report,
    ) -> Self {
        Self {
            map,
            content,
            classes: build_class_table(content),
            textures: TextureBuilder::new(map, files),
            property_budget: create_byte_budget("the map's properties and paths"),
            cell_budget: create_count_budget(MAX_COVERED_CELLS, "cells in its layers and objects"),
            source,
            report,
            seen_messages: HashSet::new(),
        }
    }

    /// Returns whether further warnings are dropped.
    pub fn has_reached_warning_limit(&self) -> bool {
        self.report.0.len() >= MAX_REPORTED_ERRORS
    }

    /// Returns whether further errors are dropped.
    pub fn has_reached_error_limit(&self) -> bool {
        self.has_reached_warning_limit() && self.report.errors().next().is_some()
    }

    pub fn report_error(&mut self, span: &NamedSpan, error: Fault) {
        if !self.has_reached_error_limit() {
            self.report.push(span.build_diagnostic(self.source, &error));
        }
    }

    pub fn report_warning(&mut self, span: &NamedSpan, warning: Fault) {
        if !self.has_reached_warning_limit() {
            self.report.push(span.build_diagnostic(self.source, &warning).warning());
        }
    }

    /// Returns `true` once per message, for a cause that many tiles or objects can share.
    pub fn is_first_occurrence(&mut self, error: &Fault) -> bool {
        self.seen_messages.insert(error.message.clone())
    }

    /// Reports a fatal error for the whole map and returns `None`.
    pub fn reject_map<T>(&mut self, message: impl std::fmt::Display, hint: &str) -> Option<T> {
        let location = self.source.locate_span(self.map.span.span.clone());
        self.report.ok(Err(Diagnostic::error(&self.source.path, message).at(location).hint(hint)))
    }
}
