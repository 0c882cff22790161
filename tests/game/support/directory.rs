//! A temporary directory of test files, and helpers that run the CLI in it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use temp_dir::TempDir;

use super::{STDOUT_PREFIX, create_cli_command};

pub const ROOM_LEVEL: &str = "map = '''\n11111\n1>.X1\n11111\n'''\n";

pub struct TestDirectory(TempDir);

/// The exit code and captured output of a process.
#[derive(Debug)]
pub struct CommandOutput {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl TestDirectory {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with_file(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let directory = Self::new();
        directory.write_file(name, contents);
        directory
    }

    pub fn get_root(&self) -> &Path {
        self.0.path()
    }

    pub fn resolve_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.get_root().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.resolve_path(name).parent().unwrap()).unwrap();
        fs::write(self.resolve_path(name), contents).unwrap();
        self
    }

    /// Runs the command line with `args`, and waits for it to exit.
    pub fn run_cli(&self, args: &[&str]) -> CommandOutput {
        self.run_process(self.create_command().args(args))
    }

    /// Returns a command that runs the command line in this directory.
    pub fn create_command(&self) -> Command {
        let mut command = create_cli_command();
        self.isolate_command(&mut command);
        command
    }

    /// Like [`Self::run_cli`], but first runs `shell_setup` in `sh`, for example to set a `ulimit`.
    pub fn run_cli_in_shell(&self, shell_setup: &str, args: &[&str]) -> CommandOutput {
        let (cli, script) = (create_cli_command(), format!("{shell_setup} && exec \"$@\""));
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, "sh"]).arg(cli.get_program()).args(cli.get_args()).args(args);
        self.run_process(&mut shell)
    }

    fn isolate_command(&self, command: &mut Command) {
        // Unset `CARGO_MANIFEST_DIR`, or the checkout's files would override the built-in ones.
        command.current_dir(self.get_root()).env_remove("CARGO_MANIFEST_DIR");
    }

    /// Runs `command` in this directory, and captures its output.
    pub fn run_process(&self, command: &mut Command) -> CommandOutput {
        self.isolate_command(command);
        let output = command.output().unwrap();
        let to_text = |bytes| String::from_utf8(bytes).unwrap();
        CommandOutput {
            exit_code: output.status.code(),
            stdout: to_text(output.stdout).trim_prefix(STDOUT_PREFIX).to_owned(),
            stderr: to_text(output.stderr),
        }
    }

    /// Runs `check --json` on `path`, and returns the parsed JSON objects.
    pub fn run_check_json(&self, path: &str) -> Vec<Value> {
        let output = self.run_cli(&["check", "--json", path]);
        assert!(matches!(output.exit_code, Some(0 | 1)), "{output:?}");
        output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Asserts that `text` contains each of `substrings`.
#[track_caller]
pub fn assert_contains_all(text: &str, substrings: &[&str]) {
    for substring in substrings {
        assert!(text.contains(substring), "expected substring `{substring}` in:\n{text}");
    }
}

/// Encodes a PNG image filled with `colour`.
pub fn encode_solid_png(width: u32, height: u32, colour: [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbImage::from_pixel(width, height, colour.into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
