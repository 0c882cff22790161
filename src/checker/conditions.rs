//! The boolean variables of a level's state. Zones and actions require them, and actions set them.

use bevy::utils::HashMap;

use crate::{grid::Cell, navigation::PatchIndex};

/// The index of a condition in a [`ConditionTable`].
pub(super) type ConditionIndex = usize;

/// A fact about the player or the level. Each `usize` is an index into the level's spawns,
/// unless stated otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Condition<'a> {
    /// The player has a weapon that deals damage, and ammunition for it.
    Armed,
    HasKey(&'a str),
    HasWeapon(&'a str),
    HasAmmo(&'a str),
    /// No push-wall is in this cell.
    Vacant(Cell),
    /// The push-wall that started in this cell has been pushed.
    Pushed(Cell),
    /// The treasure of the spawn with this index has been collected.
    Collected(usize),
    /// An `exit` action has run.
    Exited,
    Flag(&'a str),
    /// The rule with this index has fired. The first rules are the level's triggers.
    Fired(usize),
    /// The player has been in a cell with this tag.
    Entered(&'a str),
    /// No trigger holds the door in this cell shut.
    Released(Cell),
    /// A trigger or a key has unlocked the door in this cell.
    Unlocked(Cell),
    /// The heights allow a move from the first patch to the second.
    Passage(PatchIndex, PatchIndex),
    /// The actor has spawned, and no trigger has removed it.
    Present(usize),
    /// The actor does not block the player.
    Absent(usize),
    /// The player has killed or collected the actor.
    Consumed(usize),
    /// The actor has been consumed or removed.
    Gone(usize),
}

/// Assigns a dense index to each condition, and stores its value at the start of the level.
pub(super) struct ConditionTable<'a> {
    pub conditions: Vec<Condition<'a>>,
    pub initial_values: Vec<bool>,
    indices: HashMap<Condition<'a>, ConditionIndex>,
}

impl<'a> ConditionTable<'a> {
    /// The index of [`Condition::Armed`].
    pub const ARMED: ConditionIndex = 0;
    /// The index of [`Condition::Exited`].
    pub const EXITED: ConditionIndex = 1;

    pub fn new(starts_armed: bool) -> Self {
        let mut table =
            Self { conditions: Vec::new(), initial_values: Vec::new(), indices: HashMap::new() };
        table.intern_condition(Condition::Armed, starts_armed);
        table.intern_condition(Condition::Exited, false);
        table
    }

    /// Returns the index of `condition`, adding it with `initial_value` if it is new.
    pub fn intern_condition(
        &mut self,
        condition: Condition<'a>,
        initial_value: bool,
    ) -> ConditionIndex {
        *self.indices.entry(condition).or_insert_with(|| {
            self.conditions.push(condition);
            self.initial_values.push(initial_value);
            self.conditions.len() - 1
        })
    }

    pub fn find_index(&self, condition: Condition<'a>) -> Option<ConditionIndex> {
        self.indices.get(&condition).copied()
    }
}
