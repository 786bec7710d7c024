//! Writes an input in the exact layout, with the values that an author supplies.

use std::ops::Range;

use super::feed::{Feed, OpenList, Step, Wanted};
use super::refusal::Refusal;
use crate::lang::diagnostics::{Diagnostic, Place};
use crate::lang::ir::{Bounds, Field, Fixed, Gap, Mark, Until, Value};
use crate::vm::runtime::Machine;

pub const MOST_BYTES: usize = 16 << 20;

/// Decides all that the format leaves open.
pub trait Author {
    fn bounds(&self, field: &Field) -> Vec<Bounds>;
    fn is_strict(&self) -> bool;
    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal>;
    fn has_optional(&mut self, path: &[Step<'_>]) -> bool;
    fn length(&mut self, path: &[Step<'_>], field: &Field, allowed: Range<usize>, is_games: bool) -> usize;
    fn spare_items(&self, _: &Field) -> usize {
        0
    }
    /// For a `{}` in a closing line.
    fn any_number(&mut self) -> u64;
    /// Whether to go back for another try.
    fn retry(&mut self, tries: u32) -> bool;
    /// The input is now this long.
    fn note_length(&mut self, _bytes: usize) {}
}

pub struct Writer<A> {
    pub text: String,
    author: A,
    /// A position, and the word that would be taken for the end of a list there.
    closing: Option<(usize, String)>,
    is_too_large: bool,
}

impl<A: Author> Writer<A> {
    pub fn new(author: A) -> Self {
        Self { text: String::new(), author, closing: None, is_too_large: false }
    }

    fn write(&mut self, gap: Gap, word: &str) -> Result<(), Refusal> {
        self.text.push_str(match gap {
            Gap::Space => " ",
            Gap::Line => "\n",
            Gap::EmptyLine => "\n\n",
            Gap::Nothing | Gap::StartOfFile => "",
        });
        self.text.push_str(word);
        self.author.note_length(self.text.len());
        if self.text.len() > MOST_BYTES {
            self.is_too_large = true;
            return Err(Refusal::Because(0..0, format!("the input would be larger than {} MiB", MOST_BYTES >> 20)));
        }
        Ok(())
    }
}

impl<A: Author> Feed for Writer<A> {
    fn bounds(&self, field: &Field) -> Vec<Bounds> {
        self.author.bounds(field)
    }

    fn is_strict(&self) -> bool {
        self.author.is_strict()
    }

    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal> {
        let value = self.author.value(m, wanted)?;
        if !wanted.domain.allows(m, value) {
            let message = format!("no value was found within all bounds of `{}`", wanted.field.name);
            return Err(Refusal::Because(0..0, message));
        }
        let word = wanted.domain.spell(m, value);
        if self.closing.as_ref().is_some_and(|(position, closing)| *position == self.text.len() && *closing == word) {
            return Err(Refusal::Because(0..0, format!("`{word}` would be read as the end of the list")));
        }
        self.write(wanted.gap, &word).map(|()| value)
    }

    fn has_opening(&mut self, path: &[Step<'_>], _: &Fixed, _: Gap) -> bool {
        self.author.has_optional(path)
    }

    fn fixed(&mut self, fixed: &Fixed, mut pending: Gap) -> Result<(), Refusal> {
        for (gap, mark) in &fixed.marks {
            let word = match mark {
                Mark::Text(text) | Mark::Word(text) => text.clone(),
                Mark::AnyWord => self.author.any_number().to_string(),
            };
            self.write(std::mem::take(&mut pending).max(*gap), &word)?;
        }
        Ok(())
    }

    fn plan_length(&mut self, path: &[Step<'_>], field: &Field, allowed: Range<usize>, is_games: bool) -> usize {
        self.author.length(path, field, allowed, is_games)
    }

    fn spare_items(&self, field: &Field) -> usize {
        self.author.spare_items(field)
    }

    fn has_item(&mut self, list: &OpenList<'_>) -> Result<bool, Refusal> {
        let has_item = list.length < list.planned.max(usize::from(list.must_have_an_item()));
        match list.until {
            Until::Words(_) | Until::Fixed(_) if has_item => {
                let fixed_part = list.until.closing().unwrap_or_default().trim_end_matches(" {}").to_owned();
                self.closing = Some((self.text.len(), fixed_part));
            }
            Until::Words(words) => self.write(list.gaps[1], &words.join(" "))?,
            Until::Fixed(fixed) => self.fixed(fixed, list.gaps[1])?,
            _ => {}
        }
        Ok(has_item)
    }

    fn empty_line(&mut self) {
        self.text.push('\n');
        self.author.note_length(self.text.len());
    }

    fn finish(&mut self, _: Gap) -> Result<(), Refusal> {
        self.write(Gap::Line, "")
    }

    fn position(&self) -> usize {
        self.text.len()
    }

    fn is_at_line_end(&self) -> bool {
        false
    }

    fn retry(&mut self, position: usize, tries: u32) -> bool {
        self.text.truncate(position);
        self.author.note_length(position);
        self.author.retry(tries) && !self.is_too_large
    }

    fn rewind(&mut self, _: usize) -> bool {
        false
    }

    fn place(&self, _: Range<usize>) -> Option<Place> {
        None
    }

    fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic
    }
}
