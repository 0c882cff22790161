//! The built-in trigger events. Each is exactly its [`Condition`].

use bevy::prelude::*;
use serde::Deserialize;

use crate::{
    content::{
        Condition, TriggerEvent,
        units::{Fraction, Seconds},
    },
    sim::SimApp,
};

/// Defines and registers, for each row, an event whose only parameter is that of its `Condition`.
macro_rules! register_events {
    ($app:ident: $($name:literal => $variant:ident($parameter:ty)),* $(,)?) => {$({
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct Event($parameter);

        impl TriggerEvent for Event {
            const NAME: &'static str = $name;

            fn get_condition(&self) -> Condition {
                Condition::$variant(self.0.to_owned())
            }
        }

        $app.register_trigger_event::<Event>();
    })*};
}

pub(super) fn plugin(app: &mut App) {
    register_events!(app:
        "raykeep:use" => Use(String),
        "raykeep:shoot" => Shoot(String),
        "raykeep:enter" => Enter(String),
        "raykeep:leave" => Leave(String),
        "raykeep:inside" => Inside(String),
        "raykeep:death" => Death(String),
        "raykeep:pickup" => Pickup(String),
        "raykeep:time" => Time(Seconds),
        "raykeep:flag" => Flag(String),
    );
    app.register_trigger_event::<HealthBelow>();
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { tag = \"boss\", share = 0.5 }")]
struct HealthBelow {
    tag: String,
    share: Fraction,
}

impl TriggerEvent for HealthBelow {
    const NAME: &'static str = "raykeep:health_below";

    fn get_condition(&self) -> Condition {
        Condition::HealthBelow { tag: self.tag.clone(), share: self.share }
    }
}
