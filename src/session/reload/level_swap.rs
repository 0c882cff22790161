//! Replaces the running level with its reloaded version.

use bevy::prelude::*;

use crate::{
    session::{current_run::RecordEligibility, recording},
    sim::{
        self, Arsenal, Cheats, Explored, Outcome, Player, Pose, Setup, Snapshot, Stage, Tick,
        ViewPitch,
    },
};

/// Applies `new_setup`. If only art, sounds or rules changed, all simulation state is preserved.
/// Otherwise the level restarts, and the player keeps their pose, inventory and explored cells.
pub(super) fn swap_level(world: &mut World, new_setup: Setup) {
    let Some(old_setup) = world.get_resource::<Stage>().map(|stage| Setup::clone(stage)) else {
        return;
    };
    let new_setup =
        Setup { content: new_setup.content, level: new_setup.level, ..old_setup.clone() };
    recording::write_checkpoint(world);
    let is_playing = *world.resource::<Outcome>() == Outcome::Playing;
    if is_playing
        && old_setup.level.has_same_initial_state(&new_setup.level)
        && Snapshot::capture(world).restore(world, &new_setup).is_ok()
    {
        return;
    }

    let (current_tick, cheats) = (*world.resource::<Tick>(), *world.resource::<Cheats>());
    let mut players = world.query::<(Entity, &Pose, &Player, Option<&Arsenal>)>();
    let Ok((_, &pose, player, arsenal)) = players.get_single(world) else { return };
    let get_initial_loadout = |setup: &Setup| {
        let Arsenal { weapons, held, ammo, .. } = Arsenal::from_level(&setup.level, &setup.content);
        (weapons, held, ammo)
    };
    let (player, arsenal) = (
        player.clone(),
        arsenal
            .filter(|_| get_initial_loadout(&old_setup) == get_initial_loadout(&new_setup))
            .cloned(),
    );

    let explored = std::mem::take(&mut *world.resource_mut::<Explored>());
    let explored = if old_setup.level.size() == new_setup.level.size() {
        explored
    } else {
        Explored::default()
    };

    let view_pitch = world.query::<&ViewPitch>().get_single(world).ok().copied();
    sim::start_level(world, new_setup);
    world.insert_resource(explored);
    world.insert_resource(current_tick);
    world.insert_resource(cheats);
    let entity = players.single(world).0;
    let mut entity = world.entity_mut(entity);
    entity.insert((pose, player));
    arsenal.into_iter().for_each(|arsenal| _ = entity.insert(arsenal));
    view_pitch.into_iter().for_each(|view_pitch| _ = entity.insert(view_pitch));
    sim::resolve_player_collision(world);
    world.insert_resource(RecordEligibility(false));
}
