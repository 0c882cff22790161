//! Attract mode: the bot plays behind the title screen.

use bevy::prelude::*;

use super::{
    FrameSet, Library, Mode, Pilot, Preloader, Route, Run,
    mods::PackSwitched,
    preload::{PreloadKey, PreloadStatus},
};
use crate::{
    bot::{Bot, PlayStyle},
    content::{Difficulty, units::TICK_RATE},
    sim::{self, Command, Setup, Stage, Tick},
};

/// The tick on which the bot starts moving. Until then the level's initial view is shown.
const BOT_START_TICK: Tick = Tick(3 * TICK_RATE);
/// Delay between the end of one demo level and the start of the next, in ticks.
const LEVEL_END_DELAY_TICKS: u32 = TICK_RATE / 2;

/// Runs the bot on the first half of the campaign while the mode is [`Mode::Title`].
pub struct DemoPlugin;

impl Plugin for DemoPlugin {
    fn build(&self, app: &mut App) {
        let system = load_next_level.pipe(start_demo_level).run_if(needs_demo_level);
        app.init_resource::<DemoState>();
        let systems = (reset_demo.run_if(on_event::<PackSwitched>()), system).chain();
        app.add_systems(Update, systems.after(FrameSet::Requests).before(FrameSet::Ticks));
    }
}

#[derive(Resource, Default)]
struct DemoState {
    /// The [`Stage`] generation of the running demo level, or `None` once it has ended.
    stage_generation: Option<u64>,
    /// Number of demo levels started, which selects the next level and its seed.
    started_level_count: u64,
    /// Whether the last level failed to load. It is retried only when [`Library`] changes.
    has_failed: bool,
}

fn reset_demo(mut demo: ResMut<DemoState>) {
    *demo = DemoState::default();
}

fn needs_demo_level(
    demo: Res<DemoState>,
    (mode, library, stage): (Res<Mode>, Res<Library>, Option<Res<Stage>>),
) -> bool {
    let is_running =
        stage.is_some_and(|stage| demo.stage_generation == Some(stage.get_generation()));
    *mode == Mode::Title && !is_running && (!demo.has_failed || library.is_changed())
}

/// Returns the next level once it has loaded. The title screen does not wait for it.
fn load_next_level(
    mut demo: ResMut<DemoState>,
    library: Res<Library>,
    mut preloader: ResMut<Preloader>,
) -> Option<Setup> {
    let (seed, campaign) = (demo.started_level_count, &library.campaign.levels);
    // Exclude the second half of the campaign to avoid spoilers.
    let level_names = &campaign[..campaign.len().div_ceil(2)];
    let status = level_names.get(seed as usize % level_names.len().max(1)).map(|name| {
        let run = Run { route: Route::Level(name.into()), difficulty: Difficulty::Normal, seed };
        preloader.preload_run(run.clone(), &library);
        preloader.take_level(&PreloadKey::Run(run), &library)
    });
    let setup = match status {
        Some(PreloadStatus::Loaded(setup)) => Some(setup),
        Some(PreloadStatus::Loading) => {
            demo.has_failed = false;
            return None;
        }
        Some(PreloadStatus::Unavailable) | None => None,
    };
    *demo = DemoState {
        stage_generation: None,
        started_level_count: seed + 1,
        has_failed: setup.is_none(),
    };
    setup
}

fn start_demo_level(In(setup): In<Option<Setup>>, world: &mut World) {
    let Some(setup) = setup else { return };
    sim::start_level(world, setup);
    world.insert_resource(create_demo_pilot());
    let generation = world.resource::<Stage>().get_generation();
    world.resource_mut::<DemoState>().stage_generation = Some(generation);
}

fn create_demo_pilot() -> Pilot {
    let (mut bot, mut ticks_since_end) = (None, 0);
    Pilot(Box::new(move |world| {
        if *world.resource::<Tick>() < BOT_START_TICK {
            return Some(Command::default());
        }
        let bot = bot.get_or_insert_with(|| Bot::new(world, PlayStyle::Direct));
        ticks_since_end += u32::from(bot.get_outcome(world).is_some());
        if ticks_since_end > LEVEL_END_DELAY_TICKS {
            world.resource_mut::<DemoState>().stage_generation = None;
        }
        Some(bot.compute_command(world))
    }))
}
