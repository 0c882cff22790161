//! The view's copy of the level, in which doors, push-walls, floors and ceilings are interpolated
//! between ticks.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{ecs::component, prelude::*};

use super::Moment;
use crate::{
    content::SurfaceState,
    grid::{Cell, EYE_HEIGHT, Heights, Terrain},
    raycast::{Atmosphere, Camera, Heightmap, Scene, Scenery},
    session::{AfterTick, Preloader},
    sim::{Door, Map, PushWall, ScriptState, Setup, Stage},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<InterpolatedLevel>()
        .add_systems(AfterTick, (reset_level, update_tweens, update_height_tweens).chain());
}

#[derive(Resource, Default)]
pub(super) struct InterpolatedLevel {
    terrain: Terrain,
    scenery: Option<(Scenery, Setup)>,
    /// Built for the first frame that needs it.
    heightmap: Option<Heightmap>,
    /// The level's fog and ambient light, before plugins modify them.
    pub atmosphere: Atmosphere,
    /// Change tick of the `Stage` that this was copied from.
    stage_change_tick: Option<component::Tick>,
    /// Tweens of the doors and push-walls that have moved, keyed by cell.
    tweens: BTreeMap<Cell, OffsetTween>,
    /// The previous and latest heights of the cells that moved in the last tick.
    height_tweens: BTreeMap<Cell, [Heights; 2]>,
    /// The revision of the simulation's heights after the last tick.
    heights_revision: u64,
    /// The surface changes that `scenery` shows.
    surfaces: SurfaceState,
}

/// Interpolates a door's progress (in x) or a push-wall's offset between two ticks.
#[derive(Clone, Copy)]
struct OffsetTween {
    is_door: bool,
    from: Vec2,
    to: Vec2,
    applied: Vec2,
}

impl InterpolatedLevel {
    /// Applies `atmosphere`, and builds the heightmap if a view from `eye_height` needs one.
    pub fn prepare_scene(&mut self, atmosphere: Atmosphere, eye_height: f32) {
        let needs_heightmap = self.needs_heightmap(eye_height);
        let Some((scenery, setup)) = &mut self.scenery else { return };
        scenery.atmosphere = atmosphere;
        if needs_heightmap && self.heightmap.is_none() {
            let setup = setup.clone();
            self.heightmap = Some(Heightmap::new(&setup.level.terrain, scenery));
            self.update_changed_cells(&setup.level.terrain);
        }
    }

    /// Returns the scene without sprites or lights. Call [`Self::prepare_scene`] first.
    pub fn build_scene(&self, camera: Camera, eye_height: f32) -> Option<Scene<'_>> {
        let heightmap = self.heightmap.as_ref().filter(|_| self.needs_heightmap(eye_height));
        let (scenery, _) = self.scenery.as_ref()?;
        Some(Scene { heightmap, eye_height, ..Scene::new(&self.terrain, scenery, camera) })
    }

    fn needs_heightmap(&self, eye_height: f32) -> bool {
        self.terrain.has_heights() || eye_height != EYE_HEIGHT
    }

    fn update_heightmap(&mut self, cell: Cell) {
        if let (Some(heightmap), Some((scenery, _))) = (&mut self.heightmap, &self.scenery) {
            heightmap.update_cell(&self.terrain, scenery, cell);
        }
    }

    /// Updates the heightmap in each cell that differs from `old_terrain`.
    fn update_changed_cells(&mut self, old_terrain: &Terrain) {
        if self.heightmap.is_none() {
            return;
        }
        for cell in old_terrain.tiles().cells() {
            if old_terrain.tile(cell) != self.terrain.tile(cell)
                || old_terrain.get_heights(cell) != self.terrain.get_heights(cell)
            {
                self.update_heightmap(cell);
            }
        }
    }

    fn set_heights(&mut self, cell: Cell, heights: Heights) {
        if self.terrain.get_heights(cell) != heights {
            self.terrain.set_heights(cell, heights);
            self.update_heightmap(cell);
        }
    }
}

fn iter_offsets<'a>(
    doors: impl IntoIterator<Item = &'a Door>,
    walls: impl IntoIterator<Item = &'a PushWall>,
) -> impl Iterator<Item = (Cell, bool, Vec2)> {
    let doors = doors.into_iter().map(|door| (door.cell, true, Vec2::X * door.progress));
    doors.chain(walls.into_iter().map(|wall| (wall.home, false, wall.shift())))
}

