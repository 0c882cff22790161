//! Taking cover behind low walls between attacks.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Part,
        units::{Speed, TICK_RATE},
    },
    diagnostic::InRange,
    grid::{Cell, Mobility, RayWalk, Square, Terrain, Tile},
    sim::{
        Attack, Crowd, Elevation, Gun, Map, Missile, Mover, Phase, Player, PlayerLocator, Senses,
        SimApp, Stage, Tick, VerticalSpan, is_playing,
    },
};

/// Ticks between an actor's searches for cover. Searches are staggered by id.
const SEARCH_INTERVAL_TICKS: u32 = 30;
/// Fraction of its height by which a crouching body is lowered.
const CROUCH_FRACTION: f32 = 0.5;
/// Speed of crouching and standing up, in cells per second.
const CROUCH_SPEED: f32 = 2.0;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<TakeCover>().register_state::<CoverCell>("raykeep:cover_cell");
    app.add_rules(Phase::Decide, update_cover.run_if(is_playing));
}

/// Moves an alert actor with a `gun` or `missile` attack behind a low wall, where it crouches while
/// the attack cools down. It overrides the other movement components while it has cover.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TakeCover {
    /// Movement speed, in cells per second.
    pub speed: Speed,
    /// The maximum distance to cover along each axis, in cells.
    pub within: InRange<u8, 0, 8>,
}

impl Default for TakeCover {
    fn default() -> Self {
        Self { speed: InRange(2.0), within: InRange(3) }
    }
}

impl Part for TakeCover {
    const NAME: &'static str = "raykeep:take_cover";
}

/// The cell in which an actor takes cover.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct CoverCell(Cell);

/// The inputs of one actor's search for cover.
struct CoverSearch<'a> {
    map: &'a Terrain,
    position: Vec2,
    mobility: Mobility,
    player_eye: Vec3,
    attack_range: f32,
}

impl CoverSearch<'_> {
    /// Returns whether the actor can shoot the player from `cell` while standing, is hidden there
    /// while crouching, and can walk there in a straight line.
    fn is_cover(&self, cell: Cell) -> bool {
        let Self { map, player_eye, mobility, .. } = *self;
        let (centre, floor) = (cell.centre(), map.get_floor_height(cell));
        let wall_cell = Cell::at(centre + (player_eye.truncate() - centre).normalize_or_zero());
        let eye = centre
            .extend(VerticalSpan { bottom: floor, top: floor + mobility.height }.get_eye_height());
        let crouched_top = centre.extend(floor + mobility.height * (1.0 - CROUCH_FRACTION));
        map.get_floor_height(wall_cell) > floor
            && map.tile(cell) == Tile::Open
            && eye.distance(player_eye) <= self.attack_range
            && map.is_clear_3d(eye, player_eye)
            && !map.is_clear_3d(player_eye, crouched_top)
            && can_walk_straight(map, self.position, centre, mobility)
    }

    /// Returns the nearest cover within `radius` cells for which `is_vacant` is true.
    fn find_nearest(&self, radius: i32, is_vacant: impl Fn(Cell) -> bool) -> Option<Cell> {
        let Cell { x, y } = Cell::at(self.position);
        let get_distance = |cell: &Cell| cell.centre().distance_squared(self.position);
        (Cell::new(x - radius, y - radius).through(Cell::new(x + radius, y + radius)))
            .filter(|&cell| self.is_cover(cell) && is_vacant(cell))
            .min_by(|a, b| get_distance(a).total_cmp(&get_distance(b)))
    }
}

/// Returns whether a body with `mobility` can move in a straight line from `origin` to
/// `destination` and back, through open cells.
pub(in crate::sim) fn can_walk_straight(
    map: &Terrain,
    origin: Vec2,
    destination: Vec2,
    mobility: Mobility,
) -> bool {
    RayWalk::new(origin, destination - origin).within(1.0).all(|crossing| {
        let from = crossing.cell.step(crossing.face);
        map.tile(crossing.cell) == Tile::Open
            && map.can_traverse_both_ways(from, crossing.cell, mobility)
    })
}

type CoverTakerData = (
    (Entity, Mover, &'static mut Elevation, &'static Senses),
    (&'static TakeCover, Option<&'static CoverCell>, AnyOf<(&'static Gun, &'static Missile)>),
);

fn update_cover(
    mut commands: Commands,
    mut actors: Query<CoverTakerData, Without<Player>>,
    player: PlayerLocator,
    (map, crowd, stage, now): (Res<Map>, Res<Crowd>, Res<Stage>, Res<Tick>),
) {
    let Some(player) = player.get_location() else { return };
    for ((entity, mut mover, mut elevation, senses), (settings, cover, (gun, missile))) in
        &mut actors
    {
        let attack: Option<&Attack> = gun.map(|gun| &**gun).or(missile.map(|missile| &**missile));
        let Some(attack) = attack.filter(|_| senses.alert) else { continue };
        let (position, mut cover_cell) = (mover.pose.position, cover.map(|cover| cover.0));
        if mover.id.0 % SEARCH_INTERVAL_TICKS == now.0 % SEARCH_INTERVAL_TICKS
            && (senses.sees_player || cover_cell.is_some())
        {
            let search = CoverSearch {
                map: &map,
                position,
                mobility: mover.body.get_mobility(&stage.content.rules),
                player_eye: player.get_eye_position(),
                attack_range: *attack.range,
            };
            let is_vacant = |cell: Cell| {
                let bounds = Square { centre: cell.centre(), half: mover.body.half() };
                !crowd.any_within(bounds, |other| other.solid && other.entity != entity)
            };
            let is_stuck = mover.body.stuck > SEARCH_INTERVAL_TICKS / 2;
            cover_cell =
                search.find_nearest((*settings.within).into(), is_vacant).filter(|_| !is_stuck);
            match cover_cell {
                _ if cover_cell == cover.map(|cover| cover.0) => {}
                Some(cell) => _ = commands.entity(entity).insert(CoverCell(cell)),
                None => _ = commands.entity(entity).remove::<CoverCell>(),
            }
        }
        let mut target_crouch = 0.0;
        if let Some(offset) = cover_cell.map(|cell| cell.centre() - position) {
            mover.halt();
            if offset.length() > settings.speed.per_tick() {
                mover.walk(offset, settings.speed);
            } else {
                mover.face(player.pose.position - position);
                if attack.is_cooling_down(*now) && !mover.activity.is_busy() {
                    target_crouch = *mover.body.height * CROUCH_FRACTION;
                }
            }
        }
        let max_change = CROUCH_SPEED / TICK_RATE as f32;
        let crouch =
            target_crouch.clamp(elevation.crouch - max_change, elevation.crouch + max_change);
        let next = Elevation { crouch, ..*elevation };
        elevation.set_if_neq(next);
    }
}
