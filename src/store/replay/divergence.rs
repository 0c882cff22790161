//! Describes where a simulation differs from its recording.

use std::fmt;

use super::Divergence;
use crate::sim::Tick;

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { tick, differences } = self;
        let detail = match differences {
            None => "there is no later snapshot to compare with".into(),
            Some((snapshot_tick, names)) if names.is_empty() => {
                format!(
                    "the state matches again at the next snapshot, {}",
                    format_tick(*snapshot_tick)
                )
            }
            Some((snapshot_tick, names)) => {
                format!(
                    "at the next snapshot, {}, these differ: {}",
                    format_tick(*snapshot_tick),
                    names.join(", ")
                )
            }
        };
        write!(f, "the simulation diverges from the recording at {}; {detail}", format_tick(*tick))
    }
}

/// Formats `tick` with its elapsed time, such as `tick 4500 (1:15)`.
pub fn format_tick(tick: Tick) -> String {
    format!("tick {} ({})", tick.0, tick.clock())
}
