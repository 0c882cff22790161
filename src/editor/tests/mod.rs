//! Tests of the editor. `tests/game/window/editor.rs` uses it in a real window.

mod files;
mod game;
mod interface;
mod operations;
mod random_edits;
mod text;

use std::sync::Arc;

use super::{
    Editor, Environment, LevelSource,
    document::{Document, Edit, EditResult},
    rect::CellRect,
};
use crate::{
    content::{Content, Level, Paint},
    diagnostic::Report,
    grid::Cell,
    session::BasePacks,
    store::UserDirectories,
    support::TestDirectory,
    testing::built_in_content,
};

const ROOM_TEXT: &str =
    "ceiling_height = 3\nmap = '''\n1111111\n1>....1\n1.....1\n1....X1\n1111111\n'''\n";

fn create_rect([left, top, right, bottom]: [i32; 4]) -> CellRect {
    CellRect::from_corners(Cell::new(left, top), Cell::new(right, bottom))
}

fn create_texture(name: &str) -> Paint {
    Paint::Texture(name.into())
}

/// Returns `text` after `operation`.
#[track_caller]
fn edit_text<T>(text: &str, operation: impl FnOnce(&mut Edit) -> EditResult<T>) -> String {
    let mut document = Document::new(text, built_in_content());
    document.apply_edit("Test", operation).unwrap();
    document.get_text().to_string()
}

/// Like [`edit_text`], for an operation that cannot fail.
#[track_caller]
fn change_text(text: &str, operation: impl FnOnce(&mut Edit)) -> String {
    edit_text(text, |edit| {
        operation(edit);
        Ok(())
    })
}

#[track_caller]
fn load_level(text: &str) -> Level {
    let result = Report::require(|report| Level::parse(text, &built_in_content(), report));
    result.unwrap_or_else(|report| panic!("{report}\n{text}"))
}

fn create_environment(home: &TestDirectory, content: Arc<Content>) -> Environment {
    Environment::new(content, &BasePacks::default(), &UserDirectories::from_root(home.get_root()))
}

/// Opens the file `name` in `home`.
fn open_file(home: &TestDirectory, name: &str) -> Editor {
    let source = LevelSource::Named(home.resolve_path(name));
    Editor::open(&source, create_environment(home, built_in_content())).unwrap()
}
