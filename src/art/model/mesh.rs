//! Triangle meshes with smooth normals, built from grids of points.

use glam::{Vec2, Vec3};

/// A mesh vertex in the local space of its part.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// Texture coordinates in model units, used by patterns.
    pub uv: Vec2,
}

/// An indexed triangle mesh. Front faces are wound anticlockwise.
#[derive(Debug, Default)]
pub(super) struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[usize; 3]>,
}

impl Mesh {
    /// Triangulates a row-major grid of `points` with `column_count` columns. A duplicated row or
    /// column creates a hard edge.
    pub(super) fn from_grid(points: &[Vec3], column_count: usize) -> Self {
        let row_count = points.len() / column_count;
        let point_at = |row: usize, column: usize| points[row * column_count + column];
        let direction = |from: Vec3, to: Vec3| (to - from).normalize_or_zero();
        let row_length = |row| {
            (1..column_count)
                .map(|column| point_at(row, column).distance(point_at(row, column - 1)))
                .sum::<f32>()
        };
        let max_row_length = (0..row_count).map(row_length).fold(0.0, f32::max);

        let mut mesh = Self::default();
        mesh.vertices.reserve(points.len());
        mesh.triangles.reserve(2 * points.len());
        // The direction to each point of the current row from the row below.
        let mut upward_directions = vec![Vec3::ZERO; column_count];
        for row in 0..row_count {
            let is_closed =
                point_at(row, 0).distance_squared(point_at(row, column_count - 1)) < 1e-4;
            let (first, last) =
                if is_closed { (column_count - 2, 1) } else { (0, column_count - 1) };
            let (below, above) = (row.saturating_sub(1), (row + 1).min(row_count - 1));
            let mut from_left = direction(point_at(row, first), point_at(row, 0));
            for (column, from_below) in upward_directions.iter_mut().enumerate() {
                let position = point_at(row, column);
                let left = column.checked_sub(1).unwrap_or(first);
                let right = if column + 1 < column_count { column + 1 } else { last };
                let row_tangent = |row| {
                    direction(point_at(row, left), point_at(row, column))
                        + direction(point_at(row, column), point_at(row, right))
                };
                let to_right = direction(position, point_at(row, right));
                // A row at a pole has a zero tangent, so use the tangents of the adjacent rows.
                let row_tangent = match std::mem::replace(&mut from_left, to_right) + to_right {
                    Vec3::ZERO => row_tangent(below) + row_tangent(above),
                    row_tangent => row_tangent,
                };
                let to_above = direction(position, point_at(above, column));
                let column_tangent = std::mem::replace(from_below, to_above) + to_above;
                let uv = Vec2::new(
                    max_row_length * column as f32 / (column_count - 1) as f32,
                    position.y,
                );
                let normal = row_tangent.cross(column_tangent).normalize_or_zero();
                mesh.vertices.push(Vertex { position, normal, uv });
                if row > 0 && column > 0 {
                    let vertex_index = row * column_count + column;
                    mesh.push_quad([
                        vertex_index - column_count - 1,
                        vertex_index - column_count,
                        vertex_index,
                        vertex_index - 1,
                    ]);
                }
            }
        }
        mesh
    }

    /// Adds a flat face for `outline` at `z`. Trapezoidal decomposition supports concave outlines.
    pub(super) fn fill_polygon(&mut self, outline: &[Vec2], z: f32) {
        let mut y_values: Vec<f32> = outline.iter().map(|point| point.y).collect();
        y_values.sort_by(f32::total_cmp);
        y_values.dedup();
        for [min_y, max_y] in y_values.array_windows().copied() {
            let edges = outline.iter().zip(outline.iter().cycle().skip(1));
            let mut crossings: Vec<[Vec2; 2]> = edges
                .filter(|(a, b)| a.y.min(b.y) <= min_y && max_y <= a.y.max(b.y))
                .map(|(a, b)| [min_y, max_y].map(|y| a.lerp(*b, (y - a.y) / (b.y - a.y))))
                .collect();
            crossings.sort_by(|a, b| (a[0].x + a[1].x).total_cmp(&(b[0].x + b[1].x)));
            for [left, right] in crossings.as_chunks().0 {
                let first_index = self.vertices.len();
                let make_vertex = |uv: Vec2| Vertex { position: uv.extend(z), normal: Vec3::Z, uv };
                self.vertices.extend([left[0], right[0], right[1], left[1]].map(make_vertex));
                self.push_quad([first_index, first_index + 1, first_index + 2, first_index + 3]);
            }
        }
    }

    fn push_quad(&mut self, [a, b, c, d]: [usize; 4]) {
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }
}
