//! Crawl mode: steps, turns, auto-aim and shading.

use bevy::prelude::*;

use crate::{
    Game,
    content::Difficulty,
    crawl::Crawl,
    grid::{Cell, Side},
    session::{Request, Route, Run},
    sim::{Command, Dying, Health, Pose},
    store::Settings,
    testing::{Scene, built_in_content},
    view::{self, Film},
};

const FORWARD: Command = Command { forward: Command::FULL, ..NO_INPUT };
const RIGHT: Command = Command { strafe: Command::FULL, ..NO_INPUT };
/// The command that a held turn key produces on each tick.
const TURN_RIGHT: Command = Command { turn: 485, ..NO_INPUT };
const NO_INPUT: Command = Command {
    forward: 0,
    strafe: 0,
    turn: 0,
    fire: false,
    interact: false,
    reload: false,
    slot: 0,
    cycle: 0,
    aim_assist: false,
    actions: 0,
    pitch: 0,
    vertical_aim_assist: false,
    run: false,
};

const HALL: &str = "
    11111111
    1>.....1
    1......1
    11111111";

fn create_crawl_scene(map: &str) -> Scene {
    let legend = "legend = { d = { actor = 'hound' }, e = { actor = 'guard' } }";
    Scene::new(&format!("player = {{ crawl = true }}\n{legend}\nmap = '''{map}'''"))
}

fn build_cell_pose(x: i32, y: i32, facing: Side) -> Pose {
    Pose { position: Cell::new(x, y).centre(), angle: facing.angle() }
}

#[test]
fn tap_or_short_press_moves_one_cell() {
    let mut scene = create_crawl_scene(HALL);
    assert_eq!(scene.tick(FORWARD).wait(1.0).pose(), build_cell_pose(2, 1, Side::East));
    assert_eq!(scene.hold(FORWARD, 0.25).wait(1.0).pose(), build_cell_pose(3, 1, Side::East));
    assert_eq!(scene.tick(RIGHT).wait(1.0).pose(), build_cell_pose(3, 2, Side::East));
}

#[test]
fn held_key_moves_at_constant_speed() {
    let mut scene = create_crawl_scene(HALL);
    let positions: Vec<f32> = (0..90).map(|_| scene.tick(FORWARD).pose().position.x).collect();
    assert!(
        positions.windows(2).all(|pair| (pair[1] - pair[0] - 0.05).abs() < 0.001),
        "{positions:?}"
    );
}

#[test]
fn tap_during_step_is_buffered() {
    let mut scene = create_crawl_scene(HALL);
    scene.tick(FORWARD).wait(0.15).tick(RIGHT).wait(1.0);
    assert_eq!(scene.pose(), build_cell_pose(2, 2, Side::East));
}

#[test]
fn step_is_blocked_by_walls_and_furniture() {
    let mut scene = create_crawl_scene("\n1111\n1>b1\n1111");
    assert_eq!(scene.hold(FORWARD, 0.2).pose(), build_cell_pose(1, 1, Side::East));
    assert_eq!(scene.hold(RIGHT, 0.2).pose(), build_cell_pose(1, 1, Side::East));
}

#[test]
fn step_is_buffered_until_door_opens() {
    let mut scene = create_crawl_scene("\n11111\n1>U.1\n11111");
    assert_eq!(scene.walk(1.0).wait(0.5).pose(), build_cell_pose(1, 1, Side::East));
    assert_eq!(scene.interact().tick(FORWARD).wait(1.0).pose(), build_cell_pose(2, 1, Side::East));
}

#[test]
fn step_blocked_by_actor_returns_to_start_cell() {
    let mut scene = create_crawl_scene("\n111111\n1>..e1\n111111");
    scene.tick(FORWARD).get::<Pose>("guard").unwrap().position.x = 2.3;
    assert_eq!(scene.wait(1.0).pose(), build_cell_pose(1, 1, Side::East));
}

