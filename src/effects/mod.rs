//! The effect table: the IR compiled to closures, and sorted by event, role, camp and tile.

mod action;
mod assignment;
mod calc;
mod ending;
mod event;
mod inline;
mod moves;
mod operand;
mod query;
mod routes;
mod rule;
mod show;
mod story;
mod table;
mod walk;

pub use event::{Event, Watch};
pub use moves::{Hop, LONGEST_WALK, Move, Moves, Stop};
pub use table::{EffectTable, Options};
pub use walk::walk;
