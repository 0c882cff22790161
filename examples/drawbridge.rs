//! A trigger event, `ring`, and two actions, `drawbridge` and `heal`. Levels name them like the
//! built-in ones, and the checker follows what they declare.
//!
//! `cargo run --release --example drawbridge -- play moat`

use std::{collections::BTreeMap, process::ExitCode};

use bevy::prelude::*;
use raykeep::{
    content::{Condition, PlaneMove, units::Height},
    prelude::*,
};
use serde::{Deserialize, Serialize};

const LEVEL: &str = r##"
name = "The Moat"
intro = "Ring three times."
floor = "flagstones"
ceiling = "sky"
ceiling_height = 2
side = "stone"
map = '''
11111111
1B>==TX1
11111111
'''

[legend]
B = { wall = "target", tag = "bell" }
"=" = { floor = "lift", floor_height = -0.25, tag = "bridge" }
T = { door = "door_wood", opens = "trigger", tag = "gate", ceiling_height = 2 }

[[triggers]]
when = { ring = { tag = "bell", times = 3 } }
actions = [{ drawbridge = { deck = "bridge", to = 0, gate = "gate" } }, { heal = 25 }]
"##;

fn main() -> ExitCode {
    build_game().run()
}

fn build_game() -> Game {
    Game::new().with_plugin(plugin).with_file("levels/moat.toml", LEVEL)
}

fn plugin(app: &mut App) {
    app.register_resource::<UseCounts>("use_counts").add_rules(Phase::Steer, count_uses);
    app.register_trigger_event::<Ring>();
    app.register_trigger_action::<Drawbridge>().register_trigger_action::<Heal>();
}

/// The number of times that the player has used each cell.
#[derive(Resource, Default, Serialize, Deserialize)]
struct UseCounts(BTreeMap<Cell, u32>);

fn count_uses(mut uses: EventReader<Used>, mut counts: ResMut<UseCounts>) {
    uses.read().for_each(|used| *counts.0.entry(used.cell).or_default() += 1);
}

/// Fires when the player has used a tagged wall `times` times.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ring {
    tag: String,
    times: Count,
}

impl TriggerEvent for Ring {
    const NAME: &'static str = "ring";

    /// A player who can use the wall once can use it again, so the checker's proof holds.
    fn get_condition(&self) -> Condition {
        Condition::Use(self.tag.clone())
    }

    fn is_active(&self, world: &World, is_condition_met: bool) -> bool {
        let script = &world.resource::<raykeep::sim::Stage>().level.script;
        let counts = &world.resource::<UseCounts>().0;
        let cells = script.get_targets(&self.tag).cells.iter();
        is_condition_met && cells.filter_map(|cell| counts.get(cell)).sum::<u32>() >= *self.times
    }
}

/// Moves a bridge into position, then opens the gate behind it. It only declares consequences.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Drawbridge {
    deck: String,
    to: Height,
    gate: String,
}

impl TriggerAction for Drawbridge {
    const NAME: &'static str = "drawbridge";

    fn list_consequences(&self) -> Vec<Consequence> {
        vec![
            Consequence::MoveFloor(PlaneMove::new(&self.deck, self.to)),
            Consequence::Wait(raykeep::diagnostic::InRange(1.0)),
            Consequence::OpenDoors(self.gate.clone()),
        ]
    }
}

/// Restores the player's health. It does not affect routes, so it declares no consequences.
#[derive(Deserialize)]
struct Heal(Points);

impl TriggerAction for Heal {
    const NAME: &'static str = "heal";

    fn run_action(&self, world: &mut World) {
        world.query_filtered::<&mut Health, With<Player>>().single_mut(world).heal(*self.0);
    }
}

#[cfg(test)]
mod tests {
    use raykeep::{sim::Setup, testing::Scene};

    use super::*;

    fn ring_and_walk(ring_count: u32) -> Scene {
        let mut scene = Scene::in_game(&build_game(), LEVEL);
        scene.get::<Health>("player").unwrap().lost = 40;
        scene.face(180.0);
        for _ in 0..ring_count {
            scene = scene.interact().reloaded();
        }
        scene.face(0.0).walk(4.0);
        scene
    }

    #[test]
    fn third_ring_opens_gate_and_heals() {
        for (ring_count, outcome, lost) in [(2, Outcome::Playing, 40), (3, Outcome::Exited, 15)] {
            let mut scene = ring_and_walk(ring_count);
            assert_eq!(*scene.resource::<Outcome>(), outcome);
            assert_eq!(scene.get::<Health>("player").unwrap().lost, lost);
        }
    }

    #[test]
    fn loader_validates_declared_tags() {
        let content = Scene::in_game(&build_game(), LEVEL).setup().content;
        let level = LEVEL.replace("gate = \"gate\"", "gate = \"gaet\"");
        let errors = Setup::parse(content, &level).err().unwrap().to_string();
        assert!(errors.contains("unknown tag `gaet`"), "{errors}");
    }
}
