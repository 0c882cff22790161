//! Sparks, dust and explosions. They are not simulation state, so they are not saved.

use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::*;
use rand::RngExt;
use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};

use super::{Prepare, baking::StageModels};
use crate::{
    content::Figure,
    grid::Cell,
    session::AfterTick,
    sim::{Effect, Map, Stage, Tick},
};

/// Maximum number of particles. Beyond it, the oldest are removed.
const MAX_PARTICLES: usize = 256;

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(Particles {
        active: VecDeque::new(),
        cosmetic_rng: ChaCha8Rng::seed_from_u64(0),
    });
    app.add_systems(AfterTick, emit_particles)
        .add_systems(Prepare, clear_particles.run_if(resource_changed::<Stage>));
}

#[derive(Resource)]
pub(super) struct Particles {
    pub active: VecDeque<Particle>,
    /// Separate from the simulation's RNG, so that visual effects never affect gameplay.
    cosmetic_rng: ChaCha8Rng,
}

pub(super) struct Particle {
    pub figure: Arc<Figure>,
    /// Its `height` is absolute.
    pub effect: Effect,
    pub spawn_tick: Tick,
    /// Lifetime in seconds.
    pub lifetime: f32,
}

fn emit_particles(
    particles: ResMut<Particles>,
    mut effects: EventReader<Effect>,
    (stage, models, map): (Res<Stage>, Res<StageModels>, Res<Map>),
    now: Res<Tick>,
) {
    let Particles { active, cosmetic_rng } = particles.into_inner();
    active.retain(|particle| now.seconds() - particle.spawn_tick.seconds() < particle.lifetime);
    for effect in effects.read() {
        let figure = models.get_figure(&effect.model).or(stage.content.models.get(&effect.model));
        let Some(figure) = figure.cloned() else { continue };
        let lifetime =
            figure.nearest("idle").map_or(0.0, |animation| animation.get_duration_seconds());
        let height = map.get_floor_height(Cell::at(effect.position))
            + effect.height
            + cosmetic_rng.random_range(-0.03..0.03);
        active.push_back(Particle {
            figure,
            effect: Effect { height, ..effect.clone() },
            spawn_tick: *now,
            lifetime,
        });
    }
    active.drain(..active.len().saturating_sub(MAX_PARTICLES));
}

fn clear_particles(mut particles: ResMut<Particles>) {
    particles.active.clear();
}
