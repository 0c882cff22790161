//! Selects the levels that the bot plays.

use std::{path::PathBuf, sync::Arc};

use glam::UVec2;

use crate::{
    cli::{args, context::CommandContext},
    content::{Content, Difficulty, Pack, limits::MAP_SIDE},
    diagnostic::{Diagnostic, Report},
    generator::{Style, generate_level},
    sim::Setup,
    store::{Route, Run},
};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// A level file, a built-in name, or a pack whose campaign to play
    #[arg(required_unless_present_any = ["campaign", "generate", "tomb"])]
    level: Option<PathBuf>,
    /// Play on through the campaign, from LEVEL or its start, keeping health and weapons
    #[arg(long)]
    campaign: bool,
    /// Play the level that each seed generates
    #[arg(long, value_name = "STYLE", conflicts_with_all = ["level", "campaign", "tomb"])]
    generate: Option<Style>,
    /// The size of the generated levels
    #[arg(long, value_name = "WxH", conflicts_with_all = ["level", "campaign", "tomb"])]
    #[arg(value_parser = |text: &str| args::parse_size(text, [MAP_SIDE; 2]))]
    size: Option<UVec2>,
    /// Play the endless Tomb from the top down to this depth
    #[arg(long, value_name = "DEPTH", conflicts_with_all = ["level", "campaign"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100))]
    tomb: Option<u32>,
}

/// Level names and setups, in play order.
type NamedLevels = Vec<(String, Setup)>;

pub(super) enum LevelSource {
    Authored(NamedLevels),
    /// The first level of a run whose later levels depend on the exits that the bot takes.
    Campaign(PathBuf, Setup),
    Generated(Arc<Content>, Style, UVec2),
    Tomb(Arc<Content>, u32),
}

impl LevelSource {
    pub fn from_args(args: &Args, context: &CommandContext) -> Result<Self, Report> {
        let pack = args.level.as_deref().filter(|path| Pack::is_pack_directory(path));
        if let Some(level) = args.level.clone().filter(|_| pack.is_none()) {
            let setup = context.open_level(&level)?;
            return Ok(match args.campaign {
                true => Self::Campaign(level, setup),
                false => Self::Authored(vec![(level.display().to_string(), setup)]),
            });
        }
        let content = Report::require(|report| Some(context.load_content(pack, report)))?;
        if let Some(style) = args.generate {
            let size = args.size.unwrap_or(style.get_default_size());
            style.validate_size(size).unwrap_or_else(|error| args::exit_with_usage_error(error));
            Ok(Self::Generated(content, style, size))
        } else if let Some(depth) = args.tomb {
            Ok(Self::Tomb(content, depth))
        } else {
            let empty_campaign_error = || {
                Diagnostic::error("assets/campaign.toml", "the campaign's `levels` list is empty")
            };
            let first_level: PathBuf =
                content.campaign.levels.first().ok_or_else(empty_campaign_error)?.into();
            let run = Run {
                route: Route::Level(first_level.clone()),
                difficulty: Difficulty::Normal,
                seed: 0,
            };
            Ok(Self::Campaign(first_level, run.setup(&content, None)?))
        }
    }

    pub fn load_levels(&self, seed: u64) -> Result<NamedLevels, Report> {
        match self {
            Self::Authored(levels) => Ok(levels.clone()),
            Self::Campaign(level, setup) => Ok(vec![(level.display().to_string(), setup.clone())]),
            Self::Generated(content, style, size) => {
                let draft = generate_level(*style, seed, *size)
                    .expect("`size` was validated in `from_args`");
                Ok(vec![(style.to_string(), Setup::parse(content.clone(), &draft.to_toml())?)])
            }
            Self::Tomb(content, max_depth) => (1..=*max_depth)
                .map(|depth| {
                    let run =
                        Run { route: Route::Tomb { depth }, difficulty: Difficulty::Normal, seed };
                    Ok((format!("depth {depth}"), run.setup(content, None)?))
                })
                .collect(),
        }
    }
}
