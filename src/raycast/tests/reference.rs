//! A per-pixel reference renderer, which the optimised renderer is compared against.

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::fixtures::{
    RenderedFrame, TestLevel, build_image, build_noise_image, compute_colour_difference,
    parse_symbols,
};
use crate::{
    colour::Rgb,
    grid::{Cell, Grid, Hit, Side, Tile},
    raycast::{Atmosphere, Billboard, CellStyle, Light, Scene, Sprite, Surface, Texture},
};

const MAP: &str = "
    #####11111##
    #....1.....#
    #.,,.D..2..#
    #.,,.1.....#
    #....|..,|.#
    #.2..1..,|.#
    #....1.....#
    ############";

/// Generates the image of a symbol's surface: faces (0 to 3, by side), floor (4) or ceiling (5).
type TextureGenerator = fn(char, usize) -> RgbaImage;

/// Renders a level pixel by pixel from unprocessed images.
struct ReferenceRenderer {
    symbols: Grid<char>,
    images: Grid<[RgbaImage; 6]>,
    sprite: RgbaImage,
}

/// One surface's colour and depth at one pixel.
struct Sample {
    depth: f32,
    colour: Vec3,
    /// Whether the pixel is smaller than a texel, so that no mip level is used.
    is_magnified: bool,
}

impl ReferenceRenderer {
    fn new(map: &str, generate_texture: TextureGenerator) -> Self {
        let symbols = parse_symbols(map);
        let images = symbols.map(|&symbol| {
            std::array::from_fn(|surface_index| generate_texture(symbol, surface_index))
        });
        Self { symbols, images, sprite: generate_texture('|', 0) }
    }

    fn build_level(&self, map: &str) -> TestLevel {
        TestLevel::new(map, None, |symbol| {
            let (cell, _) =
                self.symbols.iter().find(|(_, cell_symbol)| **cell_symbol == symbol).unwrap();
            let [east, south, west, north, floor, ceiling] =
                self.images[cell].clone().map(Texture::from_image);
            let (floor, ceiling) = (Surface::Texture(floor), Surface::Texture(ceiling));
            CellStyle {
                faces: [east.clone(), south, west, north],
                ..CellStyle::new(east, floor, ceiling)
            }
        })
    }

    fn render_column(&self, scene: &Scene, size: UVec2, x: u32) -> Vec<Sample> {
        let (camera_position, forward) = (scene.camera.position, scene.camera.direction);
        let (width, height) = (size.x as f32, size.y as f32);
        let plane = forward.perp() * 0.66 * (width / height) / 1.6;
        let ray = forward + plane * (2.0 * (x as f32 + 0.5) / width - 1.0);
        let pixel_width = 2.0 * plane.length() / width;
        let mut hits = Vec::new();
        let wall =
            scene.terrain.cast(camera_position, ray, f32::MAX, |grate| hits.push(grate)).unwrap();
        hits.push(wall);

        let pixel = |y: u32| {
            let screen_y =
                (y as f32 + 0.5 - (height * (0.5 + scene.camera.horizon)).round()) / height;
            let faces = hits.iter().filter_map(|hit: &Hit| {
                let (depth, foreshortening) = (hit.distance, hit.face.axis().of(ray).abs());
                let uv = Vec2::new(hit.across, 0.5 + screen_y * depth);
                let footprint = Vec2::new(pixel_width / foreshortening, 1.0 / height) * depth;
                let side =
                    if matches!(hit.face, Side::North | Side::South) { 140.0 } else { 256.0 };
                let light =
                    compute_light(scene, camera_position + ray * (depth - 0.01)) * side / 256.0;
                sample_image(&self.images[hit.cell][hit.face as usize], uv, footprint, depth, light)
            });
            let sprites = scene.billboards.iter().filter_map(|billboard| {
                let offset = billboard.position - camera_position;
                let depth = offset.dot(forward);
                let sprite_height = billboard.scale * height / depth;
                let sprite_width =
                    sprite_height * self.sprite.width() as f32 / self.sprite.height() as f32;
                let centre_x = width / 2.0 + offset.dot(forward.perp()) / depth / pixel_width;
                let up = (0.5 - screen_y * depth - billboard.elevation) / billboard.scale;
                let uv = Vec2::new((x as f32 + 0.5 - centre_x) / sprite_width + 0.5, 1.0 - up);
                let light = compute_light(scene, billboard.position);
                sample_image(
                    &self.sprite,
                    uv,
                    1.0 / Vec2::new(sprite_width, sprite_height),
                    depth,
                    light,
                )
                .filter(|_| depth > 0.0 && depth < wall.distance)
            });
            let nearest = faces.chain(sprites).min_by(|a, b| a.depth.total_cmp(&b.depth));
            nearest.unwrap_or_else(|| {
                let depth = 0.5 / screen_y.abs();
                let point = camera_position + ray * depth;
                let image = &self.images[Cell::at(point)][if screen_y > 0.0 { 4 } else { 5 }];
                let footprint = (pixel_width * depth * depth / (screen_y.abs() * height)).sqrt();
                let (uv, footprint) = (point - point.floor(), Vec2::splat(footprint));
                sample_image(image, uv, footprint, depth, compute_light(scene, point)).unwrap()
            })
        };
        (0..size.y).map(pixel).collect()
    }

