//! Checks that the levels which exits name exist.

use crate::{
    content::{Content, Dependencies, Level, limits::MAX_REPORTED_ERRORS},
    diagnostic::{Diagnostic, Fault},
};

/// Returns an error for each level that `level` can lead to and `content` lacks. The loader does
/// not check this, because a save holds only its own level.
pub(super) fn find_unknown_levels(level: &Level, content: &Content) -> Vec<Diagnostic> {
    let names = Dependencies::from_level(level, content).levels;
    let unknown_names = names.iter().filter(|name| content.resolve_level_name(name).is_none());
    let build_error = |name: &String| {
        level.locate_error(Fault::from_unknown_name("level", name, content.level_names()))
    };
    unknown_names.take(MAX_REPORTED_ERRORS).map(build_error).collect()
}
