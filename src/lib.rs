//! A rules engine that plays board and hidden-role games written as TOML rule files.
//!
//! The product is the `houserules` command; [`main`] is that command. docs/architecture.md maps the code.

mod cli;
mod diagnostics;
mod effects;
mod formats;
mod ir;
mod limits;
mod play;
mod report;
mod rulefile;
mod runtime;
mod syntax;
mod tools;
mod typecheck;

pub use cli::main;
