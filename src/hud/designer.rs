//! Overlays for level designers: the cell under the crosshair, and the errors in a reloaded file.

use bevy::prelude::*;

use super::{
    HudSet, Overlay,
    style::{ALARM, BLOOD, GILT, INK, PLAIN, QUIET, plate},
};
use crate::{
    art::canvas::{Align, Canvas, Type},
    content::{Level, Structure},
    diagnostic::Diagnostic,
    grid::{Cell, Tile},
    input::CellProbe,
    session::ErrorList,
    sim::{Kind, Look, Map, Player, Pose, Stage},
    view::Lens,
};

/// Maximum distance from the centre ray at which an actor counts as under the crosshair, in cells.
const ACTOR_PICK_RADIUS: f32 = 0.3;
const PADDING: i32 = 8;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        draw_probe.in_set(HudSet::Extras).run_if(resource_equals(CellProbe(true))),
    );
    app.add_systems(Update, draw_load_errors.in_set(HudSet::Notices));
}

fn draw_probe(
    mut overlay: ResMut<Overlay>,
    (stage, map, lens): (Res<Stage>, Res<Map>, Res<Lens>),
    actors: Query<(&Pose, &Kind), (With<Look>, Without<Player>)>,
) {
    let (level, origin, direction) = (&stage.level, lens.camera.position, lens.camera.direction);
    let mut grate = None;
    let wall = map.cast(origin, direction, f32::MAX, |hit| _ = grate.get_or_insert(hit));
    let Some(hit) = grate.or(wall) else { return };
    let get_depth = |pose: &Pose| (pose.position - origin).dot(direction);
    let picked_actors = actors.iter().filter(|(pose, _)| {
        (0.0..hit.distance).contains(&get_depth(pose))
            && (pose.position - origin).perp_dot(direction).abs() < ACTOR_PICK_RADIUS
    });
    let (cell, description) =
        match (picked_actors.min_by(|a, b| get_depth(a.0).total_cmp(&get_depth(b.0))), hit.tile) {
            (Some((pose, kind)), _) => (pose.cell(), kind.to_string()),
            (None, tile) => {
                let cell =
                    if let Tile::Block(block) = tile { block.home(hit.cell) } else { hit.cell };
                let structure = &level.kind(cell).structure;
                (
                    cell,
                    format!(
                        "{}: {}",
                        get_structure_name(structure),
                        structure.faces()[hit.face as usize]
                    ),
                )
            }
        };
    let lines = [
        (description, GILT),
        (format_cell_location(level, cell), PLAIN),
        (format!("You: {}", format_cell_location(level, Cell::at(origin))), QUIET),
    ];
    let width =
        lines.iter().map(|(text, style)| style.width(text)).max().unwrap_or(0) + 2 * PADDING;
    let top = overlay.size() / 2 + IVec2::Y * 14;
    plate(
        &mut overlay,
        top - IVec2::X * (width / 2),
        IVec2::new(width, 3 * PLAIN.line_height() + 8),
    );
    for (row, (text, style)) in (0..).zip(lines) {
        overlay.text(
            top + IVec2::Y * (6 + row * style.line_height()),
            &text,
            style.aligned(Align::Centre),
        );
    }
}

fn get_structure_name(structure: &Structure) -> &'static str {
    match structure {
        Structure::Outside => "outside",
        Structure::Floor => "floor",
        Structure::Wall(_) => "wall",
        Structure::PushWall(_) => "push_wall",
        Structure::Door(_) => "door",
        Structure::Grate(_) => "grate",
    }
}

fn format_cell_location(level: &Level, cell: Cell) -> String {
    let source_location =
        level.source_map.locate_cell(cell).map(|location| format!(", {location}"));
    format!("cell {cell}{}", source_location.unwrap_or_default())
}

/// Draws as many load errors as fit in the top half of the view.
fn draw_load_errors(mut overlay: ResMut<Overlay>, errors: Res<ErrorList>) {
    let (size, error_count) = (overlay.size(), errors.errors().count());
    if error_count == 0 {
        return;
    }
    let mut banner = ErrorBanner { canvas: &mut overlay, bottom: 0 };
    banner.append_row(PADDING / 2);
    banner.append_text("Load failed: fix the errors and save again", GILT);
    for (index, error) in errors.errors().enumerate() {
        if banner.bottom > size.y / 3 {
            banner.append_text(&format!("and {} more", error_count - index), QUIET);
            break;
        }
        banner.append_error(error);
    }
    let bottom = banner.bottom;
    overlay.fill(IVec2::Y * bottom, IVec2::new(size.x, 1), BLOOD);
}

/// A dark banner at the top of the view that grows with each appended row.
struct ErrorBanner<'a> {
    canvas: &'a mut Canvas,
    bottom: i32,
}

impl ErrorBanner<'_> {
    /// Extends the banner by `height` pixels, and returns the text origin of the new row.
    fn append_row(&mut self, height: i32) -> IVec2 {
        let width = self.canvas.size().x;
        self.canvas.fill(IVec2::Y * self.bottom, IVec2::new(width, height), INK);
        self.bottom += height;
        IVec2::new(PADDING, self.bottom - height)
    }

    fn append_text(&mut self, text: &str, style: Type) {
        for line in style.wrap(text, self.canvas.size().x - 2 * PADDING).take(3) {
            let position = self.append_row(style.line_height());
            self.canvas.text(position, line, style);
        }
    }

    fn append_error(&mut self, error: &Diagnostic) {
        self.append_row(PADDING / 2);
        let line = error.place.as_ref().map(|position| format!(", {position}"));
        self.append_text(&format!("{}{}", error.path, line.unwrap_or_default()), QUIET);
        self.append_text(&error.message, ALARM);
        if let Some(source_location) = &error.place {
            let position = self.append_row(PLAIN.line_height() + 1) + IVec2::X * PADDING;
            self.canvas.text(position, &source_location.snippet, PLAIN);
            let [start, end] = [source_location.marked.start, source_location.marked.end]
                .map(|end| PLAIN.width(&source_location.snippet[..end]));
            self.canvas.fill(
                position + IVec2::new(start + 1, 9),
                IVec2::new((end - start).max(3), 1),
                BLOOD,
            );
        }
        error.hint.iter().for_each(|hint| self.append_text(hint, QUIET));
    }
}
