//! The interface without a window, driven by egui events. Widgets are found by their text.

use bevy::prelude::{App, Component};
use bevy_egui::egui::{
    Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, TextureId, pos2,
    vec2,
};
use serde::{Deserialize, Serialize};

use super::{ROOM_TEXT, create_environment, create_rect, create_texture};
use crate::{
    Game,
    art::canvas::Canvas,
    content::{Part, Structure},
    diagnostic::Report,
    editor::{
        Editor, LevelSource,
        operations::Selection,
        ui::{EditorUi, FrameInput, ViewTarget, install_theme},
    },
    grid::{Cell, Side},
    sim::SimApp,
    support::TestDirectory,
};

/// The centre of the view in a window of 960×600, if only one view is shown.
const VIEW_CENTRE: Pos2 = pos2(451.0, 280.0);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Magnet {
    strength: f32,
}

impl Part for Magnet {
    const NAME: &'static str = "magnet";
}

struct TestInterface {
    editor: Editor,
    ui: EditorUi,
    context: Context,
    canvases: [Canvas; 2],
    /// Each text of the last frame, and where it is.
    texts: Vec<(String, Rect)>,
    _home: TestDirectory,
}

impl TestInterface {
    fn new(text: &str) -> Self {
        let game = Game::new().with_plugin(|app: &mut App| _ = app.register_part::<Magnet>());
        let home = TestDirectory::with_file("a.toml", text);
        let environment = create_environment(&home, game.content(&[], &mut Report::default()));
        let editor =
            Editor::open(&LevelSource::Named(home.resolve_path("a.toml")), environment).unwrap();
        let context = Context::default();
        install_theme(&context);
        let mut interface = Self {
            editor,
            ui: EditorUi::default(),
            context,
            canvases: Default::default(),
            texts: Vec::new(),
            _home: home,
        };
        interface.send_events([]);
        interface
    }

    fn run_frame(&mut self, events: Vec<Event>, wheel_notches: f32) {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(960.0, 600.0)));
        let mut targets =
            self.canvases.each_mut().map(|it| ViewTarget::new(it, TextureId::User(0)));
        let output =
            self.context.run(RawInput { screen_rect, events, ..RawInput::default() }, |context| {
                self.ui.show(
                    context,
                    &mut self.editor,
                    FrameInput { wheel_notches, ..FrameInput::default() },
                    &mut targets,
                );
            });
        let get_text = |shape: Shape| match shape {
            Shape::Text(text) => Some((
                text.galley.text().to_owned(),
                text.galley.rect.translate(text.pos.to_vec2()),
            )),
            _ => None,
        };
        self.texts = output.shapes.into_iter().filter_map(|it| get_text(it.shape)).collect();
    }

    /// Runs a frame for each of `events`, and two more in which popups are laid out.
    fn send_events<const N: usize>(&mut self, events: [Event; N]) -> &mut Self {
        events.into_iter().for_each(|event| self.run_frame(vec![event], 0.0));
        (0..2).for_each(|_| self.run_frame(Vec::new(), 0.0));
        self
    }

    fn drag_pointer(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        let set_button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.send_events([
            Event::PointerMoved(from),
            set_button(from, true),
            Event::PointerMoved(to),
            set_button(to, false),
        ])
    }

    /// Returns the position of the last text that contains `text`.
    #[track_caller]
    fn find_text(&self, text: &str) -> Pos2 {
        let found = self.texts.iter().rfind(|it| it.0.contains(text));
        found.unwrap_or_else(|| panic!("no `{text}` in {:?}", self.texts)).1.center()
    }

    #[track_caller]
    fn click_text(&mut self, text: &str) -> &mut Self {
        let position = self.find_text(text);
        self.drag_pointer(position, position)
    }

    fn press_key(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.send_events([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }))
    }

    fn type_text(&mut self, text: &str) -> &mut Self {
        self.send_events([Event::Text(text.into())]).press_key(Modifiers::NONE, Key::Enter)
    }
}

#[test]
fn plugin_component_is_added_and_edited_in_properties() {
    let mut interface = TestInterface::new(&format!(
        "{ROOM_TEXT}actors = [{{ actor = 'light', at = [2.5, 2.5] }}]\n"
    ));
    interface.editor.selection = Some(Selection::Actor(0));
    interface.send_events([]).click_text("Add a component").type_text("magn");
    let field = pos2(850.0, interface.find_text("strength").y);
    interface.drag_pointer(field, field).type_text("2.5");
    let text = interface.editor.document.get_text();
    assert!(text.contains("at = [2.5, 2.5], with = { magnet = { strength = 2.5 } } }]"), "{text}");
}

