//! DDA ray traversal of the grid, and intersection with tiles.
//!
//! Distances are multiples of the ray's direction vector: cells for a unit direction, and
//! perpendicular depth for a camera ray.

use glam::{IVec2, Vec2};

use super::{Axis, Block, Cell, Side, Terrain, Tile, occupancy};

/// The entry of a ray into a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    /// The cell entered.
    pub cell: Cell,
    /// The side through which the ray entered.
    pub face: Side,
    /// The distance from the ray's origin.
    pub distance: f32,
}

/// The state of an unbounded DDA traversal of the cells along a ray.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "DDA")]
pub struct RayWalk {
    /// The current cell.
    pub cell: Cell,
    /// The distances from the origin to the next grid line in x and in y.
    pub side_distance: Vec2,
    /// The distance along the ray between consecutive grid lines in x and in y.
    delta_distance: Vec2,
    step: Cell,
}

impl RayWalk {
    /// Starts a traversal in the cell that contains `origin`.
    #[inline]
    pub fn new(origin: Vec2, direction: Vec2) -> Self {
        let cell = Cell::at(origin);
        let cell_offset = origin - cell.corner();
        // Finite, so that a ray along an axis never multiplies zero by infinity.
        let delta_distance = direction.recip().abs().min(Vec2::splat(1e30));
        let is_negative = direction.cmplt(Vec2::ZERO);
        let side_distance =
            Vec2::select(is_negative, cell_offset, 1.0 - cell_offset) * delta_distance;
        let step =
            Cell::new(if is_negative.x { -1 } else { 1 }, if is_negative.y { -1 } else { 1 });
        Self { cell, side_distance, delta_distance, step }
    }

    /// Advances across the nearest grid line and returns the crossing.
    #[inline]
    #[doc(alias = "advance")]
    pub fn cross(&mut self) -> Crossing {
        let Vec2 { x, y } = self.side_distance;
        let (face, distance) = if x < y {
            self.side_distance.x += self.delta_distance.x;
            self.cell.x += self.step.x;
            (if self.step.x > 0 { Side::West } else { Side::East }, x)
        } else {
            self.side_distance.y += self.delta_distance.y;
            self.cell.y += self.step.y;
            (if self.step.y > 0 { Side::North } else { Side::South }, y)
        };
        Crossing { cell: self.cell, face, distance }
    }

    /// Iterates over the crossings up to `max_distance`, inclusive.
    pub fn within(mut self, max_distance: f32) -> impl Iterator<Item = Crossing> {
        std::iter::repeat_with(move || self.cross())
            .take_while(move |crossing| crossing.distance <= max_distance)
    }

    /// Advances across all grid lines nearer than `distance` in one step.
    fn skip_to(&mut self, distance: f32) {
        let line_counts = ((distance - self.side_distance) / self.delta_distance)
            .ceil()
            .as_ivec2()
            .max(IVec2::ZERO);
        self.side_distance += line_counts.as_vec2() * self.delta_distance;
        self.cell.x += line_counts.x * self.step.x;
        self.cell.y += line_counts.y * self.step.y;
    }
}

/// The intersection of a ray with a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The cell that contains the surface.
    pub cell: Cell,
    /// The tile in that cell.
    pub tile: Tile,
    /// The direction of the surface normal.
    pub face: Side,
    /// The distance from the ray's origin.
    pub distance: f32,
    /// The horizontal texture coordinate, from 0 (left) to 1 (right) as seen along the ray.
    #[doc(alias = "texture_u")]
    pub across: f32,
}

impl Terrain {
    /// Returns the first wall, door or push-wall hit within `max_distance`. Calls `on_grate` for
    /// each grate before it, nearest first.
    #[inline]
    #[doc(alias = "raycast")]
    pub fn cast(
        &self,
        origin: Vec2,
        direction: Vec2,
        max_distance: f32,
        mut on_grate: impl FnMut(Hit),
    ) -> Option<Hit> {
        self.trace(origin, direction, max_distance, |_, grate| {
            grate.into_iter().for_each(&mut on_grate)
        })
    }

