//! Tests of content loading.

mod baked_assets;
mod fuzz;
mod image_formats;
mod reference;
mod sprite_sheets;
