//! Loads files into validated, typed data: levels, actors, weapons, textures, models and sounds.

mod actor;
mod art_assets;
mod baking;
mod borrowed_toml;
mod campaign;
mod catalogue;
mod colour_key;
mod dependencies;
mod disk;
mod displayed_text;
mod document;
mod excerpt;
mod field_names;
mod figure;
mod file_names;
mod file_stamps;
mod image_codec;
mod level;
pub mod limits;
mod loader;
mod name_registry;
mod pack;
mod pack_archive;
mod pack_info;
mod pack_layout;
mod parse_errors;
mod part;
mod preset;
mod resolution;
mod rules;
mod sheet_layout;
mod sheet_loader;
mod sound;
mod sprite_sheet;
mod story_page;
#[cfg(test)]
mod tests;
mod texture;
mod toml_size;
pub mod units;
mod unused_files;
mod weapon;

pub use actor::Actor;
pub(crate) use baking::{LevelModels, paint_textures};
pub use campaign::Campaign;
pub use catalogue::Catalogue;
pub(crate) use dependencies::{Dependencies, RULE_MODELS};
pub(crate) use disk::{read_file, read_text};
pub(crate) use document::{deserialize_leniently, exceeds_parse_memory, read_toml};
pub(crate) use excerpt::{
    CAMPAIGN_KEY, ExcerptFile, ExcerptScope, get_placeholder_recipe, is_gameplay_file,
    parse_weapon_key,
};
pub(crate) use field_names::list_field_names;
pub use figure::{Animation, Figure};
pub(crate) use file_stamps::FileStamps;
pub(crate) use image_codec::{decode_image, encode_png};
pub use level::*;
pub(crate) use level::{append_level_selector, list_levels_in_file, split_level_selector};
pub use loader::Content;
#[cfg(test)]
pub(crate) use name_registry::BUILT_IN_PREFIX;
pub use pack::Pack;
pub(crate) use pack::PackFile;
pub(crate) use pack_archive::write_pack_archive;
pub(crate) use pack_info::PackInfo;
pub(crate) use pack_layout::{PACK_LAYOUT_HINT, list_level_files, list_visible_entries};
pub use part::ComponentRegistry;
pub use part::{Mention, Part, Parts};
pub use rules::{Challenge, Difficulty, Rules};
pub use sound::SoundAsset;
pub(crate) use sound::{SoundFile, is_sound_file};
pub(crate) use sprite_sheet::{SpriteSheet, is_image_path, join_frames};
pub use story_page::{PageText, StoryPage};
pub use texture::TextureAsset;
pub(crate) use unused_files::LevelFileSet;
pub use weapon::{Motion, Weapon};
