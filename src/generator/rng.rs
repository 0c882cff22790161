//! The generator's random number source. It uses only integers, so results are identical on every
//! machine.

use std::ops::RangeInclusive;

use rand::{RngExt, seq::SliceRandom};
use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};

pub(super) struct GeneratorRng(ChaCha8Rng);

impl GeneratorRng {
    /// Creates a generator. Each `stream` of a `seed` is an independent sequence.
    pub fn new(seed: u64, stream: u32) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream.into());
        Self(rng)
    }

    pub fn sample_range(&mut self, range: RangeInclusive<i32>) -> i32 {
        self.0.random_range(range)
    }

    pub fn sample_chance(&mut self, percent: i32) -> bool {
        self.sample_range(0..=99) < percent
    }

    /// Returns a random element of `choices`, or `None` if it is empty.
    pub fn choose_from_slice<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.sample_range(0..=(choices.len() as i32 - 1).max(0)) as usize)
    }

    pub fn choose_from_array<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.sample_range(0..=N as i32 - 1) as usize]
    }

    pub fn collect_shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        items.shuffle(&mut self.0);
        items
    }
}
