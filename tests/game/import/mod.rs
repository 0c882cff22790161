//! Tests of the cub3D and Tiled importers and the level generator.

mod convert;
mod docs;
mod generate;
mod limits;
