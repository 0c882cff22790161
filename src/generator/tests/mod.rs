//! Tests of the level generator. `RAYKEEP_FUZZ=50` multiplies the seed count by 50.

use std::collections::BTreeSet;

use glam::UVec2;
use rayon::prelude::*;

use crate::{
    Game,
    bot::{PlayStyle, Trial, TrialOutcome},
    checker::{check_level, find_route},
    content::{Difficulty, Draft, Level, Structure},
    diagnostic::Report,
    generator::{Style, generate_level, generate_tomb_level},
    grid::Cell,
    sim::{self, Boss, Bounty, Health, Kind},
    store::{Route, Run},
    support::scale_case_count,
    testing::{Scene, built_in_content},
};

/// Round-trips `draft` through TOML, and asserts that the checker finds an exit route and no
/// diagnostics.
fn load_and_check_level(draft: &Draft) -> Level {
    let (content, mut report) = (built_in_content(), Report::default());
    let level = Level::parse(&draft.to_toml(), &content, &mut report);
    let level = level.unwrap_or_else(|| panic!("{report}{:?}", draft.intro));
    let findings = check_level(&level, &content);
    assert!(findings.report.0.is_empty(), "{}{:?}\n{}", findings.report, draft.intro, draft.map);
    assert!(!find_route(&level, &content, Difficulty::Hard, None).is_empty());
    level
}

#[test]
fn generated_level_passes_checker_at_any_size() {
    (0..scale_case_count(20)).into_par_iter().for_each(|seed| {
        for style in [Style::Tomb, Style::Keep] {
            let min_size = UVec2::splat(style.get_min_side());
            let size_offset = UVec2::new((seed * 7 % 41) as u32, (seed * 11 % 23) as u32);
            for size in [
                min_size,
                style.get_default_size(),
                min_size + size_offset,
                min_size + UVec2::X * size_offset * 3,
            ] {
                let level =
                    load_and_check_level(&generate_level(style, u64::MAX - seed, size).unwrap());
                assert_eq!(UVec2::new(level.width(), level.height()), size);
            }
        }
        load_and_check_level(&generate_tomb_level(seed, 1 + seed as u32 % 45));
    });
}

#[test]
fn small_tomb_has_no_items_reachable_only_through_exit() {
    let generate_small_tomb =
        |seed| generate_level(Style::Tomb, seed, UVec2::new(8 + seed as u32 % 3 * 12, 8)).unwrap();
    (0..scale_case_count(300))
        .into_par_iter()
        .for_each(|seed| _ = load_and_check_level(&generate_small_tomb(seed)));
}

#[test]
fn generated_level_at_max_size_stays_within_limits() {
    [Style::Tomb, Style::Keep].par_iter().for_each(|&style| {
        _ = load_and_check_level(&generate_level(style, 1, UVec2::splat(1024)).unwrap())
    });
}

#[test]
fn default_maze_is_8x8_with_sealed_gate_and_opposite_exit() {
    let draft = generate_level(Style::Tomb, 5, Style::Tomb.get_default_size()).unwrap();
    let level = load_and_check_level(&draft);
    assert_eq!((level.width(), level.height(), level.start.cell()), (8, 8, Cell::new(1, 1)));
    let exit = level.spawns.iter().find(|spawn| &*spawn.actor.name == "exit").unwrap();
    assert_eq!(exit.pose.cell(), Cell::new(6, 6));
    let is_gate = |cell: Cell| level.kind(cell).structure.faces()[0].to_string() == "sealed_gate";
    assert!(level.start.cell().neighbours().into_iter().any(is_gate));
}

#[test]
fn tomb_scales_with_depth_and_uses_all_144_patterns() {
    let enemy_health = |depth| -> u32 {
        let spawns =
            (0..4).flat_map(|seed| load_and_check_level(&generate_tomb_level(seed, depth)).spawns);
        spawns.filter_map(|spawn| spawn.actor.get::<Health>().map(|health| *health.points)).sum()
    };
    assert!([1, 4, 7, 13, 20, 40].map(enemy_health).is_sorted_by(|previous, next| previous < next));
    assert!(
        [1, 8, 17]
            .map(|depth| generate_tomb_level(0, depth).map.len())
            .is_sorted_by(|previous, next| previous < next)
    );

    let mut patterns = BTreeSet::new();
    for draft in (1..=73).map(|depth| generate_tomb_level(3, depth)) {
        let legend_paints =
            draft.legend.values().flat_map(|entry| entry.floor.iter().chain(&entry.ceiling));
        patterns
            .extend(legend_paints.chain([&draft.floor, &draft.ceiling]).map(ToString::to_string));
    }
    assert_eq!(patterns.iter().filter(|name| name.starts_with("pattern_")).count(), 144);
}

