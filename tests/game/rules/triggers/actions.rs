//! Tests of what actions and legend shorthands do.

use raykeep::{
    grid::Cell,
    sim::{Chase, Glow, Outcome, Tally},
};

use super::*;

/// Returns a corridor in which `actions` run as the level starts.
fn create_scripted_corridor(row: &str, legend: &str, actions: &str) -> Scene {
    create_corridor(row, &format!("{legend}{}", format_trigger("time = 0", actions, "")))
}

#[test]
fn trigger_door_ignores_player_and_enemies_then_stays_open() {
    let legend = "T = { door = 'door_iron', opens = 'trigger', tag = 'gate' }
        i = { actor = 'hound', with.senses.alert = true }";
    let mut scene = create_scripted_corridor("1>T.i1", legend, "{ wait = 3 }, { open = 'gate' }");
    assert_eq!(get_door_progress(scene.walk(1.0).interact().wait(1.5)), 0.0);
    assert_eq!(scene.messages, ["This door opens from elsewhere"]);
    let mut scene = create_scripted_corridor("1>....T.1", legend, "{ open = 'gate' }");
    assert_eq!(get_door_progress(scene.wait(20.0)), 1.0);
}

#[test]
fn open_unlocks_door_and_close_waits_for_empty_doorway() {
    let legend = "T = { door = 'door_gold', key = 'gold', tag = 'gate' }";
    let actions = "{ open = 'gate' }, { wait = 2 }, { close = 'gate' }";
    let mut scene = create_scripted_corridor("1>T..1", legend, actions);
    assert_eq!(get_door_progress(scene.wait(1.0).walk(0.33).wait(3.0)), 1.0);
    assert_eq!(get_door_progress(scene.walk(0.4).wait(1.5)), 0.0);
    assert_eq!(get_door_progress(scene.face(180.0).walk(1.0).interact().wait(1.0)), 0.0);
}

#[test]
fn spawn_and_remove_keep_tally_completable() {
    let legend = "i = { actor = 'guard', tag = 'foes', deferred = true }";
    let actions =
        "{ wait = 1 }, { spawn = 'foes' }, { spawn = 'foes' }, { wait = 1 }, { remove = 'foes' }";
    let mut scene = create_scripted_corridor("1>1i.i1", legend, actions);
    for expected_count in [0, 2, 0] {
        assert_eq!(scene.wait(0.8).actors("guard").len(), expected_count);
        assert_eq!(scene.resource::<Tally>().kills.total as usize, expected_count);
    }
}

#[test]
fn repeated_spawn_replaces_corpse() {
    let trigger = format_trigger("time = 1", "{ spawn = 'prop' }", "repeat = true");
    let legend = format!("i = {{ actor = 'barrel', tag = 'prop', deferred = true }}{trigger}");
    let mut scene = create_corridor("1>.i1", &legend);
    assert!(!is_alive(scene.wait(1.2).fire(), "barrel"));
    assert!(is_alive(scene.wait(1.0), "barrel"));
    assert_eq!(scene.actors("barrel").len(), 1);
}

#[test]
fn modify_merges_into_current_state_and_skips_dead_actors() {
    let legend = "i = { actor = 'castellan', tag = 'all' }\nj = { actor = 'barrel', tag = 'all' }";
    let actions = "{ wait = 1 }, { modify = { tag = 'all', with = \
                   { health.armour = 7, chase.speed = 5, light = false } } }";
    let mut scene = create_scripted_corridor("1>j1i1", legend, actions);
    scene.get::<Health>("castellan").unwrap().lost = 123;
    scene.fire().wait(1.5);
    let health = scene.get::<Health>("castellan").unwrap().clone();
    assert_eq!((*health.points, health.lost, *health.armour), (1600, 123, 7));
    let chase = scene.get::<Chase>("castellan").unwrap().clone();
    assert_eq!((*chase.speed, *chase.within), (5.0, 4.0));
    assert!(scene.get::<Glow>("castellan").is_none());
    assert!(!is_alive(&mut scene, "barrel"));
}

