//! A mutable map under construction, and its conversion to a `Draft`.

use glam::UVec2;

use super::{
    rect::Rect,
    terrain::{TerrainPlan, steps_to_height},
};
use crate::{
    colour::Rgb,
    content::{Area, Draft, Entry, Facing, Opens, Paint, Parts, Placement, TriggerDefinition},
    diagnostic::InRange,
    grid::{Cell, Grid, Side},
};

/// The name of a built-in texture or actor.
pub(super) type AssetName = &'static str;

/// Door keys, in the order in which the player finds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    Silver,
    Gold,
}

impl Key {
    pub fn get_actor_name(self) -> AssetName {
        match self {
            Self::Silver => "silver_key",
            Self::Gold => "gold_key",
        }
    }
}

/// The content of one map cell. Each distinct value becomes a legend entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum CellKind {
    Floor,
    /// An open cell with the given floor and ceiling pattern indices.
    Patterned(usize, usize),
    Wall(AssetName),
    PushWall(AssetName),
    Grate(AssetName),
    Door(AssetName),
    LockedDoor(Key),
    /// A door that only the trigger with this index opens.
    TriggerDoor(usize),
    Lever,
    /// A lift, with its top height in steps.
    Lift(i32),
    Start(Side),
    Exit,
    Actor(AssetName),
}

/// Whether a cell is walkable and available for placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Occupancy {
    Free,
    /// Walkable, but unavailable for placement.
    Reserved,
    Blocked,
}

pub(super) struct MapBuilder {
    cells: Grid<CellKind>,
    occupancy: Grid<Occupancy>,
    areas: Vec<Area>,
    actors: Vec<Placement>,
    triggers: Vec<TriggerDefinition>,
    pub terrain: TerrainPlan,
}

impl MapBuilder {
    /// Creates a map of `size` cells filled with the texture `wall`.
    pub fn filled_with_wall(size: UVec2, wall: AssetName) -> Self {
        let cells = Grid::filled(size.x, size.y, CellKind::Wall(wall));
        Self {
            occupancy: cells.map(|_| Occupancy::Blocked),
            terrain: TerrainPlan::new(&cells),
            cells,
            areas: vec![],
            triggers: vec![],
            actors: vec![],
        }
    }

    pub fn get_bounds(&self) -> Rect {
        Rect::from_size(Cell::default(), self.cells.width() as i32, self.cells.height() as i32)
    }

    pub fn set_cell(&mut self, cell: Cell, kind: CellKind) {
        self.cells[cell] = kind;
        self.occupancy[cell] = match kind {
            CellKind::Floor | CellKind::Patterned(..) => Occupancy::Free,
            // Entering the exit ends the level, so paths must not pass through it.
            CellKind::Wall(_)
            | CellKind::Lever
            | CellKind::PushWall(_)
            | CellKind::Grate(_)
            | CellKind::Exit => Occupancy::Blocked,
            _ => Occupancy::Reserved,
        };
    }

    pub fn fill_rect(&mut self, rect: Rect, kind: CellKind) {
        rect.iter_cells().for_each(|cell| self.set_cell(cell, kind));
    }

    pub fn is_wall(&self, cell: Cell) -> bool {
        matches!(self.cells.get(cell), Some(CellKind::Wall(_)))
    }

    /// Returns whether `cell` is walkable, assuming that all doors can be opened.
    pub fn is_walkable(&self, cell: Cell) -> bool {
        self.occupancy.get(cell).is_some_and(|&occupancy| occupancy != Occupancy::Blocked)
    }

    /// Returns whether `cell` is floor that is neither occupied nor reserved.
    pub fn is_free(&self, cell: Cell) -> bool {
        self.occupancy.get(cell) == Some(&Occupancy::Free)
    }

    pub fn count_adjacent_walls(&self, cell: Cell) -> usize {
        cell.neighbours().into_iter().filter(|&neighbour| self.is_wall(neighbour)).count()
    }

    /// Marks a free `cell` as unavailable for placement.
    pub fn reserve_cell(&mut self, cell: Cell) {
        if self.is_free(cell) {
            self.occupancy[cell] = Occupancy::Reserved;
        }
    }

    /// Marks `cell` as not walkable, so that no route through the level depends on it.
    pub fn exclude_cell(&mut self, cell: Cell) {
        self.occupancy[cell] = Occupancy::Blocked;
    }

    /// Sets the `texture` of `cell` if it is a wall.
    pub fn set_wall_texture(&mut self, cell: Cell, texture: AssetName) {
        if self.is_wall(cell) {
            self.cells[cell] = CellKind::Wall(texture);
        }
    }

    /// Overrides the `floor` texture in `rect`, and returns the area for modification.
    pub fn add_area(&mut self, rect: Rect, floor: AssetName) -> &mut Area {
        let floor = Some(parse_paint(floor));
        self.areas.push_mut(Area { from: rect.min, to: rect.max, floor, ..Area::default() })
    }

    /// Gives `cell` a unique tag that starts with `prefix`, and returns it.
    pub fn tag_cell(&mut self, cell: Cell, prefix: &str) -> String {
        let tag = format!("{prefix}_{}_{}", cell.x, cell.y);
        self.areas.push(Area { from: cell, to: cell, tag: Some(tag.clone()), ..Area::default() });
        tag
    }

