//! What each tool does when the primary button is pressed, dragged and released.

use glam::{IVec2, Vec2};

use super::{Brush, Gesture, GestureKind, Pointer, Tool};
use crate::{
    content::Facing,
    editor::{
        Editor,
        commands::Clipboard,
        document::to_value,
        operations::{Clip, Plane, Selection},
        preview::{ActorSource, Face},
        rect::{CellRect, translate_cell},
    },
    grid::{Angle, Cell, RayWalk, Side},
};

/// The distance that the pointer must be dragged from a new actor to turn it, in cells.
const MIN_AIM_DISTANCE: f32 = 0.75;
const AIM_STEP_DEGREES: f32 = 45.0;
/// The grid to which an actor snaps while Shift is held, in cells.
const FINE_GRID: f32 = 0.125;

impl Pointer {
    /// Returns where an actor goes: the centre of the cell, or with Shift a point of a finer grid.
    pub fn snap_position(&self) -> Vec2 {
        match self.is_modified {
            true => (self.position / FINE_GRID).round() * FINE_GRID,
            false => Cell::at(self.position).centre(),
        }
    }

    /// Returns the north-west cell of `clip` when it is pasted here.
    pub fn get_paste_corner(&self, clip: &Clip) -> Cell {
        translate_cell(self.cell, -(clip.get_size().as_ivec2() - 1) / 2)
    }

    fn to_selection(self) -> Selection {
        match self.actor {
            Some(ActorSource::Placement(index)) => Selection::Actor(index),
            Some(ActorSource::Cell(cell)) => Selection::Cells(CellRect::from_cell(cell)),
            None => Selection::Cells(CellRect::from_cell(self.cell)),
        }
    }
}

impl Editor {
    /// Returns the selected cells, if they include `cell`.
    pub(in crate::editor) fn find_selection_at(&self, cell: Cell) -> Option<CellRect> {
        let Selection::Cells(rect) = self.selection? else { return None };
        rect.contains_cell(cell).then_some(rect)
    }

    pub(in crate::editor) fn press_pointer(&mut self, pointer: Pointer) {
        self.status = None;
        self.tools.gesture =
            Some(Gesture { kind: GestureKind::Draw, start: pointer, current: pointer });
        match (self.tools.tool, self.tools.brush.clone()) {
            (Tool::Select, _) => self.begin_selection(pointer),
            (Tool::Brush, Brush::Actor(name)) => self.place_actor(&name, pointer),
            (Tool::Brush, _) => self.apply_brush(pointer, vec![pointer.cell]),
            (Tool::Fill, _) => self.fill_region(pointer),
            (Tool::Pick, _) => self.pick_brush(pointer),
            (Tool::Link, _) => self.pick_link_end(pointer),
            (Tool::Paste, _) => self.paste_clipboard(pointer),
            (Tool::Rectangle | Tool::Room | Tool::Stairs, _) => {}
        }
    }

    pub(in crate::editor) fn drag_pointer(&mut self, pointer: Pointer) {
        let Some(gesture) = &mut self.tools.gesture else { return };
        let previous = std::mem::replace(&mut gesture.current, pointer);
        let is_new_target = (previous.cell, previous.face) != (pointer.cell, pointer.face);
        let gesture = *gesture;
        match (gesture.kind, self.tools.tool) {
            (GestureKind::Draw, Tool::Select) => self.select_cells(gesture.get_rect()),
            (GestureKind::Draw, Tool::Brush) if is_new_target => {
                match (&self.tools.brush, pointer.face) {
                    (Brush::Cell(entry), None) if entry.start => {}
                    (Brush::Cell(_) | Brush::Paint(_), None) => {
                        self.apply_brush(pointer, trace_line(previous.cell, pointer.cell))
                    }
                    // A stroke stays on one kind of face. Cells are not dragged, because each one
                    // changes what the pointer is over.
                    (Brush::Paint(_), Some(face))
                        if gesture.start.face.is_some_and(|it| is_same_kind(it, face)) =>
                    {
                        self.apply_brush(pointer, vec![pointer.cell])
                    }
                    _ => {}
                }
            }
            (GestureKind::Aim(index), _) => {
                self.aim_actor(index, pointer.position - gesture.start.position)
            }
            _ => {}
        }
    }

    pub(in crate::editor) fn release_pointer(&mut self) {
        let Some(gesture) = self.tools.gesture.take() else { return };
        match (gesture.kind, self.tools.tool) {
            (GestureKind::Move, _) => self.finish_move(gesture),
            (GestureKind::Draw, Tool::Rectangle) => {
                self.fill_rect(gesture.start, gesture.get_rect())
            }
            (GestureKind::Draw, Tool::Room) => {
                let wall = self.tools.room_wall.clone();
                self.apply_edit("Room", |edit| edit.build_room(gesture.get_rect(), &wall));
                // A drag that starts in a selection moves it, which is seldom meant next.
                self.selection = None;
            }
            (GestureKind::Draw, Tool::Stairs) => {
                let rect = self.apply_edit("Stairs", |edit| {
                    edit.build_stairs(gesture.start.cell, gesture.current.cell)
                });
                self.selection = rect.map(Selection::Cells);
            }
            _ => {}
        }
    }

