//! Tests of wanderers and destructible props.

use raykeep::{
    sim::{Body, Dead, Dying, Glow, Pose},
    testing::built_in_content,
};

use super::{
    create_scene, get_health_lost, get_position, is_alive, properties::assert_no_wall_overlap,
    wait_until,
};

#[test]
fn unobstructed_wanderer_turns_every_two_to_four_seconds() {
    let row = format!("1{}1\n", ".".repeat(61));
    let middle = format!("1>{}n{}1\n", ".".repeat(29), ".".repeat(30));
    let (wall, half) = ("1".repeat(63), row.repeat(30));
    let mut scene = create_scene(&format!("\n{wall}\n{half}{middle}{half}{wall}"));
    scene.wait(0.1);
    for turn in 0..8 {
        let before = *scene.get::<Pose>("wanderer").unwrap();
        let ticks = wait_until(&mut scene, 5, |scene| {
            scene.get::<Pose>("wanderer").unwrap().angle != before.angle
        });
        assert!(turn == 0 || (120..=240).contains(&ticks), "{ticks}");
        assert!(get_position(&mut scene, "wanderer").distance(before.position) > 1.0);
    }
}

#[test]
fn wanderer_avoids_player_and_does_not_open_doors() {
    let mut scene = create_scene(
        "
        1111111
        1...1.1
        1.>nU.1
        1...1.1
        1111111",
    );
    let mut cells = std::collections::BTreeSet::new();
    for _ in 0..3600 {
        assert_no_wall_overlap(scene.wait(1.0 / 60.0));
        let wanderer = *scene.get::<Pose>("wanderer").unwrap();
        assert!(wanderer.position.distance(scene.pose().position) >= 0.6);
        cells.insert(wanderer.cell());
    }
    assert!(cells.len() > 3 && cells.iter().all(|cell| cell.x < 4), "{cells:?}");
    assert_eq!(get_health_lost(&mut scene, "player"), 0);
}

#[test]
fn corpse_after_one_hit_blocks_neither_movement_nor_shots() {
    for (symbol, kind) in [('n', "wanderer"), ('b', "barrel"), ('l', "lamp")] {
        for weapon in ["knife", "pistol", "chaingun"] {
            let level = super::build_level(&format!("\n111111\n1>{symbol}.t1\n111111"), "");
            let mut scene =
                raykeep::testing::Scene::new(&format!("weapons = ['{weapon}']\n{level}"));
            scene.set_pitch(if kind == "lamp" { 20.0 } else { 0.0 }).fire().set_pitch(0.0);
            assert!(!is_alive(&mut scene, kind) && scene.get::<Dying>(kind).is_some());
            let death_position = get_position(&mut scene, kind);
            scene.wait(1.0);
            assert!(scene.get::<Dead>(kind).is_some() && scene.get::<Body>(kind).is_none());
            assert!(scene.get::<Glow>(kind).is_none());

            assert!(scene.walk(1.0).pose().position.x > 3.5);
            scene.face(180.0).walk(1.0).face(0.0).fire();
            let behind = scene.all::<raykeep::sim::Health>().pop().unwrap();
            assert_eq!(behind.lost > 0, weapon != "knife", "{weapon} past a {kind}");
            assert_eq!(get_position(&mut scene, kind), death_position);
        }
    }
}

#[test]
fn die_animations_have_multiple_frames_and_do_not_loop() {
    for (model, min_frames) in [("wanderer", 3), ("barrel", 2), ("lamp", 2)] {
        let content = built_in_content();
        let death = content.models.get(model).unwrap().animation("die").unwrap();
        assert!(death.frames >= min_frames && !death.looped);
        assert_ne!(death.image(0, 0), death.image(death.frames - 1, 0));
    }
}
