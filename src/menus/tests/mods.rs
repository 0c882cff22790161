//! Tests of installing packs and starting them from the Mods screen.

use std::{fs, path::PathBuf};

use bevy::prelude::*;

use crate::{
    storage,
    store::Records,
    support::{ROOM_LEVEL, TestDirectory, TestGame, assert_contains_all},
};

fn encode_pack(level_title: &str) -> Vec<u8> {
    let files = [
        (
            "moss/assets/pack.toml",
            "title = 'Moss Keep'\nauthor = 'Ivy'\ndescription = 'Damp.'".into(),
        ),
        ("moss/assets/campaign.toml", "levels = ['hall']".into()),
        ("moss/levels/hall.toml", format!("name = '{level_title}'\n{ROOM_LEVEL}")),
    ];
    let directory = TestDirectory::new();
    let sources = files.map(|(key, text): (&str, String)| {
        (key.into(), directory.write_file(key, text).resolve_path(key))
    });
    storage::write_archive(&directory.resolve_path("pack.zip"), &sources.into(), u64::MAX).unwrap();
    fs::read(directory.resolve_path("pack.zip")).unwrap()
}

fn drop_file(game: &mut TestGame, path_buf: PathBuf) {
    game.send_event(FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf });
    finish_jobs(game);
}

fn finish_jobs(game: &mut TestGame) -> &mut TestGame {
    game.run_frames(1).flush_writes().run_frames(1).flush_writes().run_frames(1)
}

#[test]
fn dropped_zip_is_listed_and_starts_with_own_saves_and_records() {
    let (mut game, downloads) =
        (TestGame::start_at_title(), TestDirectory::with_file("moss.zip", encode_pack("Hall")));
    drop_file(&mut game, downloads.resolve_path("moss.zip"));
    drop(downloads);

    let mut game = game.restart_game();
    finish_jobs(game.activate_rows(&["Mods"])).tap_inputs("Arrow Down");
    assert_contains_all(&game.get_page_text(), &["Moss Keep", "Ivy", "Damp."]);
    finish_jobs(game.activate_rows(&["Moss Keep"])).activate_rows(&["New game", "Normal"]);
    assert_eq!(finish_jobs(&mut game).get_level_name(), "Hall");

    game.tap_inputs("Escape").activate_rows(&["Leave for title", "Leave", "Mods"]);
    assert_eq!(game.get_row("Moss Keep").value, "Playing");
    finish_jobs(game.activate_rows(&["Raykeep"]));
    assert_eq!(game.get_page().rows[0].label, "New game");
    assert!(!game.get_resource::<Records>().has_reached("hall"));

    finish_jobs(game.activate_rows(&["Mods", "Moss Keep"])).activate_rows(&["Continue"]);
    assert!(game.get_level_name() == "Hall" && game.get_resource::<Records>().has_reached("hall"));
    assert_eq!(game.get_error_text(), "");
}

#[test]
fn install_rejects_invalid_pack_and_backs_up_earlier_version() {
    let (mut game, downloads) = (TestGame::start_at_title(), TestDirectory::new());
    for version in ["One", "One", "Two"] {
        drop_file(
            &mut game,
            downloads.write_file("moss.zip", encode_pack(version)).resolve_path("moss.zip"),
        );
    }
    drop_file(
        &mut game,
        downloads.write_file("plain/levels/hall.toml", ROOM_LEVEL).resolve_path("plain"),
    );
    downloads
        .write_file("broken/assets/actors/ogre.toml", "extends = 'gaurd'")
        .write_file("notes.txt", "");
    for (name, expected) in [("broken", "ogre.toml"), ("notes.txt", "not a pack")] {
        drop_file(&mut game, downloads.resolve_path(name));
        game.expect_error(expected);
    }
    let mods = game.home.resolve_path("data/mods");
    assert_eq!(
        storage::list_directory(&mods).unwrap(),
        ["moss.zip", "moss.zip.1.bak", "plain.zip"].map(|name| mods.join(name))
    );
    assert_eq!(fs::read(mods.join("moss.zip.1.bak")).unwrap(), encode_pack("One"));
}
