//! The state of a packet of rays during the traversal.

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};

use super::{rows::RowIntervals, walk::PacketWalk};
use crate::raycast::band::LANES;

/// The state of sixteen rays. A ray whose window is empty has terminated.
#[derive(Clone, Copy)]
pub struct RayState<S: Simd> {
    pub walk: PacketWalk<S>,
    pub window: RowIntervals<S>,
    /// The planes below and above each ray, which have not been emitted yet.
    pub floor: f32x16<S>,
    pub ceiling: f32x16<S>,
    /// The attributes of those planes' cell, without `PANEL_FLAG`.
    pub attributes: u32x16<S>,
}

/// A [`RayState`] that does not depend on the instruction set.
pub type PackedRayState = [[u32; LANES]; 8];

impl<S: Simd> RayState<S> {
    #[inline(always)]
    pub fn pack_lanes(self) -> PackedRayState {
        let Self { walk: PacketWalk { line_counts: [x, y], indices }, window, .. } = self;
        let [x, y, top, bottom, floor, ceiling] =
            [x, y, window.top, window.bottom, self.floor, self.ceiling]
                .map(|vector| bytemuck::cast(vector.to_array()));
        [indices.to_array(), self.attributes.to_array(), x, y, top, bottom, floor, ceiling]
    }

    #[inline(always)]
    pub fn unpack_lanes(simd: S, packed: &PackedRayState) -> Self {
        let mut vectors = [f32x16::splat(simd, 0.0); 8];
        for (vector, &lanes) in vectors.iter_mut().zip(packed) {
            *vector = u32x16::simd_from(simd, lanes).bitcast();
        }
        let [indices, attributes, x, y, top, bottom, floor, ceiling] = vectors;
        let walk = PacketWalk { line_counts: [x, y], indices: indices.to_bits() };
        Self {
            walk,
            window: RowIntervals { top, bottom },
            floor,
            ceiling,
            attributes: attributes.to_bits(),
        }
    }
}
