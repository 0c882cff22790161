//! Saving, outside changes, conflicts, recovery, copies and imports.

use std::{fs, time::Duration};

use super::{ROOM_TEXT, create_environment, create_texture, open_file};
use crate::{
    content::Level,
    diagnostic::Report,
    editor::{Editor, LevelSource, files::ConflictChoice, tools::Brush},
    support::{TestDirectory, encode_solid_png},
    testing::built_in_content,
};

const PATH: &str = "pack/levels/room.toml";

impl Editor {
    fn set_par(&mut self, seconds: i64) {
        self.apply_change("Test", |edit| edit.set_setting("par", Some(seconds.into())));
    }

    fn save_and_flush(&mut self) {
        self.save_level(self.file.path.clone());
        self.flush_files();
    }

    fn poll_and_flush(&mut self) {
        self.flush_files();
        self.file.update_document(&mut self.document, true);
        self.flush_files();
    }
}

fn read_text(home: &TestDirectory, name: &str) -> String {
    fs::read_to_string(home.resolve_path(name)).unwrap()
}

#[test]
fn outside_change_reloads_clean_document_and_can_be_undone() {
    let home = TestDirectory::with_file(PATH, ROOM_TEXT);
    let mut editor = open_file(&home, PATH);
    home.write_file(PATH, ROOM_TEXT.replace('X', "b"));
    editor.poll_and_flush();
    assert!(editor.preview.actors.iter().any(|it| &*it.actor.name == "barrel"));
    assert!(!editor.file.has_unsaved_changes(&editor.document));
    editor.undo_step();
    editor.save_and_flush();
    assert_eq!(read_text(&home, PATH), ROOM_TEXT);
}

#[test]
fn conflict_keeps_both_versions_for_either_choice() {
    for choice in [ConflictChoice::KeepEditorVersion, ConflictChoice::UseDiskVersion] {
        let home = TestDirectory::with_file(PATH, ROOM_TEXT);
        let mut editor = open_file(&home, PATH);
        editor.set_par(5);
        let (editor_text, disk_text) =
            (editor.document.get_text().to_string(), format!("# outside\n{ROOM_TEXT}"));
        home.write_file(PATH, &disk_text);
        // The save finds the change before any poll does.
        editor.save_and_flush();
        assert!(editor.file.conflict.is_some());
        assert_eq!(read_text(&home, PATH), disk_text);

        editor.file.resolve_conflict(&editor.document, choice);
        editor.poll_and_flush();
        let mut expected = [editor_text, disk_text];
        expected.rotate_left(usize::from(choice == ConflictChoice::UseDiskVersion));
        assert_eq!([read_text(&home, PATH), read_text(&home, &format!("{PATH}.1.bak"))], expected);
        assert_eq!((&**editor.document.get_text(), &editor.file.conflict), (&*expected[0], &None));
    }
}

#[test]
fn recovery_restores_unsaved_work_without_clean_exit() {
    let home = TestDirectory::with_file(PATH, ROOM_TEXT);
    let mut killed = open_file(&home, PATH);
    killed.set_par(5);
    killed.poll_background_work(Duration::ZERO);
    // Dropping the editor completes the job that has been submitted, and submits none.
    let text = killed.document.get_text().clone();
    drop(killed);
    assert_eq!(read_text(&home, PATH), ROOM_TEXT);

    let mut recovered = open_file(&home, PATH);
    assert_eq!(recovered.document.get_text(), &text);
    recovered.poll_and_flush();
    assert_eq!(recovered.file.conflict, None);
    drop(recovered);

    home.write_file(PATH, format!("# outside\n{ROOM_TEXT}"));
    let mut conflicting = open_file(&home, PATH);
    conflicting.poll_and_flush();
    assert!(conflicting.file.conflict.is_some());
    conflicting.file.resolve_conflict(&conflicting.document, ConflictChoice::KeepEditorVersion);
    conflicting.flush_files();
    assert_eq!((read_text(&home, PATH), open_file(&home, PATH).status), (text.to_string(), None));
}

#[test]
fn new_level_that_was_never_saved_reopens_as_last_level() {
    let home = TestDirectory::new();
    let open =
        |source| Editor::open(&source, create_environment(&home, built_in_content())).unwrap();
    let mut first = open(LevelSource::New);
    first.file.remember_path();
    first.set_par(5);
    first.flush_files();
    assert_eq!(open(LevelSource::Last).document.get_text(), first.document.get_text());
    assert_ne!(open(LevelSource::New).file.path, first.file.path);
}

#[test]
fn built_in_level_saves_as_identical_copy_in_pack() {
    let (home, content) = (TestDirectory::new(), built_in_content());
    let source = LevelSource::Named("watchtower".into());
    Editor::open(&source, create_environment(&home, content.clone())).unwrap().save_and_flush();
    let original = content.find_level_file("watchtower").unwrap().read_text().unwrap().text;
    assert_eq!(read_text(&home, "data/mods/my_levels/levels/watchtower_copy.toml"), original);
}

#[test]
fn imported_level_saves_as_native_copy_with_images() {
    let text = "NO a.png\nSO a.png\nWE a.png\nEA a.png\nF 1,2,3\nC 4,5,6\n1111\n1N01\n1111\n";
    let home = TestDirectory::with_file("maze.cub", text);
    home.write_file("a.png", encode_solid_png(4, 4, [200, 0, 0]));
    let mut editor = open_file(&home, "maze.cub");
    assert!(editor.build_playable_level().is_some());
    editor.save_and_flush();
    assert!(editor.file.path.ends_with("my_levels/levels/maze_copy.toml"));
    let copy = Report::require(|report| {
        Level::load_by_path_or_name(&editor.file.path, &built_in_content(), report)
    });
    assert_eq!((copy.unwrap().images.len(), read_text(&home, "maze.cub")), (1, text.into()));
}

#[test]
fn dropped_image_becomes_brush_and_is_in_exported_pack() {
    let home = TestDirectory::with_file(PATH, ROOM_TEXT);
    home.write_file("Stone.png", encode_solid_png(8, 8, [0, 200, 0]))
        .write_file("broken.png", "text");
    let mut editor = open_file(&home, PATH);
    editor.import_file(&home.resolve_path("broken.png"));
    assert!(editor.status.take().unwrap().unwrap_err().contains("broken.png"));
    editor.import_file(&home.resolve_path("Stone.png"));
    assert_eq!(editor.tools.brush, Brush::Paint(create_texture("stone_2")));
    editor.apply_change("Test", |edit| edit.set_setting("floor", Some("stone_2".into())));
    editor.export_pack();
    let output = home.run_cli(&["check", "--strict", "pack.zip"]);
    assert_eq!(output.exit_code, Some(0), "{:?} {output:?}", editor.status);
}
