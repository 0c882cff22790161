//! Draws the 3D view with the game's raycaster.

use super::{ActorInstance, FlyCamera, Preview, geometry::OPEN_KIND_INDEX};
use crate::{
    art::canvas::Canvas,
    colour::Rgb,
    grid::{Angle, Cell, Heights, Terrain, Tile},
    raycast::{Atmosphere, Billboard, Light, Scene},
    sim::{CeilingMount, Glow, Look, get_rest_elevation},
    view::GLOW_HEIGHT,
};

/// The tint of an actor that is absent until a trigger spawns it.
const DEFERRED_TINT: (Rgb, f32) = (Rgb::hex(0x70a0ff), 0.45);

fn compute_elevation(terrain: &Terrain, instance: &ActorInstance) -> f32 {
    let actor = &instance.actor;
    let is_hanging = actor.get::<CeilingMount>().is_some();
    let lift = actor.get::<Look>().map_or(0.0, |look| *look.lift);
    get_rest_elevation(terrain, &instance.pose, actor.get(), is_hanging).height + lift
}

impl Preview {
    /// Returns the height of the bottom of the sprite of `instance`.
    pub(super) fn get_elevation(&self, instance: &ActorInstance) -> f32 {
        compute_elevation(&self.geometry.terrain, instance)
    }

    /// Draws the view of `camera`, which must be over the map, at the size of `canvas`.
    pub fn draw_view(&mut self, camera: FlyCamera, canvas: &mut Canvas) {
        let (cell, eye_height) = (Cell::at(camera.position.truncate()), camera.position.z);
        let geometry = *self.geometry.heightmap.get_geometry(cell);
        let (tile, heights) = (self.geometry.terrain.tile(cell), self.get_heights(cell));
        if (geometry.floor..geometry.ceiling).contains(&eye_height)
            && !matches!(tile, Tile::Block(_))
        {
            return self.draw_scene(camera, canvas);
        }
        // Rays start only in open space, so the camera's cell is opened for this frame.
        let floor = if eye_height > geometry.roof {
            geometry.roof.max(heights.floor)
        } else {
            heights.floor
        };
        let floor = floor.min(eye_height - 0.25);
        self.replace_cell(cell, Tile::Open, Heights { floor, ceiling: floor }, OPEN_KIND_INDEX);
        self.draw_scene(camera, canvas);
        self.replace_cell(cell, tile, heights, self.geometry.kind_indices[cell]);
    }

    fn replace_cell(&mut self, cell: Cell, tile: Tile, heights: Heights, kind_index: u16) {
        let geometry = &mut self.geometry;
        geometry.terrain.set(cell, tile);
        geometry.terrain.set_heights(cell, heights);
        geometry.scenery.set_style(cell, kind_index);
        geometry.heightmap.update_cell(&geometry.terrain, &geometry.scenery, cell);
    }

    fn draw_scene(&mut self, camera: FlyCamera, canvas: &mut Canvas) {
        let settings = &self.model.definitions.settings;
        self.geometry.scenery.atmosphere = match self.options.is_full_bright {
            true => Atmosphere { fog_distance: 0.0, ..Atmosphere::default() },
            false => settings.get_atmosphere(),
        };
        let terrain = &self.geometry.terrain;
        let scene = Scene {
            heightmap: Some(&self.geometry.heightmap),
            eye_height: camera.position.z,
            ..Scene::new(terrain, &self.geometry.scenery, camera.to_camera())
        };
        let frame = self.renderer.begin_frame(&scene, canvas.size().as_uvec2());
        let (mut billboards, mut lights) = (Vec::new(), Vec::new());
        for instance in &self.actors {
            let position = instance.pose.position;
            let glow = instance
                .actor
                .get::<Glow>()
                .filter(|_| !self.options.is_full_bright && !instance.is_deferred);
            if let Some(glow) = glow
                .filter(|it| frame.is_box_visible([position - *it.radius, position + *it.radius]))
            {
                let height = compute_elevation(terrain, instance) + GLOW_HEIGHT;
                lights.push(Light {
                    position,
                    height,
                    colour: glow.colour,
                    radius: *glow.radius,
                    intensity: *glow.intensity,
                });
            }
            let Some((figure, look)) = instance.figure.as_ref().zip(instance.actor.get::<Look>())
            else {
                continue;
            };
            let (scale, elevation) =
                (figure.span * *look.scale, compute_elevation(terrain, instance));
            if frame.is_cylinder_visible(position, scale, elevation + scale)
                && let Some(animation) = figure.nearest("idle")
            {
                let angle =
                    Angle::of(camera.position.truncate() - position).turn_to(instance.pose.angle);
                let sprite = animation.get_sprite(0, animation.get_view_index(Angle(angle as u16)));
                let tint = instance.is_deferred.then_some(DEFERRED_TINT);
                billboards.push(Billboard {
                    position,
                    sprite,
                    scale,
                    elevation,
                    full_bright: look.bright,
                    tint,
                });
            }
        }
        frame.finish_frame(
            &Scene { billboards: &billboards, lights: &lights, ..scene },
            canvas.pixels_mut(),
        );
    }
}
