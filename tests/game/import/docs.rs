//! Runs every example in `docs/importing.md`.

use crate::support::{
    TestDirectory,
    docs::iter_code_blocks,
    encode_solid_png,
    samples::{RED, build_xpm},
};

#[test]
fn importing_guide_examples_pass_check_and_bot_run() {
    let test_directory = TestDirectory::with_file("textures/east.png", encode_solid_png(2, 2, RED));
    for side in ["north", "south", "west"] {
        test_directory.write_file(&format!("textures/{side}.xpm"), build_xpm("grey"));
    }
    let run_command = |args: &[&str]| {
        let output = test_directory.run_cli(args);
        assert_eq!(output.exit_code, Some(0), "{args:?}: {}", output.stderr);
    };
    for (language, text) in iter_code_blocks(include_str!("../../../docs/importing.md")) {
        match language {
            "cub" => _ = test_directory.write_file("maps/yard.cub", text),
            "xml" => _ = test_directory.write_file("mypack/levels/least.tmx", text),
            _ => text.lines().for_each(|line| match &line.split(' ').collect::<Vec<_>>()[1..] {
                ["play", level] => run_command(&["shot", level, "-o", "view.png"]),
                args => run_command(args),
            }),
        }
    }
    run_command(&["check", "--strict", "mypack", "maps", "."]);
    run_command(&["bot", "mypack/levels/cellar.tmx"]);
}
