//! Movement components for alert actors. If several apply, the one defined later in this file takes
//! priority.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Part,
        units::{Cells, Fraction, Speed},
    },
    diagnostic::InRange,
    grid::{Cell, Mobility, Tile},
    sim::{
        Elevation, Gun, Health, Knock, Map, Missile, Mover, MoverItem, Paths, Phase, Player,
        PlayerLocator, Pose, Senses, SimApp, Stage, is_playing,
    },
};

/// Ticks for which a stuck actor sidesteps in one direction before reversing.
const SIDESTEP_TICKS: u32 = 20;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Chase>().register_part::<KeepDistance>();
    app.register_part::<Flee>().register_part::<Stand>();
    app.add_rules(
        Phase::Decide,
        (update_chase, update_keep_distance, update_flee, update_stand).run_if(is_playing),
    );
}

/// Pursues the player along the flow field, including through unlocked doors. An actor that can
/// shoot the player from a ledge stays on it.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Chase {
    /// Movement speed, in cells per second.
    pub speed: Speed,
    /// The distance at which the actor stops, while it has line of sight to the player.
    pub within: Cells,
}

impl Default for Chase {
    fn default() -> Self {
        Self { speed: InRange(1.5), within: InRange(0.8) }
    }
}

impl Part for Chase {
    const NAME: &'static str = "chase";
}

/// Retreats from the player when closer than `distance`.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KeepDistance {
    /// Movement speed, in cells per second.
    pub speed: Speed,
    /// The minimum distance to keep from the player.
    pub distance: Cells,
}

impl Default for KeepDistance {
    fn default() -> Self {
        Self { speed: InRange(1.5), distance: InRange(4.0) }
    }
}

impl Part for KeepDistance {
    const NAME: &'static str = "keep_distance";
}

/// Moves away from the player when health is low.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flee {
    /// Movement speed, in cells per second.
    pub speed: Speed,
    /// The health fraction at or below which the actor flees.
    pub below: Fraction,
}

impl Default for Flee {
    fn default() -> Self {
        Self { speed: InRange(2.0), below: InRange(1.0) }
    }
}

impl Part for Flee {
    const NAME: &'static str = "flee";
}

/// Keeps the actor stationary. It only rotates to face the player.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stand {}

impl Part for Stand {
    const NAME: &'static str = "stand";
}

type PursuerQuery<'w, 's, T> = Query<'w, 's, (Mover, &'static Senses, T), Without<Player>>;

#[derive(SystemParam)]
struct PursuitContext<'w, 's> {
    player: PlayerLocator<'w, 's>,
    stage: Res<'w, Stage>,
    paths: ResMut<'w, Paths>,
    map: Res<'w, Map>,
    knocks: EventWriter<'w, Knock>,
}

impl PursuitContext<'_, '_> {
    fn get_player_pose(&self) -> Pose {
        self.player.get_location().map_or_default(|player| player.pose)
    }

    fn get_mobility(&self, mover: &MoverItem) -> Mobility {
        mover.body.get_mobility(&self.stage.content.rules)
    }

    fn move_towards(&mut self, mover: &mut MoverItem, point: Vec2, speed: Speed) {
        let mut direction = point - mover.pose.position;
        if matches!(self.map.tile(Cell::at(point)), Tile::Door(panel) if panel.progress < 1.0) {
            self.knocks.send(Knock(Cell::at(point)));
        } else if mover.body.stuck > 0 {
            let to_the_right = (mover.id.0 ^ (mover.body.stuck / SIDESTEP_TICKS)).is_multiple_of(2);
            direction += direction.perp() * if to_the_right { 1.5 } else { -1.5 };
        }
        mover.walk(direction, speed);
    }

    fn move_away(&mut self, mover: &mut MoverItem, speed: Speed) {
        let mobility = self.get_mobility(mover);
        match self.paths.find_retreat_step(&self.map, mover.pose.position, mobility) {
            Some(next) => self.move_towards(mover, next.centre(), speed),
            None => stop_and_face_player(mover, self.get_player_pose()),
        }
    }
}

fn stop_and_face_player(mover: &mut MoverItem, player: Pose) {
    mover.halt();
    mover.face(player.position - mover.pose.position);
}

type ChaserData =
    (&'static Chase, Option<&'static Elevation>, Option<&'static Gun>, Option<&'static Missile>);

fn update_chase(mut actors: PursuerQuery<ChaserData>, mut pursuit: PursuitContext) {
    let Some(location) = pursuit.player.get_location() else { return };
    let (player, player_origin) =
        (location.pose, location.pose.position.extend(location.span.bottom));
    for (mut mover, senses, (chase, elevation, gun, missile)) in
        actors.iter_mut().filter(|row| row.1.alert)
    {
        let position = mover.pose.position;
        let is_visible_within = |distance: Cells| {
            let origin = position.extend(elevation.map_or(0.0, |elevation| elevation.height));
            senses.sees_player && origin.distance(player_origin) <= *distance
        };
        if mover.activity.is_busy() || is_visible_within(chase.within) {
            stop_and_face_player(&mut mover, player);
            continue;
        }
        let mobility = pursuit.get_mobility(&mover);
        let next = pursuit.paths.find_approach_step(&pursuit.map, position, mobility);
        let mut ranges =
            gun.map(|gun| gun.range).into_iter().chain(missile.map(|missile| missile.range));
        if ranges.any(is_visible_within)
            && next.is_some_and(|next| {
                !pursuit.map.can_cross_heights(next, mover.pose.cell(), mobility)
            })
        {
            stop_and_face_player(&mut mover, player);
            continue;
        }
        match next.or((mover.pose.cell() == player.cell()).then_some(player.cell())) {
            Some(next) if next == player.cell() => {
                pursuit.move_towards(&mut mover, player.position, chase.speed)
            }
            Some(next) => pursuit.move_towards(&mut mover, next.centre(), chase.speed),
            None => stop_and_face_player(&mut mover, player),
        }
    }
}

fn update_keep_distance(mut actors: PursuerQuery<&KeepDistance>, mut pursuit: PursuitContext) {
    let player = pursuit.get_player_pose();
    for (mut mover, _, settings) in actors.iter_mut().filter(|row| row.1.sees_player) {
        let direction = player.position - mover.pose.position;
        if direction.length() < *settings.distance {
            pursuit.move_away(&mut mover, settings.speed);
            mover.face(direction);
        }
    }
}

fn update_flee(mut actors: PursuerQuery<(&Flee, Option<&Health>)>, mut pursuit: PursuitContext) {
    for (mut mover, senses, (flee, health)) in &mut actors {
        if senses.alert && health.map_or(1.0, Health::share) <= *flee.below {
            pursuit.move_away(&mut mover, flee.speed);
        }
    }
}

fn update_stand(mut actors: PursuerQuery<&Stand>, pursuit: PursuitContext) {
    for (mut mover, senses, _) in &mut actors {
        if senses.alert {
            stop_and_face_player(&mut mover, pursuit.get_player_pose())
        } else {
            mover.halt()
        }
    }
}
