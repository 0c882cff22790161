//! Creates the room of each region: its template, size and shape.

use super::{
    KeepBuilder,
    room_graph::{RoomNode, RoomRole},
    shape::{RoomShape, ShapeCell},
    theme::RoomTemplate,
};
use crate::{
    generator::{
        map_builder::{CellKind, parse_paint},
        rect::Rect,
    },
    grid::Cell,
};

pub(super) struct Room {
    pub region: Rect,
    /// Bounding rectangle of the room shape. Both sides are odd, so it has a centre cell.
    pub floor: Rect,
    pub template: &'static RoomTemplate,
    pub role: RoomRole,
    pub progress: i32,
    /// The cell at which each corridor enters the room. The first is the entrance.
    pub doorways: Vec<Cell>,
}

impl Room {
    pub fn get_entrance(&self) -> Cell {
        self.doorways[0]
    }
}

impl KeepBuilder {
    /// Carves a room in `region`, preferring a template other than `parent_template`. A secret room
    /// is carved later, because its push-wall determines its position.
    pub fn build_room(
        &mut self,
        region: Rect,
        node: &RoomNode,
        parent_template: Option<&RoomTemplate>,
    ) -> Room {
        let floor = self.choose_floor_bounds(region.shrink_by(1), node.role);
        let templates = match node.role {
            RoomRole::Secret => vec![&self.theme.secret],
            RoomRole::Gallery => vec![&self.theme.gallery],
            _ => self.rng.collect_shuffled(&self.theme.rooms),
        };
        let has_fitting_shape =
            |template: &RoomTemplate| template.shapes.iter().any(|shape| shape.fits_in(floor));
        let differs_from_parent = |template: &RoomTemplate| {
            !parent_template.is_some_and(|other| std::ptr::eq(template, other))
        };
        let template = templates
            .iter()
            .find(|template| has_fitting_shape(template) && differs_from_parent(template))
            .unwrap_or(&templates[0]);
        let RoomNode { role, progress, .. } = *node;
        let room = Room { region, floor, template, role, progress, doorways: Vec::new() };
        if role != RoomRole::Secret {
            let mut shapes = self.rng.collect_shuffled(template.shapes.iter().copied()).into_iter();
            self.carve_room(
                &room,
                shapes.find(|shape| shape.fits_in(floor)).unwrap_or(RoomShape::Plain),
            );
        }
        room
    }

    /// Chooses the room's bounds within `available`. The remaining cells are left for corridors.
    fn choose_floor_bounds(&mut self, available: Rect, role: RoomRole) -> Rect {
        let mut sides = [available.get_width(), available.get_height()];
        let short_axis = usize::from(sides[1] < sides[0]);
        match role {
            RoomRole::Gallery => sides[short_axis] = self.rng.choose_from_array([3, 5]),
            RoomRole::Storeroom => sides = sides.map(|side| side.min(7)),
            RoomRole::Hall | RoomRole::Start
                if sides[1 - short_axis] > 8 && self.rng.sample_chance(40) =>
            {
                sides[1 - short_axis] -= 2
            }
            _ => {}
        }
        let [width, height] = sides.map(|side| (side - 1) | 1);
        let x = available.min.x + self.rng.sample_range(0..=available.get_width() - width);
        Rect::from_size(
            Cell::new(
                x,
                available.min.y + self.rng.sample_range(0..=available.get_height() - height),
            ),
            width,
            height,
        )
    }

    fn carve_room(&mut self, room: &Room, shape: RoomShape) {
        let Room { floor, template, .. } = *room;
        self.map.fill_rect(floor.shrink_by(-1), CellKind::Wall(&template.wall));
        for cell in floor.iter_cells() {
            match shape.classify_cell(floor, cell) {
                ShapeCell::Floor => self.map.set_cell(cell, CellKind::Floor),
                ShapeCell::Pillar => self
                    .map
                    .set_wall_texture(cell, template.pier.as_ref().unwrap_or(&template.wall)),
                ShapeCell::Wall => {}
            }
        }
        self.add_room_surfaces(room);
        if let Some(inlay) = &template.inlay {
            self.map.add_area(floor.shrink_by(1 + floor.get_shorter_side() / 9), inlay);
        }
    }

    /// Applies the floor, ceiling and side textures of `room`'s template.
    pub fn add_room_surfaces(&mut self, room: &Room) {
        let area = self.map.add_area(room.floor, &room.template.floor);
        area.ceiling = Some(parse_paint(&room.template.ceiling));
        area.side = Some(parse_paint(&room.template.wall));
    }
}
