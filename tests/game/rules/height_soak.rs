//! Random input on generated terrain. `RAYKEEP_SOAK_TICKS` sets the length of the run.

use std::{env, fmt::Write};

use bevy::prelude::*;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use raykeep::{
    content::Paint,
    grid::{Cell, EYE_HEIGHT, Tile},
    sim::{
        self, BodyExtent, Cheats, Command, Elevation, Kind, Landed, Map, Pose, Projectile, Senses,
        Setup, Stage,
    },
    testing::{Scene, built_in_content},
};

const DEFAULT_TICKS: u64 = 12_000;
const TICKS_PER_LEVEL: u64 = 1000;
const TELEPORT_INTERVAL_TICKS: u64 = 60;
/// Side length of a generated map, in cells.
const MAP_SIDE: i32 = 14;
/// Maximum penetration attributed to rounding, in cells.
const TOLERANCE: f32 = 0.001;
const ACTORS: [&str; 12] = [
    "guard",
    "hound",
    "bat",
    "bat",
    "sentry",
    "grenadier",
    "warlock",
    "brute",
    "wanderer",
    "powder_keg",
    "lamp",
    "marksman",
];

/// Returns a level with a random structure, floor, ceiling and actor in each cell.
fn generate_level(random: &mut ChaCha8Rng) -> String {
    let (mut map, mut legend) = (String::new(), String::new());
    let (base_height, slope) =
        (random.random_range(-20..20) as f32, *[0.0, 0.1, 0.125, 0.25].choose(random).unwrap());
    let (last, start) = (MAP_SIDE - 1, Cell::new(MAP_SIDE / 2, MAP_SIDE / 2));
    for (cell, symbol) in Cell::default().through(Cell::new(last, last)).zip('一'..) {
        let offset = [
            random.random_range(-2.0..2.0),
            random.random_range(-8..=8) as f32 / 16.0,
            0.0,
            0.0,
            0.0,
            0.0,
        ];
        let floor =
            base_height + slope * (cell.x + cell.y / 2) as f32 + offset.choose(random).unwrap();
        let mut headroom =
            *[0.0, 0.5, 0.75, 1.0, 1.25, 2.0, 3.0, 3.0, 3.0, 4.0].choose(random).unwrap();
        let contents = match random.random_range(0..100) {
            _ if cell.x.min(cell.y) == 0 || cell.x.max(cell.y) == last => "wall = 'stone',".into(),
            _ if cell == start => "start = true,".into(),
            0..4 => "wall = 'stone',".into(),
            4..7 => "door = 'door_wood',".into(),
            7..10 => "push_wall = 'stone',".into(),
            10 => "grate = 'grate',".into(),
            11..21 => {
                let (actor, size) = (ACTORS.choose(random).unwrap(), random.random_range(0.1..1.0));
                let height = [0.3, 0.75, 0.75, 1.4].choose(random).unwrap();
                format!("actor = '{actor}', with.body = {{ size = {size}, height = {height} }},")
            }
            21..40 => "ceiling = 'sky',".into(),
            _ => String::new(),
        };
        if contents.starts_with("actor") || cell == start {
            headroom = f32::max(headroom, 1.5);
        }
        let ceiling = floor + headroom;
        writeln!(
            legend,
            "'{symbol}' = {{ {contents} floor_height = {floor:?}, ceiling_height = {ceiling:?} }}"
        )
        .unwrap();
        map.extend([symbol].into_iter().chain((cell.x == last).then_some('\n')));
    }
    let player = format!(
        "crawl = {}\nwalk.speed = {}\narsenal.ammo.rockets = 15",
        random.random_bool(0.15),
        [3, 3, 9, 40].choose(random).unwrap()
    );
    format!(
        "weapons = ['pistol', 'launcher']\nmap = '''\n{map}'''\n[legend]\n{legend}[player]\n{player}"
    )
}

fn generate_command(random: &mut ChaCha8Rng) -> Command {
    Command {
        forward: *[127, 127, random.random()].choose(random).unwrap(),
        strafe: random.random(),
        turn: random.random_range(-700..700),
        pitch: random.random_range(-500..500),
        fire: random.random_bool(0.15),
        interact: random.random(),
        slot: *[0, 2, 5].choose(random).unwrap(),
        aim_assist: random.random(),
        vertical_aim_assist: random.random(),
        ..default()
    }
}

