//! Camera poses for the rendering benchmark.

use super::BenchmarkCase;
use crate::{
    content::{Level, Pose},
    grid::{Angle, Cell, Pitch, Tile},
    view::Viewpoint,
};

/// Number of poses generated for a level.
const DEFAULT_POSE_COUNT: usize = 48;

/// Returns heading number `index` of a golden-angle sequence, which covers the circle evenly.
pub fn compute_heading(index: usize) -> Angle {
    Angle::from_degrees(index as f32 * 137.5)
}

/// Returns the poses of `case`, or else poses distributed evenly over the floor cells of `level`.
pub fn generate_poses(case: Option<BenchmarkCase>, level: &Level) -> Vec<Viewpoint> {
    if let Some(case) = case {
        return case.build_poses();
    }
    let tiles = level.terrain.tiles().iter();
    let floor_cells: Vec<Cell> =
        tiles.filter(|(_, tile)| **tile == Tile::Open).map(|entry| entry.0).collect();
    let pose = |index: usize| {
        // Offset from the cell's centre, where an actor would fill the view.
        let cell = floor_cells.get(index * floor_cells.len() / DEFAULT_POSE_COUNT);
        let position = cell.map_or(level.start.position, |cell| cell.corner() + 0.25);
        Viewpoint { pose: Pose { position, angle: compute_heading(index) }, pitch: Pitch(0) }
    };
    (0..DEFAULT_POSE_COUNT).map(pose).collect()
}
