//! Tests that invalid triggers are reported at their line.

use raykeep::{sim::Setup, testing::built_in_content};

const LEVEL: &str = "map = '''
1111L111
1>.aTzz1
11111111
'''
[legend]
L = { wall = 'lever', tag = 'lever' }
T = { door = 'door_iron', opens = 'trigger', tag = 'gate' }
a = { actor = 'guard', tag = 'ambush' }
z = { tag = 'zone' }
[[triggers]]
when = { use = 'lever' }
requires = ['alarm']
actions = [
    { set = 'alarm' },
    { open = 'gate' },
]";

fn get_errors(level: &str) -> String {
    Setup::parse(built_in_content(), level).err().map(|it| it.to_string()).unwrap_or_default()
}

/// Asserts that replacing `original` in `LEVEL` gives an error on `line` that contains `expected`.
#[track_caller]
fn assert_error(original: &str, replacement: &str, line: u32, expected: &str) {
    let errors = get_errors(&LEVEL.replace(original, replacement));
    assert!(
        errors.contains(&format!("level.toml:{line}:")) && errors.contains(expected),
        "{replacement}: expected `{expected}` on line {line}:\n{errors}"
    );
}

#[test]
fn invalid_action_is_reported_at_its_line() {
    assert_eq!(get_errors(LEVEL), "");
    for (action, expected) in [
        ("open = 'gaet'", "did you mean `gate`?"),
        ("opne = 'gate'", "unknown action `opne`"),
        ("open = 'lever'", "no door in the level has the tag `lever`"),
        ("open = 'gate', wait = 1", "an action is a table with 1 key, and this has 2"),
        ("clear = 'alram'", "unknown flag `alram`"),
        ("set = ''", "a flag has 1 to 64 bytes"),
        ("wait = -1", "out of range"),
        ("spawn = 'ambush'", "no actor with `deferred = true`"),
        ("teleport = 'zone'", "a destination is 1 cell, and `zone` is on 2"),
        ("teleport = 'lever'", "which is not floor"),
        ("move_floor = { tag = 'zone' }", "`to`"),
        ("move_floor = { tag = 'zone', to = nan }", "out of range"),
        ("move_floor = { tag = 'zone', to = 1, speed = 0 }", "at least 0.01"),
        ("modify = { tag = 'ambush', with.helth.points = 1 }", "did you mean `health`?"),
        ("modify = { tag = 'ambush', with.gun.sound = 'bnag' }", "unknown sound `bnag`"),
        ("surface = { tag = 'zone' }", "changes no surface"),
        ("surface = { tag = 'zone', floor = 'lvaa' }", "did you mean `lava`?"),
        ("surface = { tag = 'zone', ceiling = 'sky' }", "cannot change to `sky`"),
        ("music = 'muisc_boss'", "did you mean `music_boss`?"),
        ("exit = false", "`true` or the name of a level"),
    ] {
        assert_error("open = 'gate'", action, 16, expected);
    }
}

#[test]
fn invalid_event_or_flag_is_reported_at_its_line() {
    for (event, expected) in [
        ("use = 'leevr'", "unknown tag `leevr`"),
        ("ues = 'lever'", "did you mean `use`?"),
        ("enter = 'lever'", "no floor cell"),
        ("death = 'zone'", "no actor with `health`"),
        ("pickup = 'ambush'", "no actor with `pickup`"),
        ("flag = 'power'", "unknown flag `power`"),
        ("health_below = 'ambush'", "share = 0.5"),
        ("", "an event is a table with 1 key"),
    ] {
        assert_error("use = 'lever'", event, 12, expected);
    }
    assert_error("['alarm']", "['alram']", 13, "did you mean `alarm`?");
    assert_error("requires = ['alarm']", "unless = ['alram']", 13, "unknown flag `alram`");
}

#[test]
fn invalid_legend_key_is_reported_at_its_line() {
    assert_error(", tag = 'gate'", "", 8, "requires `tag`");
    assert_error("tag = 'ambush'", "deferred = true", 9, "`deferred` requires `tag`");
    assert_error("tag = 'zone'", "tag = 'zone', deferred = true", 10, "requires `actor`");
    assert_error("tag = 'ambush'", "teleporter = true", 9, "links 2 cells, and `a` is in 1");
    assert_error("tag = 'zone'", "lift = 1", 3, "raise `ceiling_height`");
    assert_error("tag = 'zone'", "lift = -1", 3, "is not above");
    assert_error("wall = 'lever'", "wall = 'lever', lift = 1", 7, "both `wall` and `lift`");
}

#[test]
fn script_past_limit_is_rejected() {
    let trigger = "\n[[triggers]]\nwhen.time = 1\nactions = []";
    assert!(get_errors(&format!("{LEVEL}{}", trigger.repeat(4096))).contains("limit of 4096"));
    assert_error("{ open = 'gate' },", &"{ wait = 1 },".repeat(256), 14, "limit of 256");

    let map = format!(
        "{0}\n1>{1}\n{2}",
        "1".repeat(40),
        "1".repeat(38),
        ("1".repeat(40) + "\n").repeat(38)
    );
    let level = format!(
        "map = '''\n{map}'''\nareas = [{{ from = [0, 0], to = [39, 39], tag = 'all' }}]
        triggers = [{{ when.time = 1, actions = [{}] }}]",
        "{ move_floor = { tag = 'all', to = 0 } },".repeat(100)
    );
    assert!(get_errors(&level).contains("limit of 131072 cells and actors"));
}