/// Moves the player to `cell` as a plugin would, without setting its height, if it has headroom.
fn teleport_player(scene: &mut Scene, cell: Cell) {
    let map = scene.resource::<Map>();
    if map.tile(cell) == Tile::Open && map.get_clearance(cell).has_headroom(0.75) {
        scene.get::<Pose>("player").unwrap().position = cell.centre();
    }
}

/// Returns whether the interval from `bottom` to `top` is between the floor and ceiling of `cell`.
/// It reads the level's definition, not the clearance queries that the rules use.
fn is_inside_cell(stage: &Stage, cell: Cell, bottom: f32, top: f32) -> bool {
    let (heights, is_sky) =
        (stage.level.terrain.get_heights(cell), stage.level.kind(cell).ceiling == Paint::Sky);
    bottom >= heights.floor - TOLERANCE && (is_sky || top <= heights.ceiling + TOLERANCE)
}

#[test]
fn bodies_never_enter_floor_ceiling_or_wall() {
    let tick_count = env::var("RAYKEEP_SOAK_TICKS").map_or(DEFAULT_TICKS, |text| {
        text.replace('_', "").parse().expect("RAYKEEP_SOAK_TICKS must be an integer")
    });
    let mut scene = Scene::new("map = '''\n111\n1>1\n111'''");
    let world = scene.app.world_mut();
    let mut bodies = world.query::<(&Kind, &Pose, BodyExtent)>();
    let mut projectiles = world.query_filtered::<(&Pose, &Elevation), With<Projectile>>();
    let (mut landing_count, mut body_check_count) = (0, 0u64);
    for seed in 0..tick_count.div_ceil(TICKS_PER_LEVEL) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let setup = Setup::parse(built_in_content(), &generate_level(&mut random))
            .unwrap_or_else(|report| panic!("{report}"));
        let world = scene.app.world_mut();
        sim::start_level(world, Setup { seed, ..setup });
        world.resource_mut::<Cheats>().unhurt = true;
        world.query::<&mut Senses>().iter_mut(world).for_each(|mut senses| senses.alert = true);
        let (mut command, mut restored_copy) = (Command::default(), None);
        for tick in 0..TICKS_PER_LEVEL {
            if random.random_bool(0.05) {
                command = generate_command(&mut random);
            }
            if seed % 64 < 2 && tick == TICKS_PER_LEVEL / 4 {
                restored_copy = Some(scene.reloaded());
            }
            // Teleports keep the player from spending the level in the first pit.
            if tick % TELEPORT_INTERVAL_TICKS == 0 {
                let cell =
                    Cell::new(random.random_range(0..MAP_SIDE), random.random_range(0..MAP_SIDE));
                restored_copy
                    .iter_mut()
                    .chain([&mut scene])
                    .for_each(|scene| teleport_player(scene, cell));
            }
            sim::tick(scene.app.world_mut(), command);
            if let Some(copy) = &mut restored_copy {
                assert_eq!(copy.tick(command).hash(), scene.hash(), "seed {seed}, tick {tick}");
            }
            let world = scene.app.world();
            let (stage, map) = (world.resource::<Stage>(), world.resource::<Map>());
            landing_count += world.resource::<Events<Landed>>().len();
            for (kind, pose, extent) in bodies.iter(world) {
                let (square, span) = (extent.body.square(pose), extent.get_span());
                // A push-wall slides through bodies that are not solid.
                let is_valid = (map.fits(square) || !extent.body.solid)
                    && square
                        .cells()
                        .all(|cell| is_inside_cell(stage, cell, span.bottom, span.top));
                assert!(is_valid, "seed {seed}, tick {tick}: {kind:?} at {square:?}, {span:?}");
                body_check_count += 1;
            }
            for (pose, elevation) in projectiles.iter(world) {
                let height = elevation.height + EYE_HEIGHT;
                let is_valid = map.tile(pose.cell()) != Tile::Wall
                    && is_inside_cell(stage, pose.cell(), height, height);
                assert!(
                    is_valid,
                    "seed {seed}, tick {tick}: projectile at {pose:?}, {elevation:?}"
                );
            }
        }
    }
    println!("{tick_count} ticks, {body_check_count} body checks, {landing_count} landings");
    assert!(landing_count > 0, "no body fell, so the terrain does not exercise gravity");
}
