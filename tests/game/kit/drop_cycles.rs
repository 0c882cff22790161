//! Tests of actors that drop copies of themselves.

use bevy::prelude::*;
use raykeep::{
    Game,
    content::Level,
    diagnostic::Report,
    sim::{Damage, Health, Id, Phase, Player, Setup, SimApp, in_order},
    testing::Scene,
};

use crate::support::{TestDirectory, assert_contains_all};

const LEVEL: &str =
    "map = '''\n111111111\n1>.....X1\n1.....s.1\n111111111\n'''\nlegend.s.actor = 'nest'";

fn create_pack(slime_drops: &str) -> TestDirectory {
    let pack = TestDirectory::with_file("levels/a.toml", LEVEL);
    for (name, drops) in [("nest", "'slime'"), ("slime", slime_drops), ("egg", "'slime'")] {
        let definition = format!("extends = 'barrel'\ndrops.actors = [{drops}]");
        pack.write_file(&format!("assets/actors/{name}.toml"), definition);
    }
    pack
}

#[test]
fn check_warns_of_direct_and_indirect_drop_cycles() {
    for drops in ["'slime'", "'coins', 'egg'"] {
        let output = create_pack(drops).run_cli(&["check", "."]);
        assert_eq!(output.exit_code, Some(0), "{output:?}");
        assert_contains_all(&output.stderr, &["a.toml:4:7", "`slime` lead back to `slime`"]);
    }
    assert!(!create_pack("'coins'").run_cli(&["check", "."]).stderr.contains("lead back"));
}

fn destroy_props(
    props: Query<(&Id, Entity), (With<Health>, Without<Player>)>,
    mut damage: EventWriter<Damage>,
) {
    for (_, target) in in_order(&props, |row| row.0) {
        damage.send(Damage { target, amount: 1000, from: Vec2::ZERO, at: None });
    }
}

#[test]
fn cyclic_drops_stop_after_1000_actors_and_other_drops_continue() {
    let pack = create_pack("'slime', 'slime', 'slime', 'coins'");
    let game = Game::new().with_plugin(|app: &mut App| {
        app.add_rules(Phase::Shoot, destroy_props);
    });
    let mut report = Report::default();
    let content = game.content(&[pack.get_root().into()], &mut report);
    let level = Level::parse(LEVEL, &content, &mut report).unwrap();
    let mut scene = Scene::start(&game, Setup::new(content, level.into()));
    scene.wait(0.3);
    assert_eq!([scene.actors("slime").len(), scene.actors("coins").len()], [1000, 1000]);
}
