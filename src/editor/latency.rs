//! Measures the time from an edit until both views show it.

use std::sync::Arc;

use bevy::utils::Instant;
use bevy_egui::egui::{Context, Pos2, RawInput, Rect, TextureId, vec2};

use super::{
    Editor, Environment,
    document::{CellType, Document, Edit, EditResult, Encoding},
    files::{LevelFile, OpenedLevel, Workspace},
    operations::{Clip, Plane, Selection},
    rect::CellRect,
    ui::{EditorUi, FrameInput, ViewTarget, install_theme},
};
use crate::{
    art::canvas::Canvas,
    content::{Content, Paint},
    grid::{Angle, Cell, Side},
};

const WINDOW_SIZE: [f32; 2] = [1440.0, 900.0];
/// The side of each room of the level, in cells. Each room has an area, a lamp and an enemy.
const ROOM_SIDE: i32 = 16;
/// Each edit is timed this often, and the median is reported.
const SAMPLE_COUNT: usize = 7;

fn build_level_text(side: i32) -> String {
    let get_symbol = |x: i32, y: i32| match (x % ROOM_SIDE, y % ROOM_SIDE) {
        _ if x.min(y) == 0 || x.max(y) == side - 1 => '1',
        _ if (x, y) == (1, 5) => '>',
        (0, 8) | (8, 0) => 'D',
        (0, _) | (_, 0) => '2',
        (8, 8) => 'l',
        _ => '.',
    };
    let rows = (0..side).flat_map(|y| (0..side).map(move |x| get_symbol(x, y)).chain(['\n']));
    let last_corner = Cell::new(side / ROOM_SIDE - 1, side / ROOM_SIDE - 1);
    let corners =
        || Cell::default().through(last_corner).map(|it| (it.x * ROOM_SIDE, it.y * ROOM_SIDE));
    let areas = corners().map(|(x, y)| {
        let (from, to) = ([x + 10, y + 10], [x + 13, y + 13]);
        format!(
            "    {{ from = {from:?}, to = {to:?}, floor = \"carpet\", floor_height = 0.25 }},\n"
        )
    });
    let actors = corners()
        .map(|(x, y)| format!("    {{ actor = \"guard\", at = [{}.5, {}.5] }},\n", x + 12, y + 4));
    format!(
        "floor = \"flagstones\"\nceiling = \"beams\"\nceiling_height = 2\nfog = 40\n\
         map = '''\n{}'''\nareas = [\n{}]\nactors = [\n{}]\n",
        rows.collect::<String>(),
        areas.collect::<String>(),
        actors.collect::<String>(),
    )
}

/// Returns the name of each kind of edit and its time in milliseconds, on a level of `side` by
/// `side` cells. The time covers the text, both views and the interface, but not the GPU.
pub(crate) fn measure_edit_latency(content: Arc<Content>, side: u32) -> Vec<(&'static str, f64)> {
    let text = build_level_text(side as i32);
    let environment = Environment {
        library: content.clone(),
        base_packs: Vec::new(),
        preferred_pack: None,
        mods_directory: Default::default(),
        recovery_directory: Default::default(),
    };
    let level = OpenedLevel {
        workspace: Workspace::open(None, &environment),
        file: LevelFile::new(
            "bench.toml".into(),
            (&text, Encoding::Utf8),
            None,
            Default::default(),
        ),
        document: Document::new(&text, content),
        message: None,
    };
    let mut editor = Editor::from_opened_level(level, environment);
    let (context, mut ui, mut canvases) =
        (Context::default(), EditorUi::default(), <[Canvas; 2]>::default());
    install_theme(&context);
    let mut measure_frame = |editor: &mut Editor, change: &dyn Fn(&mut Editor)| {
        let start = Instant::now();
        change(editor);
        let screen_rect =
            Some(Rect::from_min_size(Pos2::ZERO, vec2(WINDOW_SIZE[0], WINDOW_SIZE[1])));
        let mut targets =
            canvases.each_mut().map(|canvas| ViewTarget::new(canvas, TextureId::User(0)));
        let output = context.run(RawInput { screen_rect, ..RawInput::default() }, |context| {
            ui.show(context, editor, FrameInput::default(), &mut targets);
        });
        context.tessellate(output.shapes, output.pixels_per_point);
        start.elapsed().as_secs_f64() * 1000.0
    };

    const RECT: CellRect = CellRect { min: Cell::new(4, 2), max: Cell::new(9, 7) };
    let edits: [(&str, fn(&mut Edit) -> EditResult); 9] = [
        ("brush", |edit| edit.build_cells(&[RECT.min], &CellType::Wall.create_entry())),
        ("paint_face", |edit| {
            edit.paint_face(
                Cell::new(ROOM_SIDE, 5),
                Side::West,
                &Paint::Texture("marble_wall".into()),
            );
            Ok(())
        }),
        ("raise_floor", |edit| {
            edit.raise_plane(RECT, Plane::Floor, 0.25);
            Ok(())
        }),
        ("room", |edit| edit.build_room(RECT, &Paint::Texture("brick".into())).map(drop)),
        ("stairs", |edit| edit.build_stairs(RECT.min, Cell::new(8, 3)).map(drop)),
        ("place_actor", |edit| edit.place_actor("guard", RECT.get_centre(), Angle(0)).map(drop)),
        ("paste", |edit| {
            edit.paste_clip(
                &Clip::new(&edit.model, RECT.expand(1).translate([6, 7].into())),
                RECT.min,
            )
            .map(drop)
        }),
        ("link", |edit| {
            let [switch, door] =
                [5, 8].map(|y| Selection::Cells(CellRect::from_cell(Cell::new(ROOM_SIDE, y))));
            edit.link_endpoints(switch, door).map(drop)
        }),
        ("crop_map", |edit| {
            let bounds = edit.model.get_bounds();
            edit.resize_map(CellRect { max: Cell::new(bounds.max.x - 1, bounds.max.y), ..bounds })
        }),
    ];
    let get_median =
        |mut times: Vec<f64>| *times.select_nth_unstable_by(SAMPLE_COUNT / 2, f64::total_cmp).1;
    let mut results = Vec::new();
    for (name, operation) in edits {
        let apply = |editor: &mut Editor| {
            editor.apply_edit(name, operation).expect("the edit should be valid")
        };
        let (times, undo_times): (Vec<f64>, Vec<f64>) = (0..SAMPLE_COUNT)
            .map(|_| {
                (measure_frame(&mut editor, &apply), measure_frame(&mut editor, &Editor::undo_step))
            })
            .unzip();
        results.push((name, get_median(times)));
        results.extend((name == "stairs").then(|| ("undo", get_median(undo_times))));
    }
    results
}
