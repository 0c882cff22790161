//! Tests that the files in `tests/game/released/files`, written by release 0.1.0, still load.

mod formats;
mod script;
