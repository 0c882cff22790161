//! Runs the bot on a level to completion and reports the result.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Serialize;

use super::{Bot, PlayStyle, TrialOutcome, world_index::Portal};
use crate::{
    content::Content,
    grid::Cell,
    sim::{
        self, Arsenal, Carry, Command, DamageSource, Door, Health, Hurt, Id, Kind, Player, Pose,
        Setup, Stage, Tally, Tick,
    },
};

/// The result of one bot run on one level.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// How the run terminated.
    #[serde(rename = "ending")]
    pub outcome: TrialOutcome,
    /// The player's final cell.
    #[serde(rename = "at")]
    pub end_cell: Cell,
    /// A description of the failure, or `None` if the bot reached the exit.
    pub cause: Option<String>,
    /// The simulated duration, in seconds.
    pub seconds: f32,
    /// The final hit points.
    pub health: u32,
    /// The final round counts, by ammunition kind.
    pub ammo: BTreeMap<String, u32>,
    /// The fraction of the time for which the player carried less than half of the maximum number
    /// of rounds, counting the kinds that an owned weapon uses.
    pub low_ammo_share: f32,
    /// Kills, secrets, treasure, damage taken and shots fired.
    #[serde(flatten)]
    pub tally: Tally,
}

impl Trial {
    /// Plays the level that has just started in `world`. `tick` is [`sim::tick`], or calls it.
    pub fn run_level(
        world: &mut World,
        play_style: PlayStyle,
        mut tick: impl FnMut(&mut World, Command),
    ) -> Self {
        let mut bot = Bot::new(world, play_style);
        let (mut arsenals, mut low_ammo_ticks) = (world.query::<&Arsenal>(), 0);
        let outcome = loop {
            let command = bot.compute_command(world);
            tick(world, command);
            let content = &world.resource::<Stage>().content;
            low_ammo_ticks += u32::from(arsenals.iter(world).any(|it| is_ammo_low(it, content)));
            if let Some(outcome) = bot.get_outcome(world) {
                break outcome;
            }
        };
        let (player, pose) = world.query_filtered::<(Entity, &Pose), With<Player>>().single(world);
        let end_cell = pose.cell();
        let cause = match outcome {
            TrialOutcome::Exited => None,
            TrialOutcome::Died => describe_death_cause(world, player),
            TrialOutcome::NoWay => Some(describe_missing_route(world, &bot)),
            TrialOutcome::Stuck => bot
                .navigator
                .get_destination()
                .map(|destination| format!("on its way to {destination}")),
        };
        let ammo = world.get::<Arsenal>(player).into_iter().flat_map(|arsenal| &arsenal.ammo);
        Self {
            outcome,
            end_cell,
            cause,
            seconds: world.resource::<Tick>().seconds(),
            health: world.get::<Health>(player).map_or(0, Health::left),
            ammo: ammo.map(|(kind, rounds)| (kind.clone(), **rounds)).collect(),
            low_ammo_share: low_ammo_ticks as f32 / world.resource::<Tick>().0.max(1) as f32,
            tally: *world.resource(),
        }
    }

    /// Runs `levels` in order with carry-over, and stops after the first failure.
    pub fn run_levels(
        world: &mut World,
        levels: impl IntoIterator<Item = Setup>,
        play_style: PlayStyle,
        mut tick: impl FnMut(&mut World, Command),
    ) -> Vec<Self> {
        let (mut trials, mut carry) = (Vec::new(), None);
        for setup in levels {
            sim::start_level(world, Setup { carry, ..setup });
            let trial = Self::run_level(world, play_style, &mut tick);
            let is_finished = trial.outcome == TrialOutcome::Exited;
            trials.push(trial);
            if !is_finished {
                break;
            }
            carry = Carry::of(world);
        }
        trials
    }
}

/// Returns whether `arsenal` has less than half of its capacity in the kinds of ammunition that its
/// weapons use. It is true if they use none.
fn is_ammo_low(arsenal: &Arsenal, content: &Content) -> bool {
    let is_used = |kind: &String| {
        let mut weapons = arsenal.weapons.iter().filter_map(|name| content.weapons.get(name));
        weapons.any(|weapon| weapon.ammo.as_ref() == Some(kind))
    };
    let (mut round_count, mut capacity) = (0u64, 0u64);
    for (kind, max_rounds) in content.rules.ammo.iter().filter(|(kind, _)| is_used(kind)) {
        round_count += u64::from(arsenal.rounds(kind));
        capacity += u64::from(**max_rounds);
    }
    round_count * 2 < capacity.max(1)
}

/// Describes the attacker of the last damage to `player`, or else the actor at its source position.
fn describe_death_cause(world: &mut World, player: Entity) -> Option<String> {
    let hurt_events = world.resource::<Events<Hurt>>().iter_current_update_events();
    let from = hurt_events.filter(|hurt| hurt.target == player).last()?.from;
    let sources = world.resource::<Events<DamageSource>>().iter_current_update_events();
    let source = sources.filter(|source| source.position == from).last();
    let attacker = source.and_then(|source| source.cause.get_attacker());
    let mut actors = world.query_filtered::<(&Id, &Pose, &Kind), Without<Player>>();
    let killer = actors.iter(world).find(|&(&id, pose, _)| match attacker {
        Some(attacker) => id == attacker,
        None => pose.position.distance(from) < 0.01,
    });
    Some(match killer {
        Some((_, pose, kind)) => format!("killed by the {} at {}", &***kind, pose.cell()),
        None => "killed by its own projectile or by the terrain".into(),
    })
}

fn describe_missing_route(world: &mut World, bot: &Bot) -> String {
    if !bot.index.portals.values().any(|&portal| portal == Portal::Exit) {
        return "the level has no exit".into();
    }
    let keys = world.query::<&Player>().single(world).keys.clone();
    let mut doors = world.query::<&Door>();
    let mut required_keys = doors.iter(world).filter_map(|door| door.key.as_ref());
    let missing = required_keys.find(|&key| !keys.contains(key));
    missing.map_or("the exit is cut off".into(), |key| format!("it cannot get the {key} key"))
}
