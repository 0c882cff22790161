//! Frame-by-frame tests of the view and the HUD, without a window.

mod combat;
mod inspector;

use std::{sync::Arc, time::Duration};

use bevy::{
    input::{
        ButtonState,
        gamepad::{GamepadButtonChangedEvent, GamepadEvent},
        keyboard::{Key, KeyboardInput},
    },
    prelude::*,
    time::TimeUpdateStrategy,
};
use std::collections::BTreeSet;

use crate::{
    Game,
    art::canvas::Canvas,
    diagnostic::InRange,
    hud::{
        DamageVignette, FullMap, HeldWeapon, Minimap, Overlay,
        style::{BLOOD, PLAIN},
    },
    session::{Mode, Pilot},
    sim::{self, Cheats, Health, Player, Setup},
    store::{Action, Input, Resolution, Scaling, Settings},
    support::scenes::{create_scene, create_scene_with_legend},
    view::{Film, Layout, Lens},
};

const HALL: &str = "
    11111111111111
    1............1
    1>...........1
    1............1
    11111111111111";

/// The full game, running offscreen at a fixed 60 frames per second.
pub struct OffscreenGame(pub App);

impl OffscreenGame {
    pub fn new(game: &Game, setup: Setup) -> Self {
        let mut app = game.offscreen(Arc::clone(&setup.content));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(16_667)));
        app.update();
        app.world_mut().remove_resource::<Pilot>();
        sim::start_level(app.insert_resource(Mode::Playing).world_mut(), setup);
        app.update();
        Self(app)
    }

    fn from_map(map: &str) -> Self {
        Self::new(&Game::new(), create_scene(map).setup())
    }

    pub fn run_frames(&mut self, frame_count: u32) -> &mut Self {
        (0..frame_count).for_each(|_| self.0.update());
        self
    }

    pub fn send_key(&mut self, key_code: KeyCode, state: ButtonState) -> &mut Self {
        let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
        self.0.world_mut().send_event(KeyboardInput { key_code, logical_key, state, window });
        self
    }

    pub fn tap_key(&mut self, key: KeyCode) -> &mut Self {
        self.send_key(key, ButtonState::Pressed).send_key(key, ButtonState::Released).run_frames(1)
    }

    pub fn get_resource<R: Resource>(&self) -> &R {
        self.0.world().resource()
    }

    fn get_settings_mut(&mut self) -> Mut<'_, Settings> {
        self.0.world_mut().resource_mut()
    }

    /// Runs `frame_count` frames and returns the result of `read` after each.
    fn sample_frames<T>(&mut self, frame_count: u32, read: impl Fn(&Self) -> T) -> Vec<T> {
        (0..frame_count).map(|_| read(self.run_frames(1))).collect()
    }

    fn get_weapon_position(&self) -> IVec2 {
        self.get_resource::<HeldWeapon>().corner.unwrap()
    }
}

fn is_constant<T: PartialEq>(values: &[T]) -> bool {
    values.iter().all(|value| *value == values[0])
}

fn find_red_pixels(canvas: &Canvas) -> Vec<UVec2> {
    let image = canvas.to_image();
    let red = image.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 == BLOOD.rgba());
    red.map(|(x, y, _)| UVec2::new(x, y)).collect()
}

fn measure_brightness(game: &OffscreenGame) -> u64 {
    game.get_resource::<Film>().to_image().iter().map(|&byte| u64::from(byte)).sum()
}

#[test]
fn weapon_and_horizon_bob_only_while_player_moves() {
    let mut game = OffscreenGame::from_map(HALL);
    let read = |game: &OffscreenGame| {
        (game.get_weapon_position(), game.get_resource::<Lens>().camera.horizon)
    };
    assert!(is_constant(&game.sample_frames(30, read)));
    let walking = game.send_key(KeyCode::KeyW, ButtonState::Pressed).sample_frames(30, read);
    assert!(walking.iter().any(|sample| sample.0 != walking[0].0 && sample.1 != walking[0].1));

    game.get_settings_mut().bob = InRange(0.0);
    assert!(is_constant(&game.sample_frames(30, read)));
    game.get_settings_mut().bob = InRange(1.0);
    // Walking into the far wall does not move the player.
    assert!(is_constant(&game.run_frames(180).sample_frames(30, read)));
}

