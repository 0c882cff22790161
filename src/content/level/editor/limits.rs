//! Limits on the memory and time that importing one map can take.

use crate::{
    content::limits::FILE_BYTES,
    diagnostic::{Budget, BudgetUnit},
};

/// Maximum distance of a tile from the origin, in cells.
pub const MAX_CELL_DISTANCE: i32 = 1_000_000;
/// Maximum number of XML tags or JSON objects in a map and the files that it refers to.
pub const MAX_ELEMENTS: u64 = 400_000;
/// Maximum depth of nested XML tags or JSON objects. They are read recursively.
pub const MAX_NESTING_DEPTH: usize = 40;
/// Maximum number of tiles in a map's tilesets.
pub const MAX_TILES: u64 = 65_536;
/// Size of one cell of a decompressed layer.
pub const BYTES_PER_TILE: u64 = 4;

/// The layer data of one map, at [`BYTES_PER_TILE`] per cell.
pub const LAYER_DATA_BUDGET: Budget = create_byte_budget("the map's layers, once decompressed,");

/// Creates a budget of `limit` items in one map, which diagnostics call `label`.
pub const fn create_count_budget(limit: u64, label: &'static str) -> Budget {
    Budget::new("the map's contents", limit, BudgetUnit::Items(label))
}

/// Creates a budget of [`FILE_BYTES`] for the data that diagnostics call `subject`.
pub const fn create_byte_budget(subject: &'static str) -> Budget {
    Budget::new(subject, FILE_BYTES, BudgetUnit::Bytes)
}
