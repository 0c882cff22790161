//! `raykeep generate`.

use glam::UVec2;

use super::{CommandResult, args, output::OutputArgs};
use crate::{
    content::limits::MAP_SIDE,
    generator::{Style, generate_level, generate_tomb_level},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The same seed always gives the same level
    #[arg(long, value_name = "N")]
    seed: u64,
    /// The kind of level
    #[arg(long, value_enum, default_value_t)]
    style: Style,
    /// Width and height in cells [default: 8x8 for a tomb, 48x48 for a keep]
    #[arg(long, value_name = "WxH", value_parser = |text: &str| args::parse_size(text, [MAP_SIDE; 2]))]
    size: Option<UVec2>,
    /// Write the level that the endless Tomb has at this depth
    #[arg(long, value_name = "N", conflicts_with = "size")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run_command(Args { seed, style, size, depth, output }: Args) -> CommandResult {
    let size = size.unwrap_or(style.get_default_size());
    let (draft, size_option) = match depth {
        Some(_) if style != Style::Tomb => {
            args::exit_with_usage_error("--depth requires --style tomb")
        }
        Some(depth) => (generate_tomb_level(seed, depth), format!("--depth {depth}")),
        None => (
            generate_level(style, seed, size)
                .unwrap_or_else(|error| args::exit_with_usage_error(error)),
            format!("--size {}x{}", size.x, size.y),
        ),
    };
    let header_comment =
        format!("# Made by `raykeep generate --seed {seed} --style {style} {size_option}`.\n");
    output.write_level(header_comment + &draft.to_toml(), Vec::new())
}
