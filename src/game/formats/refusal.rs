//! Why an input is not accepted.

use std::ops::Range;

use crate::lang::diagnostics::Diagnostic;
use crate::vm::runtime::Fault;

#[derive(Debug)]
pub enum Refusal {
    /// The input is over, at this offset.
    Ended(usize),
    /// The list's closing words never came.
    Unclosed(usize),
    /// These characters are no value of the field.
    Unfit(Range<usize>),
    /// This fixed text should be where these characters are.
    Lacks(Range<usize>, String),
    /// Something else is wrong with these characters.
    Because(Range<usize>, String),
    /// A fault in the rule file's own expressions.
    Fault(Box<Fault>),
    /// One of the above, worded for its field.
    Worded(Box<Diagnostic>),
}

impl From<Box<Fault>> for Refusal {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Worded(diagnostic.into())
    }
}
