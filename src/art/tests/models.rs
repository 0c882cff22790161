//! Tests of baking sprites from models.

use image::{RgbaImage, imageops};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    art::{model::Model, palette::Palette},
    content::{ComponentRegistry, Content, Pack},
    diagnostic::Report,
};

/// A near-orthographic camera at one pixel per unit, with unshaded red and green materials.
const MODEL_PREAMBLE: &str = r#"
    camera = { size = [100, 100], distance = 10000 }
    materials.red = { ramp = "red", glow = true }
    materials.green = { ramp = "green", glow = true }
    materials.grey = { ramp = "grey" }
"#;
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const TRANSPARENT: [u8; 4] = [0; 4];

fn create_palette() -> Palette {
    let ramps = r##"
        red = ["#ff0000", "#ff0000"]
        green = ["#00ff00", "#00ff00"]
        grey = ["#000000", "#ffffff"]
    "##;
    toml::from_str(ramps).unwrap()
}

fn load_model(text: &str) -> Result<Model, String> {
    let model: Model =
        toml::from_str(&format!("{MODEL_PREAMBLE}{text}")).map_err(|error| error.to_string())?;
    model
        .validate_definition(&create_palette())
        .map_err(|error| format!("{error} {}", error.hint.clone().unwrap_or_default()))?;
    Ok(model)
}

fn bake_model(text: &str, frame: u32, view: u32) -> RgbaImage {
    load_model(text).unwrap().bake_frame(&create_palette(), "idle", frame, view)
}

/// Returns the pixel whose bottom-left corner is at (`x`, `y`) in model units.
fn get_pixel_at(image: &RgbaImage, x: i32, y: i32) -> [u8; 4] {
    image[((50 + x) as u32, (99 - y) as u32)].0
}

fn count_pixels(image: &RgbaImage, colour: [u8; 4]) -> usize {
    image.pixels().filter(|pixel| pixel.0 == colour).count()
}

#[test]
fn bake_frame_covers_expected_area_for_each_shape() {
    for (shape, expected_area) in [
        ("ball = [20, 10, 5]", 628),
        ("box = [20, 10, 5]", 200),
        ("lathe = [[0, 20], [30, 0]]", 600),
        ("ring = [20, 4], turn = [90, 0, 0]", 1005),
        ("tube = [[-10, 0, 0, 10], [10, 0, 0, 10]]", 714),
        ("plate = [[0, 0], [30, 0], [30, 30], [20, 30], [20, 10], [0, 10]], depth = 2", 500),
    ] {
        let text = format!("parts.root.it = {{ material = 'red', at = [0, 50, 0], {shape} }}");
        let pixel_count = count_pixels(&bake_model(&text, 0, 0), RED);
        assert!(
            pixel_count.abs_diff(expected_area) < expected_area / 12,
            "{shape} covers {pixel_count}"
        );
    }
}

#[test]
fn bake_frame_rotates_model_clockwise_per_view() {
    let face = "
        parts.root.head = { material = 'green', ball = 15, at = [0, 50, 0] }
        parts.root.nose = { material = 'red', ball = 4, at = [0, 50, 20] }";
    assert_eq!(get_pixel_at(&bake_model(face, 0, 0), 0, 50), RED);
    assert_eq!(get_pixel_at(&bake_model(face, 0, 2), -20, 50), RED);
    assert_eq!(count_pixels(&bake_model(face, 0, 4), RED), 0);
    assert_eq!(get_pixel_at(&bake_model(face, 0, 6), 20, 50), RED);
}

#[test]
fn bake_frame_lights_from_upper_left_and_draws_outline() {
    for x_scale in [1, -1] {
        let ball = format!(
            "parts.root.it = {{ material = 'grey', ball = 20, at = [0, 50, 0], scale = [{x_scale}, 1, 1] }}"
        );
        let image = bake_model(&ball, 0, 0);
        assert!(get_pixel_at(&image, -9, 59)[0] > get_pixel_at(&image, 9, 41)[0] + 60);
        assert_eq!(get_pixel_at(&image, 0, 70), [0, 0, 0, 255]);
        assert_eq!(get_pixel_at(&image, 0, 71), TRANSPARENT);
    }
}

