//! Renders a top-down image of a level, with its route and the checker's diagnostics.

mod actors;
mod annotations;
mod heights;
mod links;
mod map_canvas;
mod terrain;

use glam::IVec2;
use image::RgbaImage;
use map_canvas::{MARGIN, MapCanvas};

use super::CheckResult;
use crate::{
    content::{Content, Difficulty, Level},
    sim::Body,
};

/// Target length in pixels of the map's longer side. The cell size is clamped to
/// [`CELL_SIZE_RANGE`].
const TARGET_MAP_SIZE: i32 = 1600;
const CELL_SIZE_RANGE: (i32, i32) = (2, 48);

/// Renders the initial state of `level` on `difficulty`, with `check_result` marked on the map and
/// listed in a sidebar.
pub(crate) fn render_map(
    level: &Level,
    content: &Content,
    check_result: &CheckResult,
    difficulty: Difficulty,
) -> RgbaImage {
    let map_size = level.size().as_ivec2();
    let cell_size =
        (TARGET_MAP_SIZE / map_size.max_element()).clamp(CELL_SIZE_RANGE.0, CELL_SIZE_RANGE.1);
    let summary = &check_result.summaries[difficulty as usize];
    let sidebar = annotations::Sidebar::new(level, summary, &check_result.report, difficulty);

    let map_pixel_size = map_size * cell_size + MARGIN * 2;
    let mut canvas = MapCanvas::new(
        IVec2::new(
            map_pixel_size.x + annotations::SIDEBAR_WIDTH,
            map_pixel_size.y.max(sidebar.get_height()),
        ),
        cell_size,
    );
    canvas.draw_rulers(map_size);
    terrain::draw_terrain(&mut canvas, level, content, summary);
    let body = level.player.get::<Body>().cloned().unwrap_or_default();
    heights::draw_heights(&mut canvas, &level.terrain, body.get_mobility(&content.rules));
    actors::draw_patrols(&mut canvas, level, difficulty);
    links::draw_links(&mut canvas, level);
    annotations::draw_route(&mut canvas, &summary.route);
    actors::draw_actors(&mut canvas, level, content, difficulty);
    sidebar.draw_sidebar(&mut canvas, map_pixel_size.x);
    canvas.to_image()
}