#[test]
fn firing_plays_weapon_motion_and_flash_for_configured_duration() {
    for (key, flash_frames) in [(KeyCode::Digit1, 0), (KeyCode::Digit2, 5), (KeyCode::Digit3, 3)] {
        let mut game = OffscreenGame::from_map(HALL);
        let rest_position = game.tap_key(key).run_frames(30).get_weapon_position();
        game.send_key(KeyCode::Space, ButtonState::Pressed)
            .send_key(KeyCode::Space, ButtonState::Released);
        let samples = game.sample_frames(30, |game| {
            (
                game.get_weapon_position().y - rest_position.y,
                game.get_resource::<HeldWeapon>().frame.0,
            )
        });
        assert_eq!(
            samples.iter().filter(|sample| sample.1 == "flash").count(),
            flash_frames,
            "{key:?}"
        );
        assert_eq!(samples[1].0.signum(), if flash_frames == 0 { -1 } else { 1 }, "{key:?}");
        assert_eq!(game.get_weapon_position(), rest_position);
    }
}

#[test]
fn weapon_lowers_during_reload() {
    let mut game = OffscreenGame::from_map(HALL);
    let rest_position = game.get_weapon_position();
    assert!(
        game.tap_key(KeyCode::Space)
            .run_frames(30)
            .tap_key(KeyCode::KeyR)
            .run_frames(30)
            .get_weapon_position()
            .y
            > rest_position.y + 20
    );
    assert_eq!(game.run_frames(90).get_weapon_position(), rest_position);
}

fn create_dark_game(map: &str) -> OffscreenGame {
    let level = format!("ambient = '#303030'\n{}", crate::support::scenes::build_level(map, ""));
    OffscreenGame::new(&Game::new(), crate::testing::Scene::new(&level).setup())
}

#[test]
fn muzzle_flash_emits_light_unless_flashes_disabled() {
    for flashes in [1.0, 0.0] {
        let mut game = create_dark_game(HALL);
        game.get_settings_mut().flashes = InRange(flashes);
        let before = measure_brightness(game.run_frames(1));
        assert_eq!(
            measure_brightness(game.tap_key(KeyCode::Space)) > before * 21 / 20,
            flashes > 0.0
        );
        assert_eq!(measure_brightness(game.run_frames(60)), before);
    }
}

#[test]
fn close_explosion_covers_less_than_third_of_view() {
    let bolt =
        "e = { actor = 'fireball', facing = 'west', with = { light = false, sprite = false } }";
    let map = "\n111111\n1>..e1\n111111";
    let level = format!("{bolt}\n[player]\nhealth = {{ points = 900 }}");
    let mut game = OffscreenGame::new(&Game::new(), create_scene_with_legend(map, &level).setup());
    (game.get_settings_mut().flashes, game.get_settings_mut().shake) = (InRange(0.0), InRange(0.0));
    let before = game.run_frames(1).get_resource::<Film>().pixels().to_vec();
    let covered = game.sample_frames(120, |game| {
        game.get_resource::<Film>()
            .pixels()
            .iter()
            .zip(&before)
            .filter(|(sample, original)| sample != original)
            .count()
    });
    let max_covered_count = covered.into_iter().max().unwrap();
    assert!(
        (before.len() / 50..before.len() / 3).contains(&max_covered_count),
        "{max_covered_count}"
    );
}

#[test]
fn destroyed_lamp_stops_emitting_light() {
    let mut game = create_dark_game("\n111111\n1>.l.1\n111111");
    // A level shot passes under the lamp, and vertical aim assist finds it.
    game.get_settings_mut().vertical_look = false;
    let lit = measure_brightness(&game);
    assert!(measure_brightness(game.tap_key(KeyCode::Space).run_frames(90)) < lit * 9 / 10);
}

