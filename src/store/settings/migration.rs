//! Upgrading settings that were stored in an earlier version of the file format.

use std::path::Path;

use serde::Deserialize;

use super::Settings;
use crate::{
    content::read_toml,
    diagnostic::{InRange, Report},
    raycast::Camera,
};

pub(super) const CURRENT_VERSION: u32 = 2;

/// How many times release 0.1.0 counted mouse motion. On Linux it always ran on X11 or XWayland,
/// which duplicate it.
const VERSION_1_MOTION_FACTOR: f32 = if cfg!(target_os = "linux") { 2.0 } else { 1.0 };
const VERSION_1_DEFAULT_SENSITIVITY: f32 = 1.0;
const VERSION_1_MAX_SENSITIVITY: i64 = 20;

/// The key whose range in version 1 differs from its current one.
#[derive(Deserialize)]
struct Version1Settings {
    mouse_sensitivity: Option<InRange<f32, 0, VERSION_1_MAX_SENSITIVITY>>,
}

/// Converts `settings`, which were parsed from `text`, to `CURRENT_VERSION`. A file with no
/// `version` key is version 1.
pub(super) fn migrate_settings(
    settings: &mut Settings,
    path: &Path,
    text: &str,
    report: &mut Report,
) {
    let table = text.parse::<toml::Table>().unwrap_or_default();
    // The game always writes this key. A file without it was relying on the earlier default.
    if !table.contains_key("field_of_view") {
        settings.field_of_view = InRange(Camera::CLASSIC_FIELD_OF_VIEW);
    }
    if table.contains_key("version") && *settings.version == CURRENT_VERSION {
        return;
    }
    let mut sensitivity = *settings.mouse_sensitivity;
    if sensitivity > VERSION_1_MAX_SENSITIVITY as f32 {
        // Parsing it with the version 1 range reports the error at its line and column.
        sensitivity = read_toml::<Version1Settings>(path, text, report)
            .and_then(|stored| stored.mouse_sensitivity)
            .map_or(VERSION_1_DEFAULT_SENSITIVITY, |stored| *stored);
    }
    settings.mouse_sensitivity = InRange(sensitivity * VERSION_1_MOTION_FACTOR);
    settings.version = InRange(CURRENT_VERSION);
}
