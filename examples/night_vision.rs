//! A pickup with an input action, a HUD element and a render pass: night vision, toggled with N.
//!
//! `cargo run --release --example night_vision -- play oubliette`

use std::process::ExitCode;

use bevy::prelude::*;
use raykeep::{hud::style, prelude::*};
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
    build_game().run()
}

fn build_game() -> Game {
    Game::new()
        .with_plugin(plugin)
        .with_file("assets/actors/owls_eye.toml", OWLS_EYE)
        .with_file("levels/oubliette.toml", LEVEL)
}

fn plugin(app: &mut App) {
    app.register_part::<NightVision>().register_action(ACTION, KeyCode::KeyN);
    app.add_rules(Phase::Steer, update_night_vision);
    app.add_systems(Compose, set_full_ambient_light.run_if(is_on));
    app.add_systems(Retouch, apply_green_filter.run_if(is_on));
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

fn update_night_vision(mut night_visions: Query<&mut NightVision>, controls: Controls) {
    for mut night_vision in &mut night_visions {
        night_vision.is_on = night_vision.is_on != controls.pressed(ACTION)
            && night_vision.ticks_used < night_vision.lasts.ticks();
        night_vision.ticks_used += u32::from(night_vision.is_on);
    }
}

fn is_on(night_visions: Query<&NightVision>) -> bool {
    night_visions.iter().any(|night_vision| night_vision.is_on)
}

fn set_full_ambient_light(mut lens: ResMut<Lens>) {
    lens.atmosphere.ambient = Rgb::WHITE;
}

fn apply_green_filter(mut film: ResMut<Film>) {
    film.frame().per_pixel(|_, pixel| {
        let brightness = pixel.r.max(pixel.g).max(pixel.b);
        [brightness / 4, brightness.saturating_add(brightness / 2), brightness / 3, 255]
    });
}

fn draw_gauge(mut overlay: ResMut<Overlay>, night_visions: Query<&NightVision>) {
    for night_vision in &night_visions {
        let corner = IVec2::new(4, overlay.size().y - 50);
        let remaining_fraction =
            1.0 - night_vision.ticks_used as f32 / night_vision.lasts.ticks() as f32;
        style::plate(&mut overlay, corner, IVec2::new(60, 12));
        overlay.fill(
            corner + 4,
            IVec2::new((52.0 * remaining_fraction) as i32, 4),
            Rgb::hex(0x60ff80),
        );
    }
}

#[cfg(test)]
mod tests {
    use raykeep::testing::Scene;

    use super::*;

    fn is_view_green(scene: &mut Scene) -> bool {
        let [red, green, ..] = scene.picture(160, 100).get_pixel(80, 95).0;
        green > 100 && red < 60
    }

    #[test]
    fn night_vision_works_after_pickup_until_duration_expires() {
        let mut scene = Scene::in_game(&build_game(), LEVEL);
        assert!(!is_view_green(scene.act(ACTION)));
        assert!(!is_view_green(scene.walk(0.7).face(180.0)));
        assert!(is_view_green(scene.act(ACTION).wait(19.0)));
        assert!(!is_view_green(scene.wait(2.0)));
    }
}
