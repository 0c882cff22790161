//! Partitions each column into fragments, by walking its ray front to back with a clip window.
//!
//! The window holds the rows that no nearer surface covers. Consecutive equal cells emit nothing.
//! When a ray under open sky reaches a roofed opening, its window splits into the rows that pass
//! through the opening and the rows that pass above the roof.

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*, u32x16};

use super::{
    Fragments, Heightmap, UNBOUNDED,
    fragments::{FaceHits, FaceId, FaceKind, Plane, PlaneKind},
    heightmap::{BORDER_FLAG, GeometryPacket, MATERIAL_SET_MASK, PANEL_FLAG, ROOF_FLAG, WALL_FLAG},
    ray_state::RayState,
    rows::{RowIntervals, RowProjector},
    walk::{PacketCrossing, RayConstants},
};
use crate::{
    grid::EYE_HEIGHT,
    raycast::{Projection, Scene, band::LANES, rays::RayPacket, scenery::PlaneMaterial},
};

/// Number of steps after which a ray emits its pending planes and tries to skip its chunk.
const CHUNK_TEST_INTERVAL: u32 = 8;

/// Traverses the heightmap for one group.
pub struct Traversal<'a, S: Simd> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) heightmap: &'a Heightmap,
    pub(super) projection: &'a Projection,
    pub(super) fragments: &'a mut Fragments,
    pub(super) rays: RayConstants<S>,
    /// The factor that converts a distance along each ray to a depth.
    depth_scale: f32x16<S>,
    /// The depth of the farthest surface in each column.
    max_depths: f32x16<S>,
    /// The row below the lowest background pixel.
    background_bottom: f32,
}

