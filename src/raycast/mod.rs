//! The raycaster: renders a scene into a pixel buffer. It does not use the ECS.
//!
//! [`view::draw`](crate::view::draw) runs it for each frame, and plugins change its input through
//! [`view::Lens`](crate::view::Lens). `docs/performance.md` explains the algorithms.
//!
//! Functions that take a `simd` token are always inlined, because only code inside the caller's
//! `dispatch!` is compiled for the token's instruction set. None uses fused or approximate
//! arithmetic, so the output is identical on every instruction set.

mod atlas;
mod band;
mod billboards;
mod block_sampler;
mod camera;
mod cutouts;
mod heights;
mod light;
mod material_lookup;
mod mips;
mod plane_rows;
mod planes;
mod rays;
mod renderer;
mod scene;
mod scenery;
mod shading;
mod sky;
mod spans;
mod strip;
#[cfg(test)]
mod tests;
mod texels;
mod texture;
mod visibility;
mod walls;
mod workers;

pub use camera::Camera;
pub use camera::Projection;
pub(crate) use heights::Heightmap;
pub(crate) use renderer::PendingFrame;
pub use renderer::Renderer;
pub(crate) use scene::{Billboard, Light, Scene, compute_side_shade};
pub use scene::{FaceShader, Switches};
pub use scenery::Atmosphere;
pub(crate) use scenery::{CellStyle, Scenery, Surface};
pub(crate) use texture::{Sprite, Texture};