    /// Raises the floor or ceiling under `pointer`, or all of the selection if it is part of it.
    pub(in crate::editor) fn raise_pointed_plane(&mut self, pointer: Pointer, distance: f32) {
        let is_outdoors = |side| self.get_model().resolve_cell(pointer.cell.step(side)).is_sky();
        let plane = match pointer.face {
            None | Some(Face::Floor | Face::FloorSide(_)) => Plane::Floor,
            Some(Face::Wall(side)) if !is_outdoors(side) && !self.view_options.hides_ceilings => {
                self.status = Some(Ok("Point at a floor or a ceiling to raise it".into()));
                return;
            }
            Some(_) => Plane::Ceiling,
        };
        let rect =
            self.find_selection_at(pointer.cell).unwrap_or(CellRect::from_cell(pointer.cell));
        self.raise_cells(rect, plane, distance);
    }

    /// Selects the part of `rect` that is on the map.
    fn select_cells(&mut self, rect: CellRect) {
        self.selection = rect.intersect(self.get_model().get_bounds()).map(Selection::Cells);
    }

    fn set_gesture_kind(&mut self, kind: GestureKind) {
        self.tools.gesture.iter_mut().for_each(|gesture| gesture.kind = kind);
    }

    fn begin_selection(&mut self, pointer: Pointer) {
        let region = self.find_selection_at(pointer.cell);
        if let (Some(Selection::Cells(rect)), true) =
            (self.selection, pointer.is_modified && pointer.actor.is_none())
        {
            self.select_cells(rect.union(CellRect::from_cell(pointer.cell)));
            self.tools.gesture = None;
        } else if region.is_some_and(|rect| !rect.is_single_cell()) && pointer.face.is_none() {
            self.set_gesture_kind(GestureKind::Move);
        } else {
            let is_fixture = region.is_some()
                && pointer.face.is_none()
                && self.get_model().get_cell_entry(pointer.cell).door.is_some();
            if pointer.actor.is_some() || is_fixture {
                self.set_gesture_kind(GestureKind::Move);
            }
            self.selection = Some(pointer.to_selection());
        }
    }

    fn finish_move(&mut self, gesture: Gesture) {
        let Gesture { start, current, .. } = gesture;
        let is_dragged = gesture.get_offset() != IVec2::ZERO
            || current.is_modified && start.position != current.position;
        match self.selection {
            _ if !is_dragged => self.selection = Some(start.to_selection()),
            Some(Selection::Actor(index)) => {
                _ = self.apply_edit("Move", |edit| edit.move_actor(index, current.snap_position()))
            }
            // In the 3D view, the cell behind an actor is not its own.
            Some(Selection::Cells(rect)) if rect.is_single_cell() && start.face.is_some() => {
                self.move_selection((current.position.floor() - rect.min.corner()).as_ivec2())
            }
            _ => self.move_selection(gesture.get_offset()),
        }
    }

    fn place_actor(&mut self, name: &str, pointer: Pointer) {
        let position = pointer.snap_position();
        let angle =
            Side::nearest(Angle::of(self.fly_camera.position.truncate() - position)).angle();
        if let Some(index) =
            self.apply_edit("Place actor", |edit| edit.place_actor(name, position, angle))
        {
            self.selection = Some(Selection::Actor(index));
            self.set_gesture_kind(GestureKind::Aim(index));
        }
    }

    fn aim_actor(&mut self, index: usize, direction: Vec2) {
        if direction.length() >= MIN_AIM_DISTANCE {
            let degrees =
                (Angle::of(direction).degrees() / AIM_STEP_DEGREES).round() * AIM_STEP_DEGREES;
            let facing = to_value(&Facing(Angle::from_degrees(degrees)));
            self.apply_change("Place actor", |edit| {
                edit.modify_element("actors", index, |actor| {
                    _ = actor.insert("facing".into(), facing)
                });
            });
        }
    }

    fn pick_link_end(&mut self, pointer: Pointer) {
        let region = self.find_selection_at(pointer.cell).filter(|_| pointer.actor.is_none());
        let end = region.map_or(pointer.to_selection(), Selection::Cells);
        let Some(switch) = self.tools.link_switch.take() else {
            self.tools.link_switch = Some(end);
            return;
        };
        match self.apply_edit("Link", |edit| edit.link_endpoints(switch, end)) {
            Some(index) => self.selected_trigger = Some(index),
            None => self.tools.link_switch = (switch != end).then_some(switch),
        }
    }

    fn paste_clipboard(&mut self, pointer: Pointer) {
        let pasted = match self.clipboard.clone() {
            Some(Clipboard::Cells(clip)) => self
                .apply_edit("Paste", |edit| edit.paste_clip(&clip, pointer.get_paste_corner(&clip)))
                .map(Selection::Cells),
            Some(Clipboard::Actor(actor)) => self
                .apply_edit("Paste", |edit| edit.paste_actor(actor, pointer.snap_position()))
                .map(Selection::Actor),
            None => None,
        };
        if pasted.is_some() {
            self.selection = pasted;
            self.tools.select_tool(if pointer.is_modified { Tool::Paste } else { Tool::Select });
        }
    }
}

fn is_same_kind(first: Face, second: Face) -> bool {
    std::mem::discriminant(&first) == std::mem::discriminant(&second)
}

/// Returns the cells after `from` on the line to `to`. Consecutive cells share an edge, so a wall
/// along it has no gaps.
fn trace_line(from: Cell, to: Cell) -> Vec<Cell> {
    let walk = RayWalk::new(from.centre(), to.centre() - from.centre());
    walk.within(1.0).map(|crossing| crossing.cell).collect()
}
