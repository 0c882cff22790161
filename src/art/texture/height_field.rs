//! The height field that layers are drawn into, and its conversion to a lit image.

use glam::{IVec2, UVec2, Vec3};
use image::{Rgba, RgbaImage};

use crate::{art::palette::Ramp, colour::Rgb};

/// Direction to the light: above, to the left and in front.
const LIGHT_DIRECTION: Vec3 = Vec3::new(-0.46, -0.6, 0.654);
/// Scale factor from diffuse lighting to ramp offset.
const DIFFUSE_STRENGTH: f32 = 0.46;
/// Ramp offset subtracted in full shadow.
const SHADOW_STRENGTH: f32 = 0.19;
/// Maximum length of a cast shadow, in texels.
const MAX_SHADOW_LENGTH: i32 = 4;

/// An index into `HeightField::ramps`.
#[derive(Clone, Copy)]
pub(super) struct RampId(u16);

#[derive(Clone, Copy)]
pub(super) struct Texel {
    /// The base ramp, or `None` if the texel is transparent.
    pub ramp_id: Option<RampId>,
    /// A second ramp and its blend weight, from 0 to 1.
    pub dye: Option<(RampId, f32)>,
    /// Offset from the middle of the ramp, before lighting.
    pub tone: f32,
    /// Height in texels.
    pub height: f32,
    /// Lighting response: -1 is unlit, 0 is matt and positive values are glossy.
    pub shine: f32,
    /// Accumulated coloured light.
    pub light: Vec3,
}

impl Texel {
    pub const TRANSPARENT: Self =
        Self { ramp_id: None, dye: None, tone: 0.0, height: 0.0, shine: 0.0, light: Vec3::ZERO };

    /// Blends in `ramp_id` with weight `amount`. Only the dye with the greater visible weight is
    /// stored.
    pub fn apply_dye(&mut self, ramp_id: Option<RampId>, amount: f32) {
        match self.dye {
            Some((_, old_amount)) if old_amount * (1.0 - amount) > amount => return,
            Some((old_ramp_id, old_amount)) if old_amount > 0.5 => {
                self.ramp_id = self.ramp_id.and(Some(old_ramp_id))
            }
            _ => {}
        }
        self.dye = ramp_id.map(|ramp_id| (ramp_id, amount));
    }
}

#[derive(Clone)]
pub(super) struct HeightField<'a> {
    pub texels: Vec<Texel>,
    size: IVec2,
    shade_count: u8,
    /// Each ramp in use, with its quantised colour table.
    ramps: Vec<(&'a Ramp, Vec<Rgb>)>,
}

impl<'a> HeightField<'a> {
    pub fn new(size: UVec2, shade_count: u8) -> Self {
        let texels = vec![Texel::TRANSPARENT; size.element_product() as usize];
        Self { texels, size: size.as_ivec2(), shade_count, ramps: Vec::new() }
    }

    pub fn intern_ramp(&mut self, ramp: &'a Ramp) -> RampId {
        let existing_index = self.ramps.iter().position(|(other, _)| std::ptr::eq(*other, ramp));
        RampId(existing_index.unwrap_or_else(|| {
            let shade = |shade_index| {
                ramp.sample_colour(f32::from(shade_index) / f32::from(self.shade_count - 1))
            };
            self.ramps.push((ramp, (0..self.shade_count).map(shade).collect()));
            self.ramps.len() - 1
        }) as u16)
    }

    /// Returns the index into [`HeightField::texels`] for `position`, wrapping at the edges.
    #[inline]
    pub fn get_wrapped_index(&self, position: IVec2) -> usize {
        let wrap = |coordinate: i32, size| {
            if (0..size).contains(&coordinate) { coordinate } else { coordinate.rem_euclid(size) }
        };
        (wrap(position.y, self.size.y) * self.size.x + wrap(position.x, self.size.x)) as usize
    }

    /// Lights the height field and returns the coloured image.
    pub fn shade_image(&self) -> RgbaImage {
        RgbaImage::from_fn(self.size.x as u32, self.size.y as u32, |x, y| {
            let position = UVec2::new(x, y).as_ivec2();
            let texel = &self.texels[self.get_wrapped_index(position)];
            let Some(ramp_id) = texel.ramp_id else { return Rgba([0; 4]) };
            let ramp_position =
                (0.5 + texel.tone + self.compute_lighting(position, texel)).clamp(0.0, 1.0);
            let shade_index = (ramp_position * f32::from(self.shade_count - 1) + 0.5) as usize;
            let shade = |RampId(ramp_id)| self.ramps[usize::from(ramp_id)].1[shade_index];
            let mut colour = texel
                .dye
                .map_or(shade(ramp_id), |(dye, amount)| shade(ramp_id).mix(shade(dye), amount));
            if texel.light != Vec3::ZERO {
                colour = Rgb::from_fractions(
                    colour.fractions() * (1.0 + texel.light) + 0.2 * texel.light,
                );
            }
            Rgba(colour.rgba())
        })
    }

    /// Returns the ramp offset of `texel` from diffuse light, cast shadow and ambient occlusion.
    fn compute_lighting(&self, position: IVec2, texel: &Texel) -> f32 {
        if texel.shine <= -1.0 {
            return 0.0;
        }
        let is_interior =
            position.min_element() >= MAX_SHADOW_LENGTH && (position + 1).cmplt(self.size).all();
        let height_delta = |offset: IVec2| {
            let neighbour = position + offset;
            let index = match is_interior {
                true => (neighbour.y * self.size.x + neighbour.x) as usize,
                false => self.get_wrapped_index(neighbour),
            };
            self.texels[index].height - texel.height
        };
        // Only lower neighbours contribute to the slope, so that a step edge is one texel wide.
        let slope = |offset: IVec2| {
            height_delta(-offset).clamp(-1.6, 0.0) - height_delta(offset).clamp(-1.6, 0.0)
        };
        let diffuse =
            Vec3::new(slope(IVec2::X), slope(IVec2::Y), 1.0).normalize().dot(LIGHT_DIRECTION)
                - LIGHT_DIRECTION.z;
        let shadow = (1..=MAX_SHADOW_LENGTH)
            .map(|distance| {
                height_delta(IVec2::new(-(distance * 3 + 1) / 4, -distance))
                    - 0.75 * distance as f32
            })
            .fold(0.0, f32::max)
            .min(1.0);
        let occlusion = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
            .map(|offset| (height_delta(offset) - 0.5).clamp(0.0, 1.5))
            .iter()
            .sum::<f32>();
        // The negative range of `diffuse` exceeds the positive range, so rescale both to avoid
        // darkening the image.
        let diffuse_offset =
            DIFFUSE_STRENGTH * if diffuse > 0.0 { 1.35 * diffuse } else { 0.55 * diffuse };
        diffuse_offset * (1.0 + texel.shine)
            - (SHADOW_STRENGTH * shadow + 0.025 * occlusion) * (1.0 + texel.shine).min(1.0)
    }
}
