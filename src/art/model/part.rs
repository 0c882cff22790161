//! One primitive of a model: its shape, transform, material and instancing.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3A};
use serde::Deserialize;

use super::{
    noise,
    units::{BoundedScalar, BoundedVec3, euler_to_quat},
};
use crate::diagnostic::{Fraction, InRange};

const GOLDEN_ANGLE: f32 = 2.399_963;

/// A primitive positioned in the rest pose. Exactly one of the six shape fields must be set.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Part {
    pub material: String,
    /// Ellipsoid radii.
    pub ball: Option<BoundedVec3>,
    /// Box width, height and depth.
    #[serde(rename = "box")]
    pub block: Option<BoundedVec3>,
    /// Profile revolved about the y axis. Each ring is `[y, radius]`, optionally followed by a z
    /// radius and a z offset.
    pub lathe: Option<Vec<Vec<BoundedScalar>>>,
    /// Major and minor radius of a torus about the y axis.
    pub ring: Option<[BoundedScalar; 2]>,
    /// A path of `[x, y, z, radius]` points, with hemispherical caps.
    pub tube: Option<Vec<[BoundedScalar; 4]>>,
    /// A polygon of `[x, y]` points, extruded by `depth` along z.
    pub plate: Option<Vec<[BoundedScalar; 2]>>,

    pub depth: InRange<f32, 0, 1000>,
    pub bevel: InRange<f32, 0, 1000>,
    /// Rounds the corners of a lathe, tube or plate.
    pub curve: bool,
    /// Number of flat faces that approximate a round shape.
    pub sides: Option<InRange<u32, 3, 32>>,
    /// Start and end angle of a round shape, in degrees from its front.
    pub arc: Option<[BoundedScalar; 2]>,
    /// Leaves the ends of a lathe uncapped.
    pub open: bool,
    /// Fold count around the axis, and fold depth at the first ring.
    pub folds: Option<(InRange<u32, 1, 16>, BoundedScalar)>,
    /// Amplitude of the random y displacement of the first ring.
    pub ragged: BoundedScalar,
    /// Amplitude and scale of the noise displacement.
    pub rough: Option<[BoundedScalar; 2]>,
    /// Whether the noise displacement changes on each frame.
    pub flicker: bool,

    at: BoundedVec3,
    turn: BoundedVec3,
    scale: Option<BoundedVec3>,
    /// Whether to add an instance reflected in x.
    pub mirror: bool,
    repeat: Option<Repeat>,
    scatter: Option<Scatter>,
    pub marks: Vec<Decal>,
    /// Whether to exclude this part, typically one inherited through `extends`.
    pub omit: bool,
}

/// Instances separated by a constant translation and rotation.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Repeat {
    count: InRange<u32, 1, 64>,
    #[serde(default)]
    step: BoundedVec3,
    #[serde(default)]
    turn: BoundedVec3,
    /// Centre of rotation. Defaults to the bone's pivot.
    about: Option<BoundedVec3>,
}

/// Randomly scaled instances distributed in an ellipsoid.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Scatter {
    count: InRange<u32, 1, 64>,
    within: BoundedVec3,
    #[serde(default)]
    turn: BoundedVec3,
    #[serde(default)]
    hollow: Fraction,
    #[serde(default)]
    seed: u16,
}

/// A material override where a box or ellipsoid intersects the part.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Decal {
    pub material: String,
    pub ball: Option<BoundedVec3>,
    #[serde(rename = "box")]
    pub block: Option<BoundedVec3>,
    #[serde(default)]
    at: BoundedVec3,
    /// Rotation about z in degrees.
    #[serde(default)]
    slant: InverseRotation,
    #[serde(default)]
    mirror: bool,
}

/// The inverse of a rotation about z, deserialised from degrees.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "BoundedScalar")]
struct InverseRotation(Quat);

impl From<BoundedScalar> for InverseRotation {
    fn from(degrees: BoundedScalar) -> Self {
        Self(Quat::from_rotation_z(-degrees.to_radians()))
    }
}

