//! Triangle rasterisation with a depth buffer.

use std::{hint::select_unpredictable, ops::Range};

use glam::{Affine3A, IVec2, Mat3A, Vec2, Vec3, Vec4};
use serde::Deserialize;

use super::{
    mesh::{Mesh, Vertex},
    noise,
    part::Part,
};
use crate::{art::simd::floor_lanes, diagnostic::InRange};

/// Maximum rasterised pixels as a multiple of the image area. Bounds the rendering cost.
const MAX_OVERDRAW: usize = 200;

/// A horizontal perspective camera in front of the model. The image plane is vertical, with its
/// bottom edge on the floor.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Camera {
    /// Width and height in pixels.
    size: [InRange<u32, 4, 512>; 2],
    /// Height of the image plane in cells.
    pub span: InRange<f32, 0, 4>,
    /// Camera height, and distance from the image plane, in model units.
    height: InRange<f32, -1000, 1000>,
    distance: InRange<f32, 10, 10_000>,
    /// The z of the image plane: the front edge of the model's contact with the floor.
    front: InRange<f32, -1000, 1000>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            size: [InRange(96); 2],
            span: InRange(1.0),
            height: InRange(50.0),
            distance: InRange(300.0),
            front: InRange(0.0),
        }
    }
}

impl Camera {
    pub(super) fn get_size(&self) -> IVec2 {
        IVec2::from(self.size.map(|pixels| pixels.0 as i32))
    }

    /// Returns the pixels per model unit in the image plane.
    pub(super) fn get_pixels_per_unit(&self) -> f32 {
        self.size[1].0 as f32 / (100.0 * self.span.0)
    }

    fn get_position(&self) -> Vec3 {
        Vec3::new(0.0, self.height.0, self.front.0 + self.distance.0)
    }

    /// Returns the pixel coordinates of `point` in x and y, and its inverse depth in z: 1 in the
    /// image plane, 0 at infinity.
    fn project_point(&self, point: Vec3) -> Vec3 {
        let offset = point - self.get_position();
        let inverse_depth = self.distance.0 / -offset.z;
        let [width, height] = self.size.map(|pixels| pixels.0 as f32);
        let x = width / 2.0 + offset.x * inverse_depth * self.get_pixels_per_unit();
        let y = height - (self.height.0 + offset.y * inverse_depth) * self.get_pixels_per_unit();
        Vec3::new(x, y, inverse_depth)
    }
}

/// The interpolated attributes of the visible surface at one pixel.
pub(super) struct Fragment<'a> {
    pub part: &'a Part,
    /// Index of the drawn instance, which distinguishes copies of a part.
    pub instance_index: usize,
    /// Part-local position and UV, with the normal in world space.
    pub vertex: Vertex,
    pub position: Vec3,
    pub view_direction: Vec3,
    /// Width of one pixel at this depth, in model units.
    pub pixel_size: f32,
}

/// A vertex in screen space.
#[derive(Clone, Copy)]
struct ScreenPoint {
    /// Pixel coordinates and inverse depth.
    position: Vec3,
    /// The first column and row whose centres are beyond `position`.
    pixel: IVec2,
}

/// A triangle that passed the depth test for at least one pixel.
struct ProjectedTriangle {
    instance_index: usize,
    projected: [Vec3; 3],
    vertices: [Vertex; 3],
}

/// A depth buffer that also stores the index of the nearest triangle for each pixel.
pub(super) struct DepthBuffer<'a> {
    camera: &'a Camera,
    pub size: IVec2,
    inverse_depths: Vec<f32>,
    triangle_indices: Vec<u32>,
    triangles: Vec<ProjectedTriangle>,
    instances: Vec<(&'a Part, Affine3A)>,
    overdraw_budget: usize,
}

impl<'a> DepthBuffer<'a> {
    pub(super) fn new(camera: &'a Camera) -> Self {
        let size = camera.get_size();
        let pixel_count = (size.x * size.y) as usize;
        Self {
            camera,
            size,
            inverse_depths: vec![0.0; pixel_count],
            triangle_indices: vec![u32::MAX; pixel_count],
            triangles: Vec::new(),
            instances: Vec::new(),
            overdraw_budget: MAX_OVERDRAW * pixel_count,
        }
    }