#[test]
fn damage_vignette_fades_after_simultaneous_hits() {
    let gunner = "{ gun = { accuracy = 1, range = 99, damage = 10 }, senses = { alert = true, sees_player = true } }";
    let scene = create_scene_with_legend(
        "\n11111\n1eee1\n1e>e1\n1eee1\n11111",
        &format!("e = {{ actor = 'guard', with = {gunner} }}"),
    );
    let mut game = OffscreenGame::new(&Game::new(), scene.setup());
    let world = game.0.world_mut();
    let mut health = world.query_filtered::<&Health, With<Player>>();
    let first_damage =
        (0..120).map(|_| health.single(game.run_frames(1).0.world()).lost).find(|&lost| lost > 0);
    assert!(first_damage.unwrap() >= 50, "{first_damage:?}");

    game.0.insert_resource(Cheats { frozen: true, ..default() });
    let intensities =
        game.sample_frames(60, |game| game.get_resource::<DamageVignette>().damage_intensity);
    assert!(
        intensities[0] > 0.9 && intensities.is_sorted_by(|a, b| a >= b) && intensities[59] == 0.0,
        "{intensities:?}"
    );
    assert!(game.get_resource::<DamageVignette>().damage_sources.is_empty());
}

#[test]
fn damage_shows_direction_and_shakes_view_if_enabled() {
    for (map, is_right, shake) in [("1>1\n1.1\n1h1", true, 1.0), ("1h1\n1.1\n1>1", false, 0.0)] {
        let mut game = OffscreenGame::from_map(&format!("\n111\n{map}\n111"));
        game.get_settings_mut().shake = InRange(shake);
        (0..300)
            .find(|_| game.run_frames(1).get_resource::<DamageVignette>().damage_intensity > 0.0)
            .unwrap();
        let mut wedge = find_red_pixels(game.get_resource::<Overlay>());
        wedge.retain(|position| (100..200).contains(&position.y));
        assert!(!wedge.is_empty() && wedge.iter().all(|position| (position.x > 240) == is_right));
        let horizons = game.sample_frames(5, |game| game.get_resource::<Lens>().camera.horizon);
        assert_eq!(is_constant(&horizons), shake == 0.0);
    }
}

#[test]
fn minimap_shows_living_enemies_only() {
    let target = "e = { actor = 'guard', with = { senses = false, health = { points = 1 } } }";
    let mut game = OffscreenGame::new(
        &Game::new(),
        create_scene_with_legend("\n1111111\n1>...e1\n1111111", target).setup(),
    );
    let marker_pixels = find_red_pixels(game.run_frames(30).get_resource::<Minimap>());
    assert!(
        !marker_pixels.is_empty()
            && marker_pixels.iter().all(|position| position.x > 55 && position.y.abs_diff(40) < 3)
    );
    assert!(
        find_red_pixels(game.tap_key(KeyCode::Space).run_frames(1).get_resource::<Minimap>())
            .is_empty()
    );
}

#[test]
fn minimap_door_length_follows_door_progress() {
    let mut game = OffscreenGame::from_map("\n11111\n1>U.1\n11111");
    let panel = |game: &OffscreenGame| {
        let image = game.get_resource::<Minimap>().to_image();
        image.pixels().filter(|pixel| pixel.0 == [0xc8, 0x78, 0x40, 255]).count()
    };
    let mut lengths = game.tap_key(KeyCode::KeyE).sample_frames(40, panel);
    lengths.dedup();
    assert_eq!(lengths, [5, 4, 3, 2, 1, 0]);
}

#[test]
fn full_map_shows_only_explored_cells() {
    let passive_guard = "e = { actor = 'guard', with = { senses = false } }";
    let mut game = OffscreenGame::new(
        &Game::new(),
        create_scene_with_legend("\n1111111\n1>U..e1\n1111111", passive_guard).setup(),
    );
    assert!(game.tap_key(KeyCode::Tab).get_resource::<FullMap>().0);
    assert!(find_red_pixels(game.run_frames(30).get_resource::<Overlay>()).is_empty());
    assert!(
        !find_red_pixels(game.tap_key(KeyCode::KeyE).run_frames(90).get_resource::<Overlay>())
            .is_empty()
    );
    assert!(!game.tap_key(KeyCode::Tab).get_resource::<FullMap>().0);
}

