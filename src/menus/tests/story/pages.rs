//! Pages around levels, and notes in them.

use bevy::prelude::*;

use super::{build_game, start_game};
use crate::{
    Game,
    hud::style::PLAIN,
    menus::{ContentBlock, MenuStack},
    session::{Mode, Pilot, Request},
    sim::{Command, Tick},
    support::{TestDirectory, TestGame, encode_solid_png},
    view::Layout,
};

const NOTE_LEVEL: &str = "name = 'Hall'
map = '''
111111111
1>.N...X1
111111111
'''
legend.N = { actor = 'note', with.note = { text = 'Press {use}.', picture = 'chart' } }";

fn build_note_game() -> Game {
    build_game("levels = ['hall']", &[])
        .with_file("levels/hall.toml", NOTE_LEVEL)
        .with_file("assets/textures/chart.png", encode_solid_png(30, 20, [10, 200, 30]))
}

fn start_new_game(game: &Game) -> TestGame {
    let mut game = start_game(game, TestDirectory::new());
    game.activate_rows(&["New game", "Normal"]);
    game
}

fn walk_forward(game: &mut TestGame, seconds: f32) -> &mut TestGame {
    game.set_pressed("W", true).run_seconds(seconds).set_pressed("W", false).run_seconds(0.5)
}

#[test]
fn campaign_and_level_pages_appear_in_order_around_levels() {
    let campaign = "levels = ['one', 'two']
        pages = [{ title = 'A' }, { after = 'one', title = 'D' }, { before = 'two', title = 'E' },
                 { after = 'two', text = 'Untitled' }]";
    let levels = [("one", "before = [{ title = 'B' }]\nafter = [{ title = 'C' }]"), ("two", "")];
    let mut game = start_new_game(&build_game(campaign, &levels));
    assert_eq!(*game.run_seconds(1.0).get_resource::<Tick>(), Tick(0));
    assert_eq!(game.read_pages(), ["A", "B"]);
    assert_eq!(game.complete_level().activate_rows(&["Next level"]).read_pages(), ["C", "D"]);
    assert_eq!((game.read_pages(), game.get_level_name()), (vec!["E".into()], "two"));
    for request in [Request::Restart, Request::Continue] {
        assert_eq!(game.send_event(request).run_frames(3).get_mode(), Mode::Playing);
    }
    assert_eq!(game.complete_level().activate_rows(&["Continue"]).read_pages(), ["two"]);
    assert_eq!(game.get_heading(), "The End");
}

#[test]
fn single_level_shows_its_own_pages() {
    let levels = [("one", ""), ("alone", "before = [{ title = 'A' }]\nafter = [{ title = 'B' }]")];
    let mut game = start_game(&build_game("levels = ['one']", &levels), TestDirectory::new());
    assert_eq!(game.activate_rows(&["Select level", "Alone", "Normal"]).read_pages(), ["A"]);
    assert_eq!(game.complete_level().activate_rows(&["Continue"]).read_pages(), ["B"]);
    assert_eq!(game.get_mode(), Mode::Title);
}

#[test]
fn pages_turn_with_keys_mouse_and_gamepad() {
    let campaign = "levels = ['one']\npages = [{ title = 'A' }, { title = 'B' }, { title = 'C' }]";
    let mut game = start_new_game(&build_game(campaign, &[("one", "")]));
    assert_eq!(game.tap_inputs("Enter").get_heading(), "A", "expected an input delay");
    assert_eq!(game.run_seconds(0.5).tap_inputs("Pad A").get_heading(), "B");
    assert_eq!(game.tap_inputs("Page Down,Page Down,Wheel Down").get_heading(), "C");
    assert_eq!(game.tap_inputs("Arrow Left,Enter").get_heading(), "B");
    assert_eq!(game.tap_inputs("Wheel Up,Wheel Up").get_heading(), "A");
    let next_button = game.get_row_rect("Next").center();
    assert_eq!(game.move_cursor_to(next_button).tap_inputs("Mouse Left").get_heading(), "B");
    let skip_button = game.get_row_rect("Skip").center();
    game.move_cursor_to(skip_button).tap_inputs("Mouse Left").run_frames(3);
    assert_eq!((game.get_mode(), game.get_heading()), (Mode::Playing, ""));
}

