//! Tests of when triggers fire.

use raykeep::{content::Difficulty, sim::Setup};

use super::*;

const REPORT: &str = "{ message = 'fired' }";
const LEVER: &str = "L = { wall = 'lever', tag = 'lever' }";

/// Returns the number of `REPORT` actions so far, including any that the last tick scheduled.
fn count_firings(scene: &mut Scene) -> usize {
    scene.tick(default()).messages.iter().filter(|message| *message == "fired").count()
}

fn create_reporting_scene(row: &str, legend: &str, when: &str, keys: &str) -> Scene {
    create_corridor(row, &format!("{legend}{}", format_trigger(when, REPORT, keys)))
}

#[test]
fn use_fires_once_unless_repeat_is_set() {
    for (keys, expected_count) in [("", 1), ("repeat = true", 3)] {
        let mut scene = create_reporting_scene("1>L", LEVER, "use = 'lever'", keys);
        assert_eq!(count_firings(scene.wait(0.5)), 0);
        assert_eq!(count_firings(scene.interact().interact().interact()), expected_count);
        assert_eq!(count_sounds(&scene, "switch"), expected_count);
    }
}

#[test]
fn use_of_actor_requires_reach_and_heading() {
    let legend = "i = { actor = 'barrel', tag = 'barrel' }";
    let mut scene = create_reporting_scene("1>....i1", legend, "use = 'barrel'", "");
    assert_eq!(count_firings(scene.interact()), 0);
    assert_eq!(count_firings(scene.walk(2.0).face(180.0).interact()), 0);
    assert_eq!(count_firings(scene.face(0.0).interact()), 1);
}

#[test]
fn shoot_fires_for_bullets_and_projectiles_on_walls_and_actors() {
    let targets = ["wall = 'target'", "actor = 'barrel', with.health.points = 9999"];
    for (weapon, target) in ["pistol", "launcher"].into_iter().flat_map(|w| targets.map(|t| (w, t)))
    {
        let level = format!(
            "weapons = ['{weapon}']\nplayer.arsenal.ammo.rockets = 5\nplayer.health.points = 9999
            map = '''\n111111111\n1>.....i1\n111111111'''
            legend.i = {{ {target}, tag = 'target' }}{}",
            format_trigger("shoot = 'target'", REPORT, "")
        );
        let mut scene = Scene::new(&level);
        assert_eq!(count_firings(scene.wait(1.0).face(90.0).fire().wait(2.5)), 0);
        assert_eq!(count_firings(scene.face(0.0).fire().wait(2.0)), 1, "{weapon} at {target}");
    }
}

#[test]
fn enter_and_leave_fire_at_boundary_of_tag() {
    for (when, expected_counts) in [("enter = 'zone'", [1, 1, 2]), ("leave = 'zone'", [0, 1, 2])] {
        let legend = "z = { tag = 'zone' }";
        let mut scene = create_reporting_scene("1>zzz.1", legend, when, "repeat = true");
        let inside_count = count_firings(scene.walk(1.0));
        let beyond_count = count_firings(scene.walk(1.0));
        let return_count = count_firings(scene.face(180.0).walk(2.0));
        assert_eq!([inside_count, beyond_count, return_count], expected_counts, "{when}");
    }
}

#[test]
fn repeating_lasting_event_fires_once_per_start_or_per_wait() {
    for (wait, expected_count) in [("", 1), (", { wait = 1 }", 3)] {
        let trigger =
            format_trigger("inside = 'zone'", &format!("{REPORT}{wait}"), "repeat = true");
        let mut scene =
            create_corridor("1z1", &format!("z = {{ start = true, tag = 'zone' }}{trigger}"));
        assert_eq!(count_firings(scene.wait(2.5)), expected_count);
    }
}

#[test]
fn time_fires_after_delay_and_repeats_at_that_interval() {
    let mut scene = create_reporting_scene("1>1", "", "time = 1", "repeat = true");
    let firing_ticks =
        (1..=200).filter(|_| !scene.tick(default()).events::<raykeep::sim::Message>().is_empty());
    assert_eq!(firing_ticks.collect::<Vec<_>>(), [61, 121, 181]);
}

