//! The bot's read-only view of the world.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

use super::world_index::WorldIndex;
use crate::{
    content::Content,
    grid::{Angle, Cell, Square},
    navigation::Agent,
    sim::{
        Activity, Armour, ArmourPickup, Arsenal, Body, BodyExtent, Crowd, Door, Explored,
        Explosive, Gun, Health, Hurt, Id, Map, Melee, Pickup, Player, Pose, PowerUp, PowerUps,
        Projectile, PushWall, ScriptState, Senses, ShieldQuery, Sound, SpawnIndex, Stage, Summoned,
        Tick, ViewPitch, Walk, roles,
    },
};

/// Half of the bot's field of view in degrees, matching a widescreen display.
const HALF_FOV_DEGREES: f32 = 38.0;

/// Query data for any damageable actor other than the player.
#[derive(QueryData)]
pub(super) struct Target {
    pub entity: Entity,
    pub id: &'static Id,
    pub pose: &'static Pose,
    pub body: &'static Body,
    pub health: &'static Health,
    pub activity: &'static Activity,
    pub senses: Option<&'static Senses>,
    pub melee: Option<&'static Melee>,
    pub has_gun: Has<Gun>,
    pub extent: BodyExtent,
    pub components: EntityRef<'static>,
}

impl TargetItem<'_> {
    pub fn is_hostile(&self) -> bool {
        roles::is_enemy(&self.components)
    }

    pub fn is_ranged(&self) -> bool {
        roles::has_ranged_attack(&self.components)
    }

    pub fn is_alert(&self) -> bool {
        self.senses.is_some_and(|senses| senses.alert)
    }
}

#[derive(QueryData)]
pub(super) struct PlayerData {
    pub entity: Entity,
    pub id: &'static Id,
    pub pose: &'static Pose,
    pub body: &'static Body,
    pub extent: BodyExtent,
    pub pitch: Option<&'static ViewPitch>,
    pub player: &'static Player,
    pub activity: &'static Activity,
    pub health: Option<&'static Health>,
    pub arsenal: Option<&'static Arsenal>,
    pub armour: Option<&'static Armour>,
    pub power_ups: Option<&'static PowerUps>,
    /// `None` in crawl mode, where the player moves one cell at a time and turns in 90° steps.
    pub walk: Option<&'static Walk>,
}

type PosedActor = (EntityRef<'static>, &'static Pose);

