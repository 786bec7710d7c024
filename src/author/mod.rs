//! What helps with writing a rule file: lint, explain, scenarios, and a first file.

pub mod blame;
pub mod catalogue;
pub mod changes;
pub mod explain;
pub mod lint;
pub mod mutants;
mod outranking;
pub mod scenarios;
mod script;
pub mod starter;
