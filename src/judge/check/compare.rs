//! Compares an output with its answer in one pass, and keeps only enough to show the difference.

use std::sync::Arc;

use super::Tolerance;
use crate::lang::diagnostics::{Diagnostic, Source};

const MISMATCHES_KEPT: usize = 4;
/// A long line is quoted from this many bytes before it differs, and for this many in all.
const QUOTE_LEAD: usize = 40;
const QUOTE_LENGTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Spacing {
    /// Byte for byte
    Exact,
    /// Ignores line-end style, spaces at line ends and final blank lines
    Lines,
    /// Ignores how words are spaced and broken into lines
    Tokens,
}

#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub spacing: Spacing,
    pub tolerance: Option<Tolerance>,
}

/// The bytes of an answer or an output, with a name for messages.
pub struct Text {
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Difference {
    pub first: Vec<Mismatch>,
    /// How many further lines or words differ.
    pub more: usize,
}

/// A side is `None` if its text is over.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub line: usize,
    pub expected: Option<String>,
    pub found: Option<String>,
}

/// Which side is not text.
pub enum NotText {
    Expected(Diagnostic),
    /// On this line.
    Found(usize),
}

/// A line or a word, and the number of its line.
type Piece<'a> = (usize, &'a [u8]);

impl Comparison {
    pub fn passes(self, answer: &str, output: &str) -> bool {
        let text = |text: &str| Text { name: String::new(), bytes: text.into() };
        answer == output || matches!(self.difference(&text(answer), &text(output)), Ok(None))
    }

    pub fn difference(self, expected: &Text, found: &Text) -> Result<Option<Difference>, NotText> {
        if expected.bytes == found.bytes {
            return Ok(None);
        } else if self.spacing == Spacing::Exact {
            return Ok(self.differ(whole_lines(&expected.bytes), whole_lines(&found.bytes)));
        }
        let expected = Source::decode(expected.name.clone(), &expected.bytes).map_err(NotText::Expected)?;
        let found = decode_output(&found.bytes)?;
        Ok(match self.spacing {
            Spacing::Tokens => self.differ(words(&expected.text), words(&found.text)),
            _ => self.differ(trimmed_lines(&expected.text), trimmed_lines(&found.text)),
        })
    }

    /// For two lines or two words.
    fn accepts(self, expected: &[u8], found: &[u8]) -> bool {
        let is_space = |byte: &u8| is_space(char::from(*byte));
        let is_within = |tolerance: Tolerance| {
            let [a, b] = [expected, found].map(|line| line.chunk_by(|a, b| is_space(a) == is_space(b)));
            a.clone().count() == b.clone().count() && a.zip(b).all(|(a, b)| a == b || tolerance.accepts(a, b))
        };
        expected == found || self.tolerance.is_some_and(is_within)
    }

    fn differ<'a>(
        self,
        mut expected: impl Iterator<Item = Piece<'a>>,
        mut found: impl Iterator<Item = Piece<'a>>,
    ) -> Option<Difference> {
        let mut difference = Difference::default();
        loop {
            let pieces = [expected.next(), found.next()];
            let Some((line, _)) = pieces[0].or(pieces[1]) else {
                return (!difference.first.is_empty()).then_some(difference);
            };
            match pieces.map(|piece| piece.map(|(_, bytes)| bytes)) {
                [Some(expected), Some(found)] if self.accepts(expected, found) => {}
                _ if difference.first.len() == MISMATCHES_KEPT => difference.more += 1,
                sides => difference.first.push(Mismatch::new(line, sides)),
            }
        }
    }
}

impl Mismatch {
    fn new(line: usize, sides: [Option<&[u8]>; 2]) -> Self {
        let [a, b] = sides.map(Option::unwrap_or_default);
        let alike = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let from = if a.len().max(b.len()) > QUOTE_LENGTH { alike.saturating_sub(QUOTE_LEAD) } else { 0 };
        let [expected, found] = sides.map(|side| side.map(|bytes| quote(bytes, from)));
        Self { line, expected, found }
    }
}

/// As a file is decoded, but a NUL stays: it is the mistake that the difference has to show.
fn decode_output(bytes: &[u8]) -> Result<Arc<Source>, NotText> {
    match Source::decode_lossily(String::new(), bytes) {
        (output, Some(at)) => Err(NotText::Found(output.text[..at].matches('\n').count() + 1)),
        (output, None) => Ok(output),
    }
}

/// C's `isspace`, which is what judges use.
fn is_space(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\x0b'
}

fn whole_lines(bytes: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n'))
}

fn trimmed_lines(text: &str) -> impl Iterator<Item = Piece<'_>> {
    (1..).zip(text.trim_end_matches(is_space).lines().map(|line| line.trim_end_matches(is_space).as_bytes()))
}

fn words(text: &str) -> impl Iterator<Item = Piece<'_>> {
    (1..).zip(text.lines()).flat_map(|(number, line)| {
        line.split(is_space).filter(|word| !word.is_empty()).map(move |word| (number, word.as_bytes()))
    })
}

/// Part of a line, with all that cannot be seen spelt out.
fn quote(line: &[u8], from: usize) -> String {
    let is_inside_character = |at: usize| line.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
    let boundary = |at: usize| (at.saturating_sub(3)..=at).rev().find(|at| !is_inside_character(*at)).unwrap_or(at);
    let (start, end) = (boundary(from), boundary(line.len().min(from + QUOTE_LENGTH)));
    let mut quoted = String::from(if start > 0 { "..." } else { "" });
    for chunk in line[start..end.max(start)].utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_ascii_graphic() { quoted.push(c) } else { quoted.extend(c.escape_debug()) }
        }
        quoted.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    quoted + if end < line.len() { "..." } else { "" }
}
