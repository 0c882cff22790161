//! Compares levels with heights against the brute-force renderer, pixel by pixel.

use glam::{UVec2, Vec2, Vec3};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::{
    fixtures::{
        RenderedFrame, TestLevel, build_image, build_noise_image, build_room_map,
        compute_colour_difference, parse_symbols,
    },
    height_reference::{ReferenceScene, Sample, SurfaceHit, SurfaceKind},
};
use crate::{
    colour::Rgb,
    grid::{Axis, Cell, Grid, Heights, Panel, Pitch, Side, Tile},
    raycast::{Billboard, CellStyle, Scene, Sprite, Surface, Texture},
    support::scale_case_count,
};

/// The symbols of the generated maps. The first four have a sky ceiling.
const SYMBOLS: [char; 8] = [',', '1', '|', ';', '.', '#', 'D', ':'];
const TEXTURE_SIZE: UVec2 = UVec2::new(5, 7);
const SKY_COLOUR: Rgb = Rgb([10, 20, 255]);
/// Subpixel offsets of the reference rays. A pixel whose centre is on an edge may show either side.
const RAY_OFFSETS: [[f64; 2]; 9] = {
    let d = 0.03;
    [[0.0, 0.0], [-d, -d], [d, -d], [-d, d], [d, d], [0.0, d], [0.0, -d], [d, 0.0], [-d, 0.0]]
};

/// Converts a ray offset to a texture offset that covers the rounding of fixed-point coordinates.
const TEXTURE_OFFSET_SCALE: f32 = 0.01;

/// Returns a colour whose red and green identify `texel`, and whose blue identifies the surface.
fn compute_texel_colour(symbol: char, kind: SurfaceKind, texel: UVec2) -> Rgb {
    let surface_index = match kind {
        SurfaceKind::Face(side) => side as usize,
        SurfaceKind::WallTop => 0,
        SurfaceKind::Floor => 4,
        SurfaceKind::Ceiling => 5,
        SurfaceKind::Side => 6,
    };
    let symbol_index = SYMBOLS.iter().position(|&other| other == symbol).unwrap();
    Rgb([texel.x as u8 * 40, texel.y as u8 * 30, (symbol_index * 7 + surface_index) as u8 * 4])
}

fn is_grate_texel_opaque(texel: UVec2) -> bool {
    texel.x == 1 || texel.y == 2
}

fn get_texel(hit: &SurfaceHit) -> UVec2 {
    (hit.uv * TEXTURE_SIZE.as_vec2()).as_uvec2().min(TEXTURE_SIZE - 1)
}

fn is_magnified(hit: &SurfaceHit) -> bool {
    hit.footprint * (TEXTURE_SIZE.max_element() as f32) < 0.5
}

fn build_style(symbol: char) -> CellStyle {
    let build_texture = |kind| {
        Texture::from_image(build_image(TEXTURE_SIZE.x, TEXTURE_SIZE.y, |x, y| {
            let is_grate = symbol == '|' && matches!(kind, SurfaceKind::Face(_));
            (!is_grate || is_grate_texel_opaque(UVec2::new(x, y)))
                .then(|| compute_texel_colour(symbol, kind, UVec2::new(x, y)))
        }))
    };
    CellStyle {
        faces: Side::ALL.map(|side| build_texture(SurfaceKind::Face(side))),
        jamb: None,
        floor: Surface::Texture(build_texture(SurfaceKind::Floor)),
        ceiling: match SYMBOLS[..4].contains(&symbol) {
            true => Surface::Sky,
            false => Surface::Texture(build_texture(SurfaceKind::Ceiling)),
        },
        side: Some(build_texture(SurfaceKind::Side)),
        is_outside: false,
    }
}

/// A level with random symbols and heights.
struct RandomLevel {
    level: TestLevel,
    symbols: Grid<char>,
    is_sky: Grid<bool>,
    roofs: Grid<f32>,
}

