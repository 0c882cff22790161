//! Keep themes, deserialised from the embedded `themes.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use super::shape::RoomShape;
use crate::{
    colour::Rgb,
    generator::{enemies::EnemyKind, rng::GeneratorRng},
};

static THEMES: LazyLock<BTreeMap<String, Theme>> = LazyLock::new(|| {
    toml::from_str(include_str!("themes.toml")).expect("failed to parse themes.toml")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Theme {
    /// Two word lists. A level name uses one word from each.
    names: [Vec<String>; 2],
    pub music: String,
    pub ambient: Rgb,
    pub fog: f32,
    pub fog_colour: Rgb,
    /// The wall, floor and ceiling textures of corridors.
    pub wall: String,
    pub floor: String,
    pub ceiling: String,
    pub door: String,
    pub window: String,
    /// The light prop on both sides of the start, keys, weapons and the exit.
    #[serde(rename = "standing")]
    pub objective_light: String,
    /// Light colours of the emissive wall textures, keyed by texture name.
    pub glows: BTreeMap<String, Rgb>,
    #[serde(rename = "foes")]
    pub enemies: Vec<EnemyKind>,
    pub gallery: RoomTemplate,
    pub secret: RoomTemplate,
    pub rooms: Vec<RoomTemplate>,
}

/// The shapes, textures and props of one type of room.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RoomTemplate {
    pub shapes: Vec<RoomShape>,
    pub wall: String,
    /// Push-wall texture. Defaults to the wall of the theme's `secret` template.
    pub cracked: Option<String>,
    pub pier: Option<String>,
    /// Wall textures that alternate at regular intervals around the room.
    pub features: Vec<String>,
    pub floor: String,
    /// Floor texture of the room's inner area.
    pub inlay: Option<String>,
    pub ceiling: String,
    /// The ceiling light actor.
    #[serde(rename = "hung")]
    pub ceiling_lamp: Option<String>,
    /// Candidates for the centre prop.
    #[serde(default)]
    pub centre: Vec<String>,
    /// Candidates for the prop in corners and niches.
    #[serde(default)]
    pub corners: Vec<String>,
    /// Props clustered along the walls.
    #[serde(default)]
    pub clutter: Vec<String>,
}

impl Theme {
    pub fn choose_random(rng: &mut GeneratorRng) -> &'static Self {
        rng.collect_shuffled(THEMES.values())[0]
    }

    pub fn generate_level_name(&self, rng: &mut GeneratorRng) -> String {
        let [first, second] = self.names.each_ref().map(|words| rng.collect_shuffled(words)[0]);
        format!("The {first} {second}")
    }
}
