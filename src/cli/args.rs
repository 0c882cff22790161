//! Parsers and validators for arguments shared by several subcommands.

use clap::error::ErrorKind;
use glam::{UVec2, Vec2};

use crate::{
    content::{Level, limits},
    grid::{Cell, Pitch, Tile},
};

/// Parses `WxH`. Each dimension must be between 1 and the corresponding element of `max_size`.
pub(super) fn parse_size(text: &str, max_size: [u32; 2]) -> Result<UVec2, String> {
    let parse_dimension = |field: &str| field.trim().parse::<u64>().ok();
    let (width, height) = (text.split_once(['x', 'X', '×']))
        .and_then(|(width, height)| Some((parse_dimension(width)?, parse_dimension(height)?)))
        .ok_or("expected WIDTHxHEIGHT, such as 480x300")?;
    if (1..=max_size[0].into()).contains(&width) && (1..=max_size[1].into()).contains(&height) {
        Ok(UVec2::new(width as u32, height as u32))
    } else {
        Err(format!("size out of range: expected 1x1 to {}x{}", max_size[0], max_size[1]))
    }
}

/// Parses a view size in the form `WxH`.
pub(super) fn parse_view_size(text: &str) -> Result<UVec2, String> {
    parse_size(text, limits::VIEW)
}

/// Parses a finite number, rejecting `nan` and `inf`.
pub(super) fn parse_finite_number(text: &str) -> Result<f32, String> {
    let value = text.trim().parse().ok().filter(|value: &f32| value.is_finite());
    value.ok_or_else(|| format!("`{text}` is not a number"))
}

/// Parses a pitch in degrees, positive upwards.
pub(super) fn parse_pitch(text: &str) -> Result<Pitch, String> {
    const MAX_DEGREES: f32 = 80.0;
    match parse_finite_number(text)? {
        degrees if degrees.abs() <= MAX_DEGREES => Ok(Pitch::from_degrees(degrees)),
        degrees => {
            Err(format!("pitch {degrees} is outside -{MAX_DEGREES} to {MAX_DEGREES} degrees"))
        }
    }
}

/// Returns an error if `position` is inside a wall or outside the map.
pub(super) fn validate_camera_position(level: &Level, position: Vec2) -> Result<(), String> {
    match level.terrain.tile(Cell::at(position)) {
        Tile::Wall | Tile::Block(_) => {
            Err(format!("position {},{} is in a wall or outside the map", position.x, position.y))
        }
        _ => Ok(()),
    }
}

/// Parses a point in the form `X,Y`.
pub(super) fn parse_point(text: &str) -> Result<Vec2, String> {
    let (x, y) = text.split_once(',').ok_or("expected X,Y, such as 2.5,3.5")?;
    Ok(Vec2::new(parse_finite_number(x)?, parse_finite_number(y)?))
}

/// Prints `message` and exits with clap's usage status. Used for invalid combinations of arguments.
pub(super) fn exit_with_usage_error(message: impl std::fmt::Display) -> ! {
    clap::Error::raw(ErrorKind::ValueValidation, format!("{message}\n")).exit()
}