#[test]
fn long_page_displays_every_word_at_every_window_size() {
    let words: Vec<String> = (0..500).map(|index| format!("word{index}")).collect();
    let text = words.chunks(90).map(|it| it.join(" ")).collect::<Vec<_>>().join("\r\n\r\n");
    let campaign = format!("levels = ['one']\n[[pages]]\npicture = 'stone'\ntext = '''{text}'''");
    let definition = build_game(&campaign, &[("one", "")]);
    for hud_size in [(240, 150), (400, 250), (426, 240), (640, 360)].map(UVec2::from) {
        let mut game = start_new_game(&definition);
        game.run_seconds(0.5).app.world_mut().resource_mut::<Layout>().hud = hud_size;
        let (mut displayed_words, mut button_rects) = (Vec::new(), Vec::new());
        while game.run_frames(1).get_mode() == Mode::Paused {
            assert_eq!(game.get_resource::<Layout>().hud, hud_size);
            let (page, layout) = game.get_resource::<MenuStack>().current_page.as_ref().unwrap();
            assert_eq!(page.blocks.len(), layout.blocks.len());
            assert!(layout.panel.max.cmple(hud_size.as_ivec2()).all());
            for (block, area) in page.blocks.iter().zip(&layout.blocks) {
                assert_eq!(area.height(), block.compute_height(area.width()));
                let ContentBlock::Lines { lines, .. } = block else { continue };
                assert!(lines.iter().all(|line| PLAIN.width(line) <= area.width()));
                displayed_words.extend(lines.join(" ").split_whitespace().map(String::from));
            }
            button_rects.push(layout.rows[1].1);
            game.tap_inputs("Enter");
        }
        assert_eq!(displayed_words, words, "{hud_size}");
        assert!(button_rects.iter().all(|&rect| rect == button_rects[0]), "{hud_size}");
    }
}

#[test]
fn note_pauses_on_first_step_and_on_each_use() {
    let mut game = start_new_game(&build_note_game());
    assert_eq!(game.tap_inputs("E").run_frames(3).get_mode(), Mode::Playing, "out of reach");
    let text = walk_forward(&mut game, 1.0).get_page_text();
    assert!(text.starts_with("(picture)\nPress E"), "{text}");
    let (hash, x) = (game.compute_state_hash(), game.get_player_position().x);
    assert!((3.0..3.1).contains(&x), "the ticks of the frame went on to x = {x}");
    assert_eq!(game.run_seconds(1.0).compute_state_hash(), hash);

    // The A button and the right mouse button are also bound to Use.
    for (close_input, use_input) in
        [("Space", "E"), ("Pad A", "Pad A"), ("Mouse Right", "Mouse Right")]
    {
        game.set_pressed(close_input, true).run_frames(6).set_pressed(close_input, false);
        assert_eq!(game.run_frames(3).get_mode(), Mode::Playing, "{close_input}");
        assert_eq!(game.tap_inputs(use_input).run_seconds(0.5).get_heading(), "Hall");
    }
    game.tap_inputs("Enter,F5").flush_writes().tap_inputs("F9");
    game.set_pressed("S", true).run_seconds(0.5).set_pressed("S", false);
    assert!(game.get_player_position().x < 3.0);
    assert_eq!(game.complete_level().complete_level().get_selected_row().label, "Continue");
    assert_eq!(game.get_mode(), Mode::Playing);
}

#[test]
fn note_does_not_pause_pilot() {
    let mut game = start_new_game(&build_note_game());
    let command = Command { forward: i8::MAX, ..default() };
    game.app.insert_resource(Pilot(Box::new(move |_| Some(command))));
    assert!(game.run_seconds(1.5).get_player_position().x > 4.0);
    assert_eq!(game.get_mode(), Mode::Playing);
}

#[test]
fn save_holds_pictures_of_level_without_its_pack() {
    let level = format!("after = [{{ picture = 'portrait_photo' }}]\n{NOTE_LEVEL}");
    let definition = build_note_game()
        .with_file("levels/hall.toml", level)
        .with_file("assets/textures/portrait_photo.png", encode_solid_png(9, 9, [1, 2, 3]));
    let mut game = start_game(&Game::new(), start_new_game(&definition).quit_app());
    game.activate_rows(&["Continue"]);
    assert!(walk_forward(&mut game, 1.0).get_page_text().starts_with("(picture)"));
    game.tap_inputs("Enter").complete_level().complete_level().activate_rows(&["Continue"]);
    assert!(game.get_page_text().starts_with("(picture)"));
    assert_eq!(game.get_error_text(), "");
}
