//! Searches for the values of parameters that best meet some goals.

mod goal;
mod model;
mod range;
mod search;

pub use goal::{Goal, Goals, MetricValue};
pub use range::Vary;
pub use search::{Point, Score, Trials, search};
