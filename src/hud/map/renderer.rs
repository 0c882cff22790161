//! Draws the cells and actors of a map.

use std::collections::HashMap;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    MapProjection,
    cell_style::{CellShape, CellStyle, compute_floor_colour},
    markers::{MechanismMarkers, draw_player_arrow},
};
use crate::{
    art::canvas::Canvas,
    colour::Rgb,
    content::{Paint, Structure, get_lock_colour},
    grid::{Cell, Grid, Side, Tile},
    hud::style::{BLOOD, BRASS, INK},
    sim::{Body, Bounty, Exit, Explored, Map, Pickup, Player, Pose, Stage},
    view::Lens,
};

const EXIT_COLOUR: Rgb = Rgb::hex(0x70d8ff);

#[derive(SystemParam)]
pub struct MapRenderer<'w, 's> {
    stage: Res<'w, Stage>,
    map: Res<'w, Map>,
    explored: Res<'w, Explored>,
    lens: Res<'w, Lens>,
    actors: Query<
        'w,
        's,
        (&'static Pose, Option<&'static Body>, Has<Bounty>, Has<Exit>),
        (Without<Player>, Or<(With<Body>, With<Pickup>, With<Exit>)>),
    >,
    mechanisms: MechanismMarkers<'w, 's>,
    colour_cache: Local<'s, HashMap<Paint, Rgb>>,
    /// Generation of the stage that `colour_cache` is valid for.
    cached_stage_generation: Local<'s, Option<u64>>,
}

/// Selects the cells that a map displays.
#[derive(Clone, Copy)]
pub enum MapCoverage {
    Explored,
    All,
}

impl MapRenderer<'_, '_> {
    pub fn draw_map(
        &mut self,
        canvas: &mut Canvas,
        projection: MapProjection,
        coverage: MapCoverage,
    ) {
        let generation = self.stage.get_generation();
        if self.cached_stage_generation.replace(generation) != Some(generation) {
            self.colour_cache.clear();
        }
        self.draw_cells(canvas, projection, coverage);
        for (pose, body, is_enemy, is_exit) in &self.actors {
            if self.is_cell_visible(pose.cell(), coverage) {
                let (colour, width) = match body {
                    _ if is_exit => (EXIT_COLOUR, (projection.zoom - 1).max(3)),
                    _ if is_enemy => (BLOOD, 3),
                    Some(body) if body.fixed => (Rgb::hex(0x8a7458), 2),
                    Some(_) => (Rgb::hex(0x78c868), 3),
                    None => (BRASS, 2),
                };
                let width = if is_exit { width } else { width.max(width * projection.zoom / 10) };
                let corner = projection.to_pixel(pose.position) - width / 2;
                canvas.fill(corner, IVec2::splat(width), colour);
            }
        }
        if let MapCoverage::Explored = coverage {
            self.mechanisms.draw_markers(canvas, projection);
        }
        let camera = self.lens.camera;
        let direction = projection.rotation.rotate(camera.direction);
        draw_player_arrow(canvas, projection.to_pixel(camera.position), direction);
    }

    /// Builds the style of each cell within the canvas, and samples one for each pixel.
    fn draw_cells(
        &mut self,
        canvas: &mut Canvas,
        projection: MapProjection,
        coverage: MapCoverage,
    ) {
        let size = canvas.size();
        let corners = [IVec2::ZERO, size.with_x(0), size.with_y(0), size]
            .map(|pixel| projection.to_position(pixel).floor().as_ivec2());
        let first = corners.into_iter().fold(IVec2::MAX, IVec2::min).max(IVec2::ZERO);
        let end = (corners.into_iter().fold(IVec2::MIN, IVec2::max) + 1)
            .min(self.stage.level.size().as_ivec2());
        let cell_counts = (end - first).max(IVec2::ZERO).as_uvec2();
        let player_floor = self.map.get_floor_height(Cell::at(self.lens.camera.position));
        let styles = Grid::from_fn(cell_counts.x, cell_counts.y, |Cell { x, y }| {
            self.build_style(Cell::new(first.x + x, first.y + y), player_floor, coverage)
        });
        let step = projection.to_map_offset(Vec2::X);
        for (y, row) in (0..).zip(canvas.pixels_mut().chunks_exact_mut(size.x.max(1) as usize)) {
            let row_start = projection.to_position(IVec2::Y * y) - first.as_vec2();
            for (x, pixel) in (0..).zip(row) {
                let position = row_start + step * x as f32;
                let cell = Cell::at(position);
                if let Some(Some(style)) = styles.get(cell) {
                    let colour =
                        style.sample_colour(position - cell.centre(), projection.zoom as f32);
                    *pixel = u32::from_ne_bytes(colour.rgba());
                }
            }
        }
    }

