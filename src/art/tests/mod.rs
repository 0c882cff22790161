//! Tests of model baking, sound synthesis and texture generation.

mod models;
mod music;
mod sounds;
mod textures;
