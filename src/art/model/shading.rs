//! Deferred pixel-art shading: quantised tones, edge lines and an outline.

use std::{cell::OnceCell, collections::BTreeMap};

use glam::{IVec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};

use super::{
    depth_buffer::{DepthBuffer, Fragment},
    material::Material,
};
use crate::{
    art::{
        palette::{Palette, Ramp},
        simd::compute_square_roots,
    },
    colour::Rgb,
};

/// Directions to the key light (upper left, as in the wall textures) and to the rim light (behind).
const KEY_LIGHT_DIRECTION: Vec3 = Vec3::new(-0.52, 0.62, 0.59);
const RIM_LIGHT_DIRECTION: Vec3 = Vec3::new(0.88, 0.3, -0.37);
/// Quantisation steps along a ramp. A low count gives clusters of uniform colour.
const TONE_STEP_COUNT: usize = 12;
/// Maximum number of emissive parts that act as point lights.
const MAX_POINT_LIGHTS: usize = 8;
const NEIGHBOUR_OFFSETS: [IVec2; 4] = [IVec2::NEG_Y, IVec2::NEG_X, IVec2::X, IVec2::Y];
/// Width of the empty border of the G-buffer. It is the longest offset of a screen-space sample.
const BORDER_PIXELS: i32 = 7;

/// A material with its resolved ramp.
struct ResolvedMaterial<'a> {
    material: &'a Material,
    ramp: &'a Ramp,
    /// The ramp's colour at each quantised tone.
    shades: OnceCell<[Rgb; TONE_STEP_COUNT + 1]>,
}

impl ResolvedMaterial<'_> {
    /// Returns the colour of the quantised tone that is nearest to `tone`.
    fn get_shade(&self, tone: f32) -> Rgb {
        let step_count = TONE_STEP_COUNT as f32;
        let shades = self.shades.get_or_init(|| {
            std::array::from_fn(|step| self.ramp.sample_colour(step as f32 / step_count))
        });
        shades[((tone * step_count + 0.5) as i32).clamp(0, TONE_STEP_COUNT as i32) as usize]
    }
}

/// What the screen-space effects read from another pixel.
#[derive(Clone, Copy)]
struct Occluder {
    /// NaN for an empty or emissive pixel, so that every comparison with it is false.
    position: Vec3,
    instance_index: u32,
}

/// A point light emitted by an emissive part.
struct PointLight {
    position: Vec3,
    range: f32,
    colour: Rgb,
}

struct GBuffer {
    /// The length of a row of `occluder_indices`.
    stride: i32,
    /// Per-pixel index into `occluders`, or 0 for an empty pixel. It includes the border.
    occluder_indices: Vec<u32>,
    occluders: Vec<Occluder>,
    point_lights: Vec<PointLight>,
}

/// Shades the fragments in `buffer` and returns the image.
pub(super) fn shade_image(
    buffer: &DepthBuffer,
    materials: &BTreeMap<String, Material>,
    palette: &Palette,
) -> RgbaImage {
    let materials: BTreeMap<&str, ResolvedMaterial> = (materials.iter())
        .filter_map(|(name, material)| {
            let ramp = palette.get_ramp(&material.ramp).ok()?;
            Some((name.as_str(), ResolvedMaterial { material, ramp, shades: OnceCell::new() }))
        })
        .collect();
    let point_lights = buffer.iter_instances().filter_map(|(part, position)| {
        let ResolvedMaterial { material, ramp, .. } = materials.get(part.material.as_str())?;
        let range = material.halo.0;
        (range > 0.0).then(|| PointLight { position, range, colour: ramp.sample_colour(0.75) })
    });
    let (size, fragment_count) = (buffer.size, buffer.count_fragments());
    let padded_size = size + 2 * BORDER_PIXELS;
    let mut g_buffer = GBuffer {
        stride: padded_size.x,
        occluder_indices: vec![0; padded_size.element_product() as usize],
        occluders: Vec::with_capacity(fragment_count + 1),
        point_lights: point_lights.take(MAX_POINT_LIGHTS).collect(),
    };
    g_buffer.occluders.push(Occluder { position: Vec3::NAN, instance_index: 0 });
    let mut surfaces = Vec::with_capacity(fragment_count);
    // Adjacent pixels usually have the same material, which saves a lookup by name.
    let mut last_lookup = ("", None);
    buffer.visit_fragments(|pixel, fragment| {
        let name = fragment.part.get_material_at(fragment.vertex.position);
        if !std::ptr::eq(name, last_lookup.0) {
            last_lookup = (name, materials.get(name));
        }
        if let Some(resolved) = last_lookup.1 {
            let position = if resolved.material.glow { Vec3::NAN } else { fragment.position };
            g_buffer.add_occluder(
                pixel,
                Occluder { position, instance_index: fragment.instance_index as u32 },
            );
            surfaces.push((pixel, fragment, resolved));
        }
    });
    let mut image = RgbaImage::new(size.x as u32, size.y as u32);
    for &(pixel, ref fragment, resolved) in &surfaces {
        let colour = g_buffer.shade_pixel(pixel, fragment, resolved);
        image.put_pixel(pixel.x as u32, pixel.y as u32, Rgba(colour.rgba()));
        // An empty pixel takes the outline colour of its first non-emissive neighbour.
        for offset in NEIGHBOUR_OFFSETS {
            let neighbour = pixel + offset;
            if g_buffer.is_empty_at(neighbour)
                && !resolved.material.glow
                && let Some(outline) =
                    image.get_pixel_mut_checked(neighbour.x as u32, neighbour.y as u32)
                && outline[3] == 0
            {
                *outline = Rgba(resolved.get_shade(0.0).rgba());
            }
        }
    }
    image
}

