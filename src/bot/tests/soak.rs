//! Soak test with random and bot commands, which checks world invariants on every tick.
//!
//! `RAYKEEP_SOAK_TICKS` sets the total tick count. `RAYKEEP_SOAK_LEVELS` adds level files,
//! separated as in `PATH`.

use std::{env, path::PathBuf, sync::Arc};

use bevy::prelude::*;
use rand::RngExt;
use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};
use temp_dir::TempDir;

use crate::{
    Game,
    bot::{Bot, PlayStyle},
    content::{Content, Difficulty, Draft, Level},
    crawl::Crawl,
    diagnostic::Report,
    generator::{self, Style},
    grid::Tile,
    sim::{self, Body, Cheats, Command, Door, Id, Kind, Map, Outcome, Player, Pose, Setup, Tick},
    testing::built_in_content,
};

const DEFAULT_TICKS: u32 = 60_000;
/// Each level run is limited to the total ticks divided by this value, and to three minutes.
const MIN_LEVEL_RUNS: u32 = 60;
const MAX_TICKS_PER_LEVEL: u32 = 3 * 60 * 60;
/// Additional entities allowed per initial entity, for drops and projectiles.
const MAX_ENTITY_GROWTH: u32 = 2;

const CUB: &str = "NO wall.xpm\nSO wall.xpm\nWE wall.xpm\nEA wall.xpm\nF 90,80,70\nC 40,50,60\n
  111111111
111000100011111
100020000010001
1011101N0000201
100000100011111
11111111111
";
const XPM: &str = "/* XPM */\nstatic char *wall[] = {\n\"1 1 1 1\",\n\"a c #808080\",\n\"a\"\n};\n";

#[test]
fn world_invariants_hold_during_soak_run() {
    let ticks = env::var("RAYKEEP_SOAK_TICKS").map_or(DEFAULT_TICKS, |text| {
        text.replace('_', "").parse().expect("RAYKEEP_SOAK_TICKS must be an integer")
    });
    let content = built_in_content();
    let [built_in, imported] = load_level_files(&content);
    let mut app = Game::new().headless();
    let (mut elapsed_ticks, mut seed) = (0, 0);
    while elapsed_ticks < ticks {
        let pick = |levels: &[Arc<Level>]| levels[seed as usize / 5 % levels.len()].clone();
        let level = match seed % 5 {
            0 | 1 => pick(&built_in),
            2 => pick(&imported),
            3 => build_generated_level(
                generator::generate_tomb_level(seed, 1 + seed as u32 % 19),
                &content,
            ),
            _ => build_generated_level(
                generator::generate_level(Style::Keep, seed, UVec2::splat(40)).unwrap(),
                &content,
            ),
        };
        let max_ticks = (ticks / MIN_LEVEL_RUNS).clamp(1, MAX_TICKS_PER_LEVEL);
        elapsed_ticks += run_level(
            app.world_mut(),
            Setup { seed, ..Setup::new(content.clone(), level) },
            max_ticks,
        );
        seed += 1;
    }
    println!("{elapsed_ticks} ticks over {seed} levels");
}

/// Returns the built-in levels and the imported levels.
fn load_level_files(content: &Content) -> [Vec<Arc<Level>>; 2] {
    let directory = TempDir::new().unwrap();
    std::fs::write(directory.child("wall.xpm"), XPM).unwrap();
    std::fs::write(directory.child("halls.cub"), CUB).unwrap();
    let mut files = vec![directory.child("halls.cub")];
    files.extend(env::var_os("RAYKEEP_SOAK_LEVELS").iter().flat_map(env::split_paths));
    let open = |path: PathBuf| {
        let level = Report::require(|report| Level::load_by_path_or_name(&path, content, report));
        Arc::new(level.unwrap_or_else(|errors| panic!("{errors}")))
    };
    let names = content.level_names().into_iter().map(PathBuf::from).collect();
    [names, files].map(|paths: Vec<PathBuf>| paths.into_iter().map(open).collect())
}

fn build_generated_level(draft: Draft, content: &Content) -> Arc<Level> {
    Arc::new(Report::require(|report| Level::parse(&draft.to_toml(), content, report)).unwrap())
}