#[test]
fn bake_frame_blends_poses_by_weight() {
    let arm = "
        bones.arm.at = [0, 50, 0]
        parts.arm.hand = { material = 'red', ball = 3, at = [30, 50, 0] }
        poses.raise.arm.turn = [0, 0, 90]
        poses.jump.root.move = [0, 10, 0]
        animations.idle.frames = [{}, { raise = 1 }, { raise = -1, jump = 0.5 }]";
    assert_eq!(get_pixel_at(&bake_model(arm, 0, 0), 30, 50), RED);
    assert_eq!(get_pixel_at(&bake_model(arm, 1, 0), 0, 80), RED);
    assert_eq!(get_pixel_at(&bake_model(arm, 2, 0), 0, 25), RED);
    assert_eq!(count_pixels(&bake_model(arm, 3, 0), TRANSPARENT), 100 * 100);
}

#[test]
fn two_bone_ik_reaches_target_and_follows_pole_vector() {
    let arm = "
        bones.arm.at = [0, 80, 0]
        bones.elbow = { parent = 'arm', at = [0, 55, 0], bend = [0, -1, 0] }
        bones.hand = { parent = 'elbow', at = [0, 30, 0] }
        bones.grip.at = [40, 80, 0]
        parts.elbow.it = { material = 'green', ball = 2, at = [0, 55, 0] }
        parts.hand.it = { material = 'red', ball = 2, at = [0, 30, 0] }
        poses.hold.hand.reach = 'grip'
        animations.idle.frames = [{ hold = 1 }]";
    let image = bake_model(arm, 0, 0);
    assert_eq!(get_pixel_at(&image, 40, 80), RED);
    assert_eq!(get_pixel_at(&image, 20, 65), GREEN);
}

#[test]
fn mirrored_part_attaches_to_left_bone() {
    let wings = "
        bones = { wing_r = {}, wing_l = {} }
        parts.wing_r.it = { material = 'red', box = 10, at = [-20, 50, 0], mirror = true }
        poses.lose.wing_l.show = false
        animations.idle.frames = [{}, { lose = 1 }]";
    let both_wings = bake_model(wings, 0, 0);
    assert_eq!(
        (count_pixels(&both_wings, RED), &both_wings),
        (200, &imageops::flip_horizontal(&both_wings))
    );
    let right_wing_only = bake_model(wings, 1, 0);
    assert_eq!(
        (get_pixel_at(&right_wing_only, -20, 50), get_pixel_at(&right_wing_only, 20, 50)),
        (RED, TRANSPARENT)
    );
}

#[test]
fn decals_apply_to_every_instance() {
    let row = "
        [parts.root.it]
        material = 'red'
        box = 10
        at = [-30, 50, 0]
        repeat = { count = 3, step = [20, 0, 0] }
        marks = [{ material = 'green', box = [2, 20, 20] }]";
    let image = bake_model(row, 0, 0);
    assert_eq!((count_pixels(&image, RED), count_pixels(&image, GREEN)), (240, 60));
}

#[test]
fn partially_faded_part_reveals_occluded_part() {
    let screen = "
        bones.veil = {}
        parts.root.it = { material = 'green', box = [40, 40, 1], at = [0, 50, 0] }
        parts.veil.it = { material = 'red', box = [40, 40, 1], at = [0, 50, 5] }
        poses.thin.veil.fade = 0.5
        animations.idle.frames = [{ thin = 1 }]";
    let image = bake_model(screen, 0, 0);
    assert!((500..1100).contains(&count_pixels(&image, RED)));
    assert_eq!(count_pixels(&image, RED) + count_pixels(&image, GREEN), 1600);
}

