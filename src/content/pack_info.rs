//! `assets/pack.toml`: what the Mods menu shows of a pack.

use std::path::Path;

use serde::Deserialize;

use super::{Pack, displayed_text::report_missing_glyphs, read_text, read_toml};
use crate::{
    diagnostic::{Diagnostic, Report},
    storage,
};

pub(super) const PACK_INFO_KEY: &str = "assets/pack.toml";

/// A pack's own description. Every key is optional.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PackInfo {
    pub title: String,
    pub author: String,
    pub description: String,
}

impl PackInfo {
    /// Reads the description of the pack at `path`. The title defaults to the file name. Mistakes
    /// are only warnings, since play does not depend on the file.
    pub fn read_from_pack(path: &Path, report: &mut Report) -> Self {
        let mut errors = Report::default();
        let file = Pack::find_root(path)
            .ok()
            .map(|root| root.join(PACK_INFO_KEY))
            .filter(|file| storage::is_file(file));
        let info = file.and_then(|file| {
            let source = read_text(&file).ok()?;
            let info = read_toml::<Self>(&file, &source.text, &mut errors)?;
            report_missing_glyphs(source, &mut errors);
            Some(info)
        });
        report.0.extend(errors.0.into_iter().map(Diagnostic::warning));
        let mut info = info.unwrap_or_default();
        if info.title.trim().is_empty() {
            let name =
                if storage::is_archive_path(path) { path.file_stem() } else { path.file_name() };
            info.title = name.unwrap_or_default().to_string_lossy().into();
        }
        info
    }
}
