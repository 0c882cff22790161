//! `raykeep bench`.

mod poses;

use std::path::PathBuf;

use glam::UVec2;
use serde_json::json;

use super::{
    CommandResult, args,
    context::{CommandContext, print_line},
};
use crate::{
    benchmark::{self, BenchmarkCase, FrameTiming},
    content::limits,
    diagnostic::Report,
    editor,
    sim::Setup,
    view::Film,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A level file or a built-in name
    #[arg(default_value = "gatehouse")]
    level: PathBuf,
    /// The view size, in pixels
    #[arg(long, value_name = "WxH", value_parser = args::parse_view_size, default_value = "480x300")]
    size: UVec2,
    /// The maximum number of render threads [default: as many as the game uses]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// A file with `x y degrees [pitch]` on each line [default: 48 poses spread over the level]
    #[arg(long, value_name = "FILE")]
    poses: Option<PathBuf>,
    /// Render one of these scenes instead of a level
    #[arg(long, conflicts_with_all = ["level", "poses"])]
    case: Option<BenchmarkCase>,
    /// Benchmark the simulation with this many alert enemies, without rendering
    #[arg(
        long,
        value_name = "N",
        value_parser = clap::value_parser!(u32).range(..=limits::ACTORS as i64),
        conflicts_with_all = ["level", "size", "threads", "poses", "case"],
    )]
    actors: Option<u32>,
    /// With --actors, use a level with stairs, pits and low walls instead of a flat one
    #[arg(long, requires = "actors")]
    terrain: bool,
    /// Time each kind of edit in the editor, until it shows, on a level of this many cells a side
    #[arg(
        long,
        value_name = "SIDE",
        value_parser = clap::value_parser!(u32).range(32..=i64::from(limits::MAP_SIDE)),
        conflicts_with_all = ["level", "size", "threads", "poses", "case", "actors"],
    )]
    edit: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let (json_output, text_output) = match args.actors {
        Some(actor_count) => benchmark_simulation(actor_count, args.terrain, context)?,
        None if let Some(side) = args.edit => benchmark_editing(side, context)?,
        None => benchmark_rendering(&args, context)?,
    };
    print_line(if args.json { json_output.to_string() } else { text_output });
    Ok(())
}

/// A benchmark's output, as JSON and as human-readable text.
type BenchmarkResult = Result<(serde_json::Value, String), Report>;

fn benchmark_editing(side: u32, context: &CommandContext) -> BenchmarkResult {
    let times = editor::measure_edit_latency(context.load_shared_content()?, side);
    let lines: Vec<_> = times.iter().map(|(name, ms)| format!("{ms:8.2} ms  {name}")).collect();
    let times: serde_json::Map<_, _> =
        times.into_iter().map(|(name, ms)| (name.into(), ms.into())).collect();
    Ok((json!({ "side": side, "ms_per_edit": times }), lines.join("\n")))
}

fn benchmark_simulation(
    actor_count: u32,
    has_terrain: bool,
    context: &CommandContext,
) -> BenchmarkResult {
    let setup = Setup::parse(
        context.load_shared_content()?,
        &benchmark::build_level_text(actor_count, has_terrain),
    )?;
    let benchmark::TickTiming { mean_ms, worst_ms, alert_enemy_count } =
        benchmark::measure_ticks(context.game.headless(), &setup);
    Ok((
        json!({ "ms_per_tick": mean_ms, "worst_ms": worst_ms, "actors": alert_enemy_count }),
        format!(
            "{mean_ms:.4} ms a tick with {alert_enemy_count} awake enemies, and {worst_ms:.4} ms at worst"
        ),
    ))
}

fn benchmark_rendering(args: &Args, context: &CommandContext) -> BenchmarkResult {
    let setup = match args.case {
        Some(case) => Setup::parse(context.load_shared_content()?, &case.build_level_text())?,
        None => context.open_level(&args.level)?,
    };
    let poses = match &args.poses {
        Some(path) => poses::read_poses(path, &setup.level)?,
        None => benchmark::generate_poses(args.case, &setup.level),
    };
    let mut app = context.game.build_viewer_app(setup, args.size);
    let world = app.world_mut();
    world.resource_mut::<Film>().renderer.set_max_threads(args.threads.unwrap_or(0).into());

    let timing = benchmark::measure_frames(world, args.case, &poses);
    let FrameTiming { mean_ms, worst_ms, clear_ms, width, height, threads, pose_count } = timing;
    Ok((
        json!(timing),
        format!(
            "{mean_ms:.4} ms a frame at {width}x{height} (threads: {threads}, poses: {pose_count})\n\
             {worst_ms:.4} ms for the slowest pose, and {clear_ms:.4} ms just to fill the buffer"
        ),
    ))
}
