//! A level's triggers, compiled to rules over the checker's conditions.
//!
//! A rule that can only open things is monotone, and the flood fill fires it at once. The search
//! branches on the others. A trigger that restores everything it moves, such as a lift, has no state
//! and becomes a set of edges (`rides`).

mod compiler;
mod explanation;
mod interpreter;
pub(super) mod rides;
pub(super) mod sites;

use std::collections::BTreeMap;

use bevy::utils::HashMap;
pub(super) use explanation::{describe_trigger, explain_condition};
pub(super) use interpreter::Firing;

use super::conditions::{ConditionIndex, ConditionTable};
use crate::{
    content::{Condition as EventCondition, Consequence, Difficulty, Level, Trigger},
    grid::{Cell, Heights},
    navigation::{Link, PatchIndex},
};

/// Something that the player does to fire triggers. Each `str` is a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Site<'a> {
    Use(&'a str),
    Shoot(&'a str),
    Enter(&'a str),
    /// Entering a cell next to the tagged ones, after having been in them.
    Leave(&'a str),
    /// Waiting for the timer of the trigger with this index.
    Timer(usize),
}

/// An input to [`ScriptModel::fire_event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    /// The player activates the site with this index.
    Activate(usize),
    Enter(Cell),
    /// The player kills or collects the actor with this spawn index.
    Consume(usize),
}

/// What makes a rule fire.
pub(super) enum Cause {
    /// The site with this index.
    Site(usize),
    All(Vec<ConditionIndex>),
    Any(Vec<ConditionIndex>),
}

/// How a trigger takes part in the proof.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It changes conditions or heights, or counts a secret.
    Stateful,
    /// It repeats, and returns all doors, floors and ceilings to their initial state.
    Restoring,
    /// It always teleports a player who enters its cells, and does nothing else.
    Teleporter,
    Cosmetic,
}

/// An assignment to a condition, which applies only if `guard` is true.
#[derive(Clone, Copy)]
pub(super) struct Write {
    pub condition: ConditionIndex,
    pub value: bool,
    pub guard: Option<ConditionIndex>,
}

/// A move of the floor or ceiling of a height group.
#[derive(Clone, Copy)]
pub(super) struct PlaneWrite {
    pub group: usize,
    pub is_floor: bool,
    pub height: f32,
}

pub(super) struct Rule {
    pub trigger_index: usize,
    pub role: Role,
    pub cause: Cause,
    /// The rule's `Condition::Fired`.
    pub fired: ConditionIndex,
    pub requires: Vec<ConditionIndex>,
    pub unless: Vec<ConditionIndex>,
    pub repeat: bool,
    pub writes: Vec<Write>,
    pub plane_writes: Vec<PlaneWrite>,
    pub teleport: Option<Cell>,
    /// Whether firing it can never reduce what the player reaches.
    pub is_monotone: bool,
}

/// A directed link whose passability depends on the heights of a group.
pub(super) struct Passage {
    pub patch: PatchIndex,
    pub link: Link,
    pub condition: ConditionIndex,
}

/// Cells that have the same initial heights, and that the same actions move.
pub(super) struct HeightGroup {
    pub example_cell: Cell,
    pub passages: Vec<Passage>,
}

#[derive(Default)]
pub(super) struct ScriptModel<'a> {
    /// One for each trigger in order, followed by those that record entry for `Site::Leave`.
    pub rules: Vec<Rule>,
    /// Each site with the indices of its rules.
    pub sites: Vec<(Site<'a>, Vec<usize>)>,
    /// The indices of the stateful rules that have no site.
    pub lasting_rules: Vec<usize>,
    /// The indices of the sites that entering each cell activates.
    pub cell_sites: HashMap<Cell, Vec<usize>>,
    pub groups: Vec<HeightGroup>,
    pub cell_groups: HashMap<Cell, usize>,
    /// The conditions that killing or collecting each tracked actor sets, by spawn index. The first
    /// is its `Condition::Consumed`.
    pub consumption_conditions: BTreeMap<usize, Vec<ConditionIndex>>,
    /// For each condition, the conditions whose truth can lead to it.
    pub causes: HashMap<ConditionIndex, Vec<ConditionIndex>>,
}

impl ScriptModel<'_> {
    /// Returns whether entering the cells of the site with index `site` can do harm.
    pub fn is_site_forced(&self, site: usize) -> bool {
        self.sites[site].1.iter().any(|&rule| !self.rules[rule].is_monotone)
    }
}

/// Returns `heights` after the floor, or else the ceiling, has moved as far as it can to `target`.
pub(super) fn move_plane(heights: Heights, is_floor: bool, target: f32) -> Heights {
    match is_floor {
        true => Heights { floor: target.min(heights.ceiling), ..heights },
        false if heights.ceiling.is_finite() => {
            Heights { ceiling: target.max(heights.floor), ..heights }
        }
        false => heights,
    }
}

/// Returns the destination of `trigger` if it is an unconditional teleporter with no other effect.
fn get_teleporter_destination(level: &Level, trigger: &Trigger) -> Option<Cell> {
    let is_unconditional =
        trigger.repeat && trigger.requires.is_empty() && trigger.unless.is_empty();
    let mut consequences =
        trigger.consequences.iter().filter(|it| !matches!(it, Consequence::Repaint(_)));
    match (&trigger.condition, consequences.next(), consequences.next()) {
        (EventCondition::Enter(_), Some(Consequence::Teleport(tag)), None) if is_unconditional => {
            level.script.get_targets(tag).cells.first().copied()
        }
        _ => None,
    }
}

/// Iterates over the cells of the unconditional teleporters of `level`, with their destinations.
pub(crate) fn iter_teleporters(level: &Level) -> impl Iterator<Item = (Cell, Cell)> {
    level.script.triggers.iter().flat_map(|trigger| {
        let cells: &[Cell] = match &trigger.condition {
            EventCondition::Enter(tag) => &level.script.get_targets(tag).cells,
            _ => &[],
        };
        let destination = get_teleporter_destination(level, trigger);
        destination.into_iter().flat_map(move |to| cells.iter().map(move |&cell| (cell, to)))
    })
}

/// Returns the index of each trigger that can do harm and fires on entering cells, with those cells.
pub(crate) fn find_forced_triggers(
    level: &Level,
    difficulty: Difficulty,
) -> Vec<(usize, Vec<Cell>)> {
    let model = ScriptModel::new(level, difficulty, &mut ConditionTable::new(true));
    let rules =
        model.rules.iter().take(level.script.triggers.len()).filter(|rule| !rule.is_monotone);
    let get_cells = |rule: &Rule| match rule.cause {
        Cause::Site(site) => sites::collect_entry_cells(level, model.sites[site].0),
        Cause::All(_) | Cause::Any(_) => Vec::new(),
    };
    rules
        .map(|rule| (rule.trigger_index, get_cells(rule)))
        .filter(|entry| !entry.1.is_empty())
        .collect()
}
