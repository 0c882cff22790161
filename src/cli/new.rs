//! `raykeep new`: writes the starter pack, a verbatim copy of the files under `starter/`.

use std::path::PathBuf;

use include_dir::{Dir, DirEntry, include_dir};

use super::{
    CommandResult,
    context::print_line,
    directory::{FileEntry, write_new_files},
};
use crate::diagnostic::sanitise_text;

static STARTER_PACK: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/cli/starter");

#[derive(clap::Args)]
pub(super) struct Args {
    /// The directory to create the pack in
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

pub(super) fn run_command(args: Args) -> CommandResult {
    write_new_files(&args.directory, &collect_files(&STARTER_PACK))?;
    let level_path = sanitise_text(args.directory.join("levels").join("first.toml").display());
    let level_path =
        if level_path.contains(' ') { format!("\"{level_path}\"") } else { level_path };
    print_line(format!(
        "Made a starter pack. Play it, and edit the level while it runs:\n\n  raykeep play {level_path}"
    ));
    Ok(())
}

fn collect_files(directory: &Dir) -> Vec<FileEntry> {
    let entry_files = |entry: &DirEntry| match entry {
        DirEntry::Dir(subdirectory) => collect_files(subdirectory),
        DirEntry::File(file) => vec![(file.path().into(), file.contents().into())],
    };
    directory.entries().iter().flat_map(entry_files).collect()
}