#[test]
fn validate_definition_rejects_invalid_model_with_message() {
    let excess_instances = "repeat.count = 64, scatter = { count = 64, within = 1 }";
    let long_animation = format!("{{ views = 8, frames = [{}] }}", "{},".repeat(32));
    for (text, expected) in [
        ("materials.it.ramp = 'gren'", "did you mean `green`?"),
        ("parts.root.it = { material = 'rde', ball = 1 }", "unknown material `rde`"),
        ("parts.rot.it = { material = 'red', ball = 1 }", "did you mean `root`?"),
        ("parts.root.it = { ball = 1 }", "requires a `material`"),
        ("parts.root.it = { material = 'red', ball = 1, box = 1 }", "exactly one of"),
        ("parts.root.it = { material = 'red', tube = [] }", "2 to 32 points"),
        ("parts.root.it = { material = 'red', lathe = [[1], [2]] }", "2 to 4 numbers"),
        ("parts.root.it = { material = 'red', ball = nan }", "from -1000 to 1000"),
        (
            &format!("parts.root.it = {{ material = 'red', ball = 1, {excess_instances} }}"),
            "1024 solids",
        ),
        ("bones = { a.parent = 'b', b.parent = 'a' }", "form a cycle"),
        ("poses.it.root.reach = 'moon'", "unknown bone `moon`"),
        ("animations.idle.frames = [{ wave = 1 }]", "unknown pose `wave`"),
        ("animations.idle.frames = []", "1 to 32 frames"),
        (
            &format!(
                "animations = {{ a = {long_animation}, b = {long_animation}, c = {long_animation}, d = {long_animation} }}"
            ),
            "pixels",
        ),
        ("animations.idle.views = 4", "1 view or 8"),
    ] {
        let error = load_model(text).err().unwrap_or_default();
        assert!(error.contains(expected), "{text}: unexpected error: {error}");
    }
}

#[test]
fn built_in_models_are_visible_and_unclipped_in_every_frame() {
    let content = Content::load_pack(
        &Pack::load_built_in(),
        &ComponentRegistry::default(),
        &mut Report::default(),
    );
    let combat_animations = ["idle", "walk", "aim", "attack", "pain", "die"].as_slice();
    for (names, animations) in [
        ("guard hound marksman sergeant brute warlock skeleton castellan", combat_animations),
        ("shieldbearer wraith grenadier sentry master_gunner chaplain", combat_animations),
        ("armour_plate cuirass plate_armour fury_elixir ward_elixir haste_elixir", &["idle"]),
        ("knife_pickup grenade mortar_shell wraith_bolt bell hanging_bell beacon", &["idle"]),
        ("wanderer", &["idle", "walk", "die"]),
        ("barrel powder_keg lamp chandelier urn crate", &["idle", "die"]),
        ("pistol chaingun shotgun launcher", &["idle", "attack", "flash"]),
        ("knife", &["idle", "attack"]),
    ] {
        for name in names.split(' ') {
            for animation_name in animations {
                let animation =
                    content.models.require(name).unwrap().animation(animation_name).unwrap();
                // The side view is the widest.
                let view = if animation.views == 8 { 2 } else { 0 };
                for frame in 0..animation.frames {
                    let image = animation.image(frame, view);
                    let opaque = image.enumerate_pixels().filter(|(.., pixel)| pixel[3] == 255);
                    let columns: Vec<u32> = opaque.map(|(x, ..)| x).collect();
                    let is_unclipped = columns.iter().all(|x| (1..image.width() - 1).contains(x));
                    assert!(
                        columns.len() > 100 && is_unclipped,
                        "{name}, frame {frame} of {animation_name}"
                    );
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn bake_frame_with_extreme_values_returns_binary_alpha(
        numbers in prop::array::uniform8(prop::sample::select(&[0.0, 1e-30, 1.0, -1.0, 40.0, 1e3, -1e3])),
    ) {
        let [a, b, c, d, e, f, g, h] = numbers;
        let extras = format!(
            "material = 'grey', curve = true, rough = [{a}, {e}], folds = [3, {f}], turn = {g}"
        );
        let image = bake_model(&format!("
            bones.arm.at = {a}
            bones.elbow = {{ parent = 'arm', at = {b}, bend = {c} }}
            bones.hand = {{ parent = 'elbow', at = {d} }}
            parts.arm.ball = {{ ball = [{a}, {b}, {c}], arc = [{d}, {e}], {extras} }}
            parts.arm.ring = {{ ring = [{c}, {d}], {extras} }}
            parts.elbow.lathe = {{ lathe = [[{a}, {b}], [{c}, {d}, {e}, {f}]], {extras} }}
            parts.hand.tube = {{ tube = [[{a}, {b}, {c}, {d}], [{e}, {f}, {g}, {h}]], {extras} }}
            parts.root.plate = {{ plate = [[{a}, {b}], [{c}, {d}], [{e}, {f}]], {extras} }}
            poses.it = {{ arm.scale = {h}, elbow.spread = {g}, hand.reach = 'root', root.reach = 'hand' }}
            animations.idle.frames = [{{ it = 1 }}]
        "), 0, 1);
        prop_assert!(image.pixels().all(|pixel| matches!(pixel[3], 0 | 255)));
    }
}
