//! Floor and ceiling heights, and the directed test of whether a body can move between two cells.

use std::collections::VecDeque;

use super::{Cell, Grid, Square, Terrain, Tile};

/// Height of the player's eye above the floor, in cells.
pub const EYE_HEIGHT: f32 = 0.5;

/// Tolerance of height comparisons, in cells. It absorbs the rounding of values such as 0.1.
pub(crate) const HEIGHT_TOLERANCE: f32 = 1.0 / 4096.0;

/// Number of height changes that [`Terrain::iter_height_changes`] can report.
const MAX_LOGGED_CHANGES: usize = 4096;

/// A vertical interval between a floor and a ceiling, as absolute heights in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heights {
    /// The floor height.
    pub floor: f32,
    /// The ceiling height.
    pub ceiling: f32,
}

impl Heights {
    /// The heights of every cell of a flat level.
    pub const FLAT: Self = Self { floor: 0.0, ceiling: 1.0 };

    /// Returns the higher floor and the lower ceiling of `self` and `other`.
    #[inline]
    pub fn intersect(self, other: Self) -> Self {
        Self { floor: self.floor.max(other.floor), ceiling: self.ceiling.min(other.ceiling) }
    }

    /// Returns whether a body of `body_height` fits between the floor and the ceiling.
    #[inline]
    pub fn has_headroom(self, body_height: f32) -> bool {
        self.floor + body_height <= self.ceiling + HEIGHT_TOLERANCE
    }
}

impl Default for Heights {
    fn default() -> Self {
        Self::FLAT
    }
}

/// The properties of a body that determine which cells it can enter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mobility {
    /// The headroom that the body needs, in cells.
    pub height: f32,
    /// The maximum rise of one step, in cells. It is infinite for a flying body.
    pub step_height: f32,
}

impl Mobility {
    /// Returns whether a body whose bottom is at `elevation` can move horizontally into
    /// `clearance`, stepping up if necessary. Any drop is allowed.
    #[inline]
    pub fn can_enter(self, elevation: f32, clearance: Heights) -> bool {
        clearance.floor <= elevation + self.step_height + HEIGHT_TOLERANCE
            && Heights { floor: clearance.floor.max(elevation), ..clearance }
                .has_headroom(self.height)
    }
}

/// The vertical geometry of a [`Terrain`].
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct HeightField {
    /// Empty while every cell is [`Heights::FLAT`].
    heights: Grid<Heights>,
    is_sky: Grid<bool>,
    revision: u64,
    /// The cell of each recent revision, oldest first.
    change_log: VecDeque<Cell>,
}

impl Terrain {
    /// Returns this terrain with no solid ceiling in the cells for which `is_sky` is true.
    pub fn with_sky(mut self, is_sky: Grid<bool>) -> Self {
        self.height_field.is_sky = is_sky;
        self
    }

    /// Returns this terrain with `heights`, which must have its size and no floor above a ceiling.
    pub(crate) fn with_heights(mut self, heights: Grid<Heights>) -> Self {
        self.height_field.heights = heights;
        self
    }

    /// Returns whether any cell has had heights other than [`Heights::FLAT`].
    #[inline]
    pub fn has_heights(&self) -> bool {
        self.height_field.heights.width() > 0
    }

    /// Returns the floor and ceiling of `cell` as they are drawn, or [`Heights::FLAT`] if it is
    /// out of bounds.
    #[inline]
    pub fn get_heights(&self, cell: Cell) -> Heights {
        self.height_field.heights.get(cell).copied().unwrap_or(Heights::FLAT)
    }

    /// Returns the floor height of `cell`.
    #[inline]
    pub fn get_floor_height(&self, cell: Cell) -> f32 {
        self.get_heights(cell).floor
    }

    /// Returns whether the ceiling of `cell` is sky.
    #[inline]
    pub fn is_sky(&self, cell: Cell) -> bool {
        self.height_field.is_sky.get(cell) == Some(&true)
    }

