//! End-to-end tests of the game binary in a window on Xvfb, driven by X11 key and mouse events.

mod editor;

use std::{
    cell::RefCell,
    fs,
    io::{BufRead, BufReader, Read},
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use image::{Rgba, RgbaImage};
use raykeep::{sim, testing::Scene};

use crate::support::TestDirectory;

/// Timeout of `wait_until`. Only a failing test reaches it.
const WAIT_TIMEOUT: Duration = Duration::from_secs(60);

/// A small room, in which walking into any wall gives a deterministic position.
const LEVEL_SOURCE: &str = "name = ' '
floor = '#408020'
fog = 6
map = '''
1626261
2.....6
6>....2
2.....6
1626261
'''";

/// Serialises the window tests, because software rendering uses every core.
static WINDOW_TEST_LOCK: Mutex<()> = Mutex::new(());

/// Kills the child process on drop.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// An Xvfb display and a temporary home directory that contains only the test level.
struct VirtualDesktop {
    _server: ChildGuard,
    display: String,
    home: TestDirectory,
}

impl VirtualDesktop {
    fn new() -> Self {
        let home = TestDirectory::new();
        fs::write(home.resolve_path("room.toml"), LEVEL_SOURCE).unwrap();
        let mut server = Command::new("Xvfb")
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-screen",
                "0",
                "1600x1000x24",
                "-fbdir",
            ])
            .arg(home.get_root())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("the window tests need Xvfb, which scripts/test installs");
        let mut display_number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut display_number).unwrap();
        let display = format!(":{}", display_number.trim());
        let desktop = Self { _server: ChildGuard(server), display, home };
        // A settings file that omits `field_of_view` gives the one that `raykeep shot` uses.
        desktop.write_settings("version = 2");
        desktop
    }

    fn build_command(&self, args: &[&str]) -> Command {
        let mut command = self.home.create_command();
        command.args(args).env_clear();
        command.env("DISPLAY", &self.display).env("HOME", self.home.get_root());
        command
    }

    fn run_xdotool(&self, args: &str) -> Output {
        let mut command = Command::new("xdotool");
        command.args(args.split(' ')).env("DISPLAY", &self.display).output().unwrap()
    }

    fn write_settings(&self, text: &str) {
        fs::create_dir_all(self.home.resolve_path(".config/raykeep")).unwrap();
        fs::write(self.home.resolve_path(".config/raykeep/settings.toml"), text).unwrap();
    }

    fn get_window_size(&self) -> Option<[u32; 2]> {
        let output =
            self.run_xdotool("search --onlyvisible --name Raykeep getwindowgeometry").stdout;
        let output = String::from_utf8(output).unwrap();
        let (width, height) = output.split_once("Geometry: ")?.1.trim().split_once('x')?;
        Some([width.parse().ok()?, height.parse().ok()?])
    }

    /// Starts the level in a focused window at the screen's top left.
    fn start_game(&self, scale: &str, [width, height]: [u32; 2]) -> ChildGuard {
        let mut command = self.build_command(&["play", "room.toml"]);
        command.env("WINIT_X11_SCALE_FACTOR", scale).stderr(Stdio::null());
        let game = ChildGuard(command.spawn().unwrap());
        let search_args = "search --onlyvisible --name Raykeep";
        self.wait_until("a window", || self.run_xdotool(search_args).status.success());
        self.wait_until("a frame", || self.capture_screen().pixels().any(|pixel| pixel[1] > 0));
        self.run_xdotool(&format!(
            "{search_args} windowmove 0 0 windowsize {width} {height} windowfocus"
        ));
        game
    }

    /// Returns the frame buffer that `raykeep shot` renders with `args`.
    fn render_reference_image(&self, args: &str) -> RgbaImage {
        let args: Vec<&str> =
            "shot room.toml -o shot.png".split(' ').chain(args.split(' ')).collect();
        assert!(self.build_command(&args).status().unwrap().success());
        image::open(self.home.resolve_path("shot.png")).unwrap().into_rgba8()
    }

    /// Reads the screen from Xvfb's frame buffer file, which ends with the pixels in BGRX order.
    fn capture_screen(&self) -> RgbaImage {
        let file = fs::read(self.home.resolve_path("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - 1600 * 1000 * 4..].chunks(4);
        RgbaImage::from_raw(
            1600,
            1000,
            pixels.flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255]).collect(),
        )
        .unwrap()
    }

    /// Returns whether the screen equals `view`, scaled by `scale` at `origin`, in a region that
    /// the HUD never covers.
    fn screen_matches(&self, view: &RgbaImage, origin: [u32; 2], scale: u32) -> bool {
        let screen = self.capture_screen();
        let is_outside_hud =
            |x: u32, y: u32| (90..140).contains(&y) || (x < 100 && (90..230).contains(&y));
        let block_matches = |x: u32, y: u32, colour: &Rgba<u8>| {
            let to_screen_position = |pixel_index| {
                (
                    origin[0] + x * scale + pixel_index % scale,
                    origin[1] + y * scale + pixel_index / scale,
                )
            };
            (0..scale * scale)
                .map(to_screen_position)
                .all(|(x, y)| screen.get_pixel(x, y) == colour)
        };
        view.enumerate_pixels()
            .all(|(x, y, colour)| !is_outside_hud(x, y) || block_matches(x, y, colour))
    }

    fn wait_until(&self, description: &str, condition: impl Fn() -> bool) {
        let start = Instant::now();
        while !condition() {
            if start.elapsed() > WAIT_TIMEOUT {
                let screenshot_path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("window.png");
                self.capture_screen().save(&screenshot_path).unwrap();
                panic!("timed out waiting for {description}: see {}", screenshot_path.display());
            }
            thread::sleep(Duration::from_millis(100));
        }
    }
}

