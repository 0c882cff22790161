//! Per-band lists of the items that overlap each band.

use std::range::Range;

use crate::raycast::{Projection, band::ROWS};

pub struct BandBins<T> {
    bins: Vec<Vec<T>>,
    /// The first row of the top band. It is at or above the top of the view.
    origin_row: i32,
}

impl<T> Default for BandBins<T> {
    fn default() -> Self {
        Self { bins: Vec::new(), origin_row: 0 }
    }
}

impl<T> BandBins<T> {
    /// Provides an empty bin for each band of `projection`.
    pub fn reset_bins(&mut self, projection: &Projection) {
        self.origin_row = (projection.get_split_row() % ROWS) as i32 - ROWS as i32;
        let bin_count = self.bins.len().max(projection.size.y as usize / ROWS + 3);
        self.bins.iter_mut().for_each(Vec::clear);
        self.bins.resize_with(bin_count, Vec::new);
    }

    /// Returns the bins of the bands that overlap `rows`, which must be on screen and not empty.
    #[inline(always)]
    pub fn get_bins_mut(&mut self, rows: Range<i32>) -> &mut [Vec<T>] {
        let indices = self.get_bin_index(rows.start)..self.get_bin_index(rows.end - 1) + 1;
        &mut self.bins[indices]
    }

    /// Returns the items of the band at `first_row`.
    #[inline(always)]
    pub fn get_bin(&self, first_row: i32) -> &[T] {
        &self.bins[self.get_bin_index(first_row)]
    }

    #[inline(always)]
    fn get_bin_index(&self, row: i32) -> usize {
        (row - self.origin_row) as usize / ROWS
    }
}
