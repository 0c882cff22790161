//! The Tomb generator. Its maze is random walls with carved paths, and `depths` puts rooms around
//! it. Size and difficulty increase with depth.

mod depths;
mod heights;
mod maze;
mod populate;
mod rewards;
mod sections;
mod theme;

pub(super) use depths::generate_depth;
use glam::UVec2;

use self::theme::{TOMB_THEMES, TombTheme};
use super::{
    map_builder::{AssetName, CellKind, MapBuilder, get_pattern_paint, parse_paint},
    rect::Rect,
    rng::GeneratorRng,
};
use crate::{
    art::texture::PATTERNS_PER_PALETTE,
    content::Draft,
    diagnostic::InRange,
    grid::{Cell, Flood},
};

pub(super) const MIN_SIDE: u32 = 8;
/// Cells added to the width and height per depth.
const SIDE_GROWTH_PER_DEPTH: u32 = 2;
/// Depth at which the map stops growing. Beyond it, only the enemy budget increases.
const MAX_SIZE_DEPTH: u32 = 17;
/// Minimum side length, in cells, of a map with a locked exit.
const MIN_LOCKED_EXIT_SIDE: i32 = 12;
const START_CELL: Cell = Cell::new(1, 1);

/// `(depth, weapon, pickup)`: the pickup spawns next to the start at that depth, and deeper levels
/// start with the weapon.
const WEAPON_UNLOCKS: [(u32, AssetName, AssetName); 3] = [
    (2, "shotgun", "shotgun_pickup"),
    (4, "chaingun", "chaingun_pickup"),
    (7, "launcher", "launcher_pickup"),
];

/// How a maze begins and ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MazeEnds {
    StartAndExit,
    /// Openings at height 0 in the west and east walls.
    Doorways,
}

fn get_theme_index(depth: u32) -> usize {
    (depth as usize - 1) / 3 % TOMB_THEMES.len()
}

fn get_theme(depth: u32) -> &'static TombTheme {
    &TOMB_THEMES[get_theme_index(depth)]
}

fn get_size_for_depth(depth: u32) -> UVec2 {
    UVec2::splat(MIN_SIDE + SIDE_GROWTH_PER_DEPTH * (depth.min(MAX_SIZE_DEPTH) - 1))
}

/// Returns the depth whose map area is approximately that of `size`.
pub(super) fn get_depth_for_size(size: UVec2) -> u32 {
    (1 + (size.element_product().isqrt() - MIN_SIDE) / SIDE_GROWTH_PER_DEPTH).min(MAX_SIZE_DEPTH)
}

pub(super) fn generate_maze(seed: u64, depth: u32, size: UVec2, ends: MazeEnds) -> Draft {
    // Adding `depth` to a per-seed offset gives consecutive levels different patterns.
    let function_index =
        (GeneratorRng::new(seed, 0).sample_range(0..=7) as usize + depth as usize % 8) % 8;
    let first_pattern = get_theme_index(depth) * PATTERNS_PER_PALETTE + 6 * function_index;
    let theme = get_theme(depth);
    let map = MapBuilder::filled_with_wall(size, theme.wall);
    let interior = map.get_bounds().shrink_by(1);
    let (rng, flood) = (GeneratorRng::new(seed, depth), Flood::new(size.x, size.y));
    let mut builder =
        TombBuilder { map, rng, flood, interior, depth, theme, first_pattern, vault: None };

    builder.scatter_walls();
    let mut chambers = builder.carve_chambers();
    let exit_approach = builder.build_exit();
    builder.build_vault();
    // Discard chambers that overlap the vault or the exit. Their cells remain part of the maze.
    chambers.retain(|chamber| chamber.iter_cells().all(|cell| builder.map.is_free(cell)));
    builder.connect_regions(exit_approach);
    builder.plan_heights(&chambers);
    builder.populate_level(&chambers);
    if ends == MazeEnds::Doorways {
        builder.open_doorways();
    }

    let unlocked_weapons =
        WEAPON_UNLOCKS.iter().filter(|weapon| weapon.0 < depth).map(|weapon| weapon.1);
    let par = 5 * (4 + size.element_product() / 30);
    builder.map.into_draft(Draft {
        name: format!("The Tomb, depth {depth}"),
        intro: Some(format!("Seed {seed}")),
        par: Some(InRange(par.min(3600) as f32)),
        music: Some("music_tomb".into()),
        weapons: Some(
            ["knife", "pistol"].into_iter().chain(unlocked_weapons).map(Into::into).collect(),
        ),
        fog: InRange(12.0),
        ambient: theme.ambient,
        floor: get_pattern_paint(first_pattern),
        ceiling: get_pattern_paint(first_pattern + 3),
        side: Some(parse_paint(theme.wall)),
        ..Draft::default()
    })
}

struct TombBuilder {
    map: MapBuilder,
    rng: GeneratorRng,
    /// Flood fill of the cells reachable from `START_CELL`.
    flood: Flood,
    interior: Rect,
    depth: u32,
    theme: &'static TombTheme,
    /// Index of the first of the level's six patterns.
    first_pattern: usize,
    /// Bounds of the secret vault, including its walls. Paths must not be carved through it.
    vault: Option<Rect>,
}

impl TombBuilder {
    /// Returns the floor and ceiling for `base_index`: 1 for the main path, 2 for chambers and dead
    /// ends.
    fn get_patterned_floor(&self, base_index: usize) -> CellKind {
        CellKind::Patterned(self.first_pattern + base_index, self.first_pattern + 3 + base_index)
    }
}
