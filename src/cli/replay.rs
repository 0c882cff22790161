//! `raykeep replay`.

use std::{path::PathBuf, sync::Arc};

use indicatif::{ProgressBar, ProgressStyle};

use super::{
    CommandResult,
    context::{CommandContext, print_diagnostics, print_line},
    frame_log,
};
use crate::{
    content::Content,
    diagnostic::{Diagnostic, sanitise_text},
    session,
    store::{Replay, ReplayPlayer, format_tick},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file written by --record
    file: PathBuf,
    /// Re-simulate the replay without a window, and report the first tick that differs
    #[arg(long)]
    verify: bool,
    /// Print frame times once a minute, and exit at the end of the replay
    #[arg(long, conflicts_with = "verify")]
    time: bool,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let replay = Replay::from_file(&args.file)?;
    let content = context.load_shared_content()?;
    if args.verify {
        return verify_replay(&args, replay, content, context);
    }
    let mut app = context.game.build_windowed_app(content)?;
    session::start_playback(app.world_mut(), replay)?;
    if args.time {
        app.add_plugins(frame_log::plugin);
    }
    app.run();
    Ok(())
}

fn verify_replay(
    args: &Args,
    replay: Replay,
    content: Arc<Content>,
    context: &CommandContext,
) -> CommandResult {
    let mut app = context.game.headless();
    let style = ProgressStyle::with_template("Verifying {wide_bar} {percent}%");
    let progress_bar = ProgressBar::new(replay.get_duration().0.into())
        .with_style(style.expect("the template is well formed"));
    let mut replay_player = ReplayPlayer::start_playback(replay, app.world_mut(), content)?;
    let result = replay_player
        .verify_replay(app.world_mut(), |tick| progress_bar.set_position(tick.0.into()));
    progress_bar.finish_and_clear();
    let (path, replay) = (args.file.display(), replay_player.get_replay());
    for warning in replay_player.get_warnings() {
        print_diagnostics(&Diagnostic::error(&path, warning).warning().into());
    }
    if let Some(divergence) = result? {
        let (recorded_version, current_version) =
            (replay.get_game_version(), env!("CARGO_PKG_VERSION"));
        let hint = format!(
            "recorded with version {recorded_version}, verified with version {current_version}; \
             the plugins must match"
        );
        return Err(Diagnostic::error(path, divergence).hint(hint).into());
    }
    let truncation_note =
        if replay.is_finished() { "" } else { ", where the recording is truncated" };
    print_line(format!(
        "{}: ok up to {}{truncation_note}",
        sanitise_text(path),
        format_tick(replay.get_duration())
    ));
    Ok(())
}
