//! The end-of-level screens: tally and campaign ending.

use std::sync::LazyLock;

use bevy::prelude::*;
use image::RgbaImage;

use super::{format_difficulty, pause::Confirmation, story::build_story_row, tomb::TombStatus};
use crate::{
    hud::style::{PLAIN, QUIET},
    menus::{
        ContentBlock, HandleInput, MenuApp, MenuSet, MenuStack, Screen, art,
        navigation::navigate_page,
        navigation_input::MenuInput,
        page::{Page, PageStyle, Row},
        schedules::{CurrentInput, RootMenu},
    },
    session::{ClosingPages, CurrentRun, InterfaceSound, LevelCompletion, Request, Route, Run},
    sim::{Finds, Player, Stage, Tick},
    store::LevelRecord,
};

/// Duration of the count-up animation for one tally line, and for all five.
const LINE_ANIMATION_SECONDS: f32 = 0.4;
const TALLY_ANIMATION_SECONDS: f32 = 5.0 * LINE_ANIMATION_SECONDS;
const ENDING_IMAGE_SIZE: UVec2 = UVec2::new(292, 100);
/// Time for which the death and tally screens ignore input, because the player may still be
/// pressing combat keys.
pub(super) const INPUT_GRACE_SECONDS: f32 = 0.4;

pub fn plugin(app: &mut App) {
    app.add_screen(build_tally_page).add_screen(build_ending_page);
    app.add_root_screen(RootMenu::Tally, TallyScreen);
    app.add_systems(
        HandleInput,
        skip_tally_animation.before(navigate_page).run_if(is_tally_animating),
    );
    app.add_systems(Update, play_tally_sound.in_set(MenuSet::React).run_if(is_tally_animating));
}

/// Opens when the player completes a level.
#[derive(Clone, Copy)]
struct TallyScreen;

impl Screen for TallyScreen {
    const INPUT_DELAY_SECONDS: f32 = INPUT_GRACE_SECONDS;
}

/// Follows the tally of an episode's last level.
#[derive(Clone, Copy)]
struct EndingScreen;

impl Screen for EndingScreen {}

fn build_tally_page(
    _: In<TallyScreen>,
    (completion, stage, run): (Res<LevelCompletion>, Res<Stage>, Option<Res<Run>>),
    (stack, tomb_status, closing_pages): (Res<MenuStack>, TombStatus, Res<ClosingPages>),
) -> Page {
    let route = run.as_deref().map(|run| &run.route);
    let pages = &closing_pages.0;
    let continue_row = match route {
        Some(Route::Tomb { .. }) => Some(Row::from_event("Descend", Request::Next)),
        _ if completion.has_next_level => {
            Some(build_story_row("Next level", pages, |menu| menu.send_event(Request::Next)))
        }
        _ if completion.ends_campaign => {
            Some(build_story_row("Continue", pages, |menu| menu.stack.push_screen(EndingScreen)))
        }
        _ => (!pages.is_empty())
            .then(|| build_story_row("Continue", pages, |menu| menu.send_event(Request::Title))),
    };
    // The next level is autosaved only when it starts, so leaving needs confirmation.
    let leave_row = match completion.has_next_level {
        true => Row::from_screen("Leave for title", Confirmation::Leave),
        false => Row::from_event("Leave for title", Request::Title),
    };
    let rows = continue_row
        .into_iter()
        .chain([Row::from_event("Play it again", Request::Restart), leave_row]);
    let par = stage.level.draft.par.map(|par| Tick(par.ticks()));
    let par_text = match (par, completion.result.time) {
        (None, _) => String::new(),
        (Some(par), time) if time <= par => format!(" · Within the par of {}", par.clock()),
        (Some(par), _) => format!(" · Par is {}", par.clock()),
    };
    let is_unrecorded = !completion.is_recorded && matches!(route, Some(Route::Level(_)));
    let note = if is_unrecorded { " · Not recorded" } else { "" };
    let summary = format!("Finished on {}{par_text}{note}", format_difficulty(stage.difficulty));
    Page::new(PageStyle::Summary, &stage.level.draft.name, rows)
        .with_blocks([ContentBlock::Paragraph(summary, QUIET)])
        .with_blocks(build_tally_lines(&completion, par, stack.get_elapsed_seconds()))
        .with_blocks(tomb_status.build_block())
        .with_blocks([ContentBlock::Separator])
}

