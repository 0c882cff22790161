//! Benchmarks the simulation.

use bevy::prelude::*;

use super::{PassTimings, build_square_map, measure_ms};
use crate::sim::{self, Cheats, Command, Senses, Setup};

/// Ticks per benchmark pass: two seconds of simulation time.
const TICKS_PER_PASS: usize = 120;

/// Simulation times, in milliseconds per tick.
pub struct TickTiming {
    pub mean_ms: f64,
    /// The duration of the slowest tick.
    pub worst_ms: f64,
    /// The number of alert enemies after the last tick.
    pub alert_enemy_count: usize,
}

/// Returns the TOML of a hall with pillars, the player at the centre, and `actor_count` guards and
/// hounds, one in every fourth cell.
/// With `has_terrain`, the floor is terraced, with pits and low walls, and one enemy in eight is
/// a bat or a sentry.
pub fn build_level_text(actor_count: u32, has_terrain: bool) -> String {
    let actors_per_row = actor_count.isqrt() as i32 + 4;
    let (side, middle) = (2 * actors_per_row + 1, actors_per_row / 2 * 2);
    let map = build_square_map(side, |x, y| match (x % 2, y % 2) {
        _ if x.min(y) == 0 || x.max(y) == side - 1 => '1',
        _ if (x, y) == (middle + 1, middle) => '>',
        (1, 1) if y / 2 * actors_per_row + x / 2 >= actor_count as i32 => '.',
        (1, 1) if (x + y) % 8 == 0 => 'h',
        (1, 1) if has_terrain && (x + y) % 32 == 2 => 'f',
        (1, 1) if has_terrain && (x + y) % 32 == 18 => 'c',
        (1, 1) => 'e',
        _ if x % 8 == 0 && y % 8 == 0 => '1',
        _ => '.',
    });
    let terrain = if has_terrain { build_terrain_text(side) } else { String::new() };
    let legend = [('e', "guard"), ('h', "hound"), ('f', "bat"), ('c', "sentry")]
        .map(|(symbol, actor)| format!("{symbol} = {{ actor = '{actor}' }}\n"));
    format!("{map}{terrain}[legend]\n{}", legend.concat())
}

/// Returns the height keys of a level of `side` by `side` cells. Each 8 by 8 block slopes up and
/// down in steps of 0.25 along both axes, and has a low wall and a pit.
fn build_terrain_text(side: i32) -> String {
    let mut areas = String::new();
    for start in (0..side).step_by(8) {
        let (end, peak) = (start + 6, start + 3);
        for (first, last, x_up, y_up) in
            [(start, peak, "east", "south"), (peak + 1, end, "west", "north")]
        {
            areas += &format!(
                "{{ from = [{first}, 0], to = [{last}, {side}], stairs.up = '{x_up}' }},\n\
                 {{ from = [0, {first}], to = [{side}, {last}], stairs.up = '{y_up}' }},\n"
            );
        }
    }
    for y in (0..side).step_by(8) {
        for x in (0..side).step_by(8) {
            let (wall, pit) = ([x + 4, y + 2], [x + 6, y + 6]);
            areas += &format!(
                "{{ from = {wall:?}, to = {wall:?}, stairs = {{ up = 'east', rise = 0.75 }} }},\n\
                 {{ from = {pit:?}, to = {pit:?}, floor_height = -1 }},\n"
            );
        }
    }
    format!("ceiling_height = 5\nareas = [\n{areas}]\n")
}

/// Measures tick times with all enemies alert and the player running in circles, which forces
/// continual pathfinding.
pub fn measure_ticks(mut app: App, setup: &Setup) -> TickTiming {
    let world = app.world_mut();
    let mut senses = world.query::<&mut Senses>();
    let command = Command { forward: Command::FULL, turn: 400, ..default() };
    let timings = PassTimings::measure_passes(250.0, || {
        sim::start_level(world, setup.clone());
        world.resource_mut::<Cheats>().unhurt = true;
        senses.iter_mut(world).for_each(|mut senses| senses.alert = true);
        (0..TICKS_PER_PASS).map(|_| measure_ms(|| sim::tick(world, command))).collect()
    });
    let alert_enemy_count = senses.iter(world).filter(|senses| senses.alert).count();
    TickTiming { mean_ms: timings.mean_ms, worst_ms: timings.get_worst_ms(), alert_enemy_count }
}
