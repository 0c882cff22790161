//! Tests of the bot on goals that the exit does not depend on, and under the `campaign` preset.

use super::run_bot;
use crate::{
    bot::{PlayStyle, Trial, TrialOutcome},
    sim::{Armour, Finds},
    support::scenes::build_bot_level,
    testing::Scene,
};

const LEGEND: &str = "
    L = { wall = 'lever', tag = 'lever' }
    O = { door = 'door_iron', opens = 'trigger', tag = 'gate' }
    Z = { lift = 2 }
    h = { floor_height = 2 }
    Y = { actor = 'coins', floor_height = 2 }
    T = { actor = 'guard', floor_height = 2, with = { stand = {}, gun.damage = 1, senses.range = 0 } }
    '?' = { secret = true }
    A = { actor = 'cuirass' }
    p = { actor = 'pistol_pickup' }
    H = { actor = 'shieldbearer', facing = 'west' }";
const OPEN_GATE: &str = "triggers = [{ when = { use = 'lever' }, actions = [{ open = 'gate' }] }]";

fn play_level(keys: &str, map: &str, play_style: PlayStyle) -> (Trial, Scene) {
    let level = build_bot_level(&format!("ceiling_height = 4\n{keys}"), map);
    let mut scene = Scene::new(&(level + LEGEND));
    let trial = run_bot(&mut scene, play_style);
    assert_eq!(trial.outcome, TrialOutcome::Exited, "{trial:?}");
    (trial, scene)
}

#[test]
fn thorough_bot_pulls_optional_lever_and_direct_bot_does_not() {
    let map = "\n111L11111\n1>.....X1\n11111O111\n11c..?111\n111111111";
    for (play_style, expected_count) in [(PlayStyle::Direct, 0), (PlayStyle::Thorough, 1)] {
        let tally = play_level(OPEN_GATE, map, play_style).0.tally;
        assert_eq!([tally.treasure.found, tally.secrets.found], [expected_count; 2]);
    }
}

#[test]
fn thorough_bot_rides_optional_lift() {
    let map = "\n111111111\n1>.....X1\n111Z11111\n111hhhY11\n111111111";
    assert_eq!(play_level("", map, PlayStyle::Thorough).0.tally.treasure.found, 1);
}

#[test]
fn thorough_bot_does_not_fire_trigger_that_blocks_exit() {
    let keys = "triggers = [{ when = { use = 'lever' }, actions = [{ close = 'way' }, { open = 'gate' }] }]";
    let keys = format!("{keys}\nareas = [{{ from = [6, 1], to = [6, 1], tag = 'way' }}]");
    let map = "\n111L11111\n1>....DX1\n111O11111\n111c11111\n111111111";
    assert_eq!(play_level(&keys, map, PlayStyle::Thorough).0.tally.treasure.found, 0);
}

#[test]
fn thorough_bot_shoots_enemy_that_it_cannot_reach() {
    let map = "\n1111111111111111111\n1X.<#............T1\n1111111111111111111";
    assert_eq!(
        play_level("", map, PlayStyle::Thorough).0.tally.kills,
        Finds { found: 1, total: 1 }
    );
}

#[test]
fn direct_bot_crosses_floor_of_treasure_without_collecting_all_of_it() {
    let row = format!("\n1{}1", "c".repeat(24));
    let wall = format!("\n{}", "1".repeat(26));
    let map =
        [wall.clone(), row.replacen('c', ">", 1), row.repeat(22), row.replacen('c', "X", 1), wall];
    let treasure = play_level("", &map.concat(), PlayStyle::Direct).0.tally.treasure;
    assert!((10..treasure.total / 2).contains(&treasure.found), "{treasure:?}");
}

#[test]
fn bot_with_knife_fetches_pistol_and_armour_and_kills_shieldbearer_without_waste() {
    let map =
        "\n111111111111111\n1p..1.........1\n1.>.D.....H..X1\n1A..1.........1\n111111111111111";
    let (trial, mut scene) = play_level("preset = 'campaign'", map, PlayStyle::Direct);
    assert_eq!((trial.tally.kills.found, trial.low_ammo_share), (1, 1.0));
    assert!((1..=8).contains(&trial.tally.shots_fired), "{trial:?}");
    assert!(scene.get::<Armour>("player").is_some());
}

#[test]
fn low_ammo_share_counts_only_kinds_with_owned_weapon() {
    for (weapons, expected_share) in [("'pistol'", 0.0), ("'pistol', 'shotgun'", 1.0)] {
        let keys = format!("weapons = [{weapons}]\nplayer.arsenal.ammo.bullets = 110");
        let (trial, _) = play_level(&keys, "\n11111\n1>.X1\n11111", PlayStyle::Direct);
        assert_eq!(trial.low_ammo_share, expected_share);
    }
}
