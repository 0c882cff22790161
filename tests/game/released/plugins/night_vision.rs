//! A pickup with an input action, a HUD element and a render pass: an owl's eye, opened with N.
//!
//! `cargo run --release --example night_vision -- play oubliette`

use std::process::ExitCode;

use bevy::prelude::*;
use raykeep::{
    Game,
    colour::Rgb,
    content::{Part, units::Seconds},
    hud::{HudSet, Overlay, style},
    sim::{Controls, Phase, SimApp},
    view::{Compose, Film, Lens, Retouch},
};
use serde::{Deserialize, Serialize};

const ACTION: &str = "night_vision";

const OWLS_EYE: &str = r##"
sprite = { model = "potion", bright = true }
light = { colour = "#60ff80", radius = 2 }

[pickup]
grants = { night_vision = { lasts = 20 } }
message = "An owl's eye. Press {night_vision} to see in the dark"
"##;

const LEVEL: &str = r##"
name = "The Oubliette"
ambient = "#101018"
map = '''
888888888888
8......n.b.8
8>.o.8.....8
8....8..n.X8
888888888888
'''
[legend]
o = { actor = "owls_eye" }
"##;

fn main() -> ExitCode {
    game().run()
}

fn game() -> Game {
    Game::new()
        .with_plugin(plugin)
        .with_file("assets/actors/owls_eye.toml", OWLS_EYE)
        .with_file("levels/oubliette.toml", LEVEL)
}

fn plugin(app: &mut App) {
    app.register_part::<NightVision>().register_action(ACTION, KeyCode::KeyN);
    app.add_rules(Phase::Steer, switch_and_drain);
    app.add_systems(Compose, brighten.run_if(is_on));
    app.add_systems(Retouch, turn_green.run_if(is_on));
    app.add_systems(Update, draw_gauge.in_set(HudSet::Extras));
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NightVision {
    lasts: Seconds,
    is_on: bool,
    ticks_used: u32,
}

impl Part for NightVision {
    const NAME: &'static str = "night_vision";
}

fn switch_and_drain(mut eyes: Query<&mut NightVision>, controls: Controls) {
    for mut eye in &mut eyes {
        eye.is_on = eye.is_on != controls.pressed(ACTION) && eye.ticks_used < eye.lasts.ticks();
        eye.ticks_used += u32::from(eye.is_on);
    }
}

fn is_on(eyes: Query<&NightVision>) -> bool {
    eyes.iter().any(|eye| eye.is_on)
}

fn brighten(mut lens: ResMut<Lens>) {
    lens.atmosphere.ambient = Rgb::WHITE;
}

fn turn_green(mut film: ResMut<Film>) {
    film.frame().per_pixel(|_, pixel| {
        let glow = pixel.r.max(pixel.g).max(pixel.b);
        [glow / 4, glow.saturating_add(glow / 2), glow / 3, 255]
    });
}

fn draw_gauge(mut overlay: ResMut<Overlay>, eyes: Query<&NightVision>) {
    for eye in &eyes {
        let corner = IVec2::new(4, overlay.size().y - 50);
        let left = 1.0 - eye.ticks_used as f32 / eye.lasts.ticks() as f32;
        style::plate(&mut overlay, corner, IVec2::new(60, 12));
        overlay.fill(corner + 4, IVec2::new((52.0 * left) as i32, 4), Rgb::hex(0x60ff80));
    }
}

#[cfg(test)]
mod tests {
    use raykeep::testing::Scene;

    use super::*;

    fn sees_green(scene: &mut Scene) -> bool {
        let [red, green, ..] = scene.picture(160, 100).get_pixel(80, 95).0;
        green > 100 && red < 60
    }

    #[test]
    fn the_eye_works_once_it_is_found_and_until_it_is_spent() {
        let mut scene = Scene::in_game(&game(), LEVEL);
        assert!(!sees_green(scene.act(ACTION)));
        assert!(!sees_green(scene.walk(0.7).face(180.0)));
        assert!(sees_green(scene.act(ACTION).wait(19.0)));
        assert!(!sees_green(scene.wait(2.0)));
    }
}
