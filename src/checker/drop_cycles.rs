//! Warns of actors that drop copies of themselves, directly or in a cycle.

use std::collections::BTreeSet;

use crate::{
    content::{Content, Level},
    diagnostic::Diagnostic,
    sim::Drops,
};

/// Maximum number of actors reported. They are usually members of one cycle.
const MAX_REPORTED_COUNT: usize = 10;

/// Returns a warning for each cyclic actor that `level` can drop, at the first actor that leads to it.
pub(super) fn find_drop_cycles(level: &Level, content: &Content) -> Vec<Diagnostic> {
    let (mut visited, mut warnings) = (BTreeSet::new(), Vec::new());
    for spawn in &level.spawns {
        let mut pending = vec![&spawn.actor];
        while let Some(actor) = pending.pop().filter(|_| warnings.len() < MAX_REPORTED_COUNT) {
            let names = actor.get::<Drops>().into_iter().flat_map(Drops::iter_names);
            for name in names.filter(|&name| visited.insert(name)) {
                if !Drops::is_cyclic(name, content) {
                    pending.extend(content.actors.get(name));
                    continue;
                }
                let message = format!(
                    "the `drops` of `{name}` lead back to `{name}`, so it multiplies without end"
                );
                let hint = format!(
                    "drop a variant with `drops.actors = []`; the game stops such drops after {} actors",
                    Drops::MAX_CYCLIC_COUNT
                );
                let error = level.source_map.build_cell_error(spawn.pose.cell(), message);
                warnings.push(error.hint(hint).warning());
            }
        }
    }
    warnings
}