    /// Like [`Terrain::cast`], but calls `on_pass` for every non-open tile that does not stop the
    /// ray, with the hit if the ray intersected a grate there.
    #[inline(always)]
    pub fn trace(
        &self,
        origin: Vec2,
        direction: Vec2,
        max_distance: f32,
        mut on_pass: impl FnMut(Tile, Option<Hit>),
    ) -> Option<Hit> {
        let ray = Ray { origin, direction };
        let mut traversal = RayWalk::new(origin, direction);
        // The origin may be inside a door cell, so the first cell is also tested.
        let mut entry =
            Crossing { cell: traversal.cell, face: ray.get_entry_face(Axis::X), distance: 0.0 };
        let mut crossing_count = 0;
        while entry.distance <= max_distance {
            let tile = self.tile(entry.cell);
            if !matches!(tile, Tile::Open) {
                match ray.intersect_tile(tile, entry, traversal.side_distance.min_element()) {
                    Some(hit) if hit.distance > max_distance => break,
                    Some(hit) if !matches!(tile, Tile::Grate(_)) => return Some(hit),
                    grate => on_pass(tile, grate),
                }
            }
            crossing_count += 1;
            if crossing_count % occupancy::CHUNK_SIDE == 0 {
                let empty_distance = self
                    .occupancy
                    .compute_empty_distance(origin + direction * entry.distance, direction);
                // The 1% margin absorbs rounding error.
                traversal.skip_to(entry.distance + empty_distance * 0.99);
            }
            entry = traversal.cross();
        }
        None
    }

    /// Intersects a ray with the tile of the cell that it crosses from `entry` to `exit_distance`.
    #[inline]
    pub(crate) fn intersect_cell(
        &self,
        origin: Vec2,
        direction: Vec2,
        entry: Crossing,
        exit_distance: f32,
    ) -> Option<Hit> {
        Ray { origin, direction }.intersect_tile(self.tile(entry.cell), entry, exit_distance)
    }

    /// Returns whether no wall, door or push-wall is between `from` and `to`. Unlike
    /// [`Terrain::is_clear_3d`], it ignores floors and ceilings.
    #[inline]
    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        self.cast(from, to - from, 1.0, |_| {}).is_none()
    }
}

#[derive(Clone, Copy)]
struct Ray {
    origin: Vec2,
    direction: Vec2,
}

impl Ray {
    /// Intersects the ray with `tile` between `entry.distance` and `exit_distance`.
    #[inline]
    fn intersect_tile(self, tile: Tile, entry: Crossing, exit_distance: f32) -> Option<Hit> {
        let cell = entry.cell;
        let intersect_midline = |panel_axis: Axis| {
            let axis = panel_axis.across();
            let distance = axis.of(cell.centre() - self.origin) / axis.of(self.direction);
            (entry.distance..=exit_distance)
                .contains(&distance)
                .then(|| (self.get_entry_face(axis), distance))
        };
        let ((face, distance), corner) = match tile {
            Tile::Open => return None,
            Tile::Wall => ((entry.face, entry.distance), cell.corner()),
            Tile::Grate(panel_axis) => (intersect_midline(panel_axis)?, cell.corner()),
            Tile::Door(panel) => (intersect_midline(panel.along)?, cell.corner()),
            Tile::Block(block) => (
                self.intersect_block(block, entry, exit_distance)?,
                block.square(cell).centre - 0.5,
            ),
        };
        let point = self.origin + self.direction * distance;
        let mut offset = face.axis().across().of(point - corner).clamp(0.0, 1.0);
        if let Tile::Door(panel) = tile {
            if panel.is_open_at(offset) {
                return None;
            }
            offset -= panel.progress;
        }
        let texture_u =
            if matches!(face, Side::West | Side::South) { offset } else { 1.0 - offset };
        Some(Hit { cell, tile, face, distance, across: texture_u })
    }

    fn intersect_block(
        self,
        block: Block,
        entry: Crossing,
        exit_distance: f32,
    ) -> Option<(Side, f32)> {
        let to_centre = block.square(entry.cell).centre - self.origin;
        let inverse_direction = self.direction.recip().clamp(Vec2::splat(-1e30), Vec2::splat(1e30));
        let (low, high) =
            ((to_centre - 0.5) * inverse_direction, (to_centre + 0.5) * inverse_direction);
        let (near, far) = (low.min(high), low.max(high).min_element());
        let axis = if near.x > near.y { Axis::X } else { Axis::Y };
        let distance = near.max_element().max(entry.distance);
        (distance <= far.min(exit_distance)).then(|| (self.get_entry_face(axis), distance))
    }

    /// Returns the face that the ray hits when it crosses a grid line along `axis`.
    #[inline]
    fn get_entry_face(self, axis: Axis) -> Side {
        match (axis, axis.of(self.direction) < 0.0) {
            (Axis::X, false) => Side::West,
            (Axis::X, true) => Side::East,
            (Axis::Y, false) => Side::North,
            (Axis::Y, true) => Side::South,
        }
    }
}