#[test]
fn generated_keep_contains_locks_secrets_lights_and_enemies() {
    let level = load_and_check_level(&generate_level(Style::Keep, 8, UVec2::splat(64)).unwrap());
    let structures: Vec<_> = level.structures().map(|(_, structures)| structures).collect();
    assert!(structures.iter().any(|structures| matches!(structures, Structure::PushWall(_))));
    assert!(
        structures
            .iter()
            .any(|structures| matches!(structures, Structure::Door(door) if door.key.is_some()))
    );
    let names: BTreeSet<&str> = level.spawns.iter().map(|spawn| &*spawn.actor.name).collect();
    assert!(names.is_superset(&["gold_key", "silver_key", "light", "guard", "bullets"].into()));
}

#[test]
fn generated_levels_have_stairs_and_tall_rooms_and_keeps_have_ledges() {
    let keep = generate_level(Style::Keep, 8, UVec2::splat(64)).unwrap();
    for (draft, max_rise) in
        [(keep, 1.0), (generate_level(Style::Tomb, 8, UVec2::splat(18)).unwrap(), 0.25)]
    {
        let level = load_and_check_level(&draft);
        let is_floor = |cell: &Cell| level.kind(*cell).structure == Structure::Floor;
        let cells = || level.structures().map(|(cell, _)| cell).filter(is_floor);
        let get_floor = |cell| level.terrain.get_floor_height(cell);
        let rises: Vec<f32> = cells()
            .flat_map(|cell| {
                cell.neighbours()
                    .into_iter()
                    .filter(is_floor)
                    .map(move |other| get_floor(other) - get_floor(cell))
            })
            .collect();
        assert!(rises.contains(&0.25) && rises.contains(&max_rise));
        let floors: BTreeSet<i32> = cells().map(|cell| get_floor(cell).floor() as i32).collect();
        assert!(floors.len() >= 3, "{floors:?}");
        assert!(cells().any(|cell| level.terrain.get_heights(cell).has_headroom(2.5)));
    }
}

#[test]
fn generated_keeps_contain_levers_lifts_and_ambushes() {
    let texts: Vec<String> = (0..4)
        .map(|seed| generate_level(Style::Keep, seed, UVec2::splat(64)).unwrap().to_toml())
        .collect();
    for key in ["wall = \"lever\"", "lift = ", "deferred = true"] {
        assert!(texts.iter().any(|text| text.contains(key)), "{key}");
    }
}

#[test]
fn tomb_starts_with_fight_and_has_boss_at_every_third_depth() {
    for depth in 1..=9 {
        let level = load_and_check_level(&generate_tomb_level(11, depth));
        let actors = level.spawns.iter().filter(|spawn| spawn.is_present_on(Difficulty::Normal));
        let enemies: Vec<_> =
            actors.map(|it| &it.actor).filter(|it| it.get::<Bounty>().is_some()).collect();
        let boss_count = enemies.iter().filter(|actor| actor.get::<Boss>().is_some()).count();
        assert_eq!(boss_count, usize::from(depth % 3 == 0), "depth {depth}");
        assert!(enemies.len() >= 10, "depth {depth}: {}", enemies.len());
    }
}

#[test]
fn tomb_offers_each_relic_once_in_five_depths() {
    let texts = [1, 2, 3, 4, 5].map(|depth| generate_tomb_level(11, depth).to_toml());
    for relic in ["duelling_pistol", "dragon", "reaper", "organ_gun", "hellburner"] {
        let offer_count =
            texts.iter().filter(|text| text.contains(&format!("\"{relic}\""))).count();
        assert_eq!(offer_count, 1, "{relic}");
    }
}

#[test]
fn bot_finishes_tomb_depths_with_exactly_one_reward() {
    (0..scale_case_count(6)).into_par_iter().for_each(|seed| {
        let depth = 1 + seed as u32 % 6;
        let run = Run { route: Route::Tomb { depth }, difficulty: Difficulty::Easy, seed };
        let mut scene = Scene::start(&Game::new(), run.setup(&built_in_content(), None).unwrap());
        let count_rewards = |scene: &mut Scene| {
            let world = scene.app.world_mut();
            let mut signs = world.query::<&Kind>();
            signs.iter(world).filter(|kind| &****kind == "sign").count()
        };
        assert_eq!(count_rewards(&mut scene), 3);
        let trial = Trial::run_level(scene.app.world_mut(), PlayStyle::Direct, sim::tick);
        assert_eq!(trial.outcome, TrialOutcome::Exited, "seed {seed}: {trial:?}");
        assert_eq!(count_rewards(&mut scene), 1, "the other two are removed with their signs");
    });
}
