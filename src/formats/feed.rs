//! Where the values of an input come from: a file, or chance. One walk over the fields drives both.

use std::ops::Range;

use super::domain::Domain;
use super::refusal::Refusal;
use crate::diagnostics::{Diagnostic, Place};
use crate::ir::{Bounds, Field, Until, Value};
use crate::runtime::Machine;

/// What stands before a word in the exact layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Nothing,
    Space,
    Line,
    StartOfFile,
}

/// How a value ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    /// At a space.
    Apart,
    /// The next item of its list may follow at once, so a number has one digit.
    InList,
    /// The next field of its record may follow at once.
    InRecord,
}

pub struct Wanted<'a> {
    pub field: &'a Field,
    pub domain: &'a Domain,
    pub gap: Gap,
    pub joint: Joint,
}

/// A list whose length the input doesn't give beforehand.
pub struct OpenList<'a> {
    pub until: &'a Until,
    /// The gap before another item, and before the words that end the list.
    pub gaps: [Gap; 2],
    pub length: usize,
    /// What `plan_length` gave.
    pub planned: usize,
    pub is_games: bool,
    pub may_be_empty: bool,
}

pub trait Feed {
    /// Which of a field's bounds apply.
    fn bounds(&self, field: &Field) -> Vec<Bounds>;
    /// Whether a field's `strict` condition applies.
    fn is_strict(&self) -> bool;
    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal>;
    /// Takes fixed text, and returns whether it was there.
    fn prefix(&mut self, text: &str, optional: bool, gap: Gap) -> Result<bool, Refusal>;
    fn plan_length(&mut self, field: &Field, allowed: Range<usize>, is_games: bool) -> usize;
    /// If there is no further item, this takes the words that end the list.
    fn has_item(&mut self, list: &OpenList<'_>) -> Result<bool, Refusal>;
    /// A list that would have had a line is empty.
    fn empty_line(&mut self);
    fn finish(&mut self) -> Result<(), Refusal>;

    /// Where the last word ends.
    fn position(&self) -> usize;
    /// Whether a line ends before the next word.
    fn is_at_line_end(&self) -> bool;
    /// Goes back to `position` for another try, if that makes sense.
    fn retry(&mut self, position: usize, tries: u32) -> bool;
    /// The words within a range.
    fn place(&self, range: Range<usize>) -> Option<Place>;
    /// Adds what may have led to a refusal.
    fn explain(&self, diagnostic: Diagnostic) -> Diagnostic;
}
