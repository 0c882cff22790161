//! The items that most plugins use.
//!
//! No name here is also in Bevy's prelude, so a plugin can import both:
//!
//! ```
//! use bevy::prelude::*;
//! use raykeep::prelude::*;
//!
//! fn heal_player(mut healths: Query<&mut Health, With<Player>>) {
//!     healths.single_mut().lost = 0;
//! }
//!
//! let game = Game::new().with_plugin(|app: &mut App| {
//!     app.add_rules(Phase::Aftermath, heal_player);
//! });
//! ```

#[doc(no_inline)]
pub use crate::{
    Game,
    colour::Rgb,
    content::{
        Consequence, Part, TriggerAction, TriggerEvent,
        units::{Cells, Count, Degrees, Factor, Fraction, Points, Seconds, Speed, TICK_RATE},
    },
    grid::{Angle, Cell},
    hud::{HudSet, Overlay},
    session::AfterTick,
    sim::{
        Blast, Body, Command, Controls, Damage, Dead, Died, Effect, Fired, Health, Hurt, Id, Kind,
        Knock, Map, Message, Mover, Outcome, Phase, PickedUp, Player, Pose, Random, Senses, SimApp,
        Sound, SteppedOn, Tick, Used, in_order, spawn_actor,
    },
    view::{Compose, Film, Lens, Retouch},
};
