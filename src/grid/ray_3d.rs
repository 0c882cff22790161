//! Intersection of three-dimensional rays with walls, steps, floors and ceilings.

use glam::Vec3;

use super::{Cell, Heights, RayWalk, Terrain, Tile, heights::HEIGHT_TOLERANCE};

/// The point at which terrain stops a three-dimensional ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    /// The distance from the ray's origin, as a multiple of its direction vector.
    pub distance: f32,
    /// The kind of surface hit.
    pub surface: ImpactSurface,
}

/// The kind of surface that stops a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImpactSurface {
    /// A wall, door panel or push-wall.
    Wall,
    /// A vertical face of a cell's floor or ceiling.
    Step,
    /// The top of a floor.
    Floor,
    /// The underside of a ceiling.
    Ceiling,
    /// A wall or lintel above the skyline, where it is not drawn.
    Sky,
}

impl Terrain {
    /// Returns the first impact of a ray within `max_distance`. The z axis points up. Walls, door
    /// panels and push-walls block at every height. Grates do not block, nor does a grazed surface.
    pub fn cast_3d(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Impact> {
        let (origin_xy, direction_xy) = (origin.truncate(), direction.truncate());
        let wall_distance =
            self.cast(origin_xy, direction_xy, max_distance, |_| {}).map(|hit| hit.distance);
        let end_distance = wall_distance.unwrap_or(max_distance);
        let get_height = |distance: f32| origin.z + direction.z * distance;
        let mut traversal = RayWalk::new(origin_xy, direction_xy);
        let (mut previous_cell, mut entry_distance) = (traversal.cell, 0.0);
        // Returns the impact with the vertical face of `far_cell` that is seen from `near_cell`.
        let hit_face = |near_cell: Cell, far_cell: Cell, distance: f32, surface: ImpactSurface| {
            let top = self.get_heights(near_cell).ceiling.max(self.get_heights(far_cell).ceiling);
            let is_sky = self.is_sky(near_cell) && get_height(distance) > top;
            Impact { distance, surface: if is_sky { ImpactSurface::Sky } else { surface } }
        };
        loop {
            let (cell, exit_distance) = (traversal.cell, traversal.side_distance.min_element());
            let clearance = self.get_clearance(cell);
            if find_penetrated_plane(clearance, get_height(entry_distance)).is_some() {
                return Some(hit_face(previous_cell, cell, entry_distance, ImpactSurface::Step));
            }
            let exit_height = get_height(exit_distance.min(end_distance));
            if let Some((height, surface)) = find_penetrated_plane(clearance, exit_height) {
                let distance = ((height - origin.z) / direction.z).max(entry_distance);
                return Some(Impact { distance, surface });
            }
            // A wall's own floor and ceiling are never tested, although the two traversals may
            // round its distance differently.
            (previous_cell, entry_distance) = (cell, traversal.cross().distance);
            if exit_distance >= end_distance || self.tile(traversal.cell) == Tile::Wall {
                return wall_distance
                    .map(|distance| hit_face(cell, traversal.cell, distance, ImpactSurface::Wall));
            }
        }
    }

    /// Returns whether there is line of sight between `from` and `to`. Also applies to shots,
    /// blasts, light and sound.
    #[inline]
    #[doc(alias = "has_line_of_sight")]
    pub fn is_clear_3d(&self, from: Vec3, to: Vec3) -> bool {
        let is_in_flat_range = |point: Vec3| (0.0..=1.0).contains(&point.z);
        if !self.has_heights() && is_in_flat_range(from) && is_in_flat_range(to) {
            return self.is_clear(from.truncate(), to.truncate());
        }
        self.cast_3d(from, to - from, 1.0).is_none()
    }
}

/// Returns the height and kind of the plane of `clearance` that `height` is beyond, if any.
#[inline]
fn find_penetrated_plane(clearance: Heights, height: f32) -> Option<(f32, ImpactSurface)> {
    if height < clearance.floor - HEIGHT_TOLERANCE {
        Some((clearance.floor, ImpactSurface::Floor))
    } else if height > clearance.ceiling + HEIGHT_TOLERANCE || clearance.floor == clearance.ceiling
    {
        Some((clearance.ceiling, ImpactSurface::Ceiling))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::grid::Grid;

    const MAP_SIDE: u32 = 40;
    const SAMPLE_SPACING: f32 = 0.01;

    fn generate_terrain(random: &mut ChaCha8Rng) -> Terrain {
        let wall_probability = [0.0, 0.05][random.random_range(0..2)];
        let tiles = Grid::from_fn(MAP_SIDE, MAP_SIDE, |_| {
            if random.random_bool(wall_probability) { Tile::Wall } else { Tile::Open }
        });
        let is_sky = tiles.map(|_| random.random_bool(0.5));
        let mut terrain = Terrain::new(tiles).with_sky(is_sky);
        for cell in terrain.tiles().cells() {
            let (floor, ceiling) = (random.random_range(-2.0..0.2), random.random_range(0.3..4.0));
            terrain.set_heights(cell, Heights { floor, ceiling });
        }
        terrain
    }

    /// Returns whether `point` is more than `depth` inside a floor or ceiling, or in a wall.
    fn is_in_solid(terrain: &Terrain, point: Vec3, depth: f32) -> bool {
        let cell = Cell::at(point.truncate());
        let Heights { floor, ceiling } = terrain.get_heights(cell);
        terrain.tile(cell) == Tile::Wall
            || point.z < floor - depth
            || point.z > ceiling + depth && !terrain.is_sky(cell)
    }

    #[test]
    fn cast_3d_matches_point_sampling() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..20 {
            let terrain = generate_terrain(&mut random);
            for _ in 0..50 {
                let [x, y] = [(); 2].map(|()| random.random_range(0.0..MAP_SIDE as f32));
                let [dx, dy, dz] =
                    [1.0, 1.0, 0.2].map(|scale| scale * random.random_range(-1.0..1.0));
                let (origin, direction) =
                    (Vec3::new(x, y, 0.25), Vec3::new(dx, dy, dz).normalize());
                let distance = terrain.cast_3d(origin, direction, f32::MAX).unwrap().distance;
                let is_solid_at = |distance: f32, depth| {
                    is_in_solid(&terrain, origin + direction * distance, depth)
                };
                let mut samples = (0..(distance / SAMPLE_SPACING) as u32)
                    .map(|index| index as f32 * SAMPLE_SPACING);
                assert!(!samples.any(|sample| is_solid_at(sample, 0.001)), "{origin} {direction}");
                assert!(is_solid_at(distance + 0.0005, -0.001), "{origin} {direction}");
            }
        }
    }
}
