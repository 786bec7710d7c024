//! Expressions, steps and templates, in whichever stage they are met.

mod actions;
mod calls;
mod expressions;
mod fields;
mod functions;
mod names;
mod neighbours;
mod numerals;
mod parts;
mod queries;
mod statements;
pub mod strings;
mod trying;
mod values;
