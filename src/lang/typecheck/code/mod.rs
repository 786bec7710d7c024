//! Expressions, steps and templates, in whichever stage they are met.

mod actions;
mod calls;
mod expressions;
mod fields;
mod functions;
mod names;
mod numerals;
mod parts;
mod queries;
mod statements;
pub mod strings;
mod values;
