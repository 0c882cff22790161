//! `raykeep convert`.

use std::path::PathBuf;

use super::{
    CommandResult,
    context::{CommandContext, print_diagnostics},
    output::OutputArgs,
};
use crate::{
    content::Level,
    diagnostic::{Diagnostic, Report},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A .cub, .tmx, .tmj, .ldtk or .toml file, or a built-in name
    #[arg(value_name = "IN")]
    level: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run_command(Args { level, output }: Args, context: &CommandContext) -> CommandResult {
    let (text, images) = context.open_level(&level)?.level.export_files(&output.path);
    output.write_level(text, images)?;

    // Reload from the output path: the level may depend on a definition in its original pack.
    let mut report = Report::default();
    Level::load_by_path_or_name(
        &output.path,
        &context.load_content(Some(&output.path), &mut report),
        &mut report,
    );
    if let Some(error) = report.errors().next() {
        let warning = Diagnostic::error(
            &error.path,
            format!("the converted level fails to load from the output path: {}", error.message),
        );
        print_diagnostics(
            &warning
                .warning()
                .hint("write the level to its pack's levels/ directory, or play it with --pack")
                .into(),
        );
    }
    Ok(())
}
