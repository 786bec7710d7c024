//! What is being typed at the cursor.
//!
//! The statement is cut off there and finished in each way that TOML allows. The way that parses says what the place is.

use std::ops::Range;

use toml::de::DeTable;
use toml_parser::lexer::{Token, TokenKind};

use super::statements::{self, Statement};
use crate::lang::syntax::in_word;

/// Stands in for the word that is being typed.
pub const MARK: &str = "_";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CursorContext {
    Heading,
    Key,
    /// After the `=`, or in a list, with no quote yet.
    Value,
    /// With the quotes that close the string.
    InString(&'static str),
}

pub struct Cursor {
    pub spot: CursorContext,
    /// The table that a heading or a key is in, or the key that a value is of.
    pub path: Vec<String>,
    /// What has been typed of the word.
    pub word: Range<usize>,
    /// The whole file, with the statement finished. The rest may still need mending.
    pub finished: String,
    /// Where the mark stands in that.
    pub mark: usize,
    /// Where the contents of the string start.
    pub string_start: usize,
}

pub fn at(text: &str, offset: usize) -> Option<Cursor> {
    let word = word_start(text, offset)..offset;
    let statements = statements::split(&format!("{}{MARK}", &text[..word.start]));
    let mut open = statements.iter().enumerate().filter(|(_, statement)| statement.is_open);
    open.find_map(|(index, statement)| {
        let heading = statements[..index].iter().rfind(|earlier| earlier.is_heading && earlier.is_valid);
        finish(
            text,
            statement,
            heading.and_then(|heading| heading.keys.last()).map_or(&[], |key| &key.path),
            word.clone(),
        )
    })
}

fn word_start(text: &str, offset: usize) -> usize {
    let before = text[..offset].trim_end_matches(in_word);
    // The `n` of `\n` is no part of the word.
    let is_escape = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
    before.len() + usize::from(is_escape && text[before.len()..offset].starts_with(['n', 't']))
}

fn closing_quotes(token: &Token) -> Option<&'static str> {
    match token.kind() {
        TokenKind::BasicString => Some("\""),
        TokenKind::LiteralString => Some("'"),
        TokenKind::MlBasicString => Some("\"\"\""),
        TokenKind::MlLiteralString => Some("'''"),
        _ => None,
    }
}

fn closing_brackets(tokens: &[Token]) -> String {
    let mut open = Vec::new();
    for token in tokens {
        match token.kind() {
            TokenKind::LeftSquareBracket => open.push(']'),
            TokenKind::LeftCurlyBracket => open.push('}'),
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => drop(open.pop()),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}

fn finish(text: &str, statement: &Statement, heading: &[String], word: Range<usize>) -> Option<Cursor> {
    let start = statement.range.start;
    let typed = &text[start..word.start];
    let tokens = toml_parser::Source::new(&format!("{typed}{MARK}")).lex().into_vec();
    let last = tokens.iter().rfind(|token| token.kind() != TokenKind::Eof)?;
    let ways = match closing_quotes(last) {
        Some(quotes) => vec![(CursorContext::InString(quotes), format!("{MARK}{quotes}"))],
        None if statement.is_heading => vec![(CursorContext::Heading, MARK.to_owned())],
        None => vec![(CursorContext::Key, format!("{MARK} = 0")), (CursorContext::Value, format!("\"{MARK}\""))],
    };
    let (brackets, heading) = (closing_brackets(&tokens), if statement.is_heading { &[] } else { heading });
    let (spot, filler, path) = ways.into_iter().find_map(|(spot, filler)| {
        let mut keys = statements::keys_in(&format!("{typed}{filler}{brackets}"), start, heading)?.into_iter();
        let path = match spot {
            CursorContext::Heading | CursorContext::Key => {
                keys.find(|key| key.range.contains(&word.start))?.path.split_last()?.1.to_vec()
            }
            _ => keys.find(|key| key.strings.iter().any(|(string, _)| string.contains(&word.start)))?.path,
        };
        Some((spot, filler, path))
    })?;

    let token_start = start + last.span().start();
    let token = toml_parser::Source::new(&text[token_start..]).lex().next()?;
    let token_end = (token_start + token.span().end()).max(word.end);
    // What follows the string is kept if it can be, because it may hold the rule's `on`.
    let whole = format!("{}{filler}{}", &text[..word.start], &text[token_end..]);
    let is_on_one_line = !text[word.end..token_end].contains('\n');
    let is_sound = |whole: &str| statements::split(&whole[start..]).first().is_some_and(|statement| statement.is_valid);
    let finished = if (is_on_one_line && is_sound(&whole)) || DeTable::parse(&whole).is_ok() {
        whole
    } else {
        format!("{}{filler}{brackets}{}", &text[..word.start], text[word.end..].trim_start_matches(|c| c != '\n'))
    };
    let mark = word.start + filler.find(MARK)?;
    Some(Cursor {
        spot,
        path,
        word,
        finished,
        mark,
        string_start: token_start + closing_quotes(last).map_or(0, str::len),
    })
}
