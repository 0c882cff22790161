//! Finds the surface or actor under a pixel of the 3D view.

use glam::{Vec2, Vec3};

use super::{ActorInstance, Preview};
use crate::{
    editor::document::CellType,
    grid::{Cell, Crossing, RayWalk, Side, Tile},
    raycast::Projection,
    sim::{Body, CeilingMount},
};

/// The half-width and height of the box that picks an actor with no body, in cells.
const DEFAULT_PICK_SIZE: Vec2 = Vec2::new(0.25, 0.5);

/// A surface of a cell. A `Side` is the direction of its normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    Floor,
    Ceiling,
    /// A wall or push-wall.
    Wall(Side),
    /// A door or grate.
    Panel(Side),
    /// The vertical face of a raised floor.
    FloorSide(Side),
    /// The vertical face of a lowered ceiling.
    CeilingSide(Side),
    /// The top of a wall or roof.
    Top,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceHit {
    pub cell: Cell,
    pub face: Face,
    pub point: Vec3,
    /// The distance along the ray, as a multiple of its direction.
    pub distance: f32,
}

impl Preview {
    /// Returns the first surface that is drawn along a ray.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3) -> Option<SurfaceHit> {
        let (terrain, heightmap) = (&self.geometry.terrain, &self.geometry.heightmap);
        let (origin_xy, direction_xy) = (origin.truncate(), direction.truncate());
        let mut walk = RayWalk::new(origin_xy, direction_xy);
        let mut entry = Crossing { cell: walk.cell, face: Side::West, distance: 0.0 };
        let get_height = |distance: f32| origin.z + direction.z * distance;
        while terrain.tiles().get(entry.cell).is_some() && entry.distance.is_finite() {
            let (cell, exit_distance) = (entry.cell, walk.side_distance.min_element());
            let (geometry, tile) = (heightmap.get_geometry(cell), terrain.tile(cell));
            let (entry_height, exit_height) =
                (get_height(entry.distance), get_height(exit_distance));
            let hit = |face, distance| {
                Some(SurfaceHit { cell, face, point: origin + direction * distance, distance })
            };
            let hit_plane = |face, height: f32| hit(face, (height - origin.z) / direction.z);
            let is_above = entry_height > geometry.roof;
            let solid_face = match tile {
                _ if is_above => None,
                Tile::Wall | Tile::Block(_)
                    if entry_height <= heightmap.get_panel_top(terrain, cell)
                        || tile == Tile::Wall =>
                {
                    Some(Face::Wall(entry.face))
                }
                _ if entry_height < geometry.floor => Some(Face::FloorSide(entry.face)),
                _ if entry_height > geometry.ceiling => Some(Face::CeilingSide(entry.face)),
                _ => None,
            };
            let panel = (terrain.intersect_cell(origin_xy, direction_xy, entry, exit_distance))
                .filter(|it| {
                    (geometry.floor..heightmap.get_panel_top(terrain, cell))
                        .contains(&get_height(it.distance))
                });
            match (solid_face, panel) {
                // The solid that contains the camera is not drawn.
                (Some(_), _) if entry.distance == 0.0 => {}
                (Some(face), _) => return hit(face, entry.distance),
                _ if is_above && exit_height < geometry.roof => {
                    return hit_plane(Face::Top, geometry.roof);
                }
                _ if is_above => {}
                (_, Some(panel)) => return hit(Face::Panel(panel.face), panel.distance),
                _ if exit_height < geometry.floor => return hit_plane(Face::Floor, geometry.floor),
                _ if exit_height > geometry.ceiling => {
                    return hit_plane(Face::Ceiling, geometry.ceiling);
                }
                _ => {}
            }
            entry = walk.cross();
        }
        None
    }

    /// Returns the surface at `pixel`, and the nearest actor in front of it there.
    pub fn pick_pixel(
        &self,
        projection: &Projection,
        pixel: Vec2,
    ) -> (Option<SurfaceHit>, Option<&ActorInstance>) {
        let centre = Vec2::new(projection.size.x as f32 / 2.0, projection.horizon as f32);
        let slopes = (pixel - centre) / projection.focal_length;
        let direction =
            (projection.direction + projection.direction.perp() * slopes.x).extend(-slopes.y);
        let surface = self.cast_ray(projection.position.extend(projection.eye_height), direction);
        let max_depth = surface.map_or(f32::MAX, |hit| hit.distance);
        let hits = self.actors.iter().filter_map(|instance| {
            let [right, depth] = projection.to_view_space(instance.pose.position).to_array();
            let (size, height) =
                (instance.get_pick_size(), projection.eye_height - slopes.y * depth);
            let is_hit = (0.1..max_depth).contains(&depth)
                && (right - slopes.x * depth).abs() < size.x
                && (0.0..size.y).contains(&(height - self.get_pick_bottom(instance)));
            is_hit.then_some((depth, instance))
        });
        (surface, hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, instance)| instance))
    }

    /// Returns the height of the bottom of the box that picks `instance`.
    pub fn get_pick_bottom(&self, instance: &ActorInstance) -> f32 {
        let is_hanging = instance.actor.get::<CeilingMount>().is_some();
        self.get_elevation(instance)
            + if is_hanging { 1.0 - instance.get_pick_size().y } else { 0.0 }
    }

    /// Returns the bottom and top of `face` of `cell` as it is seen from the cell that it faces.
    pub fn get_face_extent(&self, cell: Cell, face: Face) -> [f32; 2] {
        let (heightmap, heights) = (&self.geometry.heightmap, self.get_heights(cell));
        let roof = heightmap.get_geometry(cell).roof;
        let get_front = |side: Side| {
            let is_solid =
                self.geometry.get_plan_style(cell.step(side)).cell_type == CellType::Outside;
            let front = heightmap.get_geometry(cell.step(side));
            if is_solid || front.floor == front.ceiling {
                [heights.floor, roof]
            } else {
                [front.floor, front.ceiling]
            }
        };
        match face {
            Face::Floor => [heights.floor; 2],
            Face::Ceiling => [heights.ceiling; 2],
            Face::Top => [roof; 2],
            Face::Panel(_) => [heights.floor, heights.ceiling],
            Face::Wall(side) => [get_front(side)[0], get_front(side)[1].min(roof).min(64.0)],
            Face::FloorSide(side) => [get_front(side)[0], heights.floor],
            Face::CeilingSide(side) => [heights.ceiling, get_front(side)[1].min(roof)],
        }
    }
}

impl ActorInstance {
    /// Returns the half-width and height of the box that picks it, in cells.
    pub fn get_pick_size(&self) -> Vec2 {
        let body_size = self.actor.get::<Body>().map(|body| Vec2::new(body.half(), *body.height));
        body_size.map_or(DEFAULT_PICK_SIZE, |size| size.max(Vec2::splat(0.2)))
    }
}
