//! Draws floor heights: a tint for each cell, a line at each step or ledge, and labels.

use glam::IVec2;

use super::map_canvas::{BACKGROUND_COLOUR, MapCanvas};
use crate::{
    art::canvas::Type,
    colour::Rgb,
    grid::{Cell, Mobility, Side, Terrain, Tile},
};

pub(super) const STEP_COLOUR: Rgb = Rgb::hex(0xc8c4d8);
pub(super) const LEDGE_COLOUR: Rgb = Rgb::hex(0xff9030);
/// The tints of the lowest and the highest floor.
pub(super) const HEIGHT_COLOURS: [Rgb; 2] = [Rgb::hex(0x102890), Rgb::hex(0xffe0a0)];
const TINT_OPACITY: f32 = 0.4;
/// Minimum cell size, in pixels, at which heights are labelled.
const MIN_LABELLED_CELL_SIZE: i32 = 24;

fn iter_floor_cells(terrain: &Terrain) -> impl Iterator<Item = Cell> {
    terrain.tiles().cells().filter(|&cell| has_floor(terrain, cell))
}

fn has_floor(terrain: &Terrain, cell: Cell) -> bool {
    matches!(terrain.tile(cell), Tile::Open | Tile::Door(_) | Tile::Grate(_))
}

/// Returns the lowest and highest floor heights of `terrain`, or `None` if they are equal.
pub(super) fn find_height_range(terrain: &Terrain) -> Option<(f32, f32)> {
    let heights = iter_floor_cells(terrain).map(|cell| terrain.get_floor_height(cell));
    let range = heights.map(|height| (height, height)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    range.filter(|(min, max)| min < max)
}

/// Draws the floor heights of `terrain`. A rise that a body with `mobility` cannot climb is a ledge.
pub(super) fn draw_heights(canvas: &mut MapCanvas, terrain: &Terrain, mobility: Mobility) {
    let Some((min, max)) = find_height_range(terrain) else { return };
    let cell_size = canvas.cell_size;
    for cell in iter_floor_cells(terrain) {
        let (corner, height) = (canvas.map_to_pixel(cell.corner()), terrain.get_floor_height(cell));
        let tint = HEIGHT_COLOURS[0].mix(HEIGHT_COLOURS[1], (height - min) / (max - min));
        canvas.veil(corner, IVec2::splat(cell_size), tint, TINT_OPACITY);
        for side in Side::ALL {
            let neighbour = cell.step(side);
            let rise = height - terrain.get_floor_height(neighbour);
            if rise <= 0.0 || !has_floor(terrain, neighbour) {
                continue;
            }
            let is_step = Mobility { height: 0.0, ..mobility }
                .can_enter(height - rise, terrain.get_clearance(cell));
            let (width, colour) = match is_step {
                true => (i32::from(cell_size >= 8), STEP_COLOUR),
                false => ((cell_size / 12).max(1), LEDGE_COLOUR),
            };
            let across = side.axis().unit().as_ivec2() * (cell_size - width);
            let inset = if matches!(side, Side::East | Side::South) { across } else { IVec2::ZERO };
            canvas.fill(corner + inset, cell_size - across, colour);
        }
        // Label only the north-west corners of each region of one height.
        let has_same_height = |side| {
            has_floor(terrain, cell.step(side))
                && terrain.get_floor_height(cell.step(side)) == height
        };
        if cell_size >= MIN_LABELLED_CELL_SIZE
            && !has_same_height(Side::North)
            && !has_same_height(Side::West)
        {
            let (label, position) = (format_height(height), corner + 2 + cell_size / 12);
            canvas.text(position + 1, &label, Type::new(BACKGROUND_COLOUR));
            canvas.text(position, &label, Type::new(Rgb::WHITE));
        }
    }
}

/// Formats `height` with at most two decimals.
pub(super) fn format_height(height: f32) -> String {
    ((height * 100.0).round() / 100.0 + 0.0).to_string()
}
