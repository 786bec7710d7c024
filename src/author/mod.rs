//! What helps with writing a rule file: lint, explain, scenarios, and a first file.

pub mod catalogue;
pub mod changes;
pub mod explain;
pub mod explanation;
pub mod lint;
pub mod mutants;
pub mod scenarios;
mod script;
pub mod starter;
