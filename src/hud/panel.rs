//! Health, score, ammunition and keys along the bottom, and the crosshair.

use std::collections::BTreeMap;

use bevy::prelude::*;
use image::{RgbaImage, imageops};

use super::{
    DamageVignette, FullMap, Overlay, draw_crosshair,
    style::{ALARM, BLOOD, BRASS, DIM, GILT, PLAIN, QUIET, plate},
};
use crate::{
    art::canvas::{Align, Canvas, Type, font::iter_clusters},
    colour::Rgb,
    content::{Content, Weapon},
    sim::{Arsenal, Health, Look, Outcome, Pickup, Player, Stage, Tick},
    store::Settings,
    view::{HorizonOffset, Lens},
};

const PANEL_SIZE: IVec2 = IVec2::new(132, 32);
const MARGIN: i32 = 4;
const HEART_COUNT: u32 = 10;
/// Maximum side length of a key icon, in pixels.
const MAX_ICON_SIZE: u32 = 22;

pub(super) fn draw_status_panels(
    mut overlay: ResMut<Overlay>,
    player: Query<(&Player, Option<&Health>, Option<&Arsenal>)>,
    (stage, damage_vignette): (Res<Stage>, Res<DamageVignette>),
    (lens, horizon_offset): (Res<Lens>, Res<HorizonOffset>),
    (full_map, outcome, settings): (Res<FullMap>, Res<Outcome>, Res<Settings>),
    now: Res<Tick>,
    mut icons: Local<BTreeMap<String, Option<RgbaImage>>>,
) {
    let Ok((player, health, arsenal)) = player.get_single() else { return };
    let canvas: &mut Canvas = &mut overlay;
    let left = IVec2::new(MARGIN, canvas.size().y - MARGIN - PANEL_SIZE.y);
    let right = IVec2::new(canvas.size().x - MARGIN - PANEL_SIZE.x, left.y);
    plate(canvas, left, PANEL_SIZE);
    draw_score(canvas, left + IVec2::new(PANEL_SIZE.x - 7, 19), player.score);
    health.into_iter().for_each(|health| draw_health(canvas, left, health));
    let mut keys_bottom = right.y;
    if let Some(arsenal) = arsenal
        && let Some(weapon) = stage.content.weapons.get(&arsenal.held)
    {
        draw_ammunition(canvas, right, arsenal, weapon);
        keys_bottom = draw_weapon_title(canvas, right, &weapon.title, now.seconds());
    }

    if stage.is_changed() {
        icons.clear();
    }
    for (slot, key) in (0..).zip(player.keys.iter().take(5)) {
        let corner =
            right.with_y(keys_bottom) + IVec2::new(PANEL_SIZE.x - 28 * (slot + 1) + 1, -29);
        plate(canvas, corner, IVec2::splat(27));
        match icons.entry(key.clone()).or_insert_with(|| build_key_icon(key, &stage.content)) {
            Some(icon) => {
                canvas.image(corner + (27 - UVec2::from(icon.dimensions()).as_ivec2()) / 2, icon)
            }
            None => canvas.text(
                corner + IVec2::new(14, 10),
                iter_clusters(key).next().unwrap_or_default().1,
                GILT.aligned(Align::Centre),
            ),
        }
    }

    if !full_map.0 && *outcome == Outcome::Playing {
        let shift = (lens.camera.horizon - horizon_offset.0) * canvas.size().y as f32;
        let centre = canvas.size() / 2 + IVec2::Y * shift.round() as i32;
        draw_crosshair(canvas, centre, &settings);
        for &(source, intensity) in &damage_vignette.damage_sources {
            let direction = source - lens.camera.position;
            let screen_direction = Vec2::new(
                lens.camera.direction.perp_dot(direction),
                -lens.camera.direction.dot(direction),
            );
            draw_damage_indicator(
                canvas,
                centre.as_vec2(),
                screen_direction.normalize_or_zero(),
                intensity,
            );
        }
    }
}

/// Draws `value` as three large digits, with dimmed leading zeros.
fn draw_counter(canvas: &mut Canvas, right_top: IVec2, value: u32, style: Type) {
    draw_padded_number(canvas, right_top, &value.min(999).to_string(), 3, style.bold().scaled(2));
}

fn draw_score(canvas: &mut Canvas, right_top: IVec2, score: u32) {
    draw_padded_number(canvas, right_top, &score.to_string(), 11, Type { bold: false, ..GILT });
}

fn draw_padded_number(
    canvas: &mut Canvas,
    right_top: IVec2,
    number: &str,
    digit_count: usize,
    style: Type,
) {
    let style = style.aligned(Align::Right);
    let padding = "0".repeat(digit_count.saturating_sub(number.len()));
    let padding_style = Type { colour: DIM, foot: DIM, ..style };
    canvas.text(
        right_top - IVec2::X * (style.width(number) + style.scale),
        &padding,
        padding_style,
    );
    canvas.text(right_top, number, style);
}

