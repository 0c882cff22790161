//! Joins small levels from west to east, each at the doorway of the one before.

use std::sync::LazyLock;

use glam::IVec2;

use crate::{
    content::{Draft, Entry, Legend},
    diagnostic::InRange,
    grid::{Cell, Grid},
};

static ROOM_LEGEND: LazyLock<Legend> = LazyLock::new(|| {
    toml::from_str(include_str!("rooms/legend.toml")).expect("rooms/legend.toml must be a legend")
});

/// A level whose map is resolved to one entry for each cell.
pub(super) struct Section {
    pub rows: Vec<Vec<Entry>>,
    /// Only its areas, actors and triggers are used.
    pub draft: Draft,
}

impl Section {
    /// Parses a file of `rooms/`.
    pub fn parse_room(text: &str) -> Self {
        Self::from_draft(toml::from_str(text).expect("a room must be a level file"))
    }

    pub fn from_draft(draft: Draft) -> Self {
        let resolve_symbol = |symbol| {
            let entry = draft.legend.get(&symbol).or_else(|| ROOM_LEGEND.get(&symbol));
            entry.cloned().unwrap_or_else(create_outside_entry)
        };
        let rows = draft.map.lines().map(|line| line.chars().map(resolve_symbol).collect());
        Self { rows: rows.collect(), draft }
    }

    fn get_width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Returns the row of the doorway in `column`, or 0 if it has none.
    fn find_doorway_row(&self, column: usize) -> i32 {
        let is_doorway = |entry: &Entry| entry.wall.is_none() && !entry.outside;
        self.rows.iter().position(|row| row.get(column).is_some_and(is_doorway)).unwrap_or(0) as i32
    }
}

fn create_outside_entry() -> Entry {
    Entry { outside: true, ..Entry::default() }
}

/// Returns `draft` with the maps, areas, actors and triggers of `sections`.
pub(super) fn join_sections(sections: Vec<Section>, mut draft: Draft) -> Draft {
    let mut doorway = IVec2::ZERO;
    let mut origins = Vec::new();
    for section in &sections {
        let origin = origins.push_mut(doorway - IVec2::Y * section.find_doorway_row(0));
        let width = section.get_width();
        doorway = *origin + IVec2::new(width as i32, section.find_doorway_row(width - 1));
    }
    let top = origins.iter().map(|origin| origin.y).min().unwrap_or(0);
    origins.iter_mut().for_each(|origin| origin.y -= top);
    let bottoms =
        origins.iter().zip(&sections).map(|(origin, it)| origin.y as u32 + it.rows.len() as u32);

    let mut entries = vec![create_outside_entry()];
    let mut indices = Grid::filled(doorway.x as u32, bottoms.max().unwrap_or(0), 0);
    for (origin, section) in origins.into_iter().zip(sections) {
        let translate_cell = |cell: Cell| Cell::new(cell.x + origin.x, cell.y + origin.y);
        for (y, row) in (0..).zip(section.rows) {
            for (x, entry) in (0..).zip(row) {
                let index = entries.iter().position(|other| *other == entry);
                indices[translate_cell(Cell::new(x, y))] = index.unwrap_or(entries.len());
                entries.extend(index.is_none().then_some(entry));
            }
        }
        for mut area in section.draft.areas {
            (area.from, area.to) = (translate_cell(area.from), translate_cell(area.to));
            draft.areas.push(area);
        }
        for mut actor in section.draft.actors {
            actor.at = [0, 1].map(|axis| InRange(*actor.at[axis] + origin[axis] as f32));
            draft.actors.push(actor);
        }
        draft.triggers.extend(section.draft.triggers);
    }
    draft
        .with_map(&indices, |&index| entries[index].clone())
        .expect("the entries must fit a legend")
}
