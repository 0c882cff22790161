//! Commands replace only their own output, and report a failed write.

use std::{fs, process::Stdio};

use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all, encode_solid_png};

#[test]
fn shot_and_map_replace_only_their_own_unedited_output() {
    let directory = TestDirectory::with_file("room.toml", ROOM_LEVEL);
    for command in ["shot", "map", "shot"] {
        assert_eq!(directory.run_cli(&[command, "room.toml", "-o", "out.png"]).exit_code, Some(0));
    }
    assert_eq!(image::open(directory.resolve_path("out.png")).unwrap().width(), 480);

    let mut edited = fs::read(directory.resolve_path("out.png")).unwrap();
    edited[100] ^= 1;
    for (command, original) in [
        ("shot", encode_solid_png(8, 8, [1, 2, 3])),
        ("map", encode_solid_png(8, 8, [1, 2, 3])),
        ("shot", edited),
    ] {
        let result = directory.write_file("moss.png", &original).run_cli(&[
            command,
            "room.toml",
            "-o",
            "moss.png",
        ]);
        assert_contains_all(&result.stderr, &["moss.png", "--force"]);
        assert_eq!(
            (result.exit_code, fs::read(directory.resolve_path("moss.png")).unwrap()),
            (Some(1), original)
        );
        assert_eq!(
            directory.run_cli(&[command, "room.toml", "-o", "moss.png", "--force"]).exit_code,
            Some(0)
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn full_stdout_fails_and_closed_pipe_stays_quiet() {
    let directory = TestDirectory::with_file("room.toml", ROOM_LEVEL);
    for arguments in [&["check", "--json", "room.toml"][..], &["bot", "room.toml"], &["--help"]] {
        let run_with_stdout = |stdout: Stdio| {
            directory.run_process(directory.create_command().args(arguments).stdout(stdout))
        };
        let result = run_with_stdout(fs::File::create("/dev/full").unwrap().into());
        assert_eq!(result.exit_code, Some(1), "{arguments:?}");
        assert_contains_all(&result.stderr, &["stdout", "No space left"]);
        let result = run_with_stdout(std::io::pipe().unwrap().1.into());
        assert_eq!((result.exit_code, &*result.stderr), (Some(0), ""));
    }
}
