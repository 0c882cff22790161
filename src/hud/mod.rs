//! The HUD: drawn over the view in Bevy's UI layer, aligned to the view's pixel grid.
//!
//! To add an element, add a system to [`HudSet::Extras`] that draws on the [`Overlay`].

mod boss_bar;
mod captions;
mod crosshair;
mod designer;
mod inspector;
mod layers;
mod map;
mod messages;
mod panel;
mod power_ups;
mod resume_countdown;
mod screen_effects;
mod stage_scoped_list;
pub mod style;
#[cfg(test)]
pub(crate) mod tests;
mod touch_controls;
mod weapon;

use bevy::prelude::*;
pub(crate) use crosshair::draw_crosshair;
pub(crate) use inspector::Inspector;
pub(crate) use layers::HudLayersPlugin;
#[cfg(test)]
pub(crate) use map::MapView;
pub(crate) use map::Minimap;
pub(crate) use screen_effects::DamageVignette;
pub(crate) use weapon::HeldWeapon;

use crate::{
    art::canvas::Canvas,
    input::FullMap,
    session::{FrameSet, Mode},
    sim::Stage,
    view::Layout,
};

/// Draws the HUD on its canvases. [`HudLayersPlugin`] shows them in a window.
pub(crate) struct HudPlugin;

impl Plugin for HudPlugin {
    fn build(&self, app: &mut App) {
        use HudSet::*;
        app.init_resource::<Layout>().init_resource::<Overlay>();
        app.configure_sets(
            Update,
            (Clear, Status, Extras, Menus, Notices).chain().in_set(FrameSet::Overlay),
        );
        app.configure_sets(Update, (Status, Extras).run_if(is_in_level));
        app.add_systems(Update, clear_overlay.in_set(Clear));
        app.add_systems(
            Update,
            (
                map::draw_full_map,
                panel::draw_status_panels,
                power_ups::draw_armour_and_power_ups,
                boss_bar::draw_boss_bar,
                messages::draw_messages,
                captions::draw_captions,
                resume_countdown::draw_resume_countdown,
                touch_controls::draw_touch_controls,
            )
                .chain()
                .in_set(Status),
        );
        app.add_plugins((
            inspector::plugin,
            map::plugin,
            weapon::plugin,
            screen_effects::plugin,
            messages::plugin,
            captions::plugin,
            designer::plugin,
        ));
    }
}

/// System sets that draw on the [`Overlay`], in back-to-front order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HudSet {
    /// Clears the overlay and draws the layers beneath it.
    Clear,
    /// The panel, crosshair, messages and captions. This runs only in a level.
    Status,
    /// Plugins' elements. This runs only in a level.
    Extras,
    /// Menus.
    Menus,
    /// Notices, drawn last so that nothing covers them.
    Notices,
}

/// The topmost canvas. It covers the view and is cleared on each frame.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Overlay(Canvas);

fn is_in_level(mode: Res<Mode>, stage: Option<Res<Stage>>) -> bool {
    *mode != Mode::Title && stage.is_some()
}

fn clear_overlay(mut overlay: ResMut<Overlay>, layout: Res<Layout>) {
    overlay.resize(layout.hud);
    overlay.clear();
}
