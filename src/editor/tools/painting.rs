//! Applies the brush to cells, and takes it from them.

use super::{Brush, Pointer, Surface, Tool};
use crate::{
    content::{Paint, limits::MAP_SIDE},
    editor::{
        Editor,
        document::{CellType, Edit, EditResult},
        operations::{PlaneValue, find_fill_region},
        preview::Face,
        rect::CellRect,
    },
    grid::Cell,
};

/// Returns the change to `surface`, unless that is a wall.
fn to_plane_value(surface: Surface, paint: &Paint) -> EditResult<Option<PlaneValue>> {
    Ok(match surface {
        Surface::Ceiling => Some(PlaneValue::Ceiling(paint.clone())),
        _ if *paint == Paint::Sky => return Err("Only a ceiling can be sky".into()),
        Surface::Wall => None,
        Surface::Floor => Some(PlaneValue::Floor(paint.clone())),
        Surface::Side => Some(PlaneValue::Side(paint.clone())),
    })
}

/// Applies `brush` to `cells`. A paint builds walls on the plan, and only paints them in 3D.
fn paint_cells(
    edit: &mut Edit,
    mut cells: Vec<Cell>,
    brush: &Brush,
    surface: Surface,
    pointer: Pointer,
) -> EditResult {
    match brush {
        Brush::Actor(_) => return Err("Place actors with the Brush tool".into()),
        Brush::Cell(entry) => edit.build_cells(&cells, entry)?,
        Brush::Paint(paint) => match (to_plane_value(surface, paint)?, pointer.face) {
            (Some(value), _) => {
                cells.retain(|&cell| !edit.model.get_cell_type(cell).is_solid());
                edit.set_plane(&cells, &value);
            }
            (None, None) => edit.build_walls(&cells, paint)?,
            (None, Some(Face::Wall(side))) if cells.len() == 1 && !pointer.is_modified => {
                edit.paint_face(pointer.cell, side, paint)
            }
            (None, Some(_)) => edit.paint_walls(&cells, paint),
        },
    }
    Ok(())
}

impl Editor {
    fn get_pointed_surface(&self, pointer: Pointer) -> Surface {
        match pointer.face {
            None => self.tools.surface,
            Some(Face::Floor) => Surface::Floor,
            Some(Face::Ceiling) => Surface::Ceiling,
            Some(Face::Top) if !self.get_model().get_cell_type(pointer.cell).is_solid() => {
                Surface::Side
            }
            Some(Face::Wall(_) | Face::Panel(_) | Face::Top) => Surface::Wall,
            Some(Face::FloorSide(_) | Face::CeilingSide(_)) => Surface::Side,
        }
    }

    pub(super) fn apply_brush(&mut self, pointer: Pointer, mut cells: Vec<Cell>) {
        let (brush, surface) = (self.tools.brush.clone(), self.get_pointed_surface(pointer));
        if let Brush::Cell(entry) = &brush
            && pointer.face.is_some()
            && (entry.actor.is_some() || entry.start)
        {
            cells = vec![Cell::at(pointer.position)];
        }
        self.apply_edit("Brush", |edit| paint_cells(edit, cells, &brush, surface, pointer));
    }

    pub(super) fn fill_rect(&mut self, pointer: Pointer, rect: CellRect) {
        let (brush, surface) = (self.tools.brush.clone(), self.get_pointed_surface(pointer));
        self.apply_edit("Rectangle", |edit| {
            if let Brush::Paint(paint) = &brush
                && let Some(value) = to_plane_value(surface, paint)?
            {
                edit.set_rect_plane(rect, &value);
                return Ok(());
            }
            // Bounds the list of cells. The operation rejects a map that is too large.
            let limit = edit.model.get_bounds().expand(MAP_SIDE as i32);
            paint_cells(
                edit,
                rect.intersect(limit).into_iter().flat_map(CellRect::iter_cells).collect(),
                &brush,
                surface,
                pointer,
            )
        });
    }

    pub(super) fn fill_region(&mut self, pointer: Pointer) {
        let (brush, surface) = (self.tools.brush.clone(), self.get_pointed_surface(pointer));
        let is_plane = matches!(brush, Brush::Paint(_)) && surface != Surface::Wall;
        let cells = find_fill_region(self.get_model(), pointer.cell, is_plane);
        let rect = CellRect::from_cells(cells.iter().copied());
        match rect
            .filter(|rect| is_plane && rect.get_size().element_product() as usize == cells.len())
        {
            Some(rect) => self.fill_rect(pointer, rect),
            None => {
                _ = self
                    .apply_edit("Fill", |edit| paint_cells(edit, cells, &brush, surface, pointer))
            }
        }
    }

    /// Makes what `pointer` is over the brush.
    pub(super) fn pick_brush(&mut self, pointer: Pointer) {
        let (model, mut surface) = (self.get_model(), self.get_pointed_surface(pointer));
        let (entry, planes) =
            (model.get_cell_entry(pointer.cell), model.resolve_cell(pointer.cell));
        let instance =
            self.preview.actors.iter().find(|it| Some(it.source) == pointer.actor && !it.is_start);
        let is_plain_floor =
            CellType::from_entry(entry) == CellType::Floor && !entry.start && entry.lift.is_none();
        if pointer.face.is_none() && is_plain_floor && surface == Surface::Wall {
            surface = Surface::Floor;
        }
        let structure = entry.build_structure().ok();
        let brush = match (instance, pointer.face, surface, structure) {
            (Some(instance), ..) => Brush::Actor(instance.actor.name.to_string()),
            (_, None, ..) if !is_plain_floor => Brush::Cell(entry.clone().into()),
            (_, Some(Face::Wall(side) | Face::Panel(side)), _, Some(structure)) => {
                Brush::Paint(structure.faces()[side as usize].clone())
            }
            (.., Surface::Wall, _) => Brush::Cell(entry.clone().into()),
            (.., Surface::Floor, _) => Brush::Paint(planes.floor.clone()),
            (.., Surface::Ceiling, _) => Brush::Paint(planes.ceiling.clone()),
            (.., Surface::Side, _) => Brush::Paint(planes.side.unwrap_or(planes.floor).clone()),
        };
        self.tools.surface = surface;
        self.tools.select_brush(brush);
        self.tools.select_tool(Tool::Brush);
    }
}
