//! The tokens of a string, for colouring. Unlike the parser, this goes on after a mistake.

use std::ops::Range;

use super::lexer::{Class, KEYWORDS, token_at};
use super::statement::CHANNELS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    Keyword,
    Name,
    /// A name before a `(`.
    Call,
    Number,
    Quoted,
    Symbol,
    Comment,
}

type Found = Vec<(Range<usize>, Lexeme)>;

/// In order. The plain text of a template is left out.
pub fn lexemes(text: &str, is_template: bool) -> Found {
    let mut found = Vec::new();
    if is_template {
        template(text, 0, &mut found);
    } else {
        code(text, 0, false, &mut found);
    }
    found
}

fn template(text: &str, mut at: usize, found: &mut Found) {
    while let Some(plain) = text[at..].find('{') {
        let brace = at + plain;
        at = if text[brace..].starts_with("{{") { brace + 2 } else { code(text, brace, true, found) };
    }
}

/// Returns where the code ends: with the text or, in a template, with the brace that closes the first.
fn code(text: &str, mut at: usize, is_in_template: bool, found: &mut Found) -> usize {
    let (mut braces, mut tells) = (0, false);
    loop {
        let token = token_at(text, at);
        for line in text[at..token.start].split_inclusive('\n') {
            found.extend(line.find('#').map(|hash| (at + hash..at + line.trim_end().len(), Lexeme::Comment)));
            at += line.len();
        }
        at = token.end();
        let is_channel =
            || CHANNELS.iter().any(|(word, _)| *word == token.text) && token_at(text, at).class == Class::Quoted;
        let lexeme = match token.class {
            Class::End => return at,
            Class::Quoted if std::mem::take(&mut tells) => {
                template(&text[..at - 1], token.start + 1, found);
                continue;
            }
            Class::Word if !is_in_template && is_channel() => {
                tells = true;
                Lexeme::Keyword
            }
            Class::Word if KEYWORDS.contains(&token.text) => Lexeme::Keyword,
            Class::Word if token_at(text, at).text == "(" => Lexeme::Call,
            Class::Word => Lexeme::Name,
            Class::Number => Lexeme::Number,
            Class::Quoted => Lexeme::Quoted,
            Class::Symbol => Lexeme::Symbol,
            Class::UnclosedQuote | Class::Stray => continue,
        };
        found.push((token.start..at, lexeme));
        braces += i32::from(token.text == "{") - i32::from(token.text == "}");
        if is_in_template && braces == 0 {
            return at;
        }
    }
}
