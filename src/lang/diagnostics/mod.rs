//! Sources, places in them, and messages about those places.

mod diagnostic;
pub mod json;
mod packed;
mod problem;
mod source;
mod wording;

pub use diagnostic::{Diagnostic, Diagnostics, Hint, Place, Severity};
pub use packed::Packed;
pub use problem::{Problem, Suggestion};
pub use source::{Source, Sources, Span};
pub use wording::{candidates, closest, one_of, plural, printable, shorten, special_space};
