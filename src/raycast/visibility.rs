//! Casts the rays of a frame and answers visibility queries from their hits.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec2;

use super::{
    Heightmap, Projection, Scene,
    band::{LANES, get_lane_indices},
    heights::{Fragments, Traversal},
    rays::RayPacket,
    spans::{NEAR_CLIP_DISTANCE, SpanLists},
};

#[derive(Default)]
pub struct Visibility {
    pub projection: Projection,
    /// The visible faces of a flat scene.
    pub spans: SpanLists,
    /// The visible surfaces of a scene with heights.
    pub fragments: Fragments,
    /// One packet per group. The last may include columns past the right edge.
    pub rays: Vec<RayPacket>,
    /// Depth of the farthest surface in each column. Anything deeper is occluded, unless it is seen
    /// against the background.
    pub depths: Vec<[f32; LANES]>,
    /// Maximum depth in each group.
    pub group_max_depths: Vec<f32>,
    /// For each group, the row below its lowest background pixel. It is empty for a flat scene, in
    /// which a wall hides everything behind it.
    pub background_bottoms: Vec<f32>,
    has_background: bool,
    /// Minimum and maximum corner of the bounding box of the visible surfaces.
    pub bounds: [Vec2; 2],
    corrects_fisheye: bool,
}

impl Visibility {
    #[inline(always)]
    pub fn cast_rays<S: Simd>(&mut self, simd: S, scene: &Scene, projection: Projection) {
        (self.projection, self.corrects_fisheye) = (projection, scene.switches.fisheye_correction);
        let group_count = (projection.size.x as usize).div_ceil(LANES);
        self.rays.clear();
        for group in 0..group_count {
            self.rays.push(RayPacket::from_columns(
                &projection,
                get_lane_indices(simd) + (group * LANES) as f32,
            ));
        }

        self.depths.resize(group_count, [0.0; LANES]);
        self.bounds = [projection.position; 2];
        self.background_bottoms.clear();
        match scene.heightmap {
            None => self.trace_spans(simd, scene),
            Some(heightmap) => self.trace_fragments(simd, scene, heightmap),
        }
        self.has_background = self.background_bottoms.iter().any(|&bottom| bottom > 0.0);
        self.group_max_depths.clear();
        for &depths in &self.depths {
            self.group_max_depths.push(f32x16::simd_from(simd, depths).reduce_max());
        }
    }

    #[inline(always)]
    fn trace_spans<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let projection = self.projection;
        self.spans.find_spans(scene.terrain, &projection, self.rays.len() * LANES);
        for span in &self.spans.walls {
            for group in span.get_group_range() {
                let depth = self.compute_depths(group, span.interpolate_hits(simd, group).0);
                let depths = &mut self.depths[group];
                let previous_depths = f32x16::simd_from(simd, *depths);
                *depths =
                    span.compute_lane_mask(simd, group).select(depth, previous_depths).to_array();
            }
            for (x, hit) in span.columns.into_iter().zip(&span.hits) {
                let end = projection.position + projection.compute_ray(x) * hit.distance;
                self.bounds = [self.bounds[0].min(end), self.bounds[1].max(end)];
            }
        }
    }

    #[inline(always)]
    fn trace_fragments<S: Simd>(&mut self, simd: S, scene: &Scene, heightmap: &Heightmap) {
        self.fragments.clear_fragments();
        let (mut min_offsets, mut max_offsets) =
            ([f32x16::splat(simd, 0.0); 2], [f32x16::splat(simd, 0.0); 2]);
        for (group, rays) in self.rays.iter().enumerate() {
            let depth_scale = self.compute_depths(group, f32x16::splat(simd, 1.0));
            let (depths, background_bottom) = Traversal::new(
                (scene, heightmap),
                &self.projection,
                (rays, depth_scale),
                &mut self.fragments,
            )
            .trace_group();
            self.depths[group] = depths;
            self.background_bottoms.push(background_bottom);
            for (axis, direction) in rays.get_directions(simd).into_iter().enumerate() {
                let offset = direction * f32x16::simd_from(simd, depths);
                min_offsets[axis] = min_offsets[axis].min(offset);
                max_offsets[axis] = max_offsets[axis].max(offset);
            }
        }
        self.bounds[0] += Vec2::new(min_offsets[0].reduce_min(), min_offsets[1].reduce_min());
        self.bounds[1] += Vec2::new(max_offsets[0].reduce_max(), max_offsets[1].reduce_max());
    }

    /// Returns whether `fragments`, rather than `spans`, describes the frame.
    #[inline(always)]
    pub fn has_heights(&self) -> bool {
        !self.background_bottoms.is_empty()
    }

    /// Converts the hit `distance` of each column of `group` to the depth used for projection.
    #[inline(always)]
    pub fn compute_depths<S: Simd>(&self, group: usize, distance: f32x16<S>) -> f32x16<S> {
        if self.corrects_fisheye {
            distance
        } else {
            distance * self.rays[group].compute_lengths(distance.simd)
        }
    }

    /// Returns whether the circle of `radius` at `centre` intersects `bounds`, or any
    /// background is visible. A cheap, conservative visibility test.
    #[inline]
    pub fn intersects_circle(&self, centre: Vec2, radius: f32) -> bool {
        self.has_background
            || (centre.max(self.bounds[0]).min(self.bounds[1]) - centre).length_squared()
                <= radius * radius
    }

    /// Returns whether the box from `min_corner` to `max_corner` intersects `bounds`, or any
    /// background is visible. A conservative visibility test.
    #[inline]
    pub fn intersects_box(&self, [min_corner, max_corner]: [Vec2; 2]) -> bool {
        self.has_background
            || min_corner.cmple(self.bounds[1]).all() && max_corner.cmpge(self.bounds[0]).all()
    }

    /// Tests the cylinder of `radius` at `centre` that ends at the height `top` against the frustum
    /// and the depths. Returns false only if it is entirely invisible.
    #[inline]
    pub fn is_potentially_visible(&self, centre: Vec2, radius: f32, top: f32) -> bool {
        let Vec2 { x, y: depth } = self.projection.to_view_space(centre);
        let (near, far) = ((depth - radius).max(NEAR_CLIP_DISTANCE / 2.0), depth + radius);
        let left = Vec2::new(x - radius, if x > radius { far } else { near });
        let right = Vec2::new(x + radius, if x < -radius { far } else { near });
        let column_range =
            self.projection.project_point(left, 0.0).x..self.projection.project_point(right, 0.0).x;
        let top_depth = if top > self.projection.eye_height { near } else { far };
        let top_row = self.projection.project_point(Vec2::new(0.0, top_depth), top).y;
        far > 0.0 && self.is_depth_visible(self.get_group_range(column_range), near, top_row)
    }

    /// Returns the on-screen groups that overlap `column_range`, which is in pixels.
    #[inline]
    pub fn get_group_range(&self, column_range: Range<f32>) -> Range<usize> {
        let end = ((column_range.end / LANES as f32 + 1.0) as u32 as usize)
            .min(self.group_max_depths.len());
        ((column_range.start / LANES as f32) as u32 as usize).min(end)..end
    }

    /// Returns whether, in `groups`, any surface is deeper than `depth` or any background pixel is
    /// below `top_row`.
    #[inline]
    pub fn is_depth_visible(&self, groups: Range<usize>, depth: f32, top_row: f32) -> bool {
        self.group_max_depths[groups.clone()].iter().any(|&max_depth| max_depth > depth)
            || self.has_background
                && self.background_bottoms[groups].iter().any(|&bottom| bottom > top_row)
    }
}