    /// Rasterises one instance of `part` with `transform`, without back-face culling. `fade` is the
    /// dissolve fraction.
    pub(super) fn draw_mesh(
        &mut self,
        mesh: &Mesh,
        transform: Affine3A,
        part: &'a Part,
        fade: f32,
    ) {
        let (camera, limits) = (self.camera, self.size.as_vec2().extend(0.0).extend(0.0));
        let project = |vertex: &Vertex| {
            let world_position = transform.transform_point3a(vertex.position.into());
            let position = camera.project_point(world_position.into());
            let [column, row, ..] = to_pixel_indices(position.extend(0.0), limits);
            let pixel = IVec2::new(column, row);
            ScreenPoint { position, pixel }
        };
        let screen_points: Vec<ScreenPoint> = mesh.vertices.iter().map(project).collect();
        // The cofactor matrix keeps normals perpendicular under non-uniform scale, and consistent
        // with the winding.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        let normal_matrix = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|index| &screen_points[index]);
            // Many triangles lie between two rows or two columns of pixel centres.
            if (a.pixel.cmpeq(b.pixel) & a.pixel.cmpeq(c.pixel)).any() {
                continue;
            }
            let projected = [a.position, b.position, c.position];
            let is_in_view = projected.iter().all(|point| point.z > 0.0 && point.z < 20.0);
            if is_in_view && self.rasterise_triangle([a, b, c], fade) {
                let winding_sign = -compute_double_area(projected.map(Vec3::truncate)).signum();
                let vertices = triangle.map(|index| mesh.vertices[index]).map(|vertex| Vertex {
                    normal: normal_matrix * vertex.normal * winding_sign,
                    ..vertex
                });
                self.triangles.push(ProjectedTriangle {
                    instance_index: self.instances.len(),
                    projected,
                    vertices,
                });
            }
        }
        self.instances.push((part, transform));
    }

    /// Writes the next triangle index to each pixel that passes the depth test. Returns whether any
    /// pixel passed.
    fn rasterise_triangle(&mut self, vertices: [&ScreenPoint; 3], fade: f32) -> bool {
        let [mut top, mut middle, mut bottom] = vertices;
        (top, middle) = sort_by_y(top, middle);
        (middle, bottom) = sort_by_y(middle, bottom);
        (top, middle) = sort_by_y(top, middle);
        let rows = top.pixel.y..bottom.pixel.y;
        let (top, middle, bottom) = (top.position, middle.position, bottom.position);
        let mut is_visible = false;
        // Each SIMD lane computes the span of one row.
        for first_row in rows.clone().step_by(4) {
            let y = first_row as f32 + Vec4::new(0.5, 1.5, 2.5, 3.5);
            let intersect_edge = |a: Vec3, b: Vec3| {
                let fraction = (y - a.y) / (b.y - a.y);
                (a.x + (b.x - a.x) * fraction, a.z + (b.z - a.z) * fraction)
            };
            let select_edge = |mask, a: (Vec4, Vec4), b: (Vec4, Vec4)| {
                (Vec4::select(mask, a.0, b.0), Vec4::select(mask, a.1, b.1))
            };
            let long_edge = intersect_edge(top, bottom);
            let is_upper = y.cmple(Vec4::splat(middle.y));
            let short_edge =
                select_edge(is_upper, intersect_edge(top, middle), intersect_edge(middle, bottom));
            let is_long_edge_left = long_edge.0.cmplt(short_edge.0);
            let (left_x, left_z) = select_edge(is_long_edge_left, long_edge, short_edge);
            let (right_x, right_z) = select_edge(is_long_edge_left, short_edge, long_edge);
            let slopes = (right_z - left_z) / (right_x - left_x);
            let width = Vec4::splat(self.size.x as f32);
            let (starts, ends) =
                (to_pixel_indices(left_x, width), to_pixel_indices(right_x, width));
            let row_count = (rows.end - first_row).min(4) as usize;
            let Some(overdraw_budget) = self.overdraw_budget.checked_sub(row_count) else { break };
            self.overdraw_budget = overdraw_budget;
            let mut lane_mask = (0..4)
                .fold(0_u32, |mask, lane| mask | u32::from(starts[lane] < ends[lane]) << lane)
                & ((1 << row_count) - 1);
            while lane_mask != 0 {
                let lane = lane_mask.trailing_zeros() as usize % 4;
                lane_mask &= lane_mask - 1;
                let get_depth = |x: f32| left_z[lane] + slopes[lane] * (x - left_x[lane]);
                is_visible |= self.fill_span(
                    first_row + lane as i32,
                    starts[lane]..ends[lane],
                    fade,
                    get_depth,
                );
            }
        }
        is_visible
    }

    /// Writes the next triangle index to each of `columns` in `row` that passes the depth test.
    /// `get_depth` maps x to an inverse depth. Returns whether any pixel passed.
    #[inline(always)]
    fn fill_span(
        &mut self,
        row: i32,
        columns: Range<i32>,
        fade: f32,
        get_depth: impl Fn(f32) -> f32,
    ) -> bool {
        let Some(overdraw_budget) = self.overdraw_budget.checked_sub(columns.len()) else {
            return false;
        };
        self.overdraw_budget = overdraw_budget;
        let (mut is_visible, triangle_index) = (false, self.triangles.len() as u32);
        for column in columns {
            if fade > 0.0 && is_dissolved(column, row, fade) {
                continue;
            }
            let (inverse_depth, index) =
                (get_depth(column as f32 + 0.5), (row * self.size.x + column) as usize);
            let (old_depth, old_index) =
                (&mut self.inverse_depths[index], &mut self.triangle_indices[index]);
            let is_nearer = inverse_depth > *old_depth;
            *old_depth = if is_nearer { inverse_depth } else { *old_depth };
            *old_index = select_unpredictable(is_nearer, triangle_index, *old_index);
            is_visible |= is_nearer;
        }
        is_visible
    }

    /// Calls `visit` with each covered pixel and its visible fragment, in row-major order.
    pub(super) fn visit_fragments(&self, mut visit: impl FnMut(IVec2, Fragment<'a>)) {
        for (y, row) in (0..).zip(self.triangle_indices.chunks_exact(self.size.x as usize)) {
            for (x, &triangle_index) in (0..).zip(row) {
                if let Some(triangle) = self.triangles.get(triangle_index as usize) {
                    visit(IVec2::new(x, y), self.compute_fragment(IVec2::new(x, y), triangle));
                }
            }
        }
    }

    /// Returns the number of pixels that a triangle covers.
    pub(super) fn count_fragments(&self) -> usize {
        self.triangle_indices.iter().filter(|&&index| index != u32::MAX).count()
    }

    #[inline]
    fn compute_fragment(&self, pixel: IVec2, triangle: &ProjectedTriangle) -> Fragment<'a> {
        let index = (pixel.y * self.size.x + pixel.x) as usize;
        let (part, transform) = self.instances[triangle.instance_index];
        let pixel_centre = pixel.as_vec2() + 0.5;
        let [a, b, c] = triangle.projected.map(Vec3::truncate);
        let barycentrics = Vec3::from(
            [[pixel_centre, b, c], [a, pixel_centre, c], [a, b, pixel_centre]]
                .map(compute_double_area),
        )
        .abs();
        let barycentrics =
            barycentrics * Vec3::from(triangle.projected.map(|corner| corner.z)) + 1e-9;
        let mut vertex = Vertex::default();
        for (corner, weight) in
            triangle.vertices.iter().zip((barycentrics / barycentrics.element_sum()).to_array())
        {
            vertex.position += corner.position * weight;
            vertex.normal += corner.normal * weight;
            vertex.uv += corner.uv * weight;
        }
        vertex.normal = vertex.normal.try_normalize().unwrap_or(Vec3::Z);
        let position = transform.transform_point3(vertex.position);
        Fragment {
            part,
            instance_index: triangle.instance_index,
            vertex,
            position,
            view_direction: (self.camera.get_position() - position).normalize_or_zero(),
            pixel_size: 1.0 / (self.camera.get_pixels_per_unit() * self.inverse_depths[index]),
        }
    }

    /// Iterates over the part and world-space origin of each drawn instance.
    pub(super) fn iter_instances(&self) -> impl Iterator<Item = (&'a Part, Vec3)> {
        self.instances.iter().map(|(part, transform)| (*part, transform.translation.into()))
    }
}

