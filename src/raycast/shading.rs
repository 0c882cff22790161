//! Lighting and fog as a per-texel operation: multiply by a gain, then add a bias.

use fearless_simd::{Simd, f32x16, i32x16, prelude::*, u8x64, u16x32, u32x16};
use glam::Vec3A;

use super::{
    Atmosphere,
    band::{LANES, PixelGroup, clamp_lanes, get_lane_indices},
};

/// Fraction of a surface's colour that remains at maximum fog.
const MIN_TRANSMITTANCE: f32 = 36.0 / 256.0;
/// Fixed-point gain of 1.0. Gains are bytes, so the maximum is just under 2.0.
const UNIT_GAIN: f32 = 128.0;

/// Fog parameters of an [`Atmosphere`], precomputed for shading.
#[derive(Clone, Copy)]
pub struct Fog {
    density_per_cell: f32,
    pub colour: Vec3A,
}

impl Fog {
    pub fn from_atmosphere(atmosphere: &Atmosphere) -> Self {
        let fog_distance = atmosphere.fog_distance;
        let density_per_cell = if fog_distance > 0.0 { fog_distance.recip() } else { 0.0 };
        Self { density_per_cell, colour: atmosphere.fog_colour.fractions().into() }
    }

    /// Returns the shading of surfaces at `depth` under the RGB `light`.
    #[inline(always)]
    pub fn compute_shading<S: Simd>(self, light: [f32x16<S>; 3], depth: f32x16<S>) -> Shading {
        let transmittance = self.compute_transmittance(depth);
        let (fog_opacity, [red, green, blue]) = (-transmittance + 1.0, self.colour.to_array());
        Shading::new(
            [light[0] * transmittance, light[1] * transmittance, light[2] * transmittance],
            [fog_opacity * red, fog_opacity * green, fog_opacity * blue],
        )
    }

    /// Returns the shading of unlit surfaces at `depth` that are blended with `colour` by `factor`.
    #[inline(always)]
    pub fn compute_blend_shading<S: Simd>(
        self,
        colour: Vec3A,
        factor: f32x16<S>,
        depth: f32x16<S>,
    ) -> Shading {
        let transmittance = self.compute_transmittance(depth);
        let (fog_opacity, colour_opacity) = (-transmittance + 1.0, factor * transmittance);
        let mut bias = [depth; 3];
        for (channel, bias) in bias.iter_mut().enumerate() {
            *bias = fog_opacity * self.colour[channel] + colour_opacity * colour[channel];
        }
        Shading::new([transmittance - colour_opacity; 3], bias)
    }

    /// Returns the fraction of a surface's colour that remains at `depth`.
    #[inline(always)]
    pub fn compute_transmittance<S: Simd>(self, depth: f32x16<S>) -> f32x16<S> {
        (depth * -self.density_per_cell + 1.0).max(MIN_TRANSMITTANCE)
    }
}

/// A multiplicative gain and an additive bias for each pixel of a group.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Shading {
    /// Red gain in the low 16 bits, blue gain in the high 16 bits.
    red_blue_gains: [u32; LANES],
    green_gains: [u32; LANES],
    /// Additive term, packed as an opaque RGBA pixel.
    bias: [u32; LANES],
}

impl Shading {
    /// Packs an RGB `gain` (1 is the identity) and an RGB `bias` (1 is white).
    #[inline(always)]
    pub fn new<S: Simd>(gain: [f32x16<S>; 3], bias: [f32x16<S>; 3]) -> Self {
        let [red, green, blue] = quantise_channels(bias, 255.0);
        let bias = (red | green << 8 | blue << 16 | 0xff << 24).to_array();
        let [red, green, blue] = quantise_channels(gain, UNIT_GAIN);
        Self { red_blue_gains: (red | blue << 16).to_array(), green_gains: green.to_array(), bias }
    }

    /// Creates a shading with the same `gain` and `bias` in every lane.
    #[inline(always)]
    pub fn new_uniform<S: Simd>(simd: S, gain: Vec3A, bias: Vec3A) -> Self {
        Self::new(splat_channels(simd, gain), splat_channels(simd, bias))
    }

    /// Returns the shading of `lane`, copied to every lane.
    #[inline(always)]
    pub fn broadcast_lane(&self, lane: usize) -> Self {
        let Self { red_blue_gains: red_blue, green_gains: green, bias } = self;
        Self {
            red_blue_gains: [red_blue[lane]; _],
            green_gains: [green[lane]; _],
            bias: [bias[lane]; _],
        }
    }

