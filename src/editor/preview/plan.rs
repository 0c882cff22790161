//! Rasterises the cells of the plan, in time proportional to the pixels and not to the map.

use std::ops::Range;

use glam::Vec2;

use super::{PlanCamera, Preview, textures::TILE_SIDE};
use crate::{
    art::canvas::Canvas,
    editor::document::CellType,
    grid::{Cell, Side, Tile},
};

/// Colours, as `0xAABBGGRR`.
const BEYOND_MAP_COLOUR: u32 = 0xff16_1211;
const OUTSIDE_COLOUR: u32 = 0xff1f_1a18;
const OUTLINE_COLOUR: u32 = 0xffdc_e4e8;
const STEP_COLOUR: u32 = 0xff90_9898;
const LEDGE_COLOUR: u32 = 0xff38_88e0;
/// The least zoom, in pixels per cell, at which each detail is drawn.
const MIN_TEXTURE_ZOOM: f32 = 10.0;
const MIN_GRID_ZOOM: f32 = 7.0;
const MIN_EDGE_ZOOM: f32 = 3.0;

/// Multiplies the colour by `gain / 256`, for a gain of at most 256.
#[inline]
fn scale_colour(colour: u32, gain: u32) -> u32 {
    let (red_blue, green) = (((colour & 0xff00ff) * gain) >> 8, ((colour & 0xff00) * gain) >> 8);
    red_blue & 0xff00ff | green & 0xff00 | 0xff00_0000
}

/// Returns the map coordinate of each of `pixel_count` pixels along an axis, as runs in one cell.
fn split_axis(
    pixel_count: usize,
    centre: f32,
    zoom: f32,
) -> (Vec<(i32, Range<usize>)>, Vec<usize>) {
    let (mut runs, mut texels) = (Vec::<(i32, Range<usize>)>::new(), Vec::new());
    for pixel in 0..pixel_count {
        let coordinate = centre + (pixel as f32 + 0.5 - pixel_count as f32 / 2.0) / zoom;
        let cell = coordinate.floor();
        texels.push((((coordinate - cell) * TILE_SIDE as f32) as usize).min(TILE_SIDE - 1));
        match runs.last_mut() {
            Some((last_cell, run)) if *last_cell == cell as i32 => run.end += 1,
            _ => runs.push((cell as i32, pixel..pixel + 1)),
        }
    }
    (runs, texels)
}

impl Preview {
    pub fn get_tile(&self, cell: Cell) -> Tile {
        self.geometry.terrain.tile(cell)
    }

    /// Draws floors, walls and their edges. A higher floor is brighter.
    pub fn draw_plan(&self, camera: PlanCamera, canvas: &mut Canvas) {
        let [width, height] = canvas.size().to_array().map(|length| length as usize);
        let PlanCamera { centre: Vec2 { x: centre_x, y: centre_y }, zoom } = camera;
        let (column_runs, texel_columns) = split_axis(width, centre_x, zoom);
        let (row_runs, texel_rows) = split_axis(height, centre_y, zoom);
        let pixels = canvas.pixels_mut();
        for (y, rows) in row_runs {
            for (x, columns) in &column_runs {
                let cell = Cell::new(*x, y);
                let (style, gain) = (self.geometry.get_plan_style(cell), self.compute_gain(cell));
                let flat_colour = match style.cell_type {
                    CellType::Outside if self.geometry.kind_indices.get(cell).is_none() => {
                        Some(BEYOND_MAP_COLOUR)
                    }
                    CellType::Outside => Some(OUTSIDE_COLOUR),
                    _ => (zoom < MIN_TEXTURE_ZOOM).then(|| scale_colour(style.tile.average, gain)),
                };
                for row in rows.clone() {
                    let span = &mut pixels[row * width..][columns.clone()];
                    if let Some(colour) = flat_colour {
                        span.fill(colour);
                        continue;
                    }
                    let texels = &style.tile.texels[texel_rows[row] * TILE_SIDE..][..TILE_SIDE];
                    for (pixel, &column) in span.iter_mut().zip(&texel_columns[columns.clone()]) {
                        *pixel = scale_colour(texels[column], gain);
                    }
                }
                if zoom >= MIN_EDGE_ZOOM {
                    let first_pixel = rows.start * width + columns.start;
                    for (side, stride, length) in
                        [(Side::North, 1, columns.len()), (Side::West, width, rows.len())]
                    {
                        if let Some(shade_edge) = self.choose_edge_shader(cell, side, zoom) {
                            let edge =
                                pixels[first_pixel..].iter_mut().step_by(stride).take(length);
                            edge.for_each(|pixel| *pixel = shade_edge(*pixel));
                        }
                    }
                }
            }
        }
    }

    #[inline]
    fn compute_gain(&self, cell: Cell) -> u32 {
        if self.geometry.get_plan_style(cell).cell_type == CellType::Wall {
            return 256;
        }
        let height = self.get_heights(cell).floor - *self.model.definitions.settings.floor_height;
        (150.0 + 106.0 * height / (height.abs() + 1.5)) as u32
    }

    /// Returns the function that colours the edge on `side` of `cell`, if it is drawn.
    fn choose_edge_shader(&self, cell: Cell, side: Side, zoom: f32) -> Option<fn(u32) -> u32> {
        let cells = [cell, cell.step(side)];
        let types = cells.map(|cell| self.geometry.get_plan_style(cell).cell_type);
        let step = (self.get_heights(cells[0]).floor - self.get_heights(cells[1]).floor).abs();
        Some(match types.map(CellType::is_solid) {
            [true, false] | [false, true] => |_| OUTLINE_COLOUR,
            [false, false] if step > *self.model.content.rules.step_height + 0.001 => {
                |_| LEDGE_COLOUR
            }
            [false, false] if step > 0.0 => |_| STEP_COLOUR,
            _ if zoom < MIN_GRID_ZOOM => return None,
            _ if types[0] == CellType::Outside => |colour: u32| colour.saturating_add(0x0008_0707),
            _ => |colour| scale_colour(colour, 205),
        })
    }
}
