//! What the commands do. Everything here returns data, and prints nothing.

mod bot;
pub mod catalogue;
pub mod changes;
pub mod check;
pub mod engine;
pub mod explain;
pub mod forecast;
pub mod generate;
pub mod lint;
mod menu;
mod outsiders;
pub mod saved;
pub mod scenarios;
mod script;
pub mod simulate;
pub mod sitting;
pub mod solve;
mod stopwatch;
pub mod tune;