#[test]
fn death_waits_for_deferred_actors_and_ignores_absent_and_immortal_ones() {
    let legend = format!(
        "i = {{ actor = 'barrel', tag = 'foes' }}
        j = {{ actor = 'barrel', tag = 'foes', deferred = true }}
        H = {{ actor = 'barrel', tag = 'foes', from = 'hard' }}
        f = {{ actor = 'light', tag = 'foes' }}{}",
        format_trigger("time = 2", "{ spawn = 'foes' }", "")
    );
    let scene = create_reporting_scene("1>.ijHf1", &legend, "death = 'foes'", "");
    for (difficulty, expected_count) in [(Difficulty::Normal, 1), (Difficulty::Hard, 0)] {
        let mut scene = Scene::start(&raykeep::Game::new(), Setup { difficulty, ..scene.setup() });
        assert_eq!(count_firings(scene.fire().wait(2.5)), 0);
        assert_eq!(count_firings(scene.fire()), expected_count);
    }
}

#[test]
fn pickup_fires_on_collection_and_not_on_removal() {
    for (removal_time, expected_count) in [(9, 1), (0, 0)] {
        let removal = format_trigger(&format!("time = {removal_time}"), "{ remove = 'idol' }", "");
        let legend = format!("i = {{ actor = 'coins', tag = 'idol' }}{removal}");
        let mut scene = create_reporting_scene("1>.i.1", &legend, "pickup = 'idol'", "");
        assert_eq!(count_firings(scene.wait(0.2)), 0);
        assert_eq!(count_firings(scene.walk(1.0)), expected_count);
    }
}

#[test]
fn health_below_fires_past_threshold_and_on_instant_death() {
    let legend = "i = { actor = 'barrel', tag = 'boss', with.health.points = 10 }";
    let when = "health_below = { tag = 'boss', share = 0.5 }";
    let mut scene = create_reporting_scene("1>.i1", legend, when, "");
    for (lost, expected_count) in [(5, 0), (6, 1)] {
        scene.get::<Health>("barrel").unwrap().lost = lost;
        assert_eq!(count_firings(scene.wait(0.1)), expected_count);
    }
    assert_eq!(count_firings(create_reporting_scene("1>.i1", legend, when, "").fire()), 1);
}

#[test]
fn lasting_event_fires_when_required_flag_is_set_later() {
    let legend = format!("{LEVER}{}", format_trigger("use = 'lever'", "{ set = 'power' }", ""));
    let mut scene = create_reporting_scene("1>L", &legend, "time = 0", "requires = ['power']");
    assert_eq!(count_firings(scene.wait(1.0)), 0);
    assert_eq!(count_firings(scene.interact().wait(0.1)), 1);
}

#[test]
fn opposed_triggers_toggle_flag_and_switch_texture() {
    let triggers =
        format_trigger("use = 'lever'", "{ set = 'on' }", "repeat = true\nunless = ['on']")
            + &format_trigger(
                "use = 'lever'",
                "{ clear = 'on' }",
                "repeat = true\nrequires = ['on']",
            );
    let mut scene = create_corridor("1>L", &format!("{LEVER}{triggers}"));
    let off_picture = scene.picture(64, 40);
    let on_picture = create_corridor("1>L", "L = { wall = 'lever_on' }").picture(64, 40);
    assert!(on_picture != off_picture);
    for is_on in [true, false, true] {
        assert_eq!(get_script_state(scene.interact().wait(0.1)).is_flag_set("on"), is_on);
        assert!(scene.picture(64, 40) == *if is_on { &on_picture } else { &off_picture });
    }
}

#[test]
fn repeating_switch_turns_off_when_its_wait_ends() {
    let trigger = format_trigger("use = 'lever'", "{ wait = 1 }", "repeat = true");
    let mut scene = create_corridor("1>L", &format!("{LEVER}{trigger}"));
    let off_picture = scene.picture(64, 40);
    assert!(scene.interact().wait(0.5).interact().picture(64, 40) != off_picture);
    assert!(scene.wait(0.6).picture(64, 40) == off_picture);
}

#[test]
fn cycle_of_triggers_advances_one_step_per_tick() {
    let triggers = [
        ("time = 0", "{ set = 'a' }".to_owned(), ""),
        (
            "flag = 'a'",
            format!("{{ clear = 'a' }}, {{ wait = 0 }}, {{ set = 'b' }}, {REPORT}"),
            "repeat = true",
        ),
        ("flag = 'b'", "{ clear = 'b' }, { set = 'a' }".to_owned(), "repeat = true"),
    ];
    let triggers = triggers.map(|(when, actions, keys)| format_trigger(when, &actions, keys));
    assert_eq!(count_firings(create_corridor("1>1", &triggers.concat()).wait(1.0)), 30);
}
