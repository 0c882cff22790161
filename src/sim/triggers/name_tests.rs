//! Tests that the game's names cannot collide with those of a plugin written for 0.1.0.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Game,
    content::{BUILT_IN_PREFIX, Part, TriggerAction},
    grid::Cell,
    sim::{Actions, CeilingMount, Message, SimApp, Snapshot},
    store::Action,
    support::docs::TRIGGER_GUIDE,
    testing::{Scene, built_in_content},
};

/// The components and resources that 0.1.0 registers. Never extend this list.
const RELEASED_STATE_NAMES: &str = "activity arsenal body bounty chase cheats crawl dead door \
    drops dying exit explored explosive flee gun health keep_distance kind last_id light melee \
    missile orders outcome patrol pickup player pose projectile push_wall random senses sign \
    sprite stand tally tick walk wander";

#[test]
fn every_name_added_since_first_release_has_built_in_prefix() {
    let names = Snapshot::list_registered_names(Game::new().headless().world());
    let unprefixed_names: BTreeSet<_> =
        names.into_iter().filter(|name| !name.starts_with(BUILT_IN_PREFIX)).collect();
    assert_eq!(unprefixed_names, RELEASED_STATE_NAMES.split(' ').collect());
}

/// An unprefixed name in a built-in file would refer to a plugin's component of that name.
#[test]
fn built_in_files_write_prefix_of_added_components() {
    let content = built_in_content();
    let is_added = |name: &&str| !RELEASED_STATE_NAMES.split(' ').any(|it| it == *name);
    let added_names: Vec<_> = content.vocabulary.iter_names().filter(is_added).collect();
    let files = content.pack.iter_files_in("assets/actors").chain(content.iter_level_files());
    for file in files.chain(content.pack.iter_files_in("assets/weapons")) {
        let text = String::from_utf8_lossy(&file.read_bytes().unwrap()).into_owned();
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        for code in lines.map(|line| line.split('"').step_by(2).collect::<String>()) {
            let is_key = |name: &&&str| {
                ["", " ", ".", "["].iter().any(|prefix| {
                    [" =", ".", "]"].iter().any(|suffix| match *prefix {
                        "" => code.starts_with(&format!("{name}{suffix}")),
                        _ => code.contains(&format!("{prefix}{name}{suffix}")),
                    })
                })
            };
            let name = added_names.iter().find(is_key);
            assert_eq!(name, None, "{} must write it as \"{BUILT_IN_PREFIX}NAME\"", file.key);
        }
    }
}

#[test]
fn reference_documents_every_event_and_action() {
    let content = built_in_content();
    let names = content.vocabulary.triggers.iter_names();
    let missing_names: Vec<_> =
        names.filter(|name| !TRIGGER_GUIDE.contains(&format!("`{name}"))).collect();
    assert_eq!(missing_names, [""; 0]);
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PluginMount {
    strength: u32,
}

impl Part for PluginMount {
    const NAME: &'static str = "ceiling_mount";
}

#[derive(Component, Serialize, Deserialize)]
struct PluginPitch;

#[derive(Deserialize)]
struct PluginTeleport(u32);

impl TriggerAction for PluginTeleport {
    const NAME: &'static str = "teleport";

    fn run_action(&self, world: &mut World) {
        world.send_event(Message(format!("plugin teleport {}", self.0)));
    }
}

#[test]
fn plugin_names_take_precedence_and_built_in_features_still_work() {
    let game = Game::new().with_plugin(|app: &mut App| {
        app.register_part::<PluginMount>().register_state::<PluginPitch>("view_pitch");
        app.register_trigger_action::<PluginTeleport>().register_action("look_up", KeyCode::KeyU);
    });
    let level = "map = '''\n111111111\n1>T1T.lb1\n111111111'''
        triggers = [{ when = { time = 0 }, actions = [{ teleport = 7 }] }]
        legend.T = { teleporter = true }
        legend.b = { actor = 'barrel', with.ceiling_mount.strength = 3 }";
    let mut scene = Scene::in_game(&game, level);
    assert_eq!(scene.walk(0.2).pose().cell(), Cell::new(4, 1));
    assert_eq!(scene.messages, ["plugin teleport 7"]);
    let mut scene = scene.reloaded();
    assert_eq!(scene.get::<PluginMount>("barrel").as_deref(), Some(&PluginMount { strength: 3 }));
    assert!(scene.get::<CeilingMount>("barrel").is_none());
    assert!(scene.get::<CeilingMount>("lamp").is_some());
    assert_eq!(Action::from_name("look_up", scene.resource::<Actions>()), Some(Action::Plugin(0)));
}

#[test]
fn short_name_overrides_component_inherited_under_prefixed_name() {
    let level = "map = '''\n1111\n1>l1\n1111'''
        legend.l = { actor = 'lamp', with.ceiling_mount = false }";
    assert!(Scene::new(level).get::<CeilingMount>("lamp").is_none());
}
