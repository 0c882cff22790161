//! Names for the levels of a file that holds several: `keep.ldtk#cellar`, or `keep#cellar` in a
//! pack. The part after `#` is the selector.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::ldtk;
use crate::content::{Content, disk::get_extension, read_text};

/// The names of the levels of each LDtk project in a pack, in the project's order.
pub(in crate::content) type ProjectLevels = BTreeMap<String, Vec<String>>;

fn is_project_file(path: &Path) -> bool {
    get_extension(path) == "ldtk"
}

/// Splits `keep.ldtk#cellar` into the file and the selector. Returns any other path whole.
pub(crate) fn split_level_selector(path: &Path) -> (PathBuf, Option<&str>) {
    let extension = path.extension().and_then(|extension| extension.to_str()?.split_once('#'));
    match extension {
        Some((extension, selector)) if extension.eq_ignore_ascii_case("ldtk") => {
            (path.with_extension(extension), Some(selector))
        }
        _ => (path.into(), None),
    }
}

/// Appends `#selector` to `path`.
pub(crate) fn append_level_selector(path: &Path, selector: &str) -> PathBuf {
    let mut joined = path.as_os_str().to_owned();
    joined.push(format!("#{}", selector.to_lowercase()));
    joined.into()
}

/// Returns a path for each level in the file at `path`. An invalid project counts as one level,
/// whose loading reports the error.
pub(crate) fn list_levels_in_file(path: &Path) -> Vec<PathBuf> {
    let source = is_project_file(path).then(|| read_text(path).ok()).flatten();
    match source.and_then(|source| ldtk::list_level_names(&source).ok()) {
        Some(names) if names.len() > 1 => {
            names.iter().map(|name| append_level_selector(path, name)).collect()
        }
        _ => vec![path.into()],
    }
}

impl Content {
    /// Lists the levels of the pack's valid LDtk projects.
    pub(in crate::content) fn load_project_levels(&mut self) {
        let files: BTreeMap<_, _> = self.iter_level_files().map(|it| (it.get_name(), it)).collect();
        let projects = files.into_iter().filter(|(_, file)| is_project_file(file.key.as_ref()));
        let project_levels = projects.filter_map(|(name, file)| {
            let selectors = ldtk::list_level_names(&file.read_text().ok()?).ok()?;
            let names = selectors.iter().map(|selector| format!("{name}#{selector}"));
            Some((name.to_owned(), names.collect()))
        });
        self.project_levels = project_levels.collect();
    }

    /// Returns the levels of the project `name`, or else the one level that `name` selects.
    pub(in crate::content) fn expand_level_name(&self, name: &str) -> Vec<String> {
        match self.project_levels.get(name) {
            Some(names) if names.len() > 1 => names.clone(),
            _ => vec![self.canonicalise_level_name(name)],
        }
    }

    /// Returns the entry of [`Self::level_names`] that `name` selects, or else `name`.
    pub(crate) fn canonicalise_level_name(&self, name: &str) -> String {
        let (project, selector) = name.rsplit_once('#').unwrap_or((name, ""));
        let qualified = format!("{project}#{}", selector.to_lowercase());
        let names = self.project_levels.get(project).map_or(&[][..], Vec::as_slice);
        match names.iter().find(|&known| selector.is_empty() || *known == qualified) {
            Some(_) if names.len() == 1 => project.into(),
            Some(known) => known.clone(),
            None => name.into(),
        }
    }

    /// Returns the name of the pack's file that `name` refers to, and the selector.
    pub(in crate::content) fn split_level_name<'n>(
        &self,
        name: &'n str,
    ) -> (&'n str, Option<&'n str>) {
        let is_project = |project: &str| {
            let mut files = self.iter_level_files();
            files.any(|file| file.get_name() == project && is_project_file(file.key.as_ref()))
        };
        let parts = name.rsplit_once('#').filter(|&(project, _)| is_project(project));
        parts.map_or((name, None), |(project, selector)| (project, Some(selector)))
    }

    /// Returns whether `name` selects a level of a project that cannot be read. Loading it reports
    /// the cause.
    pub(in crate::content) fn is_in_invalid_project(&self, name: &str) -> bool {
        matches!(self.split_level_name(name), (project, Some(_)) if !self.project_levels.contains_key(project))
    }
}
