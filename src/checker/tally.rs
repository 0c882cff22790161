//! Finds the items, enemies and secrets that keep the tally below 100%.

use super::{
    actions::{self, iter_with_drops},
    analysis::{Coverage, LevelAnalysis, LevelSummary},
    conditions::{Condition, ConditionIndex},
    issues::{Issue, IssueKind},
    push_walls::iter_push_walls,
    reachability::{Reachability, SearchState},
    script::{Role, Rule, explain_condition},
    search::{SearchBudget, SearchControl, SearchResult, search_states},
    traps::find_ancestor_zones,
    zone_graph::ZoneGraph,
};
use crate::{
    content::{Actor, Condition as EventCondition, Content, Difficulty, Spawn},
    grid::{Angle, Cell, EYE_HEIGHT, RayWalk, Tile},
    sim::{Bounty, Chase, Pickup, roles},
};

/// Maximum distance, in cells, at which an enemy that cannot be reached counts as shootable.
const MAX_LINE_OF_FIRE_DISTANCE: f32 = 24.0;

/// The closest interaction that the player can have with an actor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    None,
    /// The player can shoot the actor, but cannot collect what it drops.
    LineOfFire,
    Contact,
}

/// Returns each spawn on `difficulty` that is a pickup, an enemy or a container, with its access.
pub(super) fn classify_spawns<'a>(
    analysis: &LevelAnalysis<'a>,
    summary: &LevelSummary,
    content: &Content,
    difficulty: Difficulty,
) -> Vec<(&'a Spawn, Access)> {
    let (graph, coverage) = (&analysis.graph, &analysis.coverage);
    let reachable_zones = (0..graph.zones.len()).filter(|&zone| coverage.zones[zone]);
    let can_approach =
        find_ancestor_zones(graph, &graph.conditions.initial_values, reachable_zones);
    let classify_spawn = |spawn: &Spawn| {
        let positions = actions::find_contact_positions(graph, spawn);
        let mut zones = positions.iter().map(|&(patch, _)| graph.get_patch_zone(patch));
        // An enemy that chases can drop from a ledge that the player cannot climb.
        let is_chasing = spawn.actor.get::<Chase>().is_some() && !roles::is_obstacle(&*spawn.actor);
        match zones.any(|zone| coverage.zones[zone] || is_chasing && can_approach[zone]) {
            true => Access::Contact,
            false if has_line_of_fire(graph, summary, spawn) => Access::LineOfFire,
            false => Access::None,
        }
    };
    let is_relevant = |actor: &Actor| {
        actor.get::<Pickup>().is_some()
            || roles::is_enemy(actor)
            || roles::iter_drops(actor, content).next().is_some()
    };
    let can_spawn = |index| {
        !graph.level.script.is_deferred(index) || analysis.can_attain(Condition::Present(index))
    };
    let spawns = graph.level.spawns.iter().enumerate();
    let spawns = spawns.filter(|&(index, spawn)| {
        spawn.is_present_on(difficulty) && can_spawn(index) && is_relevant(&spawn.actor)
    });
    spawns.map(|(_, spawn)| (spawn, classify_spawn(spawn))).collect()
}

fn has_line_of_fire(graph: &ZoneGraph, summary: &LevelSummary, spawn: &Spawn) -> bool {
    let (terrain, target) = (&graph.level.terrain, spawn.pose.position);
    let raise_to_eye = |position: glam::Vec2| {
        position.extend(terrain.get_floor_height(Cell::at(position)) + EYE_HEIGHT)
    };
    (0..32).map(|step| Angle(step << 11).direction()).any(|direction| {
        RayWalk::new(target, direction)
            .within(MAX_LINE_OF_FIRE_DISTANCE)
            .take_while(|entry| matches!(terrain.tile(entry.cell), Tile::Open | Tile::Grate(_)))
            .filter(|entry| summary.is_reachable(entry.cell))
            .map(|entry| raise_to_eye(target + direction * (entry.distance + 0.01)))
            .any(|eye| !terrain.has_heights() || terrain.is_clear_3d(eye, raise_to_eye(target)))
    })
}

