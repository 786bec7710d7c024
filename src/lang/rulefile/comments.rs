//! Finds what a rule file's comments say about an entry, so that tools can repeat it.

use toml_parser::lexer::TokenKind;

use super::RuleSet;
use crate::lang::diagnostics::Span;

/// The comments of a rule set's files.
pub struct Comments {
    /// In order. An empty line stands between two files.
    lines: Vec<Line>,
}

/// A string of several lines counts as a part of the line on which it starts.
#[derive(Default)]
struct Line {
    start: usize,
    has_code: bool,
    comment: Option<String>,
}

impl Comments {
    pub fn of(set: &RuleSet) -> Self {
        let mut lines = Vec::new();
        for (file, _) in &set.files {
            let text = set.sources.text(*file);
            let mut line = Line { start: file.start, ..Line::default() };
            lines.push(Line { start: file.start, ..Line::default() });
            for token in toml_parser::Source::new(&text).lex() {
                let (start, end) = (token.span().start(), token.span().end());
                match token.kind() {
                    TokenKind::Newline | TokenKind::Eof => {
                        lines.push(std::mem::replace(&mut line, Line { start: file.start + end, ..Line::default() }));
                    }
                    // `#:schema` speaks to editors.
                    TokenKind::Comment if text[start..].starts_with("#:schema") => {}
                    TokenKind::Comment => line.comment = Some(text[start + 1..end].trim().to_owned()),
                    TokenKind::Whitespace => {}
                    _ => line.has_code = true,
                }
            }
        }
        lines.sort_by_key(|line| line.start);
        Self { lines }
    }

    /// The comment at the end of the line on which `key` stands, or else the comment lines just above it.
    pub fn on(&self, key: Span) -> Option<String> {
        let (own, earlier) = self.lines[..self.lines.partition_point(|line| line.start <= key.start)].split_last()?;
        if own.comment.is_some() {
            return own.comment.clone();
        }
        let mut above: Vec<&str> =
            earlier.iter().rev().take_while(|line| !line.has_code).map_while(|line| line.comment.as_deref()).collect();
        above.reverse();
        (!above.is_empty()).then(|| above.join(" "))
    }
}
