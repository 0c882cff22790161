//! Draws floors, walls, doors and grates, using the level's textures.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;
use image::{RgbaImage, imageops};

use super::map_canvas::{BACKGROUND_COLOUR, MUTED_COLOUR, MapCanvas, SECRET_COLOUR};
use crate::{
    checker::analysis::LevelSummary,
    colour::Rgb,
    content::{Content, Level, Paint, Structure, get_lock_colour},
    grid::{Axis, Cell, Side, Tile},
    sim::roles,
};

/// Colour of the hatching on unreachable floor cells.
const UNREACHABLE_COLOUR: Rgb = Rgb::hex(0x70384c);
/// Minimum cell size, in pixels, at which edges and shadows are drawn.
const MIN_DETAILED_CELL_SIZE: i32 = 8;

pub(super) fn draw_terrain(
    canvas: &mut MapCanvas,
    level: &Level,
    content: &Content,
    summary: &LevelSummary,
) {
    let mut swatches: BTreeMap<(&Paint, bool), RgbaImage> = BTreeMap::new();
    let is_wall = |cell| {
        let structure = &level.kind(cell).structure;
        matches!(structure, Structure::Wall(_) | Structure::PushWall(_))
    };
    let obstacles = level.spawns.iter().filter(|spawn| roles::is_obstacle(&*spawn.actor));
    let obstacle_cells: BTreeSet<Cell> = obstacles.map(|spawn| spawn.pose.cell()).collect();
    for (cell, structure) in level.structures().filter(|entry| *entry.1 != Structure::Outside) {
        let (corner, cell_size) = (canvas.map_to_pixel(cell.corner()), canvas.cell_size);
        let paint = if is_wall(cell) { structure.faces()[0] } else { &level.kind(cell).floor };
        let create_swatch =
            || build_swatch(&level.render_paint(paint, content), cell_size as u32, is_wall(cell));
        canvas.image(corner, swatches.entry((paint, is_wall(cell))).or_insert_with(create_swatch));
        if summary.wall_by_rest_cell.contains_key(&cell) {
            draw_rest_cell_marker(canvas, corner, cell_size);
        } else if *structure == Structure::Floor
            && !summary.is_reachable(cell)
            && !obstacle_cells.contains(&cell)
        {
            draw_hatching(canvas, corner, cell_size);
        }
        if cell_size >= MIN_DETAILED_CELL_SIZE {
            draw_edge_shading(canvas, cell, is_wall);
        }
        match (structure, level.terrain.tile(cell)) {
            (Structure::PushWall(_), _) => {
                canvas.draw_outline(
                    corner,
                    IVec2::splat(cell_size),
                    (cell_size / 10).max(1),
                    SECRET_COLOUR,
                );
            }
            (Structure::Door(door), Tile::Door(panel)) => {
                draw_panel(canvas, cell, panel.along, get_lock_colour(door.key.as_deref()), 1);
            }
            (_, Tile::Grate(along)) => draw_panel(canvas, cell, along, MUTED_COLOUR, 2),
            _ => {}
        }
    }
}

/// Draws the marker for a cell in which a push-wall can stop.
pub(super) fn draw_rest_cell_marker(canvas: &mut MapCanvas, corner: IVec2, side: i32) {
    canvas.veil(corner, IVec2::splat(side), SECRET_COLOUR, 0.18);
    canvas.draw_outline(
        corner + 1,
        IVec2::splat(side - 2),
        1,
        SECRET_COLOUR.mix(BACKGROUND_COLOUR, 0.35),
    );
}

pub(super) fn draw_hatching(canvas: &mut MapCanvas, corner: IVec2, side: i32) {
    for offset in Cell::default().through(Cell::new(side - 1, side - 1)) {
        let pixel = corner + IVec2::new(offset.x, offset.y);
        if (pixel.x + pixel.y) % 10 < 2 {
            canvas.dot(pixel, UNREACHABLE_COLOUR);
        }
    }
}

/// Resizes `source_image` to `side` pixels square, and tints it light for a wall or dark for a
/// floor.
fn build_swatch(source_image: &RgbaImage, side: u32, is_wall: bool) -> RgbaImage {
    let mut resized = imageops::resize(source_image, side, side, imageops::FilterType::Triangle);
    let (tint, amount) = if is_wall { (0xb8b4b0, 0.3) } else { (0x1c1a28, 0.76) };
    for pixel in resized.pixels_mut() {
        let [r, g, b, _] = pixel.0;
        pixel.0 = Rgb([r, g, b]).mix(Rgb::hex(tint), amount).rgba();
    }
    resized
}

/// Draws wall highlights and floor shadows for `cell`, with the light source at the top left.
fn draw_edge_shading(canvas: &mut MapCanvas, cell: Cell, is_wall: impl Fn(Cell) -> bool) {
    let (corner, cell_size) = (canvas.map_to_pixel(cell.corner()), canvas.cell_size);
    for side in Side::ALL {
        let faces_light = matches!(side, Side::North | Side::West);
        let (width, colour, opacity) = match (is_wall(cell), is_wall(cell.step(side))) {
            (true, false) if faces_light => (1 + cell_size / 24, Rgb::WHITE, 0.4),
            (true, false) => (1 + cell_size / 24, BACKGROUND_COLOUR, 0.55),
            (false, true) if faces_light => (cell_size / 6, Rgb::BLACK, 0.4),
            (false, false) if faces_light => (1, Rgb::BLACK, 0.2),
            _ => continue,
        };
        let across = side.axis().unit().as_ivec2();
        let inset = if faces_light { IVec2::ZERO } else { across * (cell_size - width) };
        canvas.veil(corner + inset, cell_size - across * (cell_size - width), colour, opacity);
    }
}

/// Draws a door or grate panel on the midline of `cell`, filling one of every `stride` segments.
fn draw_panel(canvas: &mut MapCanvas, cell: Cell, along: Axis, colour: Rgb, stride: usize) {
    let (cell_size, thickness) = (canvas.cell_size, (canvas.cell_size / 4).max(2));
    let (along, across) = (along.unit().as_ivec2(), along.across().unit().as_ivec2());
    let corner = canvas.map_to_pixel(cell.corner()) + across * ((cell_size - thickness) / 2);
    if cell_size >= MIN_DETAILED_CELL_SIZE {
        canvas.fill(
            corner - across,
            along * cell_size + across * (thickness + 2),
            BACKGROUND_COLOUR,
        );
    }
    for segment in (0..7).step_by(stride) {
        let (start, end) = (cell_size * segment / 7, cell_size * (segment + 1) / 7);
        canvas.fill(corner + along * start, along * (end - start) + across * thickness, colour);
    }
}
