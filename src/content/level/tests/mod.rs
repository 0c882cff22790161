//! Tests of the cub3D, Tiled and LDtk importers.

mod convert;
mod cub;
mod editor_samples;
mod fuzz;
mod ldtk;
mod reload;
mod samples;
mod tiled;
mod tiled_json;
mod tiled_layers;
mod tiled_objects;