/// Returns the first pixel whose centre is beyond each of `edges`, clamped from 0 to `limits`.
#[inline(always)]
fn to_pixel_indices(edges: Vec4, limits: Vec4) -> [i32; 4] {
    let centres = edges + 0.5;
    // The comparison also maps NaN to 0, which `Vec4::max` does only on some targets.
    floor_lanes(Vec4::select(centres.cmpgt(Vec4::ZERO), centres, Vec4::ZERO).min(limits)).1
}

/// Returns whether the dissolve fraction `fade` removes the pixel at `column` and `row`.
#[cold]
fn is_dissolved(column: i32, row: i32, fade: f32) -> bool {
    noise::sample_value_noise(Vec3::new(column as f32, row as f32 + 0.5, 0.0) / 3.0) * 0.6 + 0.5
        <= fade
}

/// Returns `a` and `b`, topmost first. The sort is stable.
fn sort_by_y<'a>(a: &'a ScreenPoint, b: &'a ScreenPoint) -> (&'a ScreenPoint, &'a ScreenPoint) {
    select_unpredictable(b.position.y < a.position.y, (b, a), (a, b))
}

/// Returns twice the signed area of a triangle. The sign gives the winding.
fn compute_double_area([a, b, c]: [Vec2; 3]) -> f32 {
    (b - a).perp_dot(c - a)
}
