//! Tests of the raycaster in isolation.
//!
//! To save the rendered frames, set `RAYKEEP_PICTURES` to an output directory.

mod determinism;
mod fixtures;
mod height_lights;
mod height_reference;
mod height_surfaces;
mod heights;
mod lights;
mod ray_optimisations;
mod reference;
mod sprites;
mod surfaces;
