//! Raykeep: a first-person game drawn by a CPU raycaster.
//!
//! [`Game`] is the whole game with its command line, and takes plugins. A plugin adds rules through
//! [`sim::SimApp`], draws through [`view`] and [`hud`], and is tested with [`testing::Scene`].
//! The [`prelude`] has the items that most plugins use.
//!
//! `docs/plugins.md` is the guide, and `docs/architecture.md` shows how the modules fit together.

// The browser build has no command line, and so leaves the code of its tools unused.
#![cfg_attr(target_arch = "wasm32", allow(dead_code, unused_imports))]

pub mod art;
mod audio;
mod benchmark;
mod bot;
mod checker;
#[cfg(not(target_arch = "wasm32"))]
mod cli;
pub mod colour;
pub mod content;
pub mod crawl;
pub mod diagnostic;
mod editor;
mod game;
mod generator;
pub mod grid;
pub mod hud;
pub mod input;
mod menus;
mod navigation;
mod platform;
pub mod prelude;
pub mod raycast;
pub mod session;
pub mod sim;
mod storage;
pub mod store;
#[cfg(test)]
mod support;
mod tasks;
pub mod testing;
pub mod view;

// The test helpers that are shared with `tests/game` import from `raykeep::`.
#[cfg(test)]
extern crate self as raykeep;

pub use game::Game;

/// Compiles the code blocks of `docs/plugins.md` as doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/plugins.md")]
struct PluginGuide;
