//! Compares an output with its answer in one pass, and keeps only enough to show the difference.

use crate::diagnostics::{Diagnostic, Source};

const MISMATCHES_KEPT: usize = 4;
/// A long line is quoted from this many bytes before it differs, and for this many in all.
const QUOTE_LEAD: usize = 40;
const QUOTE_LENGTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Comparison {
    /// Byte for byte
    Exact,
    /// Ignores line-end style, spaces at line ends and final blank lines
    Lines,
    /// Ignores how words are spaced and broken into lines
    Tokens,
}

/// The bytes of an answer or an output, with a name for messages.
pub struct Text {
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct Difference {
    pub first: Vec<Mismatch>,
    /// How many further lines or words differ.
    pub more: usize,
}

/// A side is `None` if its text is over.
#[derive(Debug)]
pub struct Mismatch {
    pub line: usize,
    pub expected: Option<String>,
    pub found: Option<String>,
}

/// Which side is not text.
pub enum NotText {
    Expected(Diagnostic),
    Found(Diagnostic),
}

/// A line or a word, and the number of its line.
type Piece<'a> = (usize, &'a [u8]);

impl Comparison {
    pub fn difference(self, expected: &Text, found: &Text) -> Result<Option<Difference>, NotText> {
        if expected.bytes == found.bytes {
            return Ok(None);
        } else if self == Self::Exact {
            return Ok(differ(whole_lines(&expected.bytes), whole_lines(&found.bytes)));
        }
        let decode = |text: &Text| Source::decode(text.name.clone(), &text.bytes);
        let expected = decode(expected).map_err(NotText::Expected)?;
        let found = decode(found).map_err(NotText::Found)?;
        Ok(match self {
            Self::Tokens => differ(words(&expected.text), words(&found.text)),
            _ => differ(trimmed_lines(&expected.text), trimmed_lines(&found.text)),
        })
    }
}

fn whole_lines(bytes: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n'))
}

fn trimmed_lines(text: &str) -> impl Iterator<Item = Piece<'_>> {
    (1..).zip(text.trim_end().lines().map(|line| line.trim_end().as_bytes()))
}

fn words(text: &str) -> impl Iterator<Item = Piece<'_>> {
    (1..)
        .zip(text.lines())
        .flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word.as_bytes())))
}

fn differ<'a>(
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
            [expected, found] if expected == found => {}
            _ if difference.first.len() == MISMATCHES_KEPT => difference.more += 1,
            sides => {
                let [a, b] = sides.map(Option::unwrap_or_default);
                let alike = a.iter().zip(b).take_while(|(a, b)| a == b).count();
                let from = if a.len().max(b.len()) > QUOTE_LENGTH { alike.saturating_sub(QUOTE_LEAD) } else { 0 };
                let [expected, found] = sides.map(|side| side.map(|bytes| quote(bytes, from)));
                difference.first.push(Mismatch { line, expected, found });
            }
        }
    }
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
