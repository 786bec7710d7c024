//! The rule language: from the text of rule files to a checked game, and what can be told of that without playing it.

pub mod diagnostics;
pub mod ir;
pub mod rulefile;
pub mod secrecy;
pub mod syntax;
pub mod typecheck;
