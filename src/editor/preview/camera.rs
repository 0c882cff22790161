//! The cameras of the two views.

use glam::{UVec2, Vec2, Vec3};

use crate::{
    content::Pose,
    editor::rect::CellRect,
    grid::{Angle, Pitch},
    raycast::{Camera, Projection},
};

/// The range of [`PlanCamera::zoom`].
const MIN_ZOOM: f32 = 0.25;
const MAX_ZOOM: f32 = 96.0;
/// The largest zoom that [`PlanCamera::from_rect`] chooses, which leaves space to build.
const MAX_FITTED_ZOOM: f32 = 22.0;
const MAX_PITCH_DEGREES: f32 = 65.0;
const FIELD_OF_VIEW_DEGREES: f32 = 85.0;
const MAX_EYE_HEIGHT: f32 = 96.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlanCamera {
    /// The map position at the centre of the view.
    pub centre: Vec2,
    /// Pixels per cell.
    pub zoom: f32,
}

impl PlanCamera {
    /// Returns a camera that shows all of `rect` in a view of `view_size` pixels.
    pub fn from_rect(rect: CellRect, view_size: Vec2) -> Self {
        let zoom = (view_size / (rect.get_size().as_vec2() + 4.0)).min_element();
        let zoom = if zoom > 2.0 { zoom.floor() } else { zoom };
        Self { centre: rect.get_centre(), zoom: zoom.clamp(MIN_ZOOM, MAX_FITTED_ZOOM) }
    }

    /// Converts a pixel offset from the centre of the view to a map position.
    pub fn to_map(self, offset: Vec2) -> Vec2 {
        self.centre + offset / self.zoom
    }

    /// The inverse of [`Self::to_map`].
    pub fn to_view(self, position: Vec2) -> Vec2 {
        (position - self.centre) * self.zoom
    }

    /// Multiplies the zoom by `factor`, keeping the map position at `offset` in place.
    pub fn zoom_at(&mut self, offset: Vec2, factor: f32) {
        let position = self.to_map(offset);
        self.zoom = (self.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        self.centre = position - offset / self.zoom;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FlyCamera {
    /// The eye. `z` is its absolute height.
    pub position: Vec3,
    pub angle: Angle,
    pub pitch_degrees: f32,
}

impl FlyCamera {
    pub fn from_pose(pose: Pose, eye_height: f32) -> Self {
        Self { position: pose.position.extend(eye_height), angle: pose.angle, pitch_degrees: 0.0 }
    }

    pub fn get_pose(self) -> Pose {
        Pose { position: self.position.truncate(), angle: self.angle }
    }

    /// Turns right by `degrees.x` and down by `degrees.y`.
    pub fn turn_by(&mut self, degrees: Vec2) {
        self.angle = self.angle.turned(Angle::from_degrees(degrees.x).0 as i16);
        self.pitch_degrees =
            (self.pitch_degrees - degrees.y).clamp(-MAX_PITCH_DEGREES, MAX_PITCH_DEGREES);
    }

    /// Moves right by `offset.x`, forwards by `offset.y` and up by `offset.z`.
    pub fn move_by(&mut self, offset: Vec3) {
        let forward = self.angle.direction();
        self.position += (forward.perp() * offset.x + forward * offset.y).extend(offset.z);
    }

    /// Keeps the eye over a map of `map_size` cells, from which the rays must start.
    pub fn clamp_to_map(&mut self, map_size: UVec2) {
        let max = (map_size.max(UVec2::ONE).as_vec2() - 0.05).extend(MAX_EYE_HEIGHT);
        self.position = self.position.clamp(Vec3::new(0.05, 0.05, -MAX_EYE_HEIGHT), max);
    }

    pub(super) fn to_camera(self) -> Camera {
        let camera = Camera::new(self.position.truncate(), self.angle.direction());
        let camera = Camera { field_of_view: FIELD_OF_VIEW_DEGREES, ..camera };
        Camera {
            horizon: camera.compute_horizon_offset(Pitch::from_degrees(self.pitch_degrees)),
            ..camera
        }
    }

    pub fn compute_projection(self, size: UVec2) -> Projection {
        Projection { eye_height: self.position.z, ..self.to_camera().projection(size) }
    }
}
