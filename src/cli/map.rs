//! `raykeep map`.

use std::path::PathBuf;

use super::{
    CommandResult,
    context::{CommandContext, print_diagnostics},
    png_output::PngOutput,
};
use crate::{checker, content::Difficulty, sim::Setup};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A level file or a built-in name
    level: PathBuf,
    #[command(flatten)]
    output: PngOutput,
    /// The difficulty whose actors and route are drawn
    #[arg(long, value_enum, default_value_t)]
    difficulty: Difficulty,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let Setup { level, content, .. } = context.open_level(&args.level)?;
    let check_result = checker::check_level(&level, &content);
    print_diagnostics(&check_result.report);
    Ok(args.output.write_image(&checker::render_map(
        &level,
        &content,
        &check_result,
        args.difficulty,
    ))?)
}
