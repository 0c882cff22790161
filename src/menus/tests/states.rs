//! Tests of `Mode` as a resource and as a Bevy state, and of the latency of its changes.

use bevy::prelude::*;

use crate::{
    session::{FrameSet, Mode, Request},
    store::Slot,
    support::TestGame,
};

/// The value of the `Mode` resource in each run of `OnEnter(Mode::Paused)`.
#[derive(Resource, Default)]
struct PauseLog(Vec<Mode>);

/// Runs one frame in which `pause_system` runs in `FrameSet::Input`, and checks the result.
fn assert_pause_applies_in_same_frame<M>(pause_system: impl IntoSystemConfigs<M>) {
    let mut game = TestGame::start_in_level("yard");
    let log_pause = |mode: Res<Mode>, mut log: ResMut<PauseLog>| log.0.push(*mode);
    game.app.init_resource::<PauseLog>().add_systems(OnEnter(Mode::Paused), log_pause);
    game.app.add_systems(Update, pause_system.in_set(FrameSet::Input).run_if(run_once()));
    assert_eq!(game.run_frames(1).get_heading(), "Paused");
    assert_eq!(game.get_mode(), Mode::Paused);
    assert_eq!(*game.get_resource::<State<Mode>>(), Mode::Paused);
    assert_eq!(game.run_frames(3).take_commands(), []);
    assert_eq!(game.get_resource::<PauseLog>().0, [Mode::Paused]);
}

#[test]
fn mode_resource_write_pauses_in_same_frame() {
    assert_pause_applies_in_same_frame(|mut mode: ResMut<Mode>| *mode = Mode::Paused);
}

#[test]
fn next_state_write_pauses_in_same_frame() {
    assert_pause_applies_in_same_frame(|mut next: ResMut<NextState<Mode>>| next.set(Mode::Paused));
}

#[test]
fn next_state_write_between_frames_updates_mode_resource() {
    let mut game = TestGame::start_in_level("yard");
    game.app.insert_resource(NextState::Pending(Mode::Paused));
    assert_eq!(game.run_frames(2).get_mode(), Mode::Paused);
    game.app.insert_resource(Mode::Playing);
    assert_eq!(game.run_frames(1).get_heading(), "");
    assert_eq!(*game.get_resource::<State<Mode>>(), Mode::Playing);
}

#[test]
fn requests_in_one_frame_see_effects_of_earlier_ones() {
    let mut game = TestGame::start_in_level("yard");
    game.send_event(Request::Title).send_event(Request::Save(Slot::Quick)).run_frames(1);
    game.expect_error("You can save only while you are playing a level");
    assert_eq!(game.get_heading(), "Raykeep");
}

#[test]
fn dropping_app_completes_pending_save() {
    let mut game = TestGame::start_in_level("yard");
    let path = Slot::Quick.path(game.get_resource());
    game.send_event(Request::Save(Slot::Quick)).run_frames(1);
    drop(game.app);
    assert!(path.is_file());
}
