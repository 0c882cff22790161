//! Partitions the view into spans: runs of columns that show the same face.
//!
//! If two rays hit the same face, so does every ray between them, because any occluder lies in a
//! cell that one of the two crosses. Each face therefore needs only a few rays, regardless of its
//! width in columns.

use std::{mem, ops::Range};

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*};

use super::{
    Projection,
    band::{LANES, get_lane_indices},
};
use crate::grid::{Hit, Side, Terrain, Tile};

/// Minimum draw distance in cells. Keeps projected sizes within `f32` precision.
pub const NEAR_CLIP_DISTANCE: f32 = 1.0 / 256.0;
/// Maximum number of overlapping grates in one column.
const MAX_GRATE_LAYERS: usize = 32;

/// Adjacent columns whose rays hit the same face.
pub struct Span {
    /// Indices of the first and last column, inclusive.
    pub columns: [usize; 2],
    /// Ray hits of the first and last column.
    pub hits: [Hit; 2],
}

impl Span {
    /// Returns the range of column groups that overlap the span.
    #[inline]
    pub fn get_group_range(&self) -> Range<usize> {
        self.columns[0] / LANES..self.columns[1] / LANES + 1
    }

    /// Returns the mask of the lanes of `group` that lie in the span.
    #[inline(always)]
    pub fn compute_lane_mask<S: Simd>(&self, simd: S, group: usize) -> mask32x16<S> {
        let offsets = self.compute_column_offsets(simd, group);
        offsets.simd_ge(0.0) & offsets.simd_le(self.get_width())
    }

    /// Returns the [`Hit::distance`] and [`Hit::across`] of each column of `group`, by
    /// perspective-correct interpolation between the span's two hits.
    #[inline(always)]
    pub fn interpolate_hits<S: Simd>(&self, simd: S, group: usize) -> (f32x16<S>, f32x16<S>) {
        let [left, right] = &self.hits;
        let (left_distance, right_distance) =
            (left.distance.max(NEAR_CLIP_DISTANCE), right.distance.max(NEAR_CLIP_DISTANCE));
        let offsets = self.compute_column_offsets(simd, group);
        let right_weight = offsets * left_distance;
        let fraction =
            right_weight / (right_weight + (-offsets + self.get_width().max(1.0)) * right_distance);
        (
            fraction * (right_distance - left_distance) + left_distance,
            fraction * (right.across - left.across) + left.across,
        )
    }

    #[inline(always)]
    fn compute_column_offsets<S: Simd>(&self, simd: S, group: usize) -> f32x16<S> {
        get_lane_indices(simd) + ((group * LANES) as i32 - self.columns[0] as i32) as f32
    }

    #[inline(always)]
    fn get_width(&self) -> f32 {
        (self.columns[1] - self.columns[0]) as i32 as f32
    }
}

/// All spans of a view. Each list is sorted from left to right.
#[derive(Default)]
pub struct SpanLists {
    /// Spans of opaque faces: walls, doors and push-walls. Every column is in exactly one.
    pub walls: Vec<Span>,
    /// Grate spans by layer, nearest layer first.
    pub grates: Vec<Vec<Span>>,
    probes: [ColumnHits; 3],
}

impl SpanLists {
    pub fn find_spans(&mut self, terrain: &Terrain, projection: &Projection, width: usize) {
        self.walls.clear();
        self.grates.iter_mut().for_each(Vec::clear);
        let [first, last, candidate] = &mut self.probes;
        let mut x = 0;
        while x < width {
            first.cast_ray(terrain, projection, x);
            // Binary search for the span's last column in `end..=limit`. It is `limit` unless the
            // face is occluded.
            let (mut end, mut limit) = (x, first.find_last_column(projection).clamp(x, width - 1));
            let mut candidate_column = limit;
            while end < limit {
                candidate.cast_ray(terrain, projection, candidate_column);
                if candidate.has_same_faces(first) {
                    end = candidate_column;
                    mem::swap(last, candidate);
                } else {
                    limit = candidate_column - 1;
                }
                candidate_column = (end + limit).div_ceil(2);
            }

            let last = if end == x { &*first } else { &*last };
            let mut spans = (first.hits.iter().zip(&last.hits))
                .map(|(&left, &right)| Span { columns: [x, end], hits: [left, right] });
            self.walls.extend(spans.next_back());
            if self.grates.len() < spans.len() {
                self.grates.resize_with(spans.len(), Vec::new);
            }
            self.grates.iter_mut().zip(spans).for_each(|(layer, span)| layer.push(span));
            x = end + 1;
        }
    }
}

/// The hits of one column's ray.
#[derive(Default)]
struct ColumnHits {
    /// The grate hits, nearest first, followed by the opaque hit.
    hits: Vec<Hit>,
    /// Whether the hits are invalid for adjacent columns: the ray passed a possible occluder that
    /// fits between two rays, or hit a face nearer than `NEAR_CLIP_DISTANCE`.
    is_isolated: bool,
}

impl ColumnHits {
    fn cast_ray(&mut self, terrain: &Terrain, projection: &Projection, x: usize) {
        self.hits.clear();
        self.is_isolated = false;
        let wall = terrain.trace(
            projection.position,
            projection.compute_ray(x),
            f32::MAX,
            |tile, grate| match grate {
                Some(grate) if self.hits.len() < MAX_GRATE_LAYERS => self.hits.push(grate),
                Some(_) => {}
                None => {
                    self.is_isolated |= !matches!(tile, Tile::Door(panel) if panel.is_open_at(1.0))
                }
            },
        );
        self.hits.push(wall.expect("an unbounded ray must hit: out-of-bounds cells are walls"));
        self.is_isolated |= self.hits[0].distance < NEAR_CLIP_DISTANCE;
    }

    fn has_same_faces(&self, other: &Self) -> bool {
        let face = |hit: &Hit| (hit.cell, hit.face);
        !self.is_isolated && self.hits.iter().map(face).eq(other.hits.iter().map(face))
    }

    /// Returns the index of the last column that can show the same faces.
    fn find_last_column(&self, projection: &Projection) -> usize {
        let find_edge_column = |hit: &Hit| {
            let Hit { cell, face, tile, .. } = *hit;
            let normal = face.direction();
            let right = Side::ALL[(face as usize + 3) % 4].direction();
            let face_centre = match tile {
                Tile::Wall => cell.centre() + normal * 0.5,
                Tile::Block(block) => block.square(cell).centre + normal * 0.5,
                _ => cell.centre(),
            };
            let corner = projection.to_view_space(face_centre + right * 0.5);
            if corner.y > 0.0 {
                (projection.project_point(corner, 0.0).x - 0.5) as u32
            } else {
                u32::MAX
            }
        };
        if self.is_isolated {
            0
        } else {
            self.hits.iter().map(find_edge_column).min().unwrap_or(0) as usize
        }
    }
}
