//! The level format's height keys.

use raykeep::{
    content::Paint,
    grid::{Cell, Heights},
    sim::Setup,
    testing::built_in_content,
};

const MAP: &str = "map = '''\n1111111\n1>.a.D1\n1111111\n'''\n";

fn parse_level(keys: &str) -> Result<Setup, String> {
    let legend = if keys.contains("legend.a") { "" } else { "legend.a = {}\n" };
    Setup::parse(built_in_content(), &format!("{MAP}{legend}{keys}"))
        .map_err(|report| report.to_string())
}

/// Returns the floor and ceiling heights of the five open cells of `MAP`.
fn list_heights(keys: &str) -> Vec<(f32, f32)> {
    let level = parse_level(keys).unwrap().level;
    let heights = (1..=5).map(|x| level.terrain.get_heights(Cell::new(x, 1)));
    heights.map(|Heights { floor, ceiling }| (floor, ceiling)).collect()
}

#[test]
fn symbol_overrides_area_and_area_overrides_level() {
    let keys = "floor_height = -1\nceiling_height = 3\nside = 'stone'
        areas = [{ from = [2, 1], to = [3, 1], floor_height = 0.5, ceiling_height = 2, side = 'brick' }]
        legend.a = { floor_height = 0.0625, side = 'sandstone' }";
    assert_eq!(list_heights(keys)[..4], [(-1.0, 3.0), (0.5, 2.0), (0.0625, 2.0), (-1.0, 3.0)]);
    let level = parse_level(keys).unwrap().level;
    let sides = [1, 2, 3].map(|x| level.kind(Cell::new(x, 1)).side.clone());
    assert_eq!(
        sides,
        ["stone", "brick", "sandstone"].map(|name| Some(Paint::Texture(name.into())))
    );
}

#[test]
fn stairs_rise_per_row_and_ceiling_follows_headroom() {
    let keys =
        "ceiling_height = 3\nareas = [{ from = [4, 1], to = [2, 1], floor_height = 1, stairs = ";
    let ascending = list_heights(&format!("{keys}{{ up = 'east' }} }}]"));
    assert_eq!(ascending[..4], [(0.0, 3.0), (1.25, 3.0), (1.5, 3.0), (1.75, 3.0)]);
    let descending =
        list_heights(&format!("{keys}{{ up = 'west', rise = 0.125, headroom = 1 }} }}]"));
    assert_eq!(descending[1..4], [(1.375, 2.375), (1.25, 2.25), (1.125, 2.125)]);
}

#[test]
fn doorway_is_one_cell_high_unless_its_symbol_sets_ceiling() {
    assert_eq!(list_heights("floor_height = 1\nceiling_height = 5")[4], (1.0, 2.0));
    assert_eq!(
        list_heights("legend.D = { door = 'door_wood', ceiling_height = 3 }")[4],
        (0.0, 3.0)
    );
}

#[test]
fn default_heights_keep_level_flat() {
    assert!(
        !parse_level("floor_height = 0\nceiling_height = 1").unwrap().level.terrain.has_heights()
    );
}

#[test]
fn invalid_heights_are_reported_with_location() {
    for (keys, expected) in [
        ("floor_height = 33", "33 is out of range"),
        ("ceiling_height = nan", "out of range"),
        ("legend.a = { floor_height = 2 }", "`floor_height` 2 is above `ceiling_height` 1"),
        ("side = 'sky'", "only a ceiling can be `sky`"),
        ("legend.a = { side = 'stnoe' }", "stone"),
        (
            "ceiling = 'sky'\nareas = [{ from = [1, 1], to = [4, 1], stairs = { up = 'east', rise = 9 } }]",
            "the stairs reach height 36",
        ),
    ] {
        let error = parse_level(keys).err().unwrap();
        assert!(error.contains(expected) && error.contains("level.toml:"), "{keys}: {error}");
    }
}
