//! Tests of texture recipes and the built-in textures.

use std::collections::BTreeSet;

use image::RgbaImage;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    Game,
    art::{
        palette::Palette,
        texture::{PATTERN_COUNT, Recipe},
    },
    diagnostic::Report,
    testing::built_in_content,
};

fn create_palette() -> Palette {
    toml::from_str("grey = ['#000000', '#ffffff']\nred = ['#000000', '#ff0000']").unwrap()
}

fn render_layers(layers: &str) -> RgbaImage {
    let recipe: Recipe = toml::from_str(&format!("[layers]\n{layers}")).unwrap();
    recipe.validate_parameters(&create_palette()).unwrap();
    recipe.render_frames(&create_palette()).remove(0)
}

fn get_error_message(text: &str) -> String {
    match toml::from_str::<Recipe>(text) {
        Ok(recipe) => recipe.validate_parameters(&create_palette()).unwrap_err().message,
        Err(error) => error.to_string(),
    }
}

fn load_frames(name: &str) -> Vec<RgbaImage> {
    built_in_content().textures.require(name).unwrap().render_frames()
}

/// Returns the mean absolute difference of the green channel between columns `left` and `right`.
fn measure_column_difference(image: &RgbaImage, left: u32, right: u32) -> f32 {
    let difference = |y| f32::from(image[(left, y)][1].abs_diff(image[(right, y)][1]));
    (0..image.height()).map(difference).sum::<f32>() / image.height() as f32
}

#[test]
fn render_frames_lights_raised_block_from_top_left_with_shadow() {
    let image = render_layers(
        "wall.ramp = 'grey'\nblock = { rect = [16, 16, 16, 16], ramp = 'grey', raise = 3 }",
    );
    let brightness = |x, y| image[(x, y)][0];
    let flat_brightness = brightness(4, 4);
    assert_eq!(brightness(24, 24), flat_brightness);
    assert!(
        brightness(24, 16) > flat_brightness && brightness(16, 24) > flat_brightness,
        "top and left edges must be brighter"
    );
    assert!(
        brightness(24, 31) < flat_brightness && brightness(31, 24) < flat_brightness,
        "bottom and right edges must be darker"
    );
    assert!(
        brightness(24, 33) < flat_brightness && brightness(24, 14) == flat_brightness,
        "shadow must be below the block only"
    );
}

#[test]
fn render_frames_draws_layers_in_file_order() {
    let green = |layers| render_layers(layers)[(0, 0)][1];
    assert_eq!(green("z.ramp = 'grey'\na.ramp = 'red'"), 0);
    assert_ne!(green("a.ramp = 'red'\nz.ramp = 'grey'"), 0);
}

#[test]
fn texture_variant_overrides_one_layer_and_preserves_others() {
    let game = Game::new().with_file(
        "assets/textures/green_banner.toml",
        "extends = 'stone_banner'\nlayers.cloth.ramp = 'green'",
    );
    let content = Report::require(|report| Some(game.content(&[], report))).unwrap();
    let banner = content.textures.require("green_banner").unwrap().render_frames().remove(0);
    let [red, green, ..] = banner[(21, 30)].0;
    assert!(green > red);
    let stone = load_frames("stone").remove(0);
    assert!((0..64).all(|y| banner[(3, y)] == stone[(3, y)]));
}

#[test]
fn built_in_textures_are_opaque_except_listed_cutouts() {
    let content = built_in_content();
    let has_transparency = |frame: &RgbaImage| frame.pixels().any(|pixel| pixel[3] < 255);
    let transparent_textures = content
        .textures
        .iter()
        .filter(|(_, texture)| texture.render_frames().iter().any(has_transparency));
    assert_eq!(
        transparent_textures.map(|(name, _)| name).collect::<Vec<_>>(),
        [
            "grate",
            "handrail",
            "house_screen",
            "iron_rail",
            "parapet",
            "railing",
            "tomb_screen",
            "window"
        ]
    );
}

#[test]
fn animated_textures_have_distinct_frames() {
    for name in [
        "stone_torch",
        "fireplace",
        "brick_drain",
        "water",
        "glyphs_glowing",
        "embers",
        "exit_floor",
    ] {
        let distinct_frames: BTreeSet<_> =
            load_frames(name).into_iter().map(RgbaImage::into_raw).collect();
        assert_eq!(distinct_frames.len(), 8, "{name}");
    }
}

#[test]
fn sky_and_ground_textures_tile_without_seam() {
    for name in ["night_sky", "dusk_sky", "sand", "water", "dirt", "mud", "grass"] {
        let image = load_frames(name).remove(0);
        let last_column = image.width() - 1;
        let mean_difference =
            (0..last_column).map(|x| measure_column_difference(&image, x, x + 1)).sum::<f32>()
                / last_column as f32;
        let seam_difference = measure_column_difference(&image, last_column, 0);
        assert!(
            seam_difference < 1.6 * mean_difference,
            "{name}: seam difference {seam_difference}, mean {mean_difference}"
        );
    }
}

