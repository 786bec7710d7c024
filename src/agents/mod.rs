//! Who makes the choices, what they may see, and the search that makes them well. Nothing here knows a rule.

mod allowance;
mod lineup;
mod mishaps;
mod picture;
mod position;
mod search;
mod sight;
mod spec;
mod tree;
mod view;

pub use lineup::Lineup;
pub use mishaps::Mishaps;
pub use search::Search;
pub use spec::{Spec, Way, split_at_commas};
pub use view::{View, names_give_secrets_away};
