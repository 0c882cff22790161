//! Describes what killed the player, for the death screen.

use bevy::prelude::*;

use super::AfterTick;
use crate::sim::{Boss, DamageCause, DamageSource, Hurt, Id, Kind, Outcome, Player, Pose, Stage};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<DeathCause>().add_systems(AfterTick, record_death_cause);
}

/// The cause of the last death.
#[derive(Resource, Default)]
pub struct DeathCause {
    description: Option<String>,
    /// The [`Stage`] generation that `description` belongs to.
    stage_generation: u64,
}

impl DeathCause {
    /// Returns a sentence such as "Killed by a guard.", if the player died in `stage` of a known
    /// cause.
    pub fn get_description(&self, stage: &Stage) -> Option<&str> {
        self.description.as_deref().filter(|_| self.stage_generation == stage.get_generation())
    }
}

fn record_death_cause(
    mut death_cause: ResMut<DeathCause>,
    (hurt_events, sources): (Res<Events<Hurt>>, Res<Events<DamageSource>>),
    player: Query<(Entity, &Id), With<Player>>,
    actors: Query<(&Id, &Kind, &Pose, Option<&Boss>), Without<Player>>,
    (stage, outcome): (Res<Stage>, Res<Outcome>),
) {
    let (Outcome::Died, Ok((player, &player_id))) = (*outcome, player.get_single()) else { return };
    // A dead player takes no damage, so the last hit is the fatal one.
    let hits = hurt_events.iter_current_update_events().filter(|hurt| hurt.target == player);
    let Some(&Hurt { from, .. }) = hits.last() else { return };
    let find_name = |id: Id| {
        let (_, kind, _, boss) = actors.iter().find(|row| *row.0 == id)?;
        Some(boss.map_or_else(|| format_name(kind), |boss| boss.title.clone()))
    };
    let source = sources.iter_current_update_events().filter(|it| it.position == from).last();
    let description = match source.map(|source| &source.cause) {
        Some(&DamageCause::Attack(id)) => find_name(id).map(|name| format!("Killed by {name}.")),
        Some(&DamageCause::Explosion(id)) => {
            find_name(id).map(|name| format!("Blown up by {name}."))
        }
        Some(DamageCause::Projectile { kind, owner }) if *owner == Some(player_id) => {
            Some(format!("Killed by your own {}.", to_words(kind)))
        }
        Some(DamageCause::Projectile { kind, owner }) => Some(match owner.and_then(find_name) {
            Some(owner_name) => format!("Killed by {owner_name}'s {}.", to_words(kind)),
            None => format!("Killed by {}.", format_name(kind)),
        }),
        Some(DamageCause::Floor) => Some("Killed by the floor that you stood on.".into()),
        Some(DamageCause::Crusher) => Some("Crushed between floor and ceiling.".into()),
        // A plugin's `Damage` has no source. It is attributed to the only actor at its position.
        None => {
            let mut candidates = actors.iter().filter(|row| row.2.position == from);
            let actor = candidates.next().filter(|_| candidates.next().is_none());
            actor.map(|row| format!("Killed by {}.", format_name(row.1)))
        }
    };
    *death_cause = DeathCause { description, stage_generation: stage.get_generation() };
}

fn to_words(actor_name: &str) -> String {
    actor_name.replace(['_', '-'], " ")
}

/// Returns `actor_name` as words with an indefinite article, which a plural omits.
fn format_name(actor_name: &str) -> String {
    let words = to_words(actor_name);
    let is_plural =
        words.ends_with('s') && !["ss", "us", "is"].iter().any(|it| words.ends_with(it));
    match words.to_lowercase().starts_with(['a', 'e', 'i', 'o', 'u']) {
        _ if is_plural => words,
        true => format!("an {words}"),
        false => format!("a {words}"),
    }
}

#[test]
fn format_name_selects_article() {
    assert_eq!(
        ["powder_keg", "ogre", "spikes", "colossus"].map(format_name),
        ["a powder keg", "an ogre", "spikes", "a colossus"]
    );
}
