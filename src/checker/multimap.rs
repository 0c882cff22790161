//! Maps from dense indices to lists.

use std::ops::Index;

/// An immutable map in compressed sparse row form.
pub(super) struct Multimap<T> {
    /// The list of index `i` is `values[offsets[i]..offsets[i + 1]]`.
    offsets: Vec<u32>,
    values: Vec<T>,
}

impl<T> Multimap<T> {
    pub fn new() -> Self {
        Self { offsets: vec![0], values: Vec::new() }
    }

    /// Appends the list of the next index.
    pub fn push_list(&mut self, values: impl IntoIterator<Item = T>) {
        self.values.extend(values);
        self.offsets.push(self.values.len() as u32);
    }
}

impl Multimap<u32> {
    /// Groups `(index, value)` pairs by index, in their original order. Every index must be less
    /// than `index_count`.
    pub fn from_pairs(index_count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut offsets = vec![0; index_count + 1];
        pairs.clone().for_each(|(index, _)| offsets[index as usize + 1] += 1);
        (0..index_count).for_each(|index| offsets[index + 1] += offsets[index]);
        let (mut cursors, mut values) = (offsets.clone(), vec![0; offsets[index_count] as usize]);
        for (index, value) in pairs {
            values[cursors[index as usize] as usize] = value;
            cursors[index as usize] += 1;
        }
        Self { offsets, values }
    }
}

impl<T> Index<usize> for Multimap<T> {
    type Output = [T];

    fn index(&self, index: usize) -> &[T] {
        &self.values[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}

/// A first-in, first-out queue for each dense index, as linked lists in one allocation.
pub(super) struct QueueMap<T> {
    /// The first and last entry of each queue, as indices into `entries` plus one, or 0 if it is empty.
    ends: Vec<[u32; 2]>,
    /// Each value, with the next entry of its queue.
    entries: Vec<(T, u32)>,
}

impl<T: Copy> QueueMap<T> {
    pub fn new(index_count: usize) -> Self {
        Self { ends: vec![[0; 2]; index_count], entries: Vec::new() }
    }

    pub fn push_value(&mut self, index: usize, value: T) {
        self.entries.push((value, 0));
        let ([first, last], entry) = (&mut self.ends[index], self.entries.len() as u32);
        match std::mem::replace(last, entry) {
            0 => *first = entry,
            previous => self.entries[previous as usize - 1].1 = entry,
        }
    }

    /// Empties the queue of `index`, and iterates over its values.
    pub fn drain_queue(&mut self, index: usize) -> impl Iterator<Item = T> {
        let [mut next, _] = std::mem::take(&mut self.ends[index]);
        let entries = &self.entries;
        std::iter::from_fn(move || {
            let (value, successor) = entries[next.checked_sub(1)? as usize];
            next = successor;
            Some(value)
        })
    }
}
