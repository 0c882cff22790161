//! Procedural image and sound generation from recipes.

pub mod canvas;
pub(crate) mod model;
pub(crate) mod palette;
mod simd;
pub(crate) mod sound;
#[cfg(test)]
mod tests;
pub(crate) mod texture;
