//! The camera, and its projection from world space to pixels.

use glam::{UVec2, Vec2};

use crate::grid::{EYE_HEIGHT, Pitch};

/// Half the length of the camera plane at the classic field of view and 16:10.
const CLASSIC_PLANE_HALF_WIDTH: f32 = 0.66;
/// Camera coordinates are clamped to this magnitude, which is well outside any map.
const MAX_COORDINATE: f32 = 16384.0;
/// Maximum magnitude of [`Camera::horizon`].
const MAX_HORIZON_OFFSET: f32 = 8.0;

/// The viewpoint on the map. Its height is the `view::EyeHeight` resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Map position, in cells.
    pub position: Vec2,
    /// View direction, as a unit vector.
    pub direction: Vec2,
    /// Horizontal field of view in degrees, at a 16:10 aspect ratio. It grows in a wider view.
    pub field_of_view: f32,
    /// Offset of the horizon below the centre of the view, as a fraction of the view height, from -8
    /// to 8. Pitch shears the view by changing it.
    pub horizon: f32,
}

impl Camera {
    /// The field of view at which a wall one cell away just fills the view's height.
    pub const CLASSIC_FIELD_OF_VIEW: f32 = 66.84962;

    /// Creates a camera with a centred horizon and the classic field of view.
    pub fn new(position: Vec2, direction: Vec2) -> Self {
        Self { position, direction, field_of_view: Self::CLASSIC_FIELD_OF_VIEW, horizon: 0.0 }
    }

    /// Returns the [`horizon`](Self::horizon) at which the centre of the view looks along `pitch`.
    /// At the classic field of view, it is the tangent of `pitch`.
    pub fn compute_horizon_offset(&self, pitch: Pitch) -> f32 {
        pitch.get_slope() * CLASSIC_PLANE_HALF_WIDTH / self.compute_plane_half_width()
    }

    fn compute_plane_half_width(&self) -> f32 {
        libm::tanf(clamp(self.field_of_view, 1.0, 170.0).to_radians() / 2.0)
    }

    /// Returns the projection for a view of `size` pixels, with the eye at height 0.5.
    pub fn projection(&self, size: UVec2) -> Projection {
        let (plane, height) = (self.compute_plane_half_width(), size.y as f32);
        let horizon_offset = clamp(self.horizon, -MAX_HORIZON_OFFSET, MAX_HORIZON_OFFSET);
        Projection {
            position: self
                .position
                .to_array()
                .map(|coordinate| clamp(coordinate, -MAX_COORDINATE, MAX_COORDINATE))
                .into(),
            direction: self.direction.try_normalize().unwrap_or(Vec2::X),
            size,
            eye_height: EYE_HEIGHT,
            horizon: (height * (0.5 + horizon_offset)).round() as i32,
            focal_length: Vec2::new(0.8, CLASSIC_PLANE_HALF_WIDTH) * height / plane,
        }
    }
}

/// Like [`f32::clamp`], but replaces NaN with `min`.
pub(super) fn clamp(value: f32, min: f32, max: f32) -> f32 {
    value.max(min).min(max)
}

/// A camera and the size of its view. Pixel (0, 0) covers the points from (0, 0) up to (1, 1).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Projection {
    /// Camera position, in cells.
    pub position: Vec2,
    /// View direction, as a unit vector.
    pub direction: Vec2,
    /// The view's width and height in pixels.
    pub size: UVec2,
    /// Absolute height of the camera, in cells.
    pub eye_height: f32,
    /// The first row below the horizon. It may be off screen.
    pub horizon: i32,
    /// Focal length: the width and height in pixels of a wall one cell away.
    pub focal_length: Vec2,
}

impl Projection {
    /// Returns the number of on-screen rows above the horizon.
    #[inline]
    pub(super) fn get_split_row(&self) -> usize {
        self.horizon.clamp(0, self.size.y as i32) as usize
    }

    /// Returns the ray through the centre of column `x`, scaled so that its parameter equals depth.
    #[inline]
    pub fn compute_ray(&self, x: usize) -> Vec2 {
        let lateral_offset =
            (x as i32 as f32 + 0.5 - self.size.x as f32 / 2.0) / self.focal_length.x;
        self.direction + self.direction.perp() * lateral_offset
    }

    /// Transforms `point` to view space: x is to the right of the camera, and y is depth.
    #[inline]
    pub fn to_view_space(&self, point: Vec2) -> Vec2 {
        let offset = point - self.position;
        Vec2::new(self.direction.perp_dot(offset), self.direction.dot(offset))
    }

    /// Returns the screen position of a point at the absolute `height`. `view_position` is in [view
    /// space](Self::to_view_space) and must have a positive depth.
    #[inline]
    pub fn project_point(&self, view_position: Vec2, height: f32) -> Vec2 {
        let screen_centre = Vec2::new(self.size.x as f32 / 2.0, self.horizon as f32);
        screen_centre
            + Vec2::new(view_position.x, self.eye_height - height) * self.focal_length
                / view_position.y
    }
}
