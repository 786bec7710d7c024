//! `[input]`, read and invented, and `[output]`, written.

mod domain;
mod feed;
mod fields;
mod inventor;
mod output;
mod reader;
mod refusal;

pub use domain::{Domain, lengths, spell};
pub use fields::{GameStart, read_games};
pub use inventor::invent;
pub use output::write_output;
pub use reader::Reader;
