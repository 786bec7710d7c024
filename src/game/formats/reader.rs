//! Takes an input's values from its text.
//!
//! Any white space separates words, and letter case doesn't matter. `strict` allows only the exact layout.

use std::ops::Range;
use std::sync::Arc;

use super::feed::{Feed, Joint, OpenList, Step, Wanted};
use super::refusal::Refusal;
use super::scanner::{Scanner, is_blank};
use crate::lang::diagnostics::{Diagnostic, Place, Source, shorten};
use crate::lang::ir::{Bounds, Field, Fixed, Gap, ItemForm, Layout, Until, Value};
use crate::vm::runtime::Machine;

pub struct Reader<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
    scanner: Scanner<'a>,
    at: usize,
    /// Where the last fixed text of a `line` ends.
    after_fixed: Option<usize>,
    /// Empty lines that may come next, for lists without items.
    empty_lines: usize,
    /// The first line that ends too early, and the first word that should have begun a line.
    short_line: Option<usize>,
    long_line: Option<usize>,
    /// The first empty line that was taken for a list without items.
    empty_list: Option<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Arc<Source>, layout: Layout, strict: bool) -> Self {
        Self {
            source,
            text: &source.text,
            scanner: Scanner { text: &source.text, layout, strict },
            at: 0,
            after_fixed: None,
            empty_lines: 0,
            short_line: None,
            long_line: None,
            empty_list: None,
        }
    }

    fn next_start(&self) -> usize {
        self.scanner.start_from(self.at)
    }

    fn follows_fixed_text(&self) -> bool {
        self.after_fixed == Some(self.at)
    }

    /// Moves to the start of the next word, which must exist.
    fn cross(&mut self, gap: Gap, may_touch: bool) -> Result<(), Refusal> {
        let start = self.next_start();
        if start == self.text.len() {
            return Err(Refusal::Ended(self.at));
        }
        let blanks = &self.text[self.at..start];
        if self.scanner.strict {
            self.check_exact(blanks, gap)?;
        } else if blanks.is_empty() && matches!(gap, Gap::Space | Gap::Line | Gap::EmptyLine) && !may_touch {
            let word = self.scanner.word_from(start);
            return Err(Refusal::Because(
                word.clone(),
                format!("`{}` is one too many here", shorten(&self.text[word])),
            ));
        } else if self.scanner.layout == Layout::Lines {
            match (gap, blanks.contains('\n')) {
                (Gap::Line | Gap::EmptyLine, false) => self.long_line = self.long_line.or(Some(start)),
                (Gap::Space, true) => self.short_line = self.short_line.or(Some(self.at)),
                _ => {}
            }
        }
        (self.at, self.empty_lines) = (start, 0);
        Ok(())
    }

    fn check_exact(&self, blanks: &str, gap: Gap) -> Result<(), Refusal> {
        let breaks = line_breaks(gap).max(1);
        let is_line_end =
            (breaks..=breaks + self.empty_lines).contains(&blanks.len()) && blanks.bytes().all(|byte| byte == b'\n');
        let (fits, wanted) = match gap {
            Gap::Nothing => (blanks.is_empty(), "no space"),
            Gap::StartOfFile => {
                (blanks.is_empty() || (is_line_end && blanks.len() <= self.empty_lines), "no space or empty line")
            }
            Gap::EmptyLine => (is_line_end, "one empty line"),
            _ if self.scanner.layout == Layout::Free => (blanks == " " || is_line_end, "one space or one line break"),
            Gap::Space => (blanks == " ", "one space"),
            Gap::Line => (is_line_end, "one line break"),
        };
        if fits {
            Ok(())
        } else {
            Err(Refusal::Because(self.at..self.at, format!("the exact layout has {wanted} here")))
        }
    }

    /// Whether the line is over, though the next value belongs on it and could not be told from another line's.
    fn lacks_value(&self, wanted: &Wanted<'_>) -> bool {
        let is_tied = wanted.field.look.line.is_some()
            && wanted.joint != Joint::InList
            && (wanted.gap == Gap::Nothing || matches!(wanted.field.shape, ItemForm::RestOfLine));
        (wanted.gap == Gap::Nothing && wanted.joint == Joint::InRecord && self.is_at_line_end())
            || ((is_tied || self.follows_fixed_text()) && self.scanner.breaks_early(self.at, wanted.gap))
    }

    /// Whether there is an empty line ahead that no list has taken yet.
    fn sees_empty_line(&self, gap: Gap) -> bool {
        self.scanner.breaks_after(self.at) > self.empty_lines + line_breaks(gap)
    }

    fn take_word(&mut self, gap: Gap) -> Result<(), Refusal> {
        self.cross(gap, false)?;
        self.at = self.scanner.word_from(self.at).end;
        Ok(())
    }

    /// Takes the text that closes the list, if it comes next.
    fn takes_closing(&mut self, list: &OpenList<'_>) -> Result<bool, Refusal> {
        // It may be the last letter of the list's word.
        let touches = list.length > 0 && list.field.joined && self.next_start() == self.at;
        let gap = if touches { Gap::Nothing } else { list.gaps[1] };
        match list.until {
            Until::Words(words) if self.scanner.sees_words(self.at, words) => {
                (0..words.len()).try_for_each(|index| self.take_word(if index == 0 { gap } else { Gap::Space }))?;
            }
            Until::Fixed(closing)
                if self.scanner.sees_closing(closing, self.at, &list.field.look.after_field.stops) =>
            {
                self.cross(gap, true)?;
                self.fixed(closing, Gap::Nothing)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn line_breaks(gap: Gap) -> usize {
    match gap {
        Gap::Line => 1,
        Gap::EmptyLine => 2,
        _ => 0,
    }
}

impl Feed for Reader<'_> {
    fn bounds(&self, field: &Field) -> Vec<Bounds> {
        field.read_bounds(self.scanner.strict)
    }

    fn is_strict(&self) -> bool {
        self.scanner.strict
    }

    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal> {
        if self.lacks_value(wanted) {
            return Err(Refusal::Unfit(self.at..self.at));
        }
        let may_touch = self.follows_fixed_text() && wanted.gap == Gap::Space && !self.scanner.is_inside_run(self.at);
        self.cross(wanted.gap, may_touch || wanted.joint == Joint::InList)?;
        let (value, length) = self.scanner.value(m, self.at, wanted)?;
        self.at += length;
        Ok(value)
    }

    fn has_opening(&mut self, _: &[Step<'_>], fixed: &Fixed, gap: Gap) -> bool {
        self.scanner.sees(fixed, self.at, if fixed.is_a_prefix() { Gap::Line } else { gap })
    }

    fn fixed(&mut self, fixed: &Fixed, mut pending: Gap) -> Result<(), Refusal> {
        if fixed.is_a_prefix() {
            return match self.scanner.word_from(self.at) {
                _ if self.scanner.end_of(fixed, self.at).is_some() => self.take_word(pending),
                word if word.is_empty() => Err(Refusal::Ended(self.at)),
                word => Err(Refusal::Lacks(word, fixed.quote(0))),
            };
        }
        for index in 0..fixed.marks.len() {
            let gap = std::mem::take(&mut pending).max(fixed.gap_at(index));
            let is_over = self.next_start() == self.text.len();
            if is_over && gap >= Gap::Line && self.at == 0 {
                return Err(Refusal::Ended(0));
            } else if is_over && gap >= Gap::Line {
                return Err(Refusal::Because(
                    self.at..self.at,
                    format!("the input ends before `{}`", fixed.quote(index)),
                ));
            } else if is_over || self.scanner.breaks_early(self.at, gap) {
                return Err(Refusal::Lacks(self.at..self.at, fixed.quote(index)));
            }
            let end = self.scanner.end_of_mark(fixed, index, self.at);
            let end = end.ok_or_else(|| Refusal::Lacks(self.scanner.word_from(self.at), fixed.quote(index)))?;
            self.cross(gap, true)?;
            (self.at, self.after_fixed) = (end, Some(end));
        }
        Ok(())
    }

    fn plan_length(&mut self, _: &[Step<'_>], _: &Field, _: Range<usize>, _: bool) -> usize {
        0
    }

    fn has_item(&mut self, list: &OpenList<'_>) -> Result<bool, Refusal> {
        let is_over = self.next_start() == self.text.len();
        let starts_line = list.length == 0 && list.gaps[0] >= Gap::Line;
        let stops = &list.field.look.after_field.stops;
        let pending = if starts_line { Gap::Line } else { Gap::Nothing };
        match list.until {
            _ if is_over && self.at == 0 => Err(Refusal::Ended(0)),
            // After a whole game, the end of the file is as clear as the closing words.
            Until::Words(_) | Until::Fixed(_)
                if is_over && list.is_games && list.length > 0 && !self.scanner.strict =>
            {
                Ok(false)
            }
            Until::Words(_) | Until::Fixed(_) if is_over => Err(Refusal::Unclosed(self.at)),
            Until::Words(_) | Until::Fixed(_) => self.takes_closing(list).map(|is_closed| !is_closed),
            _ if is_over && !starts_line => Ok(false),
            _ if stops.iter().any(|stop| self.scanner.sees(stop, self.at, pending)) => Ok(false),
            Until::EndOfFile => Ok(!is_over),
            Until::EndOfParagraph => {
                Ok(!is_over && (list.must_have_an_item() || self.scanner.breaks_after(self.at) < 2))
            }
            Until::EndOfWord if list.length > 0 => Ok(self.next_start() == self.at),
            _ if starts_line && list.may_be_empty && self.sees_empty_line(list.gaps[0]) => {
                self.empty_list.get_or_insert(self.at + line_breaks(list.gaps[0]));
                Ok(false)
            }
            Until::EndOfWord | Until::EndOfLine => Ok(!is_over && (starts_line || !self.is_at_line_end())),
        }
    }

    fn empty_line(&mut self) {
        self.empty_lines += 1;
    }

    fn finish(&mut self, gap: Gap) -> Result<(), Refusal> {
        let extra = self.scanner.word_from(self.at);
        if !extra.is_empty() {
            let message =
                format!("the input should end here, but goes on with `{}`", shorten(&self.text[extra.clone()]));
            return Err(Refusal::Because(extra, message));
        }
        // Either alone is only another layout. Together they suggest that values have slid into the wrong fields.
        if let (Some(short), Some(long)) = (self.short_line, self.long_line) {
            let message = "one line has too few values and another too many, so it is unclear which value is which";
            return Err(Refusal::Because(short.min(long)..short.min(long), message.to_owned()));
        }
        if self.scanner.strict && !self.source.was_plain {
            let message = "the exact layout is UTF-8 with no byte-order mark or Ctrl-Z, and its lines end in LF alone";
            return Err(Refusal::Because(0..0, message.to_owned()));
        }
        // The end of the file does as well as an empty line.
        let (rest, most) = (&self.text[self.at..], self.empty_lines + line_breaks(gap).max(1));
        if self.scanner.strict
            && self.at > 0
            && !((1..=most).contains(&rest.len()) && rest.bytes().all(|byte| byte == b'\n'))
        {
            return Err(Refusal::Because(self.at..self.at, "the exact layout has one line break here".to_owned()));
        }
        Ok(())
    }

    fn position(&self) -> usize {
        self.at
    }

    fn is_at_line_end(&self) -> bool {
        self.text[self.at..self.next_start()].contains('\n')
    }

    fn retry(&mut self, _: usize, _: u32) -> bool {
        false
    }

    fn rewind(&mut self, position: usize) -> bool {
        // The first pass has found the layout good, with whatever empty lines come here.
        (self.at, self.after_fixed, self.empty_lines) = (position, None, self.scanner.breaks_after(position));
        true
    }

    fn place(&self, range: Range<usize>) -> Option<Place> {
        let place = Place::new(self.source, range);
        let start = place.range.end - place.text().trim_start_matches(is_blank).len();
        Some(Place::new(self.source, start..place.range.end))
    }

    fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        // An input that is all on one line was not meant to keep the layout.
        if !self.text.trim().contains('\n') {
            return diagnostic;
        }
        let place = |at: Option<usize>| at.map(|at| Place::new(self.source, at..at));
        diagnostic
            .related(place(self.short_line), "a line break comes early here; is a value missing?")
            .related(place(self.long_line), "a new line should start here; is there a value too many?")
            .related(place(self.empty_list), "this empty line was read as a list without items")
    }
}
