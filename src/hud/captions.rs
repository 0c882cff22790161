//! Sound captions, each with an arrow that points to the sound's source.

use bevy::prelude::*;

use super::{
    Overlay,
    stage_scoped_list::StageScopedList,
    style::{INK, PLAIN},
};
use crate::{
    grid::{Angle, Side},
    session::AfterTick,
    sim::{Player, Pose, Sound, Stage, Tick},
    store::Settings,
    view::Lens,
};

const CAPTION_SECONDS: f32 = 2.5;
const MAX_CAPTIONS: usize = 5;
/// Maximum distance of a captioned sound, in cells.
const MAX_CAPTION_DISTANCE: f32 = 20.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Captions>().add_systems(AfterTick, collect_captions);
}

/// The text, source position and tick of each caption, newest first.
type Captions = StageScopedList<(String, Option<Vec2>, Tick)>;

fn collect_captions(
    mut captions: ResMut<Captions>,
    mut sounds: EventReader<Sound>,
    player: Query<&Pose, With<Player>>,
    (stage, now): (Res<Stage>, Res<Tick>),
) {
    let Ok(player) = player.get_single() else { return };
    let captions = captions.get_items_mut(&stage);
    captions
        .retain(|(_, _, tick)| (0.0..CAPTION_SECONDS).contains(&(now.seconds() - tick.seconds())));
    for sound in sounds.read().filter(|sound| {
        sound.from.is_none_or(|source| source.distance(player.position) < MAX_CAPTION_DISTANCE)
    }) {
        if let Some(text) =
            stage.content.sounds.get(&sound.name).and_then(|sound| sound.caption.as_ref())
        {
            captions.retain(|(other, _, _)| other != text);
            captions.insert(0, (text.clone(), sound.from, *now));
            captions.truncate(MAX_CAPTIONS);
        }
    }
}

pub(super) fn draw_captions(
    mut overlay: ResMut<Overlay>,
    mut captions: ResMut<Captions>,
    (settings, lens, stage): (Res<Settings>, Res<Lens>, Res<Stage>),
) {
    let mut bottom = overlay.size().y - 52;
    for (text, source, _) in captions.get_items_mut(&stage).iter().filter(|_| settings.captions) {
        let arrow = source.map_or("·", |source| {
            let turn =
                Angle::of(lens.camera.direction).turn_to(Angle::of(source - lens.camera.position));
            ["↑", "→", "↓", "←"][Side::nearest(Angle(turn as u16)) as usize]
        });
        let lines: Vec<&str> = PLAIN.wrap(text, overlay.size().x / 2).collect();
        let width = lines.iter().map(|line| PLAIN.width(line)).max().unwrap_or(0);
        let extra_height = (lines.len().max(1) as i32 - 1) * PLAIN.line_height();
        let position = IVec2::new(4, bottom - extra_height);
        bottom = position.y - 13;
        overlay.veil(position, IVec2::new(width + 19, 12 + extra_height), INK, 0.8);
        overlay.text(position + IVec2::new(7 - PLAIN.width(arrow) / 2, 2), arrow, PLAIN);
        for (row, line) in (0..).zip(lines) {
            overlay.text(position + IVec2::new(15, 2 + row * PLAIN.line_height()), line, PLAIN);
        }
    }
}
