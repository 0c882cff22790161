//! 3D models made of primitives on a skeleton, and baked into sprites.
//!
//! A frame is rendered in four stages: pose the `skeleton`, tessellate each `part` into a `mesh`,
//! rasterise the meshes into a `depth_buffer`, then apply `shading` to the visible fragments. Model
//! units are hundredths of a cell. Seen from the front, x points right, y up from the floor and z
//! towards the viewer.

mod depth_buffer;
mod material;
mod mesh;
mod noise;
mod part;
mod shading;
mod shape;
mod skeleton;
mod units;
mod validation;

use std::{collections::BTreeMap, f32::consts::FRAC_PI_4, sync::OnceLock};

use glam::{Affine3A, UVec2};
use image::RgbaImage;
use serde::Deserialize;

use self::{
    depth_buffer::{Camera, DepthBuffer},
    material::Material,
    part::Part,
    skeleton::{Bone, Pose, PoseWeights, Skeleton},
};
use crate::{art::palette::Palette, diagnostic::InRange};

/// A model of an actor, prop, pickup, effect or held weapon, deserialised from a file in `models/`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    #[serde(default)]
    camera: Camera,
    #[serde(default)]
    materials: BTreeMap<String, Material>,
    #[serde(default)]
    bones: BTreeMap<String, Bone>,
    /// Parts keyed by bone name, then by part name.
    #[serde(default)]
    parts: BTreeMap<String, BTreeMap<String, Part>>,
    #[serde(default)]
    poses: BTreeMap<String, Pose>,
    #[serde(default = "create_default_animations")]
    animations: BTreeMap<String, AnimationDef>,
    /// The result of [`Model::validate_structure`], cached because each frame needs it.
    #[serde(skip)]
    has_valid_structure: OnceLock<bool>,
}

/// Frame count and playback settings of an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Animation {
    /// Number of frames.
    pub frame_count: u32,
    /// Number of view directions: 1 or 8.
    pub view_count: u32,
    /// Frames per second.
    pub fps: f32,
    /// Whether playback restarts after the last frame instead of holding it.
    pub is_looping: bool,
}

/// An animation as defined in a model file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct AnimationDef {
    frames: Vec<PoseWeights>,
    views: u32,
    fps: InRange<f32, 1, 60>,
    looped: bool,
}

impl Default for AnimationDef {
    fn default() -> Self {
        Self { frames: vec![PoseWeights::new()], views: 1, fps: InRange(8.0), looped: false }
    }
}

fn create_default_animations() -> BTreeMap<String, AnimationDef> {
    BTreeMap::from([("idle".to_owned(), AnimationDef::default())])
}

impl Model {
    /// Iterates over the animations, sorted by name.
    pub fn iter_animations(&self) -> impl Iterator<Item = (&str, Animation)> {
        self.animations.iter().map(|(name, AnimationDef { frames, views, fps, looped })| {
            let frames = frames.len() as u32;
            (
                name.as_str(),
                Animation {
                    frame_count: frames,
                    view_count: *views,
                    fps: fps.0,
                    is_looping: *looped,
                },
            )
        })
    }

    /// Returns the height of a frame in cells, measured from the floor. Pixels are square.
    pub fn get_frame_height(&self) -> f32 {
        self.camera.span.0
    }

    /// Returns the size of a frame, in pixels.
    pub(crate) fn get_frame_size(&self) -> UVec2 {
        self.camera.get_size().as_uvec2()
    }

    /// Renders one frame. Every pixel is fully opaque or fully transparent.
    ///
    /// Each increment of `view` rotates the model 45° clockwise: 0 faces the viewer and 2 the
    /// viewer's left. The image is blank if `animation` or `frame` does not exist, or if
    /// [`Model::validate_definition`] fails.
    pub fn bake_frame(
        &self,
        palette: &Palette,
        animation: &str,
        frame: u32,
        view: u32,
    ) -> RgbaImage {
        let mut buffer = DepthBuffer::new(&self.camera);
        let pose_weights = self
            .animations
            .get(animation)
            .and_then(|definition| definition.frames.get(frame as usize));
        let is_valid = *self.has_valid_structure.get_or_init(|| self.validate_structure().is_ok())
            && self.validate_ramps(palette).is_ok();
        if let Some(pose_weights) = pose_weights.filter(|_| is_valid) {
            let root_transform = Affine3A::from_rotation_y(-FRAC_PI_4 * view as f32);
            let poses = pose_weights.iter().map(|(name, weight)| (&self.poses[name], weight.0));
            self.draw_parts(
                &Skeleton::from_poses(&self.bones, poses, root_transform),
                frame,
                &mut buffer,
            );
        }
        shading::shade_image(&buffer, &self.materials, palette)
    }

    fn draw_parts<'a>(&'a self, skeleton: &Skeleton, frame: u32, buffer: &mut DepthBuffer<'a>) {
        for (bone, _, part) in self.iter_parts() {
            let mut mesh = None;
            for (joint, reflection) in skeleton.iter_part_joints(bone, part.mirror) {
                let mesh = mesh.get_or_insert_with(|| {
                    part.build_mesh(self.camera.get_pixels_per_unit(), frame)
                });
                for instance_transform in part.compute_instance_transforms(
                    reflection.transform_point3(joint.pivot),
                    joint.spread,
                ) {
                    buffer.draw_mesh(
                        mesh,
                        joint.get_skinning_transform() * reflection * instance_transform,
                        part,
                        joint.fade,
                    );
                }
            }
        }
    }

    /// Iterates over `(bone name, part name, part)` for each part without `omit`.
    fn iter_parts(&self) -> impl Iterator<Item = (&str, &str, &Part)> {
        self.parts.iter().flat_map(|(bone, parts)| {
            let enabled_parts = parts.iter().filter(|(_, part)| !part.omit);
            enabled_parts.map(move |(name, part)| (bone.as_str(), name.as_str(), part))
        })
    }
}