/// Builds the tally lines at `elapsed_seconds` into their sequential count-up animation.
fn build_tally_lines(
    completion: &LevelCompletion,
    par: Option<Tick>,
    elapsed_seconds: f32,
) -> [ContentBlock; 5] {
    let (result, previous_best) = (completion.result, completion.previous_best);
    let animate_value = |line_index: f32, value: u32| {
        (f64::from(value)
            * f64::from((elapsed_seconds / LINE_ANIMATION_SECONDS - line_index).clamp(0.0, 1.0)))
            as u32
    };
    let build_line = |line_index: f32,
                      label,
                      value,
                      meter_fraction,
                      best: &dyn Fn(LevelRecord) -> (String, bool)| {
        let (best, is_beaten) = previous_best
            .map(best)
            .map(|(best, beaten)| (format!("Best {best}"), beaten))
            .unwrap_or_default();
        // A first completion counts as a record.
        let is_record = (is_beaten || previous_best.is_none() && meter_fraction != Some(0.0))
            && completion.is_recorded
            && elapsed_seconds >= (line_index + 1.0) * LINE_ANIMATION_SECONDS;
        ContentBlock::TallyLine { label, value, meter_fraction, previous_best: best, is_record }
    };
    let build_count_line = |line_index: f32, label, get_counter: fn(LevelRecord) -> Finds| {
        let (found, total) =
            (animate_value(line_index, get_counter(result).found), get_counter(result).total);
        if total == 0 {
            let (value, best) = ("None".into(), String::new());
            return ContentBlock::TallyLine {
                label,
                value,
                meter_fraction: Some(0.0),
                previous_best: best,
                is_record: false,
            };
        }
        let meter_fraction = found as f32 / total as f32;
        build_line(line_index, label, format!("{found} / {total}"), Some(meter_fraction), &|best| {
            (
                get_counter(best).found.to_string(),
                get_counter(result).found > get_counter(best).found,
            )
        })
    };
    let time = Tick(animate_value(3.0, result.time.0));
    // The time bar shows par divided by time, clamped to 1.
    let par_fraction = par.map(|par| {
        (par.seconds() / result.time.seconds().max(0.01)).min(1.0) * animate_value(3.0, 100) as f32
            / 100.0
    });
    [
        build_count_line(0.0, "Kills", |record| record.kills),
        build_count_line(1.0, "Secrets", |record| record.secrets),
        build_count_line(2.0, "Treasure", |record| record.treasure),
        build_line(3.0, "Time", time.clock(), par_fraction, &|best| {
            (best.time.clock(), result.time < best.time)
        }),
        build_line(4.0, "Score", animate_value(4.0, result.score).to_string(), None, &|best| {
            (best.score.to_string(), result.score > best.score)
        }),
    ]
}

fn is_tally_animating(stack: Res<MenuStack>) -> bool {
    stack.get_top_screen::<TallyScreen>().is_some()
        && stack.get_elapsed_seconds() < TALLY_ANIMATION_SECONDS
}

/// Takes an accept or a click, and skips to the end of the count-up animation.
fn skip_tally_animation(mut stack: ResMut<MenuStack>, mut input: ResMut<CurrentInput>) {
    if input.take_if(|input| matches!(input, MenuInput::Accept | MenuInput::Click(_))).is_some()
        && let Some(screen_state) = stack.screens.last_mut()
    {
        screen_state.elapsed_seconds = TALLY_ANIMATION_SECONDS;
    }
}

fn play_tally_sound(
    stack: Res<MenuStack>,
    mut sounds: EventWriter<InterfaceSound>,
    mut last_beat: Local<u32>,
) {
    let beat = (stack.get_elapsed_seconds() * 12.0) as u32;
    if std::mem::replace(&mut *last_beat, beat) != beat {
        sounds.send(InterfaceSound("tally".into()));
    }
}

fn build_ending_page(
    _: In<EndingScreen>,
    (stage, current_run): (Res<Stage>, CurrentRun),
    players: Query<&Player>,
) -> Page {
    static ENDING_IMAGE: LazyLock<RgbaImage> =
        LazyLock::new(|| art::render_dawn_scene(ENDING_IMAGE_SIZE).to_image());
    let score = players.get_single().map_or(0, |player| player.score);
    let progress = current_run.get_state().zip(current_run.get_campaign_content());
    let ending = progress.as_ref().map_or_default(|(state, content)| {
        let episode = state.find_episode_index(content).map(|index| &content.story.episodes[index]);
        episode.map_or(&content.campaign.ending, |episode| &episode.ending).clone()
    });
    let next_episode = progress.and_then(|(state, content)| state.find_next_episode(content));
    let heading = if next_episode.is_some() { "Episode complete" } else { "The End" };
    let next_row = next_episode.map(|run| Row::from_event("Next episode", Request::NewGame(run)));
    let rows = next_row.into_iter().chain([Row::from_event("Leave for title", Request::Title)]);
    Page::new(PageStyle::Summary, heading, rows).with_blocks([
        ContentBlock::Image(ENDING_IMAGE_SIZE.as_ivec2(), Some(ENDING_IMAGE.clone())),
        ContentBlock::Paragraph(ending, PLAIN),
        ContentBlock::Paragraph(
            format!("Your score on {}", format_difficulty(stage.difficulty)),
            QUIET,
        ),
        ContentBlock::LargeText(score.to_string()),
    ])
}
