//! Tests of live reload: files change while the game runs.

use std::{fs, sync::Arc};

use bevy::prelude::*;

use crate::{
    colour::Rgb,
    content::Paint,
    grid::Cell,
    sim::{Arsenal, Dead, Health, Player, Pose, Stage},
    store::Recorder,
    support::{TestDirectory, TestGame, encode_solid_png, live_reload::LEVEL_PATH},
};

fn build_corridor_level(row: &str) -> String {
    format!("map = '''\n{0}\n{row}\n{0}\n'''\n", "1".repeat(row.len()))
}

fn build_named_level(name: &str) -> String {
    format!("name = '{name}'\n{}", build_corridor_level("1>..1"))
}

#[test]
fn reload_detects_overwrite_rename_and_recreate() {
    let mut game = TestGame::watch_level_text(&build_named_level("first"));
    let path = game.home.resolve_path(LEVEL_PATH);
    game.home.write_file(LEVEL_PATH, build_named_level("in place"));
    game.wait_until(|game| game.get_playing_level_name() == Some("in place"));

    game.home.write_file("spare", build_named_level("renamed!"));
    fs::rename(game.home.resolve_path("spare"), &path).unwrap();
    game.wait_until(|game| game.get_playing_level_name() == Some("renamed!"));

    fs::remove_file(&path).unwrap();
    game.wait_until(|game| !game.format_errors().is_empty());
    game.home.write_file(LEVEL_PATH, build_named_level("made again"));
    game.wait_until(|game| {
        game.get_playing_level_name() == Some("made again") && game.format_errors().is_empty()
    });
}

#[test]
fn map_reload_preserves_player_pose_keys_and_ammo() {
    let mut game = TestGame::watch_level_text(&build_corridor_level("1>g.....1"));
    game.hold_key(KeyCode::KeyW, 25).hold_key(KeyCode::Space, 1).hold_key(KeyCode::ArrowLeft, 3);
    let (pose, bullets) = (
        game.get_player_component::<Pose>(),
        game.get_player_component::<Arsenal>().rounds("bullets"),
    );
    game.write_and_reload(LEVEL_PATH, build_corridor_level("1>......bb1"));
    assert_eq!(
        (game.get_player_component::<Pose>(), game.get_non_player_components::<Health>().len()),
        (pose, 2)
    );
    assert!(game.get_player_component::<Player>().keys.contains("gold"));
    assert_eq!(game.get_player_component::<Arsenal>().rounds("bullets"), bullets);

    game.write_and_reload(
        LEVEL_PATH,
        format!("weapons = ['knife']\n{}", build_corridor_level("1>......bb1")),
    );
    assert_eq!(game.get_player_component::<Arsenal>().weapons, ["knife"]);
}

#[test]
fn map_reload_moves_player_in_wall_to_nearest_free_cell() {
    let mut game = TestGame::watch_level_text(&build_corridor_level("1>.......1"));
    game.hold_key(KeyCode::KeyW, 50);
    assert_eq!(Cell::at(game.get_player_position()), Cell::new(6, 1));
    game.write_and_reload(LEVEL_PATH, build_corridor_level("1>..111..1"));
    assert_eq!(Cell::at(game.get_player_position()), Cell::new(7, 1));
    game.write_and_reload(LEVEL_PATH, build_corridor_level("1>.1"));
    assert_eq!(Cell::at(game.get_player_position()), Cell::new(2, 1));
}

#[test]
fn reload_respawns_actors_only_when_their_definitions_change() {
    let mut game = TestGame::watch_level_text(&build_corridor_level("1>.b1"));
    game.hold_key(KeyCode::Space, 1).run_frames(40);
    game.write_and_reload(LEVEL_PATH, format!("fog = 3\n{}", build_corridor_level("1>.b1")));
    assert_eq!(
        (
            *game.get_resource::<Stage>().level.draft.fog,
            game.get_non_player_components::<Dead>().len()
        ),
        (3.0, 1)
    );
    game.write_and_reload("assets/actors/barrel.toml", "extends = 'barrel'\nhealth.points = 77");
    assert_eq!(game.get_non_player_components::<Health>()[0].left(), 77);
}

#[test]
fn reload_applies_changed_preset() {
    let level = format!("preset = 'campaign'\n{}", build_corridor_level("1>.b1"));
    let mut game = TestGame::watch_level_text(&level);
    let preset = "extends = 'campaign'\nactors.barrel.health.points = 77\nrules.door_wait = 9";
    game.write_and_reload("assets/presets/campaign.toml", preset);
    assert_eq!(game.get_non_player_components::<Health>()[0].left(), 77);
    assert_eq!(*game.get_resource::<Stage>().content.rules.door_wait, 9.0);
}

