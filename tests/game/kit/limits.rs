//! Tests that input at each limit is accepted and input beyond it is rejected, within 700 MB of
//! memory.
#![cfg(target_os = "linux")]

use std::{fs, process::Command};

use crate::support::{
    CommandOutput, ROOM_LEVEL, TestDirectory, assert_contains_all, encode_solid_png,
};

const MB: usize = 1 << 20;

fn run_check_with_memory_limit(directory: &TestDirectory, path: &str) -> CommandOutput {
    directory.run_cli_in_shell("ulimit -d 700000", &["check", path])
}

#[track_caller]
pub fn assert_check_passes(directory: &TestDirectory, path: &str) {
    let output = run_check_with_memory_limit(directory, path);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
}

#[track_caller]
pub fn assert_check_fails(directory: &TestDirectory, path: &str, expected_message: &str) {
    let output = run_check_with_memory_limit(directory, path);
    assert_eq!(output.exit_code, Some(1), "{output:?}");
    assert_contains_all(&output.stderr, &[expected_message]);
}

/// Returns the TOML of a hall with a start, an exit and `barrel_count` barrels.
fn build_hall_level(width: usize, height: usize, barrel_count: usize) -> String {
    let mut floor = format!(">{}", "b".repeat(barrel_count));
    floor += &".".repeat((width - 2) * (height - 2) - floor.len() - 1);
    floor.push('X');
    let row = |row| format!("1{}1\n", str::from_utf8(row).unwrap());
    let rows: String = floor.as_bytes().chunks(width - 2).map(row).collect();
    format!("map = '''\n{0}\n{rows}{0}\n'''\n", "1".repeat(width))
}

#[test]
fn check_enforces_map_size_and_actor_count_limits() {
    assert_check_passes(
        &TestDirectory::with_file("a.toml", build_hall_level(1024, 1024, 49_999)),
        "a.toml",
    );
    assert_check_fails(
        &TestDirectory::with_file("a.toml", build_hall_level(1025, 3, 0)),
        "a.toml",
        "1024x1024",
    );
    assert_check_fails(
        &TestDirectory::with_file("a.toml", build_hall_level(3, 1025, 0)),
        "a.toml",
        "1024x1024",
    );
    assert_check_fails(
        &TestDirectory::with_file("a.toml", build_hall_level(300, 300, 50_000)),
        "a.toml",
        "the limit is 50000",
    );
}

#[test]
fn check_accepts_50000_overridden_actors_at_64_per_cell() {
    let level = |actors_per_cell: u32| {
        let placements = (0..49_999).map(|position| position / actors_per_cell).map(|cell| {
            let position = [cell % 30 + 2, cell / 30 + 2];
            format!("{{ actor = 'guard', at = {position:?}, with = {{ health = {{ points = 5 }} }} }},\n")
        });
        format!("actors = [\n{}]\n{}", placements.collect::<String>(), build_hall_level(40, 40, 0))
    };
    assert_check_passes(&TestDirectory::with_file("a.toml", level(64)), "a.toml");
    assert_check_fails(
        &TestDirectory::with_file("a.toml", level(65)),
        "a.toml",
        "limit of 64 in one cell",
    );
}

#[test]
fn check_rejects_file_over_32_mb() {
    let padded =
        |bytes: usize| format!("{ROOM_LEVEL}#{}", ".".repeat(bytes - ROOM_LEVEL.len() - 1));
    assert_check_passes(&TestDirectory::with_file("a.toml", padded(32 * MB)), "a.toml");
    assert_check_fails(
        &TestDirectory::with_file("a.toml", padded(32 * MB + 1)),
        "a.toml",
        "limit of 32 MB",
    );
    assert_check_fails(
        &TestDirectory::with_file("assets/rules.toml", padded(32 * MB + 1)),
        ".",
        "limit of 32 MB",
    );
}

#[test]
fn check_enforces_image_size_and_pack_pixel_limits() {
    let directory = TestDirectory::with_file("a.toml", format!("floor = 'a.png'\n{ROOM_LEVEL}"));
    let largest = encode_solid_png(4096, 4096, [7; 3]);
    assert_check_passes(directory.write_file("a.png", &largest), "a.toml");
    assert_check_fails(
        directory.write_file("a.png", encode_solid_png(4097, 1, [7; 3])),
        "a.toml",
        "4096x4096",
    );
    (0..20).for_each(|index| {
        _ = directory.write_file(&format!("pack/assets/textures/{index}.png"), &largest)
    });
    assert_check_fails(&directory, "pack", "limit of 64 megapixels");
}

#[test]
fn check_rejects_small_files_that_expand_beyond_limits() {
    let dense = format!("{ROOM_LEVEL}x = [{}]", "{a.b=1},".repeat(MB));
    assert_check_fails(&TestDirectory::with_file("a.toml", dense), "a.toml", "limit of 384 MB");

    let sign = |length| {
        format!("legend.b = {{ actor = 'sign', with.sign.text = '{}' }}", "a".repeat(length))
    };
    let directory =
        TestDirectory::with_file("a.toml", build_hall_level(300, 300, 40_000) + &sign(100_000));
    assert_check_fails(&directory, "a.toml", "4000000 values");
    assert_check_fails(
        &TestDirectory::with_file("a.toml", build_hall_level(9, 3, 1) + &sign(MB)),
        "a.toml",
        "4000 values",
    );

    let directory = TestDirectory::with_file(
        "assets/actors/base.toml",
        format!("x = [{}]", "1,".repeat(100_000)),
    );
    (0..300).for_each(|index| {
        _ = directory.write_file(&format!("assets/actors/{index}.toml"), "extends = 'base'")
    });
    assert_check_fails(&directory, ".", "500000 values");
}

#[test]
fn check_caps_report_at_100_errors() {
    let level =
        format!("{ROOM_LEVEL}actors = [{}]", "{ actor = 'gaurd', at = [0, 0] },".repeat(20_000));
    let output = run_check_with_memory_limit(&TestDirectory::with_file("a.toml", level), "a.toml");
    assert_eq!(output.stdout, "a.toml: failed, 100 errors\n");
}

#[test]
fn check_terminates_on_fifos_and_symlink_loops() {
    let directory =
        TestDirectory::with_file("levels/a.toml", format!("floor = 'pipe.png'\n{ROOM_LEVEL}"));
    fs::create_dir_all(directory.resolve_path("assets/actors")).unwrap();
    for pipe in ["levels/pipe.png", "assets/actors/pipe.toml"] {
        assert_eq!(directory.run_process(Command::new("mkfifo").arg(pipe)).exit_code, Some(0));
    }
    for (target, link) in [("..", "assets/round"), ("self.toml", "assets/actors/self.toml")] {
        std::os::unix::fs::symlink(target, directory.resolve_path(link)).unwrap();
    }
    let output = run_check_with_memory_limit(&directory, ".");
    assert_eq!(output.stdout, "./levels/a.toml: failed, 3 errors\n");
    assert_contains_all(&output.stderr, &["this is not a regular file", "self.toml"]);
}
