//! `raykeep publish`, with the real page and a placeholder for the engine.

use std::fs;

use crate::support::{CommandOutput, ROOM_LEVEL, TestDirectory, assert_contains_all};

fn create_directory(pack_info: &str) -> TestDirectory {
    let directory = TestDirectory::with_file("moss/assets/pack.toml", pack_info);
    directory
        .write_file("moss/levels/hall.toml", ROOM_LEVEL)
        .write_file("web/index.html", include_str!("../../../web/page/index.html"))
        .write_file("web/engine.bin", "engine");
    directory
}

fn publish_pack(directory: &TestDirectory, args: &[&str]) -> CommandOutput {
    directory.run_cli(&[&["publish", "--runtime", "web", "-o", "site"], args].concat())
}

fn read_page(directory: &TestDirectory) -> String {
    fs::read_to_string(directory.resolve_path("site/index.html")).unwrap()
}

#[test]
fn publish_writes_runtime_pack_and_escaped_text() {
    let directory = create_directory("title = '</title><b>&'\nauthor = '\"><i>'");
    let output = publish_pack(&directory, &["moss"]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
    let page = read_page(&directory);
    assert_contains_all(
        &page,
        &["<title>&lt;/title&gt;&lt;b&gt;&amp;</title>", "content=\"&quot;&gt;&lt;i&gt;\""],
    );
    assert!(!page.contains("<b>") && !page.contains("<i>") && !page.contains(">Raykeep<"));
    assert_eq!(fs::read(directory.resolve_path("site/engine.bin")).unwrap(), b"engine");
    assert_eq!(directory.run_check_json("site/game.zip").len(), 1);
}

#[test]
fn publish_accepts_zip_and_updates_earlier_site() {
    let directory = create_directory("");
    directory.run_cli(&["pack", "moss"]);
    publish_pack(&directory, &["moss.zip"]);
    assert_contains_all(&read_page(&directory), &["<title>moss</title>"]);
    publish_pack(&directory, &["moss", "--id", "second"]);
    assert_contains_all(&read_page(&directory), &["name=\"raykeep-id\" content=\"second\""]);
}

#[test]
fn publish_writes_nothing_for_invalid_pack_runtime_or_output() {
    for (path, contents, expected) in [
        ("moss/levels/hall.toml", "map = 3", "hall.toml"),
        ("web/index.html", "<html>", "not a web runtime"),
        ("site/index.html", "my work", "--force"),
    ] {
        let directory = create_directory("");
        let output = publish_pack(directory.write_file(path, contents), &["moss"]);
        assert_eq!(output.exit_code, Some(1));
        assert_contains_all(&output.stderr, &[expected]);
        assert!(!directory.resolve_path("site/game.zip").exists());
        assert_eq!(fs::read_to_string(directory.resolve_path(path)).unwrap(), contents);
    }
}
