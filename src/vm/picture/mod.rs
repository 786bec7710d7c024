//! What a board looks like and what stands on it, as plain data. The text drawing and both pages are made from this.

mod film;
mod layout;
mod places;
mod snapshot;

pub use film::{Beat, Difference, Frame, Reel};
pub use layout::{Jumps, Layout, Path, Shape};
pub use places::{honeycomb, round_the_edge, spread, winding};
pub use snapshot::{Field, Fields, Mark, Snapshot, Standing, Token};