#[test]
fn fly_view_paints_pointed_face_and_wheel_raises_pointed_floor() {
    let mut interface = TestInterface::new(ROOM_TEXT);
    interface
        .press_key(Modifiers::NONE, Key::Num3)
        .click_text("Textures")
        .click_text("Search")
        .type_text("bookcase");
    interface.editor.place_camera(Cell::new(1, 2).centre(), Side::East.angle());
    let first_tile = interface.texts.iter().rfind(|it| it.0 == "bookcase").unwrap().1.center();
    interface.drag_pointer(first_tile, first_tile).drag_pointer(VIEW_CENTRE, VIEW_CENTRE);
    interface.send_events([Event::PointerMoved(VIEW_CENTRE + vec2(0.0, 78.0))]);
    // The second notch acts on the same floor, although the pointer is then over its side.
    (0..2).for_each(|_| interface.run_frame(Vec::new(), 1.0));
    let level = interface.editor.build_playable_level().unwrap();
    assert_eq!(
        *level.kind(Cell::new(6, 2)).structure.faces()[Side::West as usize],
        create_texture("bookcase")
    );
    assert_eq!([2, 3, 4].map(|x| level.terrain.get_floor_height(Cell::new(x, 2))), [0.0, 0.5, 0.0]);
}

#[test]
fn brush_stroke_is_continuous_and_one_undo_step() {
    let mut interface = TestInterface::new(ROOM_TEXT);
    interface.press_key(Modifiers::NONE, Key::Num2).press_key(Modifiers::NONE, Key::B);
    interface.drag_pointer(VIEW_CENTRE - vec2(44.0, 0.0), VIEW_CENTRE + vec2(22.0, 0.0));
    assert_eq!(**interface.editor.document.get_text(), ROOM_TEXT.replace("1.....1", "11111.1"));
    interface.press_key(Modifiers::COMMAND, Key::Z);
    assert_eq!(&**interface.editor.document.get_text(), ROOM_TEXT);
}

#[test]
fn copy_rotate_and_paste_work_from_keyboard() {
    let mut interface = TestInterface::new(&ROOM_TEXT.replace(">..", ">22"));
    interface.editor.selection = Some(Selection::Cells(create_rect([2, 1, 3, 1])));
    interface
        .press_key(Modifiers::NONE, Key::Num2)
        .press_key(Modifiers::COMMAND, Key::C)
        .press_key(Modifiers::COMMAND, Key::V);
    interface.press_key(Modifiers::NONE, Key::C).drag_pointer(VIEW_CENTRE, VIEW_CENTRE);
    let level = interface.editor.build_playable_level().unwrap();
    assert_eq!(
        [[3, 2], [3, 3], [4, 2]].map(|it| level.kind(it.into()).structure != Structure::Floor),
        [true, true, false]
    );
}

#[test]
fn click_on_finding_selects_its_cell() {
    let mut interface = TestInterface::new(&ROOM_TEXT.replace("1.....1", "1..?..1"));
    for second in 0.. {
        interface.editor.poll_background_work(std::time::Duration::from_secs(second));
        if interface.editor.proof.result.is_some() {
            break;
        }
        assert!(second < 2000, "the checker did not finish");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    interface.send_events([]).click_text("unknown symbol");
    assert_eq!(interface.editor.selection, Some(Selection::Cells(create_rect([3, 2, 3, 2]))));
}

#[test]
fn showing_every_panel_changes_no_byte_of_built_in_level() {
    let text = include_str!("../../../levels/gatehouse.toml");
    let mut interface = TestInterface::new(text);
    let model = interface.editor.get_model().clone();
    let find_symbol = |(symbol, _)| model.symbols.iter().find(|it| *it.1 == symbol).map(|it| it.0);
    let cells = model
        .iter_legend()
        .filter_map(find_symbol)
        .step_by(4)
        .map(|it| create_rect([it.x, it.y, it.x, it.y]));
    for selection in
        cells.chain([model.get_bounds()]).map(Selection::Cells).chain([Selection::Actor(0)])
    {
        interface.editor.selection = Some(selection);
        interface.run_frame(Vec::new(), 0.0);
    }
    for index in 0..model.definitions.get_elements("triggers").len() {
        interface.editor.selected_trigger = Some(index);
        interface.run_frame(Vec::new(), 0.0);
    }
    interface.press_key(Modifiers::NONE, Key::Num4).find_text("[legend]");
    assert_eq!(&**interface.editor.document.get_text(), text);
}

#[test]
fn selection_drag_is_clipped_to_map() {
    let mut interface = TestInterface::new(ROOM_TEXT);
    interface.press_key(Modifiers::NONE, Key::Num2);
    interface.drag_pointer(VIEW_CENTRE - vec2(200.0, 150.0), VIEW_CENTRE);
    assert_eq!(interface.editor.selection, Some(Selection::Cells(create_rect([0, 0, 3, 2]))));
}
