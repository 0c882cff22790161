//! The first plugin of `docs/plugins.md`.

use bevy::prelude::*;
use raykeep::{
    Game,
    content::{Part, units::Points},
    sim::{Damage, Phase, Player, Pose, SimApp, SteppedOn},
};
use serde::{Deserialize, Serialize};

const LEVEL: &str = r#"
map = '''
1111111
1>.*.X1
1111111
'''
[legend]
"*" = { actor = "bones", with = { spikes = { damage = 25 } } }
"#;

fn main() -> std::process::ExitCode {
    game().run()
}

fn game() -> Game {
    Game::new().with_plugin(plugin).with_file("levels/trap.toml", LEVEL)
}

fn plugin(app: &mut App) {
    app.register_part::<Spikes>().add_rules(Phase::Touch, prick);
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Spikes {
    damage: Points,
}

impl Part for Spikes {
    const NAME: &'static str = "spikes";
}

fn prick(
    mut steps: EventReader<SteppedOn>,
    traps: Query<(&Spikes, &Pose)>,
    player: Query<Entity, With<Player>>,
    mut damage: EventWriter<Damage>,
) {
    for (spikes, pose) in traps.iter_many(steps.read().map(|step| step.0)) {
        let (target, from) = (player.single(), pose.position);
        damage.send(Damage { target, amount: *spikes.damage, from, at: None });
    }
}

#[test]
fn spikes_hurt() {
    let mut scene = raykeep::testing::Scene::in_game(&game(), LEVEL);
    assert_eq!(scene.walk(1.0).get::<raykeep::sim::Health>("player").unwrap().lost, 25);
}
