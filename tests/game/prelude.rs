//! Fails to compile if a name is in both preludes, which would make it ambiguous in a plugin.
#![deny(ambiguous_glob_reexports)]

pub use bevy::prelude::*;
pub use raykeep::prelude::*;
