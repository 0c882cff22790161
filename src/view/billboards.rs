//! Builds a frame's billboards and lights from actors and particles.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

use super::{
    Moment, baking::StageModels, culling::CullingList, height_history::HeightHistory,
    particles::Particles, pose_history::PoseHistory,
};
use crate::{
    colour::Rgb,
    grid::Angle,
    raycast::{Billboard, Light, PendingFrame, Projection},
    sim::{
        Activity, Arsenal, Dead, Doing, Elevation, Glow, Handling, Id, Look, Player, Pose, Stage,
    },
    store::Settings,
};

const FLASH_COLOUR: Rgb = Rgb::hex(0xffc070);
/// Maximum height of an effect as a fraction of the view height, so that a close one does not cover
/// the view.
const MAX_EFFECT_HEIGHT_FRACTION: f32 = 0.6;
/// Duration of the tint on a damaged actor, in seconds.
const HIT_FLASH_SECONDS: f32 = 0.12;
/// Flicker updates per second. A flame's light is constant between updates.
const FLICKER_RATE: f32 = 10.0;
/// Height of a glow above the bottom of its actor's sprite, in cells.
pub(crate) const GLOW_HEIGHT: f32 = 0.5;

#[derive(QueryData)]
struct ActorPlacement {
    id: &'static Id,
    pose: &'static Pose,
    pose_history: Option<&'static PoseHistory>,
    elevation: Option<&'static Elevation>,
    height_history: Option<&'static HeightHistory>,
}

impl ActorPlacementItem<'_> {
    /// Returns the pose and the height at `fraction` of the way from the previous tick.
    fn interpolate_placement(&self, fraction: f32) -> (Pose, f32) {
        (
            PoseHistory::interpolate_pose(self.pose_history, self.pose, fraction),
            HeightHistory::interpolate_height(self.height_history, self.elevation, fraction),
        )
    }
}

/// Read access to all sources of billboards and lights.
#[derive(SystemParam)]
pub(super) struct Renderables<'w, 's> {
    culling_list: Res<'w, CullingList>,
    sprites: Query<'w, 's, (ActorPlacement, &'static Look, &'static Activity, Has<Dead>)>,
    lights: Query<'w, 's, (ActorPlacement, &'static Glow, Option<&'static Look>)>,
    player: Query<'w, 's, Entity, With<Player>>,
    arsenal: Query<'w, 's, &'static Arsenal, With<Player>>,
    particles: Res<'w, Particles>,
    stage: Res<'w, Stage>,
    models: Res<'w, StageModels>,
    moment: Res<'w, Moment>,
    settings: Res<'w, Settings>,
}

impl Renderables<'_, '_> {
    pub fn collect_visible(
        &self,
        pending_frame: &PendingFrame,
    ) -> (Vec<Billboard<'_>>, Vec<Light>) {
        let &Projection { position: camera_position, eye_height, .. } =
            pending_frame.get_projection();
        let visible_entities: Vec<Entity> = self.culling_list.iter_visible(pending_frame).collect();
        let (mut billboards, mut lights) = (
            self.build_actor_billboards(&visible_entities, pending_frame),
            self.build_actor_lights(&visible_entities),
        );
        for particle in &self.particles.active {
            let (age, effect) = (self.moment.since(particle.spawn_tick), &particle.effect);
            let Some(animation) = particle.figure.nearest("idle") else { continue };
            let scale = particle
                .figure
                .span
                .min(camera_position.distance(effect.position) * MAX_EFFECT_HEIGHT_FRACTION);
            billboards.push(Billboard {
                scale,
                elevation: effect.height - scale / 2.0,
                full_bright: true,
                ..Billboard::new(
                    effect.position,
                    animation.get_sprite(animation.get_frame_index(age), 0),
                )
            });
            let intensity = 1.2 * (1.0 - age / particle.lifetime).max(0.0);
            lights.extend(self.build_flash_light(
                effect.position.extend(effect.height),
                effect.glow,
                intensity,
            ));
        }
        if let Ok(arsenal) = self.arsenal.get_single()
            && let Some(weapon) = self.stage.content.weapons.get(&arsenal.held)
            && arsenal.handling == Handling::Firing
            && self.moment.since(arsenal.since) < *weapon.flash
        {
            lights.extend(self.build_flash_light(camera_position.extend(eye_height), 7.0, 0.5));
        }
        (billboards, lights)
    }

