//! Tessellation of the six primitive shapes.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{IVec3, Quat, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::{mesh::Mesh, noise, part::Part, units::BoundedScalar};

/// A corner gets hard normals if the cosine of its turn angle is below this value.
const CREASE_COSINE: f32 = 0.72;

impl Part {
    /// Tessellates the part in local space, at a resolution suited to `pixels_per_unit`.
    pub(super) fn build_mesh(&self, pixels_per_unit: f32, frame: u32) -> Mesh {
        let builder = MeshBuilder { part: self, pixels_per_unit, frame };
        if let Some(radii) = self.ball {
            builder.build_ellipsoid(radii.0)
        } else if let Some(size) = self.block {
            let Vec3 { x, y, z } = size.0.abs() / 2.0;
            let corners = [(-x, -y), (x, -y), (x, y), (-x, y)].map(Vec2::from);
            builder.extrude_outline(corners.to_vec(), 2.0 * z)
        } else if let Some([radius, minor_radius]) = self.ring {
            builder.build_torus(radius.0, minor_radius.0)
        } else if let Some(rings) = &self.lathe {
            builder.build_lathe(rings)
        } else if let Some(path) = &self.tube {
            builder.build_tube(
                path.iter()
                    .map(|control_point| Vec4::from(control_point.map(|value| value.0)))
                    .collect(),
            )
        } else {
            let outline = self.plate.iter().flatten().map(|[x, y]| Vec2::new(x.0, y.0));
            builder.extrude_outline(outline.collect(), self.depth.0)
        }
    }
}

struct MeshBuilder<'a> {
    part: &'a Part,
    pixels_per_unit: f32,
    frame: u32,
}

