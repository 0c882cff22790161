//! Builds, proves and plays the level of `docs/making-levels.md` with the mouse and keys alone.

use std::{
    fs,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use image::imageops;

use super::{ChildGuard, VirtualDesktop, WINDOW_TEST_LOCK};
use crate::support::assert_contains_all;

type Point = [u32; 2];

/// The longest wait for an input to change the screen. Not every input does.
const REDRAW_TIMEOUT: Duration = Duration::from_millis(1500);
const LEVEL_PATH: &str = ".local/share/raykeep/mods/my_levels/levels/my_level.toml";

/// Positions in the window of 1440×900 that `raykeep edit` opens.
const CELLS_TAB: Point = [28, 76];
const ACTORS_TAB: Point = [140, 76];
const SEARCH_FIELD: Point = [100, 99];
const FIRST_TILE: Point = [38, 158];
const HIDE_ROUTE_BUTTON: Point = [990, 774];
/// Regions, as their left, top, width and height.
const VERDICT_REGION: [u32; 4] = [264, 764, 300, 20];
const BOT_RESULT_REGION: [u32; 4] = [264, 786, 500, 20];
/// The west edge of the exit's cell on the plan.
const EXIT_REGION: [u32; 4] = [972, 250, 8, 8];

const ERROR_COLOUR: [u8; 3] = [0xff, 0x6c, 0x60];
const WARNING_COLOUR: [u8; 3] = [0xff, 0xa8, 0x40];
const SUCCESS_COLOUR: [u8; 3] = [0x78, 0xd8, 0x88];
const CAMERA_COLOUR: [u8; 3] = [0x60, 0xc8, 0xff];

/// Returns the centre of a cell on the plan of a new level.
fn locate_cell(x: u32, y: u32) -> Point {
    [635 + 22 * x, 188 + 22 * y]
}

impl VirtualDesktop {
    /// Sends one input and waits for its frame, because egui reorders the inputs of one frame.
    fn send_input(&self, args: &str) {
        let (before, start) = (self.capture_screen(), Instant::now());
        self.run_xdotool(&format!("{args} sleep 0.15"));
        while self.capture_screen() == before && start.elapsed() < REDRAW_TIMEOUT {
            thread::sleep(Duration::from_millis(50));
        }
    }

    /// Presses the left button at the first of `points`, and releases it at the last.
    fn drag_through(&self, points: &[Point]) {
        for (index, [x, y]) in points.iter().enumerate() {
            self.send_input(&format!("mousemove {x} {y}"));
            if index == 0 {
                self.send_input("mousedown 1");
            }
        }
        self.send_input("mouseup 1");
    }

    fn press_keys(&self, keys: &[&str]) {
        keys.iter().for_each(|key| self.send_input(&format!("key {key}")));
    }

    /// Chooses the first item that matches `search` in the palette `tab`, and applies it.
    fn apply_item(&self, tab: Point, search: &str, points: &[Point]) {
        [tab, SEARCH_FIELD].into_iter().for_each(|point| self.drag_through(&[point]));
        // The field may hold the previous search.
        ["keydown ctrl", "key a", "keyup ctrl"].into_iter().for_each(|it| self.send_input(it));
        for character in search.chars() {
            self.send_input(&format!("key {:#x}", u32::from(character)));
        }
        self.drag_through(&[FIRST_TILE]);
        self.drag_through(points);
    }

    fn has_colour(&self, [left, top, width, height]: [u32; 4], colour: [u8; 3]) -> bool {
        let region =
            imageops::crop_imm(&self.capture_screen(), left, top, width, height).to_image();
        region
            .pixels()
            .any(|pixel| (0..3).all(|channel| pixel[channel].abs_diff(colour[channel]) < 24))
    }
}

#[test]
fn editor_builds_proves_and_plays_level_from_nothing() {
    let (_lock_guard, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    let mut command = desktop.build_command(&["edit"]);
    let _game = ChildGuard(
        command.env("WINIT_X11_SCALE_FACTOR", "1").stderr(Stdio::null()).spawn().unwrap(),
    );
    let search_args = "search --onlyvisible --name Raykeep";
    desktop.wait_until("a window", || desktop.run_xdotool(search_args).status.success());
    desktop.run_xdotool(&format!("{search_args} windowmove 0 0 windowfocus"));
    let wait_for_colour = |description, region, colour| {
        desktop.wait_until(description, || desktop.has_colour(region, colour))
    };
    wait_for_colour("the verdict that there is no exit", VERDICT_REGION, WARNING_COLOUR);

    desktop.press_keys(&["m"]);
    desktop.drag_through(&[locate_cell(6, 0), locate_cell(14, 6)]);
    desktop.drag_through(&[locate_cell(14, 1), locate_cell(18, 5)]);
    desktop.press_keys(&["v"]);
    desktop.drag_through(&[locate_cell(11, 1), locate_cell(17, 5)]);
    desktop.press_keys(&["Prior", "Prior", "Prior", "t"]);
    desktop.drag_through(&[locate_cell(8, 2), locate_cell(10, 3)]);
    desktop.apply_item(CELLS_TAB, "door", &[locate_cell(6, 3)]);
    desktop.apply_item(CELLS_TAB, "lever", &[locate_cell(0, 3)]);
    desktop.press_keys(&["l"]);
    [0, 6].into_iter().for_each(|x| desktop.drag_through(&[locate_cell(x, 3)]));
    desktop.apply_item(CELLS_TAB, "gold d", &[locate_cell(14, 3)]);
    desktop.apply_item(CELLS_TAB, "exit", &[locate_cell(16, 3)]);
    wait_for_colour("the error that the key is missing", VERDICT_REGION, ERROR_COLOUR);
    desktop.apply_item(CELLS_TAB, "gold k", &[locate_cell(12, 3)]);
    desktop.apply_item(ACTORS_TAB, "guard", &[locate_cell(13, 1), locate_cell(10, 1)]);
    wait_for_colour("the proof", VERDICT_REGION, SUCCESS_COLOUR);
    desktop.press_keys(&["F3"]);
    wait_for_colour("the bot to finish", BOT_RESULT_REGION, CAMERA_COLOUR);
    desktop.drag_through(&[HIDE_ROUTE_BUTTON]);
    desktop
        .wait_until("the route to be hidden", || !desktop.has_colour(EXIT_REGION, CAMERA_COLOUR));

    ["keydown ctrl", "key s", "keyup ctrl", "key Return"]
        .into_iter()
        .for_each(|it| desktop.send_input(it));
    desktop.wait_until("the saved file", || desktop.home.resolve_path(LEVEL_PATH).exists());
    let text = fs::read_to_string(desktop.home.resolve_path(LEVEL_PATH)).unwrap();
    assert_contains_all(
        &text,
        &[
            "\n#>....a.....g.G.X.1\n",
            "stairs = { up = \"east\", rise = 0.25 }",
            "{ actor = \"guard\", at = [13.5, 1.5], facing = \"west\" }",
            "when = { use = \"lever\" }\nactions = [{ open = \"gate\" }]",
        ],
    );

    // The lever is behind the start, and everything else is straight ahead. One mouse count is 0.1°.
    desktop.press_keys(&["F4"]);
    desktop.wait_until("the playtest", || !desktop.has_colour(VERDICT_REGION, SUCCESS_COLOUR));
    for args in [
        "sleep 1",
        "mousemove_relative -- 1800 0 sleep 1",
        "key e sleep 1",
        "mousemove_relative -- -1800 0 sleep 1",
        "keydown w",
    ] {
        desktop.send_input(args);
    }
    // The ribbon behind the tally's heading.
    wait_for_colour("the tally", [556, 156, 8, 8], [144, 27, 41]);
    ["keyup w", "key F2"].into_iter().for_each(|args| desktop.send_input(args));
    wait_for_colour("the editor", VERDICT_REGION, SUCCESS_COLOUR);
    wait_for_colour("the camera where the player finished", EXIT_REGION, CAMERA_COLOUR);
}
