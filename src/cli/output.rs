//! Writes a level file, without overwriting existing files unless `--force` is given.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

use super::{CommandResult, context::print_line};
use crate::{
    content::read_file,
    diagnostic::{Diagnostic, sanitise_text},
    storage,
};

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// The level file to write
    #[arg(short = 'o', long = "output", value_name = "OUT.toml", value_parser = PathBufValueParser::new().try_map(validate_level_path))]
    pub path: PathBuf,
    /// Overwrite existing files
    #[arg(long)]
    force: bool,
}

fn validate_level_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    if is_toml { Ok(path) } else { Err("expected an output path with the extension .toml") }
}

impl OutputArgs {
    /// Writes `level_text` and the accompanying `files`. Without `--force`, writes nothing if any
    /// existing, non-empty file has different contents.
    pub fn write_level(
        &self,
        level_text: String,
        mut files: Vec<(PathBuf, Vec<u8>)>,
    ) -> CommandResult {
        // Write the level last, so that its images exist when live reload detects the change.
        files.push((self.path.clone(), level_text.into_bytes()));
        for (path, bytes) in &files {
            let is_safe_to_overwrite =
                || read_file(path).is_ok_and(|existing| existing.is_empty() || existing == *bytes);
            if !self.force && storage::has_entry(path) && !is_safe_to_overwrite() {
                let error = Diagnostic::error(path.display(), "output file exists already");
                return Err(error
                    .hint("choose a different --output path, or pass --force to overwrite the file")
                    .into());
            }
        }
        files.iter().try_for_each(|(path, bytes)| storage::write_atomically(path, bytes))?;
        print_line(sanitise_text(self.path.display()));
        Ok(())
    }
}
