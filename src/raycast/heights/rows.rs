//! Intervals of screen rows, one for each column of a group.

use std::range::Range;

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*};

use crate::raycast::{
    Projection,
    band::{LANES, ROWS},
};

/// The `top` of an empty interval in a [`Coverage`]. Its `bottom` is the negation.
const EMPTY_TOP: f32 = 1e6;

/// The rows from `top` up to but excluding `bottom` in each lane. Both are integers, so adjacent
/// intervals neither overlap nor leave a gap.
#[derive(Clone, Copy)]
pub struct RowIntervals<S: Simd> {
    pub top: f32x16<S>,
    pub bottom: f32x16<S>,
}

impl<S: Simd> RowIntervals<S> {
    /// Returns the lanes whose interval is not empty.
    #[inline(always)]
    pub fn get_mask(self) -> mask32x16<S> {
        self.top.simd_lt(self.bottom)
    }

    /// Returns the lanes whose interval contains `row`.
    #[inline(always)]
    pub fn contains_row(self, row: f32) -> mask32x16<S> {
        self.top.simd_le(row) & self.bottom.simd_gt(row)
    }

    /// Returns the rows above `boundary`.
    #[inline(always)]
    pub fn clip_above(self, boundary: f32x16<S>) -> Self {
        Self { top: self.top, bottom: self.bottom.min(boundary) }
    }

    /// Returns the rows at and below `boundary`.
    #[inline(always)]
    pub fn clip_below(self, boundary: f32x16<S>) -> Self {
        Self { top: self.top.max(boundary), bottom: self.bottom }
    }

    /// Empties the lanes outside `mask`.
    #[inline(always)]
    pub fn retain_lanes(self, mask: mask32x16<S>) -> Self {
        let empty = f32x16::splat(self.top.simd, EMPTY_TOP);
        Self { top: mask.select(self.top, empty), bottom: mask.select(self.bottom, -empty) }
    }

    /// Returns `self` in the lanes of `mask`, and `other` in the remaining lanes.
    #[inline(always)]
    pub fn select_lanes(self, mask: mask32x16<S>, other: Self) -> Self {
        Self {
            top: mask.select(self.top, other.top),
            bottom: mask.select(self.bottom, other.bottom),
        }
    }
}

/// Projects heights to rows, at one depth per lane.
#[derive(Clone, Copy)]
pub struct RowProjector<S: Simd> {
    pub depth: f32x16<S>,
    pub rows_per_cell: f32x16<S>,
    eye_height: f32,
    horizon: f32,
}

impl<S: Simd> RowProjector<S> {
    /// Minimum depth. It keeps the rows of an unbounded height finite.
    const MIN_DEPTH: f32 = 1e-6;

    #[inline(always)]
    pub fn new(projection: &Projection, depth: f32x16<S>) -> Self {
        let rows_per_cell =
            f32x16::splat(depth.simd, projection.focal_length.y) / depth.max(Self::MIN_DEPTH);
        let (eye_height, horizon) = (projection.eye_height, projection.horizon as f32);
        Self { depth, rows_per_cell, eye_height, horizon }
    }

    /// Returns the screen y of `height`.
    #[inline(always)]
    pub fn project_height(&self, height: f32x16<S>) -> f32x16<S> {
        (-height + self.eye_height) * self.rows_per_cell + self.horizon
    }

    /// Returns the first row whose centre is at or below `height`.
    #[inline(always)]
    pub fn compute_boundary(&self, height: f32x16<S>) -> f32x16<S> {
        (self.project_height(height) - 0.5).ceil()
    }

    /// Returns the height at screen `y`.
    #[inline(always)]
    pub fn unproject_row(&self, y: f32x16<S>) -> f32x16<S> {
        (-y + self.horizon) / self.rows_per_cell + self.eye_height
    }
}

/// The stored form of [`RowIntervals`] of which at least one is not empty.
#[derive(Clone, Copy)]
pub struct Coverage {
    top: [f32; LANES],
    bottom: [f32; LANES],
    /// The rows that any lane covers.
    pub bounds: Range<i32>,
    /// The rows that every lane covers.
    full_rows: Range<i32>,
}

impl Coverage {
    /// Stores `intervals`, at least one of which must not be empty.
    #[inline(always)]
    pub fn new<S: Simd>(intervals: RowIntervals<S>) -> Self {
        let RowIntervals { top, bottom } = intervals.retain_lanes(intervals.get_mask());
        Self {
            top: top.to_array(),
            bottom: bottom.to_array(),
            bounds: (top.reduce_min() as i32..bottom.reduce_max() as i32).into(),
            full_rows: (top.reduce_max() as i32..bottom.reduce_min() as i32).into(),
        }
    }

    #[inline(always)]
    pub fn load_intervals<S: Simd>(&self, simd: S) -> RowIntervals<S> {
        let (top, bottom) =
            (f32x16::simd_from(simd, self.top), f32x16::simd_from(simd, self.bottom));
        RowIntervals { top, bottom }
    }

    /// Returns whether the bounds of `self` and `other` overlap or are adjacent.
    #[inline(always)]
    pub fn touches_bounds(&self, other: &Self) -> bool {
        self.bounds.start <= other.bounds.end && other.bounds.start <= self.bounds.end
    }

    /// Adds `other`, which must be empty or adjacent in each lane that `self` covers.
    #[inline(always)]
    pub fn merge_coverage<S: Simd>(&mut self, simd: S, other: &Self) {
        let (own, other) = (self.load_intervals(simd), other.load_intervals(simd));
        *self = Self::new(RowIntervals {
            top: own.top.min(other.top),
            bottom: own.bottom.max(other.bottom),
        });
    }

    /// Returns the rows within `bounds` of the band at `first_row`, counted from its top.
    #[inline(always)]
    pub fn get_band_rows(&self, first_row: i32) -> std::ops::Range<usize> {
        let to_band_row = |row: i32| (row - first_row).clamp(0, ROWS as i32) as usize;
        to_band_row(self.bounds.start)..to_band_row(self.bounds.end)
    }

    /// Returns whether every lane covers the band at `first_row`.
    #[inline(always)]
    pub fn covers_band(&self, first_row: i32) -> bool {
        self.full_rows.start <= first_row && first_row + ROWS as i32 <= self.full_rows.end
    }
}
