//! Who makes the choices, what they may see, and the search that makes them well. Nothing here knows a rule.

mod allowance;
mod bot;
mod mishaps;
pub mod processes;
mod search;
pub mod seated;
pub mod sight;
pub mod stopwatch;
mod tree;

pub use mishaps::Mishaps;
pub use search::Search;
