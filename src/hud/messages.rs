//! Draws HUD text: the objective, simulation messages, the level title and application notices.

use bevy::prelude::*;

use super::{
    HudSet, Overlay,
    stage_scoped_list::StageScopedList,
    style::{ALARM, GILT, INK, PLAIN, plate},
};
use crate::{
    art::canvas::{Align, Canvas, TextPage, Type},
    input::{FullMap, PromptFormatter},
    session::{AfterTick, Mode, Notice},
    sim::{Message, ScriptState, Stage, Tick},
    view::Moment,
};

/// Maximum number of messages, or of notices, displayed at once.
const MAX_VISIBLE_MESSAGES: usize = 4;
/// Maximum number of lines on one page of a message, intro or notice.
const LINES_PER_PAGE: usize = 4;
/// Minimum display duration of the level name, in seconds.
const TITLE_SECONDS: f32 = 3.5;
/// Right margin reserved for the minimap, in pixels.
const MINIMAP_MARGIN: i32 = 100;
/// Not bold, which would close the gaps in a small "w" or "m".
const OBJECTIVE_STYLE: Type = Type { bold: false, ..GILT };

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<MessageLog>()
        .add_event::<Notice>()
        .add_systems(AfterTick, collect_messages);
    app.add_systems(Update, draw_notices.in_set(HudSet::Notices));
}

/// The text and tick of each message, oldest first.
type MessageLog = StageScopedList<(String, Tick)>;

fn collect_messages(
    mut message_log: ResMut<MessageLog>,
    mut messages: EventReader<Message>,
    now: Res<Tick>,
    stage: Res<Stage>,
    prompts: PromptFormatter,
) {
    let message_log = message_log.get_items_mut(&stage);
    for Message(text) in messages.read() {
        let text = prompts.expand_placeholders(text);
        message_log.retain(|(other, _)| *other != text);
        message_log.push((text, *now));
        if message_log.len() > MAX_VISIBLE_MESSAGES {
            // Evict the message that is closest to its end, so that pickups do not cut a long sign.
            let estimate_end_seconds = |index: &usize| {
                let (text, tick) = &message_log[*index];
                (tick.seconds() + text.len() as f32 / TextPage::CHARACTERS_PER_SECOND) as u32
            };
            let index = (0..MAX_VISIBLE_MESSAGES).min_by_key(estimate_end_seconds);
            message_log.remove(index.unwrap_or_default());
        }
    }
}

pub(super) fn draw_messages(
    mut overlay: ResMut<Overlay>,
    mut message_log: ResMut<MessageLog>,
    (stage, moment, mode, full_map): (Res<Stage>, Res<Moment>, Res<Mode>, Res<FullMap>),
    (now, script_state, prompts): (Res<Tick>, Query<&ScriptState>, PromptFormatter),
) {
    if *mode == Mode::Paused {
        return;
    }
    let size = overlay.size();
    // The right half of the full-screen map holds the level's name.
    let text_width = if full_map.0 { size.x / 2 - 24 } else { size.x - MINIMAP_MARGIN };
    let mut position = IVec2::new(8, 6);
    for state in script_state.iter().filter(|state| !state.get_objective().is_empty()) {
        let text = prompts.expand_placeholders(state.get_objective());
        let page = OBJECTIVE_STYLE.get_looping_page(&text, text_width, 2, moment.seconds);
        position.y = draw_page(&mut overlay, position, &page, OBJECTIVE_STYLE);
    }
    message_log.get_items_mut(&stage).retain(|(text, tick)| {
        let seconds = now.seconds() - tick.seconds();
        let page = PLAIN.find_page(text, text_width, LINES_PER_PAGE, seconds);
        page.inspect(|page| position.y = draw_page(&mut overlay, position, page, PLAIN)).is_some()
    });

    let (draft, width) = (&stage.level.draft, size.x - 2 * MINIMAP_MARGIN);
    let (heading, body) = (GILT.scaled(2).aligned(Align::Centre), PLAIN.aligned(Align::Centre));
    let intro = draft.intro.as_deref().unwrap_or_default();
    let intro = body.find_page(intro, width, LINES_PER_PAGE, moment.seconds);
    let is_name_unfinished = heading.find_page(&draft.name, width, 3, moment.seconds).is_some();
    if moment.seconds < TITLE_SECONDS || intro.is_some() || is_name_unfinished {
        let mut position = IVec2::new(size.x / 2, (size.y / 4).max(position.y + 4));
        let name = heading.get_looping_page(&draft.name, width, 3, moment.seconds);
        position.y = draw_page(&mut overlay, position, &name, heading);
        intro.inspect(|page| _ = draw_page(&mut overlay, position, page, body));
    }
}

/// Draws `page` from `position` down, and returns the y coordinate of the next line.
fn draw_page(canvas: &mut Canvas, mut position: IVec2, page: &TextPage, style: Type) -> i32 {
    for line in page.iter_marked_lines() {
        draw_text_with_background(canvas, position, &line, style);
        position.y += style.line_height();
    }
    position.y
}

/// Draws `line` on a dark background, so that it is legible over bright walls.
fn draw_text_with_background(canvas: &mut Canvas, position: IVec2, line: &str, style: Type) {
    if !line.trim().is_empty() {
        let size = IVec2::new(style.width(line) + 8, style.line_height());
        let left = if style.align == Align::Centre { size.x / 2 } else { 4 };
        canvas.veil(position - IVec2::new(left, 2 * style.scale), size, INK, 0.75);
        canvas.text(position, line, style);
    }
}

fn draw_notices(
    mut overlay: ResMut<Overlay>,
    mut notices: EventReader<Notice>,
    time: Res<Time<Real>>,
    mut active_notices: Local<Vec<(Notice, f32)>>,
) {
    let now = time.elapsed_seconds();
    for notice in notices.read() {
        active_notices.retain(|(other, _)| other != notice);
        active_notices.push((notice.clone(), now));
    }
    let size = overlay.size();
    let mut bottom = size.y - 42;
    let excess_count = active_notices.len().saturating_sub(MAX_VISIBLE_MESSAGES);
    active_notices.drain(..excess_count);
    for index in (0..active_notices.len()).rev() {
        let (notice, start_time) = &active_notices[index];
        let (style, duration_factor) = if notice.is_error { (ALARM, 2.0) } else { (PLAIN, 0.8) };
        let seconds = (now - start_time) / duration_factor;
        let Some(page) = style.find_page(&notice.text, size.x - 48, LINES_PER_PAGE, seconds) else {
            active_notices.remove(index);
            continue;
        };
        let lines: Vec<_> = page.iter_marked_lines().collect();
        let max_line_width = lines.iter().map(|line| style.width(line)).max().unwrap_or(0);
        let extent = IVec2::new(max_line_width + 16, lines.len() as i32 * style.line_height() + 8);
        bottom -= extent.y + 2;
        plate(&mut overlay, IVec2::new((size.x - extent.x) / 2, bottom), extent);
        for (row, line) in (0..).zip(lines) {
            let position = IVec2::new(size.x / 2, bottom + 6 + row * style.line_height());
            overlay.text(position, &line, style.aligned(Align::Centre));
        }
    }
}