    /// Applies the gain and bias to `texels`. The resulting pixels are opaque.
    #[inline(always)]
    pub fn shade_texels<S: Simd>(&self, texels: u32x16<S>) -> u32x16<S> {
        let simd = texels.simd;
        let pairs: u16x32<S> = texels.bitcast();
        let red_blue =
            (pairs & 0xff) * u32x16::simd_from(simd, self.red_blue_gains).bitcast::<u16x32<S>>();
        let green = (pairs >> 8) * u32x16::simd_from(simd, self.green_gains).bitcast::<u16x32<S>>();
        // The saturating doubling moves each product into its high byte and clamps it to 255.
        let lit = red_blue.saturating_add(red_blue) >> 8 | green.saturating_add(green) & 0xff00;
        let bias: u8x64<S> = u32x16::simd_from(simd, self.bias).bitcast();
        bias.saturating_add(lit.bitcast::<u8x64<S>>()).bitcast()
    }
}

/// A shading whose gains vary linearly along a row, or from row to row of a tile.
#[derive(Clone, Copy)]
pub struct ShadingGradient<S: Simd> {
    /// [`Shading::red_blue_gains`] and [`Shading::green_gains`] in 8.8 fixed point.
    gains: [u16x32<S>; 2],
    /// Gain increments per group.
    steps: [u16x32<S>; 2],
    bias: [u32; LANES],
    /// Whether every group has the same shading.
    pub is_constant: bool,
}

impl<S: Simd> ShadingGradient<S> {
    /// Returns the interpolation weights, in 256ths, for a row of `group_count` groups: the weight
    /// of each pixel of the first group, and the increment per group.
    #[inline(always)]
    pub fn compute_weights(simd: S, group_count: usize) -> [u16x32<S>; 2] {
        let per_pixel = 256.0 / (group_count * LANES - 1) as i32 as f32;
        let first = (get_lane_indices(simd) * per_pixel).to_int::<i32x16<S>>();
        [(first << 16 | first).bitcast(), u16x32::splat(simd, (per_pixel * LANES as f32) as u16)]
    }

    /// Like [`Self::compute_weights`], for endpoints at the lanes `left` and `right` of one group.
    #[inline(always)]
    pub fn compute_lane_weights(simd: S, [left, right]: [usize; 2]) -> [u16x32<S>; 2] {
        let per_pixel = 256.0 / (right - left).max(1) as i32 as f32;
        let weights = (get_lane_indices(simd) - left as i32 as f32) * per_pixel;
        let weights = clamp_lanes(weights, 256.0).to_int::<i32x16<S>>();
        [(weights << 16 | weights).bitcast(), u16x32::splat(simd, 0)]
    }

    /// Interpolates the gains from lane `left` to lane `right` of `shadings`. Uses the bias of lane
    /// `left`.
    #[inline(always)]
    pub fn from_lanes(
        shadings: &Shading,
        [left, right]: [usize; 2],
        [first, step]: [u16x32<S>; 2],
    ) -> Self {
        let mut gradient = Self::new_constant(first.simd, &shadings.broadcast_lane(left));
        for (half, lane_gains) in
            [&shadings.red_blue_gains, &shadings.green_gains].into_iter().enumerate()
        {
            let delta = u32x16::splat(first.simd, lane_gains[right]).bitcast::<u16x32<S>>()
                - u32x16::splat(first.simd, lane_gains[left]).bitcast::<u16x32<S>>();
            gradient.gains[half] += delta * first;
            gradient.steps[half] = delta * step;
            gradient.is_constant &= lane_gains[left] == lane_gains[right];
        }
        gradient
    }

    /// Creates a gradient with the same `shading` for every group.
    #[inline(always)]
    pub fn new_constant(simd: S, shading: &Shading) -> Self {
        let red_blue: u16x32<S> = u32x16::simd_from(simd, shading.red_blue_gains).bitcast();
        let green: u16x32<S> = u32x16::simd_from(simd, shading.green_gains).bitcast();
        let (gains, steps) = ([red_blue << 8 | 128, green << 8 | 128], [u16x32::splat(simd, 0); 2]);
        Self { gains, steps, bias: shading.bias, is_constant: true }
    }

