//! Tests that `raykeep convert` preserves a level.

use std::fs;

use super::samples::*;
use crate::support::TestDirectory;

fn build_tmx_fixture() -> String {
    let objects = r#"<object id="2" gid="4" x="24" y="16" width="4" height="8"/><object id="3" type="wanderer" x="43" y="12"/>"#;
    build_corridor_tmx(objects).replace("1,0,0,0,0,0", "1,0,0,0,2,0")
}

#[test]
fn convert_output_renders_and_plays_identically_without_source() {
    for (name, text) in [("a.cub", build_cub_fixture()), ("a.tmx", build_tmx_fixture())] {
        let (test_directory, output_directory) = (create_fixture_directory(), TestDirectory::new());
        let original = load_valid_level(&test_directory, name, text);
        let screenshots = ["0", "100"].map(|angle| render_screenshot(&test_directory, name, angle));
        let output = output_directory.resolve_path("é è/My.Level.toml");
        let result = test_directory.run_cli(&["convert", name, "-o", output.to_str().unwrap()]);
        assert_eq!((result.exit_code, &*result.stderr), (Some(0), ""));
        drop(test_directory);

        assert!(
            ["0", "100"].map(|angle| render_screenshot(
                &output_directory,
                "é è/My.Level.toml",
                angle
            )) == screenshots
        );
        let converted =
            load_valid_level(&output_directory, "é è/My.Level.toml", fs::read(output).unwrap());
        let [before, after] = [original, converted].map(|level| {
            let mut scene = start_scene(level);
            scene.walk(1.0).interact().walk(3.0);
            scene.all::<crate::sim::Pose>()
        });
        assert_eq!(before, after);
    }
}
