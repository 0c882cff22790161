//! Level and image fixtures for raycaster tests, independent of the rest of the game.

use std::{env, path::Path, thread};

use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};

use crate::{
    colour::Rgb,
    grid::{Angle, Axis, Cell, Grid, Heights, Panel, Terrain, Tile},
    raycast::{
        Atmosphere, Camera, CellStyle, Heightmap, Renderer, Scene, Scenery, Surface, Texture,
    },
};

pub const VIEW_SIZE: UVec2 = UVec2::new(480, 300);
pub const RED: Rgb = Rgb::hex(0xff0000);
pub const GREEN: Rgb = Rgb::hex(0x00ff00);
pub const BLUE: Rgb = Rgb::hex(0x0000ff);
pub const GREY: Rgb = Rgb::hex(0x808080);
/// Full light and no fog, so that pixels keep the colours of their texels.
pub const NEUTRAL_ATMOSPHERE: Atmosphere = Atmosphere {
    fog_distance: 0.0,
    fog_colour: Rgb::BLACK,
    fog_on_sky: false,
    ambient: Rgb::WHITE,
};

/// The terrain and scenery of a test level.
pub struct TestLevel {
    pub terrain: Terrain,
    pub scenery: Scenery,
    pub heightmap: Option<Heightmap>,
}

impl TestLevel {
    /// Parses `map`: `#`, digits and `P` are walls, `D` is a door and `|` a grate, both aligned
    /// north to south, and anything else is floor. `style` returns the style of each symbol.
    pub fn new(map: &str, sky: Option<&Texture>, style: impl Fn(char) -> CellStyle) -> Self {
        let symbols = parse_symbols(map);
        let terrain = Terrain::new(symbols.map(|symbol| match symbol {
            '#' | 'P' | '0'..='9' => Tile::Wall,
            'D' => Tile::Door(Panel { along: Axis::Y, progress: 0.0 }),
            '|' => Tile::Grate(Axis::Y),
            _ => Tile::Open,
        }));
        let mut used_symbols = symbols.values().to_vec();
        used_symbols.sort_unstable();
        used_symbols.dedup();
        let cells = symbols.map(|symbol| used_symbols.binary_search(symbol).unwrap() as u16);
        let styles: Vec<_> = used_symbols.into_iter().map(style).collect();
        Self {
            terrain,
            scenery: Scenery::new(cells, &styles, sky, NEUTRAL_ATMOSPHERE),
            heightmap: None,
        }
    }

    /// Parses `map` with grey for every surface.
    pub fn new_grey(map: &str) -> Self {
        Self::new(map, None, |_| build_solid_style(GREY, GREY))
    }

    /// Gives each cell the result of `get_heights`.
    pub fn with_heights(mut self, mut get_heights: impl FnMut(Cell) -> Heights) -> Self {
        for cell in self.terrain.tiles().cells() {
            self.terrain.set_heights(cell, get_heights(cell));
        }
        Self { heightmap: Some(Heightmap::new(&self.terrain, &self.scenery)), ..self }
    }

    /// Returns a scene whose eye is half a cell above the floor at (`x`, `y`).
    pub fn build_scene(&self, x: f32, y: f32, degrees: f32) -> Scene<'_> {
        let camera = Camera::new(Vec2::new(x, y), Angle::from_degrees(degrees).direction());
        Scene {
            heightmap: self.heightmap.as_ref(),
            eye_height: self.terrain.get_floor_height(Cell::at(camera.position)) + 0.5,
            ..Scene::new(&self.terrain, &self.scenery, camera)
        }
    }
}

pub fn parse_symbols(map: &str) -> Grid<char> {
    let rows: Vec<Vec<char>> = map.split_whitespace().map(|row| row.chars().collect()).collect();
    let symbol = |cell: Cell| rows[cell.y as usize][cell.x as usize];
    Grid::from_fn(rows[0].len() as u32, rows.len() as u32, symbol)
}

/// Returns the map of an empty room of `side` by `side` floor cells.
pub fn build_room_map(side: usize) -> String {
    let (wall_row, floor_row) = ("#".repeat(side + 2), format!("#{}#\n", ".".repeat(side)));
    format!("{wall_row}\n{}{wall_row}", floor_row.repeat(side))
}

/// Returns a style with walls of colour `wall`, and floor and ceiling of `plane_colour`.
pub fn build_solid_style(wall: Rgb, plane_colour: Rgb) -> CellStyle {
    build_textured_style(Texture::from_colour(wall), plane_colour)
}

