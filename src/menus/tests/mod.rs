//! Tests of input devices, menus and options in the offscreen app.

mod automap;
mod controls;
mod death;
mod devices;
mod display;
mod dropped_files;
mod harness;
mod levels;
mod long_text;
mod look;
mod mods;
mod options;
mod pointer;
mod previews;
mod run_and_last_weapon;
mod screens;
mod settings_file;
mod simulated_input;
mod states;
mod story;
mod touch;
