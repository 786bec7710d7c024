//! What the commands do. Everything here returns data, and prints nothing.

pub mod engine;
pub mod forecast;
pub mod scenarios;
pub mod simulate;
