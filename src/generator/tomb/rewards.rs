//! The three rewards that the shrine of each depth offers.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::{
    content::{Entry, Parts},
    generator::rng::GeneratorRng,
};

/// The score of a reward that states none. With it, the player takes even one that gives nothing.
const DEFAULT_SCORE: i64 = 100;

static REWARDS: LazyLock<RewardFile> = LazyLock::new(|| {
    toml::from_str(include_str!("rewards.toml")).expect("rewards.toml must match `RewardFile`")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RewardFile {
    supplies: Vec<Reward>,
    relics: Vec<Reward>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reward {
    text: String,
    actor: String,
    #[serde(default)]
    with: Parts,
}

/// Returns one relic and two supplies, in a random order.
pub(super) fn choose_rewards(
    seed: u64,
    depth: u32,
    rng: &mut GeneratorRng,
) -> Vec<&'static Reward> {
    let RewardFile { supplies, relics } = &*REWARDS;
    // The order depends only on `seed`, so no relic is offered again before all have been.
    let relic = GeneratorRng::new(seed, 0).collect_shuffled(relics)[depth as usize % relics.len()];
    let supplies = rng.collect_shuffled(supplies);
    rng.collect_shuffled([relic, supplies[0], supplies[1]])
}

impl Reward {
    /// Makes `entry` this reward's sign if it is a sign, and otherwise its pickup.
    pub fn apply_to_entry(&self, entry: &mut Entry) {
        if entry.actor.as_deref() == Some("sign") {
            let text = self.text.as_str();
            entry.with = Parts(toml::toml! { sign = { text = text } });
            return;
        }
        (entry.actor, entry.with) = (Some(self.actor.clone()), self.with.clone());
        if let toml::Value::Table(pickup) =
            entry.with.0.entry("pickup").or_insert(toml::Table::new().into())
        {
            pickup.entry("score").or_insert(DEFAULT_SCORE.into());
        }
    }
}