impl<'a, S: Simd> Traversal<'a, S> {
    #[inline(always)]
    pub fn new(
        (scene, heightmap): (&'a Scene<'a>, &'a Heightmap),
        projection: &'a Projection,
        (rays, depth_scale): (&RayPacket, f32x16<S>),
        fragments: &'a mut Fragments,
    ) -> Self {
        let simd = depth_scale.simd;
        let rays = RayConstants::new(heightmap, projection.position, rays.get_directions(simd));
        let (max_depths, background_bottom) = (f32x16::splat(simd, 0.0), f32::MIN);
        Self {
            scene,
            heightmap,
            projection,
            fragments,
            rays,
            depth_scale,
            max_depths,
            background_bottom,
        }
    }

    /// Emits the group's fragments. Returns the depth of the farthest surface in each column, and
    /// the row below the lowest background pixel, which is `f32::MIN` if there is none.
    #[inline(always)]
    pub fn trace_group(mut self) -> ([f32; LANES], f32) {
        let zero = self.max_depths;
        let (walk, origin) = self.rays.start_walk(self.heightmap);
        let mut state = RayState {
            walk,
            window: RowIntervals { top: zero, bottom: zero + self.projection.size.y as f32 },
            // A finite ceiling makes a wall around the camera fill the view.
            floor: zero - UNBOUNDED,
            ceiling: zero + UNBOUNDED / 2.0,
            attributes: u32x16::splat(zero.simd, 0),
        };
        let mut first_crossing = Some(origin);
        loop {
            self.trace_window(state, first_crossing.take());
            let Some(packed) = self.fragments.deferred_states.pop() else { break };
            state = RayState::unpack_lanes(zero.simd, &packed);
        }
        self.fragments.finish_group();
        (self.max_depths.to_array(), self.background_bottom)
    }

    /// Traces `state` until every window is empty. `first_crossing` is set if the rays have not
    /// entered their current cells yet.
    #[inline(always)]
    fn trace_window(
        &mut self,
        mut state: RayState<S>,
        mut first_crossing: Option<PacketCrossing<S>>,
    ) {
        let (mut lanes, mut step_count) = (state.window.get_mask(), 0);
        while lanes.any_true() {
            let crossing = match first_crossing.take() {
                Some(crossing) => crossing,
                None => state.walk.cross_line(&self.rays, lanes),
            };
            let cells = self.heightmap.gather_geometry(state.walk.indices);
            let is_unchanged = cells.floor.simd_eq(state.floor)
                & cells.ceiling.simd_eq(state.ceiling)
                & cells.attributes.simd_eq(state.attributes);
            step_count += 1;
            let is_chunk_test_due = step_count == CHUNK_TEST_INTERVAL;
            let entering = if is_chunk_test_due { lanes } else { lanes & !is_unchanged };
            if entering.all_false() {
                continue;
            }
            let projector = self.create_projector(crossing.distance);
            self.enter_cells(&mut state, &cells, (crossing, &projector), entering);
            if is_chunk_test_due {
                let has_skipped = self.skip_chunks(&mut state, &projector);
                step_count = if has_skipped { CHUNK_TEST_INTERVAL - 1 } else { 0 };
            }
            lanes = state.window.get_mask();
        }
    }

    #[inline(always)]
    pub(super) fn create_projector(&self, distance: f32x16<S>) -> RowProjector<S> {
        RowProjector::new(self.projection, distance * self.depth_scale)
    }

    /// Emits the planes that end and the faces that begin where the rays in `lanes` enter `cells`.
    #[inline(always)]
    fn enter_cells(
        &mut self,
        state: &mut RayState<S>,
        cells: &GeometryPacket<S>,
        (crossing, projector): (PacketCrossing<S>, &RowProjector<S>),
        lanes: mask32x16<S>,
    ) {
        self.emit_planes(state, projector, lanes);
        let window = state.window.retain_lanes(lanes);
        let unbounded = f32x16::splat(window.top.simd, UNBOUNDED);
        let floor_row = projector.compute_boundary(cells.floor);
        let ceiling_row = projector.compute_boundary(cells.ceiling);
        // Under a ceiling, a face fills every height.
        let is_under_sky = state.ceiling.simd_eq(unbounded);
        let roof_row = projector.compute_boundary(is_under_sky.select(cells.roof, unbounded));

        let lower_rows = window.clip_below(floor_row);
        let upper_rows = window.clip_below(roof_row).clip_above(ceiling_row);
        if (lower_rows.get_mask() | upper_rows.get_mask()).any_true() {
            let sides = self.rays.compute_sides(crossing)
                | (state.attributes & ROOF_FLAG) >> (ROOF_FLAG / FaceId::UNLIT_FLAG).ilog2();
            let (distance, across) =
                (crossing.distance, state.walk.compute_across(&self.rays, crossing));
            let ids = FaceId::pack_lanes(state.walk.indices, sides, FaceKind::Lower);
            self.emit_face(FaceHits { ids, distance, across }, projector, lower_rows);
            let ids = FaceId::pack_lanes(state.walk.indices, sides, FaceKind::Upper);
            self.emit_face(FaceHits { ids, distance, across }, projector, upper_rows);
        }

        let interior = window.clip_below(ceiling_row).clip_above(floor_row);
        let is_interior = interior.get_mask();
        state.window = interior.select_lanes(lanes, state.window);
        state.floor = lanes.select(cells.floor, state.floor);
        state.ceiling = lanes.select(cells.ceiling, state.ceiling);
        state.attributes = lanes.select(cells.attributes & !PANEL_FLAG, state.attributes);

        let exterior = window.clip_above(roof_row);
        if exterior.get_mask().any_true() {
            let attributes = cells.attributes & !PANEL_FLAG | ROOF_FLAG;
            let (walk, floor) = (state.walk, cells.roof);
            let is_roof_only = exterior.get_mask() & !is_interior;
            state.window = exterior.select_lanes(is_roof_only, state.window);
            state.floor = is_roof_only.select(floor, state.floor);
            state.ceiling = is_roof_only.select(unbounded, state.ceiling);
            state.attributes = is_roof_only.select(attributes, state.attributes);
            let window = exterior.retain_lanes(is_interior);
            if window.get_mask().any_true() {
                let roof_state = RayState { walk, window, floor, ceiling: unbounded, attributes };
                self.fragments.deferred_states.push(roof_state.pack_lanes());
            }
        }
        let panel_lanes = is_interior & (cells.attributes & PANEL_FLAG).simd_ne(0);
        if panel_lanes.any_true() {
            self.emit_panels(state, crossing, panel_lanes);
        }
        if self.scene.scenery.has_sky {
            self.emit_background(state, projector);
        }
    }

    /// Emits the pending floor and ceiling of the rays in `lanes`, up to the depth of `projector`.
    #[inline(always)]
    pub(super) fn emit_planes(
        &mut self,
        state: &mut RayState<S>,
        projector: &RowProjector<S>,
        lanes: mask32x16<S>,
    ) {
        self.emit_plane(state, projector, lanes, true);
        self.emit_plane(state, projector, lanes, false);
    }

    #[inline(always)]
    fn emit_plane(
        &mut self,
        state: &mut RayState<S>,
        projector: &RowProjector<S>,
        lanes: mask32x16<S>,
        is_floor: bool,
    ) {
        let heights = if is_floor { state.floor } else { state.ceiling };
        let (window, boundary) = (state.window, projector.compute_boundary(heights));
        let (rows, remainder) = match is_floor {
            true => (window.clip_below(boundary), window.clip_above(boundary)),
            false => (window.clip_above(boundary), window.clip_below(boundary)),
        };
        let mut pending_lanes = lanes & rows.get_mask();
        if pending_lanes.all_false() {
            return;
        }
        state.window = remainder.select_lanes(pending_lanes, window);
        self.record_depths(projector, pending_lanes);
        // Indexing copies keeps `state` in registers.
        let (lane_heights, lane_attributes) = (heights.to_array(), state.attributes.to_array());
        while let Some(lane) = pending_lanes.to_bitmask().lowest_one() {
            let (height, attributes) =
                (lane_heights[lane as usize], lane_attributes[lane as usize]);
            let plane_lanes =
                pending_lanes & heights.simd_eq(height) & state.attributes.simd_eq(attributes);
            let plane = self.describe_plane(height, attributes, is_floor);
            self.fragments.add_plane(plane, rows.retain_lanes(plane_lanes));
            pending_lanes &= !plane_lanes;
        }
    }

    #[inline(always)]
    fn describe_plane(&self, height: f32, attributes: u32, is_floor: bool) -> Plane {
        let materials =
            &self.scene.scenery.material_sets[(attributes & MATERIAL_SET_MASK) as usize];
        let (kind, material) = match is_floor {
            false => (PlaneKind::Ceiling, materials.ceiling),
            true if attributes & ROOF_FLAG == 0 => (PlaneKind::Floor, materials.floor),
            true if attributes & WALL_FLAG == 0 => (PlaneKind::Roof, materials.roof),
            true => (PlaneKind::Roof, materials.wall_top.unwrap_or(materials.floor)),
        };
        Plane { eye_distance: (height - self.projection.eye_height).abs(), kind, material }
    }

    #[inline(always)]
    pub(super) fn emit_face(
        &mut self,
        hits: FaceHits<S>,
        projector: &RowProjector<S>,
        rows: RowIntervals<S>,
    ) {
        if rows.get_mask().any_true() {
            self.record_depths(projector, rows.get_mask());
            self.fragments.add_face(hits, rows);
        }
    }

    #[inline(always)]
    pub(super) fn record_depths(&mut self, projector: &RowProjector<S>, lanes: mask32x16<S>) {
        let zero = f32x16::splat(projector.depth.simd, 0.0);
        self.max_depths = self.max_depths.max(lanes.select(projector.depth, zero));
    }

    /// Terminates the rays that have left the map, or that pass above every remaining surface.
    #[inline(always)]
    fn emit_background(&mut self, state: &mut RayState<S>, projector: &RowProjector<S>) {
        let max_height = self.heightmap.max_height.max(self.projection.eye_height);
        let skyline_row = projector.compute_boundary(f32x16::splat(state.floor.simd, max_height));
        let is_finished = state.ceiling.simd_eq(UNBOUNDED)
            & state.window.bottom.simd_le(skyline_row)
            | (state.attributes & BORDER_FLAG).simd_ne(0);
        let rows = state.window.retain_lanes(is_finished & state.window.get_mask());
        if rows.get_mask().any_true() {
            let (kind, material) = (PlaneKind::Background, PlaneMaterial::Sky);
            // Fog treats the sky as the ceiling of a flat level.
            self.fragments
                .add_plane(Plane { eye_distance: 1.0 - EYE_HEIGHT, kind, material }, rows);
            self.background_bottom = self.background_bottom.max(rows.bottom.reduce_max());
            state.window = state.window.retain_lanes(!is_finished);
        }
    }

    /// Advances each ray to the end of its chunk if the chunk is uniform or entirely below the
    /// window. Returns whether any ray qualified.
    #[inline(always)]
    fn skip_chunks(&self, state: &mut RayState<S>, projector: &RowProjector<S>) -> bool {
        let location = state.walk.locate_chunks(&self.rays);
        let (max_height, is_uniform) = self.heightmap.gather_chunks(location.chunks);
        let top_row = (projector.compute_boundary(max_height))
            .min(self.create_projector(location.exit_distance).compute_boundary(max_height));
        let is_hidden = state.ceiling.simd_eq(UNBOUNDED) & state.window.bottom.simd_le(top_row);
        let lanes = state.window.get_mask() & (is_hidden | is_uniform.simd_ne(0));
        state.walk.skip_chunks(&self.rays, &location, lanes);
        lanes.any_true()
    }
}
