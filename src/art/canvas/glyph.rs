//! The bitmap of one character.

use glam::IVec2;

/// The y coordinate of a glyph's first stored row.
const FIRST_ROW: i32 = -5;
const ROW_COUNT: usize = 16;

/// A 1-bit bitmap. Capitals occupy y = 0 to 6, accents are above, and descenders end at y = 8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Glyph {
    /// Width in font pixels, without spacing. It is 0 for an invisible formatting character.
    pub width: i32,
    /// One mask per row, in which bit x is the pixel in column x.
    rows: [u16; ROW_COUNT],
}

impl Glyph {
    /// Parses space-separated `rows` of `#` and `.`, starting at y = 0.
    pub(super) fn parse_rows(rows: &str) -> Self {
        let mut glyph = Self::default();
        for (mask, row) in glyph.rows[-FIRST_ROW as usize..].iter_mut().zip(rows.split(' ')) {
            *mask = row.bytes().rev().fold(0, |mask, symbol| mask << 1 | u16::from(symbol == b'#'));
            glyph.width = row.len() as i32;
        }
        glyph
    }

    /// Iterates over the set pixels, top row first.
    pub fn iter_pixels(self) -> impl Iterator<Item = IVec2> {
        (FIRST_ROW..).zip(self.rows).flat_map(|(y, mask)| {
            let column_count = (u16::BITS - mask.leading_zeros()) as i32;
            (0..column_count).filter(move |x| mask >> x & 1 == 1).map(move |x| IVec2::new(x, y))
        })
    }

    pub fn contains_pixel(&self, position: IVec2) -> bool {
        let mask = self.rows.get((position.y - FIRST_ROW) as usize);
        mask.and_then(|mask| mask.checked_shr(position.x as u32)).is_some_and(|mask| mask & 1 == 1)
    }

    /// Returns the y coordinates of the first and last rows with a set pixel, or those of a
    /// lower-case letter for a blank glyph.
    pub(super) fn get_vertical_bounds(&self) -> (i32, i32) {
        let mut rows = (FIRST_ROW..FIRST_ROW + ROW_COUNT as i32)
            .filter(|y| self.rows[(y - FIRST_ROW) as usize] != 0);
        rows.next().map_or((2, 6), |top| (top, rows.next_back().unwrap_or(top)))
    }

    /// Adds the pixels of `other`, moved by `offset`, whose x must not be negative.
    pub(super) fn overlay_glyph(&mut self, other: &Self, offset: IVec2) {
        for (index, mask) in (0..).zip(other.rows) {
            if let Some(row) = self.rows.get_mut((index + offset.y) as usize) {
                *row |= mask << offset.x;
            }
        }
    }

    /// Makes a full-height glyph one row shorter, keeping its baseline. The removed row is one
    /// that equals the row above it, if there is one.
    pub(super) fn remove_row(&mut self) {
        let get_index = |y: i32| (y - FIRST_ROW) as usize;
        let is_duplicate = |&index: &usize| self.rows[index] == self.rows[index - 1];
        let index = [5, 2, 4, 3, 6, 1].map(get_index).into_iter().find(is_duplicate);
        self.rows.copy_within(..index.unwrap_or(get_index(1)), 1);
    }

    /// Centres the pixels in a glyph of `width`, if that is wider.
    pub(super) fn widen_to(&mut self, width: i32) {
        if width > self.width {
            self.rows = self.rows.map(|mask| mask << ((width - self.width) / 2));
            self.width = width;
        }
    }
}
