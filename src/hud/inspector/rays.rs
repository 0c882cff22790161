//! The inspector's map: the fan of rays, and the centre ray one crossing at a time.

use bevy::prelude::*;

use super::StatRow;
use crate::{
    art::canvas::{Canvas, Type},
    colour::Rgb,
    grid::{Cell, Hit, RayWalk, Terrain},
    hud::{
        map::{MapCoverage, MapProjection, MapRenderer},
        style::{BRASS, DIM, PLAIN},
    },
    raycast::{Camera, Renderer},
};

/// Number of rays in the fan.
const FAN_RAY_COUNT: usize = 24;
const FAN_COLOUR: Rgb = Rgb::hex(0x7a6a3c);
/// The colours of the side distances in x and in y.
const SIDE_DISTANCE_COLOURS: [Rgb; 2] = [Rgb::hex(0xff7060), Rgb::hex(0x60d0ff)];

/// The ray through the middle of the view.
pub struct CentreRay {
    camera: Camera,
    hit: Hit,
    /// Grid traversal state at the origin and after each crossing.
    traversal_states: Vec<RayWalk>,
}

impl CentreRay {
    pub fn cast_ray(terrain: &Terrain, &camera: &Camera) -> Self {
        let Camera { position, direction, .. } = camera;
        let hit = terrain.cast(position, direction, f32::MAX, |_| {});
        let hit = hit.expect("an unbounded ray must hit: out-of-bounds cells are walls");
        let start = RayWalk::new(position, direction);
        let traversal_states = std::iter::successors(Some(start), |&(mut walk)| {
            (walk.cell != hit.cell && walk.cross().distance <= hit.distance + 0.01).then_some(walk)
        });
        Self { camera, hit, traversal_states: traversal_states.collect() }
    }

    /// Returns the number of grid lines that the ray crosses.
    pub fn count_crossings(&self) -> usize {
        self.traversal_states.len() - 1
    }

    /// Returns the distance along the ray after `crossing_count` crossings.
    fn get_distance(&self, crossing_count: usize) -> f32 {
        match crossing_count {
            _ if crossing_count == self.count_crossings() => self.hit.distance,
            0 => 0.0,
            _ => self.traversal_states[crossing_count - 1].side_distance.min_element(),
        }
    }

    fn get_point(&self, distance: f32) -> Vec2 {
        self.camera.position + self.camera.direction * distance
    }

    pub fn build_stat_rows(&self, crossing_count: usize) -> [StatRow; 6] {
        let RayWalk { cell, side_distance, .. } = self.traversal_states[crossing_count];
        let format_side_distance = |axis: usize| match side_distance[axis] {
            ..1e4 => format!("{:.2}", side_distance[axis]),
            _ => "never".to_owned(),
        };
        let next_step = match side_distance.x < side_distance.y {
            _ if crossing_count == self.count_crossings() => {
                format!("hit {}", self.hit.face.name())
            }
            true => "cross x".to_owned(),
            false => "cross y".to_owned(),
        };
        [
            ("Crossing", format!("{crossing_count} of {}", self.count_crossings()), PLAIN),
            ("Cell", format!("{}, {}", cell.x, cell.y), PLAIN),
            ("Distance", format!("{:.2}", self.get_distance(crossing_count)), PLAIN),
            ("Side x", format_side_distance(0), Type::new(SIDE_DISTANCE_COLOURS[0])),
            ("Side y", format_side_distance(1), Type::new(SIDE_DISTANCE_COLOURS[1])),
            ("Then", next_step, PLAIN),
        ]
    }

    /// Draws the surrounding map, the rays of `renderer`'s last frame, and the centre ray's first
    /// `crossing_count` crossings.
    pub fn draw_map(
        &self,
        canvas: &mut Canvas,
        map_renderer: &mut MapRenderer,
        renderer: &Renderer,
        crossing_count: usize,
    ) {
        let canvas_size = canvas.size().x as f32;
        let zoom = ((canvas_size / (self.hit.distance + 3.0)) as i32).clamp(6, 16);
        // The whole ray is shown if it fits, and otherwise the map follows its tip.
        let visible_radius = canvas_size / zoom as f32 / 2.0 - 1.5;
        let tip_distance = self.get_distance(crossing_count);
        let centre = self.get_point(
            (self.hit.distance / 2.0)
                .clamp(tip_distance - visible_radius, tip_distance + visible_radius),
        );
        let map_projection = MapProjection::new(canvas.size() / 2, centre, zoom, Vec2::X);
        map_renderer.draw_map(canvas, map_projection, MapCoverage::All);
        let to_pixel = |position| map_projection.to_pixel(position);
        let camera_pixel = to_pixel(self.camera.position);

        let (projection, depths) = (renderer.projection(), renderer.depths());
        for x in
            (0..FAN_RAY_COUNT).map(|ray| ray * depths.len().saturating_sub(1) / (FAN_RAY_COUNT - 1))
        {
            let Some(&depth) = depths.get(x) else { break };
            canvas.line(
                camera_pixel,
                to_pixel(projection.position + projection.compute_ray(x) * depth),
                FAN_COLOUR,
            );
        }
        let mut draw_outline = |cell: Cell, colour| {
            canvas.bevel(to_pixel(cell.corner()), IVec2::splat(zoom + 1), colour, colour);
        };
        self.traversal_states[..crossing_count]
            .iter()
            .for_each(|walk| draw_outline(walk.cell, DIM));
        let walk = self.traversal_states[crossing_count];
        draw_outline(walk.cell, BRASS);
        canvas.line(camera_pixel, to_pixel(self.get_point(tip_distance)), PLAIN.colour);
        for (axis, colour) in SIDE_DISTANCE_COLOURS.into_iter().enumerate() {
            if walk.side_distance[axis] < tip_distance + canvas_size {
                canvas.fill(
                    to_pixel(self.get_point(walk.side_distance[axis])) - 1,
                    IVec2::splat(3),
                    colour,
                );
            }
        }
    }
}