    /// Shades `texels` and advances the gains by one group.
    #[inline(always)]
    pub fn shade_next_group(&mut self, texels: u32x16<S>) -> PixelGroup {
        let [red_blue, green] = self.gains;
        self.gains = [red_blue + self.steps[0], green + self.steps[1]];
        let red_blue = (red_blue >> 8).bitcast::<u32x16<S>>().to_array();
        let green = (green >> 8).bitcast::<u32x16<S>>().to_array();
        Shading { red_blue_gains: red_blue, green_gains: green, bias: self.bias }
            .shade_texels(texels)
            .to_array()
    }
}

/// Gains that vary linearly down each column of a group.
#[repr(align(64))]
pub struct ShadingRamp {
    /// Screen y at which `gains` apply.
    top: [f32; LANES],
    /// RGB gains and their increments per row, in the fixed-point units of [`ShadingGradient`].
    gains: [[f32; LANES]; 3],
    slopes: [[f32; LANES]; 3],
    /// `slopes`, packed as [`ShadingGradient::steps`].
    steps: [[u32; LANES]; 2],
}

impl ShadingRamp {
    /// Creates a ramp from the RGB light `upper` at screen y `top` to `lower` at `top + height`.
    #[inline(always)]
    pub fn new<S: Simd>(
        [upper, lower]: [[f32x16<S>; 3]; 2],
        transmittance: f32x16<S>,
        top: f32x16<S>,
        height: f32x16<S>,
    ) -> Self {
        let (mut gains, mut slopes, scale) = (upper, upper, transmittance * UNIT_GAIN);
        for channel in 0..3 {
            let start = clamp_lanes(upper[channel] * scale, 255.0);
            let end = clamp_lanes(lower[channel] * scale, 255.0);
            gains[channel] = (start + 0.5) * 256.0;
            slopes[channel] = (end - start) * 256.0 / height;
        }
        let steps = pack_gains(slopes);
        Self {
            top: top.to_array(),
            gains: [gains[0].to_array(), gains[1].to_array(), gains[2].to_array()],
            slopes: [slopes[0].to_array(), slopes[1].to_array(), slopes[2].to_array()],
            steps: [steps[0].to_array(), steps[1].to_array()],
        }
    }

    /// Returns the gradient that shades `first_row` and the rows below, with the bias of `shading`.
    /// Outside the ramp its gains wrap around.
    #[inline(always)]
    pub fn start_gradient<S: Simd>(
        &self,
        simd: S,
        shading: &Shading,
        first_row: i32,
    ) -> ShadingGradient<S> {
        let offset = -f32x16::simd_from(simd, self.top) + (first_row as f32 + 0.5);
        let mut gains = [offset; 3];
        for (channel, gain) in gains.iter_mut().enumerate() {
            *gain = offset * f32x16::simd_from(simd, self.slopes[channel])
                + f32x16::simd_from(simd, self.gains[channel]);
        }
        let ([red_blue, green], [red_blue_step, green_step]) = (pack_gains(gains), self.steps);
        ShadingGradient {
            gains: [red_blue.bitcast(), green.bitcast()],
            steps: [
                u32x16::simd_from(simd, red_blue_step).bitcast(),
                u32x16::simd_from(simd, green_step).bitcast(),
            ],
            bias: shading.bias,
            is_constant: false,
        }
    }
}

/// Packs the low 16 bits of each RGB value as [`Shading::red_blue_gains`] and
/// [`Shading::green_gains`] do.
#[inline(always)]
fn pack_gains<S: Simd>([red, green, blue]: [f32x16<S>; 3]) -> [u32x16<S>; 2] {
    let (red, green, blue): (i32x16<S>, i32x16<S>, i32x16<S>) =
        (red.to_int(), green.to_int(), blue.to_int());
    [(red & 0xffff | blue << 16).cast_unsigned(), (green & 0xffff).cast_unsigned()]
}

/// Broadcasts each channel of `colour` to every lane.
#[inline(always)]
pub fn splat_channels<S: Simd>(simd: S, colour: Vec3A) -> [f32x16<S>; 3] {
    [f32x16::splat(simd, colour.x), f32x16::splat(simd, colour.y), f32x16::splat(simd, colour.z)]
}

#[inline(always)]
fn quantise_channels<S: Simd>(values: [f32x16<S>; 3], scale: f32) -> [u32x16<S>; 3] {
    let mut bytes = [u32x16::splat(values[0].simd, 0); 3];
    for channel in 0..3 {
        let rounded = clamp_lanes(values[channel] * scale + 0.5, 255.0);
        bytes[channel] = rounded.to_int::<i32x16<S>>().cast_unsigned();
    }
    bytes
}
