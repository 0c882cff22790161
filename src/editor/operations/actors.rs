//! Places, moves and removes the elements of `actors`.

use glam::Vec2;
use toml::Table;

use crate::{
    content::{Facing, Placement},
    diagnostic::InRange,
    editor::document::{CellType, Edit, EditResult, LevelModel, to_table, to_value},
    grid::{Angle, Cell},
    sim::Look,
};

/// Converts the value of an `at` key.
pub fn get_position(at: [InRange<f32, 0, 1024>; 2]) -> Vec2 {
    Vec2::from(at.map(|coordinate| *coordinate))
}

impl Edit {
    fn require_floor(&self, position: Vec2) -> EditResult {
        match self.model.get_cell_type(Cell::at(position)) {
            CellType::Floor => Ok(()),
            _ => Err(format!("An actor needs a floor cell, and {} is not one", Cell::at(position))),
        }
    }

    /// Adds the actor `name`, and returns its index.
    pub fn place_actor(&mut self, name: &str, position: Vec2, angle: Angle) -> EditResult<usize> {
        self.require_floor(position)?;
        let placement = Placement {
            actor: name.into(),
            at: position.to_array().map(InRange),
            facing: self.model.is_directional(name).then_some(Facing(angle)),
            ..Placement::default()
        };
        Ok(self.push_element("actors", to_table(&placement)))
    }

    pub fn move_actor(&mut self, index: usize, position: Vec2) -> EditResult {
        self.require_floor(position)?;
        self.modify_element("actors", index, |actor| {
            _ = actor.insert("at".into(), to_value(&position))
        });
        Ok(())
    }

    /// Turns the actor at `index` 90° clockwise.
    pub fn turn_actor(&mut self, index: usize) {
        let actor = self.model.definitions.actors.get(index).and_then(Option::as_ref);
        let Some(Facing(angle)) = actor.map(|actor| actor.facing.unwrap_or_default()) else {
            return;
        };
        let facing = to_value(&Facing(angle.turned(Angle::QUARTER)));
        self.modify_element("actors", index, |actor| _ = actor.insert("facing".into(), facing));
    }

    /// Adds a copy of `actor`, an element of `actors`, and returns its index.
    pub fn paste_actor(&mut self, actor: Table, position: Vec2) -> EditResult<usize> {
        let index = self.push_element("actors", actor);
        self.move_actor(index, position).map(|()| index)
    }

    /// Removes the placed actors, and the `start` key, whose cell satisfies `is_removed`.
    pub fn remove_actors(&mut self, is_removed: impl Fn(Cell) -> bool) {
        let definitions = &self.model.definitions;
        let is_removed = |at| is_removed(Cell::at(get_position(at)));
        let actors = definitions.iter_actors().rev().filter(|(_, actor)| is_removed(actor.at));
        let indices: Vec<usize> = actors.map(|(index, _)| index).collect();
        if definitions.settings.start.as_ref().is_some_and(|start| is_removed(start.at)) {
            self.set_setting("start", None);
        }
        indices.into_iter().for_each(|index| self.set_element("actors", index, None));
    }

    /// Moves the actor or start of the symbol in `from` to the floor cell `to`. Both cells keep
    /// their heights.
    pub fn move_cell_actor(&mut self, from: Cell, to: Cell) -> EditResult {
        self.require_floor(to.centre())?;
        let target = self.model.get_cell_entry(to);
        if target.actor.is_some() || target.start {
            return Err(format!("The cell {to} already holds an actor or the start"));
        }
        let symbols = [from, to].map(|cell| self.model.get_symbol(cell));
        let [mut moved, target] = symbols.map(|symbol| self.model.get_entry(symbol).clone());
        let mut vacated = CellType::Floor.create_entry();
        (vacated.floor_height, vacated.ceiling_height) = (moved.floor_height, moved.ceiling_height);
        (moved.floor_height, moved.ceiling_height) = (target.floor_height, target.ceiling_height);
        (moved.floor, moved.ceiling) =
            (moved.floor.or(target.floor), moved.ceiling.or(target.ceiling));
        for (cell, entry) in [(to, moved), (from, vacated)] {
            let symbol = self.intern_entry(&entry);
            self.set_symbol(cell, symbol);
        }
        Ok(())
    }
}

impl LevelModel {
    /// Returns whether the actor `name` looks different from each side.
    pub fn is_directional(&self, name: &str) -> bool {
        let look = self.content.actors.get(name).and_then(|actor| actor.get::<Look>());
        let figure = look.and_then(|look| self.content.models.get(&look.model));
        figure.and_then(|figure| figure.nearest("idle")).is_some_and(|idle| idle.views > 1)
    }
}
