//! Property tests that saves, replays and rewind reproduce scripted levels at any tick.

use rand::seq::IndexedRandom;

use super::*;
use crate::{
    grid::Cell,
    sim::{Map, ScriptState, Snapshot},
    testing::Scene,
};

const MAP_AND_LEGEND: &str = "ceiling_height = 3
weapons = ['pistol']
map = '''
1LLLLLLL1
Lp.~E.a.L
LzzT>pGiL
Lf.Ez.~TL
1LLLLLLL1
'''
[legend]
L = { wall = 'lever', tag = 'lever' }
G = { door = 'door_iron', tag = 'gate' }
E = { lift = 1.5 }
T = { teleporter = true }
p = { tag = 'deck' }
z = { tag = 'zone', secret = true }
f = { tag = 'pad' }
a = { actor = 'guard', tag = 'foes', deferred = true }
i = { actor = 'coins', tag = 'loot' }
'~' = { floor_effect = { damage = 3, speed = 0.7, push = [0.5, -0.5] }, tag = 'pool' }
[player]
health.points = 9000
[[triggers]]
when.time = 9
actions = [{ set = 'a' }, { set = 'b' }]
";
const EVENTS: [&str; 11] = [
    "use = 'lever'",
    "shoot = 'lever'",
    "enter = 'zone'",
    "leave = 'deck'",
    "inside = 'pool'",
    "death = 'foes'",
    "pickup = 'loot'",
    "health_below = { tag = 'foes', share = 0.9 }",
    "flag = 'a'",
    "time = 0.3",
    "time = 1.1",
];
const ACTIONS: [&str; 20] = [
    "open = 'gate'",
    "close = 'gate'",
    "move_floor = { tag = 'deck', to = 2.9, crush = 9 }",
    "move_floor = { tag = 'deck', to = 0, speed = 3 }",
    "move_ceiling = { tag = 'zone', to = 0, crush = 40, speed = 4 }",
    "move_ceiling = { tag = 'zone', to = 3 }",
    "teleport = 'pad'",
    "spawn = 'foes'",
    "remove = 'foes'",
    "modify = { tag = 'foes', with = { gun.delay = 0.2, light = {} } }",
    "surface = { tag = 'deck', floor = 'lava', floor_effect.damage = 5 }",
    "surface = { tag = 'pool', floor = 'sand', floor_effect = {} }",
    "set = 'a'",
    "clear = 'a'",
    "set = 'b'",
    "wait = 0.2",
    "wait = 0.7",
    "objective = 'Survive'",
    "music = 'music_boss'",
    "secret = true",
];

fn generate_scripted_level(seed: u64) -> String {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let triggers = (0..12).map(|_| {
        let actions = Vec::from_fn(4, |_| format!("{{ {} }}", ACTIONS.choose(random).unwrap()));
        format!(
            "[[triggers]]\nwhen = {{ {} }}\nactions = [{}]\nrepeat = {}\n{}\n",
            EVENTS.choose(random).unwrap(),
            actions.join(", "),
            random.random_bool(0.7),
            ["", "", "requires = ['a']", "unless = ['b']"].choose(random).unwrap(),
        )
    });
    MAP_AND_LEGEND.to_owned() + &triggers.collect::<String>()
}

fn list_heights(world: &World) -> Vec<crate::grid::Heights> {
    let map = world.resource::<Map>();
    map.tiles().cells().map(|cell| map.get_heights(cell)).collect()
}

