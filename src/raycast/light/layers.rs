//! Extends the light field vertically, for a level with heights.
//!
//! Each cell has consecutive patches: one for its floor, one for its ceiling, and one for each
//! level (an integer height) at which it has a face or a sprite.

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};
use glam::{Vec3, Vec3A};

use super::{LightField, height_shadows::HeightShadowTracer};
use crate::{
    grid::{Cell, Tile},
    raycast::{
        Heightmap, Light, Scene, heights::UNBOUNDED, rays::FixedPositions, shading::splat_channels,
        texels::gather_texels, visibility::Visibility,
    },
};

/// Levels are limited to this magnitude, which exceeds that of any floor or ceiling.
const MAX_LEVEL: i32 = 64;
/// Patch offset of a cell's lowest level.
const FIRST_LEVEL_OFFSET: i32 = 2;
/// Height of the penumbra at the top and bottom of a lit range, in cells.
const PENUMBRA_HEIGHT: f32 = 0.5;

/// Selects one of the patches of a cell.
#[derive(Clone, Copy)]
pub enum LightLayer {
    Floor,
    Ceiling,
    /// An integer height. It is clamped to the levels that the cell has.
    Level(i32),
}

impl LightField {
    /// Sets `level_bounds` to the levels outside which no light of `scene` has an effect.
    pub(super) fn update_level_bounds(&mut self, scene: &Scene) {
        self.level_bounds = [MAX_LEVEL, -MAX_LEVEL];
        for light in scene.lights {
            // The margin covers a light that is moved out of a floor or ceiling by a small distance.
            let reach = light.radius.min(Light::MAX_RADIUS) + 1.0;
            let [min_level, max_level] = &mut self.level_bounds;
            *min_level = (*min_level).min((light.height - reach).floor() as i32).max(-MAX_LEVEL);
            *max_level = (*max_level).max((light.height + reach).ceil() as i32).min(MAX_LEVEL);
        }
    }

    /// Returns the level nearest to the integer `height` at which light may vary.
    #[inline(always)]
    pub fn clamp_level(&self, height: f32) -> i32 {
        (height as i32).max(self.level_bounds[0]).min(self.level_bounds[1])
    }

    /// Allocates the ceiling and level patches that follow the floor patch of `cell`.
    pub(super) fn allocate_layers(
        &mut self,
        (scene, heightmap): (&Scene, &Heightmap),
        (cell, cell_index): (Cell, usize),
        has_sprite: bool,
    ) {
        let own = heightmap.get_geometry(cell);
        let mut top = -UNBOUNDED;
        if has_sprite || scene.terrain.tile(cell) != Tile::Open {
            top = own.ceiling;
        }
        for neighbour in cell.neighbours().map(|cell| heightmap.get_geometry(cell)) {
            if neighbour.ceiling < own.ceiling {
                top = top.max(if own.ceiling == UNBOUNDED { neighbour.roof } else { own.ceiling });
            }
            top = top.max(neighbour.floor.min(own.ceiling));
        }
        let min_level = self.clamp_level(own.floor.floor());
        let level_count =
            if top > own.floor { self.clamp_level(top.ceil()) - min_level + 1 } else { 0 };
        self.level_ranges[cell_index] = (min_level << 16 | level_count) as u32;
        for _ in 0..=level_count {
            self.allocate_patch();
        }
    }

    /// Adds `light`, whose RGB intensity is `colour`, to every layer of `cell`.
    #[inline(always)]
    pub(super) fn add_to_layers<S: Simd>(
        &mut self,
        simd: S,
        (heightmap, tracer): (&Heightmap, &HeightShadowTracer),
        visibility: &Visibility,
        (cell, cell_index): (Cell, usize),
        (light, colour): (&Light, Vec3A),
    ) {
        let Some(&[min_heights, max_heights]) = self.height_shadows.get_lit_ranges(tracer, cell)
        else {
            return;
        };
        let (min_heights, max_heights) =
            (f32x16::simd_from(simd, min_heights), f32x16::simd_from(simd, max_heights));
        let [falloff, weight] = super::compute_attenuation(simd, visibility, light, cell);
        let (geometry, radius) = (heightmap.get_geometry(cell), light.radius);
        self.is_lit = true;
        let level_range = self.level_ranges[cell_index] as i32;
        let levels =
            (level_range >> 16..).take(level_range as u16 as usize).map(|level| level as f32);
        let patches = &mut self.patches[self.patch_indices[cell_index] as usize..];
        for (height, patch) in
            [geometry.floor, geometry.ceiling].into_iter().chain(levels).zip(patches)
        {
            let vertical_term = ((height - tracer.light_height) / radius).powi(2);
            if vertical_term >= 1.0 {
                continue;
            }
            // A level inside the floor or ceiling takes the shadow of that surface.
            let open_height = height.max(geometry.floor).min(geometry.ceiling);
            let shadow_depth = (min_heights - open_height).max(-max_heights + open_height);
            let lit_share = (shadow_depth * -PENUMBRA_HEIGHT.recip() + 1.0).max(0.0).min(1.0);
            let falloff = (falloff - vertical_term).max(0.0);
            super::accumulate_patch(patch, falloff * falloff * weight * lit_share, colour);
        }
    }

    /// Returns the RGB light of `layer` at `positions`.
    #[inline(always)]
    pub fn sample_layer<S: Simd>(
        &self,
        positions: FixedPositions<S>,
        layer: LightLayer,
    ) -> [f32x16<S>; 3] {
        let simd = positions.x.simd;
        if !self.is_lit {
            return splat_channels(simd, self.ambient);
        }
        let cell_indices = self.compute_cell_indices(positions);
        let offsets = match layer {
            LightLayer::Floor => u32x16::splat(simd, 0),
            LightLayer::Ceiling => u32x16::splat(simd, 1),
            LightLayer::Level(level) => {
                let ranges = gather_texels(&self.level_ranges, cell_indices).cast_signed();
                let level_index = (-(ranges >> 16) + level).max(0).min((ranges & 0xffff) - 1);
                (level_index + FIRST_LEVEL_OFFSET).cast_unsigned()
            }
        };
        self.interpolate_patches(
            positions,
            gather_texels(&self.patch_indices, cell_indices) + offsets,
        )
    }

    /// Returns the RGB light at `point`, whose cell must have been passed as a sprite position.
    #[inline(always)]
    pub(super) fn sample_levels<S: Simd>(&self, simd: S, point: Vec3) -> Vec3A {
        let positions = FixedPositions::splat(simd, point.truncate());
        let level = self.clamp_level(point.z.floor());
        let lower = self.sample_layer(positions, LightLayer::Level(level));
        let upper = self.sample_layer(positions, LightLayer::Level(level + 1));
        Vec3A::new(lower[0][0], lower[1][0], lower[2][0]).lerp(
            Vec3A::new(upper[0][0], upper[1][0], upper[2][0]),
            (point.z - level as f32).clamp(0.0, 1.0),
        )
    }
}