#[test]
fn turn_press_animates_one_quarter_turn() {
    let mut scene = create_crawl_scene(HALL);
    scene.hold(TURN_RIGHT, 0.13);
    assert!((30.0..60.0).contains(&scene.pose().angle.degrees()));
    assert_eq!(scene.wait(1.0).pose(), build_cell_pose(1, 1, Side::South));
    scene.tick(TURN_RIGHT).wait(0.12).tick(TURN_RIGHT).wait(1.0);
    assert_eq!(scene.pose(), build_cell_pose(1, 1, Side::North));
}

#[test]
fn mouse_jitter_below_threshold_does_not_turn() {
    let mut scene = create_crawl_scene(HALL);
    for _ in 0..20 {
        scene.tick(Command { turn: 60, ..NO_INPUT }).wait(0.2);
    }
    assert_eq!(scene.pose(), build_cell_pose(1, 1, Side::East));
}

#[test]
fn unaligned_start_pose_snaps_to_grid() {
    let map = HALL.replace('>', ".");
    let level_header = "player = { crawl = true }\nstart = { at = [2.8, 1.3], facing = 100 }";
    let mut scene = Scene::new(&format!("{level_header}\nmap = '''{map}'''"));
    assert_eq!(scene.wait(1.0).pose(), build_cell_pose(2, 1, Side::South));
}

#[test]
fn auto_aim_hits_enemy_in_front_but_not_to_side() {
    let mut ahead = create_crawl_scene("\n111111\n1>...1\n1...d1\n111111");
    assert!(ahead.fire().get::<Dying>("hound").is_some());
    let mut beside = create_crawl_scene("\n1111\n1>.1\n1..1\n1.d1\n1111");
    assert!(beside.fire().get::<Health>("hound").is_some());
}

#[test]
fn save_during_step_and_turn_resumes_identically() {
    let mut scene = create_crawl_scene(HALL);
    scene.tick(FORWARD).wait(0.1).tick(TURN_RIGHT).tick(NO_INPUT).tick(FORWARD);
    let mut loaded = scene.reloaded();
    assert_eq!(loaded.wait(1.0).pose(), build_cell_pose(2, 2, Side::South));
    assert_eq!(loaded.hash(), scene.wait(1.0).hash());
}

#[test]
fn crawl_setting_applies_only_at_level_start() {
    let mut app = Game::new().offscreen(built_in_content());
    let run =
        Run { route: Route::Level("gatehouse".into()), difficulty: Difficulty::Easy, seed: 0 };
    let mut is_crawling_after = |request: Option<Request>, crawl| {
        app.world_mut().resource_mut::<Settings>().crawl = crawl;
        app.world_mut().send_event_batch(request);
        app.update();
        crate::sim::tick(app.world_mut(), NO_INPUT);
        app.world_mut().query::<&Crawl>().get_single(app.world()).is_ok()
    };
    assert!(!is_crawling_after(Some(Request::Play(run)), false));
    assert!(!is_crawling_after(None, true));
    assert!(is_crawling_after(Some(Request::Restart), true));
    assert!(is_crawling_after(None, false));
}

#[test]
fn face_shader_brightens_camera_facing_passage_walls() {
    let level_header =
        "player = { crawl = true }\nfog = 2000\nlegend = { 1 = { wall = '#808080' } }";
    let map = "
        11111
        11.11
        11.11
        1>.11
        11.11
        11111";
    let setup = Scene::new(&format!("{level_header}\nmap = '''{map}'''")).setup();
    let mut app = Game::new().build_viewer_app(setup, UVec2::new(160, 100));
    view::draw(app.world_mut());
    let mut film = app.world_mut().resource_mut::<Film>();
    let mut get_red_channel =
        |x: usize| f32::from(bytemuck::cast::<_, [u8; 4]>(film.pixels_mut()[44 * 160 + x])[0]);
    let (ahead, passage, beside) = (get_red_channel(80), get_red_channel(30), get_red_channel(2));
    assert!(
        (passage / ahead - 1.25).abs() < 0.03,
        "expected ratio 1.25, found {passage} / {ahead}"
    );
    assert!(beside < ahead);
}
