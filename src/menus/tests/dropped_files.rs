//! Tests of dropping saves and replays on the window.

use std::path::PathBuf;

use bevy::prelude::*;

use crate::{
    session::Playback,
    store::{Recorder, Replay, Slot},
    support::{TestDirectory, TestGame},
};

fn drop_file(game: &mut TestGame, path_buf: PathBuf) {
    game.send_event(FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf });
    game.run_frames(2);
}

#[test]
fn dropped_save_loads_under_any_name() {
    let mut source = TestGame::start_in_level("yard");
    source.hold_key(KeyCode::KeyW, 20).run_frames(30).hold_key(KeyCode::F5, 1).flush_writes();
    let bytes = std::fs::read(Slot::Quick.path(source.get_resource())).unwrap();
    let downloads = TestDirectory::with_file("copy (1).bin", bytes);

    let mut game = TestGame::start_at_title();
    drop_file(&mut game, downloads.resolve_path("copy (1).bin"));
    assert_eq!(game.get_player_position(), source.get_player_position());
    drop_file(&mut game, downloads.write_file("empty.save", "").resolve_path("empty.save"));
    game.expect_error("not a Raykeep save");
}

#[test]
fn exported_replay_is_complete_and_plays_when_dropped() {
    let mut game = TestGame::start_in_level("yard");
    game.app.insert_resource(Recorder::create(&game.home.resolve_path("session.replay")).unwrap());
    let path = game.home.resolve_path("exported.replay");
    let durations = [(); 2].map(|()| {
        game.hold_key(KeyCode::KeyW, 9);
        let bytes = game.app.world_mut().resource_scope(|world, mut recorder: Mut<Recorder>| {
            recorder.export_bytes(world).unwrap()
        });
        std::fs::write(&path, bytes).unwrap();
        let replay = Replay::from_file(&path).unwrap();
        assert!(replay.is_finished());
        replay.get_duration().0
    });
    assert_eq!(durations, [10, 20]);

    let position = game.get_player_position();
    drop_file(&mut game, path);
    let playback = *game.run_frames(30).get_resource::<Playback>();
    assert!(playback.position.0 == 20 && !playback.is_desynced);
    assert_eq!(game.get_player_position(), position);
}