#[test]
fn keys_and_locked_doors_are_distinguishable_without_colour() {
    let content = crate::testing::built_in_content();
    let [gold, silver] = ["gold_key", "silver_key"].map(|key| {
        let image = content.models.get(key).unwrap().nearest("idle").unwrap().image(0, 0);
        image.pixels().map(|pixel| pixel[3] >= 128).collect::<Vec<bool>>()
    });
    let count = |test: fn(bool, bool) -> bool| {
        gold.iter().zip(&silver).filter(|(a, b)| test(**a, **b)).count()
    };
    assert!(count(|a, b| a != b) * 4 > count(|a, b| a || b));

    let [gold, silver] = ["G", "S"].map(|lock| {
        image::imageops::grayscale(
            &create_scene(&format!("\n11111\n1>{lock}.1\n11111")).picture(160, 100),
        )
    });
    let differing_count =
        gold.iter().zip(silver.iter()).filter(|(a, b)| a.abs_diff(**b) > 40).count();
    assert!(differing_count > 160 * 100 / 50, "{differing_count}");
}

#[test]
fn layout_uses_integer_scales_and_aligns_hud_to_view() {
    let windows = [[960, 600], [961, 607], [1440, 900], [1024, 768], [1920, 1080], [5120, 1440]];
    for window in windows.map(UVec2::from) {
        for scaling in [Scaling::Whole, Scaling::Fill] {
            for resolution in [Settings::default().resolution, Resolution::Native] {
                let mut settings = Settings::default();
                (settings.scaling, settings.resolution) = (scaling, resolution);
                let layout = Layout::new(window, &settings);
                let margin = window - layout.view * layout.view_scale;
                assert_eq!(layout.corner, margin / 2);
                assert!(scaling == Scaling::Whole || margin.max_element() < layout.view_scale);
                assert!(layout.hud_scale.is_multiple_of(layout.view_scale) && layout.hud.y >= 250);
            }
        }
    }
}

#[test]
fn wider_view_extends_image_without_stretching() {
    let mut scene = create_scene("\n11111111\n1......1\n1>..b..1\n1......1\n11111111");
    // The margin is a whole number of 16-column groups, because each group shares one mip level.
    let [narrow, wide] = [400, 1072].map(|width| scene.picture(width, 300));
    let matching_pixels =
        narrow.enumerate_pixels().filter(|&(x, y, pixel)| wide.get_pixel(x + 336, y) == pixel);
    assert!(matching_pixels.count() > 400 * 300 * 99 / 100);
}

#[test]
fn sign_placeholders_expand_to_bindings_of_active_device() {
    let render_sign = |text: &str, on_pad: bool| {
        let sign = format!("i = {{ actor = 'sign', with.sign.text = '{text}' }}");
        let mut game = OffscreenGame::new(
            &Game::new(),
            create_scene_with_legend(&HALL.replace(">.", ">i"), &sign).setup(),
        );
        game.get_settings_mut().bind(Action::Use, vec![Input::Key(KeyCode::KeyQ)], &default());
        game.get_settings_mut().bind(Action::Reload, vec![], &default());
        game.send_key(KeyCode::KeyW, ButtonState::Pressed).run_frames(1);
        if on_pad {
            let button =
                GamepadButtonChangedEvent::new(Gamepad::new(0), GamepadButtonType::North, 1.0);
            game.0.world_mut().send_event(GamepadEvent::Button(button));
        }
        game.run_frames(30).get_resource::<Overlay>().to_image()
    };
    let sign = "{walk}, {turn}: {use} {fire} {weapon2} {reload} {{map}} {no} {";
    let on_keys = "W, A, S and D, the mouse: Q Space or Mouse Left 2 (no key) {Tab} {no} {";
    let on_pad = "the left stick, the right stick: Q Pad RT Pad RB (no key) {Pad Select} {no} {";
    assert!(render_sign(sign, false) == render_sign(on_keys, false));
    assert!(render_sign(sign, true) == render_sign(on_pad, true));
    assert!(render_sign(sign, true) != render_sign(sign, false));
}