/// Runs one level for at most `max_ticks` and returns the number of ticks run.
fn run_level(world: &mut World, setup: Setup, max_ticks: u32) -> u32 {
    let mut random = ChaCha8Rng::seed_from_u64(setup.seed);
    let run_label = format!("`{}` with seed {}", setup.level.draft.name, setup.seed);
    let difficulty = Difficulty::ALL[random.random_range(0..3)];
    sim::start_level(world, Setup { difficulty, ..setup });
    world.resource_mut::<Cheats>().unhurt = random.random_bool(0.7);
    if random.random_bool(0.2) {
        let player = world.query_filtered::<Entity, With<Player>>().single(world);
        world.entity_mut(player).insert(Crawl::default());
    }
    let initial_entity_count = world.entities().len();
    assert_eq!(
        world.query::<&Id>().iter(world).len(),
        initial_entity_count as usize,
        "leaked entities in {run_label}"
    );

    let mut checker = InvariantChecker::new(world);
    let mut bot =
        Bot::new(world, [PlayStyle::Direct, PlayStyle::Thorough][random.random_range(0..2)]);
    let (mut random_command, mut switch_tick) = (None, 0);
    for tick in 1..=max_ticks {
        // Alternate bot commands, which reach enemies and doors, with random commands, which cover
        // inputs that the bot never sends.
        if tick > switch_tick {
            random_command = (random.random_bool(0.6) || bot.get_outcome(world).is_some())
                .then(|| generate_random_command(&mut random));
            switch_tick =
                tick + random.random_range(1..if random_command.is_some() { 90 } else { 300 });
        }
        let command = random_command.unwrap_or_else(|| bot.compute_command(world));
        sim::tick(world, command);
        if let Some(violation) =
            checker.find_violation(world, initial_entity_count * (1 + MAX_ENTITY_GROWTH) + 16)
        {
            panic!("{violation}, in {run_label} at {:?}", world.resource::<Tick>());
        } else if *world.resource::<Outcome>() == Outcome::Exited {
            return tick;
        }
    }
    max_ticks
}

fn generate_random_command(random: &mut ChaCha8Rng) -> Command {
    let mut axis = || [i8::MIN, 0, i8::MAX, random.random()][random.random_range(0..4)];
    Command {
        forward: axis(),
        strafe: axis(),
        turn: [0, 0, random.random_range(-500..500), random.random()][random.random_range(0..4)],
        fire: random.random_bool(0.3),
        interact: random.random_bool(0.4),
        reload: random.random_bool(0.05),
        slot: if random.random_bool(0.1) { random.random_range(0..12) } else { 0 },
        cycle: if random.random_bool(0.05) { random.random() } else { 0 },
        aim_assist: random.random(),
        actions: random.random(),
        ..Command::default()
    }
}

struct InvariantChecker {
    actors: QueryState<(&'static Kind, &'static Pose, Option<&'static Body>)>,
    doors: QueryState<&'static Door>,
}

impl InvariantChecker {
    fn new(world: &mut World) -> Self {
        Self { actors: world.query(), doors: world.query() }
    }

    fn find_violation(&mut self, world: &World, max_entities: u32) -> Option<String> {
        let map = world.resource::<Map>();
        for (kind, pose, body) in self.actors.iter(world) {
            let is_invalid = !pose.position.is_finite()
                || map.tile(pose.cell()) == Tile::Wall
                || body.is_some_and(|body| !map.fits(body.square(pose)) || !body.step.is_finite());
            if is_invalid {
                return Some(format!(
                    "{kind:?} is at {} in {:?}",
                    pose.position,
                    map.tile(pose.cell())
                ));
            }
        }
        let invalid_door =
            self.doors.iter(world).find(|door| !(0.0..=1.0).contains(&door.progress));
        let entity_count = world.entities().len();
        let entity_overflow = (entity_count > max_entities)
            .then(|| format!("entity count {entity_count} is too high"));
        invalid_door.map(|door| format!("{door:?}")).or(entity_overflow)
    }
}
