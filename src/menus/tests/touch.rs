//! Tests of play and menus on a touch screen.

use std::assert_matches;

use bevy::{
    ecs::system::RunSystemOnce, input::touch::TouchPhase, prelude::*, window::CursorGrabMode,
};

use crate::{
    input::{MapGesture, PromptFormatter, touch::TouchState},
    menus::MenuStack,
    session::Mode,
    sim::Command,
    store::{Action, Settings},
    support::TestGame,
    view::Layout,
};

impl TestGame {
    /// Sends an event of finger `id` at `position`, in HUD pixels, and runs a frame.
    fn send_touch(&mut self, id: u64, phase: TouchPhase, position: Vec2) -> &mut Self {
        let layout = *self.get_resource::<Layout>();
        let position = layout.corner.as_vec2() + position * layout.hud_scale as f32;
        let window = Entity::PLACEHOLDER;
        self.send_event(TouchInput { phase, position, window, force: None, id }).run_frames(1)
    }

    fn tap_position(&mut self, position: Vec2) -> &mut Self {
        self.drag_finger(0, position, Vec2::ZERO).send_touch(0, TouchPhase::Ended, position)
    }

    fn tap_row(&mut self, label: &str) -> &mut Self {
        self.tap_position(self.get_row_rect(label).center().as_vec2()).run_frames(1)
    }

    /// Presses finger `id` at `start` and moves it by `offset`, without releasing it.
    fn drag_finger(&mut self, id: u64, start: Vec2, offset: Vec2) -> &mut Self {
        self.send_touch(id, TouchPhase::Started, start);
        self.send_touch(id, TouchPhase::Moved, start + offset)
    }

    fn get_button_centre(&self, action: Action) -> Vec2 {
        let buttons = &self.get_resource::<TouchState>().buttons;
        buttons.iter().find(|button| button.action == action).unwrap().centre
    }
}

#[test]
fn two_fingers_move_aim_and_fire_together() {
    let mut game = TestGame::start_in_level("yard");
    let fire = game.get_button_centre(Action::Fire);
    game.drag_finger(1, Vec2::new(80.0, 200.0), Vec2::NEG_Y * 40.0);
    let commands = game.drag_finger(2, fire, Vec2::X * 20.0).run_frames(2).take_commands();
    let last = commands.last().unwrap();
    assert_eq!((last.forward, last.strafe, last.fire), (Command::FULL, 0, true));
    assert!(last.vertical_aim_assist && !last.run);
    assert!(commands.iter().map(|command| command.turn).sum::<i16>() > 0);
    assert_eq!(game.get_window_mut().cursor.grab_mode, CursorGrabMode::None);

    game.send_touch(1, TouchPhase::Canceled, fire).send_touch(2, TouchPhase::Ended, fire);
    let last = *game.run_frames(2).take_commands().last().unwrap();
    assert_eq!((last.forward, last.fire), (0, false));
}

#[test]
fn every_button_reaches_its_action() {
    let mut game = TestGame::start_in_level("yard");
    for action in [Action::Use, Action::Reload, Action::NextWeapon, Action::Plugin(0)] {
        game.tap_position(game.get_button_centre(action));
    }
    let commands = game.take_commands();
    assert!(commands.iter().any(|command| command.interact));
    assert!(commands.iter().any(|command| command.reload));
    assert!(commands.iter().any(|command| command.cycle == 1));
    assert!(commands.iter().any(|command| command.actions == 1));
    assert_eq!(game.tap_position(game.get_button_centre(Action::Pause)).get_mode(), Mode::Paused);
    assert_eq!(game.tap_row("Resume").get_mode(), Mode::Playing);
}

#[test]
fn focus_loss_releases_fingers_and_tap_resumes() {
    let mut game = TestGame::start_in_level("yard");
    game.drag_finger(1, Vec2::new(80.0, 200.0), Vec2::NEG_Y * 40.0).set_focus(false).run_frames(2);
    assert_eq!(game.get_mode(), Mode::Paused);
    game.tap_position(Vec2::new(300.0, 100.0)).take_commands();
    assert_eq!(game.run_frames(3).take_commands().last().unwrap().forward, 0);
}

#[test]
fn dragging_scrolls_lists_and_moves_sliders_without_activating_rows() {
    let mut game = TestGame::start_at_title();
    game.tap_row("Options").tap_row("Display");
    let settings = game.get_resource::<Settings>().clone();
    let is_visible =
        |game: &TestGame, label| game.get_resource::<MenuStack>().get_row_rect(label).is_some();
    let start = Vec2::new(240.0, 200.0);
    for _ in 0..20 {
        if !is_visible(&game, "Field of view") {
            game.drag_finger(0, start, Vec2::NEG_Y * 50.0).send_touch(0, TouchPhase::Ended, start);
        }
    }
    assert_eq!(game.get_resource::<Settings>(), &settings);

    let row = game.get_row_rect("Field of view");
    let knob = Vec2::new(row.max.x as f32 - 80.0, row.center().y as f32);
    game.drag_finger(0, knob, Vec2::NEG_X * 200.0).send_touch(0, TouchPhase::Ended, knob);
    assert!(*game.get_resource::<Settings>().field_of_view < *settings.field_of_view);

    game.drag_finger(0, start, Vec2::NEG_Y * 2000.0).send_touch(0, TouchPhase::Ended, start);
    assert_eq!(game.tap_row("Back").get_heading(), "Options");
}

#[test]
fn prompts_name_on_screen_controls() {
    let mut game = TestGame::start_in_level("yard");
    game.tap_position(Vec2::new(300.0, 100.0));
    let text = game.app.world_mut().run_system_once(|prompts: PromptFormatter| {
        prompts.expand_placeholders("{walk}, {turn}, {use}, {weapon2}")
    });
    assert_eq!(text, "your left thumb, your right thumb, [Use], [Swap]");
}

#[test]
fn stick_runs_past_its_ring() {
    let mut game = TestGame::start_in_level("yard");
    game.drag_finger(1, Vec2::new(80.0, 200.0), Vec2::NEG_Y * 80.0).run_frames(2);
    assert!(game.take_commands().last().unwrap().run);
}

#[test]
fn open_map_pans_with_one_finger_and_zooms_with_two() {
    let get_last_gesture = |game: &mut TestGame| {
        game.app.world_mut().resource_mut::<Events<MapGesture>>().drain().last()
    };
    let mut game = TestGame::start_in_level("yard");
    game.tap_position(game.get_button_centre(Action::Map));
    game.drag_finger(1, Vec2::new(80.0, 200.0), Vec2::X * 20.0);
    assert_matches!(get_last_gesture(&mut game), Some(MapGesture::Pan(Vec2 { x: 20.0, y: 0.0 })));
    game.drag_finger(2, Vec2::new(200.0, 200.0), Vec2::X * 100.0);
    assert_matches!(get_last_gesture(&mut game), Some(MapGesture::Zoom(2.0)));
    assert!(game.take_commands().iter().all(|command| command.strafe == 0 && command.turn == 0));
}
