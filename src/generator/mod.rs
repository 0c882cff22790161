//! Seeded level generation: Tomb mazes, and keeps with rooms, locks and secrets.
//!
//! The same seed and size produce the same level on every machine. The output is a regular
//! [`Draft`].

mod enemies;
mod keep;
mod map_builder;
mod rect;
mod rng;
mod terrain;
#[cfg(test)]
mod tests;
mod tomb;

use std::fmt;

use glam::UVec2;

use crate::content::{Draft, limits::MAP_SIDE};

/// The level generation algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    /// A maze whose difficulty increases with its size.
    #[default]
    Tomb,
    /// Rooms, corridors, loops, locks and secrets in one of four themes.
    Keep,
}

impl Style {
    /// Returns the default map size in cells.
    pub fn get_default_size(self) -> UVec2 {
        UVec2::splat(match self {
            Self::Tomb => tomb::MIN_SIDE,
            Self::Keep => keep::DEFAULT_SIDE,
        })
    }

    /// Returns an error if `size` is outside the range that this style supports.
    pub fn validate_size(self, size: UVec2) -> Result<(), InvalidSizeError> {
        let is_valid = size.min_element() >= self.get_min_side() && size.max_element() <= MAP_SIDE;
        if is_valid { Ok(()) } else { Err(InvalidSizeError(self)) }
    }

    /// Returns the minimum width and height in cells.
    pub fn get_min_side(self) -> u32 {
        match self {
            Self::Tomb => tomb::MIN_SIDE,
            Self::Keep => keep::MIN_SIDE,
        }
    }
}

impl fmt::Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Tomb => "tomb",
            Self::Keep => "keep",
        })
    }
}

/// The requested map size is outside the range that the style supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} size must be {min}x{min} to {MAP_SIDE}x{MAP_SIDE} cells", min = .0.get_min_side())]
pub struct InvalidSizeError(Style);

/// Generates a completable level of exactly `size` cells.
pub fn generate_level(style: Style, seed: u64, size: UVec2) -> Result<Draft, InvalidSizeError> {
    style.validate_size(size)?;
    Ok(match style {
        Style::Tomb => tomb::generate_maze(
            seed,
            tomb::get_depth_for_size(size),
            size,
            tomb::MazeEnds::StartAndExit,
        ),
        Style::Keep => keep::generate_draft(seed, size),
    })
}

/// Generates the level of the endless Tomb at `depth`, which starts at 1.
pub fn generate_tomb_level(seed: u64, depth: u32) -> Draft {
    tomb::generate_depth(seed, depth.max(1))
}
