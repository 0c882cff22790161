//! Draws actor sprites, patrol paths and the player's start.

use std::collections::BTreeMap;

use glam::{IVec2, UVec2};
use image::{RgbaImage, imageops};

use super::map_canvas::{
    BACKGROUND_COLOUR, ENEMY_COLOUR, EXIT_COLOUR, MUTED_COLOUR, MapCanvas, PATROL_COLOUR,
    START_COLOUR,
};
use crate::{
    colour::Rgb,
    content::{Actor, Content, Difficulty, Figure, Level, get_lock_colour},
    grid::Cell,
    sim::{Exit, Look, Patrol, Pickup, roles},
};

/// Minimum cell size, in pixels, at which actors are drawn as sprites instead of discs.
const MIN_SPRITE_CELL_SIZE: i32 = 14;
/// Maximum number of patrol segments drawn. More would obscure the map.
const MAX_PATROL_SEGMENT_COUNT: usize = 5000;

pub(super) fn draw_patrols(canvas: &mut MapCanvas, level: &Level, difficulty: Difficulty) {
    let last_cell_centre = Cell::new(level.width() as i32 - 1, level.height() as i32 - 1).centre();
    let patrols = level.spawns_on(difficulty).filter_map(|spawn| spawn.actor.get::<Patrol>());
    let segments =
        patrols.flat_map(|patrol| patrol.points.iter().zip(patrol.points.iter().cycle().skip(1)));
    for (from, to) in segments.take(MAX_PATROL_SEGMENT_COUNT) {
        let [from, to] =
            [from, to].map(|end| end.centre().clamp(Cell::default().centre(), last_cell_centre));
        let dot_count = (from.distance(to) * canvas.cell_size as f32 / 8.0).max(1.0) as u32;
        for dot in 0..=dot_count {
            let (position, radius) = (
                canvas.map_to_pixel(from.lerp(to, dot as f32 / dot_count as f32)),
                canvas.cell_size / 32,
            );
            canvas.draw_disc(position, radius + if dot == 0 { 2 } else { 0 }, PATROL_COLOUR);
        }
    }
}

pub(super) fn draw_actors(
    canvas: &mut MapCanvas,
    level: &Level,
    content: &Content,
    difficulty: Difficulty,
) {
    let cell_size = canvas.cell_size;
    let mut icon_cache = BTreeMap::new();
    for spawn in level.spawns.iter().filter(|spawn| spawn.is_present_on(difficulty)) {
        let (position, highlight) =
            (canvas.map_to_pixel(spawn.pose.position), get_highlight_colour(&spawn.actor));
        let look = spawn.actor.get::<Look>();
        if cell_size < MIN_SPRITE_CELL_SIZE {
            let colour = highlight.or(look.map(|_| MUTED_COLOUR));
            colour
                .into_iter()
                .for_each(|colour| canvas.draw_disc(position, (cell_size - 1) / 2, colour));
            continue;
        }
        if let Some(colour) = highlight {
            if roles::is_enemy(&*spawn.actor) {
                let direction = spawn.pose.angle.direction() * cell_size as f32;
                canvas.draw_arrowhead(
                    position + (direction * 0.45).as_ivec2(),
                    direction * 0.25,
                    colour,
                );
            }
            canvas.draw_disc(position, cell_size * 9 / 20, colour);
            canvas.draw_disc(
                position,
                cell_size * 9 / 20 - 1 - cell_size / 32,
                colour.mix(BACKGROUND_COLOUR, 0.65),
            );
        }
        let Some(look) = look else { continue };
        let side = if spawn.actor.get::<Pickup>().is_some() {
            cell_size * 2 / 3
        } else {
            cell_size * 9 / 10
        };
        let create_icon = || build_icon(level.find_figure(&look.model, content)?, side as u32);
        if let Some(image) = icon_cache.entry((&look.model, side)).or_insert_with(create_icon) {
            canvas.image(position - UVec2::from(image.dimensions()).as_ivec2() / 2, image);
        }
    }
    let direction = level.start.angle.direction() * (cell_size as f32 * 0.5).max(9.0);
    let position = canvas.map_to_pixel(level.start.position);
    for offset in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
        canvas.draw_arrowhead(position + offset * 2, direction, BACKGROUND_COLOUR);
    }
    canvas.draw_arrowhead(position, direction, START_COLOUR);
}

/// Returns the highlight colour for a key, exit, teleporter or enemy, or `None` for other actors.
fn get_highlight_colour(actor: &Actor) -> Option<Rgb> {
    let key = actor.get::<Pickup>().and_then(|pickup| pickup.key.as_deref());
    match key {
        Some(_) => Some(get_lock_colour(key)),
        None if actor.get::<Exit>().is_some() || actor.leads_to().is_some() => Some(EXIT_COLOUR),
        None => roles::is_enemy(actor).then_some(ENEMY_COLOUR),
    }
}

/// Returns the front view of `model`, cropped and scaled to fit a square of `side` pixels.
fn build_icon(model: &Figure, side: u32) -> Option<RgbaImage> {
    let trimmed = model.render_portrait()?;
    let size = UVec2::from(trimmed.dimensions());
    let fitted = (size * side / size.max_element()).max(UVec2::ONE);
    Some(imageops::resize(&trimmed, fitted.x, fitted.y, imageops::FilterType::CatmullRom))
}
