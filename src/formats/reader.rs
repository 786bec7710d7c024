//! Takes an input's values from its text.
//!
//! Any white space separates words, and letter case doesn't matter. `strict` allows only the exact layout.

use std::ops::Range;
use std::sync::Arc;

use super::domain::spellings;
use super::feed::{Feed, Gap, Joint, OpenList, Wanted};
use super::refusal::Refusal;
use crate::diagnostics::{Diagnostic, Place, Source, shorten};
use crate::ir::{Bounds, Field, Layout, Shape, Type, Until, Value};
use crate::runtime::Machine;

pub struct Reader<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
    layout: Layout,
    strict: bool,
    at: usize,
    /// Empty lines that may come next, for lists without items.
    empty_lines: usize,
    /// The first line that ends too early, and the first word that should have begun a line.
    short_line: Option<usize>,
    long_line: Option<usize>,
    /// The first empty line that was taken for a list without items.
    empty_list: Option<usize>,
}

/// Zero-width spaces, stray byte-order marks and the end-of-file mark of DOS are as unseen as a space.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}')
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Arc<Source>, layout: Layout, strict: bool) -> Self {
        Self {
            source,
            text: &source.text,
            layout,
            strict,
            at: 0,
            empty_lines: 0,
            short_line: None,
            long_line: None,
            empty_list: None,
        }
    }

    /// The first word at or after `from`; empty at the end of the text.
    fn word_from(&self, from: usize) -> Range<usize> {
        let rest = self.text[from..].trim_start_matches(is_blank);
        let start = self.text.len() - rest.len();
        start..start + rest.find(is_blank).unwrap_or(rest.len())
    }

    fn next_start(&self) -> usize {
        self.text.len() - self.text[self.at..].trim_start_matches(is_blank).len()
    }

    /// Moves to the start of the next word, which must exist.
    fn cross(&mut self, gap: Gap, may_touch: bool) -> Result<(), Refusal> {
        let start = self.next_start();
        if start == self.text.len() {
            return Err(Refusal::Ended(self.at));
        }
        let blanks = &self.text[self.at..start];
        if self.strict {
            self.check_exact(blanks, gap)?;
        } else if blanks.is_empty() && matches!(gap, Gap::Space | Gap::Line) && !may_touch {
            let word = self.word_from(start);
            return Err(Refusal::Because(
                word.clone(),
                format!("`{}` is one too many here", shorten(&self.text[word])),
            ));
        } else if self.layout == Layout::Lines {
            match (gap, blanks.contains('\n')) {
                (Gap::Line, false) => self.long_line = self.long_line.or(Some(start)),
                (Gap::Space, true) => self.short_line = self.short_line.or(Some(self.at)),
                _ => {}
            }
        }
        (self.at, self.empty_lines) = (start, 0);
        Ok(())
    }

    fn check_exact(&self, blanks: &str, gap: Gap) -> Result<(), Refusal> {
        let is_line_end =
            (1..=1 + self.empty_lines).contains(&blanks.len()) && blanks.bytes().all(|byte| byte == b'\n');
        let (fits, wanted) = match gap {
            Gap::Nothing => (blanks.is_empty(), "no space"),
            Gap::StartOfFile => {
                (blanks.is_empty() || (is_line_end && blanks.len() <= self.empty_lines), "no space or empty line")
            }
            _ if self.layout == Layout::Free => (blanks == " " || is_line_end, "one space or one line break"),
            Gap::Space => (blanks == " ", "one space"),
            Gap::Line => (is_line_end, "one line break"),
        };
        if fits {
            Ok(())
        } else {
            Err(Refusal::Because(self.at..self.at, format!("the exact layout has {wanted} here")))
        }
    }

    /// How much of `text` is `spelling`, if it starts with it.
    fn matched(&self, text: &str, spelling: &str) -> Option<usize> {
        let start = text.get(..spelling.len())?;
        (start == spelling || (!self.strict && start.to_lowercase() == spelling.to_lowercase())).then_some(start.len())
    }

    /// Of the names that fit, the best is the longest, then one that is allowed here, then one in the same case.
    fn name(&self, m: &Machine, wanted: &Wanted<'_>, values: &[Value]) -> Option<(Value, usize)> {
        let rest = &self.text[self.at..];
        let ends_well =
            |length: &usize| wanted.joint != Joint::Apart || rest[*length..].chars().next().is_none_or(is_blank);
        let spelt = values.iter().rev().flat_map(|value| {
            spellings(m, &wanted.domain.of, *value).into_iter().map(move |spelling| (*value, spelling))
        });
        let fitting = spelt
            .filter_map(|(value, spelling)| Some((value, self.matched(rest, spelling).filter(ends_well)?, spelling)));
        let best = fitting.max_by_key(|(value, length, spelling)| {
            (*length, wanted.domain.allows(m, *value), rest.starts_with(spelling))
        });
        best.map(|(value, length, _)| (value, length))
    }

    /// The characters that the next value takes, unless it is a name.
    fn extent(&self, wanted: &Wanted<'_>) -> usize {
        let rest = &self.text[self.at..];
        let first = rest.chars().next().map_or(0, char::len_utf8);
        match wanted.joint {
            _ if matches!(wanted.field.shape, Shape::RestOfLine) => {
                rest.lines().next().unwrap_or_default().trim_end_matches(is_blank).len()
            }
            Joint::InList => first,
            Joint::InRecord if wanted.domain.of == Type::Int => {
                rest.len() - rest[first..].trim_start_matches(|c: char| c.is_ascii_digit()).len()
            }
            _ => self.word_from(self.at).len(),
        }
    }

    /// Whether there is an empty line ahead that no list has taken yet.
    fn sees_empty_line(&self, gap: Gap) -> bool {
        self.text[self.at..self.next_start()].matches('\n').count() > self.empty_lines + usize::from(gap == Gap::Line)
    }

    /// Whether the next words are these.
    fn sees<S: AsRef<str>>(&self, words: &[S]) -> bool {
        let mut at = self.at;
        words.iter().all(|wanted| {
            let word = self.word_from(at);
            at = word.end;
            let (found, wanted) = (&self.text[word], wanted.as_ref());
            let is_same_number =
                !self.strict && wanted.parse::<Value>().is_ok_and(|number| found.parse() == Ok(number));
            is_same_number || self.matched(found, wanted) == Some(found.len())
        })
    }

    fn take_word(&mut self, gap: Gap) -> Result<(), Refusal> {
        self.cross(gap, false)?;
        self.at = self.word_from(self.at).end;
        Ok(())
    }
}

