//! The part of the traversal that handles doors, grates and push-walls.

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*};
use glam::Vec2;

use super::{
    Traversal, UNBOUNDED,
    fragments::{FaceHits, FaceId, FaceKind},
    heightmap::{ROOF_FLAG, WALL_FLAG},
    ray_state::RayState,
    walk::PacketCrossing,
};
use crate::{
    grid::{Crossing, Side, Tile},
    raycast::band::LANES,
};

impl<S: Simd> Traversal<'_, S> {
    /// Emits the panels that the rays in `lanes` hit in the cells that they entered at `crossing`.
    /// A panel extends from the floor to the ceiling, or to its own top under sky.
    #[inline(always)]
    pub(super) fn emit_panels(
        &mut self,
        state: &mut RayState<S>,
        crossing: PacketCrossing<S>,
        lanes: mask32x16<S>,
    ) {
        let (simd, origin) = (state.floor.simd, self.projection.position);
        let (terrain, scenery) = (self.scene.terrain, self.scene.scenery);
        let exit_distance = state.walk.compute_exit(&self.rays).distance;
        let (mut distance, mut far_distance) = (crossing.distance, crossing.distance);
        let (mut sides, mut across) = (self.rays.compute_sides(crossing), f32x16::splat(simd, 0.0));
        let (mut top, mut top_attributes) = (state.ceiling, state.attributes);
        let (lane_bits, mut opaque_bits, mut grate_bits) = (lanes.to_bitmask(), 0, 0);
        // Indexing copies keeps `state` in registers.
        let indices = state.walk.indices.to_array();
        let [x, y] = [self.rays.directions[0].to_array(), self.rays.directions[1].to_array()];
        for lane in (0..LANES).filter(|lane| lane_bits >> lane & 1 == 1) {
            let cell = self.heightmap.get_cell(indices[lane]);
            let direction = Vec2::new(x[lane], y[lane]);
            let face = Side::ALL[sides[lane] as usize];
            let entry = Crossing { cell, face, distance: distance[lane] };
            let Some(hit) = terrain.intersect_cell(origin, direction, entry, exit_distance[lane])
            else {
                continue;
            };
            (distance[lane], far_distance[lane]) = (hit.distance, hit.distance);
            (sides[lane], across[lane]) = (hit.face as u32, hit.across);
            if top[lane] == UNBOUNDED {
                top[lane] = self.heightmap.get_panel_top(terrain, cell);
            }
            match hit.tile {
                Tile::Grate(_) => grate_bits |= 1 << lane,
                _ => opaque_bits |= 1 << lane,
            }
            if let Tile::Block(block) = hit.tile {
                let far_corner = block.square(cell).centre + direction.signum() * 0.5;
                let block_exit = ((far_corner - origin) / direction).min_element();
                far_distance[lane] = exit_distance[lane].min(block_exit).max(hit.distance);
                top_attributes[lane] =
                    scenery.get_material_set_index(block.home(cell)) | WALL_FLAG | ROOF_FLAG;
            }
        }

        let ids = FaceId::pack_lanes(state.walk.indices, sides, FaceKind::Panel);
        let (hits, projector) =
            (FaceHits { ids, distance, across }, self.create_projector(distance));
        let top_row = projector.compute_boundary(top);
        let grate_rows = (state.window.retain_lanes(mask32x16::from_bitmask(simd, grate_bits)))
            .clip_below(top_row)
            .clip_above(projector.compute_boundary(state.floor));
        if grate_rows.get_mask().any_true() {
            self.record_depths(&projector, grate_rows.get_mask());
            self.fragments.add_grate(hits, grate_rows);
        }
        if opaque_bits == 0 {
            return;
        }
        let lanes = mask32x16::from_bitmask(simd, opaque_bits);
        self.emit_planes(state, &projector, lanes);
        self.emit_face(hits, &projector, state.window.retain_lanes(lanes).clip_below(top_row));
        let window = state.window.clip_above(top_row).select_lanes(lanes, state.window);
        // Under sky, the top of a push-wall is visible from above.
        let mut top_state = RayState { window, floor: top, attributes: top_attributes, ..*state };
        self.emit_planes(&mut top_state, &self.create_projector(far_distance), lanes);
        state.window = top_state.window;
    }
}
