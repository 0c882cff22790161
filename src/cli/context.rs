//! State and helpers shared by all subcommands: pack loading, level loading and console output.

use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    Game,
    content::{Content, Level, Pack},
    diagnostic::{Diagnostic, Report},
    sim::Setup,
    storage,
};

pub(super) struct CommandContext {
    pub game: Game,
    /// The checkout, under `cargo run`, and then the packs given with `--pack`.
    pack_directories: Vec<PathBuf>,
    pub checkout: Option<PathBuf>,
}

impl CommandContext {
    /// Creates the context. Under `cargo run`, the checkout is added as a pack layer below
    /// `pack_directories`.
    pub fn new(game: Game, pack_directories: Vec<PathBuf>) -> Self {
        let checkout = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let checkout = checkout.filter(|directory| Pack::is_pack_directory(directory));
        Self {
            game,
            pack_directories: checkout.clone().into_iter().chain(pack_directories).collect(),
            checkout,
        }
    }

    /// Returns `pack_directories` without the checkout, which stands for the built-in game.
    pub fn exclude_checkout(&self, pack_directories: &[PathBuf]) -> Vec<PathBuf> {
        pack_directories
            .iter()
            .filter(|&pack| Some(pack) != self.checkout.as_ref())
            .cloned()
            .collect()
    }

    /// Loads the definitions for `path`, which is a pack directory or a level file that may be
    /// inside a pack.
    pub fn load_content(&self, path: Option<&Path>, report: &mut Report) -> Arc<Content> {
        let own_pack = path.and_then(|path| match storage::is_directory(path) {
            true => Some(path.to_owned()),
            false => Pack::find_enclosing_pack(path),
        });
        let canonicalize = |directory: &PathBuf| storage::canonicalise_path(directory);
        let own_pack = own_pack.filter(|own_pack| {
            !self.pack_directories.iter().any(|known| canonicalize(known) == canonicalize(own_pack))
        });
        self.game.content(&[&self.pack_directories[..], own_pack.as_slice()].concat(), report)
    }

    /// Loads the definitions that are not specific to a level. Fails if they contain errors.
    pub fn load_shared_content(&self) -> Result<Arc<Content>, Report> {
        Report::require(|report| Some(self.load_content(None, report)))
    }

    /// Opens `level`, a path or a built-in name, with its pack. Prints any warnings.
    pub fn open_level(&self, level: &Path) -> Result<Setup, Report> {
        Report::require(|report| {
            let content = self.load_content(Some(level), report);
            let level = Level::load_by_path_or_name(level, &content, report)?;
            if report.errors().next().is_none() {
                print_diagnostics(report);
            }
            Some(Setup::new(content, Arc::new(level)))
        })
    }
}

/// Prints diagnostics to stderr, in colour on a terminal.
pub(super) fn print_diagnostics(report: &Report) {
    for diagnostic in &report.0 {
        let _ = writeln!(anstream::stderr(), "{}\n", diagnostic.render_for_terminal());
    }
}

/// Prints a result to stdout.
pub(super) fn print_line(line: impl Display) {
    check_stdout_write(writeln!(io::stdout(), "{line}"));
}

/// Exits with status 1 if a write to stdout failed. A closed pipe is no failure: the reader has
/// what it wants, and the command's own status still stands.
pub(super) fn check_stdout_write(result: io::Result<()>) {
    if let Err(error) = result
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        print_diagnostics(
            &Diagnostic::error("stdout", format!("cannot write the output: {error}")).into(),
        );
        std::process::exit(1);
    }
}
