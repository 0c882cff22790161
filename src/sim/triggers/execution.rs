//! Runs the actions of fired triggers at the start of a tick.

use bevy::prelude::*;

use super::{ScriptState, movers::Plane, state::TriggerRun, tagged_actors};
use crate::{
    content::{Consequence, Level, TriggerStep},
    grid::Cell,
    sim::{
        Door, Effect, Message, Player, Pose, Sound, Stage, Tally, Tick, exit_level,
        resolve_player_collision,
    },
};

/// Radius of the flash at each end of a teleport, in cells.
const TELEPORT_GLOW_RADIUS: f32 = 4.0;

/// Sent when an action has teleported the player.
#[derive(Event)]
pub(super) struct Teleported;

pub(super) fn run_actions(world: &mut World, states: &mut QueryState<(Entity, &ScriptState)>) {
    let now = *world.resource::<Tick>();
    let Some((state_entity, state)) = states.iter(world).next() else { return };
    let due_runs: Vec<_> = state
        .runs
        .iter()
        .map(|(&index, &run)| (index, run))
        .filter(|it| it.1.resume_tick <= now)
        .collect();
    let level = world.resource::<Stage>().level.clone();
    let mut executor = ActionExecutor { world, level: &level, state_entity };
    for (trigger_index, run) in due_runs {
        executor.resume_run(trigger_index, run, now);
    }
}

/// The context in which consequences are applied.
pub(super) struct ActionExecutor<'a> {
    pub world: &'a mut World,
    pub level: &'a Level,
    state_entity: Entity,
}

impl ActionExecutor<'_> {
    pub fn get_state_mut(&mut self) -> Mut<'_, ScriptState> {
        self.world.get_mut(self.state_entity).expect("an action despawned the `ScriptState`")
    }

    /// Runs the trigger's steps from `run.next_step` up to its next `wait` or its end.
    fn resume_run(&mut self, trigger_index: usize, run: TriggerRun, now: Tick) {
        let trigger = &self.level.script.triggers[trigger_index];
        for (step_index, step) in trigger.steps.iter().enumerate().skip(run.next_step) {
            match *step {
                TriggerStep::Run(ref action) => action.run_action(self.world),
                TriggerStep::Apply(index) => match &trigger.consequences[index] {
                    Consequence::Wait(time) if time.ticks() > 0 => {
                        let (next_step, resume_tick) = (step_index + 1, now + *time);
                        let run = TriggerRun { next_step, resume_tick, ..run };
                        self.get_state_mut().runs.insert(trigger_index, run);
                        return;
                    }
                    Consequence::CountSecret if !run.is_first_run => {}
                    consequence => self.apply_consequence(consequence, (trigger_index, index)),
                },
            }
        }
        let mut state = self.get_state_mut();
        state.runs.remove(&trigger_index);
        if let Some(tag) =
            trigger.get_switch_tag().filter(|_| trigger.repeat && trigger.has_delay())
        {
            state.surfaces.active_switches.remove(tag);
        }
    }

    /// `id` is the index of the trigger, and that of `consequence` in it.
    fn apply_consequence(&mut self, consequence: &Consequence, id: (usize, usize)) {
        let script = &self.level.script;
        match consequence {
            Consequence::OpenDoors(tag) => self.hold_doors(tag, Door::hold_open),
            Consequence::CloseDoors(tag) => self.hold_doors(tag, Door::hold_shut),
            Consequence::MoveFloor(movement) => self.start_motion(Plane::Floor, movement),
            Consequence::MoveCeiling(movement) => self.start_motion(Plane::Ceiling, movement),
            Consequence::Teleport(tag) => self.teleport_player(script.get_targets(tag).cells[0]),
            Consequence::Spawn(tag) => tagged_actors::spawn_deferred_actors(self, tag),
            Consequence::Remove(tag) => tagged_actors::remove_actors(self, tag),
            Consequence::Modify { tag, with } => tagged_actors::modify_actors(self, tag, with),
            Consequence::SetFlag(name) => _ = self.get_state_mut().flags.insert(name.clone()),
            Consequence::ClearFlag(name) => _ = self.get_state_mut().flags.remove(name),
            Consequence::Repaint(_) => self.get_state_mut().surfaces.apply_change(id),
            Consequence::CountSecret => {
                self.world.resource_mut::<Tally>().secrets.increment_found_if(true);
                self.world.send_event(Sound::here("secret"));
                self.world.send_event(Message("You found a secret".into()));
            }
            Consequence::Exit(next_level) => exit_level(self.world, next_level.as_deref()),
            Consequence::Wait(_) | Consequence::Unknown => {}
        }
    }

    fn hold_doors(&mut self, tag: &str, hold: fn(&mut Door)) {
        let targets = self.level.script.get_targets(tag);
        for mut door in self.world.query::<&mut Door>().iter_mut(self.world) {
            if targets.contains_cell(door.cell) {
                hold(&mut door);
            }
        }
    }

    fn teleport_player(&mut self, destination: Cell) {
        let mut players = self.world.query_filtered::<&mut Pose, With<Player>>();
        let Ok(mut pose) = players.get_single_mut(self.world) else { return };
        let source = std::mem::replace(&mut pose.position, destination.centre());
        resolve_player_collision(self.world);
        self.world.send_event(Teleported);
        self.world.send_event(Sound::here("teleport"));
        self.world.send_event_batch([source, destination.centre()].map(|position| Effect {
            glow: TELEPORT_GLOW_RADIUS,
            ..Effect::at("glint", position)
        }));
    }
}
