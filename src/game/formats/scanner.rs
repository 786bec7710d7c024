//! Looks ahead in an input's text, for words, line breaks and fixed text.

use std::ops::Range;

use crate::lang::ir::{Fixed, Gap, Layout, Mark, Value};

/// How much longer than its usual spelling a closing number may be, with its sign and leading zeros.
const SPARE_DIGITS: usize = 64;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub text: &'a str,
    pub layout: Layout,
    pub strict: bool,
}

/// Zero-width spaces, stray byte-order marks and the end-of-file mark of DOS are as unseen as a space.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}')
}

impl Scanner<'_> {
    pub fn start_from(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(is_blank).len()
    }

    /// The first word at or after `from`; empty at the end of the text.
    pub fn word_from(&self, from: usize) -> Range<usize> {
        let start = self.start_from(from);
        start..self.text[start..].find(is_blank).map_or(self.text.len(), |length| start + length)
    }

    /// The line breaks before the next word.
    pub fn breaks_after(&self, at: usize) -> usize {
        self.text[at..self.start_from(at)].matches('\n').count()
    }

    /// Whether a line break stands where the layout has less.
    pub fn breaks_early(&self, at: usize, gap: Gap) -> bool {
        gap < Gap::Line && self.layout == Layout::Lines && self.breaks_after(at) > 0
    }

    pub fn ends_line(&self, at: usize) -> bool {
        self.layout == Layout::Free || self.breaks_after(at) > 0 || self.start_from(at) == self.text.len()
    }

    /// Whether this is the middle of a run of letters, or of digits.
    pub fn is_inside_run(&self, at: usize) -> bool {
        let (before, after) = self.text.split_at(at);
        [char::is_alphabetic, char::is_numeric].iter().any(|is| before.ends_with(is) && after.starts_with(is))
    }

    /// Whether a value may end here: at a space, or where one of the stops begins.
    pub fn ends_well(&self, at: usize, stops: &[Fixed]) -> bool {
        self.text[at..].chars().next().is_none_or(is_blank) || stops.iter().any(|stop| self.end_of(stop, at).is_some())
    }

    /// How much of the text from `at` on is `spelling`, if it starts with it.
    pub fn matched(&self, at: usize, spelling: &str) -> Option<usize> {
        let differ = |(a, b): (&u8, &u8)| a.is_ascii() && b.is_ascii() && !a.eq_ignore_ascii_case(b);
        if self.text.as_bytes().get(at).zip(spelling.as_bytes().first()).is_some_and(differ) {
            return None;
        }
        let start = self.text[at..].get(..spelling.len())?;
        let is_alike = || match start.is_ascii() && spelling.is_ascii() {
            true => start.eq_ignore_ascii_case(spelling),
            false => start.to_lowercase() == spelling.to_lowercase(),
        };
        (start == spelling || (!self.strict && is_alike())).then_some(start.len())
    }

    /// Whether the next words are these.
    pub fn sees_words<S: AsRef<str>>(&self, mut at: usize, words: &[S]) -> bool {
        words.iter().map(AsRef::as_ref).all(|wanted| {
            let start = self.start_from(at);
            // A word can be a list of a million letters, of which each asks this.
            let characters = self.text[start..].chars().take(wanted.len() + SPARE_DIGITS);
            at = start + characters.take_while(|c| !is_blank(*c)).map(char::len_utf8).sum::<usize>();
            let is_same_number =
                !self.strict && wanted.parse::<Value>().is_ok_and(|number| self.text[start..at].parse() == Ok(number));
            is_same_number || self.matched(start, wanted) == Some(at - start)
        })
    }

    /// Where the next mark ends, if it is the one at this position of `fixed`.
    pub fn end_of_mark(&self, fixed: &Fixed, index: usize, at: usize) -> Option<usize> {
        let start = self.start_from(at);
        match &fixed.marks[index].1 {
            Mark::Text(text) => {
                let end = start + self.matched(start, text)?;
                (fixed.gap_at(index + 1) == Gap::Nothing || !self.is_inside_run(end)).then_some(end)
            }
            Mark::Word(text) => self.sees_words(start, &[text]).then(|| self.word_from(start).end),
            Mark::AnyWord => {
                let word = self.word_from(start);
                let cut = match fixed.marks.get(index + 1) {
                    Some((Gap::Nothing, Mark::Text(next))) => {
                        self.text[word.clone()].match_indices(next.as_str()).map(|(at, _)| at).find(|at| *at > 0)
                    }
                    _ => None,
                };
                (!word.is_empty()).then(|| cut.map_or(word.end, |length| start + length))
            }
        }
    }

    /// Where `fixed` ends, if it comes next. Its first mark may be on a later line.
    pub fn end_of(&self, fixed: &Fixed, at: usize) -> Option<usize> {
        (0..fixed.marks.len()).try_fold(at, |at, index| {
            if index > 0 && self.breaks_early(at, fixed.gap_at(index)) {
                None
            } else {
                self.end_of_mark(fixed, index, at)
            }
        })
    }

    /// Whether `fixed` comes next, and on this line unless it or `gap` asks for another.
    pub fn sees(&self, fixed: &Fixed, at: usize, gap: Gap) -> bool {
        !self.breaks_early(at, gap.max(fixed.gap_at(0))) && self.end_of(fixed, at).is_some()
    }

    /// Whether the text that closes a list comes next, and is not just the start of an item.
    pub fn sees_closing(&self, closing: &Fixed, at: usize, stops: &[Fixed]) -> bool {
        self.end_of(closing, at).is_some_and(|end| match closing.gap_after {
            Gap::Nothing => true,
            Gap::Space => self.ends_well(end, stops),
            _ => self.ends_well(end, &[]) && self.ends_line(end),
        })
    }
}
