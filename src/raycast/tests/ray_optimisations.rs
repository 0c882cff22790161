//! Span interpolation and empty-space skipping must not change the hit of any column.

use glam::{UVec2, Vec2};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::fixtures::{RenderedFrame, TestLevel, build_room_map};
use crate::{
    grid::{Angle, Axis, Cell, Panel, RayWalk, Tile},
    raycast::Renderer,
};

#[test]
fn span_depths_match_per_column_ray_casts() {
    let (mut rng, mut renderer) = (ChaCha8Rng::seed_from_u64(3), Renderer::default());
    for _ in 0..60 {
        let mut level = TestLevel::new_grey(&build_room_map(24));
        for _ in 0..50 {
            let cell = Cell::new(rng.random_range(1..25), rng.random_range(1..25));
            let along = [Axis::X, Axis::Y][rng.random_range(0..2)];
            let progress = rng.random_range(-0.5_f32..1.5).clamp(0.0, 1.0);
            match rng.random_range(0..4) {
                0 => level.terrain.set(cell, Tile::Wall),
                1 => level.terrain.set(cell, Tile::Grate(along)),
                2 => level.terrain.set(cell, Tile::Door(Panel { along, progress })),
                _ => level.terrain.move_block(cell, Vec2::ZERO, along.unit() * progress),
            }
        }
        let camera_position = Vec2::new(rng.random_range(1.0..25.0), rng.random_range(1.0..25.0));
        let scene =
            level.build_scene(camera_position.x, camera_position.y, rng.random_range(0.0..360.0));
        RenderedFrame::render_with_renderer(&mut renderer, &scene, UVec2::new(500, 200));
        let is_mismatch = |&(x, &depth): &(usize, &f32)| {
            let hit = level.terrain.cast(
                camera_position,
                renderer.projection().compute_ray(x),
                f32::MAX,
                |_| {},
            );
            (hit.unwrap().distance - depth).abs() > 0.01
        };
        assert_eq!(
            renderer.depths().iter().enumerate().find(is_mismatch),
            None,
            "camera at {camera_position}"
        );
    }
}

#[test]
fn empty_space_skipping_matches_cell_by_cell_traversal() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let mut terrain = TestLevel::new_grey(&build_room_map(200)).terrain;
    for _ in 0..40 {
        let corner = Cell::new(rng.random_range(1..197), rng.random_range(1..197));
        let pillar = corner.through(Cell::new(corner.x + 3, corner.y + 3));
        pillar.for_each(|cell| terrain.set(cell, Tile::Wall));
        for _ in 0..50 {
            let origin = Vec2::new(rng.random_range(1.0..201.0), rng.random_range(1.0..201.0));
            let direction = Angle(rng.random::<u16>() & 0xff00).direction();
            let mut walk = RayWalk::new(origin, direction);
            while terrain.tile(walk.cell) == Tile::Open {
                walk.cross();
            }
            assert_eq!(terrain.cast(origin, direction, f32::MAX, |_| {}).unwrap().cell, walk.cell);
        }
    }
}
