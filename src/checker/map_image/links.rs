//! Draws a dotted arrow from each trigger's source to each thing that it changes.

use glam::Vec2;

use super::map_canvas::{BACKGROUND_COLOUR, MapCanvas};
use crate::{
    colour::Rgb,
    content::{Condition, Consequence, Level, Trigger},
};

pub(super) const LINK_COLOUR: Rgb = Rgb::hex(0x40f0d0);
/// Maximum number of links drawn. More would obscure the map.
const MAX_LINK_COUNT: usize = 2000;
/// Distance between the dots of a link, in pixels.
const DOT_SPACING: f32 = 7.0;

/// Returns the position of the cell or actor with `tag` that is nearest to the middle of them all.
fn locate_tag(level: &Level, tag: &str) -> Option<Vec2> {
    let targets = level.script.get_targets(tag);
    let actors = targets.spawn_indices.iter().map(|&index| level.spawns[index].pose.position);
    let positions: Vec<Vec2> =
        targets.cells.iter().map(|cell| cell.centre()).chain(actors).collect();
    let middle = positions.iter().sum::<Vec2>() / positions.len() as f32;
    positions.into_iter().min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))
}

fn get_source_tag(trigger: &Trigger) -> Option<&str> {
    use Condition::*;
    match &trigger.condition {
        Use(tag)
        | Shoot(tag)
        | Enter(tag)
        | Leave(tag)
        | Inside(tag)
        | Death(tag)
        | Pickup(tag)
        | HealthBelow { tag, .. } => Some(tag),
        Time(_) | Flag(_) | Unknown => None,
    }
}

/// Returns the tags that `consequence` changes. A flag stands for the triggers that read it.
fn collect_target_tags<'a>(
    level: &'a Level,
    consequence: &'a Consequence,
    follows_flags: bool,
) -> Vec<&'a str> {
    use Consequence::*;
    match consequence {
        OpenDoors(tag)
        | CloseDoors(tag)
        | Teleport(tag)
        | Spawn(tag)
        | Remove(tag)
        | Modify { tag, .. } => vec![tag],
        MoveFloor(movement) | MoveCeiling(movement) => vec![&movement.tag],
        SetFlag(flag) | ClearFlag(flag) if follows_flags => {
            let readers = level.script.triggers.iter().filter(|trigger| {
                trigger.requires.contains(flag)
                    || matches!(&trigger.condition, Condition::Flag(name) if name == flag)
            });
            let collect_tags = |reader: &'a Trigger| match get_source_tag(reader) {
                Some(tag) => vec![tag],
                None => reader
                    .consequences
                    .iter()
                    .flat_map(|it| collect_target_tags(level, it, false))
                    .collect(),
            };
            readers.flat_map(collect_tags).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn draw_links(canvas: &mut MapCanvas, level: &Level) {
    let links =
        level.script.triggers.iter().filter_map(|it| Some((it, get_source_tag(it)?))).flat_map(
            |(trigger, source)| {
                let targets =
                    trigger.consequences.iter().flat_map(|it| collect_target_tags(level, it, true));
                targets.map(move |target| [source, target])
            },
        );
    let radius = 1 + canvas.cell_size / 40;
    for tags in links.take(MAX_LINK_COUNT) {
        let [Some(from), Some(to)] =
            tags.map(|tag| Some(canvas.map_to_pixel(locate_tag(level, tag)?)))
        else {
            continue;
        };
        let offset = (to - from).as_vec2();
        for index in 0..(offset.length() / DOT_SPACING) as u32 {
            canvas.draw_disc(
                from + (offset.normalize() * DOT_SPACING * index as f32).as_ivec2(),
                radius - 1,
                LINK_COLOUR,
            );
        }
        canvas.draw_disc(from, radius + 3, BACKGROUND_COLOUR);
        canvas.draw_disc(from, radius + 2, LINK_COLOUR);
        if let Some(direction) = offset.try_normalize() {
            canvas.draw_arrowhead(to - (direction * 8.0).as_ivec2(), direction * 9.0, LINK_COLOUR);
        }
    }
}
