//! The output of the traversal: the visible parts of planes and faces in each group.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};

use super::{
    ray_state::PackedRayState,
    rows::{Coverage, RowIntervals},
};
use crate::{
    grid::Side,
    raycast::{band::LANES, scenery::PlaneMaterial},
};

/// Number of recent fragments that a new fragment may be merged into.
const MERGE_CANDIDATE_COUNT: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum PlaneKind {
    Floor,
    Ceiling,
    /// The top of a wall or of a roofed cell. It receives only ambient light.
    Roof,
    /// The sky behind all surfaces.
    Background,
}

/// A horizontal plane and its material.
#[derive(Clone, Copy, PartialEq)]
pub struct Plane {
    /// The vertical distance from the eye, in cells. It is never negative.
    pub eye_distance: f32,
    pub kind: PlaneKind,
    pub material: PlaneMaterial,
}

/// The visible part of a plane in one group.
pub struct PlaneFragment {
    pub plane: Plane,
    pub group: usize,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FaceKind {
    /// The vertical face of a floor.
    Lower,
    /// A wall, or the vertical face of a ceiling.
    Upper,
    /// A door, grate or push-wall.
    Panel,
}

/// Identifies a vertical face by its cell index, side and kind.
#[derive(Clone, Copy)]
pub struct FaceId(pub u32);

impl FaceId {
    const KIND_SHIFT: u32 = 2;
    /// Set if the face is seen from above a roof, where it receives only ambient light.
    pub const UNLIT_FLAG: u32 = 1 << 4;
    const INDEX_SHIFT: u32 = 5;

    /// Packs one ID per lane. `sides` are discriminants of [`Side`].
    #[inline(always)]
    pub fn pack_lanes<S: Simd>(indices: u32x16<S>, sides: u32x16<S>, kind: FaceKind) -> u32x16<S> {
        indices << Self::INDEX_SHIFT | sides | (kind as u32) << Self::KIND_SHIFT
    }

    pub fn get_cell_index(self) -> u32 {
        self.0 >> Self::INDEX_SHIFT
    }

    pub fn get_side(self) -> Side {
        Side::ALL[self.0 as usize & 3]
    }

    pub fn get_kind(self) -> FaceKind {
        match self.0 >> Self::KIND_SHIFT & 3 {
            0 => FaceKind::Lower,
            1 => FaceKind::Upper,
            _ => FaceKind::Panel,
        }
    }
}

/// One ray hit per lane.
#[derive(Clone, Copy)]
pub struct FaceHits<S: Simd> {
    /// Values of [`FaceId`].
    pub ids: u32x16<S>,
    pub distance: f32x16<S>,
    /// The horizontal texture coordinate.
    pub across: f32x16<S>,
}

/// The visible part of at most one face per column of a group.
pub struct FaceFragment {
    ids: [u32; LANES],
    distance: [f32; LANES],
    across: [f32; LANES],
    pub group: usize,
    pub coverage: Coverage,
}

impl FaceFragment {
    #[inline(always)]
    fn new<S: Simd>(group: usize, coverage: Coverage, hits: FaceHits<S>) -> Self {
        let (distance, across) = (hits.distance.to_array(), hits.across.to_array());
        Self { ids: hits.ids.to_array(), distance, across, group, coverage }
    }

    /// Returns the hits. They are unspecified in lanes that the fragment does not cover.
    #[inline(always)]
    pub fn load_hits<S: Simd>(&self, simd: S) -> FaceHits<S> {
        FaceHits {
            ids: u32x16::simd_from(simd, self.ids),
            distance: f32x16::simd_from(simd, self.distance),
            across: f32x16::simd_from(simd, self.across),
        }
    }
}

/// The fragments of a frame, sorted by group. Each pixel is in exactly one plane or opaque face.
#[derive(Default)]
pub struct Fragments {
    pub(super) planes: Vec<PlaneFragment>,
    pub(super) faces: Vec<FaceFragment>,
    pub(super) grates: Vec<FaceFragment>,
    /// The indices of each group's planes and faces.
    group_ranges: Vec<[Range<usize>; 2]>,
    /// Scratch space of the traversal: the windows above roofs that remain to be traced.
    pub(super) deferred_states: Vec<PackedRayState>,
}

impl Fragments {
    pub fn clear_fragments(&mut self) {
        self.planes.clear();
        self.faces.clear();
        self.grates.clear();
        self.group_ranges.clear();
    }

    /// Assigns all fragments since the previous call to the next group.
    pub(super) fn finish_group(&mut self) {
        let [planes, faces] = self.group_ranges.last().cloned().unwrap_or_default();
        self.group_ranges.push([planes.end..self.planes.len(), faces.end..self.faces.len()]);
    }

    #[inline(always)]
    pub(super) fn get_group(&self, group: usize) -> (&[PlaneFragment], &[FaceFragment]) {
        let [planes, faces] = self.group_ranges[group].clone();
        (&self.planes[planes], &self.faces[faces])
    }

    /// Adds the `rows` of `plane` to the current group. At least one lane must not be empty.
    #[inline(always)]
    pub(super) fn add_plane<S: Simd>(&mut self, plane: Plane, rows: RowIntervals<S>) {
        let (simd, group, coverage) = (rows.top.simd, self.group_ranges.len(), Coverage::new(rows));
        for other in self.planes.iter_mut().rev().take(MERGE_CANDIDATE_COUNT) {
            if other.group == group
                && other.plane == plane
                && other.coverage.touches_bounds(&coverage)
            {
                let other_rows = other.coverage.load_intervals(simd);
                let is_adjacent =
                    rows.top.simd_eq(other_rows.bottom) | rows.bottom.simd_eq(other_rows.top);
                if (rows.get_mask() & other_rows.get_mask() & !is_adjacent).all_false() {
                    return other.coverage.merge_coverage(simd, &coverage);
                }
            }
        }
        self.planes.push(PlaneFragment { plane, group, coverage });
    }

    /// Adds the `rows` of opaque faces to the current group. At least one lane must not be empty.
    #[inline(always)]
    pub(super) fn add_face<S: Simd>(&mut self, hits: FaceHits<S>, rows: RowIntervals<S>) {
        let (simd, group, coverage) = (rows.top.simd, self.group_ranges.len(), Coverage::new(rows));
        let lanes = rows.get_mask();
        for other in self.faces.iter_mut().rev().take(MERGE_CANDIDATE_COUNT) {
            if other.group == group
                && other.coverage.touches_bounds(&coverage)
                && (lanes & other.coverage.load_intervals(simd).get_mask()).all_false()
            {
                let other_hits = other.load_hits(simd);
                other.ids = lanes.select(hits.ids, other_hits.ids).to_array();
                other.distance = lanes.select(hits.distance, other_hits.distance).to_array();
                other.across = lanes.select(hits.across, other_hits.across).to_array();
                return other.coverage.merge_coverage(simd, &coverage);
            }
        }
        self.faces.push(FaceFragment::new(group, coverage, hits));
    }

    /// Adds the `rows` of grates to the current group. At least one lane must not be empty.
    #[inline(always)]
    pub(super) fn add_grate<S: Simd>(&mut self, hits: FaceHits<S>, rows: RowIntervals<S>) {
        self.grates.push(FaceFragment::new(self.group_ranges.len(), Coverage::new(rows), hits));
    }
}
