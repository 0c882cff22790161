//! Maps sky pixels to texels of the panorama.

use std::f32::consts::TAU;

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::{Vec2, Vec3};

use super::{
    Atmosphere, Projection, Scene,
    band::LANES,
    mips::MipLevel,
    shading::{Fog, Shading},
    strip::MIN_TEXEL_PIXELS,
};
use crate::colour::Rgb;

/// Height of the panorama, as a fraction of the projected height of a wall one cell away.
const PANORAMA_HEIGHT_FRACTION: f32 = 0.6;
/// Beyond its top and bottom edges, the panorama is mirrored and fades to the mean colour of that
/// edge. These are the lengths of the two fades, as fractions of its height.
const TOP_FADE_FRACTION: f32 = 0.25;
const BOTTOM_FADE_FRACTION: f32 = 0.05;
/// Aspect ratio at which a panorama covers 360 degrees exactly once.
const FULL_TURN_ASPECT_RATIO: f32 = 12.0;

#[derive(Default)]
pub struct SkyProjection {
    /// For each screen column, the index of the top texel of its panorama column.
    pub column_starts: Vec<[u32; LANES]>,
    mip: MipLevel,
    /// Projected height of the panorama, in pixels.
    height_pixels: f32,
    /// The mean colours of the panorama's top and bottom rows.
    edge_colours: [Vec3; 2],
    /// Angle of each column's ray to the right of the view direction, in turns.
    bearings: Vec<f32>,
    /// The view width and focal length that `bearings` was computed for.
    bearings_cache_key: (u32, f32),
}

impl SkyProjection {
    #[inline(always)]
    pub fn update_columns(&mut self, scene: &Scene, projection: &Projection) {
        let to_turns = |direction: Vec2| libm::atan2f(direction.y, direction.x) / TAU;
        let group_count = (projection.size.x as usize).div_ceil(LANES);
        if self.bearings_cache_key != (projection.size.x, projection.focal_length.x) {
            self.bearings_cache_key = (projection.size.x, projection.focal_length.x);
            let east_projection = Projection { direction: Vec2::X, ..*projection };
            self.bearings.clear();
            self.bearings
                .extend((0..group_count * LANES).map(|x| to_turns(east_projection.compute_ray(x))));
        }

        let ripmap = scene.scenery.atlas.get_frame(scene.scenery.sky, scene.time);
        let repeat_count =
            (FULL_TURN_ASPECT_RATIO * ripmap.size.y / ripmap.size.x).round().max(1.0);
        self.height_pixels = PANORAMA_HEIGHT_FRACTION * projection.focal_length.y;
        self.mip = ripmap.select_level(
            MIN_TEXEL_PIXELS
                / Vec2::new(TAU * projection.focal_length.x / repeat_count, self.height_pixels),
        );
        let mean_column = ripmap.select_level(Vec2::new(1.0, 0.0));
        self.edge_colours = [0, mean_column.height - 1].map(|row| {
            let texel =
                scene.scenery.atlas.texels[(mean_column.get_column_start(0) + row) as usize];
            let [red, green, blue, _] = texel.to_le_bytes();
            Rgb([red, green, blue]).fractions()
        });
        let heading = to_turns(projection.direction);
        self.column_starts.resize(group_count, [0; LANES]);
        for (column, bearing) in
            self.column_starts.as_flattened_mut().iter_mut().zip(&self.bearings)
        {
            let u = (heading + bearing) * repeat_count;
            *column = self.mip.sample_column_start(u - u.floor());
        }
    }

    /// Returns the panorama row at `elevation` pixels from the horizon.
    #[inline]
    pub fn get_texel_row(&self, elevation: f32) -> u32 {
        let row = ((1.0 - elevation / self.height_pixels).abs() * self.mip.height as f32) as u32;
        row.min(self.mip.height.saturating_sub(1))
    }

    /// Returns the shading of the sky at `elevations` pixels from the horizon and at `depths`. If
    /// `is_ground` is set, the pixels are below the horizon and beyond the edge of the map.
    #[inline(always)]
    pub fn compute_shading<S: Simd>(
        &self,
        atmosphere: &Atmosphere,
        elevations: f32x16<S>,
        depths: f32x16<S>,
        is_ground: bool,
    ) -> Shading {
        let heights = elevations / self.height_pixels.max(f32::MIN_POSITIVE);
        let fade = match is_ground {
            true => heights / BOTTOM_FADE_FRACTION,
            false => (heights - 1.0) / TOP_FADE_FRACTION,
        };
        Fog::from_atmosphere(atmosphere).compute_blend_shading(
            self.edge_colours[usize::from(is_ground)].into(),
            fade.max(0.0).min(1.0),
            depths * f32::from(atmosphere.fog_on_sky),
        )
    }
}
