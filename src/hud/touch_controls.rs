//! Draws the on-screen stick and buttons while touch is the current device.

use bevy::prelude::*;

use super::{
    Overlay,
    style::{BRASS, INK, PLAIN},
};
use crate::{
    art::canvas::{Align, Canvas},
    colour::Rgb,
    input::{
        ControlStatus, DeviceKind, DeviceState, FullMap,
        touch::{TouchLayout, TouchState, get_button_label},
    },
    sim::Actions,
};

pub(super) fn draw_touch_controls(
    mut overlay: ResMut<Overlay>,
    (touch, devices, control_status): (Res<TouchState>, Res<DeviceState>, ControlStatus),
    (plugin_actions, full_map): (Res<Actions>, Res<FullMap>),
) {
    if devices.last_device != DeviceKind::Touch {
        return;
    }
    for button in &touch.buttons {
        let is_held = touch.get_strength(button.action) > 0.0;
        draw_disc(&mut overlay, button.centre, button.radius, if is_held { BRASS } else { INK });
        let label = get_button_label(button.action, &plugin_actions);
        let position = button.centre.as_ivec2() - IVec2::Y * 3;
        overlay.text(position, &label, PLAIN.aligned(Align::Centre));
    }
    if control_status.is_player_in_control() && !full_map.0 {
        let layout = TouchLayout(overlay.size().as_vec2());
        let (rest_position, radius) = (layout.get_stick_rest_position(), layout.get_stick_radius());
        let (centre, position) = touch.get_stick().unwrap_or((rest_position, rest_position));
        let knob_centre = centre + (position - centre).clamp_length_max(radius);
        draw_disc(&mut overlay, centre, radius, INK);
        draw_disc(&mut overlay, knob_centre, radius * 0.45, BRASS);
    }
}

/// Draws a translucent disc of `colour`, with a brass border.
fn draw_disc(canvas: &mut Canvas, centre: Vec2, radius: f32, colour: Rgb) {
    let (centre, row_radius) = (centre.as_ivec2(), radius.ceil() as i32);
    for row in -row_radius..=row_radius {
        let [outer, inner] = [radius, radius - 1.5]
            .map(|radius| (radius * radius - (row * row) as f32).max(0.0).sqrt().round() as i32);
        for (start, end, colour, opacity) in [
            (-outer, -inner, BRASS, 0.8),
            (-inner, inner, colour, 0.55),
            (inner, outer, BRASS, 0.8),
        ] {
            canvas.veil(
                centre + IVec2::new(start, row),
                IVec2::new(end - start, 1),
                colour,
                opacity,
            );
        }
    }
}
