//! Grid geometry shared by rendering, hitscan, line of sight, lighting and movement. It does not
//! use the ECS.
//!
//! x points east, y south and z up, in cells. Cell (0, 0) covers the points from (0, 0) up to
//! (1, 1).

mod angle;
mod body;
mod cell;
mod flood;
mod heights;
mod occupancy;
mod pitch;
mod ray;
mod ray_3d;
mod terrain;

pub use angle::Angle;
pub use body::Square;
pub use cell::{Axis, Cell, Grid, Side};
pub use flood::Flood;
pub(crate) use heights::HEIGHT_TOLERANCE;
pub use heights::{EYE_HEIGHT, Heights, Mobility};
pub use pitch::Pitch;
pub use ray::{Crossing, Hit, RayWalk};
pub use ray_3d::{Impact, ImpactSurface};
pub use terrain::{Block, Panel, Terrain, Tile};
