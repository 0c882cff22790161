//! Compares the checker's verdicts on random levels with the movement code and with the bot.

use std::collections::HashSet;

use glam::{IVec2, Vec2};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::{follow_route, parse_rows};
use crate::{
    bot::{PlayStyle, Trial, TrialOutcome},
    checker::find_route,
    content::{Difficulty, Level},
    grid::{Cell, Square},
    sim::{self, Body, Exit, Outcome, Setup},
    support::scale_case_count,
    testing::{Scene, built_in_content},
};

/// Distance in cells between the positions that [`can_walk_to_exit`] tries. Every generated
/// obstacle's edge lies midway between two of them.
const LATTICE_SPACING: f32 = 0.05;

const LEGEND: &str = "legend.a.floor_height = 0.25\nlegend.c.floor_height = 0.5\n\
    legend.p.floor_height = -0.5\nlegend.q.floor_height = -0.25\nlegend.w.ceiling_height = 0.875\n";

/// Generates a level whose cells are drawn from `symbols`, with up to `max_prop_count` props.
fn generate_level(seed: u64, symbols: &[u8], max_prop_count: usize, extra_toml: &str) -> Level {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (width, height) = (random.random_range(4..8), random.random_range(2..5));
    let mut cells: Vec<u8> =
        (0..width * height).map(|_| *symbols.choose(&mut random).unwrap()).collect();
    (cells[0], cells[width * height - 1]) = (b'>', b'X');
    let mut props = String::new();
    for _ in 0..random.random_range(0..=max_prop_count) {
        let index = random.random_range(2..cells.len());
        let [x, y] = [index % width, index / width]
            .map(|coordinate| (coordinate * 10 + 10 + random.random_range(3..8)) as f32 / 10.0);
        let size = random.random_range(1..6) as f32 / 10.0;
        if cells[index] == b'.' && Vec2::new(x, y).distance(Vec2::splat(1.5)) > 1.0 {
            props += &format!("{{ actor = 'prop', at = [{x}, {y}], with.body.size = {size} }},");
        }
    }
    let rows: Vec<&str> = cells.chunks(width).map(|row| str::from_utf8(row).unwrap()).collect();
    let keys = format!("actors = [{props}]\n{extra_toml}");
    parse_rows(&rows, &keys, &built_in_content())
}

/// Searches a lattice of positions with the collision and height tests of the movement code.
fn can_walk_to_exit(level: &Level) -> bool {
    let (terrain, body) = (&level.terrain, level.player.get::<Body>().unwrap());
    let mobility = body.get_mobility(&built_in_content().rules);
    let props: Vec<Square> = (level.spawns.iter())
        .filter_map(|spawn| Some(spawn.actor.get::<Body>()?.square(&spawn.pose)))
        .collect();
    let exit = level.spawns.iter().find(|spawn| spawn.actor.get::<Exit>().is_some()).unwrap();
    let get_bounds = |point: IVec2| Square {
        centre: (point.as_vec2() + 0.5) * LATTICE_SPACING,
        half: body.half(),
    };
    let start = (level.start.position / LATTICE_SPACING).as_ivec2();
    let (mut stack, mut visited) = (vec![start], HashSet::from([start]));
    while let Some(point) = stack.pop() {
        let from = get_bounds(point);
        if Cell::at(from.centre) == exit.pose.cell() {
            return true;
        }
        for next in [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y].map(|step| point + step) {
            let to = get_bounds(next);
            let can_move = !visited.contains(&next)
                && terrain.fits(to)
                && mobility.can_enter(
                    terrain.get_clearance_under(from).floor,
                    terrain.get_clearance_under(to),
                )
                && !props.iter().any(|prop| prop.blocks_move(from, to));
            stack.extend((can_move && visited.insert(next)).then_some(next));
        }
    }
    false
}

fn start_level(scene: &mut Scene, level: Level) {
    sim::start_level(scene.app.world_mut(), Setup::new(built_in_content(), level.into()));
}

#[test]
fn checker_matches_lattice_search_among_props_and_heights() {
    for (symbols, max_prop_count) in [(&b"......1"[..], 14), (b"...aacpqw1", 0)] {
        let mut verdict_counts = [0; 2];
        for seed in 0..scale_case_count(120) {
            let level = generate_level(seed, symbols, max_prop_count, LEGEND);
            let is_proved =
                !find_route(&level, &built_in_content(), Difficulty::Normal, None).is_empty();
            assert_eq!(is_proved, can_walk_to_exit(&level), "{}", level.draft.to_toml());
            verdict_counts[usize::from(is_proved)] += 1;
        }
        assert!(verdict_counts.iter().all(|&count| count >= 15), "{verdict_counts:?}");
    }
}

#[test]
fn proved_route_reaches_exit_in_simulation() {
    let (mut scene, mut proved_count) = (Scene::new(crate::support::ROOM_LEVEL), 0);
    for seed in 0..scale_case_count(120) {
        let level = generate_level(seed, b"............aacpqw11PDGg", 6, LEGEND);
        let (route, text) = (
            find_route(&level, &built_in_content(), Difficulty::Normal, None),
            level.draft.to_toml(),
        );
        if !route.is_empty() {
            start_level(&mut scene, level);
            follow_route(&mut scene, &route);
            assert_eq!(*scene.resource::<Outcome>(), Outcome::Exited, "{text}\n{route:?}");
            proved_count += 1;
        }
    }
    assert!(proved_count >= 30, "expected at least 30 proved levels, found {proved_count}");
}

#[test]
fn bot_reaches_exit_exactly_if_checker_proves_it() {
    let (mut scene, mut verdict_counts) = (Scene::new(crate::support::ROOM_LEVEL), [0; 2]);
    let mut mismatches = Vec::new();
    for seed in 0..scale_case_count(80) {
        let movement_mode = if seed % 4 == 0 { "player.crawl = true" } else { "" };
        let level = generate_level(
            seed,
            b"..............aacpqw11PDGgb",
            6,
            &format!("{LEGEND}{movement_mode}"),
        );
        let is_proved =
            !find_route(&level, &built_in_content(), Difficulty::Normal, None).is_empty();
        let text = level.draft.to_toml();
        start_level(&mut scene, level);
        let trial = Trial::run_level(scene.app.world_mut(), PlayStyle::Direct, sim::tick);
        if (trial.outcome == TrialOutcome::Exited) != is_proved {
            mismatches.push(format!("seed {seed}: {trial:?}\n{text}"));
        }
        verdict_counts[usize::from(is_proved)] += 1;
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    assert!(verdict_counts.iter().all(|&count| count >= 10), "{verdict_counts:?}");
}
