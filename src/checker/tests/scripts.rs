//! Tests of the checker and the bot on levels with triggers.

use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;

use super::{UNREACHABLE_EXIT_MESSAGE, check_rows, collect_messages, parse_rows};
use crate::{
    bot::{PlayStyle, Trial, TrialOutcome},
    checker::check_level,
    content::Level,
    sim::{self, Setup},
    support::{ROOM_LEVEL, scale_case_count},
    testing::{Scene, built_in_content},
};

const LEGEND: &str = "ceiling_height = 4
legend.L = { wall = 'stone', tag = 'lever' }
legend.M = { wall = 'stone', tag = 'other_lever' }
legend.T = { door = 'door_iron', opens = 'trigger', tag = 'gate' }
legend.B = { door = 'door_wood', tag = 'back_door' }
legend.e = { tag = 'plate' }
legend.a = { actor = 'hound', tag = 'ambush', deferred = true }
legend.h = { floor_height = 1.5 }
legend.Y = { actor = 'exit', floor_height = 1.5 }
legend.f = { lift = 1.5 }
legend.m = { floor_height = -2, tag = 'bridge' }
legend.t = { teleporter = true }
legend.o = { actor = 'pillar', tag = 'barrier' }
legend.'='.grate = 'grate'
";

const LEVER_OPENS_GATE: &str = "{ when.use = 'lever', actions = [{ open = 'gate' }] }";

fn build_keys(triggers: &[&str]) -> String {
    format!("{LEGEND}triggers = [\n{}]", triggers.join(",\n"))
}

fn run_bot(scene: &mut Scene, level: Level) -> Trial {
    sim::start_level(scene.app.world_mut(), Setup::new(built_in_content(), level.into()));
    Trial::run_level(scene.app.world_mut(), PlayStyle::Direct, sim::tick)
}

/// Asserts that the checker reports exactly the warnings `expected`, and that the bot finishes.
#[track_caller]
fn assert_completable(rows: &[&str], triggers: &[&str], expected: &[&str]) {
    let level = parse_rows(rows, &build_keys(triggers), &built_in_content());
    assert_eq!(collect_messages(&check_level(&level, &built_in_content())), expected);
    let trial = run_bot(&mut Scene::new(ROOM_LEVEL), level);
    assert_eq!(trial.outcome, TrialOutcome::Exited, "{trial:?}");
}

/// Asserts that the exit is unreachable, and that the hint contains each of `substrings`.
#[track_caller]
fn assert_blocked(rows: &[&str], triggers: &[&str], substrings: &[&str]) {
    let report = check_rows(rows, &build_keys(triggers), &built_in_content()).report;
    let error = report.errors().next().expect("expected an error");
    assert_eq!(error.message, UNREACHABLE_EXIT_MESSAGE);
    crate::support::assert_contains_all(error.hint.as_deref().unwrap_or_default(), substrings);
}

#[test]
fn lever_opens_gate_only_if_reachable() {
    assert_completable(&["L.>.TX"], &[LEVER_OPENS_GATE], &[]);
    let hint =
        ["the door in cell (3, 1) never opens", "the trigger on line 21", "`lever` cannot be used"];
    assert_blocked(&[">.T..X", "11111L"], &[LEVER_OPENS_GATE], &hint[..1]);
    assert_blocked(&[">.T.X1..L"], &[LEVER_OPENS_GATE], &hint);
}

#[test]
fn flags_order_triggers() {
    let gated = "{ when.use = 'lever', requires = ['power'], actions = [{ open = 'gate' }] }";
    let power = "{ when.use = 'other_lever', actions = [{ wait = 1 }, { set = 'power' }] }";
    assert_completable(&["M...>TX", "1111L11"], &[gated, power], &[]);
    assert_blocked(&["M1..>TX", "1111L11"], &[gated, power], &["the flag `power` is never set"]);
}

#[test]
fn switch_behind_grate_can_be_shot_but_not_used() {
    assert_completable(&["L..=.>TX"], &[&LEVER_OPENS_GATE.replace("use", "shoot")], &[]);
    assert_blocked(&["L..=.>TX"], &[LEVER_OPENS_GATE], &["cannot be used"]);
}

#[test]
fn lift_reaches_only_floors_near_its_top() {
    assert_completable(&[">.fhY"], &[], &[]);
    assert_completable(&[">.ffhhY", "..ffhhh"], &[], &[]);
    assert_blocked(&[">f.hY"], &[], &["steps higher than 0.25"]);
}

#[test]
fn teleporter_pair_is_two_way() {
    assert_completable(&["XG>.t1t.g"], &[], &[]);
}

#[test]
fn bridge_must_rise_to_floor_level() {
    let raise_to = |height| {
        format!(
            "{{ when.use = 'lever', actions = [{{ move_floor = {{ tag = 'bridge', to = {height} }} }}] }}"
        )
    };
    assert_completable(
        &["L>.mm.X"],
        &[&raise_to(0)],
        &["dropping into this cell can trap the player"],
    );
    assert_blocked(&["L>.mm.X"], &[&raise_to(-1)], &["never let the player into cell (6, 1)"]);
}

#[test]
fn timed_gate_must_be_reachable_in_time() {
    let timed = "{ when.use = 'lever', repeat = true, actions = [{ open = 'gate' }, { wait = 3 }, { close = 'gate' }] }";
    assert_completable(&["L>...T.X"], &[timed], &[]);
    assert_blocked(&["L>............T.X"], &[timed], &["open long enough"]);
}

