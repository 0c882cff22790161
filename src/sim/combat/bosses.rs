//! Bosses: enemies with a title, music and phases.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    content::{Actor, Mention, Part, Parts, units::Fraction},
    sim::{Health, Id, Message, Phase, Senses, SimApp, Sound, Stage, Summon, in_order},
};

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Boss>().add_tick_event::<BossPhaseStarted>();
    app.add_rules(Phase::Aftermath, advance_boss_phases);
}

/// While the actor is alert and alive, the HUD shows its title and health, and its music plays.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boss {
    /// The name shown above the health bar.
    pub title: String,
    /// The sound that loops in place of the level's music.
    #[serde(default)]
    pub music: Option<String>,
    /// The changes that it goes through, in order.
    #[serde(default)]
    pub phases: Vec<BossPhase>,
    /// The number of `phases` that have started.
    #[serde(default)]
    pub started_phases: usize,
}

/// A change to a [`Boss`] as it loses health.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BossPhase {
    /// The health fraction below which the phase starts.
    pub below: Fraction,
    /// Overrides that are merged into the actor's components.
    #[serde(default)]
    pub with: Parts,
    /// The HUD message shown as the phase starts.
    #[serde(default)]
    pub message: Option<String>,
    /// The sound played as the phase starts.
    #[serde(default)]
    pub sound: Option<String>,
}

impl Part for Boss {
    const NAME: &'static str = "raykeep:boss";

    fn mentions(&self) -> Vec<Mention<'_>> {
        let sounds = self.phases.iter().flat_map(|phase| &phase.sound).chain(&self.music);
        let overrides = self.phases.iter().map(|phase| Mention::Parts(&phase.with));
        sounds.map(|name| Mention::Sound(name)).chain(overrides).collect()
    }
}

/// Sent when a [`Boss`] starts a phase.
#[derive(Event, Clone, Copy, Debug)]
pub struct BossPhaseStarted {
    /// The boss's entity.
    pub boss: Entity,
    /// The index in [`Boss::phases`].
    pub phase_index: usize,
}

type BossData = (&'static Id, &'static Boss, &'static Health, &'static Senses);

/// System parameter that finds the boss that the player is fighting.
#[derive(SystemParam)]
pub struct ActiveBoss<'w, 's>(Query<'w, 's, BossData>);

impl ActiveBoss<'_, '_> {
    /// Returns the earliest spawned boss that is alert and alive, and its health.
    pub fn find_boss(&self) -> Option<(&Boss, &Health)> {
        let bosses = self.0.iter().filter(|(.., senses)| senses.alert);
        bosses.min_by_key(|row| row.0).map(|(_, boss, health, _)| (boss, health))
    }
}

fn advance_boss_phases(
    mut commands: Commands,
    mut bosses: Query<(&Id, Entity, &mut Boss, &Health)>,
    stage: Res<Stage>,
    mut phase_starts: EventWriter<BossPhaseStarted>,
    (mut messages, mut sounds): (EventWriter<Message>, EventWriter<Sound>),
) {
    for (_, entity, mut boss, health) in in_order(&mut bosses, |row| row.0) {
        let phase_index = boss.started_phases;
        let phase = boss.phases.get(phase_index).filter(|phase| health.share() < *phase.below);
        let Some(BossPhase { with, message, sound, .. }) = phase.cloned() else { continue };
        boss.started_phases += 1;
        phase_starts.send(BossPhaseStarted { boss: entity, phase_index });
        messages.send_batch(message.map(Message));
        sounds.send_batch(sound.map(Sound::here));
        let content = stage.content.clone();
        commands.entity(entity).add(move |mut boss: EntityWorldMut| {
            Actor::default().modify_entity(&mut boss, &with, &content.vocabulary);
            if let Some(mut summon) = boss.get_mut::<Summon>() {
                summon.reset_cooldown();
            }
        });
    }
}
