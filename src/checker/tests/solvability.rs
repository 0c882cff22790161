//! Compares the checker's results on random levels with an exhaustive search and with the
//! simulation.

use std::collections::HashSet;

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::follow_route;
use crate::{
    checker::check_level,
    content::{Difficulty, Level},
    diagnostic::Report,
    grid::{Cell, Grid, Side},
    sim::Outcome,
    testing::{Scene, built_in_content},
};

const START_CELL: Cell = Cell::new(1, 1);

fn generate_random_map(seed: u64) -> Grid<u8> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (width, height) = (rng.random_range(6..11), rng.random_range(5..8));
    let mut map = Grid::filled(width as u32, height as u32, b'1');
    let exit_cell = Cell::new(width - 2, height - 2);
    for cell in START_CELL.through(exit_cell) {
        map[cell] = *b"................111111PPPPDGSgs".choose(&mut rng).unwrap();
    }
    (map[START_CELL], map[exit_cell]) = (b'>', b'X');
    map
}

fn to_level_text(map: &Grid<u8>) -> String {
    let rows: Vec<_> =
        map.values().chunks(map.width() as usize).map(String::from_utf8_lossy).collect();
    format!("map = '''\n{}\n'''", rows.join("\n"))
}

/// Searches all steps and pushes exhaustively. A state is the player's cell, the held keys, and
/// each push-wall's cell and pushed flag.
fn is_solvable_by_brute_force(map: &Grid<u8>) -> bool {
    let walls: Vec<_> =
        map.iter().filter(|entry| *entry.1 == b'P').map(|entry| (entry.0, false)).collect();
    let (mut stack, mut visited) = (vec![(START_CELL, [false; 2], walls)], HashSet::new());
    while let Some((player_cell, [gold, silver], walls)) = stack.pop() {
        let keys = [gold || map[player_cell] == b'g', silver || map[player_cell] == b's'];
        if map[player_cell] == b'X' {
            return true;
        } else if !visited.insert((player_cell, keys, walls.clone())) {
            continue;
        }
        let wall_at = |cell| walls.iter().position(|wall| wall.0 == cell);
        for side in Side::ALL {
            let next = player_cell.step(side);
            if let Some(wall) = wall_at(next) {
                let is_free =
                    |&cell: &Cell| !b"1DGS".contains(&map[cell]) && wall_at(cell).is_none();
                let track = [next.step(side), next.step(side).step(side)];
                if let Some(rest_cell) =
                    track.into_iter().take_while(is_free).last().filter(|_| !walls[wall].1)
                {
                    let mut moved = walls.clone();
                    moved[wall] = (rest_cell, true);
                    stack.push((player_cell, keys, moved));
                }
            } else if map[next] != b'1'
                && (map[next] != b'G' || keys[0])
                && (map[next] != b'S' || keys[1])
            {
                stack.push((next, keys, walls.clone()));
            }
        }
    }
    false
}

#[test]
fn checker_matches_brute_force_and_routes_reach_exit() {
    let content = built_in_content();
    let (mut rejected_count, mut simulated_count) = (0, 0);
    for seed in 0..1500 {
        let (map, text) = (generate_random_map(seed), to_level_text(&generate_random_map(seed)));
        let level = Level::parse(&text, &content, &mut Report::default()).unwrap();
        let check_result = check_level(&level, &content);
        let route = &check_result.summaries[Difficulty::Normal as usize].route;
        let is_solvable = is_solvable_by_brute_force(&map);
        assert_eq!(check_result.report.errors().count() == 0, is_solvable, "{text}");
        assert_eq!(!route.is_empty(), is_solvable, "{text}");
        rejected_count += u32::from(!is_solvable);
        if route.len() > 2 && simulated_count < 40 {
            let mut scene = Scene::new(&text);
            follow_route(&mut scene, route);
            assert_eq!(*scene.resource::<Outcome>(), Outcome::Exited, "{text}\n{route:?}");
            simulated_count += 1;
        }
    }
    assert!(
        rejected_count > 300 && simulated_count == 40,
        "expected over 300 rejected and 40 simulated levels, found {rejected_count} and {simulated_count}"
    );
}
