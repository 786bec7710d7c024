//! Where the values of an input come from: a file, chance, or an outline. One walk over the fields drives all.

use std::ops::Range;

use super::domain::Domain;
use super::refusal::Refusal;
use crate::lang::diagnostics::{Diagnostic, Place};
use crate::lang::ir::{Bounds, Field, Fixed, Gap, Until, Value};
use crate::vm::runtime::Machine;

/// A field that is being read, with the position of its item.
pub type Step<'a> = (&'a Field, Option<usize>);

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
    pub path: &'a [Step<'a>],
    pub field: &'a Field,
    pub domain: &'a Domain,
    pub gap: Gap,
    pub joint: Joint,
}

/// A list whose length the input doesn't give beforehand.
pub struct OpenList<'a> {
    pub field: &'a Field,
    pub until: &'a Until,
    /// The gap before another item, and before the words that end the list.
    pub gaps: [Gap; 2],
    pub length: usize,
    /// What `plan_length` gave.
    pub planned: usize,
    pub is_games: bool,
    pub may_be_empty: bool,
}

impl OpenList<'_> {
    /// Several empty lines count as one, so a paragraph that follows one cannot be empty.
    pub fn must_have_an_item(&self) -> bool {
        *self.until == Until::EndOfParagraph && self.length == 0 && self.gaps[0] >= Gap::EmptyLine
    }
}

pub trait Feed {
    /// Which of a field's bounds apply.
    fn bounds(&self, field: &Field) -> Vec<Bounds>;
    /// Whether a field's `strict` condition applies.
    fn is_strict(&self) -> bool;
    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal>;
    /// Whether the optional field at the end of the path is there. It would start with this text.
    fn has_opening(&mut self, path: &[Step<'_>], fixed: &Fixed, gap: Gap) -> bool;
    fn fixed(&mut self, fixed: &Fixed, gap: Gap) -> Result<(), Refusal>;
    fn plan_length(&mut self, path: &[Step<'_>], field: &Field, allowed: Range<usize>, is_games: bool) -> usize;
    /// How many items this list gets beyond its length, for a caller that is going to choose among them.
    fn spare_items(&self, _: &Field) -> usize {
        0
    }
    /// If there is no further item, this takes the words that end the list.
    fn has_item(&mut self, list: &OpenList<'_>) -> Result<bool, Refusal>;
    /// A list that would have had a line is empty.
    fn empty_line(&mut self);
    /// `gap` is what the last field asks for after it.
    fn finish(&mut self, gap: Gap) -> Result<(), Refusal>;

    /// Where the last word ends.
    fn position(&self) -> usize;
    /// Whether a line ends before the next word.
    fn is_at_line_end(&self) -> bool;
    /// Goes back to `position` for another try, if that makes sense.
    fn retry(&mut self, position: usize, tries: u32) -> bool;
    /// Goes back to `position` to give the same values again, if there are games to play with them.
    fn rewind(&mut self, position: usize) -> bool;
    /// The words within a range.
    fn place(&self, range: Range<usize>) -> Option<Place>;
    /// Adds what may have led to a refusal.
    fn explain(&self, diagnostic: Diagnostic) -> Diagnostic;
}