/// Copies the simulation's map again after a level start or a restore.
pub(super) fn reset_level(
    level: ResMut<InterpolatedLevel>,
    (stage, map): (Res<Stage>, Res<Map>),
    (doors, walls): (Query<&Door>, Query<&PushWall>),
    preloader: Option<ResMut<Preloader>>,
) {
    let level = level.into_inner();
    if level.stage_change_tick.replace(stage.last_changed()) == Some(stage.last_changed()) {
        return;
    }
    let old_terrain = std::mem::replace(&mut level.terrain, Terrain::clone(&map));
    level.height_tweens.clear();
    level.heights_revision = map.get_heights_revision();
    level.tweens = (iter_offsets(&doors, &walls).filter(|&(_, _, offset)| offset != Vec2::ZERO))
        .map(|(cell, is_door, offset)| {
            (cell, OffsetTween { is_door, from: offset, to: offset, applied: offset })
        })
        .collect();
    let is_same_setup = |old: &Setup| {
        Arc::ptr_eq(&old.level, &stage.level) && Arc::ptr_eq(&old.content, &stage.content)
    };
    if level.scenery.as_ref().is_some_and(|(_, old)| is_same_setup(old)) {
        level.update_changed_cells(&old_terrain);
    } else {
        level.heightmap = None;
        level.surfaces = default();
        let scenery = (preloader.and_then(|mut preloader| preloader.take_scenery(&stage.level)))
            .unwrap_or_else(|| stage.level.build_scenery(&stage.content));
        level.atmosphere = scenery.atmosphere;
        level.scenery = Some((scenery, Setup::clone(&stage)));
    }
}

/// Shows the surfaces that triggers and switches have changed.
pub(super) fn update_surfaces(level: ResMut<InterpolatedLevel>, states: Query<&ScriptState>) {
    let InterpolatedLevel { scenery, heightmap, terrain, surfaces, .. } = level.into_inner();
    let (Some((scenery, setup)), Ok(state)) = (scenery, states.get_single()) else { return };
    if surfaces == state.get_surfaces() {
        return;
    }
    let old_styles = surfaces.resolve_kind_indices(&setup.level);
    surfaces.clone_from(state.get_surfaces());
    let new_styles = surfaces.resolve_kind_indices(&setup.level);
    for &cell in old_styles.keys().chain(new_styles.keys()) {
        if old_styles.get(&cell) != new_styles.get(&cell) {
            let style = new_styles.get(&cell).copied().unwrap_or(setup.level.get_kind_index(cell));
            scenery.set_style(cell, style);
            heightmap.iter_mut().for_each(|it| it.update_cell(terrain, scenery, cell));
        }
    }
}

fn update_tweens(
    mut level: ResMut<InterpolatedLevel>,
    doors: Query<&Door, Changed<Door>>,
    walls: Query<&PushWall, Changed<PushWall>>,
) {
    level.tweens.values_mut().for_each(|tween| tween.from = tween.to);
    for (cell, is_door, to) in iter_offsets(&doors, &walls) {
        if to != Vec2::ZERO || level.tweens.contains_key(&cell) {
            let initial_tween = OffsetTween { is_door, from: Vec2::ZERO, to, applied: Vec2::ZERO };
            level.tweens.entry(cell).or_insert(initial_tween).to = to;
        }
    }
}

fn update_height_tweens(level: ResMut<InterpolatedLevel>, map: Res<Map>) {
    let level = level.into_inner();
    for (cell, [_, latest]) in std::mem::take(&mut level.height_tweens) {
        level.set_heights(cell, latest);
    }
    let revision = std::mem::replace(&mut level.heights_revision, map.get_heights_revision());
    let mut add_tween = |cell| {
        let tween = [level.terrain.get_heights(cell), map.get_heights(cell)];
        if tween[0] != tween[1] {
            level.height_tweens.insert(cell, tween);
        }
    };
    match map.iter_height_changes(revision) {
        Some(cells) => cells.for_each(add_tween),
        None => map.tiles().cells().for_each(&mut add_tween),
    }
}

pub(super) fn apply_tweens(level: ResMut<InterpolatedLevel>, moment: Res<Moment>) {
    let level = level.into_inner();
    let mut tweens = std::mem::take(&mut level.tweens);
    for (&cell, tween) in &mut tweens {
        let current = tween.from + (tween.to - tween.from) * moment.fraction;
        match std::mem::replace(&mut tween.applied, current) {
            previous if previous == current => {}
            _ if tween.is_door => level.terrain.set_door_progress(cell, current.x),
            previous => {
                level.terrain.move_block(cell, previous, current);
                let corners = [previous.min(current), previous.max(current).ceil()];
                let [first, last] = corners.map(|offset| Cell::at(cell.corner() + offset));
                first.through(last).for_each(|cell| level.update_heightmap(cell));
            }
        }
    }
    level.tweens = tweens;

    let height_tweens = std::mem::take(&mut level.height_tweens);
    for (&cell, [from, to]) in &height_tweens {
        let floor = from.floor.lerp(to.floor, moment.fraction);
        let ceiling = from.ceiling.lerp(to.ceiling, moment.fraction);
        level.set_heights(cell, Heights { floor, ceiling });
    }
    level.height_tweens = height_tweens;
}
