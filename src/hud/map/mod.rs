//! The minimap and the full-screen map of explored cells. [`MapRenderer`] draws both.

mod cell_style;
mod full_map;
mod markers;
mod projection;
mod renderer;

use bevy::prelude::*;
#[cfg(test)]
pub(crate) use full_map::MapView;
pub(super) use full_map::draw_full_map;
pub(super) use projection::MapProjection;
pub(super) use renderer::{MapCoverage, MapRenderer};

use super::{
    HudSet, is_in_level,
    layers::Layer,
    style::{INK, rim},
};
use crate::{
    art::canvas::Canvas,
    input::FullMap,
    store::Settings,
    view::{Layout, Lens},
};

const MINIMAP_SIZE: IVec2 = IVec2::splat(80);
/// Pixels for each cell of the minimap.
const MINIMAP_ZOOM: i32 = 5;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Minimap>().add_plugins(full_map::plugin);
    let systems = (hide_minimap, draw_minimap.run_if(is_in_level)).chain();
    app.add_systems(Update, systems.in_set(HudSet::Clear));
}

/// The HUD layer that shows the cells around the player.
#[derive(Resource, Default, Deref)]
pub struct Minimap {
    #[deref]
    canvas: Canvas,
    corner: Option<IVec2>,
}

impl Layer for Minimap {
    fn get_position_and_tint(&self) -> Option<(IVec2, Color)> {
        Some((self.corner?, Color::WHITE))
    }
}

/// Returns the rotation from map to screen directions, as a unit complex number.
fn get_map_rotation(settings: &Settings, lens: &Lens) -> Vec2 {
    let direction = lens.camera.direction;
    if settings.rotate_map { Vec2::new(-direction.y, -direction.x) } else { Vec2::X }
}

fn hide_minimap(mut minimap: ResMut<Minimap>) {
    minimap.bypass_change_detection().corner = None;
}

fn draw_minimap(
    mut minimap: ResMut<Minimap>,
    mut map_renderer: MapRenderer,
    (settings, full_map, layout, lens): (Res<Settings>, Res<FullMap>, Res<Layout>, Res<Lens>),
) {
    if settings.minimap && !full_map.0 {
        minimap.corner = Some(IVec2::new(layout.hud.x as i32 - MINIMAP_SIZE.x - 4, 4));
        let canvas = &mut minimap.canvas;
        canvas.resize(MINIMAP_SIZE.as_uvec2());
        canvas.fill(IVec2::ZERO, MINIMAP_SIZE, INK);
        let rotation = get_map_rotation(&settings, &lens);
        let projection =
            MapProjection::new(MINIMAP_SIZE / 2, lens.camera.position, MINIMAP_ZOOM, rotation);
        map_renderer.draw_map(canvas, projection, MapCoverage::Explored);
        if settings.rotate_map {
            markers::draw_north_label(canvas, MINIMAP_SIZE / 2, 32.0, rotation);
        }
        rim(canvas, IVec2::ZERO, MINIMAP_SIZE);
    }
}
