//! Full-screen effects: scanlines, the vignette and the damage flash.

use bevy::prelude::*;

use super::{HudSet, layers::Layer};
use crate::{
    art::canvas::Canvas,
    colour::Rgb,
    content::units::TICK_RATE,
    session::AfterTick,
    sim::{Hurt, Outcome, PickedUp, Player, Stage},
    store::Settings,
    view::Layout,
};

/// Fade-out duration of a full-intensity damage flash, in seconds.
const FADE_SECONDS: f32 = 0.9;
const DAMAGE_TINT: Rgb = Rgb::hex(0xd01008);
const PICKUP_TINT: Rgb = Rgb::hex(0xffe090);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Scanlines>()
        .init_resource::<DamageVignette>()
        .add_systems(AfterTick, update_damage_vignette);
    let is_stale = resource_changed::<Layout>.or_else(resource_changed::<Settings>);
    let reset_system = reset_damage_vignette.run_if(resource_exists_and_changed::<Stage>);
    app.add_systems(
        Update,
        (redraw_effect_layers.run_if(is_stale), reset_system).in_set(HudSet::Clear),
    );
}

/// Scanlines and the dark vignette, redrawn only when the settings or the layout change.
#[derive(Resource, Default, Deref)]
pub(super) struct Scanlines {
    #[deref]
    canvas: Canvas,
    is_enabled: bool,
}

impl Layer for Scanlines {
    fn get_position_and_tint(&self) -> Option<(IVec2, Color)> {
        self.is_enabled.then_some((IVec2::ZERO, Color::WHITE))
    }
}

/// A single vignette for all damage events, so that it fades regardless of how many overlap.
#[derive(Resource, Default, Deref)]
pub struct DamageVignette {
    /// A white vignette, tinted as it is shown.
    #[deref]
    canvas: Canvas,
    /// Intensity of the red tint, from 0 to 1.
    pub damage_intensity: f32,
    /// Source position of each recent hit, and its intensity, which decays from 1 to 0.
    pub damage_sources: Vec<(Vec2, f32)>,
    /// Intensity of the gold tint after a pickup.
    pickup_intensity: f32,
    flash_scale: f32,
}

impl Layer for DamageVignette {
    fn get_position_and_tint(&self) -> Option<(IVec2, Color)> {
        let (tint, amount) = if self.damage_intensity > self.pickup_intensity {
            (DAMAGE_TINT, self.damage_intensity)
        } else {
            (PICKUP_TINT, self.pickup_intensity)
        };
        let [r, g, b] = tint.fractions().to_array();
        (amount * self.flash_scale > 0.0)
            .then(|| (IVec2::ZERO, Color::srgba(r, g, b, amount * self.flash_scale)))
    }
}

fn redraw_effect_layers(
    mut scanline_layer: ResMut<Scanlines>,
    mut damage_vignette: ResMut<DamageVignette>,
    layout: Res<Layout>,
    settings: Res<Settings>,
) {
    let size = layout.hud;
    let build_layer = |grey: u8, opacity: &dyn Fn(f32, u32) -> f32| {
        let mut canvas = Canvas::new(size);
        for (index, pixel) in (0..).zip(canvas.pixels_mut()) {
            let position = UVec2::new(index % size.x, index / size.x);
            let squared_radius =
                ((position.as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0).length_squared() / 2.0;
            *pixel = u32::from_ne_bytes([
                grey,
                grey,
                grey,
                (opacity(squared_radius, position.y) * 255.0) as u8,
            ]);
        }
        canvas
    };
    let (scanlines, vignette) = (*settings.scanlines, *settings.vignette);
    scanline_layer.is_enabled = scanlines + vignette > 0.0;
    if scanline_layer.is_enabled {
        let transmittance = |squared_radius: f32, y: u32| {
            (1.0 - vignette * squared_radius * 0.95) * (1.0 - scanlines * 0.7 * (y % 2) as f32)
        };
        scanline_layer.canvas =
            build_layer(0, &|squared_radius, y| 1.0 - transmittance(squared_radius, y));
    }
    damage_vignette.flash_scale = *settings.flashes;
    if damage_vignette.size() != size.as_ivec2() {
        damage_vignette.canvas = build_layer(255, &|squared_radius, _| {
            (squared_radius * squared_radius * 1.6 + 0.015).min(0.85)
        });
    }
}

fn update_damage_vignette(
    mut damage_vignette: ResMut<DamageVignette>,
    (mut hurt_events, mut pickups): (EventReader<Hurt>, EventReader<PickedUp>),
    player: Query<(), With<Player>>,
    outcome: Res<Outcome>,
) {
    // The canvas is unchanged, so no GPU upload is needed.
    let damage_vignette = damage_vignette.bypass_change_detection();
    let fade_per_tick = 1.0 / (FADE_SECONDS * TICK_RATE as f32);
    damage_vignette.damage_intensity = (damage_vignette.damage_intensity - fade_per_tick)
        .max(if *outcome == Outcome::Died { 0.7 } else { 0.0 });
    damage_vignette.pickup_intensity = if pickups.read().count() > 0 {
        0.16
    } else {
        (damage_vignette.pickup_intensity - fade_per_tick * 0.7).max(0.0)
    };
    damage_vignette.damage_sources.retain_mut(|(_, intensity)| {
        *intensity -= fade_per_tick;
        *intensity > 0.0
    });
    for hurt in hurt_events.read().filter(|hurt| player.contains(hurt.target)) {
        damage_vignette.damage_intensity =
            (damage_vignette.damage_intensity + 0.3 + hurt.amount as f32 / 50.0).min(1.0);
        damage_vignette.damage_sources.truncate(7);
        damage_vignette.damage_sources.insert(0, (hurt.from, 1.0));
    }
}

fn reset_damage_vignette(mut damage_vignette: ResMut<DamageVignette>) {
    (
        damage_vignette.damage_intensity,
        damage_vignette.pickup_intensity,
        damage_vignette.damage_sources,
    ) = default();
}
