//! Text that came from a user, and spans into a set of such texts.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::{Diagnostic, Packed, Place};

/// A named text whose lines all end in `\n`.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// Whether the bytes were exactly `text`: UTF-8 with no byte-order mark, carriage return or last Ctrl-Z.
    pub was_plain: bool,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        Arc::new(Self::with_unix_lines(name.into(), text, text.as_bytes()))
    }

    fn with_unix_lines(name: String, text: &str, bytes: &[u8]) -> Self {
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() };
        let was_plain = text.as_bytes() == bytes;
        Self { name, text, was_plain }
    }

    pub fn open(path: &Path, limit: u64) -> Result<Arc<Self>, Diagnostic> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|cause| Diagnostic::error(format!("cannot read {name}: {cause}")))?;
        Self::read(name, file, limit)
    }

    /// Reads at most `limit` bytes, so that an endless stream is refused too.
    pub fn read(name: String, from: impl Read, limit: u64) -> Result<Arc<Self>, Diagnostic> {
        let mut bytes = Vec::new();
        from.take(limit + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| Diagnostic::error(format!("cannot read {name}: {cause}")))?;
        Self::require_size(&name, bytes.len(), limit)?;
        Self::decode(name, &bytes)
    }

    pub fn require_size(name: &str, bytes: usize, limit: u64) -> Result<(), Diagnostic> {
        if bytes as u64 > limit {
            return Err(Diagnostic::error(format!("{name} is larger than the limit of {} MiB", limit >> 20)));
        }
        Ok(())
    }

    pub fn decode(name: String, bytes: &[u8]) -> Result<Arc<Self>, Diagnostic> {
        if let Some(packed) = Packed::of(bytes) {
            return Err(packed.refusal(name));
        }
        let (source, first_malformed) = Self::decode_lossily(name, bytes);
        match source.text.find('\0').into_iter().chain(first_malformed).min() {
            None => Ok(source),
            // Where NUL is a good part of it, the file is of another kind.
            Some(at) if source.text[at..].starts_with('\0') && source.text.matches('\0').count() * 4 <= bytes.len() => {
                Err(Diagnostic::error("this file holds a NUL character, which text never does")
                    .at(Place::new(&source, at..at))
                    .help("delete it, or write the file anew as plain text"))
            }
            Some(at) => Err(Diagnostic::error("this file is not UTF-8 text")
                .at(Place::new(&source, at..at))
                .help("save it as plain text, with the encoding UTF-8")),
        }
    }

    /// The one way from a file's or a program's bytes to text. It also gives the offset of the first that were no text.
    pub fn decode_lossily(name: String, bytes: &[u8]) -> (Arc<Self>, Option<usize>) {
        // A byte-order mark selects UTF-8 or UTF-16, and is dropped.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        // DOS ends a text with Ctrl-Z.
        let text = if text.trim_end().ends_with('\u{1a}') { text.trim_end().trim_end_matches('\u{1a}') } else { &text };
        let source = Self::with_unix_lines(name, text, bytes);
        let first_malformed = if is_malformed { source.text.find(char::REPLACEMENT_CHARACTER) } else { None };
        (Arc::new(source), first_malformed)
    }
}

/// A range of bytes in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// A cursor at either end counts.
    pub fn touches(self, offset: usize) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start, end: range.end }
    }
}

/// Texts laid end to end, so that a span alone says which file it is in and survives a merge.
/// Offset 0 belongs to no text: the default span is nowhere.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<(usize, Arc<Source>)>,
}

impl Sources {
    /// Returns the offset of the text's first byte.
    pub fn add(&mut self, source: Arc<Source>) -> usize {
        let base = self.files.last().map_or(1, |(base, last)| base + last.text.len() + 1);
        self.files.push((base, source));
        base
    }

    pub fn place(&self, span: Span) -> Option<Place> {
        let index = self.files.partition_point(|(base, _)| *base <= span.start).checked_sub(1)?;
        let (base, source) = &self.files[index];
        Some(Place::new(source, span.start - base..span.end.saturating_sub(*base)))
    }

    pub fn text(&self, span: Span) -> String {
        self.place(span).map(|place| place.text().to_owned()).unwrap_or_default()
    }
}
