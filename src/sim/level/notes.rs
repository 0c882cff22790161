//! Notes, which display a page when the player steps on them or uses them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Mention, PageText, Part, StoryPage},
    grid::EYE_HEIGHT,
    sim::{
        Controls, Id, Map, Phase, Player, Pose, SimApp, Stage, SteppedOn, is_playing,
        player::VERTICAL_REACH,
    },
};

/// Maximum distance from the player's heading to a note that Use reads, in cells.
const MAX_LATERAL_OFFSET: f32 = 0.45;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Note>().add_tick_event::<ShowPage>();
    app.add_rules(Phase::Touch, read_notes.run_if(is_playing));
}

/// A request to pause on a page after this tick. No simulation system reads it, and the game does
/// not pause in a replay or while a pilot has control.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
pub struct ShowPage(pub StoryPage);

/// Shows a page the first time that the player steps on its cell, and on each Use.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Note {
    title: PageText,
    text: PageText,
    picture: Option<String>,
    /// Whether stepping on the note no longer shows it.
    #[serde(rename = "read")]
    is_read: bool,
}

impl Part for Note {
    const NAME: &'static str = "raykeep:note";

    fn mentions(&self) -> Vec<Mention<'_>> {
        self.picture.as_deref().map(Mention::Texture).into_iter().collect()
    }
}

fn read_notes(
    mut notes: Query<(Entity, &Id, &Pose, &mut Note)>,
    player: Query<&Pose, With<Player>>,
    (controls, map, stage): (Controls, Res<Map>, Res<Stage>),
    (mut steps, mut pages): (EventReader<SteppedOn>, EventWriter<ShowPage>),
) {
    let used_note = player.get_single().ok().filter(|_| controls.interact).and_then(|player| {
        let reach = *stage.content.rules.use_reach;
        let candidates = notes.iter().filter_map(|(entity, &id, pose, _)| {
            Some((measure_use_distance(player, pose, &map, reach)?, id, entity))
        });
        candidates.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|it| it.2)
    });
    for entity in used_note.into_iter().chain(steps.read().map(|step| step.0)) {
        let Ok((.., mut note)) = notes.get_mut(entity) else { continue };
        if !note.is_read || used_note == Some(entity) {
            note.is_read = true;
            let Note { title, text, picture, .. } = note.clone();
            pages.send(ShowPage(StoryPage { title, text, picture }));
        }
    }
}

/// Returns the distance to `note` along the heading of `player`, if it is in view within `reach`.
fn measure_use_distance(player: &Pose, note: &Pose, map: &Map, reach: f32) -> Option<f32> {
    let (offset, direction) = (note.position - player.position, player.angle.direction());
    let distance = offset.dot(direction);
    let [from, to] = [player, note]
        .map(|pose| pose.position.extend(map.get_floor_height(pose.cell()) + EYE_HEIGHT));
    let is_usable = (0.0..=reach).contains(&distance)
        && offset.perp_dot(direction).abs() <= MAX_LATERAL_OFFSET
        && (to.z - from.z).abs() < VERTICAL_REACH
        && map.is_clear_3d(from, to);
    is_usable.then_some(distance)
}