#[test]
fn crosshair_ignores_bob_and_follows_crawl_horizon() {
    let row = |game: &OffscreenGame| {
        let image = game.get_resource::<Overlay>().to_image();
        let arm = image.width() / 2 + 4;
        (100..200).find(|&y| image.get_pixel(arm, y).0 == PLAIN.colour.rgba()).unwrap()
    };
    // The level title has disappeared after 220 frames.
    let mut walk_game = OffscreenGame::from_map(HALL);
    assert_eq!(
        walk_game
            .run_frames(220)
            .send_key(KeyCode::KeyW, ButtonState::Pressed)
            .sample_frames(30, row),
        [150; 30]
    );
    let mut crawl_game = OffscreenGame::new(
        &Game::new(),
        create_scene_with_legend(HALL, "[player]\ncrawl = true").setup(),
    );
    let horizon = 0.5 + crawl_game.run_frames(220).get_resource::<Lens>().camera.horizon;
    assert!(horizon < 0.5);
    assert_eq!(row(&crawl_game), (horizon * 300.0).round() as u32);
}

#[test]
fn minimap_colours_locked_doors_by_key() {
    let minimap = |key: &str| {
        let door = format!("G = {{ door = 'door_gold', key = '{key}' }}");
        let setup = create_scene_with_legend("\n11111\n1>G.1\n11111", &door).setup();
        OffscreenGame::new(&Game::new(), setup)
            .run_frames(2)
            .get_resource::<Minimap>()
            .to_image()
            .into_raw()
    };
    assert_eq!(BTreeSet::from(["gold", "silver", "red", "blue"].map(minimap)).len(), 4);
}

#[test]
fn messages_and_captions_clear_on_level_start_without_tick() {
    let legend = "i = { actor = 'sign', with.sign.text = 'Mind the step' }";
    let setup = create_scene_with_legend("\n1111111\n1>i.a.1\n1111111", legend).setup();
    let mut game = OffscreenGame::new(&Game::new(), setup.clone());
    game.get_settings_mut().captions = true;
    // Tests whether the first message and the first caption are drawn.
    let lines = |game: &OffscreenGame| {
        let image = game.get_resource::<Overlay>().to_image();
        [8, 250].map(|y| image.get_pixel(6, y)[3] > 0)
    };
    assert_eq!(lines(game.send_key(KeyCode::KeyW, ButtonState::Pressed).run_frames(90)), [true; 2]);
    sim::start_level(game.0.insert_resource(Pilot(Box::new(|_| None))).world_mut(), setup);
    assert_eq!(lines(game.run_frames(1)), [false; 2]);
}

#[test]
fn minimap_shades_floors_by_height_and_outlines_ledges() {
    let get_brightness = |height: f32| {
        let legend = format!("Q = {{ floor_height = {height}, ceiling_height = 3 }}");
        let setup = create_scene_with_legend("\n111111\n1>.Q.1\n111111", &legend).setup();
        let image = OffscreenGame::new(&Game::new(), setup)
            .run_frames(30)
            .get_resource::<Minimap>()
            .to_image();
        // The west edge and the middle of the cell, two cells east of the player.
        [48, 50].map(|x| image.get_pixel(x, 40)[2])
    };
    let [pit, flat, step, ledge] = [-1.0, 0.0, 0.25, 0.375].map(get_brightness);
    assert!(pit[1] < flat[1] && flat[1] < step[1] && step[1] <= ledge[1]);
    assert!(flat[0] == flat[1] && step[1] < step[0] && step[0] + 40 < ledge[0]);
}

#[test]
fn objective_stays_on_hud_until_cleared() {
    let trigger = "[[triggers]]\nwhen.time = 0
        actions = [{ wait = 0.5 }, { objective = 'Go' }, { wait = 1 }, { objective = '' }]";
    let mut game =
        OffscreenGame::new(&Game::new(), create_scene_with_legend(HALL, trigger).setup());
    let is_drawn = [10, 60, 40].map(|frame_count| {
        let image = game.run_frames(frame_count).0.world().resource::<Overlay>().to_image();
        image.get_pixel(10, 8).0[3] > 0
    });
    assert_eq!(is_drawn, [false, true, false]);
}
