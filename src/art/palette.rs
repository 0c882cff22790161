//! Named colour ramps used by all procedural art.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{colour::Rgb, diagnostic::Fault};

/// Colour ramps keyed by name, deserialised from `palette.toml`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Palette(BTreeMap<String, Ramp>);

impl Palette {
    /// Returns the ramp called `name`, or an error if it is not defined.
    pub fn get_ramp(&self, name: &str) -> Result<&Ramp, Fault> {
        self.0.get(name).ok_or_else(|| Fault::from_unknown_name("ramp", name, self.0.keys()))
    }
}

/// A gradient of evenly spaced colours, from shadow to highlight.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<Rgb>")]
pub struct Ramp(Vec<Rgb>);

impl Ramp {
    const MAX_COLOURS: usize = 32;

    /// Returns the interpolated colour at `brightness`: 0 is shadow, 0.5 mid-tone and 1 highlight.
    pub fn sample_colour(&self, brightness: f32) -> Rgb {
        let last_index = self.0.len() - 1;
        let position = brightness.clamp(0.0, 1.0) * last_index as f32;
        let lower_index = (position as usize).min(last_index - 1);
        self.0[lower_index].mix(self.0[lower_index + 1], position - lower_index as f32)
    }
}

impl TryFrom<Vec<Rgb>> for Ramp {
    type Error = String;

    fn try_from(colours: Vec<Rgb>) -> Result<Self, String> {
        match colours.len() {
            2..=Self::MAX_COLOURS => Ok(Self(colours)),
            count => {
                Err(format!("expected 2 to {} ramp colours, found {count}", Self::MAX_COLOURS))
            }
        }
    }
}
