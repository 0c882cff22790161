//! Breadth-first search over cells, for pathfinding, sound propagation and reachability checks.

use super::{Cell, Grid};

const UNREACHED: u32 = u32::MAX;

/// An incremental breadth-first search that stores each cell's distance from an origin. The cost of
/// a restart is proportional to the previous search, not to the map size.
#[derive(Clone, Debug, Default)]
#[doc(alias = "BFS")]
pub struct Flood {
    distances: Grid<u32>,
    reached: Vec<Cell>,
    /// Number of cells in `reached` whose neighbours have been visited.
    expanded_count: usize,
}

impl Flood {
    /// Creates an empty search for a map of `width` by `height` cells.
    pub fn new(width: u32, height: u32) -> Self {
        Self { distances: Grid::filled(width, height, UNREACHED), ..Self::default() }
    }

    /// Clears the previous search and starts from `origin`.
    pub(crate) fn restart_from(&mut self, origin: Cell) {
        for cell in self.reached.drain(..) {
            self.distances[cell] = UNREACHED;
        }
        self.expanded_count = 0;
        self.reach(origin, 0);
    }

    /// Enqueues `cell` at `distance`, unless it has already been reached.
    #[doc(alias = "enqueue")]
    pub fn reach(&mut self, cell: Cell, distance: u32) {
        if let Some(slot @ &mut UNREACHED) = self.distances.get_mut(cell) {
            *slot = distance;
            self.reached.push(cell);
        }
    }

    /// Expands cells in order of distance until `should_stop` returns true or the queue is empty.
    /// `can_step(from, to)` is called for each unreached neighbour, including out-of-bounds ones.
    pub(crate) fn expand_until(
        &mut self,
        mut should_stop: impl FnMut(&Self) -> bool,
        mut can_step: impl FnMut(Cell, Cell) -> bool,
    ) {
        while let Some(&from) = self.reached.get(self.expanded_count)
            && !should_stop(self)
        {
            self.expanded_count += 1;
            for to in from.neighbours() {
                if self.steps(to).is_none() && can_step(from, to) {
                    self.reach(to, self.distances[from] + 1);
                }
            }
        }
    }

    /// Expands cells until the queue is empty.
    #[doc(alias = "expand_all")]
    pub fn spread(&mut self, can_step: impl FnMut(Cell, Cell) -> bool) {
        self.expand_until(|_| false, can_step);
    }

    /// Returns the distance of `cell` in steps, or `None` if it has not been reached.
    #[inline]
    #[doc(alias = "get_distance")]
    pub fn steps(&self, cell: Cell) -> Option<u32> {
        self.distances.get(cell).copied().filter(|&distance| distance != UNREACHED)
    }

    /// Returns the distance of the next cell to expand.
    pub(crate) fn get_frontier_distance(&self) -> Option<u32> {
        self.steps(*self.reached.get(self.expanded_count)?)
    }

    /// Returns the reached cells in visit order.
    pub fn reached(&self) -> &[Cell] {
        &self.reached
    }
}
