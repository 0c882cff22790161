//! Checks of doors, locks, teleporters and exits that do not depend on reachability.

use std::{collections::BTreeSet, path::Path};

use super::{
    actions::{iter_with_drops, locate_exit},
    issues::{Issue, IssueKind, IssueSet},
};
use crate::{
    content::{Consequence, Content, Level, Structure, split_level_selector},
    grid::{Cell, Side, Tile},
    sim::Pickup,
    storage,
};

pub(super) fn check_doors_and_teleporters(level: &Level, content: &Content, issues: &mut IssueSet) {
    let actors = level.spawns.iter().flat_map(|spawn| iter_with_drops(&spawn.actor, content));
    let keys: BTreeSet<&str> =
        actors.filter_map(|(actor, _)| actor.get::<Pickup>()?.key.as_deref()).collect();
    for (cell, structure) in level.structures() {
        let (Structure::Door(door), Tile::Door(panel)) = (structure, level.terrain.tile(cell))
        else {
            continue;
        };
        let mut jamb_sides = Side::ALL.into_iter().filter(|side| side.axis() == panel.along);
        if jamb_sides.any(|side| level.terrain.tile(cell.step(side)) == Tile::Open) {
            let hint = "put a wall on its left and right, or above and below it";
            issues.add_issue(Issue::new(
                IssueKind::UnframedDoor,
                cell,
                "this door has no wall beside it",
                hint,
            ));
        }
        if let Some(key) = door
            .key
            .as_deref()
            .filter(|key| !keys.contains(key) && !is_opened_by_trigger(level, cell))
        {
            let message = format!("this door needs the `{key}` key, and the level has none");
            let hint = format!(
                "place an actor with `pickup = {{ key = \"{key}\" }}`, or add the key to an enemy's `drops`"
            );
            issues.add_issue(Issue::new(IssueKind::MissingKey, cell, message, hint));
        }
    }
    for spawn in &level.spawns {
        if let Some(destination) = spawn
            .actor
            .leads_to()
            .filter(|&destination| level.terrain.tile(destination) != Tile::Open)
        {
            let message = format!(
                "this `{}` leads to cell {destination}, which is not floor",
                spawn.actor.name
            );
            let hint = "cells are [column, row], counted from 0";
            issues.add_issue(Issue::new(
                IssueKind::InvalidTeleport,
                spawn.pose.cell(),
                message,
                hint,
            ));
        }
    }
}

/// Reports a `level` that is in the campaign of `content` and has no exit.
pub(super) fn check_campaign_exit(level: &Level, content: &Content, issues: &mut IssueSet) {
    if locate_exit(level, content).is_some() {
        return;
    }
    let level_path = storage::make_absolute(Path::new(level.source_map.get_path()));
    let selected_path = level.source_map.file.clone().unwrap_or_default();
    let (_, selector) = split_level_selector(&selected_path);
    let is_this_level = |name: &String| {
        selector.is_none_or(|selector| name.ends_with(&format!("#{selector}")))
            && (content.find_level_file(name)).is_some_and(|file| {
                storage::make_absolute(Path::new(&file.get_display_path())) == level_path
            })
    };
    let names = &content.campaign.levels;
    let Some(index) = names.iter().position(is_this_level) else { return };
    let next_level = (names.get(index + 1)).filter(|next| {
        content.find_episode_index(next) == content.find_episode_index(&names[index])
    });
    let (kind, consequence) = match next_level {
        Some(next) => (IssueKind::UnreachableExit, format!("`{next}` is never reached")),
        None => (IssueKind::UnreachableEnding, "the campaign never ends".into()),
    };
    let message = format!("the campaign level `{}` has no exit, so {consequence}", names[index]);
    let hint = "add an exit with the symbol X, or remove the level from assets/campaign.toml";
    issues.add_issue(Issue::new(kind, level.start.cell(), message, hint));
}

fn is_opened_by_trigger(level: &Level, door: Cell) -> bool {
    level.script.iter_consequences().any(|consequence| {
        matches!(consequence, Consequence::OpenDoors(tag) if level.script.get_targets(tag).contains_cell(door))
    })
}
