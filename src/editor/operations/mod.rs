//! The operations that the tools apply, as methods of [`Edit`](super::document::Edit).
//!
//! An operation that reaches beyond the map grows it. Growth to the north or west moves every cell,
//! and the coordinates that an operation returns are those after the move.

mod actors;
mod cells;
mod links;
mod planes;
mod regions;
mod resize;
mod shapes;
mod transform;

pub use actors::get_position;
pub use links::{Selection, list_trigger_tags};
pub use planes::{Plane, PlaneValue};
pub use regions::Clip;
pub use shapes::find_fill_region;
