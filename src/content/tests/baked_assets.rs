//! Tests of the images and sounds that are baked from recipes.

use std::fs;

use crate::{
    Game, diagnostic::Report, grid::Angle, support::TestDirectory, testing::built_in_content,
};

#[test]
fn exported_assets_match_recipe_output() {
    let directory = TestDirectory::new();
    assert_eq!(directory.run_cli(&["export", "data"]).exit_code, Some(0));
    fs::create_dir(directory.resolve_path("art")).unwrap();
    fs::rename(directory.resolve_path("data/art"), directory.resolve_path("art/assets")).unwrap();
    let packs = [directory.resolve_path("data"), directory.resolve_path("art")];
    let load_exported = || {
        Report::require(|report| Some(Game::new().content(&packs, report)))
            .unwrap_or_else(|errors| panic!("{errors}"))
    };
    // Every exported file loads. Together the sheets exceed `MAX_RESIDENT_PIXELS`, which halves the
    // largest frames, so pixels are compared with only the guard's sheets in the pack.
    load_exported();
    for entry in fs::read_dir(directory.resolve_path("art/assets/models")).unwrap() {
        let entry = entry.unwrap();
        if !entry.file_name().to_string_lossy().starts_with("guard.") {
            fs::remove_file(entry.path()).unwrap();
        }
    }
    let contents = [load_exported(), built_in_content()];
    assert!(contents[0].find_level_file("gatehouse").unwrap().get_disk_path().is_some());

    let [has_water_png, has_walk_png] = ["textures/water.", "models/guard.walk."].map(|prefix| {
        contents[0]
            .pack
            .get_files()
            .iter()
            .any(|file| file.key.contains(prefix) && file.get_extension() == "png")
    });
    assert!(has_water_png && has_walk_png);
    let [actual, expected] = contents.each_ref().map(|content| {
        let guard = content.models.get("guard").unwrap().animation("walk").unwrap();
        let sound = content.sounds.get("pistol").unwrap().render_clip();
        (
            content.textures.get("water").unwrap().render_frames(),
            guard.image(2, 5),
            sound.samples.len(),
        )
    });
    assert!(actual == expected);
    let music = contents[0].sounds.get("music_title").unwrap().render_clip();
    assert_eq!(music.samples.len(), 10 * music.sample_rate as usize);
}

#[test]
fn sprite_view_index_matches_relative_heading() {
    let content = built_in_content();
    let walk = content.models.get("guard").unwrap().animation("walk").unwrap();
    let view = |degrees| walk.get_view_index(Angle::from_degrees(degrees));
    assert_eq!([-22.0, 22.0, 23.0, 90.0, 180.0, -90.0, -23.0].map(view), [0, 0, 1, 2, 4, 6, 7]);
}
