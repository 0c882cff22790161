//! Explains why no route to the exit was found.

use std::collections::VecDeque;

use super::{
    actions::{Action, Effect},
    analysis::Coverage,
    conditions::{Condition, ConditionIndex},
    dependencies::Dependencies,
    issues::{Issue, IssueKind},
    script::{describe_trigger, explain_condition},
    search::SearchResult,
    zone_graph::ZoneGraph,
};
use crate::{content::Consequence, grid::Cell};

pub(super) const MOVE_ORDER_HINT: &str = "make each push-wall stop in a cell that blocks no path and no other \
    push-wall, and add return paths from drops and teleporters";

/// Returns the error, located at `exit_cell`, for a search for the exit that ended with `result`.
pub(super) fn build_exit_issue(
    graph: &ZoneGraph,
    coverage: &Coverage,
    exit_cell: Cell,
    result: &SearchResult,
) -> Issue {
    let (message, hint) = match result {
        SearchResult::BudgetExhausted => (
            "no route to the exit was found within the search budget: too many orders of pushes, \
             drops, teleports or triggers",
            MOVE_ORDER_HINT.into(),
        ),
        _ => {
            let hint = find_blocking_condition(graph, coverage)
                .and_then(|it| explain_blockage(graph, coverage, it));
            ("the exit cannot be reached", hint.unwrap_or_else(|| describe_terrain(graph)))
        }
    };
    Issue::new(IssueKind::UnreachableExit, exit_cell, message, hint)
}

/// Returns the condition at which progress towards an exit stops.
fn find_blocking_condition(graph: &ZoneGraph, coverage: &Coverage) -> Option<ConditionIndex> {
    let mut consequences = graph.level.script.iter_consequences();
    let has_exit_action = consequences.any(|it| matches!(it, Consequence::Exit(_)));
    let actions = &graph.actions[..graph.get_scripted_exit() + usize::from(has_exit_action)];
    let exits = actions.iter().filter(|action| action.effect == Effect::Exit);
    find_frontier_condition(graph, coverage, exits.clone()).or_else(|| {
        let mut reached_exits = exits.filter(|exit| coverage.zones[exit.zone]);
        let condition =
            reached_exits.find_map(|exit| select_condition(coverage, &exit.requirements))?;
        // The exit waits for a trigger, whose own site may be out of reach.
        let mut dependencies = Dependencies::new(graph);
        dependencies.require_conditions(&[condition]);
        let required_indices = (0..actions.len()).filter(|&it| dependencies.is_action_required(it));
        let required_actions = required_indices.map(|index| &actions[index]);
        find_frontier_condition(graph, coverage, required_actions).or(Some(condition))
    })
}

/// Returns a requirement of the first uncovered zone on the shortest path to one of `actions`.
fn find_frontier_condition<'a>(
    graph: &ZoneGraph,
    coverage: &Coverage,
    actions: impl Iterator<Item = &'a Action>,
) -> Option<ConditionIndex> {
    let zones = actions.map(|action| action.zone);
    let mut queue: VecDeque<usize> = zones.filter(|&zone| !coverage.zones[zone]).collect();
    let mut is_visited = coverage.zones.clone();
    while let Some(zone) = queue.pop_front() {
        for predecessor in graph.predecessors[zone].iter().map(|&zone| zone as usize) {
            if coverage.zones[predecessor] && !graph.requirements[zone].is_empty() {
                return select_condition(coverage, &graph.requirements[zone]);
            }
            queue.extend(
                (!std::mem::replace(&mut is_visited[predecessor], true)).then_some(predecessor),
            );
        }
    }
    None
}

/// Returns the first of `conditions` that is never true, or else the first.
fn select_condition(coverage: &Coverage, conditions: &[ConditionIndex]) -> Option<ConditionIndex> {
    conditions.iter().find(|&&index| !coverage.values[index]).or(conditions.first()).copied()
}

fn explain_blockage(
    graph: &ZoneGraph,
    coverage: &Coverage,
    index: ConditionIndex,
) -> Option<String> {
    let mut rules = graph.script.rules.iter();
    let clearing_rule =
        rules.find(|rule| rule.writes.iter().any(|write| write.condition == index && !write.value));
    Some(match (graph.conditions.conditions[index], clearing_rule) {
        (Condition::HasKey(name), _) => {
            format!("the `{name}` key is not reachable before its door")
        }
        (Condition::Armed, _) => {
            "an obstacle or the exit's carrier must be destroyed, and no loaded weapon is reachable"
                .into()
        }
        (Condition::Vacant(cell), _) => {
            format!("in every order of pushes, a wall blocks cell {cell}")
        }
        (Condition::Released(cell), Some(rule)) if coverage.values[index] => {
            let trigger = describe_trigger(graph.level, rule.trigger_index);
            format!("progress stops at the door in cell {cell}, which {trigger} closes")
        }
        _ => format!("progress stops: {}", explain_condition(graph, &coverage.values, index)?),
    })
}

fn describe_terrain(graph: &ZoneGraph) -> String {
    let mobility = graph.mesh.agent.mobility;
    let mut causes = vec!["walls".to_owned(), "grates".to_owned()];
    if graph.level.terrain.has_heights() {
        causes.push(format!("steps higher than {}", mobility.step_height));
        causes.push(format!("openings lower than {}", mobility.height));
    }
    causes.extend((!graph.script.rules.is_empty()).then(|| "triggers".into()));
    format!("{} or unbreakable furniture block every path to the exit", causes.join(", "))
}
