//! `[input]`, read, invented and rewritten, and `[output]`, written.

mod composer;
mod distinct;
mod domain;
mod feed;
mod inventor;
mod names;
mod outline;
mod output;
mod reader;
mod refusal;
mod rewriter;
mod scanner;
mod values;
mod walk;
mod writer;

pub use composer::{Style, compose};
pub use distinct::Seen;
pub use domain::{Domain, lengths, spell};
pub use inventor::invent;
pub use outline::{Datum, Outline};
pub use output::{write_lines, write_output};
pub use reader::Reader;
pub use rewriter::{outline_of, rewrite};
pub use walk::{GameStart, read_games};
