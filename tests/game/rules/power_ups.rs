//! Armour and timed power-ups.

use raykeep::{
    Game,
    sim::{Armour, Carry, Damage, Phase, PowerUps, Setup, SimApp, Tick},
};

use super::*;

/// Returns a corridor in which the player starts on `items`, facing a barrel, and is hit for 20 on
/// tick 30.
fn create_item_scene(items: &[&str]) -> Scene {
    let hit_player =
        |player: Query<Entity, With<Player>>, now: Res<Tick>, mut damage: EventWriter<Damage>| {
            let hit = Damage { target: player.single(), amount: 20, from: Vec2::ZERO, at: None };
            damage.send_batch((now.0 == 30).then_some(hit));
        };
    let game =
        Game::new().with_plugin(move |app: &mut App| _ = app.add_rules(Phase::Shoot, hit_player));
    let actors: String =
        items.iter().map(|item| format!("{{ actor = '{item}', at = [1.5, 1.5] }},")).collect();
    let level = build_level("\n1111111111\n1>......t1\n1111111111", "");
    let mut scene = Scene::in_game(&game, &format!("actors = [{actors}]\n{level}"));
    scene.tick(default());
    scene
}

fn get_armour_points(scene: &mut Scene) -> u32 {
    scene.get::<Armour>("player").unwrap().0
}

#[test]
fn armour_absorbs_half_of_hit_until_used_up() {
    for (initial_points, expected) in [(50, (10, 40)), (3, (17, 0))] {
        let mut scene = create_item_scene(&["cuirass"]);
        scene.get::<Armour>("player").unwrap().0 = initial_points;
        assert_eq!(
            (get_health_lost(scene.wait(1.0), "player"), get_armour_points(&mut scene)),
            expected
        );
    }
}

#[test]
fn armour_pickup_stays_when_armour_is_full() {
    let mut scene = create_item_scene(&["cuirass", "plate_armour", "plate_armour", "armour_plate"]);
    assert_eq!(get_armour_points(&mut scene), 200);
    assert_eq!([scene.actors("plate_armour").len(), scene.actors("armour_plate").len()], [0, 1]);
}

#[test]
fn armour_carries_over_and_power_ups_do_not() {
    let mut first = create_item_scene(&["cuirass", "fury_elixir"]);
    let carry = Carry::of(first.app.world_mut());
    let mut second = Scene::start(&Game::new(), Setup { carry, ..first.setup() });
    assert_eq!(get_armour_points(&mut second), 50);
    assert!(second.get::<PowerUps>("player").is_none());
}

#[test]
fn fury_triples_damage_until_it_expires_also_after_reload() {
    let mut scene = create_item_scene(&["fury_elixir"]).wait(24.0).reloaded();
    assert_eq!(get_health_lost(scene.fire(), "barrel"), 60);
    assert_eq!(get_health_lost(scene.wait(1.0).fire(), "barrel"), 80);
    assert_eq!(count_sounds(&scene, "power_end"), 1);
}

#[test]
fn second_elixir_extends_duration_and_does_not_multiply() {
    let mut scene = create_item_scene(&["fury_elixir", "fury_elixir"]);
    assert_eq!(get_health_lost(scene.fire(), "barrel"), 60);
    assert_eq!(scene.get::<PowerUps>("player").unwrap()[0].1, Tick(1 + 50 * 60));
}

#[test]
fn ward_prevents_damage_and_preserves_armour() {
    let mut scene = create_item_scene(&["ward_elixir", "cuirass"]);
    assert_eq!(
        (get_health_lost(scene.wait(1.0), "player"), get_armour_points(&mut scene)),
        (0, 50)
    );
}

#[test]
fn haste_multiplies_walking_speed() {
    let distance = create_item_scene(&["haste_elixir"]).walk(1.0).pose().position.x - 1.5;
    assert!((distance - 4.5).abs() < 0.01, "{distance}");
}