impl RandomLevel {
    /// Generates a level in which blocks of `block_side` cells have equal heights and open symbols.
    /// A fraction `solid_fraction` of the cells are walls, doors and grates.
    fn generate(rng: &mut ChaCha8Rng, side: u32, block_side: i32, solid_fraction: f64) -> Self {
        let open_symbols =
            *[&[',', ';'][..], &['.', ':'], &[',', ',', '.', ':']].choose(rng).unwrap();
        let floor_range = *[2, 8, 40].choose(rng).unwrap();
        let blocks = Grid::from_fn(side, side, |_| {
            let floor = rng.random_range(-floor_range..floor_range) as f32 / 16.0;
            let ceiling = floor + rng.random_range(0.1..4.0);
            (*open_symbols.choose(rng).unwrap(), Heights { floor, ceiling })
        });
        let get_block = |cell: Cell| blocks[Cell::new(cell.x / block_side, cell.y / block_side)];
        let symbols = Grid::from_fn(side, side, |cell| match () {
            _ if cell.x.min(cell.y) == 0 || cell.x.max(cell.y) == side as i32 - 1 => '1',
            _ if rng.random_bool(solid_fraction) => *['1', '#', 'D', '|'].choose(rng).unwrap(),
            _ => get_block(cell).0,
        });
        let rows = symbols.values().chunks(side as usize).map(String::from_iter);
        let sky = Texture::from_colour(SKY_COLOUR);
        let level = TestLevel::new(&rows.collect::<Vec<_>>().join("\n"), Some(&sky), build_style)
            .with_heights(|cell| get_block(cell).1);
        let is_sky = symbols.map(|symbol| SYMBOLS[..4].contains(symbol));
        let roofs = Grid::from_fn(side, side, |cell| compute_roof(&level, &is_sky, cell));
        let mut random_level = Self { level, symbols, is_sky, roofs };
        random_level.move_tiles(rng);
        random_level
    }

    /// Opens the doors partially, turns some panels, and moves push-walls and floors.
    fn move_tiles(&mut self, rng: &mut ChaCha8Rng) {
        let TestLevel { terrain, scenery, heightmap } = &mut self.level;
        for (cell, &symbol) in self.symbols.iter() {
            let (along, next) = (*[Axis::X, Axis::Y].choose(rng).unwrap(), cell.step(Side::East));
            match symbol {
                'D' => terrain
                    .set(cell, Tile::Door(Panel { along, progress: rng.random_range(0.0..0.8) })),
                '|' => terrain.set(cell, Tile::Grate(along)),
                '#' if terrain.tile(next) == Tile::Open && rng.random_bool(0.5) => {
                    terrain.move_block(cell, Vec2::ZERO, Vec2::X * rng.random_range(0.1..0.9));
                }
                ':' if rng.random_bool(0.01) => {
                    let heights = terrain.get_heights(cell);
                    terrain.set_heights(cell, Heights { floor: heights.ceiling, ..heights });
                }
                _ => continue,
            }
            for cell in [cell, next] {
                heightmap.as_mut().unwrap().update_cell(terrain, scenery, cell);
            }
        }
    }

    /// Returns a random point in an open cell, between its floor and its ceiling.
    fn pick_point(&self, rng: &mut ChaCha8Rng) -> Vec3 {
        let terrain = &self.level.terrain;
        let is_open = |&cell: &Cell| {
            terrain.tile(cell) == Tile::Open && terrain.get_heights(cell).has_headroom(0.1)
        };
        let cell = *self.symbols.cells().filter(is_open).collect::<Vec<_>>().choose(rng).unwrap();
        let Heights { floor, ceiling } = terrain.get_heights(cell);
        let top = if self.is_sky[cell] { floor + 8.0 } else { ceiling };
        let offset = Vec2::new(rng.random_range(0.02..0.98), rng.random_range(0.02..0.98));
        (cell.corner() + offset).extend(floor + (top - floor) * rng.random_range(0.2..0.8))
    }

    /// Renders a random view of `size`, and asserts that every pixel matches the reference.
    fn assert_view_matches(&self, rng: &mut ChaCha8Rng, size: UVec2, label: &str) {
        let get_sprite_colour = |index: usize| Rgb([250, index as u8 * 20, 240]);
        let sprites = Vec::from_fn(6, |index| {
            Sprite::new(&build_image(1, 1, |_, _| Some(get_sprite_colour(index))))
        });
        let billboards = Vec::from_fn(sprites.len(), |index| {
            let (point, scale) = (self.pick_point(rng), rng.random_range(0.3..1.5));
            Billboard {
                scale,
                elevation: point.z - 0.7,
                ..Billboard::new(point.truncate(), &sprites[index])
            }
        });
        let eye = self.pick_point(rng);
        let mut scene = Scene {
            eye_height: eye.z,
            billboards: &billboards,
            face_shader: Some(&|_, _| Vec3::ONE),
            ..self.level.build_scene(eye.x, eye.y, rng.random_range(0.0..360.0))
        };
        let pitch = rng.random_range(-50.0..50.0) * rng.random_range(0.0..1.0_f32).sqrt();
        scene.camera.horizon = scene.camera.compute_horizon_offset(Pitch::from_degrees(pitch));
        let frame = RenderedFrame::render_at_size(&scene, size);
        let reference = ReferenceScene {
            level: &self.level,
            is_sky: &self.is_sky,
            roofs: &self.roofs,
            billboards: &billboards,
            projection: scene.compute_projection(size),
            // A minified grate is reported as a hit, which is then not compared.
            is_grate_opaque: |hit| !is_magnified(hit) || is_grate_texel_opaque(get_texel(hit)),
        };
        let is_match = |actual: Rgb, sample: Sample| match sample {
            Sample::Sky => compute_colour_difference(actual, SKY_COLOUR) <= 3,
            Sample::Sprite(index) => actual == get_sprite_colour(index),
            Sample::Surface(hit) => {
                let symbol = self.symbols[hit.cell];
                let expected = compute_texel_colour(symbol, hit.kind, get_texel(&hit));
                let is_grate = symbol == '|' && matches!(hit.kind, SurfaceKind::Face(_));
                let is_adjacent_texel = |[dx, dy]: [f64; 2]| {
                    let offset = Vec2::new(dx as f32, dy as f32) * TEXTURE_OFFSET_SCALE;
                    let hit = SurfaceHit { uv: (hit.uv + offset + 1.0) % 1.0, ..hit };
                    actual == compute_texel_colour(symbol, hit.kind, get_texel(&hit))
                };
                actual == expected
                    || RAY_OFFSETS.into_iter().any(is_adjacent_texel)
                    || !is_magnified(&hit) && (is_grate || actual.0[2] == expected.0[2])
            }
        };
        for x in 0..size.x {
            let column = reference.build_column(f64::from(x) + 0.5);
            for y in 0..size.y {
                let (actual, expected) =
                    (frame.get_pixel(x, y), column.trace_ray(f64::from(y) + 0.5));
                let is_offset_match = |&[dx, dy]: &[f64; 2]| {
                    let column = reference.build_column(f64::from(x) + 0.5 + dx);
                    is_match(actual, column.trace_ray(f64::from(y) + 0.5 + dy))
                };
                assert!(
                    is_match(actual, expected) || RAY_OFFSETS.iter().any(is_offset_match),
                    "{label}: pixel ({x}, {y}) is {actual:?}, expected {expected:?}"
                );
            }
        }
    }
}

