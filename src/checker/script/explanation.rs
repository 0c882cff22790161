//! Explains why a condition of a scripted level never becomes true.

use super::{Cause, Site};
use crate::{
    checker::{
        conditions::{Condition, ConditionIndex},
        zone_graph::ZoneGraph,
    },
    content::Level,
};

/// Maximum number of causes in one explanation.
const MAX_CHAIN_LENGTH: usize = 8;

/// Returns a phrase that identifies the trigger at `trigger_index` by its line.
pub(in crate::checker) fn describe_trigger(level: &Level, trigger_index: usize) -> String {
    match level.build_trigger_diagnostic(trigger_index, "").place {
        Some(location) => format!("the trigger on line {}", location.line),
        None => format!("trigger {}", trigger_index + 1),
    }
}

/// Returns the chain of causes for which `condition` is false in `values`, or `None` if no trigger
/// is involved.
pub(in crate::checker) fn explain_condition(
    graph: &ZoneGraph,
    values: &[bool],
    condition: ConditionIndex,
) -> Option<String> {
    let (mut chain, mut clauses) = (vec![condition], Vec::new());
    while let Some(&condition) =
        chain.get(clauses.len()).filter(|_| clauses.len() < MAX_CHAIN_LENGTH)
    {
        let causes = graph.script.causes.get(&condition).into_iter().flatten();
        let cause = causes.copied().find(|&cause| !values[cause]);
        let is_cyclic = cause.is_some_and(|cause| chain.contains(&cause));
        chain.extend(cause.filter(|_| !is_cyclic));
        let clause = describe_condition(graph, condition, cause.is_none())?;
        clauses.push(if is_cyclic { clause + ", which depends on itself" } else { clause });
    }
    clauses.retain(|clause| !clause.is_empty());
    Some(clauses.join(", because "))
}

/// Describes the falsity of `condition`. `is_root` is set if no other condition accounts for it.
fn describe_condition(
    graph: &ZoneGraph,
    condition: ConditionIndex,
    is_root: bool,
) -> Option<String> {
    let describe_actor = |spawn: usize| {
        let spawn = &graph.level.spawns[spawn];
        format!("the `{}` in cell {}", spawn.actor.name, spawn.pose.cell())
    };
    Some(match graph.conditions.conditions[condition] {
        Condition::Released(cell) if is_root => {
            format!("no trigger leaves the door in cell {cell} open long enough")
        }
        Condition::Released(cell) | Condition::Unlocked(cell) => {
            format!("the door in cell {cell} never opens")
        }
        Condition::Passage(_, patch) => {
            let cell = graph.mesh.get_patches()[patch].get_cell();
            format!("the heights never let the player into cell {cell}")
        }
        Condition::Flag(name) => format!("the flag `{name}` is never set"),
        Condition::Present(spawn) => format!("{} never spawns", describe_actor(spawn)),
        Condition::Absent(spawn) => format!("{} stays in the way", describe_actor(spawn)),
        Condition::Gone(_) if !is_root => String::new(),
        Condition::Gone(spawn) | Condition::Consumed(spawn) => {
            format!("{} is never killed or collected", describe_actor(spawn))
        }
        Condition::Entered(tag) => format!("the cells tagged `{tag}` cannot be reached"),
        Condition::Exited => "no `exit` action runs".into(),
        Condition::Fired(rule) => {
            let rule = &graph.script.rules[rule];
            let reason = match rule.cause {
                _ if !is_root => String::new(),
                Cause::Site(site) => match graph.script.sites[site].0 {
                    Site::Use(tag) => format!(": `{tag}` cannot be used"),
                    Site::Shoot(tag) => format!(": `{tag}` cannot be shot"),
                    Site::Enter(tag) | Site::Leave(tag) => format!(": `{tag}` cannot be reached"),
                    Site::Timer(_) => String::new(),
                },
                Cause::All(_) | Cause::Any(_) => ": the checker cannot cause its event".into(),
            };
            format!("{} never fires{reason}", describe_trigger(graph.level, rule.trigger_index))
        }
        _ => return None,
    })
}
