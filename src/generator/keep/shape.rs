//! Room footprints. Each is a connected floor area that contains or surrounds its centre.

use serde::Deserialize;

use crate::{generator::rect::Rect, grid::Cell};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RoomShape {
    Plain,
    /// A rectangle with chamfered corners.
    Round,
    Cross,
    /// Has a niche in every second wall cell.
    Niched,
    /// Has free-standing pillars.
    Piers,
    /// A corridor around a solid core.
    Cloister,
    /// Narrowed in the middle by two buttresses.
    Waisted,
    /// L-shaped: one corner is solid.
    Elbow,
}

/// The classification of a cell within a room shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ShapeCell {
    Floor,
    Wall,
    Pillar,
}

impl RoomShape {
    pub fn fits_in(self, room: Rect) -> bool {
        let (short_side, long_side) =
            (room.get_shorter_side(), room.get_width().max(room.get_height()));
        match self {
            Self::Plain => short_side * long_side < 40,
            Self::Round | Self::Niched => short_side >= 5,
            Self::Cross | Self::Elbow | Self::Waisted => short_side >= 5 && long_side >= 7,
            Self::Piers => short_side >= 5 && short_side * long_side >= 45,
            Self::Cloister => short_side >= 7,
        }
    }

    pub fn classify_cell(self, room: Rect, cell: Cell) -> ShapeCell {
        let centre = room.get_centre();
        // Distances in cells from the nearer wall and from the centre, as `[long axis, short
        // axis]`.
        let mut wall_distances = [
            (cell.x - room.min.x).min(room.max.x - cell.x),
            (cell.y - room.min.y).min(room.max.y - cell.y),
        ];
        let mut centre_distances = [(cell.x - centre.x).abs(), (cell.y - centre.y).abs()];
        if room.get_height() > room.get_width() {
            wall_distances.reverse();
            centre_distances.reverse();
        }
        let ([end_distance, side_distance], [long_offset, short_offset]) =
            (wall_distances, centre_distances);
        let short_side = room.get_shorter_side();
        let (is_solid, solid_kind) = match self {
            Self::Plain => (false, ShapeCell::Wall),
            Self::Round => (end_distance + side_distance < short_side / 3, ShapeCell::Wall),
            Self::Cross => (
                end_distance < short_side / 3 + 1
                    && side_distance < short_side / 3
                    && long_offset > 1,
                ShapeCell::Wall,
            ),
            Self::Niched => {
                (side_distance == 0 && (long_offset % 2 == 1 || end_distance == 0), ShapeCell::Wall)
            }
            Self::Piers => (
                side_distance == (short_side - 1) / 4 && end_distance > 0 && long_offset % 4 == 2,
                ShapeCell::Pillar,
            ),
            Self::Cloister => {
                (end_distance.min(side_distance) >= 2.max(short_side / 3), ShapeCell::Wall)
            }
            Self::Waisted => (long_offset == 0 && short_offset > short_side / 5, ShapeCell::Pillar),
            Self::Elbow => {
                // The parity of the room's position selects the solid corner pseudo-randomly.
                let is_corner_column = (cell.x > centre.x) == (room.min.x % 2 == 0);
                let is_corner_row = (cell.y > centre.y) == (room.min.y % 2 == 0);
                (
                    is_corner_column && is_corner_row && long_offset > 1 && short_offset > 0,
                    ShapeCell::Wall,
                )
            }
        };
        if is_solid { solid_kind } else { ShapeCell::Floor }
    }
}