    /// Returns the fraction of the pixels selected by `should_compare` that differ by more than
    /// `tolerance`.
    fn measure_mismatch_fraction(
        &self,
        scene: &Scene,
        size: UVec2,
        tolerance: u8,
        should_compare: fn(&Sample) -> bool,
    ) -> f32 {
        let frame = RenderedFrame::render_at_size(scene, size);
        let atmosphere = scene.scenery.atmosphere;
        let (mut compared_count, mut mismatch_count) = (0, 0);
        for x in 0..size.x {
            for (y, sample) in
                (0..).zip(self.render_column(scene, size, x)).filter(|(_, s)| should_compare(s))
            {
                let transmittance =
                    (256.0 - 256.0 * sample.depth / atmosphere.fog_distance).max(36.0) / 256.0;
                let colour = atmosphere.fog_colour.fractions().lerp(sample.colour, transmittance);
                compared_count += 1;
                mismatch_count += u32::from(
                    compute_colour_difference(frame.get_pixel(x, y), Rgb::from_fractions(colour))
                        > tolerance,
                );
            }
        }
        assert!(
            compared_count > size.element_product() / 3,
            "only {compared_count} pixels were compared"
        );
        mismatch_count as f32 / compared_count as f32
    }
}

fn sample_image(
    image: &RgbaImage,
    uv: Vec2,
    footprint: Vec2,
    depth: f32,
    light: Vec3,
) -> Option<Sample> {
    let size = UVec2::from(image.dimensions());
    let is_inside = uv.min_element() >= 0.0 && uv.max_element() <= 1.0;
    let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
    let [r, g, b, alpha] = image.get_pixel(texel.x, texel.y).0;
    let is_magnified = (footprint * size.as_vec2()).max_element() < 0.99;
    // A mip level may be opaque where the image is transparent, so minified pixels are not
    // compared.
    let is_opaque = alpha >= 128 || !is_magnified;
    let colour = Rgb([r, g, b]).fractions() * light;
    (is_inside && is_opaque).then_some(Sample { depth, colour, is_magnified })
}

fn compute_light(scene: &Scene, point: Vec2) -> Vec3 {
    let unoccluded_lights =
        scene.lights.iter().filter(|light| scene.terrain.is_clear(light.position, point));
    unoccluded_lights.fold(scene.scenery.atmosphere.ambient.fractions(), |sum, light| {
        let falloff =
            (1.0 - point.distance_squared(light.position) / light.radius.powi(2)).max(0.0);
        sum + light.colour.fractions() * light.intensity * falloff * falloff
    })
}

