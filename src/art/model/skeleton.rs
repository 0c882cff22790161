//! Bone hierarchy, pose blending and inverse kinematics.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3, Quat, Vec3};
use serde::Deserialize;

use super::units::{BoundedVec3, euler_to_quat};
use crate::diagnostic::{Fraction, InRange};

/// Name of the implicit root bone, located at the origin.
pub(super) const ROOT_BONE: &str = "root";

/// A node of the bone hierarchy, to which parts and child bones are attached.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Bone {
    parent: Option<String>,
    at: BoundedVec3,
    /// Whether the bone is hidden unless a pose sets `show`.
    hidden: bool,
    /// IK pole vector: the bend direction when this is the middle joint of a `reach` chain.
    bend: BoundedVec3,
}

/// Bone deltas keyed by bone name.
pub(super) type Pose = BTreeMap<String, BoneDelta>;

/// One animation frame: additive blend weights keyed by pose name.
pub(super) type PoseWeights = BTreeMap<String, InRange<f32, -16, 16>>;

/// The offset from the rest pose that a pose applies to one bone.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct BoneDelta {
    turn: BoundedVec3,
    #[serde(rename = "move")]
    shift: BoundedVec3,
    scale: Option<BoundedVec3>,
    /// Scales the offsets of the bone's parts from its pivot, but not their size.
    spread: Option<BoundedVec3>,
    /// Dissolve fraction of the bone's parts, from 0 to 1.
    fade: Fraction,
    show: Option<bool>,
    /// IK target: the name of the bone to which this bone is moved by rotating its parent and
    /// grandparent.
    pub reach: Option<String>,
}

impl Bone {
    pub(super) fn get_parent_name(&self) -> &str {
        self.parent.as_deref().unwrap_or(ROOT_BONE)
    }
}

/// The evaluated state of a bone in one frame.
#[derive(Clone, Debug)]
pub(super) struct Joint {
    pub pivot: Vec3,
    pub spread: Vec3,
    pub fade: f32,
    parent_index: usize,
    pole_vector: Vec3,
    is_visible: bool,
    /// Transforms from joint space (origin at the pivot) to parent space and to world space.
    local_transform: Affine3A,
    world_transform: Affine3A,
}

impl Joint {
    /// Returns the transform from rest-pose model space to posed world space.
    pub(super) fn get_skinning_transform(&self) -> Affine3A {
        self.world_transform * Affine3A::from_translation(-self.pivot)
    }

    fn get_position(&self) -> Vec3 {
        self.world_transform.translation.into()
    }
}

/// The joints of one frame in topological order: the root first, and parents before children.
pub(super) struct Skeleton<'a> {
    names: Vec<&'a str>,
    joints: Vec<Joint>,
}

