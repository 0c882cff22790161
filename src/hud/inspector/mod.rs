//! The inspector (F3): visualises the raycaster, for learning the technique or debugging a level.

mod frame_times;
mod rays;

use bevy::prelude::*;

use super::{
    HudSet, Overlay,
    map::MapRenderer,
    style::{BRASS, GILT, INK, PLAIN, QUIET, plate},
};
use crate::{
    art::canvas::{Align, Canvas, Type},
    input::INSPECTOR_KEY,
    raycast::Switches,
    session::{FrameSet, Mode},
    sim::Map,
    view::{Compose, Film, Lens},
};

const PANEL_CORNER: IVec2 = IVec2::splat(4);
/// Side length of the map, and width of the text column, in pixels.
const MAP_SIZE: i32 = 112;
const TEXT_WIDTH: i32 = 102;
const MARGIN: i32 = 4;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Inspector>().add_plugins(frame_times::plugin);
    app.add_systems(Update, handle_keys.in_set(FrameSet::Input));
    app.add_systems(Compose, apply_switches.run_if(is_open));
    app.add_systems(Update, draw_inspector.in_set(HudSet::Extras).run_if(is_open));
}

/// State of the inspector.
#[derive(Resource, Default)]
pub struct Inspector {
    /// Whether the inspector is visible. `switches` applies only while it is.
    pub is_open: bool,
    /// Number of the centre ray's grid crossings to display, or `None` for all of them.
    pub crossing_count: Option<usize>,
    switches: Switches,
}

fn is_open(inspector: Res<Inspector>) -> bool {
    inspector.is_open
}

fn handle_keys(
    mut inspector: ResMut<Inspector>,
    keys: Res<ButtonInput<KeyCode>>,
    (mode, lens, map): (Res<Mode>, Res<Lens>, Option<Res<Map>>),
) {
    let Some(map) = map.filter(|_| *mode == Mode::Playing) else { return };
    inspector.is_open ^= keys.just_pressed(INSPECTOR_KEY);
    if !inspector.is_open {
        return;
    }
    inspector.switches.fisheye_correction ^= keys.just_pressed(KeyCode::F1);
    inspector.switches.sprite_sorting ^= keys.just_pressed(KeyCode::F2);
    // Stepping wraps around at both ends of the ray.
    let total_crossings = rays::CentreRay::cast_ray(&map, &lens.camera).count_crossings();
    let crossing_count = inspector
        .crossing_count
        .map_or(total_crossings, |crossing_count| crossing_count.min(total_crossings));
    for (key, step) in [(KeyCode::PageDown, 1), (KeyCode::PageUp, total_crossings)] {
        if keys.just_pressed(key) {
            inspector.crossing_count = Some((crossing_count + step) % (total_crossings + 1))
                .filter(|&next| next < total_crossings);
        }
    }
}

fn apply_switches(mut lens: ResMut<Lens>, inspector: Res<Inspector>) {
    lens.switches = inspector.switches;
}

fn draw_inspector(
    mut overlay: ResMut<Overlay>,
    mut map_renderer: MapRenderer,
    (inspector, frame_times): (Res<Inspector>, Res<frame_times::FrameTimeHistory>),
    (film, lens, map): (Res<Film>, Res<Lens>, Res<Map>),
    mut map_canvas: Local<Canvas>,
) {
    let ray = rays::CentreRay::cast_ray(&map, &lens.camera);
    let crossing_count = inspector
        .crossing_count
        .map_or(ray.count_crossings(), |crossing_count| crossing_count.min(ray.count_crossings()));
    let size =
        IVec2::new(MAP_SIZE + TEXT_WIDTH + MARGIN, MAP_SIZE + frame_times::GRAPH_HEIGHT + MARGIN)
            + 2 * MARGIN;
    plate(&mut overlay, PANEL_CORNER, size);
    map_canvas.resize(UVec2::splat(MAP_SIZE as u32));
    map_canvas.fill(IVec2::ZERO, IVec2::splat(MAP_SIZE), INK);
    ray.draw_map(&mut map_canvas, &mut map_renderer, &film.renderer, crossing_count);
    overlay.image(PANEL_CORNER + MARGIN, &map_canvas.to_image());
    frame_times.draw_graph(
        &mut overlay,
        PANEL_CORNER + IVec2::new(MARGIN, MAP_SIZE + 2 * MARGIN),
        MAP_SIZE,
    );

    let format_switch = |is_on| if is_on { "on" } else { "off" }.to_owned();
    let Switches { fisheye_correction, sprite_sorting } = inspector.switches;
    let keys = [
        ("PgUp, PgDn", "step".to_owned(), QUIET),
        ("F1 Fisheye fix", format_switch(fisheye_correction), Type::new(BRASS)),
        ("F2 Sort sprites", format_switch(sprite_sorting), Type::new(BRASS)),
    ];
    let mut position = PANEL_CORNER + IVec2::new(MAP_SIZE + 2 * MARGIN, MARGIN + 1);
    overlay.text(position, "Inspector", GILT);
    for section in [&ray.build_stat_rows(crossing_count)[..], &keys, &frame_times.build_stat_rows()]
    {
        position.y += 3;
        for (label, value, style) in section {
            position.y += PLAIN.line_height();
            overlay.text(position, label, QUIET);
            overlay.text(
                position + IVec2::X * (TEXT_WIDTH - 1),
                value,
                style.aligned(Align::Right),
            );
        }
    }
}

/// One row of statistics: label, value and the value's text style.
type StatRow = (&'static str, String, Type);
