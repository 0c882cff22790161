//! The command line. Results go to stdout, and diagnostics and progress to stderr.

mod args;
mod bench;
mod bot;
mod check;
mod context;
mod convert;
mod directory;
mod edit;
mod export;
mod frame_log;
mod generate;
mod map;
mod new;
mod output;
mod pack;
mod play;
mod png_output;
mod publish;
mod replay;
mod shot;

use std::{env, ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};
use context::{CommandContext, check_stdout_write, print_diagnostics};

use crate::{Game, diagnostic::Report};

/// A first-person game in the style of 1993, drawn by a CPU raycaster.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 success, 1 invalid input, 2 usage error.")]
struct Cli {
    /// Overlay the assets/ and levels/ of this directory or zip on the built-in ones. May be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pack: Vec<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open the title screen, or go straight into a level. This is the default
    Play(play::Args),
    /// Open the level editor
    Edit(edit::Args),
    /// Check levels or packs, and report every error and warning
    Check(check::Args),
    /// Save a screenshot of a level's 3D view
    Shot(shot::Args),
    /// Benchmark the rendering of a level, or the simulation with many enemies
    Bench(bench::Args),
    /// Run the bot on a level, and print its statistics
    Bot(bot::Args),
    /// Watch a recording, or verify it
    Replay(replay::Args),
    /// Render a top-down map of a level, with its route and the diagnostics from `check`
    Map(map::Args),
    /// Write a cub3D, Tiled or LDtk map as a native level, with its images
    Convert(convert::Args),
    /// Generate a level from a seed
    Generate(generate::Args),
    /// Write a small starter pack to build on
    New(new::Args),
    /// Write the built-in levels, definitions and art as files to edit
    Export(export::Args),
    /// Check a pack, and write it as a zip to share
    Pack(pack::Args),
    /// Check a pack, and write it as a web site to upload
    Publish(publish::Args),
}

/// The result of a subcommand. The error holds the diagnostics that have not been printed yet.
type CommandResult = Result<(), Report>;

impl Game {
    /// Runs the command given on the command line.
    pub fn run(self) -> ExitCode {
        self.run_with_args(env::args_os())
    }

    /// Runs the command given by `args`, whose first element is the program name.
    pub(crate) fn run_with_args(self, args: impl IntoIterator<Item = OsString>) -> ExitCode {
        let cli = match Cli::try_parse_from(args) {
            Ok(cli) => cli,
            Err(error) if error.use_stderr() => error.exit(),
            Err(help) => {
                check_stdout_write(help.print());
                return ExitCode::SUCCESS;
            }
        };
        let context = CommandContext::new(self, cli.pack);
        let result = match cli.command.unwrap_or(Command::Play(play::Args::default())) {
            Command::Play(args) => play::run_command(args, &context),
            Command::Edit(args) => edit::run_command(args, &context),
            Command::Check(args) => check::run_command(args, &context),
            Command::Shot(args) => shot::run_command(args, &context),
            Command::Bench(args) => bench::run_command(args, &context),
            Command::Bot(args) => bot::run_command(args, &context),
            Command::Replay(args) => replay::run_command(args, &context),
            Command::Map(args) => map::run_command(args, &context),
            Command::Convert(args) => convert::run_command(args, &context),
            Command::Generate(args) => generate::run_command(args),
            Command::New(args) => new::run_command(args),
            Command::Export(args) => export::run_command(args, &context),
            Command::Pack(args) => pack::run_command(args, &context),
            Command::Publish(args) => publish::run_command(args, &context),
        };
        result.inspect_err(print_diagnostics).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
    }
}
