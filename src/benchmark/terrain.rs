//! Random heights for the benchmark cases.

use glam::Vec2;
use xxhash_rust::xxh3::xxh3_64;

use super::build_square_map;
use crate::{content::limits, grid::Cell};

/// The cell of the field from which all of it is visible.
pub const TOWER: Cell = Cell::new(512, 512);
/// The legend symbols of the field. Each is 1/8 cell higher than the one before.
const FIELD_SYMBOLS: &[u8] = b"abcdefghijklmnopqrstuvwxy";

/// Returns a pseudo-random number below `limit` for the cell at `x` and `y`.
fn hash_cell(x: i32, y: i32, limit: usize) -> usize {
    (xxh3_64(&(x << 16 | y).to_le_bytes()) % limit as u64) as usize
}

/// Returns TOML areas that give each 2x2 block of a `side` by `side` map its own heights.
pub fn build_areas_text(side: i32) -> String {
    let corners = (0..side).step_by(2).flat_map(|y| (0..side).step_by(2).map(move |x| (x, y)));
    let build_area = |(x, y): (i32, i32)| {
        let last = [x, y].map(|first| (first + 1).min(side - 1));
        let (floor, ceiling) =
            (hash_cell(x, y, 5) as f32 / 8.0, 1.5 + hash_cell(x, y, 7) as f32 / 4.0);
        format!(
            "[[areas]]\nfrom = [{x}, {y}]\nto = {last:?}\nfloor_height = {floor}\nceiling_height = {ceiling}\n"
        )
    };
    corners.map(build_area).collect()
}

/// Returns the map and legend of a field of the maximum size under open sky. Each cell has a random
/// floor height from 0 to 3, except for the tower, which is 8 high.
pub fn build_field_text() -> String {
    let side = limits::MAP_SIDE as i32;
    let map = build_square_map(side, |x, y| match Cell::new(x, y) {
        _ if x.min(y) == 0 || x.max(y) == side - 1 => '1',
        Cell { x: 1, y: 1 } => '>',
        TOWER => 'z',
        _ => FIELD_SYMBOLS[hash_cell(x, y, FIELD_SYMBOLS.len())].into(),
    });
    let heights = (0..).map(|index| index as f32 / 8.0);
    let symbols = FIELD_SYMBOLS.iter().map(|&symbol| char::from(symbol));
    let legend: String = (symbols.zip(heights).chain([('z', 8.0)]))
        .map(|(symbol, height)| {
            format!("{symbol} = {{ floor_height = {height}, ceiling = 'sky' }}\n")
        })
        .collect();
    format!("{map}[legend]\n{legend}")
}

/// Returns camera position number `index` in the field.
pub fn get_field_position(index: usize) -> Vec2 {
    Vec2::splat(100.5 + 70.0 * index as f32)
}
