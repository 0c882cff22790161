//! The Tomb's visual themes, selected by depth.

use crate::{colour::Rgb, generator::map_builder::AssetName};

/// The textures and lighting of three consecutive depths. Each theme matches one pattern palette.
pub(super) struct TombTheme {
    pub wall: AssetName,
    pub accent_walls: [AssetName; 4],
    pub secret_wall: AssetName,
    pub lamp: AssetName,
    pub ambient: Rgb,
    pub light_colour: Rgb,
}

impl TombTheme {
    /// Iterates over the plain wall and then the accent walls.
    pub fn list_walls(&self) -> impl Iterator<Item = AssetName> + use<> {
        std::iter::once(self.wall).chain(self.accent_walls)
    }
}

pub(super) static TOMB_THEMES: [TombTheme; 3] = [
    TombTheme {
        wall: "sandstone",
        accent_walls: ["glyphs", "frieze", "sandstone_pillar", "relief"],
        secret_wall: "sandstone_cracked",
        lamp: "brazier",
        ambient: Rgb::hex(0x988878),
        light_colour: Rgb::hex(0xffb060),
    },
    TombTheme {
        wall: "stone",
        accent_walls: ["niche_skulls", "glyphs_glowing", "stone_pillar", "rock"],
        secret_wall: "stone_cracked",
        lamp: "candelabra",
        ambient: Rgb::hex(0x7888a0),
        light_colour: Rgb::hex(0x70d0e0),
    },
    TombTheme {
        wall: "brick",
        accent_walls: ["brick_mossy", "niche_skulls", "brick_chains", "brick_wet"],
        secret_wall: "brick_cracked",
        lamp: "brazier",
        ambient: Rgb::hex(0x789080),
        light_colour: Rgb::hex(0x80e0a0),
    },
];
