//! The player's armour and the timers of active power-ups, stacked above the health panel.

use bevy::prelude::*;

use super::{
    Overlay,
    style::{DIM, PLAIN, plate},
};
use crate::{
    art::canvas::{Align, Canvas, Type},
    colour::Rgb,
    sim::{Armour, Player, PowerUps, Stage, Tick},
};

const ROW_SIZE: IVec2 = IVec2::new(132, 17);
/// Offset of the health panel's top-left corner from the screen's bottom-left corner, in pixels.
const HEALTH_PANEL_OFFSET: IVec2 = IVec2::new(4, -36);
const LABEL_WIDTH: i32 = 46;
const BAR_SIZE: IVec2 = IVec2::new(52, 5);
const ARMOUR_COLOUR: Rgb = Rgb::hex(0x98b8e0);
/// Remaining time below which a timer blinks, in seconds.
const WARNING_SECONDS: f32 = 3.0;

/// One labelled bar.
struct Gauge<'a> {
    label: &'a str,
    value: u32,
    fraction: f32,
    colour: Rgb,
}

pub(super) fn draw_armour_and_power_ups(
    mut overlay: ResMut<Overlay>,
    player: Query<(Option<&Armour>, Option<&PowerUps>), With<Player>>,
    (stage, now): (Res<Stage>, Res<Tick>),
) {
    let Ok((armour, power_ups)) = player.get_single() else { return };
    let armour = armour.filter(|armour| armour.0 > 0).map(|&Armour(value)| Gauge {
        label: "Armour",
        value,
        fraction: value as f32 / *stage.content.rules.max_armour as f32,
        colour: ARMOUR_COLOUR,
    });
    let timers = power_ups.into_iter().flat_map(|it| it.iter()).map(|(power_up, end_tick)| {
        let seconds = end_tick.seconds() - now.seconds();
        let is_dimmed = seconds < WARNING_SECONDS && seconds.fract() < 0.3;
        Gauge {
            label: &power_up.title,
            value: seconds.ceil() as u32,
            fraction: seconds / *power_up.duration,
            colour: if is_dimmed { DIM } else { power_up.colour },
        }
    });
    let mut corner = IVec2::Y * overlay.size().y + HEALTH_PANEL_OFFSET;
    for gauge in armour.into_iter().chain(timers) {
        corner.y -= ROW_SIZE.y + 1;
        draw_gauge(&mut overlay, corner, gauge, now.seconds());
    }
}

fn draw_gauge(canvas: &mut Canvas, corner: IVec2, gauge: Gauge, seconds: f32) {
    plate(canvas, corner, ROW_SIZE);
    let style = Type::new(gauge.colour);
    for line in style.get_looping_page(gauge.label, LABEL_WIDTH, 1, seconds).lines {
        canvas.text(corner + IVec2::new(6, 5), line, style);
    }
    let bar_corner = corner + IVec2::new(LABEL_WIDTH + 7, 6);
    let filled_width = (gauge.fraction.clamp(0.0, 1.0) * BAR_SIZE.x as f32).ceil() as i32;
    canvas.fill(bar_corner, BAR_SIZE, DIM);
    canvas.fill(bar_corner, BAR_SIZE.with_x(filled_width), gauge.colour);
    let value = gauge.value.min(999).to_string();
    canvas.text(corner + IVec2::new(ROW_SIZE.x - 6, 5), &value, PLAIN.aligned(Align::Right));
}
