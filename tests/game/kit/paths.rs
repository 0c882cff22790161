//! Tests that every path argument accepts any file name.
#![cfg(target_os = "linux")]

use std::{ffi::OsString, os::unix::ffi::OsStringExt};

use crate::support::TestDirectory;

#[test]
fn commands_accept_non_utf8_names_with_spaces_and_leading_dash() {
    let directory = TestDirectory::new();
    // `@` stands for the unusual part of each name.
    let expand = |text: &str| {
        OsString::from_vec(
            text.as_bytes().split(|&byte| byte == b'@').collect::<Vec<_>>().join(&b"-a b\xff"[..]),
        )
    };
    std::fs::write(directory.resolve_path(expand("@.poses")), "1.5 1.5 0\n").unwrap();
    std::fs::write(directory.resolve_path(expand("@room.toml")), crate::support::ROOM_LEVEL)
        .unwrap();
    for (command, output_path) in [
        ("new -- @", "@/levels/first.toml"),
        ("check --json -- @ @room.toml", ""),
        ("pack -- @", "@.zip"),
        ("pack --output=@2.zip -- @", "@2.zip"),
        ("--pack=@.zip check first", ""),
        ("convert --output=@/levels/@.toml -- @.zip/levels/cellar.tmx", "@/levels/@.toml"),
        ("check -- @/levels/@.toml @", ""),
        ("generate --seed=1 --output=@.toml", "@.toml"),
        ("shot --size=16x10 --output=@.png -- @room.toml", "@.png"),
        ("map --output=@.png -- @room.toml", "@.png"),
        ("bench --size=16x10 --poses=@.poses -- @room.toml", ""),
        ("bot --json --record=@.replay -- @room.toml", "@.replay"),
        ("replay --verify -- @.replay", ""),
    ] {
        let output =
            directory.run_process(directory.create_command().args(command.split(' ').map(expand)));
        assert_eq!(output.exit_code, Some(0), "{command}: {output:?}");
        assert!(directory.resolve_path(expand(output_path)).exists(), "{command}");
    }
}
