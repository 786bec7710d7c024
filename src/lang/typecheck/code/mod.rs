//! Expressions, steps and templates, in whichever stage they are met.

mod actions;
mod calls;
mod expressions;
mod fields;
mod functions;
pub mod inference;
mod names;
mod neighbours;
mod numerals;
mod parts;
mod queries;
pub mod rolls;
mod statements;
pub mod strings;
mod trying;
mod values;
