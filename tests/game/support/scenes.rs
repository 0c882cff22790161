//! Level text and scenes with a shared legend.

use raykeep::testing::Scene;

/// Legend entries for the simulation tests. All enemies face west, towards the player's start.
const LEGEND: &str = r#"
a = { actor = "guard", facing = "west" }
h = { actor = "hound", facing = "west" }
m = { actor = "marksman", facing = "west" }
w = { actor = "warlock", facing = "west" }
B = { actor = "brute", facing = "west" }
C = { actor = "castellan", facing = "west" }
k = { actor = "powder_keg" }
t = { actor = "barrel", with = { health = { points = 1000 } } }
"|" = { grate = "stone" }
"#;

/// Returns level text for `map`, with `LEGEND` followed by the extra entries or tables in `legend`.
pub fn build_level(map: &str, legend: &str) -> String {
    format!("map = '''{map}'''\n[legend]{LEGEND}{legend}")
}

pub fn create_scene(map: &str) -> Scene {
    Scene::new(&build_level(map, ""))
}

pub fn create_scene_with_legend(map: &str, legend: &str) -> Scene {
    Scene::new(&build_level(map, legend))
}

/// Symbols for the maps of the bot tests.
const BOT_LEGEND: &str = r##"
[legend]
e = { actor = "guard", facing = "west" }
d = { actor = "hound", facing = "west" }
w = { actor = "warlock", facing = "west" }
B = { actor = "brute", facing = "west" }
C = { actor = "castellan", facing = "west" }
k = { actor = "powder_keg" }
o = { actor = "pillar" }
c = { actor = "coins" }
r = { actor = "roast" }
a = { actor = "bullets" }
K = { actor = "wanderer", with = { drops = { actors = ["gold_key"] } } }
"#" = { grate = "railing" }
"##;

/// Returns level text with the top-level TOML `keys`, `map` and `BOT_LEGEND`.
pub fn build_bot_level(keys: &str, map: &str) -> String {
    format!("{keys}\nmap = '''{map}'''\n{BOT_LEGEND}")
}
