//! The tools, which turn presses and drags in either view into operations.

mod gestures;
mod painting;

use glam::{IVec2, Vec2};

use super::{
    operations::Selection,
    preview::{ActorSource, Face},
    rect::{CellRect, translate_cell},
};
use crate::{
    content::{Entry, Paint},
    grid::Cell,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Select,
    Brush,
    Rectangle,
    Room,
    Fill,
    Stairs,
    Pick,
    Link,
    /// Places the clipboard.
    Paste,
}

/// What the brush, rectangle and fill tools apply.
#[derive(Clone, Debug, PartialEq)]
pub enum Brush {
    Cell(Box<Entry>),
    Paint(Paint),
    Actor(String),
}

/// The surface that a [`Brush::Paint`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    Wall,
    Floor,
    Ceiling,
    Side,
}

/// What the pointer is over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub cell: Cell,
    /// The map position, which on a vertical face is just in front of it.
    pub position: Vec2,
    /// `None` on the plan.
    pub face: Option<Face>,
    pub actor: Option<ActorSource>,
    /// Whether Shift is held.
    pub is_modified: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GestureKind {
    /// The current tool's own drag.
    Draw,
    /// Moves the selection.
    Move,
    /// Turns the placed actor at this index.
    Aim(usize),
}

/// A drag with the primary button.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gesture {
    pub kind: GestureKind,
    pub start: Pointer,
    pub current: Pointer,
}

impl Gesture {
    pub fn get_rect(&self) -> CellRect {
        CellRect::from_corners(self.start.cell, self.current.cell)
    }

    pub fn get_offset(&self) -> IVec2 {
        IVec2::new(self.current.cell.x - self.start.cell.x, self.current.cell.y - self.start.cell.y)
    }
}

pub struct ToolState {
    pub tool: Tool,
    pub brush: Brush,
    /// The surface that a paint changes on the plan.
    pub surface: Surface,
    /// The walls of new rooms: the last paint that was chosen for walls.
    pub room_wall: Paint,
    pub gesture: Option<Gesture>,
    /// The switch of the link that is being made.
    pub link_switch: Option<Selection>,
}

impl Default for ToolState {
    fn default() -> Self {
        let stone = Paint::Texture("stone".into());
        Self {
            tool: Tool::Select,
            brush: Brush::Paint(stone.clone()),
            surface: Surface::Wall,
            room_wall: stone,
            gesture: None,
            link_switch: None,
        }
    }
}

impl ToolState {
    pub fn select_tool(&mut self, tool: Tool) {
        (self.tool, self.gesture, self.link_switch) = (tool, None, None);
    }

    /// Sets the brush, and changes to the brush tool unless the current one can use it.
    pub fn select_brush(&mut self, brush: Brush) {
        let (wall, fills_regions) = match &brush {
            Brush::Paint(paint) => {
                (Some(paint).filter(|it| self.surface == Surface::Wall && **it != Paint::Sky), true)
            }
            Brush::Cell(entry) => {
                let is_plain_wall = entry.tag.is_none() && !is_switch(entry);
                (
                    entry.wall.as_ref().filter(|_| is_plain_wall),
                    entry.actor.is_none()
                        && !entry.start
                        && !is_switch(entry)
                        && entry.door.is_none(),
                )
            }
            Brush::Actor(_) => (None, false),
        };
        let is_usable = matches!(self.tool, Tool::Rectangle | Tool::Fill) && fills_regions
            || self.tool == Tool::Room && wall.is_some();
        self.room_wall = wall.unwrap_or(&self.room_wall).clone();
        self.surface =
            if brush == Brush::Paint(Paint::Sky) { Surface::Ceiling } else { self.surface };
        self.brush = brush;
        self.select_tool(if is_usable { self.tool } else { Tool::Brush });
    }

    /// Follows a displacement of every cell of the map.
    pub fn translate_cells(&mut self, shift: IVec2) {
        self.link_switch = self.link_switch.map(|switch| switch.translate(shift));
        for pointer in self.gesture.iter_mut().flat_map(|it| [&mut it.start, &mut it.current]) {
            pointer.cell = translate_cell(pointer.cell, shift);
            pointer.position += shift.as_vec2();
        }
    }
}

/// The built-in wall textures that show whether a trigger has fired.
pub const SWITCH_TEXTURES: [&str; 2] = ["lever", "target"];

fn is_switch(entry: &Entry) -> bool {
    matches!(&entry.wall, Some(Paint::Texture(name)) if SWITCH_TEXTURES.contains(&name.as_str()))
}