impl GBuffer {
    fn get_pixel_index(&self, pixel: IVec2) -> usize {
        ((pixel.y + BORDER_PIXELS) * self.stride + pixel.x + BORDER_PIXELS) as usize
    }

    fn add_occluder(&mut self, pixel: IVec2, occluder: Occluder) {
        let index = self.get_pixel_index(pixel);
        self.occluder_indices[index] = self.occluders.len() as u32;
        self.occluders.push(occluder);
    }

    fn is_empty_at(&self, pixel: IVec2) -> bool {
        self.occluder_indices[self.get_pixel_index(pixel)] == 0
    }

    #[inline(always)]
    fn get_occluder(&self, pixel: IVec2) -> &Occluder {
        &self.occluders[self.occluder_indices[self.get_pixel_index(pixel)] as usize]
    }

    /// Returns the distance in pixels by which the surface at each of `offsets` from `pixel` is in
    /// front of `fragment`, or NaN where there is no other instance.
    #[inline(always)]
    fn compute_depth_deltas(&self, pixel: IVec2, fragment: &Fragment, offsets: [IVec2; 4]) -> Vec4 {
        let mut depths = [0.0; 4];
        for (depth, offset) in depths.iter_mut().zip(offsets) {
            let other = self.get_occluder(pixel + offset);
            let is_same_instance = other.instance_index as usize == fragment.instance_index;
            *depth = std::hint::select_unpredictable(is_same_instance, f32::NAN, other.position.z);
        }
        (Vec4::from(depths) - fragment.position.z) / fragment.pixel_size
    }

