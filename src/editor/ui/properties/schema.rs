//! Chooses the widget for a key. An unknown key, such as a plugin's, gets one by its value's type.

use toml::Value;

use crate::editor::{document::LevelModel, files::AssetKind};

/// The keys in which built-in components keep their state.
pub const STATE_KEYS: [&str; 14] = [
    "stuck",
    "lost",
    "sees_player",
    "turn_at",
    "next",
    "ready_at",
    "strikes_left",
    "owner",
    "handling",
    "since",
    "until",
    "spent",
    "stepping",
    "turning",
];

pub enum FieldKind {
    Flag,
    Number {
        range: [f64; 2],
        step: f64,
    },
    Text,
    Colour,
    /// A texture, a colour or the sky.
    Paint,
    /// One of a list of names, with thumbnails if they are assets.
    Choice(Option<AssetKind>, NameList),
    /// Any value, written as TOML.
    Raw,
}

#[derive(Clone, Copy)]
pub enum NameList {
    Fixed(&'static [&'static str]),
    Textures,
    Actors,
    Sounds,
    Models,
    Weapons,
    Tags,
}

impl NameList {
    pub fn list_names(self, model: &LevelModel) -> Vec<&str> {
        let content = &model.content;
        match self {
            Self::Fixed(names) => names.into(),
            Self::Textures => content.textures.iter().map(|it| it.0).collect(),
            Self::Actors => content.actors.iter().map(|it| it.0).collect(),
            Self::Sounds => content.sounds.iter().map(|it| it.0).collect(),
            Self::Models => content.models.iter().map(|it| it.0).collect(),
            Self::Weapons => content.weapons.iter().map(|it| it.0).collect(),
            Self::Tags => model.list_tags().into_iter().collect(),
        }
    }
}

/// Returns the kind of field for `key`, whose current or default value is `value`.
pub fn choose_field_kind(key: &str, value: Option<&Value>, is_trigger: bool) -> FieldKind {
    use FieldKind::*;
    let choose_from = |names| Choice(None, NameList::Fixed(names));
    let kind_by_name = match key {
        "wall" | "push_wall" | "door" | "grate" | "jamb" | "east" | "south" | "west" | "north"
        | "floor" | "ceiling" | "side" | "sky" => Paint,
        "floor_height" | "ceiling_height" | "lift" | "to" => {
            Number { range: [-32.0, 32.0], step: 0.0625 }
        }
        "par" | "wait" | "time" => Number { range: [0.0, 86_400.0], step: 0.25 },
        "fog" => Number { range: [0.0, 2048.0], step: 0.5 },
        "share" | "flicker" | "flinch" => Number { range: [0.0, 1.0], step: 0.01 },
        "radius" => Number { range: [0.0, 32.0], step: 0.125 },
        "colour" | "ambient" | "fog_colour" => Colour,
        "deferred" | "secret" | "teleporter" | "repeat" => Flag,
        "opens" => choose_from(&["approach", "use", "trigger"]),
        "from" | "up_to" => choose_from(&["easy", "normal", "hard"]),
        "facing" | "up" => choose_from(&["north", "east", "south", "west"]),
        "preset" => choose_from(&["campaign"]),
        "actor" | "projectile" => Choice(Some(AssetKind::Actor), NameList::Actors),
        "picture" => Choice(Some(AssetKind::Texture), NameList::Textures),
        "model" | "effect" | "hit_effect" => Choice(None, NameList::Models),
        "weapon" | "held" => Choice(None, NameList::Weapons),
        _ if key == "music" || key.ends_with("sound") => {
            Choice(Some(AssetKind::Sound), NameList::Sounds)
        }
        "tag" | "use" | "shoot" | "enter" | "leave" | "inside" | "death" | "pickup" | "open"
        | "close" | "teleport" | "spawn" | "remove"
            if is_trigger =>
        {
            Choice(None, NameList::Tags)
        }
        "name" | "intro" | "tag" | "key" | "title" | "text" | "message" | "objective" | "flag"
        | "set" | "clear" => Text,
        _ => Raw,
    };
    let unbounded = [f64::from(i32::MIN), f64::from(i32::MAX)];
    match (kind_by_name, value) {
        (kind, None)
        | (kind @ Flag, Some(Value::Boolean(_)))
        | (kind @ Number { .. }, Some(Value::Integer(_) | Value::Float(_)))
        | (kind @ (Text | Colour | Paint | Choice(..)), Some(Value::String(_))) => kind,
        (_, Some(Value::Integer(_) | Value::Float(_))) if key == "facing" => Raw,
        (_, Some(Value::Boolean(_))) if !is_trigger => Flag,
        (_, Some(Value::Integer(_))) => Number { range: unbounded, step: 1.0 },
        (_, Some(Value::Float(_))) => Number { range: unbounded, step: 0.01 },
        (_, Some(Value::String(_))) if !is_trigger => Text,
        _ => Raw,
    }
}

/// Returns an example of the value of `key`, for an empty field.
pub fn get_example(key: &str) -> &'static str {
    match key {
        "weapons" => r#"["knife", "pistol"]"#,
        "before" | "after" => r#"[{ title = "", text = "" }]"#,
        "floor_effect" => "{ damage = 10 }",
        "stairs" => r#"{ up = "east" }"#,
        "requires" | "unless" => r#"["flag"]"#,
        "key" => "gold",
        _ => "",
    }
}