#[test]
fn reload_updates_changed_assets_and_reuses_unchanged_ones() {
    let directory = TestDirectory::with_file(
        LEVEL_PATH,
        format!("floor = '../far/floor.png'\n{}", build_corridor_level("1>.1")),
    );
    directory.write_file("far/floor.png", encode_solid_png(2, 2, [1, 2, 3]));
    let mut game = TestGame::watch_pack(directory);
    let before = game.get_resource::<Stage>().content.clone();
    let colour = |game: &TestGame, paint: &str| {
        let stage = game.get_resource::<Stage>();
        stage
            .level
            .compute_average_colour(&Paint::try_from(paint.to_owned()).unwrap(), &stage.content)
    };
    game.write_and_reload("far/floor.png", encode_solid_png(2, 2, [200, 0, 0]));
    assert_eq!(colour(&game, "floor.png"), Rgb([200, 0, 0]));
    game.write_and_reload("assets/textures/stone.png", encode_solid_png(4, 4, [0, 0, 200]));
    assert_eq!(colour(&game, "stone"), Rgb([0, 0, 200]));
    game.write_and_reload("assets/models/soldier.toml", "extends = 'soldier'\ncamera.span = 0.9");
    game.write_and_reload("assets/sounds/pistol.toml", "extends = 'pistol'\ncaption = 'Pop'");

    let after = &game.get_resource::<Stage>().content;
    assert_eq!(after.sounds.get("pistol").unwrap().caption.as_deref(), Some("Pop"));
    let is_reused =
        |name| Arc::ptr_eq(before.models.get(name).unwrap(), after.models.get(name).unwrap());
    assert!(is_reused("barrel") && !is_reused("guard"));
}

#[test]
fn reload_of_invalid_file_shows_error_and_keeps_last_valid_version() {
    let mut game = TestGame::watch_level_text(&build_named_level("good"));
    let is_error_overlay_visible =
        |game: &TestGame| game.get_hud_row(1).iter().all(|&pixel| pixel != 0);
    for (file, invalid_text, valid_text) in [
        (LEVEL_PATH, build_named_level("bad").replace('>', "?"), build_named_level("good")),
        ("assets/weapons/pistol.toml", "extends = 'pistl'".into(), "extends = 'pistol'".into()),
    ] {
        game.home.write_file(file, invalid_text);
        game.wait_until(|game| game.format_errors().contains(file));
        assert!(is_error_overlay_visible(&game) && game.get_playing_level_name() == Some("good"));
        let before = game.get_player_position();
        assert_ne!(game.hold_key(KeyCode::KeyW, 3).get_player_position(), before);
        game.write_and_reload(file, valid_text);
        assert!(game.format_errors().is_empty() && !is_error_overlay_visible(&game));
    }
}

#[test]
fn initially_invalid_level_starts_after_errors_are_fixed() {
    let directory = TestDirectory::with_file(
        LEVEL_PATH,
        format!("floor = 'late.png'\n{}", build_named_level("at last")),
    );
    directory.write_file("assets/actors/ghost.toml", "sprite = {");
    let mut game = TestGame::watch_pack(directory);
    game.wait_until(|game| game.format_errors().contains("ghost.toml:1:"));
    game.home.write_file("assets/actors/ghost.toml", "");
    game.wait_until(|game| game.format_errors().contains("late.png"));
    assert_eq!(game.get_playing_level_name(), None);
    game.home.write_file("levels/late.png", encode_solid_png(1, 1, [0; 3]));
    game.wait_until(|game| game.get_playing_level_name() == Some("at last"));
}

#[test]
fn replay_verifies_across_reloads_and_designer_keys() {
    let mut game = TestGame::watch_level_text(&build_corridor_level("1>..n..1"));
    game.app.insert_resource(Recorder::create(&game.home.resolve_path("run.replay")).unwrap());
    game.hold_key(KeyCode::KeyW, 10)
        .write_and_reload(LEVEL_PATH, build_corridor_level("1>..n.n..1"));
    game.hold_key(KeyCode::F6, 1)
        .hold_key(KeyCode::KeyA, 10)
        .hold_key(KeyCode::F6, 1)
        .run_frames(5);
    game.write_and_reload("assets/rules.toml", "extends = 'rules'\ndoor_wait = 1");
    game.run_frames(5).app.world_mut().send_event(AppExit::Success);
    let output = game.run_frames(1).home.run_cli(&["replay", "run.replay", "--verify"]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
}

#[test]
fn height_reload_puts_player_on_new_floor_and_preserves_pitch() {
    let level = build_corridor_level("1>......X1");
    let mut game = TestGame::watch_level_text(&level);
    game.hold_key(KeyCode::KeyI, 5).run_frames(2);
    let pitch = game.get_player_component::<crate::sim::ViewPitch>();
    for floor in [2.0, -1.0] {
        let heights = format!("floor_height = {floor:?}\nceiling_height = 4\n");
        game.write_and_reload(LEVEL_PATH, heights + &level);
        assert_eq!(game.get_player_component::<crate::sim::Elevation>().height, floor);
        assert_eq!(game.get_player_component::<crate::sim::ViewPitch>(), pitch);
    }
}
