//! Who makes the choices, what they may see, and the search that makes them well. Nothing here knows a rule.

mod allowance;
mod bot;
mod exhaustive;
mod mishaps;
mod node_keys;
pub mod processes;
mod program;
mod search;
mod searcher;
mod seated;
pub mod stopwatch;
mod tree;
mod worlds;

pub use mishaps::Mishaps;
pub use seated::{Agents, Hint, Shared, refusal_to_search, run};
#[cfg(test)]
pub use worlds::{Fit, Worlds};
