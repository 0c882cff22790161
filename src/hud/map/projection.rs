//! The transform between map positions and canvas pixels.

use bevy::prelude::*;

#[derive(Clone, Copy)]
pub struct MapProjection {
    /// The pixel of the map's origin. It is whole, so cells keep their shape as the map scrolls.
    origin: IVec2,
    /// Pixels per cell.
    pub zoom: i32,
    /// The rotation from map to screen directions, as a unit complex number.
    pub rotation: Vec2,
}

impl MapProjection {
    /// Creates a projection that shows the map position `centre` at `centre_pixel`.
    pub fn new(centre_pixel: IVec2, centre: Vec2, zoom: i32, rotation: Vec2) -> Self {
        let unshifted = Self { origin: IVec2::ZERO, zoom, rotation };
        Self { origin: centre_pixel - unshifted.to_pixel(centre), ..unshifted }
    }

    pub fn to_pixel(self, position: Vec2) -> IVec2 {
        self.origin + (self.rotation.rotate(position) * self.zoom as f32).floor().as_ivec2()
    }

    /// Returns the map position of the centre of `pixel`.
    pub fn to_position(self, pixel: IVec2) -> Vec2 {
        self.to_map_offset((pixel - self.origin).as_vec2() + 0.5)
    }

    /// Converts an offset in pixels to one in cells.
    pub fn to_map_offset(self, pixel_offset: Vec2) -> Vec2 {
        self.rotation.with_y(-self.rotation.y).rotate(pixel_offset) / self.zoom as f32
    }
}
