//! The state of a game in play, and the primitive operations on it. Nothing here knows a rule.

mod board;
mod chance;
mod dice;
mod fault;
mod lists;
mod machine;
mod snapshot;
mod trace;

pub use board::Route;
pub use chance::{Chance, Stream};
pub use fault::{Fault, Halt};
pub use machine::Machine;
pub use snapshot::Snapshot;
pub use trace::{Change, Trace};
