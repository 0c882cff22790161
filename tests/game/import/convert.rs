//! Tests of `raykeep convert`.

use crate::support::{assert_contains_all, samples::*};

#[test]
fn convert_overwrites_existing_files_only_with_force() {
    let test_directory = create_fixture_directory();
    test_directory
        .write_file("a.cub", build_cub_fixture())
        .write_file("out_images/red.png", "mine");
    let result = test_directory.run_cli(&["convert", "a.cub", "-o", "out.toml"]);
    assert_eq!(
        (result.exit_code, test_directory.resolve_path("out.toml").exists()),
        (Some(1), false)
    );
    assert_contains_all(&result.stderr, &["red.png", "--force"]);
    assert_eq!(
        test_directory.run_cli(&["convert", "a.cub", "-o", "out.toml", "--force"]).exit_code,
        Some(0)
    );
    assert_eq!(
        test_directory.run_cli(&["convert", "a.cub", "-o", "out.toml"]).exit_code,
        Some(0),
        "identical output should not require --force"
    );
    assert_eq!(
        test_directory.run_cli(&["convert", "a.cub", "-o", "a.cub", "--force"]).exit_code,
        Some(2)
    );
}

#[test]
fn convert_warns_when_output_is_outside_required_pack() {
    let test_directory = create_fixture_directory();
    let map = build_corridor_tmx(r#"<object id="2" type="ogre" x="43" y="12"/>"#)
        .replace("art/", "../art/");
    test_directory
        .write_file("assets/actors/ogre.toml", "extends = 'brute'")
        .write_file("levels/a.tmx", map);
    assert_eq!(
        test_directory.run_cli(&["convert", "levels/a.tmx", "-o", "levels/b.toml"]).stderr,
        ""
    );
    assert_contains_all(
        &test_directory.run_cli(&["convert", "levels/a.tmx", "-o", "b.toml"]).stderr,
        &["`ogre`", "--pack"],
    );
}
