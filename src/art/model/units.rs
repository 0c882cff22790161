//! Range-checked numeric types for model files.

use glam::{EulerRot, Quat, Vec3};
use serde::Deserialize;

use crate::diagnostic::InRange;

/// A length in hundredths of a cell, an angle in degrees, or a scale factor.
pub(super) type BoundedScalar = InRange<f32, -1000, 1000>;

/// A vector deserialised from `[x, y, z]`, or from one scalar for all three components.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "ScalarOrArray")]
pub(super) struct BoundedVec3(pub Vec3);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected one number or three, each from -1000 to 1000")]
enum ScalarOrArray {
    Scalar(BoundedScalar),
    Array([BoundedScalar; 3]),
}

impl From<ScalarOrArray> for BoundedVec3 {
    fn from(input: ScalarOrArray) -> Self {
        Self(match input {
            ScalarOrArray::Scalar(scalar) => Vec3::splat(scalar.0),
            ScalarOrArray::Array(components) => Vec3::from(components.map(|number| number.0)),
        })
    }
}

impl BoundedVec3 {
    pub(super) const ONE: Self = Self(Vec3::ONE);
}

/// Converts Euler angles in `degrees` to a quaternion: roll about z, then pitch about x, then yaw
/// about y.
pub(super) fn euler_to_quat(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, y, x, z)
}
