//! What the commands do. Everything here returns data, and prints nothing.

pub mod check;
pub mod engine;
pub mod forecast;
pub mod generate;
pub mod scenarios;
pub mod simulate;