#[test]
fn modify_changes_every_component_of_built_in_enemies_during_combat() {
    for (kind, attack) in [("guard", "gun"), ("hound", "melee"), ("castellan", "missile")] {
        let legend = format!("i = {{ actor = '{kind}', tag = 'foe', facing = 'west' }}");
        let overrides = format!("{{ {attack} = {{}}, senses = {{}}, body = {{}}, health = {{}} }}");
        let actions = format!("{{ modify = {{ tag = 'foe', with = {overrides} }} }}");
        let mut scenes = [&*actions, ""].map(|actions| {
            let trigger = format_trigger("time = 0.1", actions, "repeat = true");
            create_corridor("1>...i1", &format!("{legend}{trigger}"))
        });
        let [modified_hash, unmodified_hash] = scenes.each_mut().map(|it| it.wait(3.0).hash());
        assert_eq!(modified_hash, unmodified_hash, "an empty override changed a {kind}");
    }
}

#[test]
fn surface_action_gives_same_picture_as_authored_surfaces() {
    let paints = "floor = '#ff0000', ceiling = 'beams'";
    let legend = "i = { tag = 'room' }\nj = { wall = 'brick', tag = 'room' }";
    let actions = format!(
        "{{ surface = {{ tag = 'room', floor = 'sand', wall = 'rock' }} }}, \
         {{ surface = {{ tag = 'room', {paints} }} }}"
    );
    let expected_legend = format!("i = {{ {paints} }}\nj = {{ wall = 'rock', {paints} }}");
    let expected = create_corridor("1>iij", &expected_legend).picture(64, 40);
    let mut scene = create_scripted_corridor("1>iij", legend, &actions);
    assert!(scene.picture(64, 40) != expected);
    assert!(scene.wait(0.1).picture(64, 40) == expected);
}

#[test]
fn presentation_actions_and_exit_run_in_order() {
    let actions = "{ objective = 'Escape' }, { music = 'music_boss' }, { sound = 'cast' }, \
                   { wait = 1 }, { exit = true }, { wait = 1 }, { message = 'too late' }";
    let mut scene = create_scripted_corridor("1>1", "", actions);
    let state = get_script_state(scene.wait(0.9));
    assert_eq!((state.get_objective(), state.get_music()), ("Escape", Some("music_boss")));
    assert_eq!(*scene.resource::<Outcome>(), Outcome::Playing);
    assert_eq!(*scene.wait(2.0).resource::<Outcome>(), Outcome::Exited);
    assert_eq!(
        (scene.sounds, scene.messages),
        (vec!["cast".to_owned(), "exit".to_owned()], vec![])
    );
}

#[test]
fn teleporter_pair_links_both_ways_without_bouncing() {
    let trigger = format_trigger("enter = 'pad'", "{ message = 'pad' }", "repeat = true");
    let legend = format!(
        "T = {{ teleporter = true, tag = 'far' }}\n[[areas]]\nfrom = [5, 1]\nto = [5, 1]\ntag = 'pad'{trigger}"
    );
    let mut scene = create_corridor("1>T11T.1", &legend);
    assert_eq!(scene.walk(0.2).wait(1.0).pose().cell(), Cell::new(5, 1));
    assert_eq!(scene.messages, ["pad"]);
    scene.walk(0.5).face(180.0);
    assert_eq!(scene.walk(0.3).wait(1.0).pose().cell(), Cell::new(2, 1));
}

#[test]
fn each_secret_group_and_repeating_secret_counts_once() {
    let trigger = format_trigger("time = 0.5", "{ secret = true }", "repeat = true");
    let legend = format!(
        "i = {{ secret = true }}\n[[areas]]\nfrom = [7, 1]\nto = [8, 1]\nsecret = true{trigger}"
    );
    let mut scene = create_corridor("1>ii.i...1", &legend);
    assert_eq!(scene.resource::<Tally>().secrets.total, 4);
    assert_eq!(scene.walk(3.0).face(180.0).walk(3.0).resource::<Tally>().secrets.found, 4);
}

#[test]
fn tags_without_triggers_leave_state_hash_unchanged() {
    let [tagged_hash, untagged_hash] = [", tag = 'prop'", ""].map(|tag| {
        create_corridor("1>.i1", &format!("i = {{ actor = 'barrel'{tag} }}")).walk(0.5).hash()
    });
    assert_eq!(tagged_hash, untagged_hash);
}