fn draw_health(canvas: &mut Canvas, corner: IVec2, health: &Health) {
    draw_counter(
        canvas,
        corner + IVec2::new(46, 9),
        health.left(),
        if health.share() <= 0.25 { ALARM } else { GILT },
    );
    let full_heart_count = (health.share() * HEART_COUNT as f32).ceil() as u32;
    for heart in 0..HEART_COUNT {
        let style = if heart < full_heart_count {
            Type::new(Rgb::hex(0xff8870)).fading_to(Rgb::hex(0xb01828))
        } else {
            Type::new(DIM)
        };
        canvas.text(corner + IVec2::new(49 + heart as i32 * 8, 6), "♥", style);
    }
}

/// Draws `title` in the ammunition panel at `corner`, or wrapped in a panel above if it does not
/// fit. Returns the y coordinate of the top of the panels.
fn draw_weapon_title(canvas: &mut Canvas, corner: IVec2, title: &str, seconds: f32) -> i32 {
    if PLAIN.wrap(title, PANEL_SIZE.x - 56).nth(1).is_none() {
        canvas.text(corner + IVec2::new(7, 6), title, PLAIN);
        return corner.y;
    }
    let page = PLAIN.get_looping_page(title, PANEL_SIZE.x - 14, 3, seconds);
    let height = page.lines.len() as i32 * PLAIN.line_height() + 8;
    let corner = corner - IVec2::Y * (height + 1);
    plate(canvas, corner, PANEL_SIZE.with_y(height));
    for (row, line) in (0..).zip(page.lines) {
        canvas.text(corner + IVec2::new(7, 6 + row * PLAIN.line_height()), line, PLAIN);
    }
    corner.y
}

fn draw_ammunition(canvas: &mut Canvas, corner: IVec2, arsenal: &Arsenal, weapon: &Weapon) {
    plate(canvas, corner, PANEL_SIZE);
    let counter_position = corner + IVec2::new(PANEL_SIZE.x - 7, 9);
    let (Some(kind), Some(loaded)) = (&weapon.ammo, arsenal.loaded(&arsenal.held, weapon)) else {
        return canvas.text(counter_position, "---", QUIET.bold().scaled(2).aligned(Align::Right));
    };
    let rounds = arsenal.rounds(kind);
    draw_counter(
        canvas,
        counter_position,
        rounds,
        if rounds * 4 <= *weapon.magazine { ALARM } else { GILT },
    );

    // One pip for each round in the magazine, or for several when they would not fit.
    let pip_count = (*weapon.magazine).min(25);
    let pitch = (75 / pip_count.max(1) as i32).min(7);
    for pip in 0..pip_count {
        let is_loaded = pip * *weapon.magazine < loaded * pip_count;
        let position = corner + IVec2::new(7 + pip as i32 * pitch, 18);
        canvas.fill(
            position,
            IVec2::new(pitch - 1 - pitch / 5, 8),
            if is_loaded { BRASS } else { DIM },
        );
        canvas.fill(
            position,
            IVec2::new(pitch - 1 - pitch / 5, 2),
            if is_loaded { PLAIN.colour } else { DIM },
        );
    }
}

/// Builds an icon from the cropped sprite of the first pickup that grants `key`.
fn build_key_icon(key: &str, content: &Content) -> Option<RgbaImage> {
    let gives_key = |pickup: &Pickup| pickup.key.as_deref() == Some(key);
    let (_, actor) = content.actors.iter().find(|(_, actor)| actor.get().is_some_and(gives_key))?;
    let cropped = content.models.get(&actor.get::<Look>()?.model)?.render_portrait()?;
    let size = UVec2::from(cropped.dimensions());
    let scaled_size =
        (size * MAX_ICON_SIZE / size.max_element().max(MAX_ICON_SIZE)).max(UVec2::ONE);

    Some(imageops::resize(&cropped, scaled_size.x, scaled_size.y, imageops::Nearest))
}

/// Draws a wedge near the crosshair that points in `direction`, towards a damage source.
fn draw_damage_indicator(canvas: &mut Canvas, centre: Vec2, direction: Vec2, intensity: f32) {
    let (base, half_width, height) = (centre + direction * 46.0, 15.0, 2.0 + 8.0 * intensity);
    for step in -30..=30 {
        let across = step as f32 / 30.0;
        let base_point =
            base + direction.perp() * across * half_width - direction * across * across * 3.0;
        let tip = base_point + direction * height * (1.0 - across.abs());
        canvas.line(base_point.as_ivec2(), tip.as_ivec2(), BLOOD);
    }
}
