//! Sources, places in them, and messages about those places.

mod diagnostic;
mod problem;
mod source;
mod wording;

pub use diagnostic::{Diagnostic, Diagnostics, Hint, Place, Severity};
pub use problem::{Problem, Suggestion};
pub use source::{Source, Sources, Span};
pub use wording::{candidates, closest, one_of, plural, printable, shorten};