fn pick_random_position(level: &TestLevel, rng: &mut ChaCha8Rng) -> Vec2 {
    let open_cells: Vec<_> =
        level.terrain.tiles().iter().filter(|(_, t)| **t == Tile::Open).collect();
    let offset = Vec2::new(rng.random_range(0.1..0.9), rng.random_range(0.1..0.9));
    open_cells[rng.random_range(0..open_cells.len())].0.corner() + offset
}

#[test]
fn magnified_pixels_match_reference_renderer() {
    let reference = ReferenceRenderer::new(MAP, |symbol, surface_index| {
        let (width, height) =
            [(16, 16), (64, 64), (23, 37), (40, 9), (19, 12), (32, 32)][surface_index];
        let mut image = build_noise_image(width, height, symbol as u32 * 8 + surface_index as u32);
        if symbol == '|' && surface_index < 4 {
            image.pixels_mut().for_each(|texel| texel[3] = texel[0]);
        }
        image
    });
    let mut level = reference.build_level(MAP);
    level.scenery.atmosphere = Atmosphere { fog_colour: Rgb::hex(0x204060), ..Default::default() };
    level.terrain.set_door_progress(Cell::new(5, 2), 0.4);
    let sprite = Sprite::new(&reference.sprite);
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for size in
        [(240, 150), (203, 131), (160, 100), (97, 400)].repeat(4).into_iter().chain([(1280, 720)])
    {
        let billboards: Vec<_> = (0..5)
            .map(|_| Billboard {
                scale: rng.random_range(0.3..1.0),
                elevation: rng.random_range(0.0..0.2),
                ..Billboard::new(pick_random_position(&level, &mut rng), &sprite)
            })
            .collect();
        let camera_position = pick_random_position(&level, &mut rng);
        let mut scene =
            level.build_scene(camera_position.x, camera_position.y, rng.random_range(0.0..360.0));
        scene.billboards = &billboards;
        scene.camera.horizon = rng.random_range(-0.2..0.2);
        // A pixel whose centre lies on a texel boundary may sample either texel.
        let mismatch_fraction =
            reference
                .measure_mismatch_fraction(&scene, size.into(), 2, |sample| sample.is_magnified);
        assert!(
            mismatch_fraction < 0.005,
            "mismatch fraction {mismatch_fraction} for {:?}",
            scene.camera
        );
    }
}

#[test]
fn lighting_and_mipmaps_match_reference_within_tolerance() {
    let map = &super::fixtures::build_room_map(9);
    let reference = ReferenceRenderer::new(map, |_, surface_index| {
        let wave = |coordinate: u32| 120 + coordinate.abs_diff(32) as u8;
        build_image(64, 64, |x, y| Some(Rgb([wave(x), wave(y), 40 * surface_index as u8])))
    });
    let mut level = reference.build_level(map);
    level.scenery.atmosphere = Atmosphere { ambient: Rgb::hex(0x304050), ..Default::default() };
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..6 {
        let lights = [0xffc080, 0x4080ff, 0xff2020].map(|colour| Light {
            position: pick_random_position(&level, &mut rng),
            height: 0.5,
            colour: Rgb::hex(colour),
            radius: rng.random_range(3.0..8.0),
            intensity: 0.7,
        });
        let camera_position = pick_random_position(&level, &mut rng);
        let scene = Scene {
            lights: &lights,
            ..level.build_scene(camera_position.x, camera_position.y, rng.random_range(0.0..360.0))
        };
        let mismatch_fraction =
            reference.measure_mismatch_fraction(&scene, UVec2::new(240, 150), 6, |_| true);
        assert!(
            mismatch_fraction < 0.005,
            "mismatch fraction {mismatch_fraction} for {:?}",
            scene.camera
        );
    }
}
