//! Floor and ceiling heights.
//!
//! The rays of each group traverse the [`Heightmap`] front to back, and partition the group's
//! columns into fragments: runs of rows that show one plane or one face. The fragments are then
//! binned by band and drawn with the same kernels as a flat level.

mod bins;
mod depth;
mod face_builder;
mod faces;
mod fragments;
mod heightmap;
mod panels;
mod plane_light;
mod planes;
mod ray_state;
mod rows;
mod skyline;
mod traversal;
mod walk;

pub(super) use depth::write_tile_depths;
pub(super) use faces::FaceStrips;
pub(super) use fragments::Fragments;
pub use heightmap::Heightmap;
pub(super) use heightmap::{MAX_HEIGHT, UNBOUNDED};
pub(super) use planes::PlaneRuns;
pub(super) use traversal::Traversal;