#[test]
fn tomb_patterns_are_144_distinct_images() {
    let patterns =
        (0..PATTERN_COUNT).map(|index| load_frames(&format!("pattern_{index}")).remove(0));
    let distinct_frames: BTreeSet<_> = patterns.map(RgbaImage::into_raw).collect();
    assert_eq!(distinct_frames.len(), 144);
    assert!(distinct_frames.iter().all(|bytes| bytes.len() == 8 * 8 * 4));
}

#[test]
fn validate_parameters_rejects_invalid_recipe_with_message() {
    for (text, expected) in [
        ("", "1 to 64 layers"),
        ("layers.wall.ramp = 'gray'", "layer `wall`: unknown ramp `gray`"),
        ("layers.wall.blend = 'dye'", "requires a `ramp`"),
        ("layers.a = { rect = [0, 0, 1, 1], oval = [0, 0, 1, 1] }", "both `rect` and `oval`"),
        ("layers.a.polygon = [0, 0, 1, 1, 2]", "x and y for 3 to 256 points"),
        ("layers.a.pixels = '.#x'", "found `x`"),
        ("layers.a.raise = nan", "out of range"),
        ("layers.a.repeat = [256, 256]", "at most 4096 copies"),
        ("size = [1024, 1024]\nframes = 32\nlayers.a.ramp = 'red'", "exceeds the texture's limit"),
    ] {
        assert!(get_error_message(text).contains(expected), "{text}: {}", get_error_message(text));
    }
}

/// Recipe keys with boundary values.
const BOUNDARY_VALUE_KEYS: &[&str] = &[
    "rect = [-2048, 2048, 0, -5]",
    "oval = [3, 3, 0, 0]",
    "arch = [0, 0, 2048, 1]",
    "polygon = [1, 1, 1, 1, 1, 1]",
    "lines = [[2, 2, 2, 2]]",
    "pixels = \"#9 .\\n# 0 ##\"",
    "lay = 'courses'",
    "lay = 'planks'",
    "lay = 'books'",
    "lay = 'cells'",
    "lay = 'diamonds'",
    "lay = 'herringbone'",
    "lay = 'fan'",
    "count = [256, 1]",
    "uneven = 1",
    "joint = 0",
    "width = 0",
    "hollow = 0",
    "corner = 256",
    "rough = 9",
    "rough_size = 0",
    "soft = 256",
    "patches = [1, 0]",
    "patch_size = [0, 256]",
    "scatter = 3",
    "within = [-2048, -2048, 0, 0]",
    "at = []",
    "mirror = true",
    "raise = -64",
    "tilt = 4",
    "blend = 'light'",
    "blend = 'dye'",
    "accents = ['grey']",
    "surface = 'flame'",
    "surface = 'water'",
    "surface = 'wood'",
    "tone = 2",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn render_frames_with_boundary_values_returns_requested_size(
        keys in proptest::sample::subsequence(BOUNDARY_VALUE_KEYS, 0..7),
        (width, height) in (1..20_u32, 1..20_u32),
    ) {
        let text = format!("size = [{width}, {height}]\n[layers.a]\nramp = 'red'\n{}", keys.join("\n"));
        // Skip inputs with a duplicate key, which are invalid TOML.
        let recipe = toml::from_str::<Recipe>(&text);
        prop_assume!(recipe.is_ok());
        prop_assert_eq!(recipe.unwrap().render_frames(&create_palette())[0].dimensions(), (width, height));
    }
}

#[test]
fn large_layer_has_same_pixels_as_its_unbanded_part() {
    // The whole layer is rasterised in parallel bands. The clipped one is small enough for one.
    let render = |size: &str| {
        let text = format!(
            "size = {size}\n[layers.a]\nramp = 'stone'\nrect = [0, 0, 1024, 512]\nlay = 'cells'\n\
             count = [40, 20]\nuneven = 1\nraise = 2\nbevel = 3\nvary = 0.2"
        );
        let palette: Palette = toml::from_str("stone = ['#000000', '#ffffff']").unwrap();
        toml::from_str::<Recipe>(&text).unwrap().render_frames(&palette).remove(0)
    };
    let (whole, part) = (render("[1024, 512]"), render("[64, 512]"));
    let iter_positions = || (8..56).flat_map(|x| (0..512).map(move |y| (x, y)));
    assert!(iter_positions().any(|position| part[position][0] > 0));
    assert!(iter_positions().all(|position| whole[position] == part[position]));
}
