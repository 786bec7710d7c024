//! What the commands do. Everything here returns data, and prints nothing.

pub mod catalogue;
pub mod changes;
pub mod check;
pub mod engine;
pub mod explain;
pub mod forecast;
pub mod generate;
pub mod lint;
pub mod scenarios;
pub mod simulate;