#[test]
fn restoring_snapshot_on_every_tick_matches_uninterrupted_play() {
    let (mut waiting_tick_count, mut riding_tick_count) = (0, 0);
    for seed in 0..8 {
        let mut scene = Scene::new(&generate_scripted_level(seed));
        let (mut copy, setup) = (scene.reloaded(), scene.setup());
        for (tick, command) in generate_random_commands(seed, 400).into_iter().enumerate() {
            let world = copy.app.world_mut();
            Snapshot::capture(world).restore(world, &setup).unwrap();
            assert_eq!(list_heights(world), list_heights(scene.app.world()));
            assert_eq!(copy.tick(command).hash(), scene.tick(command).hash(), "{seed}, {tick}");
            let state = scene.all::<ScriptState>().remove(0);
            waiting_tick_count += u32::from((0..13).any(|index| state.is_running(index)));
            riding_tick_count += u32::from(state.is_moving(scene.pose().cell()));
        }
    }
    assert!(waiting_tick_count > 100 && riding_tick_count > 50, "{riding_tick_count} rides");
}

#[test]
fn save_file_resumes_scripted_level_in_new_process() {
    for seed in 0..3 {
        let commands = generate_random_commands(seed, 360);
        let (earlier_commands, later_commands) = commands.split_at(50 + 77 * seed as usize);
        let mut game = TestGame::start_session_with_level(&generate_scripted_level(seed));
        game.run_commands(earlier_commands).send_request(Request::Save(Slot::Quick));
        let expected_hash = game.run_commands(later_commands).compute_state_hash();
        fs::remove_file(game.home.resolve_path("level.toml")).unwrap();
        let mut game = game.restart_app();
        game.send_request(Request::Load(Slot::Quick)).run_commands(later_commands);
        assert_eq!(game.compute_state_hash(), expected_hash, "seed {seed}");
    }
}

#[test]
fn replay_of_scripted_level_verifies() {
    let mut game = TestGame::start_session();
    let path = game.start_recording();
    game.start_level(&generate_scripted_level(3)).run_commands(&generate_random_commands(3, 400));
    let output = game.quit_app().run_cli(&["replay", "--verify", path.to_str().unwrap()]);
    assert_eq!(output.exit_code, Some(0), "{}", output.stderr);
}

#[test]
fn rewind_restores_scripted_level() {
    let plugin = kill_player_at_tick::<733>;
    let mut game = TestGame::start_session_in(TestDirectory::new(), built_in_content(), plugin);
    let commands = [generate_random_commands(5, 700), build_fire_commands(40)].concat();
    game.start_level(&generate_scripted_level(5)).run_commands(&commands[..133]);
    let expected = (game.compute_state_hash(), list_heights(game.app.world()));
    game.run_commands(&commands[133..]).send_request(Request::Rewind);
    assert_eq!((game.compute_state_hash(), list_heights(game.app.world())), expected);
}

#[test]
fn live_reload_of_text_keeps_lift_ride_and_wait() {
    let build_level = |text: &str, top: f32| {
        format!(
            "ceiling_height = 9\nmap = '''\n111\n1E1\n111'''
            legend.E = {{ start = true, lift = {top} }}
            triggers = [{{ when.time = 0, actions = [{{ wait = 5 }}, {{ objective = '{text}' }}] }}]"
        )
    };
    let get_floor_height =
        |game: &TestGame| game.get_resource::<Map>().get_floor_height(Cell::new(1, 1));
    let mut game = TestGame::watch_level_text(&build_level("old", 8.0));
    let height = get_floor_height(game.run_frames(60));
    assert!(height > 1.0);
    game.set_frame_time(Duration::ZERO);
    let hash = game.compute_state_hash();
    game.write_and_reload("levels/test.toml", build_level("newer", 8.0));
    assert_eq!((game.compute_state_hash(), get_floor_height(&game)), (hash, height));
    game.set_frame_time(Duration::from_secs(1) / 30).run_frames(100);
    assert_eq!(game.get_non_player_components::<ScriptState>()[0].get_objective(), "newer");

    game.set_frame_time(Duration::ZERO);
    game.write_and_reload("levels/test.toml", build_level("newer", 4.25));
    assert_eq!(get_floor_height(&game), 0.0);
    assert_eq!(game.get_player_component::<sim::Elevation>().height, 0.0);
}
