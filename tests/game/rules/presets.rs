//! Presets, and placement by difficulty.

use raykeep::{
    Game,
    content::Difficulty,
    diagnostic::Report,
    sim::{Arsenal, Flee, Health, Setup, TakeCover},
    testing::{Scene, built_in_content},
};

use super::{build_level, get_health_lost};
use crate::support::{TestDirectory, assert_contains_all};

const MAP: &str = "\n11111111\n1>..a.x1\n11111111";
const PRESET: &str = "
    rules.ammo.bolts = 5
    weapons.pistol.damage = 7
    actors.player.health.points = 60
    actors.guard.health = { points = 50, flinch = 0 }
    hard.weapons.pistol.damage = 3
    hard.actors.guard.health.points = 90
    hard.actors.spare_bullets.pickup.ammo.bolts = 1";

fn start_on(game: &Game, level: &str, difficulty: Difficulty) -> Scene {
    Scene::start(game, Setup { difficulty, ..Scene::in_game(game, level).setup() })
}

fn list_hit_points(scene: &mut Scene) -> Vec<u32> {
    scene.all::<Health>().iter().map(|health| *health.points).collect()
}

#[test]
fn preset_applies_by_difficulty_and_level_overrides_win() {
    let game = Game::new().with_file("assets/presets/test.toml", PRESET);
    let level = build_level(MAP, "x = { actor = 'guard', with.health.points = 11 }");
    for (preset, difficulty, expected_points, expected_damage) in [
        ("", Difficulty::Hard, [100, 40, 11], 20),
        ("preset = 'test'", Difficulty::Normal, [60, 50, 11], 7),
        ("preset = 'test'", Difficulty::Hard, [60, 90, 11], 3),
    ] {
        let mut scene = start_on(&game, &format!("{preset}\n{level}"), difficulty).reloaded();
        assert_eq!(list_hit_points(&mut scene), expected_points);
        assert_eq!(get_health_lost(scene.fire(), "guard"), expected_damage);
    }
}

#[test]
fn level_loaded_with_content_of_running_level_does_not_inherit_preset() {
    let game = Game::new().with_file("assets/presets/test.toml", PRESET);
    let level = build_level(MAP, "x = {}");
    let content = Scene::in_game(&game, &format!("preset = 'test'\n{level}")).setup().content;
    let mut scene = Scene::start(&game, Setup::parse(content, &level).unwrap());
    assert_eq!(list_hit_points(&mut scene), [100, 40]);
    assert_eq!(get_health_lost(scene.fire(), "guard"), 20);
}

#[test]
fn campaign_preset_starts_with_knife_and_varies_behaviour() {
    let level = format!("preset = 'campaign'\n{}", build_level(MAP, "x = { actor = 'sergeant' }"));
    let behaviours = Difficulty::ALL.map(|difficulty| {
        let mut scene = start_on(&Game::new(), &level, difficulty);
        let arsenal = scene.get::<Arsenal>("player").unwrap().clone();
        assert_eq!((&*arsenal.held, arsenal.rounds("bullets")), ("knife", 0));
        (scene.get::<Flee>("guard").is_some(), scene.get::<TakeCover>("sergeant").is_some())
    });
    assert_eq!(behaviours, [(true, false), (false, false), (false, true)]);
}

#[test]
fn invalid_preset_reports_one_error_at_its_line() {
    for (text, expected) in [
        ("actors.gaurd.health.points = 1", "guard"),
        ("actors.guard.helth.points = 1", "health"),
        ("hard.actors.guard.gun.sound = 'muskit'", "musket"),
        ("weapons.pistol.damge = 1", "damage"),
        ("weapons.pistle.damage = 1", "pistol"),
        ("easy.rules.gravity = 0", "200"),
        ("hard.actors.player.walk.speed = 1", "cannot differ by difficulty"),
        ("nightmare.rules.gravity = 1", "nightmare"),
    ] {
        let mut report = Report::default();
        let game = Game::new().with_file("assets/presets/test.toml", format!("# Line 1.\n{text}"));
        game.content(&[], &mut report);
        let output = report.to_string();
        assert_eq!(report.errors().count(), 1, "{output}");
        assert!(output.contains("presets/test.toml:2") && output.contains(expected), "{output}");
    }
}

#[test]
fn up_to_omits_actor_on_harder_difficulties() {
    let level = build_level(MAP, "x = { actor = 'hound', from = 'normal', up_to = 'normal' }");
    let counts = Difficulty::ALL.map(|it| start_on(&Game::new(), &level, it).actors("hound").len());
    assert_eq!(counts, [0, 1, 0]);
}

#[test]
fn level_with_unknown_preset_or_empty_difficulty_range_is_rejected() {
    for (keys, entry, expected) in [
        ("preset = 'campain'", "{}", "campaign"),
        ("", "{ actor = 'hound', from = 'hard', up_to = 'easy' }", "easier than `from`"),
        ("", "{ up_to = 'easy' }", "`up_to` requires `actor`"),
    ] {
        let level = format!("{keys}\n{}", build_level(MAP, &format!("x = {entry}")));
        let output = Setup::parse(built_in_content(), &level).err().unwrap().to_string();
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn pack_that_is_incompatible_with_built_in_preset_still_loads() {
    let mut game = Game::new();
    let rules = include_str!("../../../assets/rules.toml").replace("bullets =", "arrows =");
    for name in ["bullets", "spare_bullets", "pistol_pickup", "chaingun_pickup", "player"] {
        game = game.with_file(&format!("assets/actors/{name}.toml"), "body = {}");
    }
    for name in ["pistol", "chaingun"] {
        game = game.with_file(&format!("assets/weapons/{name}.toml"), "extends = 'knife'");
    }
    let level = build_level(MAP, "x = {}");
    let content =
        Scene::in_game(&game.with_file("assets/rules.toml", rules), &level).setup().content;
    let errors = Setup::parse(content, &format!("preset = 'campaign'\n{level}")).err().unwrap();
    assert!(errors.to_string().contains("could not be used"), "{errors}");
}

#[test]
fn check_uses_preset_of_each_difficulty_and_reports_unusable_components() {
    let preset = "hard.actors.guard = { health.points = 9000, drops = false }";
    let directory = TestDirectory::with_file("assets/presets/test.toml", preset);
    let legend = "x = { actor = 'exit', with = { boss.title = 'Door', power_up = {} } }";
    directory.write_file("levels/a.toml", format!("preset = 'test'\n{}", build_level(MAP, legend)));
    let expected_messages = [
        "insufficient ammunition on hard",
        "the `boss` of `exit` cannot work",
        "`exit` has no `pickup`",
    ];
    assert_contains_all(&directory.run_cli(&["check", "."]).stderr, &expected_messages);
}