pub fn build_textured_style(wall: Texture, plane_colour: Rgb) -> CellStyle {
    CellStyle::new(wall, Surface::Colour(plane_colour), Surface::Colour(plane_colour))
}

/// Builds an image that is transparent wherever `colour` returns `None`.
pub fn build_image(width: u32, height: u32, colour: impl Fn(u32, u32) -> Option<Rgb>) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| Rgba(colour(x, y).map_or([0; 4], Rgb::rgba)))
}

/// Builds an image of pseudo-random texels from `seed`.
pub fn build_noise_image(width: u32, height: u32, seed: u32) -> RgbaImage {
    build_image(width, height, |x, y| {
        let hash = (x * 7919 + y * 104_729 + seed * 613 + 1).wrapping_mul(0x9e37_79b9);
        Some(Rgb::hex((hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b) >> 8))
    })
}

/// The output of one render.
#[derive(PartialEq)]
pub struct RenderedFrame {
    pub size: UVec2,
    pub pixels: Vec<u32>,
}

impl RenderedFrame {
    pub fn render_scene(scene: &Scene) -> Self {
        Self::render_at_size(scene, VIEW_SIZE)
    }

    pub fn render_at_size(scene: &Scene, size: UVec2) -> Self {
        Self::render_with_renderer(&mut Renderer::default(), scene, size)
    }

    pub fn render_with_renderer(renderer: &mut Renderer, scene: &Scene, size: UVec2) -> Self {
        let mut pixels = vec![0; size.element_product() as usize];
        renderer.draw_scene(scene, &mut pixels, size);
        assert!(pixels.iter().all(|pixel| pixel >> 24 == 255), "expected alpha 255 in every pixel");
        let frame = Self { size, pixels };
        env::var_os("RAYKEEP_PICTURES")
            .inspect(|output_directory| frame.save_png(output_directory.as_ref()));
        frame
    }

    /// Saves the frame in `output_directory`, named after the current test and the first unused
    /// index.
    fn save_png(&self, output_directory: &Path) {
        let test_name = thread::current().name().unwrap().replace("::", "-");
        let path = (0..)
            .map(|n| output_directory.join(format!("{test_name}-{n}.png")))
            .find(|candidate| !candidate.exists());
        let (bytes, size) = (bytemuck::cast_slice(&self.pixels).to_vec(), self.size);
        if !self.pixels.is_empty() {
            RgbaImage::from_raw(size.x, size.y, bytes).unwrap().save(path.unwrap()).unwrap();
        }
    }

    pub fn get_pixel(&self, x: u32, y: u32) -> Rgb {
        let [r, g, b, _] = self.pixels[(y * self.size.x + x) as usize].to_le_bytes();
        Rgb([r, g, b])
    }

    pub fn get_centre_pixel(&self) -> Rgb {
        self.get_pixel(self.size.x / 2, self.size.y / 2)
    }

    /// Returns the pixel at the projection of the map point (`x`, `y`) at `height`.
    pub fn sample_world_point(&self, scene: &Scene, x: f32, y: f32, height: f32) -> Rgb {
        let projection = scene.compute_projection(self.size);
        let pixel = projection.project_point(projection.to_view_space(Vec2::new(x, y)), height);
        assert!(
            pixel.min_element() >= 0.0 && pixel.cmplt(self.size.as_vec2()).all(),
            "projected pixel {pixel} is out of bounds"
        );
        self.get_pixel(pixel.x as u32, pixel.y as u32)
    }

    /// Returns the corner and size of the bounding box of all pixels of `colour`.
    pub fn find_colour_bounds(&self, colour: Rgb) -> Option<(UVec2, UVec2)> {
        let expected = u32::from_le_bytes(colour.rgba());
        let matches = (0..).zip(&self.pixels).filter(|(_, pixel)| **pixel == expected);
        let positions = matches.map(|(i, _)| UVec2::new(i % self.size.x, i / self.size.x));
        let (min_corner, max_corner) =
            positions.map(|p| (p, p)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some((min_corner, max_corner - min_corner + 1))
    }
}

/// Returns the maximum per-channel difference between `a` and `b`.
pub fn compute_colour_difference(a: Rgb, b: Rgb) -> u8 {
    (0..3).map(|channel| a.0[channel].abs_diff(b.0[channel])).max().unwrap()
}