#[test]
fn window_matches_frame_buffer_after_keyboard_and_mouse_input() {
    let (_lock_guard, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    let _game = desktop.start_game("1", [960, 600]);
    let initial_view = desktop.render_reference_image("--angle 0");
    desktop.wait_until("the start", || desktop.screen_matches(&initial_view, [0, 0], 2));

    let strafe_right = sim::Command { strafe: sim::Command::FULL, ..Default::default() };
    let wall_position = Scene::new(LEVEL_SOURCE).hold(strafe_right, 2.0).pose().position;
    let position_arg = format!("--at {},{}", wall_position.x, wall_position.y);
    let moved_view = desktop.render_reference_image(&position_arg);
    assert!(!desktop.screen_matches(&moved_view, [0, 0], 2));
    desktop.run_xdotool("keydown d");
    desktop.wait_until("the walk", || desktop.screen_matches(&moved_view, [0, 0], 2));
    desktop.run_xdotool("keyup d");

    // One mouse count is 0.1 degrees.
    let turned_view = desktop.render_reference_image(&format!("{position_arg} --angle -90"));
    desktop.run_xdotool("mousemove_relative -- -900 0");
    desktop.wait_until("the turn", || desktop.screen_matches(&turned_view, [0, 0], 2));
}

#[test]
fn window_scales_pixels_uniformly_at_odd_sizes_and_scale_factors() {
    let _lock_guard = WINDOW_TEST_LOCK.lock();
    for (desktop_scale, window, view, origin, scale) in [
        ("1", [1011, 617], "505x308", [0, 0], 2),
        ("1.5", [1445, 905], "481x301", [1, 1], 3),
        ("2", [1001, 601], "500x300", [0, 0], 2),
    ] {
        let desktop = VirtualDesktop::new();
        let _game = desktop.start_game(desktop_scale, window);
        let view = desktop.render_reference_image(&format!("--size {view}"));
        desktop.wait_until(desktop_scale, || desktop.screen_matches(&view, origin, scale));
    }
}

#[test]
fn window_renders_after_one_pixel_resize_and_unmap() {
    let (_lock_guard, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    let mut game = desktop.start_game("1", [960, 600]);
    for window_command in
        ["windowsize 1 1", "windowsize 700 3", "windowunmap", "windowmap", "windowsize 960 600"]
    {
        desktop.run_xdotool(&format!("search --name Raykeep {window_command} sleep 0.5"));
    }
    desktop.wait_until("a whole frame", || {
        let screen = desktop.capture_screen();
        (700..960).any(|x| (400..600).any(|y| screen.get_pixel(x, y)[1] > 0))
    });
    assert!(game.0.try_wait().unwrap().is_none());
}

#[test]
fn replay_with_time_flag_prints_frame_stage_timings() {
    let (_lock_guard, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    fs::write(desktop.home.resolve_path("dash.toml"), "map = '''\n111111\n1>..X1\n111111'''")
        .unwrap();
    let bot =
        desktop.build_command(&["bot", "dash.toml", "--record", "dash.replay"]).output().unwrap();
    assert!(bot.status.success());
    let timed_output =
        desktop.build_command(&["replay", "dash.replay", "--time"]).output().unwrap();
    let output_text = String::from_utf8(timed_output.stdout).unwrap();
    assert!(timed_output.status.success());
    for stage_name in ["rules", "view", "hud", "upload", "whole"] {
        let mean = output_text
            .split(&format!(" {stage_name} "))
            .nth(1)
            .and_then(|rest| rest.split('/').next());
        assert!(mean.unwrap().parse::<f32>().unwrap() > 0.0, "{output_text}");
    }
}

#[test]
fn play_reports_error_without_display_or_adapter() {
    let desktop = VirtualDesktop::new();
    for (variable, value, expected_message) in
        [("DISPLAY", "", "no display"), ("WGPU_BACKEND", "metal", "no graphics adapter")]
    {
        let output =
            desktop.build_command(&["play", "room.toml"]).env(variable, value).output().unwrap();
        let output_text = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{output_text}");
        assert!(
            output_text.contains(expected_message) && !output_text.contains("panicked"),
            "{output_text}"
        );
    }
}

#[test]
fn version_1_settings_turn_same_angle_as_release_0_1() {
    let (_lock, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    desktop.write_settings("mouse_sensitivity = 1.5");
    let _game = desktop.start_game("1", [960, 600]);
    let (start, turned) = (
        desktop.render_reference_image("--angle 0"),
        desktop.render_reference_image("--angle -90"),
    );
    desktop.wait_until("the start", || desktop.screen_matches(&start, [0, 0], 2));
    // Release 0.1.0 turned 0.2 degrees a count on X11, times the sensitivity.
    desktop.run_xdotool("sleep 0.5 mousemove_relative -- -150 0 mousemove_relative -- -150 0");
    desktop.wait_until("the turn", || desktop.screen_matches(&turned, [0, 0], 2));
}

#[test]
fn x11_wheel_button_counts_once() {
    let (_lock, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    desktop.write_settings("version = 2\n[controls]\nmap = ['Wheel Up']");
    let _game = desktop.start_game("1", [960, 600]);
    let view = desktop.render_reference_image("--angle 0");
    desktop.wait_until("the start", || desktop.screen_matches(&view, [0, 0], 2));
    for is_view_expected in [false, true, false] {
        // A second toggle would follow within a frame of the first.
        desktop.run_xdotool("click 4 sleep 1");
        desktop.wait_until("one toggle", || {
            desktop.screen_matches(&view, [0, 0], 2) == is_view_expected
        });
    }
}

#[test]
fn initial_window_fits_screen_at_any_scale_factor() {
    let _lock = WINDOW_TEST_LOCK.lock();
    for (scale_factor, expected) in [("1", [960, 600]), ("2", [1440, 900])] {
        let desktop = VirtualDesktop::new();
        let mut command = desktop.build_command(&["play", "room.toml"]);
        command.env("WINIT_X11_SCALE_FACTOR", scale_factor).stderr(Stdio::null());
        let _game = ChildGuard(command.spawn().unwrap());
        desktop
            .wait_until("a frame", || desktop.capture_screen().pixels().any(|pixel| pixel[1] > 0));
        assert_eq!(desktop.get_window_size(), Some(expected));
    }
}

#[test]
fn window_above_texture_limit_is_clamped() {
    let (_lock, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    let _game = desktop.start_game("1", [960, 600]);
    for size in ["17000 200", "200 17000"] {
        desktop.run_xdotool(&format!("search --name Raykeep windowsize {size}"));
        desktop.wait_until("the clamped size", || {
            let size = desktop.get_window_size().expect("the game is running");
            size.contains(&200) && size.iter().all(|&side| side <= 16384)
        });
    }
    desktop.run_xdotool("search --name Raykeep sleep 1 windowsize 960 600");
    let view = desktop.render_reference_image("--angle 0");
    desktop.wait_until("a frame", || desktop.screen_matches(&view, [0, 0], 2));
}

#[test]
fn replay_renders_and_exits_cleanly_on_wayland() {
    let (_lock, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    let mut compositor = Command::new("weston");
    compositor.args(["--backend=headless-backend.so", "--use-pixman", "--no-config"]);
    compositor.arg("--socket=wayland-test").env_clear();
    compositor.env("XDG_RUNTIME_DIR", desktop.home.get_root()).stderr(Stdio::null());
    let _compositor = ChildGuard(compositor.spawn().expect("scripts/test installs weston"));
    desktop.wait_until("the socket", || desktop.home.resolve_path("wayland-test").exists());

    fs::write(desktop.home.resolve_path("dash.toml"), "map = '''\n111111\n1>..X1\n111111'''")
        .unwrap();
    let bot =
        desktop.build_command(&["bot", "dash.toml", "--record", "dash.replay"]).output().unwrap();
    assert!(bot.status.success());
    let mut command = desktop.build_command(&["replay", "dash.replay", "--time"]);
    command.env_remove("DISPLAY").env("WAYLAND_DISPLAY", "wayland-test");
    command.env("XDG_RUNTIME_DIR", desktop.home.get_root()).stderr(Stdio::null());
    command.stdout(fs::File::create(desktop.home.resolve_path("stdout")).unwrap());
    let game = RefCell::new(ChildGuard(command.spawn().unwrap()));
    let poll_status = || game.borrow_mut().0.try_wait().unwrap();
    desktop.wait_until("the exit", || poll_status().is_some());
    assert_eq!(poll_status().unwrap().code(), Some(0));
    assert!(fs::read_to_string(desktop.home.resolve_path("stdout")).unwrap().contains(" upload "));
}

/// The default ALSA device writes to a FIFO. It is undefined at first, and it fails
/// when the reader closes.
#[test]
fn alsa_output_recovers_from_missing_and_lost_device_without_flooding_stderr() {
    let (_lock, desktop) = (WINDOW_TEST_LOCK.lock(), VirtualDesktop::new());
    let [fifo, config, log] =
        ["pcm", "alsa.conf", "stderr"].map(|name| desktop.home.resolve_path(name));
    let pcm = format!("pcm.default {{ type file slave.pcm {{ type null }} file {fifo:?} }}");
    fs::write(&config, "").unwrap();
    let mut command = desktop.build_command(&[]);
    command.env("ALSA_CONFIG_PATH", &config).stderr(fs::File::create(&log).unwrap());
    let _game = ChildGuard(command.spawn().unwrap());
    let read_log = || fs::read_to_string(&log).unwrap();
    desktop.wait_until("the warning", || read_log().contains("cannot open the audio device"));
    thread::sleep(Duration::from_secs(2));

    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    fs::write(&config, pcm).unwrap();
    for _ in 0..2 {
        let fifo = fifo.clone();
        let reader = thread::spawn(move || {
            let bytes = BufReader::new(fs::File::open(fifo).unwrap()).bytes();
            bytes.flatten().filter(|&byte| byte != 0).nth(100_000).is_some()
        });
        desktop.wait_until("the title music", || reader.is_finished());
        assert!(reader.join().unwrap());
        desktop.wait_until("the warning", || read_log().contains("the audio stream failed"));
    }
    let log = read_log();
    let line_count = log.lines().filter(|line| !line.contains("XDG_RUNTIME_DIR")).count();
    assert_eq!(line_count, 2, "{log}");
}
