//! Stress scenes for the raycaster. Most vary one parameter of the same combat scene.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::{build_square_map, poses::compute_heading, terrain};
use crate::{
    content::limits,
    grid::{Angle, Pitch},
    sim::{Kind, Pose},
    view::{Compose, Viewpoint},
};

/// The centre of the combat room, in cells.
const CENTRE: Vec2 = Vec2::splat(12.5);
/// Side length in cells of the keep, a 3x3 block of rooms.
const KEEP_SIZE: i32 = 25;

const APPEARANCE_TOML: &str = "floor = 'flagstones'\nceiling = 'beams'\nsky = 'night_sky'\n\
                    ambient = '#7c84ac'\nfog = 28\nfog_colour = '#10142c'\n";
const LEGEND_TOML: &str = "[legend]\n'=' = { grate = 'grate' }\nx = { actor = 'bones' }\n\
                      ',' = { floor = 'cobbles', ceiling = 'sky' }\n";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum BenchmarkCase {
    /// Rooms with lamps, sky and grates, and 20 guards and 2 moving lights close by
    Fight,
    /// The fight, in a corner of a 1024x1024 map of rooms
    LargeMap,
    /// The large map, with 10,000 sprites out of sight
    HiddenSprites,
    /// The fight, with the camera against a wall
    Wall,
    /// An empty 1024x1024 hall
    Hall,
    /// The fight, with 200 overlapping guards directly in front of the camera
    Crowd,
    /// The fight, with 64 lights that move on every frame
    Lights,
    /// The fight, with a different floor and ceiling height in every 2x2 block
    Terrain,
    /// The terrain, with 64 lights that move on every frame
    TerrainLights,
    /// A 1024x1024 field of random heights under open sky, seen from within
    Field,
    /// The field, seen from a tower that overlooks all of it
    Overlook,
}

impl BenchmarkCase {
    /// Returns the TOML of this case's level.
    pub fn build_level_text(self) -> String {
        if matches!(self, Self::Field | Self::Overlook) {
            return format!("{APPEARANCE_TOML}{}", terrain::build_field_text());
        }
        let is_large = matches!(self, Self::LargeMap | Self::HiddenSprites | Self::Hall);
        let side = if is_large { limits::MAP_SIDE as i32 } else { KEEP_SIZE };
        let map = build_square_map(side, |x, y| match (x % 8, y % 8) {
            _ if x.min(y) == 0 || x.max(y) == side - 1 => '1',
            _ if (x, y) == (11, 12) => '>',
            _ if self == Self::Hall => '.',
            // Enclose the keep with the same wall for every map size.
            _ if x.max(y) == KEEP_SIZE - 1 => '1',
            (0, 4) | (4, 0) => '.',
            (0, 2) | (6, 0) => '=',
            (0, _) | (_, 0) | (7, 7) => '1',
            (4, 4) if x.max(y) < KEEP_SIZE => 'l',
            (1, 1..=4) | (3, 1..=4)
                if self == Self::HiddenSprites && is_hidden_sprite_area(x, y) =>
            {
                'x'
            }
            (6 | 7, _) => ',',
            _ => '.',
        });
        let mut actors = Vec::new();
        let mut add_actor =
            |kind, position: Vec2| actors.push(format!("{{ actor = '{kind}', at = {position} }}"));
        if self != Self::Hall {
            iter_circle_points(8, 2.2)
                .chain(iter_circle_points(12, 3.2))
                .for_each(|position| add_actor("guard", position));
            let lights_per_circle =
                if matches!(self, Self::Lights | Self::TerrainLights) { 32 } else { 1 };
            iter_circle_points(lights_per_circle, 1.5)
                .chain(iter_circle_points(lights_per_circle, 3.3))
                .for_each(|position| add_actor("light", position));
        }
        for index in if self == Self::Crowd { 0..200 } else { 0..0 } {
            let offset = Vec2::new(index as f32, (index * 37 % 100) as f32 * 1.8) / 100.0;
            add_actor("guard", CENTRE + Vec2::new(0.7, -0.9) + offset);
        }
        let has_heights = matches!(self, Self::Terrain | Self::TerrainLights);
        let areas = if has_heights { terrain::build_areas_text(KEEP_SIZE) } else { String::new() };
        format!("{APPEARANCE_TOML}{map}actors = [{}]\n{LEGEND_TOML}{areas}", actors.join(",\n"))
    }

    pub fn build_poses(self) -> Vec<Viewpoint> {
        let forward_angle = |index: usize| Angle::from_degrees(index as f32 * 2.0 - 12.0);
        let pose = |(index, position)| match self {
            Self::Wall => Pose { position: Vec2::new(23.8, 11.5), angle: forward_angle(index) },
            Self::Crowd => Pose { position: CENTRE + Vec2::X * 0.2, angle: forward_angle(index) },
            Self::Field => {
                Pose { position: terrain::get_field_position(index), angle: compute_heading(index) }
            }
            Self::Overlook => {
                Pose { position: terrain::TOWER.centre(), angle: compute_heading(index) }
            }
            _ => Pose { position, angle: compute_heading(index) },
        };
        let pitch = Pitch::from_degrees(if self == Self::Overlook { -15.0 } else { 0.0 });
        iter_circle_points(12, 1.0)
            .enumerate()
            .map(pose)
            .map(|pose| Viewpoint { pose, pitch })
            .collect()
    }

    /// Moves each `light` actor (lamps excluded) in a circle every frame, so that its shadows
    /// cannot be cached.
    pub fn animate_lights(self, world: &mut World) {
        let lights: Vec<(Entity, Vec2)> = (world.query::<(Entity, &Kind, &Pose)>().iter(world))
            .filter(|(_, kind, _)| &****kind == "light")
            .map(|(entity, _, pose)| (entity, pose.position))
            .collect();
        let orbit_lights = move |mut poses: Query<&mut Pose>, mut frame: Local<f32>| {
            *frame += 1.0;
            for &(light, orbit_centre) in &lights {
                if let Ok(mut pose) = poses.get_mut(light) {
                    pose.position = orbit_centre + Vec2::from_angle(*frame) / 10.0;
                }
            }
        };
        world.resource_mut::<Schedules>().add_systems(Compose, orbit_lights);
    }
}

/// Returns whether cell (`x`, `y`) is in one of the 1,250 rooms outside the keep that hold hidden
/// sprites.
fn is_hidden_sprite_area(x: i32, y: i32) -> bool {
    (4..54).contains(&(x / 8)) && (0..25).contains(&(y / 8))
}

/// Iterates over `count` evenly spaced points on a circle of `radius` cells around `CENTRE`.
fn iter_circle_points(count: usize, radius: f32) -> impl Iterator<Item = Vec2> {
    (0..count)
        .map(move |index| CENTRE + Vec2::from_angle(index as f32 * TAU / count as f32) * radius)
}
