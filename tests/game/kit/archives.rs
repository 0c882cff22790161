//! Packs as zip archives, enclosing directories, Unicode file names and `raykeep pack`.

use std::{
    fs,
    io::{Cursor, Write},
};

use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all, encode_solid_png};

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

fn encode_zip(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        writer.start_file(path, SimpleFileOptions::default()).unwrap();
        writer.write_all(&bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Returns a pack whose files are called `file_name`, and whose text calls them `text_name`.
fn list_pack_files(prefix: &str, file_name: &str, text_name: &str) -> Vec<(String, Vec<u8>)> {
    let level = format!(
        "floor = '{text_name}'\nceiling = '../art/{text_name}.png'\n{ROOM_LEVEL}legend.1.wall = 'child'"
    );
    let files = [
        (format!("levels/{file_name}.toml"), level.into_bytes()),
        (format!("art/{file_name}.png"), encode_solid_png(2, 2, [10, 20, 200])),
        (format!("assets/textures/{file_name}.png"), encode_solid_png(2, 2, [10, 200, 20])),
        (format!("assets/textures/{file_name}_base.toml"), b"extends = 'brick'".into()),
        ("assets/textures/child.toml".into(), format!("extends = '{text_name}_base'").into_bytes()),
        ("assets/campaign.toml".into(), format!("levels = ['{text_name}']").into_bytes()),
    ];
    files.map(|(path, bytes)| (format!("{prefix}{path}"), bytes)).into()
}

fn write_files(directory: &TestDirectory, files: Vec<(String, Vec<u8>)>) {
    files.into_iter().for_each(|(path, bytes)| _ = directory.write_file(&path, bytes));
}

/// Checks `pack` strictly, and returns the PNG of its level.
#[track_caller]
fn render_pack_level(directory: &TestDirectory, pack: &str, level: &str) -> Vec<u8> {
    for arguments in [
        &["check", "--strict", pack][..],
        &["shot", "--pack", pack, level, "--size", "32x20", "-o", "shot.png"],
    ] {
        let output = directory.run_cli(arguments);
        assert_eq!(output.exit_code, Some(0), "{arguments:?}: {output:?}");
    }
    fs::read(directory.resolve_path("shot.png")).unwrap()
}

#[test]
fn pack_renders_same_from_any_container_and_unicode_form() {
    let directory = TestDirectory::new();
    write_files(&directory, list_pack_files("plain/", "cafe", "cafe"));
    let expected = render_pack_level(&directory, "plain", "cafe");

    write_files(&directory, list_pack_files("download/inner/", DECOMPOSED, COMPOSED));
    write_files(&directory, list_pack_files("typed/", COMPOSED, DECOMPOSED));
    let mut from_macos = list_pack_files("Moss Keep/", DECOMPOSED, COMPOSED);
    from_macos
        .extend(["__MACOSX/Moss Keep/._levels", "README.txt"].map(|path| (path.into(), vec![0])));
    let from_windows = list_pack_files("", COMPOSED, COMPOSED)
        .into_iter()
        .map(|(path, bytes)| (path.replace('/', "\\"), bytes));
    directory
        .write_file("macos.zip", encode_zip(from_macos))
        .write_file("WINDOWS.ZIP", encode_zip(from_windows));
    for pack in ["download", "typed", "macos.zip", "WINDOWS.ZIP"] {
        assert!(render_pack_level(&directory, pack, COMPOSED) == expected, "{pack}");
    }
    let level_in_archive = format!("WINDOWS.ZIP/levels/{DECOMPOSED}.toml");
    assert_eq!(directory.run_cli(&["bot", &level_in_archive]).exit_code, Some(0));
}

#[test]
fn check_names_archive_and_cause_of_each_error() {
    let build_zip = |path: &str, bytes: Vec<u8>| encode_zip([(path.into(), bytes)]);
    let valid = build_zip("levels/hall.toml", ROOM_LEVEL.into());
    let mut corrupt = valid.clone();
    corrupt[50] ^= 0x10;
    let many_files = (0..10_001).map(|index| (format!("assets/{index}.txt"), Vec::new()));
    for (archive, expected) in [
        (valid[..valid.len() - 30].into(), "cannot read this zip archive"),
        (b"<html>Not found</html>".into(), "cannot read this zip archive"),
        (corrupt, "pack.zip/levels/hall.toml"),
        (build_zip("levels/hall.toml", b"map = ".into()), "pack.zip/levels/hall.toml:1"),
        (build_zip("levels/hall.toml", vec![b' '; 33 << 20]), "limit of 32 MB"),
        (build_zip("../levels/hall.toml", ROOM_LEVEL.into()), "`assets/` or `levels/`"),
        (encode_zip(many_files), "limit of 10000 files"),
    ] {
        let output = TestDirectory::with_file("pack.zip", archive).run_cli(&["check", "pack.zip"]);
        assert_eq!(output.exit_code, Some(1), "{expected}");
        assert_contains_all(&output.stderr, &["pack.zip", expected]);
    }
}

#[test]
fn pack_command_writes_archive_of_used_files_that_renders_same() {
    let directory = TestDirectory::new();
    write_files(&directory, list_pack_files("moss/", "hall", "hall"));
    for unused in ["moss/assets/todo.txt", "moss/art/draft.png", "moss/notes.txt", "moss/README.md"]
    {
        directory.write_file(unused, "text");
    }
    directory.write_file("moss/assets/pack.toml", "title = 'Moss Keep'");
    for _ in 0..2 {
        assert_contains_all(
            &directory.run_cli(&["pack", "moss"]).stdout,
            &["hall.toml: ok", "moss.zip"],
        );
    }
    let archive =
        ZipArchive::new(fs::File::open(directory.resolve_path("moss.zip")).unwrap()).unwrap();
    let names: Vec<_> = archive.file_names().map(Result::unwrap).collect();
    assert_eq!(
        names.join(" "),
        "README.md art/hall.png assets/campaign.toml assets/pack.toml assets/textures/child.toml \
         assets/textures/hall.png assets/textures/hall_base.toml levels/hall.toml"
    );
    assert!(
        render_pack_level(&directory, "moss.zip", "hall")
            == render_pack_level(&directory, "moss", "hall")
    );
}

#[test]
fn pack_command_writes_nothing_for_invalid_pack_or_over_other_file() {
    let directory = TestDirectory::with_file("outside.png", encode_solid_png(1, 1, [0; 3]));
    for (level, expected) in [
        ("map = '1'".into(), "no start"),
        (format!("floor = '../../outside.png'\n{ROOM_LEVEL}"), "outside its pack"),
    ] {
        let output =
            directory.write_file("moss/levels/hall.toml", level).run_cli(&["pack", "moss"]);
        assert_contains_all(&output.stderr, &[expected]);
        assert!(output.exit_code == Some(1) && !directory.resolve_path("moss.zip").exists());
    }
    let original = encode_zip([("notes.txt".into(), vec![1])]);
    directory.write_file("moss/levels/hall.toml", ROOM_LEVEL).write_file("moss.zip", &original);
    assert_contains_all(&directory.run_cli(&["pack", "moss"]).stderr, &["--force"]);
    assert_eq!(fs::read(directory.resolve_path("moss.zip")).unwrap(), original);
}

#[test]
fn check_warns_of_misspelt_key_in_pack_description() {
    let directory =
        TestDirectory::with_file("moss/assets/pack.toml", "title = 'Moss'\nautor = 'Me'");
    let output = directory.run_cli(&["check", "moss"]);
    assert_eq!(output.exit_code, Some(0));
    assert_contains_all(&output.stderr, &["pack.toml:2", "did you mean `author`"]);
}