    fn build_style(
        &mut self,
        cell: Cell,
        player_floor: f32,
        coverage: MapCoverage,
    ) -> Option<CellStyle> {
        if !self.is_cell_visible(cell, coverage) {
            return None;
        }
        let tile = self.map.tile(cell);
        if self.is_wall(cell) {
            let home_cell = if let Tile::Block(block) = tile { block.home(cell) } else { cell };
            let colour = self.get_cell_colour(home_cell);
            let edges = Side::ALL.map(|side| {
                let neighbour = cell.step(side);
                (self.is_cell_visible(neighbour, coverage) && !self.is_wall(neighbour))
                    .then(|| colour.mix(Rgb::WHITE, 0.45))
            });
            return Some(CellStyle { fill: colour.mix(INK, 0.7), edges, shape: None });
        }
        let floor = self.map.get_floor_height(cell);
        let fill = compute_floor_colour(floor - player_floor);
        // Each edge from which the floor drops is faint for a step, and bright for a ledge.
        let edges = Side::ALL.map(|side| {
            let drop = floor - self.map.get_floor_height(cell.step(side));
            let is_ledge = drop > *self.stage.content.rules.step_height;
            (drop > 0.0 && !self.is_wall(cell.step(side)))
                .then(|| fill.mix(Rgb::WHITE, if is_ledge { 0.8 } else { 0.15 }))
        });
        let shape = match tile {
            Tile::Open | Tile::Wall => None,
            Tile::Door(panel) => Some(CellShape::Door(panel, self.get_cell_colour(cell))),
            Tile::Grate(along) => Some(CellShape::Grate(along)),
            Tile::Block(block) => Some(CellShape::Block(
                block.square(cell).centre - cell.centre(),
                self.get_cell_colour(block.home(cell)),
            )),
        };
        Some(CellStyle { fill, edges, shape })
    }

    /// Returns whether `cell` is a wall or a push-wall at rest, which must look the same.
    fn is_wall(&self, cell: Cell) -> bool {
        match self.map.tile(cell) {
            Tile::Block(block) => block.square(cell).centre == cell.centre(),
            tile => tile == Tile::Wall,
        }
    }

    fn is_cell_visible(&self, cell: Cell, coverage: MapCoverage) -> bool {
        match coverage {
            MapCoverage::Explored => self.explored.contains(cell),
            MapCoverage::All => {
                self.map.tiles().get(cell).is_some()
                    && !matches!(self.stage.level.kind(cell).structure, Structure::Outside)
            }
        }
    }

    /// Returns the colour of `cell`: a door's lock colour, or the average of a wall's texture.
    fn get_cell_colour(&mut self, cell: Cell) -> Rgb {
        let structure = &self.stage.level.kind(cell).structure;
        if let Structure::Door(door) = structure {
            return get_lock_colour(door.key.as_deref());
        }
        let paint = structure.faces()[0];
        if let Some(&cached_colour) = self.colour_cache.get(paint) {
            return cached_colour;
        }
        let colour = self.stage.level.compute_average_colour(paint, &self.stage.content);
        self.colour_cache.insert(paint.clone(), colour);
        colour
    }
}
