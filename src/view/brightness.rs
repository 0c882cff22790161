//! The brightness setting: a tone curve that is applied to the finished frame.

use bevy::prelude::*;

use super::Film;
use crate::store::Settings;

/// Applies the curve `x + brightness * x * (1 - x)` to each channel. It leaves black, white and so
/// the alpha channel unchanged. At the default brightness the frame is not read.
pub(super) fn apply_brightness(mut film: ResMut<Film>, settings: Res<Settings>) {
    let gain = (*settings.brightness * 128.0) as i16;
    if gain == 0 {
        return;
    }
    // 16-bit arithmetic vectorises, unlike a lookup table.
    for channel in bytemuck::cast_slice_mut::<u32, u8>(film.pixels_mut()) {
        let value = u16::from(*channel);
        let parabola = ((value * (255 - value) + 128) >> 8) as i16;
        *channel = (value as i16 + ((parabola * gain) >> 7)) as u8;
    }
}
