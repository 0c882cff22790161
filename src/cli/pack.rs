//! `raykeep pack`.

use std::path::{Path, PathBuf};

use super::{
    CommandResult, check,
    context::{CommandContext, print_line},
};
use crate::{
    content::{Pack, write_pack_archive},
    diagnostic::{Diagnostic, Report, sanitise_text},
    storage,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The pack's directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The archive to write [default: DIR's name with .zip, in the current directory]
    #[arg(short, long, value_name = "OUT.zip")]
    output: Option<PathBuf>,
    /// Replace the file even if `pack` did not write it
    #[arg(long)]
    force: bool,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let root = Pack::find_root(&args.directory)?;
    let output = args.output.unwrap_or_else(|| get_default_output(&root));
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        return Err(
            Diagnostic::error(output.display(), "an archive's name must end in .zip").into()
        );
    }
    if !args.force && storage::has_entry(&output) && !storage::is_own_archive(&output) {
        let error =
            Diagnostic::error(output.display(), "this file exists and is not the output of `pack`");
        return Err(error.hint("choose another name with -o, or replace it with --force").into());
    }
    check::run_command(check::Args::from_path(args.directory.clone()), context)?;
    let content = context.load_content(Some(&args.directory), &mut Report::default());
    write_pack_archive(&args.directory, &content, &output)?;
    print_line(format!("Wrote {}", sanitise_text(output.display())));
    Ok(())
}

fn get_default_output(root: &Path) -> PathBuf {
    let root = storage::canonicalise_path(root).unwrap_or_default();
    Path::new(root.file_name().unwrap_or("pack".as_ref())).with_added_extension("zip")
}
