//! Tests of the checker's findings about the tally, ammunition and attacks.

use super::{assert_diagnostics, check_rows, collect_messages};
use crate::{Game, diagnostic::Report, testing::built_in_content};

/// Returns the messages for a level of `rows` in a game that also defines `actors`.
fn check_with_actors(rows: &[&str], extra_toml: &str, actors: &[(&str, &str)]) -> Vec<String> {
    let game = actors.iter().fold(Game::new(), |game, (name, text)| {
        game.with_file(&format!("assets/actors/{name}.toml"), text)
    });
    let content = Report::require(|report| Some(game.content(&[], report))).unwrap();
    collect_messages(&check_rows(rows, extra_toml, &content))
}

#[track_caller]
fn assert_single_message(rows: &[&str], extra_toml: &str, expected_substring: &str) {
    let messages = collect_messages(&check_rows(rows, extra_toml, &built_in_content()));
    assert!(
        matches!(&messages[..], [message] if message.contains(expected_substring)),
        "{messages:?}"
    );
}

#[test]
fn secrets_that_need_same_rest_cell_conflict() {
    assert_single_message(&[">...X", ".1P11", ".P.11"], "", "no playthrough finds this secret");
    assert_diagnostics(&[">...X", ".1P11", ".1.11"], "", &[]);
}

#[test]
fn treasures_behind_alternative_drops_conflict() {
    let keys = "ceiling_height = 3\nlegend.'>' = { start = true, floor_height = 1 }\n\
        legend.h.floor_height = 1\nlegend.c.actor = 'coins'";
    assert_single_message(&["Xch>hcX"], keys, "no playthrough finds this treasure");
    assert_diagnostics(&["X.h>hcX"], keys, &[]);
}

#[test]
fn treasure_dropped_out_of_reach_is_reported() {
    let keys = "legend.'='.grate = 'grate'\n\
        legend.e = { actor = 'guard', with = { chase = false, drops.actors = ['crown'] } }";
    assert_single_message(&["X>=.e"], keys, "`crown` that this `guard` drops cannot be collected");
    assert_diagnostics(&["X>..e"], keys, &[]);
}

#[test]
fn kill_that_cannot_be_scored_is_reported() {
    let immortal = "legend.e = { actor = 'guard', with.health = false }";
    assert_single_message(&["X>..e"], immortal, "counts as a kill, but cannot be killed");
    assert_single_message(&["X>..e"], "weapons = []\nlegend.e.actor = 'guard'", "no loaded weapon");
}

#[test]
fn dropped_exit_is_proved_only_if_carrier_can_be_killed() {
    let carrier = "legend.e = { actor = 'wanderer', with.drops.actors = ['exit'] }";
    assert_diagnostics(&[">.e"], carrier, &[]);
    assert_diagnostics(&[">1e"], carrier, &[super::UNREACHABLE_EXIT_MESSAGE]);
}

#[test]
fn ammunition_sum_follows_transitive_drops() {
    let keys = "player.arsenal.ammo.bullets = 4\nlegend.e = { actor = 'guard', with.drops.actors = ['ogre'] }";
    let check_ogre = |definition| check_with_actors(&["X>..e"], keys, &[("ogre", definition)]);
    assert_eq!(check_ogre("extends = 'guard'\nhealth.points = 9000"), ["insufficient ammunition"]);
    assert_eq!(check_ogre("extends = 'guard'"), [""; 0]);

    let keys = "player.arsenal.ammo.bullets = 0\nlegend.e.actor = 'guard'\n\
        legend.k = { actor = 'barrel', with.drops.actors = ['inner_barrel'] }";
    let inner_barrel = ("inner_barrel", "extends = 'barrel'\ndrops.actors = ['bullets']");
    assert_eq!(check_with_actors(&["X>k.e"], keys, &[inner_barrel]), [""; 0]);
}

#[test]
fn ammunition_sum_excludes_rounds_that_cannot_be_used() {
    let keys =
        "player.arsenal.ammo.bullets = 1\nlegend.e.actor = 'guard'\nlegend.'='.grate = 'grate'";
    assert_diagnostics(&["X>..e"], keys, &["insufficient ammunition"]);
    assert_diagnostics(&["X>=.e"], keys, &["insufficient ammunition"]);
}

#[test]
fn attack_that_cannot_work_is_reported() {
    for (overrides, expected) in [
        ("senses = false", "`guard` has no `senses`"),
        ("body = false, bounty = false", "`guard` has no `body`"),
        ("missile.range = 8", "it has no `projectile`"),
        ("missile = { range = 8, projectile = 'coins' }", "`coins` has no `projectile`"),
        ("gun.projectile = 'fireball'", "only a `missile` launches"),
        ("gun.accuracy = 0", "`accuracy` is 0"),
        ("gun.damage = 0", "`damage` is 0"),
        ("melee.range = 0.3", "bodies keep the player 0.53 away"),
        ("gun.range = 2", "beyond its attack range"),
    ] {
        let legend = format!("legend.e = {{ actor = 'guard', with = {{ {overrides} }} }}");
        assert_single_message(&["X>..e"], &legend, expected);
    }
}
