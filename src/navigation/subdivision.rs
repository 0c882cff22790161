//! Divides one cell into rectangles whose interiors cross no obstacle boundary.

use glam::{IVec2, Vec2};

/// Fixed-point units per cell. Integer coordinates make adjacency tests exact.
pub(super) const UNITS_PER_CELL: i32 = 1024;

/// An axis-aligned rectangle in fixed-point map coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rectangle {
    pub min: IVec2,
    pub max: IVec2,
}

/// A region that the agent's centre cannot enter.
#[derive(Clone, Copy)]
pub(super) struct Exclusion {
    pub bounds: Rectangle,
    pub is_destructible: bool,
}

/// Converts fixed-point coordinates to a position in cells.
pub(super) fn to_position(units: IVec2) -> Vec2 {
    units.as_vec2() / UNITS_PER_CELL as f32
}

/// Converts a position in cells to the nearest fixed-point coordinates.
pub(super) fn to_units(position: Vec2) -> IVec2 {
    (position * UNITS_PER_CELL as f32).round().as_ivec2()
}

/// Calls `emit(rectangle, is_obstructed)` for each part of `area` outside every indestructible
/// exclusion, in order of x and then y. `is_obstructed` is true inside a destructible exclusion.
/// `area` is also divided at `inset` units from each of its sides, unless `inset` is 0.
pub(super) fn subdivide_area(
    area: Rectangle,
    inset: i32,
    exclusions: &[Exclusion],
    mut emit: impl FnMut(Rectangle, bool),
) {
    let fixed_cuts = [area.min, area.min + inset, area.max - inset, area.max];
    let mut x_cuts = fixed_cuts.map(|cut| cut.x).to_vec();
    // Each event is a y coordinate, and the exclusion that begins (+1) or ends (-1) there.
    let mut events = fixed_cuts.map(|cut| (cut.y, None)).to_vec();
    for exclusion in exclusions {
        for (corner, change) in [(exclusion.bounds.min, 1), (exclusion.bounds.max, -1)] {
            let corner = corner.clamp(area.min, area.max);
            x_cuts.push(corner.x);
            events.push((corner.y, Some((exclusion, change))));
        }
    }
    x_cuts.sort_unstable();
    x_cuts.dedup();
    events.sort_unstable_by_key(|event| event.0);

    for &[left, right] in x_cuts.array_windows() {
        let (mut solid_count, mut destructible_count) = (0, 0);
        // `coverage` is `None` inside an indestructible exclusion, or else `Some(is_obstructed)`.
        let (mut top, mut coverage) = (area.min.y, None);
        for group in events.chunk_by(|a, b| a.0 == b.0) {
            let (y, mut is_fixed_cut) = (group[0].0, false);
            for &(_, event) in group {
                match event {
                    None => is_fixed_cut = true,
                    Some((Exclusion { bounds, .. }, _))
                        if bounds.min.x >= right || bounds.max.x <= left => {}
                    Some((Exclusion { is_destructible: true, .. }, change)) => {
                        destructible_count += change
                    }
                    Some((_, change)) => solid_count += change,
                }
            }
            let next_coverage = (solid_count == 0).then_some(destructible_count > 0);
            if is_fixed_cut || next_coverage != coverage {
                if let Some(is_obstructed) = coverage {
                    let (min, max) = (IVec2::new(left, top), IVec2::new(right, y));
                    emit(Rectangle { min, max }, is_obstructed);
                }
                (top, coverage) = (y, next_coverage);
            }
        }
    }
}
