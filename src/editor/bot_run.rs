//! Sends the bot through the level in the background, and records where it went and was hurt.

use std::sync::Arc;

use bevy::prelude::*;

use super::proof::LevelSnapshot;
use crate::{
    bot::{PlayStyle, Trial},
    content::Difficulty,
    diagnostic::Report,
    menus::ViewerFactory,
    sim::{self, Hurt, Player, Pose, Setup},
    tasks::BackgroundTask,
};

/// The least distance between consecutive points of a route, in cells.
const ROUTE_SPACING: f32 = 0.25;
/// Damage taken within this many cells of the previous mark is added to that mark.
const DAMAGE_MERGE_DISTANCE: f32 = 1.0;

pub struct BotReport {
    /// The level that it played.
    pub snapshot: LevelSnapshot,
    pub trial: Trial,
    pub route: Vec<Vec2>,
    /// The positions at which it was hurt, each with the hit points lost.
    pub damage_marks: Vec<(Vec2, u32)>,
}

pub fn spawn_bot_run(
    snapshot: LevelSnapshot,
    (difficulty, seed): (Difficulty, u64),
    factory: ViewerFactory,
) -> BackgroundTask<Result<BotReport, Report>> {
    BackgroundTask::spawn(move || {
        let level = Arc::new(Report::require(|report| snapshot.build_level(report))?);
        let mut route = vec![level.start.position];
        let mut damage_marks = Vec::<(Vec2, u32)>::new();
        let mut app =
            factory.0(Setup { difficulty, seed, ..Setup::new(snapshot.content.clone(), level) });
        let mut players = app.world_mut().query_filtered::<(Entity, &Pose), With<Player>>();
        let trial = Trial::run_level(app.world_mut(), PlayStyle::Direct, |world, command| {
            sim::tick(world, command);
            let Ok((player, &Pose { position, .. })) = players.get_single(world) else { return };
            if route.last().is_some_and(|last| last.distance(position) >= ROUTE_SPACING) {
                route.push(position);
            }
            let hurts = world.resource::<Events<Hurt>>().iter_current_update_events();
            for hurt in hurts.filter(|hurt| hurt.target == player) {
                match damage_marks.last_mut() {
                    Some((mark, total)) if mark.distance(position) < DAMAGE_MERGE_DISTANCE => {
                        *total += hurt.amount
                    }
                    _ => damage_marks.push((position, hurt.amount)),
                }
            }
        });
        Ok(BotReport { snapshot, trial, route, damage_marks })
    })
}
