//! Steps, falls and ceilings, and how doors, pickups and triggers respect height.

use bevy::prelude::*;
use raykeep::{
    Game,
    grid::{Cell, Heights},
    sim::{Command, Door, Elevation, Landed, Map, Outcome, PushWall},
    testing::Scene,
};

use super::{count_sounds, create_scene, create_tall_scene, get_player, set_position, wait_until};

fn create_corridor(cells: &str, legend: &str) -> Scene {
    let wall = "1".repeat(cells.len() + 2);
    create_tall_scene(&format!("\n{wall}\n1{cells}1\n{wall}"), legend)
}

#[test]
fn stairs_are_climbed_and_descended_at_full_speed_without_falling() {
    let mut scene = create_corridor(">qruyy", "");
    assert!((scene.walk(1.5).pose().position.x - 6.0).abs() < 0.01);
    assert_eq!(scene.get_elevation("player"), 1.0);
    assert_eq!(scene.face(180.0).walk(1.5).get_elevation("player"), 0.0);
    assert_eq!(count_sounds(&scene, "land"), 0);
}

#[test]
fn step_above_step_height_blocks_until_rules_allow_it() {
    let level =
        "ceiling_height = 2\nlegend.a.floor_height = 0.3125\nmap = '''\n1111\n1>a1\n1111'''";
    assert_eq!(Scene::new(level).walk(1.0).pose().cell().x, 1);
    let game = Game::new().with_file("assets/rules.toml", "extends = 'rules'\nstep_height = 0.5");
    assert_eq!(Scene::in_game(&game, level).walk(1.0).get_elevation("player"), 0.3125);
}

#[test]
fn opening_blocks_bodies_taller_than_it() {
    let slit = "c = { floor_height = 0.25, ceiling_height = 0.75 }";
    assert_eq!(create_corridor(">c.", slit).walk(1.0).pose().cell().x, 1);
    let short_player = format!("{slit}\n[player]\nbody.height = 0.5");
    assert_eq!(create_corridor(">c.", &short_player).walk(1.0).pose().cell().x, 3);
    // Each cell has headroom, but the opening between them has not.
    let offset_cells = "c = { ceiling_height = 0.75 }";
    assert_eq!(create_corridor(">qc", offset_cells).walk(1.0).pose().cell().x, 2);
}

#[test]
fn drop_is_one_way_and_sends_one_landing() {
    let mut scene = create_corridor(">ooo", "");
    scene.walk(0.3);
    wait_until(&mut scene, 1, |scene| !scene.events::<Landed>().is_empty());
    // A fall of 1 cell at 12 cells per second squared ends at 4.9 cells per second.
    assert!((scene.events::<Landed>()[0].speed - 4.9).abs() < 0.2);
    assert_eq!(scene.face(180.0).walk(2.0).get_elevation("player"), -1.0);
    assert_eq!(count_sounds(&scene, "land"), 1);
}

#[test]
fn running_does_not_cross_pit_of_one_cell() {
    assert_eq!(create_corridor(">.o..", "").walk(2.0).pose().cell().x, 3);
}

#[test]
fn thrown_body_stops_at_ceiling_and_lands() {
    let mut scene = create_corridor(">.", "");
    scene.get::<Elevation>("player").unwrap().velocity = Some(30.0);
    let heights: Vec<f32> =
        (0..90).map(|_| scene.tick(default()).get_elevation("player")).collect();
    assert_eq!((heights.iter().copied().fold(0.0, f32::max), heights[89]), (3.25, 0.0));
}

#[test]
fn teleported_body_stands_on_new_floor_and_leaves_cell_without_headroom() {
    let mut scene = create_corridor(">T.c", "c = { ceiling_height = 0.5 }");
    for (x, expected) in [(2.5, (2, 2.0)), (1.5, (1, 0.0)), (4.5, (3, 0.0))] {
        set_position(&mut scene, "player", x, 1.5);
        assert_eq!(
            (scene.tick(default()).pose().cell().x, scene.get_elevation("player")),
            expected
        );
    }
}

#[test]
fn floor_moved_on_flat_level_carries_actors() {
    let mut scene = create_scene("\n1111\n1>b1\n1111");
    assert!(scene.walk(0.1).all::<Elevation>().is_empty());
    for floor in [0.5, -2.0] {
        let heights = Heights { floor, ceiling: 3.0 };
        scene.app.world_mut().resource_mut::<Map>().set_heights(Cell::new(2, 1), heights);
        assert_eq!(scene.tick(default()).get_elevation("barrel"), floor);
    }
}

#[test]
fn body_placed_against_ledge_starts_beside_it() {
    let mut scene = create_corridor(">.T", "[[actors]]\nactor = 'barrel'\nat = [2.9, 1.5]");
    assert_eq!(scene.tick(default()).get_elevation("barrel"), 0.0);
}

#[test]
fn pickup_and_exit_in_pit_ignore_player_on_its_edge() {
    let legend = "x = { actor = 'exit', floor_height = -1 }\n[[actors]]\nactor = 'gold_key'\nat = [2.3, 1.5]";
    let mut scene = create_corridor(">x", legend);
    assert_eq!(scene.walk(0.2).wait(0.5).pose().cell().x, 2);
    assert!(get_player(&mut scene).keys.is_empty());
    assert_eq!(*scene.resource::<Outcome>(), Outcome::Playing);
    assert_eq!(*scene.walk(1.0).resource::<Outcome>(), Outcome::Exited);
    assert!(get_player(&mut scene).keys.contains("gold"));
}

#[test]
fn door_opens_only_from_its_own_floor() {
    let is_opened = |cells: &str| {
        let mut scene = create_corridor(cells, "d = { door = 'door_wood', floor_height = 1 }");
        scene.walk(2.0).interact().wait(0.5).all::<Door>()[0].progress > 0.0
    };
    assert!(is_opened(">qruyd"));
    assert!(!is_opened(">....d"));
}

#[test]
fn push_wall_slides_on_raised_floor_and_stops_at_higher_one() {
    let mut scene = create_corridor(">qprT", "p = { push_wall = 'stone', floor_height = 0.5 }");
    assert_eq!(scene.walk(1.0).interact().wait(3.0).all::<PushWall>()[0].shift(), Vec2::X);
    assert_eq!(scene.walk(1.0).get_elevation("player"), 0.5);
}

#[test]
fn crawl_steps_climb_stairs_and_stop_at_ledge() {
    let mut scene = create_corridor(">qrT", "[player]\ncrawl = true");
    assert_eq!(scene.walk(2.0).pose().position, Vec2::new(3.5, 1.5));
    assert_eq!(scene.get_elevation("player"), 0.5);
}

#[test]
fn pitch_is_clamped_and_snapshot_restores_fall() {
    let mut scene = create_corridor(">ooo", "");
    scene.hold(Command { pitch: i16::MIN, ..default() }, 0.1).walk(0.4);
    assert!((scene.get_pitch().to_degrees() + 50.0).abs() < 0.01);
    assert!(scene.get::<Elevation>("player").unwrap().velocity.is_some());
    assert_eq!(scene.reloaded().walk(1.0).hash(), scene.walk(1.0).hash());
}
