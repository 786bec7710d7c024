//! A rules engine that plays board and hidden-role games written as TOML rule files.
//!
//! The product is the `houserules` command; [`main`] is that command. docs/architecture.md maps the code.

mod agents;
mod cli;
mod diagnostics;
mod flat;
mod formats;
#[cfg(fuzzing)]
pub mod fuzz;
#[cfg(all(test, not(fuzzing)))]
mod fuzz;
mod ir;
mod limits;
mod lower;
mod lsp;
mod native;
mod passes;
mod picture;
mod play;
#[cfg(test)]
mod properties;
mod report;
mod rulefile;
mod runtime;
mod secrecy;
mod solve;
mod syntax;
mod threads;
mod tools;
mod typecheck;

pub use cli::main;
