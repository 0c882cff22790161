//! A trigger: a pad that teleports the player on contact. The checker and the bot include it in
//! their routes.
//!
//! `cargo run --release --example teleporter -- play two_towers`

use std::process::ExitCode;

use bevy::prelude::*;
use raykeep::prelude::*;
use serde::{Deserialize, Serialize};

const PAD: &str = r##"
sprite = { model = "portal", scale = 0.6, bright = true }
light = { colour = "#b070ff", radius = 3 }
"##;

const LEVEL: &str = r##"
name = "Two Towers"
floor = "flagstones"
map = '''
11611  22222
1...1  2...2
1>.t1  2..X2
1...1  2...2
11611  22222
'''
[legend]
t = { actor = "pad", with = { teleport = { to = [8, 2] } } }
"##;

fn main() -> ExitCode {
    build_game().run()
}

fn build_game() -> Game {
    Game::new()
        .with_plugin(plugin)
        .with_file("assets/actors/pad.toml", PAD)
        .with_file("levels/two_towers.toml", LEVEL)
}

fn plugin(app: &mut App) {
    app.register_part::<Teleport>().add_rules(Phase::Touch, teleport_player);
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Teleport {
    to: Cell,
}

impl Part for Teleport {
    const NAME: &'static str = "teleport";

    fn leads_to(&self) -> Option<Cell> {
        Some(self.to)
    }
}

fn teleport_player(
    mut steps: EventReader<SteppedOn>,
    pads: Query<&Teleport>,
    mut player: Query<(&mut Pose, &Body), With<Player>>,
    map: Res<Map>,
    (mut sounds, mut effects): (EventWriter<Sound>, EventWriter<Effect>),
) {
    let (mut pose, body) = player.single_mut();
    for pad in pads.iter_many(steps.read().map(|step| step.0)) {
        pose.position = pad.to.centre();
        // The target cell may be a wall, so move to the nearest valid position.
        pose.position = map.nearest_fit(body.square(&pose));
        sounds.send(Sound::here("secret"));
        effects.send(Effect { glow: 4.0, ..Effect::at("glint", pose.position) });
    }
}

#[cfg(test)]
mod tests {
    use raykeep::testing::Scene;

    use super::*;

    #[test]
    fn teleport_pad_moves_player_to_target_cell() {
        let mut scene = Scene::in_game(&build_game(), LEVEL);
        assert_eq!(scene.walk(0.6).pose().cell(), Cell::new(8, 2));
        assert_eq!(*scene.walk(1.0).resource::<Outcome>(), Outcome::Exited);
    }
}