impl MeshBuilder<'_> {
    fn build_ellipsoid(&self, radii: Vec3) -> Mesh {
        let row_count = self.compute_segment_count(radii.max_element()).div_ceil(2);
        let ring = |row| {
            let Vec2 { x: cosine, y: sine } = Vec2::from_angle(PI * row as f32 / row_count as f32);
            let sine = if row == row_count { 0.0 } else { sine };
            Vec4::new(-cosine * radii.y, sine * radii.x, sine * radii.z, 0.0)
        };
        self.revolve_profile(&(0..=row_count).map(ring).collect::<Vec<_>>())
    }

    fn build_torus(&self, radius: f32, minor_radius: f32) -> Mesh {
        let row_count = self.compute_segment_count(minor_radius);
        let ring = |row| {
            let offset = minor_radius * Vec2::from_angle(TAU * row as f32 / row_count as f32 + PI);
            Vec4::new(offset.y, radius + offset.x, radius + offset.x, 0.0)
        };
        self.revolve_profile(&(0..=row_count).map(ring).collect::<Vec<_>>())
    }

    fn build_lathe(&self, profile: &[Vec<BoundedScalar>]) -> Mesh {
        let ring = |numbers: &Vec<BoundedScalar>| {
            let component_or =
                |index: usize, default| numbers.get(index).map_or(default, |value| value.0);
            Vec4::new(
                numbers[0].0,
                numbers[1].0,
                component_or(2, numbers[1].0),
                component_or(3, 0.0),
            )
        };
        let mut rings = self.smooth_path(profile.iter().map(ring).collect());
        if !self.part.open && self.part.arc.is_none() {
            let centre = |ring: Vec4| ring * Vec4::new(1.0, 0.0, 0.0, 1.0);
            rings.insert(0, centre(rings[0]));
            rings.push(centre(rings[rings.len() - 1]));
        }
        let mut creased_rings = vec![rings[0]];
        for [previous, ring, next] in rings.array_windows().copied() {
            creased_rings
                .extend(duplicate_at_crease(ring, [previous, ring, next].map(|value| value.xy())));
        }
        creased_rings.push(rings[rings.len() - 1]);
        self.revolve_profile(&creased_rings)
    }

    /// Builds a surface of revolution about the y axis. Each of `rings` is (y, x radius, z radius,
    /// z offset).
    fn revolve_profile(&self, rings: &[Vec4]) -> Mesh {
        let [start_angle, end_angle] =
            self.part.arc.map_or([-PI, PI], |arc| arc.map(|value| value.to_radians()));
        let (fold_count, depth) =
            self.part.folds.map_or((0, 0.0), |(count, fold_depth)| (count.0, fold_depth.0));
        let max_radius = rings.iter().map(|ring| ring.y.max(ring.z)).fold(0.0, f32::max);
        let radial_directions = self.compute_radial_directions(
            self.compute_segment_count(max_radius).max(4 * fold_count),
            start_angle,
            end_angle,
        );
        let (bottom, top) = (rings[0].x, rings[rings.len() - 1].x);
        let mut points = Vec::with_capacity(rings.len() * radial_directions.len());
        for ring in rings {
            let fold_weight =
                1.0 - 0.8 * ((ring.x - bottom).abs() / (top - bottom).abs().max(0.1)).min(1.0);
            for (index, &(angle, direction)) in radial_directions.iter().enumerate() {
                let mut point =
                    Vec3::new(direction.y * ring.y, ring.x, direction.x * ring.z + ring.w);
                if fold_count > 0 && ring.y > 0.0 {
                    let wave = (angle * fold_count as f32 + 1.3 * (3.0 * angle).sin()).cos();
                    point += Vec3::new(direction.y, 0.0, direction.x) * wave * depth * fold_weight;
                }
                if ring.x == bottom && ring.y > 0.0 {
                    let edge_noise = noise::sample_white_noise(IVec3::splat(
                        (index % (radial_directions.len() - 1)) as i32,
                    ));
                    point.y += self.part.ragged.0 * edge_noise;
                }
                points.push(point);
            }
        }
        self.build_displaced_mesh(points, radial_directions.len())
    }

    fn build_tube(&self, path: Vec<Vec4>) -> Mesh {
        let path = self.smooth_path(path);
        let max_radius = path.iter().map(|control_point| control_point.w).fold(0.0, f32::max);
        let radial_directions =
            self.compute_radial_directions(self.compute_segment_count(max_radius), 0.0, TAU);
        let last_index = path.len() - 1;
        let cap_row_count = (radial_directions.len() / 4).max(2);
        let mut orientation = Quat::IDENTITY;
        let mut points = Vec::new();
        for (index, control_point) in path.iter().enumerate() {
            let direction_to =
                |other_index: usize| (path[other_index] - *control_point).xyz().normalize_or_zero();
            let tangent =
                direction_to((index + 1).min(last_index)) - direction_to(index.saturating_sub(1));
            let tangent = tangent.try_normalize().unwrap_or(Vec3::Y);
            orientation = (Quat::from_rotation_arc((orientation * Vec3::Y).normalize(), tangent)
                * orientation)
                .normalize();
            // Both ends have hemispherical caps.
            let (start_cap_rows, end_cap_rows) = (
                cap_row_count * usize::from(index == 0),
                cap_row_count * usize::from(index == last_index),
            );
            for step in -(start_cap_rows as i32)..=end_cap_rows as i32 {
                let latitude = Vec2::from_angle(FRAC_PI_2 * step as f32 / cap_row_count as f32)
                    * control_point.w;
                let radius =
                    if step.unsigned_abs() as usize == cap_row_count { 0.0 } else { latitude.x };
                points.extend(radial_directions.iter().map(|(_, direction)| {
                    control_point.xyz()
                        + orientation
                            * Vec3::new(direction.y * radius, latitude.y, direction.x * radius)
                }));
            }
        }
        self.build_displaced_mesh(points, radial_directions.len())
    }

    fn extrude_outline(&self, mut outline: Vec<Vec2>, depth: f32) -> Mesh {
        let wrap_ends =
            |points: &[Vec2]| [&points[points.len() - 1..], points, &points[..1]].concat();
        if self.part.curve {
            outline = subdivide_chaikin(&wrap_ends(&outline)[1..]);
            outline = subdivide_chaikin(&wrap_ends(&outline)[1..]);
        }
        if wrap_ends(&outline)[1..].array_windows().map(|[a, b]| a.perp_dot(*b)).sum::<f32>() < 0.0
        {
            outline.reverse();
        }
        // Pair each corner with its position after the bevel inset.
        let bevel = self.part.bevel.min(depth / 2.0);
        let mut rim = Vec::new();
        for corner @ [previous, point, next] in wrap_ends(&outline).array_windows().copied() {
            let [a, b] =
                [point - previous, next - point].map(|edge| edge.normalize_or_zero().perp());
            let inset = point + (a + b) / (1.0 + a.dot(b)).max(0.4) * bevel;
            rim.extend(duplicate_at_crease((point, inset), corner));
        }
        rim.push(rim[0]);

        let (face_z, bevel_z) = (depth / 2.0, depth / 2.0 - bevel);
        let mut rows = vec![(-face_z, 1.0), (-bevel_z, 0.0), (bevel_z, 0.0), (face_z, 1.0)];
        if !self.part.curve {
            rows.splice(2..2, [(-bevel_z, 0.0), (bevel_z, 0.0)]);
        }
        let points = rows.iter().flat_map(|&(z, inset_fraction)| {
            rim.iter().map(move |(point, inset)| point.lerp(*inset, inset_fraction).extend(z))
        });
        let mut mesh = Mesh::from_grid(&points.collect::<Vec<_>>(), rim.len());
        for vertex in &mut mesh.vertices {
            vertex.uv.x = vertex.position.x + vertex.position.z;
        }
        let inset: Vec<Vec2> = rim.iter().map(|(_, inset)| *inset).collect();
        mesh.fill_polygon(&inset, face_z);
        mesh.fill_polygon(&inset, -face_z);
        mesh
    }

    /// Returns the segment count at which a circle of `radius` appears smooth.
    fn compute_segment_count(&self, radius: f32) -> u32 {
        let min_segment_count = if self.part.rough.is_some() { 8.0 } else { 3.0 };
        (min_segment_count + 3.0 * (radius.abs() * self.pixels_per_unit).sqrt()).clamp(5.0, 28.0)
            as u32
    }

    /// Returns `(angle, unit direction)` pairs from `start_angle` to `end_angle`. Each is
    /// duplicated for hard edges if the part sets `sides`.
    fn compute_radial_directions(
        &self,
        segment_count: u32,
        start_angle: f32,
        end_angle: f32,
    ) -> Vec<(f32, Vec2)> {
        let (count, repeat_count) =
            self.part.sides.map_or((segment_count, 1), |sides| (sides.0, 2));
        let direction_at = |index| {
            let angle = start_angle + (end_angle - start_angle) * index as f32 / count as f32;
            std::iter::repeat_n((angle, Vec2::from_angle(angle)), repeat_count)
        };
        (0..=count).flat_map(direction_at).collect()
    }

    fn smooth_path(&self, mut path: Vec<Vec4>) -> Vec<Vec4> {
        for _ in 0..if self.part.curve { 2 } else { 0 } {
            let subdivided = subdivide_chaikin(&path);
            path = [&path[..1], &subdivided[1..subdivided.len() - 1], &path[path.len() - 1..]]
                .concat();
        }
        path
    }

    fn build_displaced_mesh(&self, mut points: Vec<Vec3>, column_count: usize) -> Mesh {
        if let Some([height, size]) = self.part.rough {
            let noise_offset =
                Vec3::Y * if self.part.flicker { self.frame as f32 * 0.9 } else { 0.0 };
            for point in &mut points {
                let noise_position = *point / size.max(0.1) - noise_offset;
                let displacement = [0.0, 17.3, 41.7]
                    .map(|axis_offset| noise::sample_value_noise(noise_position + axis_offset));
                *point += Vec3::from(displacement) * height.0;
            }
        }
        Mesh::from_grid(&points, column_count)
    }
}

/// Yields `item` twice if the path through `a`, `b` and `c` has a crease at `b`, and otherwise
/// once.
fn duplicate_at_crease<T: Clone>(item: T, [a, b, c]: [Vec2; 3]) -> impl Iterator<Item = T> {
    let is_sharp = (b - a).normalize_or_zero().dot((c - b).normalize_or_zero()) < CREASE_COSINE;
    std::iter::repeat_n(item, 1 + usize::from(is_sharp))
}

/// Applies one iteration of Chaikin's corner-cutting algorithm to `path`.
fn subdivide_chaikin<T>(path: &[T]) -> Vec<T>
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
{
    path.array_windows().flat_map(|&[a, b]| [a * 0.75 + b * 0.25, a * 0.25 + b * 0.75]).collect()
}
