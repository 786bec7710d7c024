//! Who makes the choices, what they may see, and the search that makes them well. Nothing here knows a rule.

mod bot;
mod exhaustive;
mod mishaps;
pub mod processes;
mod program;
mod search;
mod searcher;
mod seated;
mod shared;
pub mod stopwatch;
mod worlds;

pub use mishaps::Mishaps;
pub use seated::{Agents, Hint, run};
pub use shared::{Shared, refusal_to_search};
#[cfg(test)]
pub use worlds::{Fit, Worlds};
