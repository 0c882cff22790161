//! The built-in trigger actions.

use bevy::prelude::*;
use serde::Deserialize;
use toml::Value;

use super::ScriptState;
use crate::{
    content::{
        Consequence, Mention, Parts, PlaneMove, StoryPage, SurfaceChange, TriggerAction,
        units::Seconds,
    },
    sim::{Message, ShowPage, SimApp, Sound},
};

/// Maximum length of a message or an objective, in bytes.
const MAX_TEXT_BYTES: usize = 1000;

/// Defines and registers, for each row, an action whose only parameter is that of its
/// `Consequence`.
macro_rules! register_actions {
    ($app:ident: $($name:literal => $variant:ident($parameter:ty)),* $(,)?) => {$({
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct Action($parameter);

        impl TriggerAction for Action {
            const NAME: &'static str = $name;

            fn list_consequences(&self) -> Vec<Consequence> {
                vec![Consequence::$variant(self.0.to_owned())]
            }
        }

        $app.register_trigger_action::<Action>();
    })*};
}

pub(super) fn plugin(app: &mut App) {
    register_actions!(app:
        "raykeep:open" => OpenDoors(String),
        "raykeep:close" => CloseDoors(String),
        "raykeep:move_floor" => MoveFloor(PlaneMove),
        "raykeep:move_ceiling" => MoveCeiling(PlaneMove),
        "raykeep:teleport" => Teleport(String),
        "raykeep:spawn" => Spawn(String),
        "raykeep:remove" => Remove(String),
        "raykeep:set" => SetFlag(String),
        "raykeep:clear" => ClearFlag(String),
        "raykeep:wait" => Wait(Seconds),
        "raykeep:surface" => Repaint(SurfaceChange),
    );
    app.register_trigger_action::<Modify>().register_trigger_action::<CountSecret>();
    app.register_trigger_action::<ExitLevel>().register_trigger_action::<ShowMessage>();
    app.register_trigger_action::<PlaySound>().register_trigger_action::<PlayMusic>();
    app.register_trigger_action::<SetObjective>().register_trigger_action::<OpenPage>();
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `tag` and `with`")]
struct Modify {
    tag: String,
    with: Parts,
}

impl TriggerAction for Modify {
    const NAME: &'static str = "raykeep:modify";

    fn list_consequences(&self) -> Vec<Consequence> {
        vec![Consequence::Modify { tag: self.tag.clone(), with: self.with.clone() }]
    }
}

/// Returns whether `value` is `true` or `{}`, either of which means "no parameters".
fn is_parameterless(value: &Value) -> bool {
    value.as_bool() == Some(true) || value.as_table().is_some_and(toml::Table::is_empty)
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct CountSecret;

impl TryFrom<Value> for CountSecret {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        is_parameterless(&value).then_some(Self).ok_or("the value of `secret` must be `true`")
    }
}

impl TriggerAction for CountSecret {
    const NAME: &'static str = "raykeep:secret";

    fn list_consequences(&self) -> Vec<Consequence> {
        vec![Consequence::CountSecret]
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct ExitLevel(Option<String>);

impl TryFrom<Value> for ExitLevel {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(level_name) => Ok(Self(Some(level_name))),
            _ if is_parameterless(&value) => Ok(Self(None)),
            _ => Err("the value of `exit` must be `true` or the name of a level"),
        }
    }
}

impl TriggerAction for ExitLevel {
    const NAME: &'static str = "raykeep:exit";

    fn list_consequences(&self) -> Vec<Consequence> {
        vec![Consequence::Exit(self.0.clone())]
    }

    fn list_references(&self) -> Vec<Mention<'_>> {
        self.0.as_deref().map(Mention::Level).into_iter().collect()
    }
}

/// A string of at most [`MAX_TEXT_BYTES`].
#[derive(Deserialize, Deref)]
#[serde(try_from = "String")]
struct HudText(String);

impl TryFrom<String> for HudText {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        (text.len() <= MAX_TEXT_BYTES)
            .then_some(Self(text))
            .ok_or_else(|| format!("the text exceeds the limit of {MAX_TEXT_BYTES} bytes"))
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct ShowMessage(HudText);

impl TriggerAction for ShowMessage {
    const NAME: &'static str = "raykeep:message";

    fn run_action(&self, world: &mut World) {
        world.send_event(Message(self.0.clone()));
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct SetObjective(HudText);

impl TriggerAction for SetObjective {
    const NAME: &'static str = "raykeep:objective";

    fn run_action(&self, world: &mut World) {
        if let Some(mut state) = ScriptState::find_mut(world) {
            state.objective.clone_from(&self.0);
        }
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct OpenPage(StoryPage);

impl TriggerAction for OpenPage {
    const NAME: &'static str = "raykeep:page";

    fn run_action(&self, world: &mut World) {
        world.send_event(ShowPage(self.0.clone()));
    }

    fn list_references(&self) -> Vec<Mention<'_>> {
        self.0.get_picture_reference().into_iter().collect()
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct PlaySound(String);

impl TriggerAction for PlaySound {
    const NAME: &'static str = "raykeep:sound";

    fn run_action(&self, world: &mut World) {
        world.send_event(Sound::here(&self.0));
    }

    fn list_references(&self) -> Vec<Mention<'_>> {
        vec![Mention::Sound(&self.0)]
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct PlayMusic(String);

impl TriggerAction for PlayMusic {
    const NAME: &'static str = "raykeep:music";

    fn run_action(&self, world: &mut World) {
        if let Some(mut state) = ScriptState::find_mut(world) {
            state.music = Some(self.0.clone());
        }
    }

    fn list_references(&self) -> Vec<Mention<'_>> {
        vec![Mention::Sound(&self.0)]
    }
}
