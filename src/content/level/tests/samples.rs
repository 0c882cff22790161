//! Loads cub3D and Tiled fixtures.

use std::sync::Arc;

pub use crate::support::samples::*;
use crate::{
    Game,
    content::{Level, Paint},
    diagnostic::Report,
    sim::Setup,
    support::TestDirectory,
    testing::{Scene, built_in_content},
};

/// Writes `text` to the file `name` and loads it as a level.
pub fn write_and_load_level(
    test_directory: &TestDirectory,
    name: &str,
    text: impl AsRef<[u8]>,
) -> (Option<Level>, Report) {
    let mut report = Report::default();
    let level = Level::load_by_path_or_name(
        &test_directory.write_file(name, text).resolve_path(name),
        &built_in_content(),
        &mut report,
    );
    (level, report)
}

/// Loads the level and asserts that there are no diagnostics.
#[track_caller]
pub fn load_valid_level(
    test_directory: &TestDirectory,
    name: &str,
    text: impl AsRef<[u8]>,
) -> Level {
    let (level, report) = write_and_load_level(test_directory, name, text);
    assert!(report.0.is_empty(), "{report}");
    level.unwrap()
}

/// Asserts that loading fails, and returns the diagnostics, one per line.
#[track_caller]
pub fn get_load_errors(
    test_directory: &TestDirectory,
    name: &str,
    text: impl AsRef<[u8]>,
) -> String {
    let (level, report) = write_and_load_level(test_directory, name, text);
    assert!(
        level.is_none() && report.errors().count() > 0,
        "expected a load error, found: {report}"
    );
    report.to_string()
}

/// Returns the colour of the centre pixel of `paint`.
pub fn sample_centre_colour(level: &Level, paint: &Paint) -> [u8; 3] {
    let Paint::Image(path) = paint else {
        return level.compute_average_colour(paint, &built_in_content()).0;
    };
    let frame = level.images[path].get_frame(0, 0);
    let [red, green, blue, _] = frame[(frame.width() / 2, frame.height() / 2)].0;
    [red, green, blue]
}

pub fn start_scene(level: Level) -> Scene {
    Scene::start(&Game::new(), Setup::new(built_in_content(), Arc::new(level)))
}
