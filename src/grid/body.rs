//! Collision detection and response between bounding boxes and the terrain.

use glam::Vec2;

use super::{Axis, Cell, Terrain, Tile};

/// Maximum length of a movement substep, in cells. It is shorter than any obstacle, which prevents
/// tunnelling.
const MAX_SUBSTEP_LENGTH: f32 = 0.2;
/// Radius in cells of the search for headroom. It may run on every tick for a body that fits
/// nowhere, so it is small.
const HEADROOM_SEARCH_RADIUS: u32 = 4;

/// A square axis-aligned bounding box in the floor plane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "Aabb")]
pub struct Square {
    /// The centre position, in cells.
    pub centre: Vec2,
    /// Half of the side length, in cells.
    #[doc(alias = "half_extent")]
    pub half: f32,
}

impl Square {
    /// Returns the bounding box of `cell`.
    #[doc(alias = "from_cell")]
    pub fn of(cell: Cell) -> Self {
        Self { centre: cell.centre(), half: 0.5 }
    }

    /// Returns whether this box intersects `other`. Touching edges do not intersect.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.centre - other.centre).abs().max_element() < self.half + other.half
    }

    /// Returns whether this box stops another that moves from `from` to `to`. Boxes that already
    /// overlap may always separate.
    #[inline]
    pub(crate) fn blocks_move(self, from: Self, to: Self) -> bool {
        let get_distance_squared = |square: Self| square.centre.distance_squared(self.centre);
        let is_separating =
            self.overlaps(from) && get_distance_squared(to) >= get_distance_squared(from);
        self.overlaps(to) && !is_separating
    }

    /// Iterates over the cells from the box's minimum corner to its maximum corner, inclusive.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let (min, max) = self.get_cell_range();
        min.through(max)
    }

    /// Returns the cells that contain the box's minimum and maximum corners.
    #[inline]
    pub(crate) fn get_cell_range(self) -> (Cell, Cell) {
        (Cell::at(self.centre - self.half), Cell::at(self.centre + self.half))
    }
}

impl Terrain {
    /// Returns whether `body` intersects no wall, door, grate or push-wall.
    #[inline]
    pub fn fits(&self, body: Square) -> bool {
        let fits_in_cell = |cell: Cell| match self.tile(cell) {
            Tile::Open => true,
            Tile::Wall | Tile::Grate(_) => false,
            // A door opens from its minimum coordinate, so only the body's maximum corner needs
            // testing.
            Tile::Door(panel) => {
                panel.is_open_at(panel.along.of(body.centre + body.half - cell.corner()))
            }
            Tile::Block(block) => !block.square(cell).overlaps(body),
        };
        // Nested loops compile to faster code than the flattened iterator of `Square::cells`.
        let (min, max) = body.get_cell_range();
        for y in min.y..max.y.saturating_add(1) {
            for x in min.x..max.x.saturating_add(1) {
                if !fits_in_cell(Cell::new(x, y)) {
                    return false;
                }
            }
        }
        true
    }

    /// Returns the nearest position at which `body` fits, or `body.centre` if there is none.
    #[doc(alias = "depenetrate")]
    pub fn nearest_fit(&self, body: Square) -> Vec2 {
        if self.fits(body) {
            return body.centre;
        }
        let max_radius = 2 * (self.tiles().size().max_element() + 1);
        self.find_nearest_cell(body, max_radius, |cell| self.tile(cell) == Tile::Open)
    }

    /// Returns the nearest position within a few cells at which `body` has `body_height` of
    /// headroom, or `body.centre` if there is none.
    pub(crate) fn find_nearby_headroom(&self, body: Square, body_height: f32) -> Vec2 {
        self.find_nearest_cell(body, HEADROOM_SEARCH_RADIUS, |cell| {
            self.tile(cell) == Tile::Open && self.get_clearance(cell).has_headroom(body_height)
        })
    }

    /// Returns the nearest position at which `body` is entirely in a cell that satisfies
    /// `is_valid`, or `body.centre` if there is none within `max_radius` cells.
    fn find_nearest_cell(
        &self,
        body: Square,
        max_radius: u32,
        is_valid: impl Fn(Cell) -> bool,
    ) -> Vec2 {
        let size = self.tiles().size().as_vec2();
        let origin_cell = Cell::at(body.centre.min(size).max(Vec2::ZERO));
        let max_offset = Vec2::splat((0.499 - body.half).max(0.0));
        let clamp_to_cell =
            |cell: Cell| body.centre.clamp(cell.centre() - max_offset, cell.centre() + max_offset);
        let distance = |point: &Vec2| point.distance_squared(body.centre);
        // The search radius doubles per iteration, so the cost depends on the distance to the
        // result.
        (0..=max_radius.ilog2())
            .find_map(|exponent| {
                let radius = 1 << exponent;
                (Cell::new(origin_cell.x - radius, origin_cell.y - radius))
                    .through(Cell::new(origin_cell.x + radius, origin_cell.y + radius))
                    .filter(|&cell| is_valid(cell))
                    .map(clamp_to_cell)
                    .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            })
            .unwrap_or(body.centre)
    }

    /// Moves `body` by `motion` and returns its final centre. A substep on each axis applies only
    /// if the body still fits and `can_move(from, to)` is true, so the body slides along obstacles.
    #[inline]
    #[doc(alias = "move_and_slide")]
    pub fn slide(
        &self,
        mut body: Square,
        motion: Vec2,
        mut can_move: impl FnMut(Square, Square) -> bool,
    ) -> Vec2 {
        let substep_count = (motion.abs().max_element() / MAX_SUBSTEP_LENGTH) as u16 as u32 + 1;
        let substep = motion / substep_count as f32;
        for _ in 0..substep_count {
            for axis in [Axis::X, Axis::Y] {
                let moved = Square { centre: body.centre + substep * axis.unit(), ..body };
                if moved != body && self.fits(moved) && can_move(body, moved) {
                    body = moved;
                }
            }
        }
        body.centre
    }
}