#[derive(SystemParam)]
pub(super) struct WorldView<'w, 's> {
    pub player_query: Query<'w, 's, PlayerData>,
    pub targets: Query<'w, 's, Target, Without<Player>>,
    pub explosives: Query<'w, 's, (Entity, &'static Pose, &'static Explosive)>,
    pub pickups: Query<'w, 's, (&'static Pose, &'static Pickup)>,
    pub bonuses: Query<'w, 's, AnyOf<(&'static ArmourPickup, &'static PowerUp)>>,
    pub shields: ShieldQuery<'w, 's>,
    pub summoned_actors: Query<'w, 's, (), With<Summoned>>,
    pub bodies: Query<'w, 's, (EntityRef<'static>, &'static Pose, BodyExtent)>,
    pub new_actors: Query<'w, 's, PosedActor, (Added<Id>, Without<Player>)>,
    pub moved_pickups: Query<'w, 's, PosedActor, (With<Pickup>, Changed<Pose>)>,
    pub projectiles: Query<'w, 's, (&'static Pose, &'static Projectile, &'static Activity)>,
    pub activities: Query<'w, 's, &'static Activity>,
    pub doors: Query<'w, 's, &'static Door>,
    pub new_doors: Query<'w, 's, (Entity, &'static Door), Added<Door>>,
    tagged_actors: Query<'w, 's, (), With<SpawnIndex>>,
    script_states: Query<'w, 's, &'static ScriptState>,
    pub push_walls: Query<'w, 's, (Entity, &'static PushWall)>,
    pub sounds: Res<'w, Events<Sound>>,
    pub hurt_events: Res<'w, Events<Hurt>>,
    pub explored: Res<'w, Explored>,
    pub crowd: Res<'w, Crowd>,
    pub map: Res<'w, Map>,
    pub stage: Res<'w, Stage>,
    tick: Res<'w, Tick>,
}

impl WorldView<'_, '_> {
    /// Returns `None` on a level without triggers.
    pub fn get_script_state(&self) -> Option<&ScriptState> {
        self.script_states.iter().next()
    }
}

/// The world view and the player's state for one tick.
#[derive(Deref)]
pub(super) struct BotContext<'a> {
    #[deref]
    world_view: &'a WorldView<'a, 'a>,
    pub index: &'a WorldIndex,
    pub agent: Agent,
    pub avatar: PlayerDataItem<'a>,
    pub position: Vec2,
    pub now: Tick,
}

impl<'a> BotContext<'a> {
    /// Returns `None` before the first tick, because the spatial index is not yet built.
    pub fn from_world_view(
        world_view: &'a WorldView<'a, 'a>,
        index: &'a WorldIndex,
    ) -> Option<Self> {
        let (avatar, now) = (world_view.player_query.get_single().ok()?, *world_view.tick);
        (now > Tick(0)).then_some(Self {
            world_view,
            index,
            agent: Agent::new(avatar.body, &world_view.stage.content.rules, avatar.walk.is_none()),
            position: avatar.pose.position,
            avatar,
            now,
        })
    }

    pub fn get_content(&self) -> &Content {
        &self.stage.content
    }

    /// Returns whether `actor` has a tag, so that a trigger may react to it.
    pub fn is_tagged(&self, actor: Entity) -> bool {
        self.tagged_actors.contains(actor)
    }

    pub fn get_door(&self, cell: Cell) -> Option<&Door> {
        self.doors.get(*self.index.doors.get(&cell)?).ok()
    }

    /// Returns the damage per second that the floor of `cell` deals.
    pub fn get_floor_damage(&self, cell: Cell) -> u32 {
        let script = &self.stage.level.script;
        let effect = match self.get_script_state() {
            Some(state) => state.get_floor_effect(script, cell),
            None => script.get_floor_effect(cell),
        };
        effect.map_or(0, |effect| *effect.damage)
    }

    pub fn is_crawling(&self) -> bool {
        self.agent.is_crawling
    }

    /// Returns whether the player has a weapon that deals damage, and ammunition for it.
    pub fn is_armed(&self) -> bool {
        self.avatar.arsenal.is_some_and(|arsenal| arsenal.can_deal_damage(self.get_content()))
    }

    /// Returns the position of the player's eye if the player stood at `position`.
    pub fn get_eye_position(&self, position: Vec2) -> Vec3 {
        let span = self.avatar.extent.get_span();
        let floor = self.map.get_clearance_under(self.agent.get_bounds_at(position)).floor;
        position.extend(floor + span.get_eye_height() - span.bottom)
    }

    /// Returns the best point of `target` to aim at from `position`, or `None` if it is occluded.
    pub fn find_aim_point(&self, position: Vec2, target: &TargetItem) -> Option<Vec3> {
        let eye = self.get_eye_position(position);
        let heights = target.extent.get_span().get_aim_heights(eye.z);
        let mut points = heights.into_iter().map(|height| target.pose.position.extend(height));
        let is_behind_wall = !self.map.is_clear(position, target.pose.position);
        points.find(|&point| !is_behind_wall && self.map.is_clear_3d(eye, point))
    }

    /// Returns whether the shield of `target` stops shots from `position`.
    pub fn is_shielded(&self, position: Vec2, target: &TargetItem) -> bool {
        self.shields.is_shielded(target.entity, self.get_eye_position(position))
    }

    /// Returns true on one tick in every `period`, to throttle expensive decisions.
    pub fn is_periodic_tick(&self, period: u32) -> bool {
        self.now.0 % period == 1
    }

    /// Returns the player's remaining health fraction.
    pub fn get_health_fraction(&self) -> f32 {
        self.avatar.health.map_or(1.0, Health::share)
    }

    /// Returns the player's bounding box at `centre`, expanded by `margin` on each side.
    pub fn get_bounds_at(&self, centre: Vec2, margin: f32) -> Square {
        Square { centre, half: self.avatar.body.half() + margin }
    }

    /// Returns the clockwise angle from the player's heading to `point`, in degrees.
    pub fn get_bearing_to(&self, point: Vec2) -> f32 {
        f32::from(self.avatar.pose.angle.turn_to(Angle::of(point - self.position)))
            / Angle::PER_DEGREE
    }

    /// Returns whether `point` is in the field of view, ignoring occlusion.
    pub fn is_in_fov(&self, point: Vec2) -> bool {
        self.get_bearing_to(point).abs() <= HALF_FOV_DEGREES
    }
}