impl Feed for Reader<'_> {
    fn bounds(&self, field: &Field) -> Vec<Bounds> {
        if self.strict { vec![field.bounds, field.strict] } else { vec![field.bounds] }
    }

    fn is_strict(&self) -> bool {
        self.strict
    }

    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal> {
        if wanted.gap == Gap::Nothing && wanted.joint == Joint::InRecord && self.is_at_line_end() {
            return Err(Refusal::Unfit(self.at..self.at));
        }
        self.cross(wanted.gap, wanted.joint == Joint::InList)?;
        let found = match wanted.domain.named(m) {
            Some(values) => self.name(m, wanted, &values),
            None => {
                let word = &self.text[self.at..self.at + self.extent(wanted)];
                let value = match wanted.domain.of {
                    Type::Text => (!word.contains(|c: char| c.is_control() && c != '\t')).then(|| m.intern(word)),
                    _ => word.parse().ok().filter(|number: &Value| !self.strict || number.to_string() == word),
                };
                value.map(|value| (value, word.len()))
            }
        };
        let (value, length) = found.ok_or_else(|| Refusal::Unfit(self.at..self.at + self.extent(wanted)))?;
        self.at += length;
        Ok(value)
    }

    fn prefix(&mut self, text: &str, optional: bool, gap: Gap) -> Result<bool, Refusal> {
        let word = self.word_from(self.at);
        match self.sees(&[text]) {
            true => self.take_word(gap).map(|()| true),
            false if optional => Ok(false),
            false if word.is_empty() => Err(Refusal::Ended(self.at)),
            false => Err(Refusal::Because(
                word.clone(),
                format!("expected `{text}`, but found `{}`", shorten(&self.text[word])),
            )),
        }
    }

    fn plan_length(&mut self, _: &Field, _: Range<usize>, _: bool) -> usize {
        0
    }

    fn has_item(&mut self, list: &OpenList<'_>) -> Result<bool, Refusal> {
        let is_over = self.next_start() == self.text.len();
        let starts_line = list.length == 0 && list.gaps[0] >= Gap::Line;
        match list.until {
            _ if is_over && self.at == 0 => Err(Refusal::Ended(0)),
            Until::EndOfFile => Ok(!is_over),
            Until::EndOfWord if list.length > 0 => Ok(!is_over && self.next_start() == self.at),
            Until::EndOfWord | Until::EndOfLine
                if starts_line && list.may_be_empty && self.sees_empty_line(list.gaps[0]) =>
            {
                self.empty_list.get_or_insert(self.at + usize::from(list.gaps[0] == Gap::Line));
                Ok(false)
            }
            Until::EndOfWord | Until::EndOfLine => Ok(!is_over && (starts_line || !self.is_at_line_end())),
            // After a whole game, the end of the file is as clear as the closing words.
            Until::Words(_) if is_over && list.is_games && list.length > 0 && !self.strict => Ok(false),
            Until::Words(_) if is_over => Err(Refusal::Unclosed(self.at)),
            Until::Words(words) if self.sees(words) => {
                (0..words.len())
                    .try_for_each(|index| self.take_word(if index == 0 { list.gaps[1] } else { Gap::Space }))?;
                Ok(false)
            }
            Until::Words(_) => Ok(true),
        }
    }

    fn empty_line(&mut self) {
        self.empty_lines += 1;
    }

    fn finish(&mut self) -> Result<(), Refusal> {
        let extra = self.word_from(self.at);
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
        if self.strict && !self.source.was_plain {
            let message = "the exact layout is UTF-8 with no byte-order mark, and its lines end in LF alone";
            return Err(Refusal::Because(0..0, message.to_owned()));
        }
        self.layout = Layout::Lines;
        if self.strict && self.at > 0 { self.check_exact(&self.text[self.at..], Gap::Line) } else { Ok(()) }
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

    fn place(&self, range: Range<usize>) -> Option<Place> {
        let place = Place::new(self.source, range);
        let start = place.range.end - place.text().trim_start_matches(is_blank).len();
        Some(Place::new(self.source, start..place.range.end))
    }

    fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        // An input that is all on one line was not meant to keep the layout.
        let place = |at: Option<usize>| {
            at.filter(|_| self.text.trim().contains('\n')).map(|at| Place::new(self.source, at..at))
        };
        diagnostic
            .related(place(self.short_line), "a line break comes early here; is a value missing?")
            .related(place(self.long_line), "a new line should start here; is there a value too many?")
            .related(place(self.empty_list), "this empty line was read as a list without items")
    }
}
