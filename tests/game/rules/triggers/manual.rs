//! Plays the levels of `docs/triggers.md` as its text describes.

use raykeep::sim::{Cheats, Command, Glow, Outcome, Tally};

use super::*;
use crate::support::docs::{TRIGGER_GUIDE, iter_code_blocks, parse_example_path};

fn start_example(name: &str) -> Scene {
    let mut examples = iter_code_blocks(TRIGGER_GUIDE).filter(|block| block.0 == "toml");
    let example =
        examples.find(|block| parse_example_path(block.1) == format!("levels/{name}.toml"));
    Scene::new(example.unwrap().1)
}

fn get_outcome(scene: &Scene) -> Outcome {
    *scene.resource()
}

/// Fires at the first living actor of `kind` until `is_done`, with unlimited health.
fn attack_until(scene: &mut Scene, kind: &str, is_done: impl Fn(&mut Scene) -> bool) {
    scene.app.world_mut().resource_mut::<Cheats>().unhurt = true;
    wait_until(scene, 60, |scene| {
        let actors = scene.actors(kind);
        let world = scene.app.world();
        let target = actors.into_iter().find(|&it| world.get::<Health>(it).is_some());
        if let Some(position) = target.map(|it| world.get::<Pose>(it).unwrap().position) {
            scene.look_at(position.extend(0.5)).fire();
        }
        is_done(scene)
    });
}

#[test]
fn lever_example_opens_gate() {
    assert_eq!(get_outcome(start_example("lever").walk(4.0)), Outcome::Playing);
    let mut scene = start_example("lever");
    scene.walk(0.67).face(270.0).interact().face(0.0).walk(3.0);
    assert_eq!(get_outcome(&scene), Outcome::Exited);
}

#[test]
fn lift_example_reaches_exit() {
    let mut scene = start_example("lift");
    assert_eq!(get_outcome(scene.walk(5.0).face(90.0).walk(1.0)), Outcome::Exited);
}

#[test]
fn ambush_example_locks_player_in_until_guards_die() {
    let mut scene = start_example("ambush");
    scene.walk(2.5).wait(1.5);
    assert!(scene.all::<Door>().iter().all(|door| door.is_held_shut() && door.progress == 0.0));
    assert_eq!(get_script_state(&mut scene).get_objective(), "Defeat the guards");
    attack_until(&mut scene, "guard", |scene| scene.resource::<Tally>().kills.found == 2);
    assert_eq!(get_outcome(scene.face(0.0).walk(3.0)), Outcome::Exited);
}

#[test]
fn boss_example_has_two_phases() {
    let mut scene = start_example("boss");
    scene.walk(0.4).hold(Command { slot: 2, ..default() }, 0.5);
    attack_until(&mut scene, "brute", |scene| !scene.actors("hound").is_empty());
    assert!(scene.get::<Glow>("brute").is_some());
    assert!((151..200).contains(&get_health_lost(&mut scene, "brute")));
    attack_until(&mut scene, "brute", |scene| !is_alive(scene, "brute"));
    assert_eq!(get_outcome(scene.wait(3.1)), Outcome::Exited);
    assert!(scene.actors("hound").is_empty());
}

#[test]
fn traps_example_has_secret_and_exit() {
    let mut scene = start_example("traps");
    scene.face(90.0).walk(0.3).face(0.0).walk(1.5);
    assert_eq!(scene.resource::<Tally>().secrets.found, 1);
    assert_eq!(get_outcome(start_example("traps").walk(12.0)), Outcome::Exited);
}