#[test]
fn ambush_releases_player_when_its_enemies_die() {
    let lock =
        "{ when.enter = 'plate', actions = [{ close = 'back_door' }, { spawn = 'ambush' }] }";
    let release = "{ when.death = 'ambush', actions = [{ open = 'back_door' }] }";
    assert_completable(&["XG>B.e...ag"], &[lock, release], &[]);
    let error = check_rows(&["XG>B.e...ag"], &build_keys(&[lock]), &built_in_content()).report;
    assert_eq!(error.errors().count(), 1);
}

#[test]
fn trigger_that_can_strand_player_is_reported() {
    let lock = "{ when.enter = 'plate', actions = [{ close = 'back_door' }] }";
    assert_completable(
        &["g..>B.e.GX"],
        &[lock],
        &["this trigger can lock the player out of the exit"],
    );
    assert_completable(&[">.g.B.e.GX"], &[lock], &[]);
}

#[test]
fn trigger_can_remove_obstacle_and_end_level() {
    let remove = "{ when.use = 'lever', actions = [{ remove = 'barrier' }] }";
    let exit = "{ when.enter = 'plate', actions = [{ exit = true }] }";
    assert_completable(&["L>.o.e"], &[remove, exit], &[]);
    assert_blocked(&["L1>.o.e"], &[remove, exit], &["stays in the way", "never fires"]);
}

/// Generates a row of rooms, each closed by a random mechanism. A mechanism's switch is in its own
/// room or, making the level unsolvable at times, in a random one.
fn generate_scripted_level(seed: u64) -> Level {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let room_count = random.random_range(2..5);
    let mut rows = [
        "1".repeat(6 * room_count + 1),
        ".....1".repeat(room_count) + "1",
        "......".repeat(room_count) + "X",
    ]
    .map(String::into_bytes);
    let (mut keys, mut triggers) = (String::from("ceiling_height = 4\n"), Vec::new());
    let mut switch_columns: Vec<usize> =
        (0..room_count).map(|room| 6 * room + random.random_range(1..4)).collect();
    if random.random_range(0..3) == 0 {
        switch_columns.shuffle(&mut random);
    }
    for (room, column) in switch_columns.into_iter().enumerate() {
        let (switch, barrier) = (b'A' + room as u8 * 2, b'h' + room as u8);
        let switch = if switch == b'G' { b'H' } else { switch };
        let (event, row, definition) = *[
            ("use", 0, "wall = 'stone'"),
            ("shoot", 0, "wall = 'stone'"),
            ("enter", 1, "floor = 'cobbles'"),
            ("death", 1, "actor = 'barrel'"),
            ("pickup", 1, "actor = 'coins'"),
        ]
        .choose(&mut random)
        .unwrap();
        let gate = "door = 'door_iron', opens = 'trigger'";
        let (barrier_definition, actions) = *[
            (gate, "{ open = 'TAG' }"),
            (gate, "{ wait = 0.5 }, { open = 'TAG' }, { wait = 8 }, { close = 'TAG' }"),
            ("floor_height = 2", "{ move_floor = { tag = 'TAG', to = 0, speed = 4 } }"),
            ("ceiling_height = 0.25", "{ move_ceiling = { tag = 'TAG', to = 2, speed = 4 } }"),
            ("actor = 'pillar'", "{ remove = 'TAG' }"),
        ]
        .choose(&mut random)
        .unwrap();
        // A timed gate needs an event that the player can repeat.
        let is_timed = actions.contains("close") && !matches!(event, "death" | "pickup");
        let actions =
            if is_timed { actions } else { actions.split(", { wait = 8 }").next().unwrap() };
        (rows[row][column], rows[2][6 * room + 5]) = (switch, barrier);
        keys += &format!("legend.{} = {{ {definition}, tag = 's{room}' }}\n", switch as char);
        keys +=
            &format!("legend.{} = {{ {barrier_definition}, tag = 'b{room}' }}\n", barrier as char);
        let actions = actions.replace("TAG", &format!("b{room}"));
        triggers.push(format!(
            "{{ when.{event} = 's{room}', repeat = {is_timed}, actions = [{actions}] }}"
        ));
    }
    rows[2][0] = b'>';
    let rows = rows.each_ref().map(|row| str::from_utf8(row).unwrap());
    parse_rows(&rows, &format!("{keys}triggers = [{}]", triggers.join(",")), &built_in_content())
}

#[test]
fn bot_finishes_every_scripted_level_that_checker_proves() {
    let (mut scene, mut verdict_counts, mut failures) =
        (Scene::new(ROOM_LEVEL), [0; 2], Vec::new());
    for seed in 0..scale_case_count(40) {
        let level = generate_scripted_level(seed);
        let is_proved = check_level(&level, &built_in_content()).report.errors().count() == 0;
        verdict_counts[usize::from(is_proved)] += 1;
        let text = level.draft.to_toml();
        if let Some(trial) = is_proved.then(|| run_bot(&mut scene, level)) {
            failures.extend(
                (trial.outcome != TrialOutcome::Exited).then(|| format!("{trial:?}\n{text}")),
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(verdict_counts[0] >= 3 && verdict_counts[1] >= 20, "{verdict_counts:?}");
}