impl<'a> Skeleton<'a> {
    /// Returns the names of the bones connected to the root, in breadth-first order.
    pub(super) fn sort_bones(bones: &'a BTreeMap<String, Bone>) -> Vec<&'a str> {
        let mut names = vec![ROOT_BONE];
        let mut next_index = 0;
        while let Some(&parent) = names.get(next_index) {
            let children = bones
                .iter()
                .filter(|(name, bone)| bone.get_parent_name() == parent && *name != ROOT_BONE);
            names.extend(children.map(|(name, _)| name.as_str()));
            next_index += 1;
        }
        names
    }

    /// Evaluates the weighted sum of `poses` and applies `root_transform` to the whole skeleton.
    pub(super) fn from_poses(
        bones: &'a BTreeMap<String, Bone>,
        poses: impl Iterator<Item = (&'a Pose, f32)> + Clone,
        root_transform: Affine3A,
    ) -> Self {
        let mut skeleton = Self { names: Self::sort_bones(bones), joints: Vec::new() };
        let mut ik_targets = Vec::new();
        let root = Bone::default();
        for (index, name) in skeleton.names.iter().enumerate() {
            let bone = bones.get(*name).unwrap_or(&root);
            let (mut euler_degrees, mut translation, mut fade) = (Vec3::ZERO, Vec3::ZERO, 0.0);
            let (mut scale, mut spread, mut show) = (Vec3::ONE, Vec3::ONE, None);
            for (delta, weight) in
                poses.clone().filter_map(|(entry, weight)| Some((entry.get(*name)?, weight)))
            {
                let blend_scale = |target_scale: Option<BoundedVec3>| {
                    Vec3::ONE.lerp(target_scale.unwrap_or(BoundedVec3::ONE).0, weight)
                };
                euler_degrees += delta.turn.0 * weight;
                translation += delta.shift.0 * weight;
                fade += delta.fade.0 * weight;
                scale *= blend_scale(delta.scale);
                spread *= blend_scale(delta.spread);
                show = delta.show.map(|is_visible| is_visible && show != Some(false)).or(show);
                ik_targets.extend(delta.reach.as_deref().map(|target| (index, target)));
            }
            let parent_index = skeleton.find_index(bone.get_parent_name()).unwrap_or(0);
            let parent_joint = skeleton.joints.get(parent_index);
            let offset =
                bone.at.0 + translation - parent_joint.map_or(Vec3::ZERO, |entry| entry.pivot);
            let local_transform = Affine3A::from_scale_rotation_translation(
                scale,
                euler_to_quat(euler_degrees),
                offset,
            );
            skeleton.joints.push(Joint {
                pivot: bone.at.0,
                spread,
                fade,
                parent_index,
                pole_vector: bone.bend.0,
                is_visible: show.unwrap_or(!bone.hidden)
                    && parent_joint.is_none_or(|entry| entry.is_visible),
                local_transform,
                world_transform: parent_joint.map_or(root_transform, |entry| entry.world_transform)
                    * local_transform,
            });
        }
        for (end, target) in ik_targets {
            skeleton.solve_two_bone_ik(end, skeleton.find_index(target).unwrap_or(0));
        }
        skeleton
    }

    /// Iterates over the visible joints that draw a part of `bone`, each with its reflection
    /// transform. The mirrored instance of a part on `arm_r` is attached to `arm_l`.
    pub(super) fn iter_part_joints(
        &self,
        bone: &str,
        mirror: bool,
    ) -> impl Iterator<Item = (&Joint, Affine3A)> {
        let bone_index = self.find_index(bone);
        let mirrored_index = mirror.then(|| {
            let left_index =
                bone.strip_suffix("_r").and_then(|stem| self.find_index(&format!("{stem}_l")));
            left_index.or(bone_index)
        });
        [(bone_index, 1.0), (mirrored_index.flatten(), -1.0)].into_iter().filter_map(
            |(index, x_scale)| {
                let joint = &self.joints[index?];
                joint
                    .is_visible
                    .then(|| (joint, Affine3A::from_scale(Vec3::new(x_scale, 1.0, 1.0))))
            },
        )
    }

    fn find_index(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|bone_name| *bone_name == name)
    }

    /// Solves two-bone IK to move joint `end` towards joint `target`, and copies the orientation of
    /// `target` to `end`.
    fn solve_two_bone_ik(&mut self, end: usize, target: usize) {
        let middle = self.joints[end].parent_index;
        let chain_root = self.joints[middle].parent_index;
        let [shoulder, elbow, wrist, target_position] =
            [chain_root, middle, end, target].map(|index| self.joints[index].get_position());
        let (upper_length, lower_length) = (shoulder.distance(elbow), elbow.distance(wrist));
        let direction = (target_position - shoulder).normalize_or_zero();
        let chain_length =
            shoulder.distance(target_position).min(upper_length + lower_length).max(0.01);
        let axial_offset = (chain_length * chain_length + upper_length * upper_length
            - lower_length * lower_length)
            / (2.0 * chain_length);
        let pole_vector = self.joints[chain_root]
            .world_transform
            .transform_vector3(self.joints[middle].pole_vector);
        let bend_direction =
            (pole_vector - direction * pole_vector.dot(direction)).normalize_or_zero();
        let elbow = shoulder
            + direction * axial_offset
            + bend_direction
                * (upper_length * upper_length - axial_offset * axial_offset).max(0.0).sqrt();
        self.aim_joint(chain_root, middle, elbow);
        self.aim_joint(middle, end, target_position);
        self.set_orientation(end, self.joints[target].world_transform.matrix3.into());
    }

    /// Rotates `joint` so that `child` lies in the direction of `target_position`.
    fn aim_joint(&mut self, joint: usize, child: usize, target_position: Vec3) {
        let direction_to =
            |point: Vec3| (point - self.joints[joint].get_position()).try_normalize();
        if let (Some(from), Some(to)) =
            (direction_to(self.joints[child].get_position()), direction_to(target_position))
        {
            let delta_rotation = Mat3::from_quat(Quat::from_rotation_arc(from, to));
            self.set_orientation(
                joint,
                delta_rotation * Mat3::from(self.joints[joint].world_transform.matrix3),
            );
        }
    }

    /// Sets the world `orientation` of joint `index` and updates the transforms of its descendants.
    fn set_orientation(&mut self, index: usize, orientation: Mat3) {
        let parent_matrix = self.joints[self.joints[index].parent_index].world_transform.matrix3;
        self.joints[index].local_transform.matrix3 =
            (Mat3::from(parent_matrix).inverse() * orientation).into();
        for index in index.max(1)..self.joints.len() {
            let joint = &self.joints[index];
            self.joints[index].world_transform =
                self.joints[joint.parent_index].world_transform * joint.local_transform;
        }
    }
}
