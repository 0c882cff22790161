//! Tests of moving floors and ceilings, and of floor effects.

use raykeep::sim::Outcome;

use super::*;

/// Returns a corridor under a ceiling at 4, with the floor symbols of `create_tall_scene`.
fn create_tall_corridor(row: &str, legend: &str, actions: &str) -> Scene {
    let (walls, trigger) = ("1".repeat(row.len()), format_trigger("time = 0", actions, ""));
    create_tall_scene(&format!("\n{walls}\n{row}\n{walls}\n"), &format!("{legend}{trigger}"))
}

#[test]
fn lift_carries_player_to_ledge_and_returns() {
    let mut scene = create_tall_corridor("1>EETT1E1", "E = { lift = 2 }", "");
    assert_eq!(scene.walk(4.0).get_elevation("player"), 2.0);
    assert_eq!(scene.pose().cell().x, 5);
    scene.wait(3.0);
    assert_eq!([2, 3, 7].map(|x| get_heights(&scene, x).0), [0.0; 3]);
    assert_eq!(count_sounds(&scene, "lift"), 2);
}

#[test]
fn moving_floor_carries_bodies_items_and_corpses_at_its_speed() {
    let legend = "i = { start = true, tag = 'deck' }\nj = { actor = 'barrel', tag = 'deck' }
        J = { actor = 'coins', tag = 'deck' }";
    let actions = "{ move_floor = { tag = 'deck', to = 2, speed = 1 } }, { wait = 3 }, \
                   { move_floor = { tag = 'deck', to = -1, speed = 6 } }";
    let mut scene = create_tall_corridor("1ijJ1", legend, actions);
    scene.fire();
    for (seconds, expected_height) in [(1.0, 1.0), (1.5, 2.0), (0.75, 0.5), (1.0, -1.0)] {
        let floor = get_heights(scene.wait(seconds), 1).0;
        assert!((floor - expected_height).abs() < 1e-3, "{floor}, not {expected_height}");
        assert_eq!(["player", "barrel", "coins"].map(|it| scene.get_elevation(it)), [floor; 3]);
    }
    assert_eq!(count_sounds(&scene, "land"), 0, "a body on a descending floor must not fall");
}

#[test]
fn blocked_plane_pauses_without_damage_and_resumes_when_body_leaves() {
    for (action, expected) in
        [("move_ceiling = { to = -9", (0.0, 0.0)), ("move_floor = { to = 9", (4.0, 4.0))]
    {
        let legend = "i = { start = true, tag = 'press' }\nj = { tag = 'press' }
            e = { ceiling_height = 9, floor_height = -1 }";
        let actions = format!("{{ {action}, tag = 'press', speed = 4 }} }}");
        let mut scene = create_tall_corridor("1jiee1", legend, &actions);
        let (floor, ceiling) = get_heights(scene.wait(3.0), 2);
        assert!((0.749..0.85).contains(&(ceiling - floor)), "{floor} to {ceiling}");
        assert_eq!(get_heights(&scene, 1), (floor, ceiling));
        assert_eq!((scene.pose().cell().x, get_health_lost(&mut scene, "player")), (2, 0));
        assert_eq!(get_heights(scene.walk(1.0).wait(1.0), 2), expected);
    }
}

#[test]
fn crusher_kills_enemy_and_player_and_then_closes() {
    let legend = "i = { actor = 'guard', tag = 'far' }\nj = { start = true, tag = 'near' }";
    let actions = ["far", "near"].map(|tag| {
        format!("{{ move_ceiling = {{ tag = '{tag}', to = 0, speed = 8, crush = 50 }} }}")
    });
    let mut scene = create_tall_corridor("1j1i1", legend, &actions.join(", "));
    assert_eq!(get_health_lost(scene.wait(1.4), "player"), 50);
    assert!(!is_alive(scene.wait(0.5), "guard"));
    assert_eq!(get_heights(&scene, 3), (0.0, 0.0));
    assert_eq!(*scene.wait(2.0).resource::<Outcome>(), Outcome::Died);
}

#[test]
fn later_move_replaces_earlier_one_only_in_shared_cells() {
    let legend = "i = { tag = 'all' }\n[[areas]]\nfrom = [3, 1]\nto = [3, 1]\ntag = 'last'";
    let actions = "{ move_floor = { tag = 'all', to = 2 } }, { wait = 0.5 }, \
                   { move_floor = { tag = 'last', to = -1 } }";
    let mut scene = create_tall_corridor("1>ii1", legend, actions);
    scene.wait(3.0);
    assert_eq!([2, 3].map(|x| get_heights(&scene, x).0), [2.0, -1.0]);
    assert!(!get_script_state(&mut scene).is_moving(raykeep::grid::Cell::new(3, 1)));
}

#[test]
fn damaging_floor_deals_its_rate_to_grounded_player_only() {
    let legend = "i = { start = true, floor_effect = { damage = 20 } }
        j = { actor = 'wanderer', floor_effect = { damage = 20 } }";
    let mut scene = create_corridor("1i1j1", legend);
    assert_eq!(get_health_lost(scene.wait(2.0), "player"), 40);
    assert_eq!(get_health_lost(&mut scene, "wanderer"), 0);

    let legend = "i = { floor_effect = { damage = 20 }, floor_height = -1 }";
    let mut scene = create_tall_corridor("1>i1", legend, "");
    set_position(&mut scene, "player", 2.1, 1.5);
    assert_eq!(get_health_lost(scene.wait(1.0), "player"), 0, "the player is on the ledge");
}

#[test]
fn floor_effect_scales_walking_and_pushes_idle_bodies() {
    let area =
        "[[areas]]\nfrom = [1, 1]\nto = [9, 1]\nfloor_effect = { speed = 0.5, push = [1, 0] }";
    let mut scene = create_corridor("1>.......b1", area);
    assert!((scene.wait(1.0).pose().position.x - 2.5).abs() < 0.01);
    assert!((scene.walk(1.0).pose().position.x - 5.0).abs() < 0.01);
    assert_eq!(get_position(&mut scene, "barrel").x, 9.5);
}

#[test]
fn surface_action_adds_and_removes_floor_effect() {
    let actions = ["{ damage = 30 }", "{}"]
        .map(|it| format!("{{ surface = {{ tag = 'pool', floor_effect = {it} }} }}"));
    let legend = "i = { start = true, tag = 'pool', floor_effect = { damage = 90 } }";
    let mut scene = create_tall_corridor("1i1", legend, &actions.join(", { wait = 1 }, "));
    assert_eq!(get_health_lost(scene.wait(3.0), "player"), 30);
}
