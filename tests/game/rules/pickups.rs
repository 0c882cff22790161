//! Tests of pickups, the tally, the exit and carry-over between levels.

use raykeep::{
    Game,
    content::Difficulty,
    sim::{Arsenal, Carry, Finds, Health, Outcome, Setup, Tally},
    testing::Scene,
};

use super::{create_scene, create_scene_with_legend, get_health_lost, get_player};

fn create_corridor_with(actor: &str) -> Scene {
    create_scene_with_legend("\n1111111\n1>.e..1\n1111111", &format!("e = {{ actor = '{actor}' }}"))
}

fn get_bullet_count(scene: &mut Scene) -> u32 {
    scene.get::<Arsenal>("player").unwrap().rounds("bullets")
}

#[test]
fn health_pickup_is_not_collected_at_full_health() {
    let mut scene = create_corridor_with("bread");
    assert_eq!(scene.walk(2.0).actors("bread").len(), 1);
    scene.get::<Health>("player").unwrap().lost = 3;
    assert!(scene.face(180.0).walk(2.0).actors("bread").is_empty());
    assert_eq!(get_health_lost(&mut scene, "player"), 0);
}

#[test]
fn ammo_pickup_is_clamped_to_capacity() {
    let mut scene = create_scene_with_legend(
        "\n111111\n1>.ee1\n111111",
        "e = { actor = 'bullets', with = { pickup = { ammo = { bullets = 5000 } } } }",
    );
    let max_rounds = *scene.setup().content.rules.ammo["bullets"];
    assert_eq!(get_bullet_count(scene.walk(2.0)), max_rounds);
    assert_eq!(scene.actors("bullets").len(), 1);
}

#[test]
fn ammo_pickup_gives_more_on_easy_difficulty() {
    let [easy, normal] = [Difficulty::Easy, Difficulty::Normal].map(|difficulty| {
        let setup = Setup { difficulty, ..create_corridor_with("bullets").setup() };
        get_bullet_count(Scene::start(&Game::new(), setup).walk(2.0))
    });
    assert!(easy > normal);
}

#[test]
fn weapon_pickup_equips_weapon_and_adds_ammo() {
    let mut scene = create_corridor_with("shotgun_pickup");
    let arsenal = scene.walk(2.0).get::<Arsenal>("player").unwrap();
    assert!(arsenal.held == "shotgun" && arsenal.rounds("shells") > 0);
}

#[test]
fn treasure_pickup_increments_score_and_tally() {
    let mut scene = create_corridor_with("goblet");
    assert!(get_player(scene.walk(2.0)).score > 0);
    assert_eq!(scene.resource::<Tally>().treasure, Finds { found: 1, total: 1 });
}

#[test]
fn sign_message_is_displayed_once() {
    let mut scene = create_scene_with_legend(
        "\n1111111\n1>.e..1\n1111111",
        "e = { actor = 'sign', with = { sign = { text = 'Mind the step' } } }",
    );
    assert_eq!(scene.walk(2.0).face(180.0).walk(2.0).messages, ["Mind the step"]);
}

#[test]
fn entering_exit_cell_ends_level() {
    let mut scene = create_scene("\n111111\n1>.X.1\n111111");
    assert_eq!(*scene.walk(0.45).resource::<Outcome>(), Outcome::Playing);
    assert_eq!(*scene.walk(2.0).resource::<Outcome>(), Outcome::Exited);
    assert_eq!(scene.pose().cell().x, 3);
}

#[test]
fn carry_preserves_health_weapons_and_score_but_not_keys() {
    let mut first = create_scene_with_legend(
        "\n1111111\n1>gef.1\n1111111",
        "e = { actor = 'shotgun_pickup' }\nf = { actor = 'goblet' }",
    );
    first.walk(2.0).get::<Health>("player").unwrap().lost = 30;
    let carry = Carry::of(first.app.world_mut());
    let mut second = Scene::start(&Game::new(), Setup { carry, ..first.setup() });
    assert_eq!(get_health_lost(&mut second, "player"), 30);
    assert_eq!(second.get::<Arsenal>("player").unwrap().held, "shotgun");
    assert_eq!(get_player(&mut second).score, get_player(&mut first).score);
    assert!(get_player(&mut second).keys.is_empty() && !get_player(&mut first).keys.is_empty());
}