    /// Adds the trigger that `definition` describes, in the format of a level file.
    pub fn add_trigger(&mut self, definition: toml::Table) {
        self.triggers.push(definition.try_into().expect("`definition` must have a trigger's keys"));
    }

    pub fn count_triggers(&self) -> usize {
        self.triggers.len()
    }

    /// Adds a non-blocking `actor` at `cell`: as a map symbol on plain floor, and otherwise as a
    /// placement.
    pub fn add_passable_actor(&mut self, cell: Cell, actor: AssetName) {
        match self.cells[cell] {
            CellKind::Floor => self.set_cell(cell, CellKind::Actor(actor)),
            _ => _ = self.add_placement(cell, actor),
        }
    }

    /// Adds a solid `prop` at `cell` if it is free and connectivity is preserved. Returns whether
    /// it was added.
    pub fn try_add_solid_prop(&mut self, cell: Cell, prop: AssetName) -> bool {
        let can_add = self.can_block(cell);
        if can_add {
            self.add_passable_actor(cell, prop);
            self.occupancy[cell] = Occupancy::Blocked;
        }
        can_add
    }

    /// Returns whether `cell` is free and its walkable neighbours stay connected through the 8
    /// surrounding cells.
    pub fn can_block(&self, cell: Cell) -> bool {
        let is_arc_end = |side_index: &usize| {
            let (side, next_side) = (Side::ALL[*side_index], Side::ALL[(side_index + 1) % 4]);
            let arc_continues = self.is_walkable(cell.step(side).step(next_side))
                && self.is_walkable(cell.step(next_side));
            self.is_walkable(cell.step(side)) && !arc_continues
        };
        self.is_free(cell) && (0..4).filter(is_arc_end).count() <= 1
    }

    /// Appends `actor` to the placement list, reserves `cell`, and returns the placement for
    /// modification.
    pub fn add_placement(&mut self, cell: Cell, actor: AssetName) -> &mut Placement {
        self.reserve_cell(cell);
        self.actors.push_mut(create_placement(cell, actor))
    }

    /// Adds an invisible point light at `cell`, without reserving the cell.
    pub fn add_light(&mut self, cell: Cell, colour: Rgb, radius: i32) {
        let colour = colour.to_string();
        let with =
            Parts(toml::toml! { light = { colour = colour, radius = radius, intensity = 0.55 } });
        self.actors.push(Placement { with, ..create_placement(cell, "light") });
    }

    /// Returns `base_draft` with its map, areas and actors replaced by those of this builder.
    pub fn into_draft(mut self, base_draft: Draft) -> Draft {
        self.areas.extend(self.terrain.apply_to_map(&mut self.cells));
        let draft =
            Draft { areas: self.areas, actors: self.actors, triggers: self.triggers, ..base_draft };
        draft
            .with_map(&self.cells, |kind| kind.to_legend_entry())
            .expect("cell kinds must fit the legend")
    }
}

fn create_placement(cell: Cell, actor: AssetName) -> Placement {
    let position = cell.centre().to_array().map(InRange);
    Placement { actor: actor.into(), at: position, ..Placement::default() }
}

pub(super) fn format_gate_tag(trigger_index: usize) -> String {
    format!("gate_{trigger_index}")
}

pub(super) fn parse_paint(name: &str) -> Paint {
    if name == "sky" { Paint::Sky } else { Paint::Texture(name.into()) }
}

pub(super) fn get_pattern_paint(pattern_index: usize) -> Paint {
    Paint::Texture(format!("pattern_{pattern_index}"))
}

impl CellKind {
    fn to_legend_entry(self) -> Entry {
        let mut entry = Entry::default();
        match self {
            Self::Floor => {}
            Self::Patterned(floor, ceiling) => {
                (entry.floor, entry.ceiling) =
                    (Some(get_pattern_paint(floor)), Some(get_pattern_paint(ceiling)));
            }
            Self::Wall(name) => entry.wall = Some(parse_paint(name)),
            Self::PushWall(name) => entry.push_wall = Some(parse_paint(name)),
            Self::Grate(name) => entry.grate = Some(parse_paint(name)),
            Self::Door(name) => entry.door = Some(parse_paint(name)),
            Self::LockedDoor(key) => {
                let key_name = key.get_actor_name().trim_end_matches("_key");
                (entry.door, entry.key) =
                    (Some(parse_paint(&format!("door_{key_name}"))), Some(key_name.into()));
            }
            Self::TriggerDoor(trigger_index) => {
                entry.tag = Some(format_gate_tag(trigger_index));
                (entry.door, entry.opens) = (Some(parse_paint("door_iron")), Some(Opens::Trigger))
            }
            Self::Lever => entry.wall = Some(parse_paint("lever")),
            Self::Lift(top_steps) => {
                (entry.lift, entry.floor) =
                    (Some(steps_to_height(top_steps)), Some(parse_paint("drain_floor")))
            }
            Self::Start(side) => (entry.start, entry.facing) = (true, Some(Facing(side.angle()))),
            Self::Exit => {
                (entry.actor, entry.floor) = (Some("exit".into()), Some(parse_paint("exit_floor")))
            }
            Self::Actor(name) => entry.actor = Some(name.into()),
        }
        entry
    }
}
