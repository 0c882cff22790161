//! The first-person weapon sprite, with its bob, recoil, lunge and reload motion.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::{FullMap, HudSet, layers::Layer};
use crate::{
    art::canvas::Canvas,
    content::Motion,
    sim::{Activity, Arsenal, Doing, Handling, Player, Stage},
    store::Settings,
    view::{Film, Layout, Moment, Sway},
};

/// Image rows kept below the screen edge, so that the weapon can rise without exposing its bottom
/// edge.
const OFFSCREEN_ROWS: f32 = 12.0;
/// Amplitude of the walking bob, in HUD pixels.
const BOB_AMPLITUDE: Vec2 = Vec2::new(7.0, 5.0);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<HeldWeapon>().add_systems(Update, update_held_weapon.in_set(HudSet::Clear));
}

/// The HUD layer that shows the equipped weapon.
#[derive(Resource, Default, Deref)]
pub struct HeldWeapon {
    #[deref]
    canvas: Canvas,
    /// Top-left corner in HUD pixels, or `None` if no weapon is visible.
    pub corner: Option<IVec2>,
    /// Current animation name and frame index.
    pub frame: (&'static str, u32),
    model: String,
    light: Vec3,
}

impl Layer for HeldWeapon {
    fn get_position_and_tint(&self) -> Option<(IVec2, Color)> {
        Some((self.corner?, Color::srgb(self.light.x, self.light.y, self.light.z)))
    }
}

fn update_held_weapon(
    mut held_weapon: ResMut<HeldWeapon>,
    player: Query<(&Arsenal, &Activity), With<Player>>,
    (stage, moment, sway, layout): (Option<Res<Stage>>, Res<Moment>, Res<Sway>, Res<Layout>),
    (settings, full_map, film): (Res<Settings>, Res<FullMap>, Res<Film>),
) {
    // Only a new image triggers change detection, because only that needs a GPU upload.
    held_weapon.bypass_change_detection().corner = None;
    let (Some(stage), Ok((arsenal, activity))) =
        (stage.filter(|_| !full_map.0), player.get_single())
    else {
        return;
    };
    let Some(weapon) = stage.content.weapons.get(&arsenal.held) else { return };
    let Some(figure) = stage.content.models.get(&weapon.model) else { return };

    let age = moment.since(arsenal.since);
    let progress = (age / (arsenal.until.seconds() - arsenal.since.seconds()).max(0.01)).min(1.0);
    let is_firing = arsenal.handling == Handling::Firing;
    let is_flashing = is_firing && age < *weapon.flash && *settings.flashes > 0.0;
    let animation_name = match is_firing {
        true if is_flashing && figure.animation("flash").is_some() => "flash",
        true => "attack",
        false => "idle",
    };
    let Some(animation) = figure.nearest(animation_name) else { return };
    let frame = animation.get_frame_index(if is_firing {
        progress * 0.999 * animation.get_duration_seconds()
    } else {
        moment.seconds
    });
    if stage.is_changed()
        || (animation_name, frame) != held_weapon.frame
        || weapon.model != held_weapon.model
    {
        let image = animation.get_front_image(frame);
        held_weapon.canvas = Canvas::new(image.dimensions().into());
        held_weapon.canvas.image(IVec2::ZERO, image);
        (held_weapon.frame, held_weapon.model) = ((animation_name, frame), weapon.model.clone());
    }

    let size = held_weapon.size().as_vec2();
    let motion_offset = match (arsenal.handling, weapon.motion) {
        _ if activity.doing == Doing::Die => {
            Vec2::Y * size.y * (moment.since(activity.since) * 2.0).min(1.0)
        }
        (Handling::Ready, _) => Vec2::ZERO,
        (Handling::Firing, Motion::Kick) => Vec2::new(1.5, 7.0) * (1.0 - progress).powi(3),
        (Handling::Firing, Motion::Lunge) => {
            Vec2::new(-8.0, -OFFSCREEN_ROWS) * (progress.sqrt() * PI).sin()
        }
        (Handling::Reloading, _) => {
            Vec2::new(10.0, size.y * 0.5) * ((progress * PI).sin() * 1.6).min(1.0)
        }
        (Handling::Drawing, _) => Vec2::Y * size.y * 0.8 * (1.0 - progress).powi(2),
    };
    let hud_size = layout.hud.as_vec2();
    let rest_position =
        Vec2::new((hud_size.x - size.x) / 2.0, hud_size.y - size.y + OFFSCREEN_ROWS);
    let held_weapon = held_weapon.bypass_change_detection();
    held_weapon.corner =
        Some((rest_position + motion_offset + **sway * BOB_AMPLITUDE).round().as_ivec2());
    held_weapon.light = if is_flashing {
        Vec3::ONE
    } else {
        film.renderer.get_camera_light().clamp(Vec3::splat(0.55), Vec3::ONE)
    };
}
