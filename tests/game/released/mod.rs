//! Files and plugins from release 0.1.0, which every later release must keep working.
//!
//! That release wrote everything in `files/` except the pack. Never regenerate or edit them.
//! `src/store/tests/released/` tests those files.

mod replays;

/// The manual's plugin and the examples as released, with their own tests.
#[allow(dead_code, reason = "each is a whole program, whose `main` is not called")]
mod plugins {
    mod homing;
    mod night_vision;
    mod spikes;
    mod teleporter;
}
