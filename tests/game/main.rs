//! Tests of the executable, the window and the public API, in one binary because each binary links
//! Bevy. Tests that need private items are beside the code, in `src/**/tests/`.

mod bench;
mod bot;
mod culling;
mod import;
mod kit;
mod layers;
pub mod prelude;
mod released;
mod rules;
mod support;
#[cfg(target_os = "linux")]
mod window;