    fn shade_pixel(&self, pixel: IVec2, fragment: &Fragment, resolved: &ResolvedMaterial) -> Rgb {
        let material = resolved.material;
        let normal = fragment.vertex.normal;
        let texture_offset = material.sample_texture(
            fragment.vertex.position,
            fragment.vertex.uv,
            fragment.pixel_size,
        );
        let shade = |light: f32| {
            resolved.get_shade(material.tone.0 + light * material.contrast.0 + texture_offset)
        };
        if material.glow {
            return shade(0.6 * (normal.dot(fragment.view_direction).powi(2) - 0.6));
        }
        let shadow_factor = if self.is_in_shadow(pixel, fragment) { 0.35 } else { 1.0 };
        let light = compute_direct_lighting(fragment, material, shadow_factor)
            - self.compute_occlusion(pixel, fragment)
            + self.compute_edge_tone(pixel, fragment);
        let contributions = self
            .point_lights
            .iter()
            .map(|point_light| (point_light.compute_intensity(fragment), point_light.colour));
        match contributions.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((intensity, tint)) if intensity > 0.0 => {
                shade(light + 0.3 * intensity).mix(tint, 0.4 * intensity)
            }
            _ => shade(light),
        }
    }

    /// Returns whether another visible instance occludes the key light at `fragment` (screen-space
    /// shadow).
    fn is_in_shadow(&self, pixel: IVec2, fragment: &Fragment) -> bool {
        const OFFSETS: [IVec2; 4] =
            [IVec2::new(-1, -2), IVec2::new(-2, -3), IVec2::new(-3, -5), IVec2::new(-4, -7)];
        let heights =
            self.compute_depth_deltas(pixel, fragment, OFFSETS) - Vec4::new(2.0, 3.0, 5.0, 7.0);
        (heights.cmpge(Vec4::ZERO) & heights.cmplt(Vec4::splat(14.0))).any()
    }

    /// Returns the screen-space ambient occlusion at `fragment`, as a tone reduction.
    fn compute_occlusion(&self, pixel: IVec2, fragment: &Fragment) -> f32 {
        let get_position = |x, y| self.get_occluder(pixel + IVec2::new(x, y)).position;
        // Each SIMD lane computes one sample.
        let compute_samples = |[a, b, c, d]: [Vec3; 4]| {
            let compute_offsets = |axis: usize| {
                (Vec4::new(a[axis], b[axis], c[axis], d[axis]) - fragment.position[axis])
                    / fragment.pixel_size
            };
            let (x, y, z) = (compute_offsets(0), compute_offsets(1), compute_offsets(2));
            let length = compute_square_roots(x * x + y * y + z * z);
            let normal = fragment.vertex.normal;
            let elevation = (x * normal.x + y * normal.y + z * normal.z) / length - 0.2;
            let is_occluding = length.cmplt(Vec4::splat(16.0)) & elevation.cmpgt(Vec4::ZERO);
            Vec4::select(is_occluding, elevation, Vec4::ZERO)
        };
        let samples = compute_samples([
            get_position(0, -3),
            get_position(-3, -1),
            get_position(3, -1),
            get_position(-2, 2),
        ]);
        let last_sample = compute_samples([get_position(2, 2); 4]).x;
        0.07 * (samples.x + samples.y + samples.z + samples.w + last_sample)
    }

    /// Returns the edge tone offset: negative behind an overlapping instance, positive along a top
    /// edge.
    fn compute_edge_tone(&self, pixel: IVec2, fragment: &Fragment) -> f32 {
        let depth_deltas = self.compute_depth_deltas(pixel, fragment, NEIGHBOUR_OFFSETS);
        if depth_deltas.cmpgt(Vec4::splat(2.5)).any() {
            -0.2
        } else if depth_deltas.x < -1.5 || self.is_empty_at(pixel - IVec2::Y) {
            0.07
        } else {
            0.0
        }
    }
}

/// Returns the ramp offset from diffuse, rim, specular and environment lighting. `shadow_factor`
/// scales the key light.
fn compute_direct_lighting(fragment: &Fragment, material: &Material, shadow_factor: f32) -> f32 {
    let normal = fragment.vertex.normal;
    let diffuse = ((normal.dot(KEY_LIGHT_DIRECTION) + 0.2) / 1.2).max(0.0) * shadow_factor;
    let rim = ((normal.dot(RIM_LIGHT_DIRECTION) - 0.5) * 0.8).clamp(0.0, 0.24);
    let reflection = 2.0 * normal.dot(fragment.view_direction) * normal - fragment.view_direction;
    let specular =
        (reflection.dot(KEY_LIGHT_DIRECTION).max(0.0).powi(8) * 1.3).min(1.0) * shadow_factor;
    let environment = match reflection.y - 0.5 * reflection.x {
        0.25.. => 0.14 * shadow_factor,
        -0.45.. => -0.16,
        _ => 0.05,
    };
    0.6 * (diffuse - 0.62)
        + rim
        + 0.45 * specular * material.gloss.0
        + environment * material.metal.0
}

impl PointLight {
    /// Returns the light intensity at `fragment`, from 0 to 1 in steps of 0.25.
    fn compute_intensity(&self, fragment: &Fragment) -> f32 {
        let offset = self.position - fragment.position;
        if offset.length() >= self.range {
            return 0.0;
        }
        let diffuse =
            (0.3 + offset.normalize_or_zero().dot(fragment.vertex.normal)).clamp(0.0, 1.0);
        (4.0 * diffuse * (1.0 - offset.length() / self.range).max(0.0)).round() / 4.0
    }
}
