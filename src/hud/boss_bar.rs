//! The title and health bar of the boss that the player is fighting.

use bevy::prelude::*;

use super::{
    Overlay,
    style::{BLOOD, DIM, GILT, INK, plate},
};
use crate::{
    art::canvas::Align,
    colour::Rgb,
    sim::{ActiveBoss, Tick},
};

/// Maximum width of the panel, in pixels.
const MAX_WIDTH: i32 = 200;
const HEIGHT: i32 = 27;
/// Width in pixels of the two status panels and their margins, between which the panel is drawn.
const STATUS_PANELS_WIDTH: i32 = 280;
/// Minimum width in pixels at which the panel is drawn between the status panels.
const MIN_WIDTH: i32 = 140;

pub(super) fn draw_boss_bar(mut overlay: ResMut<Overlay>, active_boss: ActiveBoss, now: Res<Tick>) {
    let Some((boss, health)) = active_boss.find_boss() else { return };
    let screen_size = overlay.size();
    let free_width = screen_size.x - STATUS_PANELS_WIDTH;
    let width = free_width.clamp(MIN_WIDTH, MAX_WIDTH);
    let bottom_margin = if free_width < MIN_WIDTH { 38 } else { 4 };
    let corner = IVec2::new((screen_size.x - width) / 2, screen_size.y - bottom_margin - HEIGHT);
    plate(&mut overlay, corner, IVec2::new(width, HEIGHT));
    let style = GILT.aligned(Align::Centre);
    for line in style.get_looping_page(&boss.title, width - 10, 1, now.seconds()).lines {
        overlay.text(corner + IVec2::new(width / 2, 5), line, style);
    }
    let (bar_corner, bar_size) = (corner + IVec2::new(6, 16), IVec2::new(width - 12, 6));
    let get_offset = |fraction: f32| (fraction * bar_size.x as f32).ceil() as i32;
    let filled_width = get_offset(health.share());
    overlay.fill(bar_corner, bar_size, DIM);
    overlay.fill(bar_corner, bar_size.with_x(filled_width), BLOOD);
    overlay.fill(bar_corner, IVec2::new(filled_width, 2), BLOOD.mix(Rgb::WHITE, 0.35));
    for phase in &boss.phases {
        overlay.fill(bar_corner + IVec2::X * get_offset(*phase.below), bar_size.with_x(1), INK);
    }
}
