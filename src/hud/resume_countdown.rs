//! The countdown that is shown before play resumes after a rewind.

use bevy::prelude::*;

use super::{
    Overlay,
    style::{GILT, PLAIN, plate},
};
use crate::{
    art::canvas::Align,
    session::{Mode, RESUME_DELAY_SECONDS, RewindBuffer},
};

const PLATE_SIZE: IVec2 = IVec2::new(72, 38);
const FIRST_NUMBER: f32 = 3.0;

pub(super) fn draw_resume_countdown(
    mut overlay: ResMut<Overlay>,
    (buffer, mode): (Res<RewindBuffer>, Res<Mode>),
) {
    if buffer.resume_delay_seconds <= 0.0 || *mode != Mode::Playing {
        return;
    }
    let number = (buffer.resume_delay_seconds / RESUME_DELAY_SECONDS * FIRST_NUMBER).ceil();
    // Below the crosshair, so that it covers neither enemies nor the level's name.
    let top_centre = overlay.size() / 2 + IVec2::Y * 36;
    plate(&mut overlay, top_centre - IVec2::X * (PLATE_SIZE.x / 2), PLATE_SIZE);
    overlay.text(top_centre + IVec2::Y * 6, "Get ready", PLAIN.aligned(Align::Centre));
    let style = GILT.scaled(2).aligned(Align::Centre);
    overlay.text(top_centre + IVec2::Y * 18, &number.to_string(), style);
}
