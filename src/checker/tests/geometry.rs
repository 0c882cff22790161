//! Tests of the checker's treatment of obstacles and heights.

use super::{UNREACHABLE_EXIT_MESSAGE, assert_diagnostics};

const BLOCKED: &[&str] = &[UNREACHABLE_EXIT_MESSAGE];
const HEIGHTS: &str = "ceiling_height = 3\nlegend.a.floor_height = 0.25\nlegend.c.floor_height = 0.5\n\
    legend.p.floor_height = -0.5\nlegend.q.floor_height = -0.25\nlegend.w.ceiling_height = 0.7\n";

#[test]
fn body_that_cannot_move_or_break_blocks_corridor() {
    for (components, expected) in [
        ("body = {}", BLOCKED),
        ("body = {}, wander.speed = 0", BLOCKED),
        ("body = {}, senses = {}, chase = {}, stand = {}", BLOCKED),
        ("body = {}, wander = {}", &[]),
        ("body = {}, health = {}", &[]),
        ("body.solid = false", &[]),
    ] {
        let legend = format!("legend.o = {{ actor = 'prop', with = {{ {components} }} }}");
        assert_diagnostics(&[">.o.X"], &legend, expected);
    }
}

#[test]
fn gap_is_passable_only_if_wider_than_player() {
    let rows = [">.o..", "..o.X"];
    assert_diagnostics(&rows, "legend.o.actor = 'candelabra'", &[]);
    assert_diagnostics(&rows, "legend.o.actor = 'pillar'", BLOCKED);
    assert_diagnostics(&rows, "legend.o.actor = 'pillar'\nplayer.body.size = 0.45", &[]);
    assert_diagnostics(&rows, "legend.o.actor = 'candelabra'\nplayer.body.size = 0.75", BLOCKED);
    assert_diagnostics(&rows, "legend.o.actor = 'candelabra'\nplayer.crawl = true", BLOCKED);
}

#[test]
fn off_centre_obstacle_blocks_by_its_box() {
    let place = |actor, y| format!("actors = [{{ actor = '{actor}', at = [3.5, {y}] }}]");
    assert_diagnostics(&[">...X"], &place("flag", 1.15), &[]);
    assert_diagnostics(&[">...X"], &place("flag", 1.5), BLOCKED);
    assert_diagnostics(&[">....", "....X"], &place("fountain", 2.0), &[]);
}

#[test]
fn item_under_obstacle_is_reachable_within_pickup_range() {
    let place = |actor| format!("actors = [{{ actor = '{actor}', at = [2.5, 1.5] }}]");
    assert_diagnostics(&[".g.11", ">..GX"], &place("pillar"), &[]);
    let expected = ["this `gold_key` cannot be reached", UNREACHABLE_EXIT_MESSAGE];
    assert_diagnostics(&[".g.11", ">..GX"], &place("fountain"), &expected);
}

#[test]
fn breakable_obstacle_requires_weapon_and_ammunition() {
    let empty_pistol =
        "weapons = ['pistol']\nplayer.arsenal.ammo.bullets = 0\nlegend.r.actor = 'bullets'";
    assert_diagnostics(&[">.bX"], empty_pistol, BLOCKED);
    assert_diagnostics(&[">rbX"], empty_pistol, &[]);
    assert_diagnostics(&[">kbX"], "weapons = []\nlegend.k.actor = 'pistol_pickup'", &[]);
}

#[test]
fn step_height_and_headroom_limit_movement() {
    assert_diagnostics(&[">acaX"], HEIGHTS, &[]);
    assert_diagnostics(&[">.caX"], HEIGHTS, BLOCKED);
    assert_diagnostics(&[">.w.X"], HEIGHTS, BLOCKED);
    assert_diagnostics(&[">.w.X"], &format!("{HEIGHTS}player.body.height = 0.6"), &[]);
}

#[test]
fn pit_without_exit_is_reported_once() {
    let pit = ["this pit has no way out"];
    assert_diagnostics(&[">...X", ".pp.."], HEIGHTS, &pit);
    assert_diagnostics(&[">....", ".pp.."], HEIGHTS, &pit);
    assert_diagnostics(&[">...X", ".ppq."], HEIGHTS, &[]);
}

#[test]
fn drop_is_one_way() {
    let trap = "dropping into this cell can trap the player";
    assert_diagnostics(&[">ac.X"], HEIGHTS, &[]);
    assert_diagnostics(&[">gac.GX"], HEIGHTS, &[]);
    assert_diagnostics(&["g>ac.GX"], HEIGHTS, &[trap]);
    assert_diagnostics(&["XG>ac.g"], HEIGHTS, BLOCKED);
}