impl Part {
    /// Returns the number of instances, including mirrored ones.
    pub(super) fn count_instances(&self) -> u32 {
        self.repeat.as_ref().map_or(1, |repeat| repeat.count.0)
            * self.scatter.as_ref().map_or(1, |scatter| scatter.count.0)
            * (1 + u32::from(self.mirror))
    }

    /// Returns the transform of each unmirrored instance, with its offset from `pivot` scaled by
    /// `spread`.
    pub(super) fn compute_instance_transforms(&self, pivot: Vec3, spread: Vec3) -> Vec<Affine3A> {
        let scale = self.scale.unwrap_or(BoundedVec3::ONE).0;
        let base_transform =
            Affine3A::from_scale_rotation_translation(scale, euler_to_quat(self.turn.0), self.at.0);
        let mut transforms = vec![base_transform];
        if let Some(scatter) = &self.scatter {
            transforms = (0..scatter.count.0)
                .map(|index| scatter.compute_transform(base_transform, index))
                .collect();
        }
        if let Some(repeat) = &self.repeat {
            let repeat_transforms =
                (0..repeat.count.0).map(|index| repeat.compute_transform(pivot, index));
            transforms = repeat_transforms
                .flat_map(|repeat_transform| {
                    transforms.iter().map(move |transform| repeat_transform * *transform)
                })
                .collect();
        }
        for transform in &mut transforms {
            transform.translation =
                (pivot + (Vec3::from(transform.translation) - pivot) * spread).into();
        }
        transforms
    }

    /// Returns the material name at the part-local `point`. Later decals override earlier ones.
    pub(super) fn get_material_at(&self, point: Vec3) -> &str {
        let decal = self.marks.iter().rfind(|decal| decal.contains_point(point));
        decal.map_or(&self.material, |decal| &decal.material)
    }
}

impl Repeat {
    fn compute_transform(&self, pivot: Vec3, index: u32) -> Affine3A {
        let (step_count, centre) = (index as f32, self.about.map_or(pivot, |centre| centre.0));
        let rotation = euler_to_quat(self.turn.0 * step_count);
        Affine3A::from_rotation_translation(
            rotation,
            centre + self.step.0 * step_count - rotation * centre,
        )
    }
}

impl Scatter {
    fn compute_transform(&self, base_transform: Affine3A, index: u32) -> Affine3A {
        let random_vector = |stream: i32| {
            noise::sample_white_noise_vector(index as i32, i32::from(self.seed) * 2 + stream)
        };
        let random_values = random_vector(0).abs();
        let distance = self.hollow.0 + (1.0 - self.hollow.0) * random_values.x.sqrt();
        // A Fibonacci sphere distributes even a small number of instances uniformly.
        let depth = 1.0 - (2 * index + 1) as f32 / self.count.0 as f32;
        let azimuth = Vec2::from_angle(GOLDEN_ANGLE * index as f32 + f32::from(self.seed));
        let direction = (azimuth * (1.0 - depth * depth).sqrt()).extend(depth);
        let offset = direction * distance * self.within.0;
        let scale = Vec3::splat(0.65 + 0.6 * random_values.y);
        let rotation = euler_to_quat(random_vector(1) * self.turn.0);
        let translation = Vec3::from(base_transform.translation) + offset;
        Affine3A::from_scale_rotation_translation(scale, rotation, translation)
            * Affine3A::from_mat3(base_transform.matrix3.into())
    }
}

impl Decal {
    fn contains_point(&self, point: Vec3) -> bool {
        let contains = |point: Vec3| {
            let offset = self.slant.0 * Vec3A::from(point - self.at.0);
            self.ball.is_some_and(|radii| (offset / Vec3A::from(radii.0)).length_squared() < 1.0)
                || self
                    .block
                    .is_some_and(|size| (offset / Vec3A::from(size.0)).abs().max_element() < 0.5)
        };
        contains(point) || self.mirror && contains(point * Vec3::new(-1.0, 1.0, 1.0))
    }
}
