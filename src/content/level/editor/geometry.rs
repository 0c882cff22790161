//! Converts the shapes of objects from pixels to cells, in editor coordinates.

use glam::Vec2;

use super::{
    limits::MAX_CELL_DISTANCE,
    model::{Object, Shape},
};
use crate::grid::{Angle, Cell};

/// Offset of a cell's test point from its centre, in cells. It decides which cell an edge through
/// the centre includes.
const CENTRE_BIAS: f32 = -1.0 / 128.0;

#[derive(Clone)]
pub(super) struct ObjectGeometry {
    shape: Shape,
    position: Vec2,
    pub rotation: Angle,
    cell_size: Vec2,
}

impl ObjectGeometry {
    pub fn new(object: &Object, cell_size: Vec2) -> Self {
        let rotation = Angle::from_degrees(object.rotation % 360.0);
        Self { shape: object.shape.clone(), position: object.position, rotation, cell_size }
    }

    /// Returns the centre, or the first vertex of a path.
    pub fn get_position(&self) -> Vec2 {
        let first_vertex = || self.shape.get_vertices()?.first().copied();
        let centre = self.get_box().map(|(centre, _)| centre);
        self.convert_to_cells(centre.or_else(first_vertex).unwrap_or_default())
    }

    /// Returns the local centre and the size of a rectangle or ellipse.
    fn get_box(&self) -> Option<(Vec2, Vec2)> {
        match self.shape {
            Shape::Rectangle { top_left, size } => Some((top_left + size / 2.0, size.abs())),
            Shape::Ellipse { size } => Some((size / 2.0, size.abs())),
            _ => None,
        }
    }

    /// Returns the local centre and half size of a box that is larger than a cell. A thinner side
    /// is widened to one cell, so that the box covers cell centres along its whole length.
    fn get_region_box(&self) -> Option<(Vec2, Vec2)> {
        let (centre, size) = self.get_box()?;
        size.cmpgt(self.cell_size).any().then(|| (centre, size.max(self.cell_size) / 2.0))
    }

    /// Returns the minimum and maximum cells of a rectangle that contains every covered cell.
    pub fn compute_cell_bounds(&self) -> [Cell; 2] {
        let corners = self.get_region_box().into_iter().flat_map(|(centre, half_size)| {
            [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
                .map(|sign| centre + half_size * Vec2::from(sign))
        });
        let vertices = self.shape.get_vertices().unwrap_or_default().iter().copied();
        let points = corners.chain(vertices).map(|point| self.convert_to_cells(point));
        let position = self.get_position();
        let (min, max) =
            points.fold((position, position), |(min, max), point| (min.min(point), max.max(point)));
        // A rectangle or polygon covers a cell only if it covers the centre.
        let inset = if matches!(self.shape, Shape::Polyline(_)) { 0.0 } else { 0.5 + CENTRE_BIAS };
        [Cell::at((min + inset).min(position)), Cell::at((max - inset).max(position))]
    }

    /// Returns the cost of one [`Self::covers_cell`] call, in edge tests.
    pub fn count_edges(&self) -> u64 {
        self.shape.get_vertices().map_or(1, |vertices| vertices.len().max(1) as u64)
    }

    /// Returns whether a region contains the centre of `cell`, or a polyline passes through it.
    pub fn covers_cell(&self, cell: Cell) -> bool {
        let pixel = (cell.centre() + CENTRE_BIAS) * self.cell_size;
        let inverse_rotation = self.rotation.direction() * Vec2::new(1.0, -1.0);
        let point = inverse_rotation.rotate(pixel - self.position);
        match (&self.shape, self.get_region_box()) {
            (Shape::Ellipse { .. }, Some((centre, radii))) => {
                ((point - centre) / radii).length_squared() <= 1.0
            }
            (_, Some((centre, half_size))) => (point - centre).abs().cmple(half_size).all(),
            (Shape::Polygon(vertices), _) => {
                let edges = vertices.iter().zip(vertices.iter().cycle().skip(1));
                let crossings = edges.filter(|&(from, to)| {
                    (from.y > point.y) != (to.y > point.y)
                        && point.x < from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x)
                });
                crossings.count() % 2 == 1
            }
            (Shape::Polyline(vertices), _) => vertices.windows(2).any(|edge| {
                let [from, to] = [edge[0], edge[1]].map(|vertex| self.convert_to_cells(vertex));
                let (centre, direction) = (cell.centre() + CENTRE_BIAS, to - from);
                // Separating axis test between the segment and the cell.
                (centre + 0.5).cmpge(from.min(to)).all()
                    && (centre - 0.5).cmple(from.max(to)).all()
                    && direction.perp_dot(centre - from).abs()
                        <= (direction.x.abs() + direction.y.abs()) / 2.0
            }),
            _ => cell == Cell::at(self.get_position()),
        }
    }

    /// Returns the cells of a patrol: around a polygon, or along a polyline and back.
    pub fn list_patrol_cells(&self) -> Vec<Cell> {
        let vertices = self.shape.get_vertices().unwrap_or_default().iter();
        let mut cells: Vec<_> =
            vertices.map(|&vertex| Cell::at(self.convert_to_cells(vertex))).collect();
        cells.dedup();
        if cells.len() > 1 && cells.first() == cells.last() {
            cells.pop();
        } else if matches!(self.shape, Shape::Polyline(_)) && cells.len() > 2 {
            cells.extend(cells[1..cells.len() - 1].iter().rev().copied().collect::<Vec<_>>());
        }
        cells
    }

    /// Converts a local point, rounding to 1/64 of a cell so that it prints compactly. The result
    /// is finite and fits a [`Cell`].
    fn convert_to_cells(&self, point: Vec2) -> Vec2 {
        let pixel = self.position + self.rotation.direction().rotate(point);
        let position = (pixel / self.cell_size * 64.0).round() / 64.0;
        let limit = Vec2::splat(10.0 * MAX_CELL_DISTANCE as f32);
        if position.is_nan() { -limit } else { position.clamp(-limit, limit) }
    }
}
