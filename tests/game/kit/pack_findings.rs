//! Findings of `raykeep check` about a pack's file names, directories and campaign.

use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all, encode_solid_png};

const ACTOR: &str = "extends = 'guard'\n";

fn create_pack(files: &[(&str, &[u8])]) -> TestDirectory {
    let directory = TestDirectory::with_file("pack/levels/hall.toml", ROOM_LEVEL);
    files.iter().for_each(|(path, bytes)| _ = directory.write_file(&format!("pack/{path}"), bytes));
    directory
}

fn check_pack(files: &[(&str, &[u8])]) -> String {
    create_pack(files).run_cli(&["check", "pack"]).stderr
}

#[test]
fn misplaced_file_is_reported_with_expected_directory() {
    let image = encode_solid_png(4, 4, [9; 3]);
    let misplaced_files = [
        ("actors/ogre.toml", "`assets/actors`"),
        ("assets/actors/bosses/ogre.toml", "`assets/actors`"),
        ("assets/Weapon/axe.toml", "`assets/weapons`"),
        ("assets/texture/stone.png", "`assets/textures`"),
        ("assets/stone.png", "`assets/textures` or `assets/models`"),
        ("sprites/ogre.png", "`assets/models`"),
        ("assets/music/theme.ogg", "`assets/sounds`"),
        ("assets/levels/cave.toml", "`levels`"),
        ("levels/episode_1/cave.tmx", "`levels`"),
        ("campaign.toml", "`assets`"),
    ];
    let files = misplaced_files.map(|(path, _)| (path, &image[..]));
    let stderr = check_pack(&files);
    for (path, expected_directory) in misplaced_files {
        let diagnostic =
            stderr.split("warning: ").find(|text| text.contains(&format!("pack/{path}")));
        assert_contains_all(
            diagnostic.unwrap_or(path),
            &["this file is not used", expected_directory],
        );
    }
}

#[test]
fn image_used_by_level_and_designer_files_are_not_reported() {
    let (image, level) =
        (encode_solid_png(4, 4, [9; 3]), format!("floor = '../textures/moss.png'\n{ROOM_LEVEL}"));
    let files = [
        ("levels/yard.toml", level.as_bytes()),
        ("textures/moss.png", &image),
        ("screenshot.png", &image),
        ("sketches/ogre.toml", b""),
        ("assets/actors/notes.txt", b""),
    ];
    assert_eq!(check_pack(&files), "");
}

#[test]
fn two_files_with_one_name_are_reported() {
    let image = encode_solid_png(4, 4, [9; 3]);
    for (first, second, bytes) in [
        ("assets/actors/ogre.toml", "assets/actors/ogre.v2.toml", ACTOR.as_bytes()),
        ("assets/textures/moss.2x1.png", "assets/textures/moss.png", &image),
        ("assets/models/ogre.walk.2x1.png", "assets/models/ogre.walk.4x1.png", &image),
        ("levels/yard.old.toml", "levels/yard.toml", ROOM_LEVEL.as_bytes()),
    ] {
        let stderr = check_pack(&[(first, bytes), (second, bytes)]);
        assert_contains_all(&stderr, &[&format!("because `{second}` also defines"), first]);
    }
    let animations =
        [("assets/models/ogre.walk.png", &image[..]), ("assets/models/ogre.die.png", &image)];
    assert_eq!(check_pack(&animations), "");
}

#[test]
fn unknown_animation_is_reported_in_sheet_and_recipe() {
    let stderr = check_pack(&[
        ("assets/models/guard.wlak.2x1.png", &encode_solid_png(4, 4, [9; 3])),
        ("assets/models/barrel.toml", b"extends = 'barrel'\n[animations.death]\n"),
    ]);
    assert_contains_all(
        &stderr,
        &["`wlak`", "did you mean `walk`?", "barrel.toml:2:13", "the choices are idle"],
    );
}

#[test]
fn campaign_level_without_exit_fails_unless_last() {
    let sandbox = ROOM_LEVEL.replace('X', ".");
    for (order, exit_code, message) in [
        ("['yard', 'hall']", 1, "`yard` has no exit, so `hall` is never reached"),
        ("['hall', 'yard']", 0, "`yard` has no exit, so the campaign never ends"),
    ] {
        let campaign = format!("levels = {order}");
        let pack = create_pack(&[
            ("levels/yard.toml", sandbox.as_bytes()),
            ("assets/campaign.toml", campaign.as_bytes()),
        ]);
        let output = pack.run_cli(&["check", "pack"]);
        assert_eq!(output.exit_code, Some(exit_code), "{output:?}");
        assert_contains_all(&output.stderr, &[message]);
    }
}

#[test]
fn asset_file_argument_checks_its_pack() {
    let path = "pack/assets/actors/ogre.toml";
    let pack = create_pack(&[("assets/actors/ogre.toml", ACTOR.as_bytes())]);
    assert_eq!(pack.run_cli(&["check", path]).stdout, format!("{path}: ok\n"));
    let output = pack.write_file(path, "extends = 'gaurd'").run_cli(&["check", path]);
    assert_eq!(output.exit_code, Some(1));
    assert_contains_all(&output.stderr, &["did you mean `guard`?"]);
}

#[test]
fn bot_plays_campaign_of_pack_argument() {
    let pack = create_pack(&[
        ("levels/yard.toml", ROOM_LEVEL.as_bytes()),
        ("assets/campaign.toml", b"levels = ['yard', 'hall']"),
    ]);
    let output = pack.run_cli(&["bot", "--json", "--campaign", "pack"]);
    assert_eq!((output.exit_code, output.stdout.lines().count()), (Some(0), 2), "{output:?}");
    assert_contains_all(&output.stdout, &["\"level\":\"yard\"", "\"level\":\"hall\""]);
}