/// Returns the issue of a `spawn` that the player cannot collect or kill, or whose drops are lost.
pub(super) fn find_spawn_issue(
    analysis: &LevelAnalysis,
    summary: &LevelSummary,
    content: &Content,
    (spawn, access): (&Spawn, Access),
) -> Option<Issue> {
    let (actor, cell, name) = (&*spawn.actor, spawn.pose.cell(), &spawn.actor.name);
    let is_item = actor.get::<Pickup>().is_some();
    let is_armed = analysis.can_attain(Condition::Armed);
    let find_actor = |predicate: fn(&Actor, bool) -> bool| {
        iter_with_drops(actor, content).find(|&(actor, is_dropped)| predicate(actor, is_dropped))
    };
    let (kind, message, hint) = if let Some(wall) = summary.wall_by_rest_cell.get(&cell)
        && is_item
    {
        let hint = format!(
            "the push-wall in cell {wall} stops in this cell: move the push-wall or the item"
        );
        (IssueKind::CoveredItem, format!("a pushed wall covers this `{name}`"), hint)
    } else if is_item && access != Access::Contact {
        let hint = "add a path to this cell, or move the item".into();
        (IssueKind::UnreachableItem, format!("this `{name}` cannot be reached"), hint)
    } else if roles::is_enemy(actor) && access == Access::None {
        let hint = "add a path to this cell, or move the enemy".into();
        (IssueKind::UnreachableEnemy, format!("this `{name}` cannot be reached or shot"), hint)
    } else if let Some((immortal, _)) =
        find_actor(|actor, _| actor.get::<Bounty>().is_some() && !roles::is_destructible(actor))
    {
        let message = format!("`{}` counts as a kill, but cannot be killed", immortal.name);
        let hint = "give it both `health` and `body`, or set `bounty = false`".into();
        (IssueKind::UnreachableEnemy, message, hint)
    } else if actor.get::<Bounty>().is_some() && !is_armed {
        let message = format!("this `{name}` counts as a kill, but no loaded weapon is reachable");
        (IssueKind::UnreachableEnemy, message, "add a weapon, or set `bounty = false`".into())
    } else if let Some((treasure, _)) = find_actor(|actor, is_dropped| {
        is_dropped && actor.get::<Pickup>().is_some_and(|pickup| pickup.treasure)
    }) && access != Access::None
        && (access == Access::LineOfFire || !is_armed)
    {
        let message = format!(
            "the treasure `{}` that this `{name}` drops cannot be collected",
            treasure.name
        );
        let hint = if is_armed { "add a path to this cell" } else { "add a weapon" };
        (IssueKind::UnreachableItem, message, format!("{hint}, or remove it from `drops`"))
    } else {
        return None;
    };
    let is_placed = Difficulty::ALL.map(|difficulty| spawn.is_present_on(difficulty));
    Some(Issue { is_placed, ..Issue::new(kind, cell, message, hint) })
}

/// Returns an issue for each push-wall that no sequence of player actions pushes.
pub(super) fn find_secret_issues(analysis: &LevelAnalysis, summary: &LevelSummary) -> Vec<Issue> {
    let walls = iter_push_walls(analysis.graph.level);
    let build_issue = |wall: Cell| {
        let (message, hint) = match wall.neighbours().iter().any(|&cell| summary.is_reachable(cell))
        {
            true => (
                "this secret cannot be pushed",
                "the cell behind a push-wall must be empty floor that is no higher than its own, \
                 with no door, furniture or guard",
            ),
            false => ("this secret cannot be reached", "add a path to this cell"),
        };
        Issue::new(IssueKind::UnusableSecret, wall, message, hint)
    };
    walls.filter(|&wall| !analysis.can_attain(Condition::Pushed(wall))).map(build_issue).collect()
}

/// Returns an issue for each trigger that affects play and that no sequence of player actions fires.
pub(super) fn find_trigger_issues(analysis: &LevelAnalysis) -> Vec<Issue> {
    let (graph, values) = (&analysis.graph, &analysis.coverage.values);
    let rules = graph.script.rules.iter().zip(&graph.level.script.triggers);
    let unfired_rules = rules.filter(|(rule, trigger)| {
        rule.role == Role::Stateful
            && !values[rule.fired]
            && trigger.condition != EventCondition::Unknown
    });
    let build_issue = |rule: &Rule| {
        let hint = explain_condition(graph, values, rule.fired).unwrap_or_default();
        Issue::new(
            IssueKind::UnusedTrigger,
            graph.level.start.cell(),
            "this trigger never fires",
            hint,
        )
        .at_trigger(rule.trigger_index)
    };
    unfired_rules.map(|(rule, _)| build_issue(rule)).collect()
}

/// Searches for one playthrough that attains every secret and treasure in `coverage`, and then the
/// exit if `has_exit` is set. Returns an issue if there is none.
pub(super) fn find_conflict(
    graph: &ZoneGraph,
    coverage: &Coverage,
    has_exit: bool,
    budget: &mut SearchBudget,
) -> Option<Issue> {
    let conditions = &graph.conditions.conditions;
    let is_target = |&index: &ConditionIndex| {
        coverage.values[index]
            && matches!(conditions[index], Condition::Pushed(_) | Condition::Collected(_))
    };
    let targets: Vec<ConditionIndex> = (0..conditions.len()).filter(is_target).collect();
    targets.first()?;
    let find_missing_target = |reachability: &Reachability| {
        targets.iter().copied().find(|&index| !reachability.final_state.values[index])
    };
    let (mut lost_target, mut last_missing_target) = (None, None);
    let start = SearchState::from_level_start(graph);
    let result = search_states(graph, &start, budget, |reachability| {
        let missing_target = find_missing_target(reachability);
        if missing_target.is_none() && reachability.exit.is_some() == has_exit {
            return SearchControl::Stop;
        }
        last_missing_target = missing_target.or(last_missing_target);
        let optimistic = Reachability::compute_optimistic(graph, &reachability.final_state);
        let unattainable_target = find_missing_target(&optimistic);
        lost_target = lost_target.or(unattainable_target);
        let is_viable = unattainable_target.is_none() && optimistic.exit.is_some() == has_exit;
        SearchControl::Expand(if is_viable { reachability.moves.clone() } else { Vec::new() })
    });
    let SearchResult::Unsolvable = result else { return None };
    let (cell, subject) = match conditions[lost_target.or(last_missing_target)?] {
        Condition::Pushed(wall) => (wall, "secret"),
        Condition::Collected(spawn) => (graph.level.spawns[spawn].pose.cell(), "treasure"),
        _ => return None,
    };
    let message = format!(
        "the tally cannot reach 100%: no playthrough finds this {subject} as well as all the other \
         secrets and treasure"
    );
    let hint = "give each push-wall a cell of its own to stop in, and add return paths from drops \
        and teleporters";
    Some(Issue::new(IssueKind::TallyConflict, cell, message, hint))
}
