//! Where each byte of a TOML string stands in its file.

use crate::lang::diagnostics::Span;

#[derive(Clone, Debug)]
pub struct Origin {
    /// Pairs of (offset in the string's value, offset in the sources), one after each escape.
    anchors: Vec<(usize, usize)>,
    /// The string is being typed, and stops at the cursor. The parser takes what is missing at its end as given.
    pub is_cut_short: bool,
}

impl Origin {
    /// `written` is the string as it stands at `start`, quotes included.
    pub fn of_toml_string(written: &str, start: usize) -> Self {
        let opening = ["\"\"\"\n", "'''\n", "\"\"\"", "'''", "\"", "'"];
        let mut at = opening.iter().find(|quote| written.starts_with(**quote)).map_or(0, |quote| quote.len());
        let mut anchors = vec![(0, start + at)];
        let mut value_at = 0;
        let has_escapes = written.starts_with('"');
        while has_escapes && let Some(plain) = written.get(at..).and_then(|rest| rest.find('\\')) {
            let (written_length, value_length) = escape_lengths(&written[at + plain + 1..]);
            at += plain + 1 + written_length;
            value_at += plain + value_length;
            anchors.push((value_at, start + at));
        }
        Self { anchors, is_cut_short: false }
    }

    /// Nowhere, in a string that is in no file, such as the `for` of the built-in phase.
    pub fn span(&self, start: usize, end: usize) -> Span {
        if self.offset(0) == 0 {
            return Span::default();
        }
        Span { start: self.offset(start), end: self.offset(end) }
    }

    /// Where the text at `span` is in the string's value.
    pub fn range(&self, span: Span) -> std::ops::Range<usize> {
        let value_at = |offset: usize| {
            let (at, anchor) = self.anchors[self.anchors.partition_point(|(_, anchor)| *anchor <= offset).max(1) - 1];
            at + offset.saturating_sub(anchor)
        };
        value_at(span.start)..value_at(span.end)
    }

    fn offset(&self, value_at: usize) -> usize {
        let (anchor, offset) = self.anchors[self.anchors.partition_point(|(at, _)| *at <= value_at) - 1];
        offset + (value_at - anchor)
    }
}

/// How many bytes an escape takes after its backslash, and how many it stands for.
fn escape_lengths(escape: &str) -> (usize, usize) {
    let digits = match escape.chars().next() {
        Some('x') => 2,
        Some('u') => 4,
        Some('U') => 8,
        Some(c) if c.is_whitespace() => return (escape.len() - escape.trim_start_matches([' ', '\t', '\n']).len(), 0),
        _ => return (1, 1),
    };
    let code = escape.get(1..=digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
    (1 + digits, code.and_then(char::from_u32).map_or(1, char::len_utf8))
}
