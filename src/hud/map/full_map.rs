//! The full-screen map: its pan and zoom, its legend and the level's statistics.

use bevy::prelude::*;

use super::{
    MapCoverage, MapProjection, MapRenderer,
    cell_style::compute_floor_colour,
    get_map_rotation,
    markers::{self, draw_icon},
};
use crate::{
    art::canvas::{Align, Canvas},
    content::get_lock_colour,
    hud::{
        HudSet, Overlay, is_in_level,
        style::{GILT, INK, PLAIN, QUIET},
    },
    input::{FullMap, MapGesture, PromptFormatter},
    sim::{Controls, Map, Stage, Tally, Tick},
    store::Settings,
    view::Lens,
};

/// Limits and initial value of the zoom, in pixels per cell.
const MIN_ZOOM: f32 = 2.0;
const MAX_ZOOM: f32 = 32.0;
const INITIAL_ZOOM: f32 = 6.0;
/// Rate at which a panned map returns to the moving player, per second.
const RECENTRE_RATE: f32 = 10.0;
/// Height of the status panels and of the controls line above them, in pixels.
const FOOTER_HEIGHT: i32 = 50;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<MapView>();
    app.add_systems(Update, apply_map_gestures.run_if(is_in_level).in_set(HudSet::Clear));
}

/// The part of the level that the full-screen map shows.
#[derive(Resource)]
pub struct MapView {
    /// The offset of the map's centre from the player, in cells. Closing the map resets it.
    pub offset: Vec2,
    /// Pixels per cell, before rounding.
    pub zoom: f32,
}

impl Default for MapView {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, zoom: INITIAL_ZOOM }
    }
}

impl MapView {
    fn build_projection(&self, size: IVec2, settings: &Settings, lens: &Lens) -> MapProjection {
        let centre_pixel = (size - IVec2::Y * FOOTER_HEIGHT) / 2;
        let (zoom, rotation) = (self.zoom.round() as i32, get_map_rotation(settings, lens));
        MapProjection::new(centre_pixel, lens.camera.position + self.offset, zoom, rotation)
    }
}

fn apply_map_gestures(
    (mut view, mut settings): (ResMut<MapView>, ResMut<Settings>),
    mut gestures: EventReader<MapGesture>,
    (full_map, stage, lens): (Res<FullMap>, Res<Stage>, Res<Lens>),
    (controls, time): (Controls, Res<Time<Real>>),
) {
    if !full_map.0 {
        view.offset = Vec2::ZERO;
        return gestures.clear();
    }
    if controls.motion() != Vec2::ZERO && gestures.is_empty() {
        view.offset *= (-RECENTRE_RATE * time.delta_seconds()).exp();
    }
    for gesture in gestures.read() {
        match *gesture {
            MapGesture::Pan(pixel_offset) => {
                let projection = view.build_projection(IVec2::ZERO, &settings, &lens);
                let position = lens.camera.position;
                let centre = position + view.offset - projection.to_map_offset(pixel_offset);
                view.offset = centre.clamp(Vec2::ZERO, stage.level.size().as_vec2()) - position;
            }
            MapGesture::Zoom(factor) => view.zoom = (view.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM),
            MapGesture::ToggleRotation => settings.rotate_map ^= true,
        }
    }
}

pub fn draw_full_map(
    mut overlay: ResMut<Overlay>,
    mut map_renderer: MapRenderer,
    (full_map, view, settings, lens): (Res<FullMap>, Res<MapView>, Res<Settings>, Res<Lens>),
    (stage, map, tally, now): (Res<Stage>, Res<Map>, Res<Tally>, Res<Tick>),
    prompts: PromptFormatter,
) {
    if !full_map.0 {
        return;
    }
    let canvas: &mut Canvas = &mut overlay;
    let size = canvas.size();
    let projection = view.build_projection(size, &settings, &lens);
    canvas.fill(IVec2::ZERO, size, INK);
    map_renderer.draw_map(canvas, projection, MapCoverage::Explored);
    canvas.fill(IVec2::Y * (size.y - FOOTER_HEIGHT), size, INK);

    let name = GILT.get_looping_page(&stage.level.draft.name, size.x / 2, 3, now.seconds());
    let mut position = IVec2::new(size.x - 8, 6);
    for line in name.lines {
        canvas.text(position, line, GILT.aligned(Align::Right));
        position.y += GILT.line_height();
    }
    if settings.rotate_map {
        let centre = position + IVec2::new(-18, 22);
        canvas.veil(centre - 18, IVec2::splat(37), INK, 0.85);
        markers::draw_player_arrow(canvas, centre, projection.rotation.rotate(Vec2::NEG_Y));
        markers::draw_north_label(canvas, centre, 12.0, projection.rotation);
    }
    draw_legend(canvas, IVec2::new(size.x - 64, size.y - FOOTER_HEIGHT), map.has_heights());

    let counts = [("Kills", tally.kills), ("Secrets", tally.secrets), ("Treasure", tally.treasure)];
    let [kills, secrets, treasure] =
        counts.map(|(label, count)| format!("{label} {}/{}", count.found, count.total));
    let footer = [
        (47, prompts.format_map_controls(), PLAIN),
        (29, format!("{kills}   {secrets}"), QUIET),
        (18, format!("{treasure}   {}", now.clock()), QUIET),
    ];
    for (height, line, style) in footer {
        canvas.text(IVec2::new(size.x / 2, size.y - height), &line, style.aligned(Align::Centre));
    }
}

/// Draws the meaning of the symbols and floor colours upwards from `bottom_left`.
fn draw_legend(canvas: &mut Canvas, bottom_left: IVec2, has_heights: bool) {
    let mut entries = vec![
        ("Locked", markers::LOCK_ICON, get_lock_colour(Some("gold"))),
        ("Barred", markers::BARRED_ICON, markers::BARRED_COLOUR),
        ("Switch", markers::SWITCH_ICON, markers::SWITCH_COLOUR),
    ];
    if has_heights {
        let swatches = [("Higher", 4.0), ("Level", 0.0), ("Lower", -4.0)];
        entries.extend(swatches.map(|(label, it)| (label, [0b11111; 5], compute_floor_colour(it))));
    }
    let height = entries.len() as i32 * QUIET.line_height() + 4;
    let corner = bottom_left - IVec2::Y * height;
    canvas.veil(corner, IVec2::new(64, height), INK, 0.85);
    for (row, (label, icon, colour)) in (0..).zip(entries) {
        let position = corner + IVec2::new(9, 7 + row * QUIET.line_height());
        draw_icon(canvas, position, icon, colour);
        canvas.text(position + IVec2::new(8, -3), label, QUIET);
    }
}
