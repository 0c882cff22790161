//! Simulates each patrol with the game's collision test, to verify that it can complete its loop.

use glam::Vec2;

use super::issues::{Issue, IssueKind, IssueSet};
use crate::{
    content::{Content, Level, Rules, Spawn, Structure},
    grid::{Cell, Mobility, Square, Terrain, Tile},
    sim::{Body, Patrol, roles},
};

/// Length of one simulation step, in cells.
const STEP_LENGTH: f32 = 0.15;
/// Maximum total number of simulation steps per level.
const MAX_STEP_COUNT: u32 = 2_000_000;

pub(super) fn check_patrols(level: &Level, content: &Content, issues: &mut IssueSet) {
    let mut simulator = None;
    for spawn in &level.spawns {
        let Some(patrol) = spawn.actor.get::<Patrol>() else { continue };
        let simulator = simulator.get_or_insert_with(|| PatrolSimulator::new(level));
        if let Some((error, hint)) = simulator.find_patrol_error(spawn, patrol, &content.rules) {
            let message = format!("this `{}` cannot patrol: {error}", spawn.actor.name);
            issues.add_issue(Issue::new(
                IssueKind::InvalidPatrol,
                spawn.pose.cell(),
                message,
                hint,
            ));
        }
        if simulator.step_count >= MAX_STEP_COUNT {
            let message = "total patrol length exceeds the simulation limit: this patrol and later ones are unchecked";
            return issues.add_issue(Issue::new(
                IssueKind::AnalysisIncomplete,
                spawn.pose.cell(),
                message,
                "reduce the total length of the patrols",
            ));
        }
    }
}

struct PatrolSimulator {
    /// The level's terrain with unlocked doors open.
    terrain: Terrain,
    /// A copy of `terrain` in which cells that contain obstacles are walls.
    terrain_with_obstacles: Terrain,
    step_count: u32,
}

impl PatrolSimulator {
    fn new(level: &Level) -> Self {
        let mut terrain = level.terrain.clone();
        for (cell, structure) in level.structures() {
            if matches!(structure, Structure::Door(door) if door.key.is_none()) {
                terrain.set(cell, Tile::Open);
            }
        }
        let mut terrain_with_obstacles = terrain.clone();
        for spawn in level.spawns.iter().filter(|spawn| {
            roles::is_obstacle(&*spawn.actor) && spawn.actor.get::<Patrol>().is_none()
        }) {
            terrain_with_obstacles.set(spawn.pose.cell(), Tile::Wall);
        }
        Self { terrain, terrain_with_obstacles, step_count: 0 }
    }

    fn find_patrol_error(
        &mut self,
        spawn: &Spawn,
        patrol: &Patrol,
        rules: &Rules,
    ) -> Option<(String, &'static str)> {
        let Some(body) = spawn.actor.get::<Body>() else {
            return Some(("missing `body` component".into(), "add `body = {}`"));
        };
        let Some(&first_point) = patrol.points.first() else {
            return Some(("`points` is empty".into(), "add `points = [[1, 1], [4, 1]]`"));
        };
        let (mobility, mut body) = (body.get_mobility(rules), body.square(&spawn.pose));
        for &point in patrol.points.iter().chain([&first_point]) {
            if self.step_count >= MAX_STEP_COUNT {
                break;
            } else if self.terrain_with_obstacles.tile(point) != Tile::Open {
                let hint = "points are [column, row], counted from 0";
                return Some((format!("cell {point} is not an empty floor cell"), hint));
            }
            let from = Cell::at(body.centre);
            body.centre = self.move_towards(body, mobility, point.centre());
            if Cell::at(body.centre) != point {
                let hint = "a patrol walks in straight lines: add a point at each corner";
                return Some((
                    format!("the path from cell {from} to cell {point} is blocked"),
                    hint,
                ));
            }
        }
        None
    }

    /// Moves `body` in a straight line towards `target`, and returns the position at which it
    /// stops.
    fn move_towards(&mut self, mut body: Square, mobility: Mobility, target: Vec2) -> Vec2 {
        let is_free = |square: Square| {
            self.terrain_with_obstacles.tile(Cell::at(square.centre)) == Tile::Open
        };
        let can_climb = |from, to| {
            let [from, to] = [from, to].map(|square| self.terrain.get_clearance_under(square));
            !self.terrain.has_heights() || mobility.can_enter(from.floor, to)
        };
        loop {
            self.step_count += 1;
            let step = (target - body.centre).clamp_length_max(STEP_LENGTH);
            let next_position = self.terrain.slide(body, step, |from, to| {
                (is_free(to) || !is_free(from)) && can_climb(from, to)
            });
            if next_position.distance(body.centre) < STEP_LENGTH / 20.0 {
                return next_position;
            }
            body.centre = next_position;
        }
    }
}