/// Applies the skyline rules of the level format.
fn compute_roof(level: &TestLevel, is_sky: &Grid<bool>, cell: Cell) -> f32 {
    let is_wall = |cell| level.terrain.tile(cell) == Tile::Wall;
    let is_relevant = |&other: &Cell| match is_sky.get(other) {
        None => false,
        Some(&is_other_sky) => {
            other == cell || !(is_wall(cell) && is_wall(other) || is_sky[cell] && is_other_sky)
        }
    };
    let neighbourhood =
        Cell::new(cell.x - 1, cell.y - 1).through(Cell::new(cell.x + 1, cell.y + 1));
    let ceilings =
        neighbourhood.filter(is_relevant).map(|cell| level.terrain.get_heights(cell).ceiling);
    ceilings.fold(f32::MIN, f32::max)
}

#[test]
fn every_pixel_of_random_terrain_matches_brute_force_ray() {
    let sizes = [(96, 60), (67, 45), (33, 101), (200, 23)].map(UVec2::from);
    for seed in 0..scale_case_count(60) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let level = RandomLevel::generate(rng, 14, 1 + seed as i32 % 3, 0.12);
        level.assert_view_matches(rng, sizes[seed as usize % sizes.len()], &format!("seed {seed}"));
    }
}

#[test]
fn every_pixel_matches_brute_force_ray_when_chunks_are_skipped() {
    for seed in 0..scale_case_count(12) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let level = RandomLevel::generate(rng, 100, [1, 9, 40][seed as usize % 3], 0.001);
        level.assert_view_matches(rng, UVec2::new(64, 90), &format!("seed {seed}"));
    }
}

#[test]
fn every_pixel_of_large_view_matches_brute_force_ray() {
    for seed in 0..scale_case_count(2) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let level = RandomLevel::generate(rng, 12, 2, 0.12);
        level.assert_view_matches(rng, UVec2::new(530, 1080), &format!("seed {seed}"));
    }
}

#[test]
fn flat_heightmap_matches_flat_fast_path() {
    let map = build_room_map(7).replacen("...", ".1D", 5).replacen("....", ",,|,", 2);
    let sky = Texture::from_image(build_noise_image(96, 8, 0));
    let level = TestLevel::new(&map, Some(&sky), build_style).with_heights(|_| Heights::FLAT);
    assert!(parse_symbols(&map).values().contains(&','));
    for (degrees, pitch) in [(-80.0, 0.0), (-140.0, 12.0), (-33.0, -45.0), (-100.0, 45.0)] {
        let mut scene = level.build_scene(4.3, 7.4, degrees);
        scene.camera.horizon = scene.camera.compute_horizon_offset(Pitch::from_degrees(pitch));
        let [general, flat] = [scene, Scene { heightmap: None, ..scene }]
            .map(|scene| RenderedFrame::render_scene(&scene));
        let mismatch_count =
            general.pixels.iter().zip(&flat.pixels).filter(|(a, b)| a != b).count();
        assert!(
            mismatch_count < flat.pixels.len() / 200,
            "{mismatch_count} pixels differ at {degrees}"
        );
    }
}
