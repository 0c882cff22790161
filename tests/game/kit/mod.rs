//! Tests of the subcommands for designers: diagnostics, limits, maps, output and starter packs.

mod archives;
mod check;
mod diagnostics;
mod docs;
mod drop_cycles;
pub mod limits;
mod map;
mod memory;
mod output;
mod pack_findings;
mod packs;
mod paths;
mod play;
mod publish;
mod story;
mod text;
