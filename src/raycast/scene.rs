//! The input for rendering one frame.

use glam::{UVec2, Vec2, Vec3};

use super::{Camera, Heightmap, Projection, Scenery, Sprite, camera::clamp, heights::MAX_HEIGHT};
use crate::{
    colour::Rgb,
    grid::{Axis, Cell, EYE_HEIGHT, Hit, Terrain},
};

/// Minimum distance from the eye to the floor and ceiling of its cell, in cells.
const MIN_EYE_CLEARANCE: f32 = 1.0 / 64.0;

/// The input of [`Renderer::draw_scene`](super::Renderer::draw_scene) for one frame.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// The current level geometry.
    pub terrain: &'a Terrain,
    /// The level's textures and atmosphere.
    pub scenery: &'a Scenery,
    /// The viewpoint.
    pub camera: Camera,
    /// The heights of `terrain`. If it is `None`, every floor is at 0, every ceiling is at 1, and
    /// `eye_height` is taken to be 0.5.
    pub heightmap: Option<&'a Heightmap>,
    /// Absolute height of the viewpoint. It is kept between the floor and ceiling of its cell.
    pub eye_height: f32,
    /// Animation time of textures, in seconds.
    pub time: f32,
    /// The sprites, in any order. Invisible ones are culled cheaply.
    pub billboards: &'a [Billboard<'a>],
    /// The active lights, in any order.
    pub lights: &'a [Light],
    /// Overrides [`compute_side_shade`] for faces.
    pub face_shader: Option<&'a FaceShader<'a>>,
    /// Rendering steps that can be disabled for inspection.
    pub switches: Switches,
}

impl<'a> Scene<'a> {
    /// Creates a flat scene at time zero with no billboards or lights.
    pub fn new(terrain: &'a Terrain, scenery: &'a Scenery, camera: Camera) -> Self {
        Self {
            terrain,
            scenery,
            camera,
            heightmap: None,
            eye_height: EYE_HEIGHT,
            time: 0.0,
            billboards: &[],
            lights: &[],
            face_shader: None,
            switches: Switches::default(),
        }
    }

    /// Returns the projection for a view of `size` pixels.
    pub fn compute_projection(&self, size: UVec2) -> Projection {
        let projection = self.camera.projection(size);
        let Some(heightmap) = self.heightmap else { return projection };
        let cell = heightmap.get_geometry(Cell::at(projection.position));
        let eye_height = clamp(
            self.eye_height,
            cell.floor + MIN_EYE_CLEARANCE,
            cell.ceiling - MIN_EYE_CLEARANCE,
        );
        Projection { eye_height: clamp(eye_height, -MAX_HEIGHT, MAX_HEIGHT), ..projection }
    }
}

/// Returns the RGB multipliers for one column of a wall, door or grate, applied before light and
/// fog. The combined gain of shader, light and fog is at most 2.
pub type FaceShader<'a> = dyn Fn(&Hit, &Camera) -> Vec3 + Send + Sync + 'a;

/// Returns the default face shading, which darkens north and south faces so that corners are
/// visible.
#[inline]
pub fn compute_side_shade(hit: &Hit) -> Vec3 {
    Vec3::splat(if hit.face.axis() == Axis::Y { 140.0 / 256.0 } else { 1.0 })
}

/// A world-space sprite that always faces the camera.
#[derive(Clone, Copy, Debug)]
pub struct Billboard<'a> {
    /// Map position of its centre.
    pub position: Vec2,
    /// The image to draw.
    pub sprite: &'a Sprite,
    /// Height in cells. The width follows from the sprite's aspect ratio.
    pub scale: f32,
    /// Absolute height of its bottom edge, in cells.
    pub elevation: f32,
    /// Whether it is unaffected by light and fog.
    pub full_bright: bool,
    /// A colour blended in after light and fog, and its blend factor from 0 to 1.
    pub tint: Option<(Rgb, f32)>,
}

impl<'a> Billboard<'a> {
    /// Creates an untinted billboard at `position` that spans the heights from 0 to 1.
    pub fn new(position: Vec2, sprite: &'a Sprite) -> Self {
        Self { position, sprite, scale: 1.0, elevation: 0.0, full_bright: false, tint: None }
    }
}

/// A point light. Walls, doors, push-walls, floors and ceilings occlude it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Map position. A light inside a wall has no effect.
    pub position: Vec2,
    /// Absolute height. In a flat scene, intensity is independent of height.
    pub height: f32,
    /// Light colour.
    pub colour: Rgb,
    /// Distance in cells at which it attenuates to zero, at most [`Light::MAX_RADIUS`].
    pub radius: f32,
    /// Intensity added to the ambient light at its centre. 1 is full brightness.
    pub intensity: f32,
}

impl Light {
    /// Maximum light radius, in cells.
    pub const MAX_RADIUS: f32 = 32.0;
}

/// Optional rendering steps. All are enabled by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "RenderOptions")]
pub struct Switches {
    /// Projects walls by perpendicular depth. If false, Euclidean distance is used, which causes
    /// fisheye distortion.
    pub fisheye_correction: bool,
    /// Sorts sprites by depth. If false, each sprite occludes those earlier in the list.
    pub sprite_sorting: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self { fisheye_correction: true, sprite_sorting: true }
    }
}
