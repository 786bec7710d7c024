//! Parses text with `{expressions}` in it.

use super::ast::Segment;
use super::lexer::token_at;
use super::parser::{Parsed, Parser};
use crate::lang::diagnostics::Problem;

impl Parser<'_> {
    pub fn template(&self, mut at: usize, end: usize) -> Parsed<Vec<Segment>> {
        let text = &self.text[..end];
        let mut pieces = Vec::new();
        while let Some(plain) = text[at..].find(['{', '}']) {
            let brace = at + plain;
            let rest = &text[brace..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                pieces.push(Segment::Text(text[at..=brace].to_owned()));
                at = brace + 2;
                continue;
            }
            let opening = self.origin.span(brace, brace + 1);
            if rest.starts_with('}') {
                return Err(
                    Problem::error(opening, "this `}` closes nothing").help("to show a brace, write it twice: `}}`")
                );
            }
            pieces.push(Segment::Text(text[at..brace].to_owned()));
            let next = token_at(text, brace + 1);
            let mut inner = Parser { text, next, taken_to: brace + 1, lines_matter: false, ..*self };
            pieces.push(Segment::Value(inner.expression()?));
            inner.close("}", opening)?;
            at = inner.taken_to;
        }
        pieces.push(Segment::Text(text[at..].to_owned()));
        Ok(pieces)
    }
}
