//! Input size limits. Input that exceeds one is rejected before memory is allocated for it.

use crate::diagnostic::{Budget, BudgetUnit};

/// Maximum width or height of a map, in cells.
#[doc(alias = "MAX_MAP_SIZE")]
pub const MAP_SIDE: u32 = 1024;
/// Maximum size of a level, save or data file in bytes, before and after decompression.
#[doc(alias = "MAX_FILE_BYTES")]
pub const FILE_BYTES: u64 = 32 << 20;
/// Maximum width or height of an image, in pixels.
#[doc(alias = "MAX_IMAGE_SIZE")]
pub const IMAGE_SIDE: u32 = 4096;
/// Maximum number of actors in a level. Doors and push-walls together have the same limit.
#[doc(alias = "MAX_ACTORS")]
pub const ACTORS: usize = 50_000;
/// Maximum width and height of the view, in pixels.
#[doc(alias = "MAX_RESOLUTION")]
pub const VIEW: [u32; 2] = [7680, 4320];

/// Maximum number of actors placed in one cell. Tick time can be quadratic in this count.
pub(super) const MAX_ACTORS_PER_CELL: usize = 64;
/// Maximum number of files in a pack.
pub(crate) const MAX_PACK_FILES: usize = 10_000;
/// Maximum total size of a pack's `assets/` in bytes, excluding streamed sound files.
pub(super) const MAX_PACK_BYTES: u64 = 128 << 20;
/// Maximum total pixels in a level's images, a pack's textures or its models: four maximum-size
/// images.
const MAX_TOTAL_PIXELS: u64 = 4 * IMAGE_SIDE as u64 * IMAGE_SIDE as u64;
pub(super) const LEVEL_PIXEL_BUDGET: Budget =
    Budget::new("the level's images", MAX_TOTAL_PIXELS, BudgetUnit::Pixels);
pub(super) const TEXTURE_PIXEL_BUDGET: Budget =
    Budget::new("the pack's texture images and recipes", MAX_TOTAL_PIXELS, BudgetUnit::Pixels);
pub(super) const MODEL_PIXEL_BUDGET: Budget =
    Budget::new("the pack's model images and recipes", MAX_TOTAL_PIXELS, BudgetUnit::Pixels);
/// The pixels in one animated file, or in one animation of a sheet layout.
pub(super) const ANIMATION_PIXEL_BUDGET: Budget =
    Budget::new("the frames of this animation", 32 << 20, BudgetUnit::Pixels);
/// Maximum number of frames in one animated file, or in one animation of a sheet layout.
pub(super) const MAX_ANIMATION_FRAMES: usize = 1024;
/// Maximum number of animations in a sheet layout.
pub(super) const MAX_SHEET_ANIMATIONS: usize = 16;
/// Maximum pixels that one set of images or recipes keeps in memory. A larger set is reduced.
pub(super) const MAX_RESIDENT_PIXELS: u64 = 16 << 20;
/// The same for a pack's model recipes, whose frames are kept only as trimmed sprites.
pub(super) const MAX_RESIDENT_BAKED_PIXELS: u64 = 32 << 20;
/// Maximum texels in the mipmaps of one level's textures. A larger set is reduced.
pub(super) const MAX_ATLAS_TEXELS: u64 = 40 << 20;
/// The size in bytes above which a sound file is streamed: read when it plays, and not cached.
pub(super) const MAX_CACHED_SOUND_BYTES: u64 = 1 << 20;
/// Maximum size of one sound file, in bytes.
pub(super) const MAX_SOUND_FILE_BYTES: u64 = 128 << 20;
/// Maximum total size of a pack's streamed sound files, in bytes.
pub(super) const MAX_STREAMED_BYTES: u64 = 1536 << 20;
/// Maximum length of a sound file, in samples per channel: one hour at 48 kHz.
pub(super) const MAX_TRACK_SAMPLES: usize = 3600 * 48_000;
/// The number of samples of a file that play when it is used as an effect.
pub(super) const MAX_EFFECT_SAMPLES: usize = 1 << 24;
/// Maximum estimated memory for parsing one TOML file, in bytes.
pub(super) const MAX_PARSE_MEMORY_BYTES: usize = 384 << 20;
/// The TOML values in one directory of definitions, including inherited values.
pub(super) const DIRECTORY_VALUE_BUDGET: Budget =
    Budget::new("the definitions in this directory", 500_000, BudgetUnit::Items("values"));
/// Maximum number of TOML values in one actor's components.
pub(super) const MAX_ACTOR_VALUES: usize = 4_000;
/// The TOML values in the components of all of a level's actors.
pub(super) const LEVEL_VALUE_BUDGET: Budget =
    Budget::new("the level's actors", 4_000_000, BudgetUnit::Items("values"));
/// Maximum errors of one kind per file. Each costs a search for its location and its hint.
pub(crate) const MAX_REPORTED_ERRORS: usize = 100;
/// Maximum number of triggers in a level, including those that shorthands expand to.
pub(super) const MAX_TRIGGERS: usize = 4096;
/// Maximum number of actions in one trigger.
pub(super) const MAX_TRIGGER_ACTIONS: usize = 256;
/// Maximum length of a tag or a flag, in bytes.
pub(super) const MAX_SCRIPT_NAME_BYTES: usize = 64;
pub(super) const TAGGED_CELL_BUDGET: Budget =
    Budget::new("the tagged areas", 2 << 20, BudgetUnit::Items("cells"));
/// Bounds the time of a tick in which every trigger fires, and the size of the saved state.
pub(super) const TRIGGER_TARGET_BUDGET: Budget =
    Budget::new("the triggers' targets", 1 << 17, BudgetUnit::Items("cells and actors"));
pub(super) const SURFACE_VARIANT_BUDGET: Budget =
    Budget::new("the `surface` actions", 100_000, BudgetUnit::Items("combinations"));
/// Maximum number of presets.
pub(super) const MAX_PRESETS: usize = 100;
