//! A rules engine that plays board and hidden-role games written as TOML rule files.
//!
//! The product is the `houserules` command; [`main`] is that command. docs/architecture.md maps the code.

mod agents;
mod author;
mod cli;
mod draw;
mod editor;
mod game;
mod judge;
mod lang;
mod limits;
mod solve;
mod study;
#[cfg(any(test, fuzzing))]
mod testing;
mod threads;
mod vm;

pub use cli::main;
#[cfg(fuzzing)]
pub use testing::fuzz;

/// The `format` of every JSON object that a command prints.
const JSON_FORMAT: u32 = 1;