    /// Sets the heights of `cell`, raising the ceiling to the floor if it is lower. Does nothing if
    /// `cell` is out of bounds.
    ///
    /// Snapshots do not store terrain. A rule that moves a floor keeps the height in its own
    /// registered state and calls this on every tick.
    pub fn set_heights(&mut self, cell: Cell, heights: Heights) {
        let heights = Heights { ceiling: heights.ceiling.max(heights.floor), ..heights };
        if self.tiles().get(cell).is_none() || self.get_heights(cell) == heights {
            return;
        }
        self.allocate_heights();
        self.height_field.heights[cell] = heights;
        self.height_field.revision += 1;
        let change_log = &mut self.height_field.change_log;
        if change_log.len() == MAX_LOGGED_CHANGES {
            change_log.pop_front();
        }
        change_log.push_back(cell);
    }

    /// Makes [`Terrain::has_heights`] true without changing any cell.
    pub(crate) fn allocate_heights(&mut self) {
        if !self.has_heights() {
            self.height_field.heights = self.tiles().map(|_| Heights::FLAT);
        }
    }

    /// Iterates over the cells whose heights have changed since `revision`, possibly with repeats.
    /// Returns `None` if there have been too many changes.
    pub(crate) fn iter_height_changes(&self, revision: u64) -> Option<impl Iterator<Item = Cell>> {
        let HeightField { change_log, revision: latest_revision, .. } = &self.height_field;
        let change_count = usize::try_from(latest_revision.checked_sub(revision)?).ok()?;
        Some(change_log.range(change_log.len().checked_sub(change_count)?..).copied())
    }

    /// Returns a counter that is incremented whenever the heights of a cell change.
    pub fn get_heights_revision(&self) -> u64 {
        self.height_field.revision
    }

    /// Returns the interval of `cell` that bodies and rays can occupy. Under sky, its ceiling is
    /// infinite.
    #[inline]
    pub fn get_clearance(&self, cell: Cell) -> Heights {
        let heights = self.get_heights(cell);
        if self.is_sky(cell) { Heights { ceiling: f32::INFINITY, ..heights } } else { heights }
    }

    /// Returns the highest floor and the lowest solid ceiling of the cells that `body` overlaps.
    #[inline]
    pub fn get_clearance_under(&self, body: Square) -> Heights {
        let (min, max) = body.get_cell_range();
        let mut clearance = Heights { floor: f32::NEG_INFINITY, ceiling: f32::INFINITY };
        for y in min.y..max.y.saturating_add(1) {
            for x in min.x..max.x.saturating_add(1) {
                clearance = clearance.intersect(self.get_clearance(Cell::new(x, y)));
            }
        }
        clearance
    }

    /// Returns whether a body can move from `from` to the adjacent cell `to`. The relation is
    /// directed, because a body can drop further than it can climb. A door counts as open.
    #[inline]
    pub fn can_traverse(&self, from: Cell, to: Cell, body: Mobility) -> bool {
        matches!(self.tile(to), Tile::Open | Tile::Door(_))
            && self.can_cross_heights(from, to, body)
    }

    /// Like [`Terrain::can_traverse`], but ignores the tile in `to`.
    #[inline]
    pub fn can_cross_heights(&self, from: Cell, to: Cell, body: Mobility) -> bool {
        let origin = self.get_clearance(from);
        body.can_enter(origin.floor, origin.intersect(self.get_clearance(to)))
    }

    /// Returns whether a body can move from `from` to the adjacent cell `to` and back.
    #[inline]
    pub fn can_traverse_both_ways(&self, from: Cell, to: Cell, body: Mobility) -> bool {
        self.can_traverse(from, to, body) && self.can_cross_heights(to, from, body)
    }

    /// Returns whether the push-wall that started in `home` can slide into `next`.
    pub fn can_push_into(&self, home: Cell, next: Cell) -> bool {
        self.tile(next) == Tile::Open && self.get_floor_height(next) <= self.get_floor_height(home)
    }

    /// Returns whether sound propagates from `from` to the adjacent cell `to`.
    pub fn can_carry_sound(&self, from: Cell, to: Cell) -> bool {
        let opening = self.get_clearance(from).intersect(self.get_clearance(to));
        self.tile(to).carries_sound() && opening.floor < opening.ceiling
    }
}
