//! The tools' data as text, JSON, CSV, JUnit and HTML.

pub mod balance;
pub mod check;
pub mod diagnostic;
pub mod explanation;
pub mod picture;
pub mod replay;
pub mod starter;
pub mod story;

/// The `format` of every JSON object that a command prints.
pub const JSON_FORMAT: u32 = 1;