    fn build_flash_light(&self, position: Vec3, radius: f32, intensity: f32) -> Option<Light> {
        let intensity = intensity * *self.settings.flashes;
        (radius * intensity > 0.0).then_some(Light {
            position: position.truncate(),
            height: position.z,
            colour: FLASH_COLOUR,
            radius,
            intensity,
        })
    }

    fn build_actor_billboards(
        &self,
        visible_entities: &[Entity],
        pending_frame: &PendingFrame,
    ) -> Vec<Billboard<'_>> {
        let projection = pending_frame.get_projection();
        let mut billboards = Vec::with_capacity(visible_entities.len());
        for (actor, look, activity, is_dead) in self.sprites.iter_many(visible_entities) {
            let Some(figure) = (self.models.get_figure(&look.model))
                .or_else(|| self.stage.level.find_figure(&look.model, &self.stage.content))
            else {
                continue;
            };
            let name = activity.doing.animation();
            // A dead actor with no death animation is hidden instead of using a fallback animation.
            let animation = if is_dead { figure.animation(name) } else { figure.nearest(name) };
            let Some(animation) = animation else { continue };

            let mut age = self.moment.since(activity.since);
            if activity.doing == Doing::Idle && animation.looped {
                // Offsets the phase by ID, so that adjacent flames are not synchronised.
                age += (actor.id.0 % 16) as f32 * 0.37;
            }
            let (pose, height) = actor.interpolate_placement(self.moment.fraction);
            let relative_angle = Angle::of(projection.position - pose.position).turn_to(pose.angle);
            let sprite = animation.get_sprite(
                animation.get_frame_index(age),
                animation.get_view_index(Angle(relative_angle as u16)),
            );
            let hit_flash = actor
                .pose_history
                .and_then(|pose_history| pose_history.last_hurt_tick)
                .map(|tick| 1.0 - self.moment.since(tick) / HIT_FLASH_SECONDS);
            billboards.push(Billboard {
                position: pose.position,
                sprite,
                scale: figure.span * *look.scale,
                elevation: height + *look.lift,
                full_bright: look.bright && activity.doing != Doing::Die,
                tint: hit_flash.filter(|&remaining| remaining > 0.0).map(|remaining| {
                    (Rgb::hex(0xffe8d0), remaining * 0.5 * *self.settings.flashes)
                }),
            });
        }
        billboards
    }

    fn build_actor_lights(&self, visible_entities: &[Entity]) -> Vec<Light> {
        let flicker_step = (self.moment.seconds * FLICKER_RATE) as u32;
        let build_light = |(actor, glow, look): (ActorPlacementItem, &Glow, Option<&Look>)| {
            let (pose, height) = actor.interpolate_placement(self.moment.fraction);
            let flicker_noise = (flicker_step
                .wrapping_add(actor.id.0.wrapping_mul(7919))
                .wrapping_pow(2)
                .wrapping_mul(0x9e37_79b9)
                >> 24) as f32
                / 255.0;
            Light {
                position: pose.position,
                height: height + look.map_or(0.0, |look| *look.lift) + GLOW_HEIGHT,
                colour: glow.colour,
                radius: *glow.radius,
                intensity: *glow.intensity
                    * (1.0 - *glow.flicker * *self.settings.flashes * flicker_noise),
            }
        };
        self.lights
            .iter_many(visible_entities.iter().copied().chain(&self.player))
            .map(build_light)
            .collect()
    }
}
