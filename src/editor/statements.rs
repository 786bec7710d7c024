//! A file as its headings and `key = value` lines. The TOML crate parses each by itself, so a broken one spoils no other.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

/// How many bytes are read in vain for brackets and quotes that are never closed. After that, each line stands alone.
const EFFORT: usize = 8 << 20;
/// How often statements that clash with others are taken out. Taking out a heading can make its keys clash in turn.
const ROUNDS: usize = 4;
/// Each key has a copy of its path, so those that lie far deeper than any of a rule file are left out.
const DEEPEST: usize = 64;

pub struct Statement {
    /// Whole lines. Of a broken statement, only the first.
    pub range: Range<usize>,
    pub is_valid: bool,
    /// It would run on to the end of the text.
    pub is_open: bool,
    pub is_heading: bool,
    /// Each before those inside it.
    pub keys: Vec<Key>,
}

#[derive(Clone)]
pub struct Key {
    /// From the top of the file, with the key itself. The items of a list have the path of the list.
    pub path: Vec<String>,
    pub range: Range<usize>,
    pub value: Range<usize>,
    /// The strings that are its value, or the items of it.
    pub strings: Vec<(Range<usize>, String)>,
}

pub fn split(text: &str) -> Vec<Statement> {
    let (mut statements, mut heading, mut start, mut wasted) = (Vec::new(), Vec::new(), 0, 0);
    while start < text.len() {
        let rest = &text[start..];
        let line = rest.find('\n').map_or(rest.len(), |at| at + 1);
        let end = end_of_statement(if wasted < EFFORT { rest } else { &rest[..line] });
        let length = end.unwrap_or(if wasted < EFFORT { rest.len() } else { line });
        let is_heading = rest[..line].trim_start_matches([' ', '\t', '\u{feff}']).starts_with('[');
        let keys = keys_in(&rest[..length], start, if is_heading { &[] } else { &heading });
        if is_heading && let Some(last) = keys.iter().flatten().last() {
            heading.clone_from(&last.path);
        }
        let (is_valid, is_open) = (keys.is_some(), end.is_none() && length == rest.len());
        wasted += if is_valid { 0 } else { length };
        let range = start..start + if is_valid { length } else { line };
        start = range.end;
        statements.push(Statement { range, is_valid, is_open, is_heading, keys: keys.unwrap_or_default() });
    }
    statements
}

/// Just after the first line end outside all brackets and strings.
fn end_of_statement(text: &str) -> Option<usize> {
    let mut depth = 0;
    toml_parser::Source::new(text).lex().find_map(|token| {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth -= 1,
            TokenKind::Newline if depth <= 0 => return Some(token.span().end()),
            _ => {}
        }
        None
    })
}

/// The keys of a statement that stands at `start`, below a heading; `None` if it is not valid.
pub fn keys_in(statement: &str, start: usize, heading: &[String]) -> Option<Vec<Key>> {
    let mut keys = Vec::new();
    add_keys(DeTable::parse(statement).ok()?.get_ref(), heading, start, &mut keys);
    Some(keys)
}

fn add_keys(table: &DeTable<'_>, outer: &[String], start: usize, keys: &mut Vec<Key>) {
    if outer.len() >= DEEPEST {
        return;
    }
    let shift = |range: Range<usize>| start + range.start..start + range.end;
    for (name, value) in table.iter() {
        let (path, items) = ([outer, &[name.get_ref().to_string()]].concat(), items_of(value));
        let strings =
            items.iter().filter_map(|item| Some((shift(item.span()), item.get_ref().as_str()?.to_owned()))).collect();
        keys.push(Key { path: path.clone(), range: shift(name.span()), value: shift(value.span()), strings });
        items.iter().filter_map(|item| item.get_ref().as_table()).for_each(|inner| add_keys(inner, &path, start, keys));
    }
}

fn items_of<'a, 'i>(value: &'a Spanned<DeValue<'i>>) -> Vec<&'a Spanned<DeValue<'i>>> {
    value.get_ref().as_array().map_or_else(|| vec![value], |items| items.iter().flat_map(items_of).collect())
}

pub fn keys(text: &str) -> impl Iterator<Item = Key> + use<> {
    split(text).into_iter().flat_map(|statement| statement.keys)
}

/// Puts spaces in place of the statements that are broken, or that give a name a second time.
pub fn mend(text: &str) -> String {
    if DeTable::parse(text).is_ok() {
        return text.to_owned();
    }
    let mut statements = split(text);
    let without_broken = |statements: &[Statement]| -> String {
        let blank = |line: &str| line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect::<String>();
        let written = statements.iter().map(|statement| (statement.is_valid, &text[statement.range.clone()]));
        written.map(|(is_valid, lines)| if is_valid { lines.to_owned() } else { blank(lines) }).collect()
    };
    for _ in 0..ROUNDS {
        let mended = without_broken(&statements);
        let (_, errors) = DeTable::parse_recoverable(&mended);
        if errors.is_empty() {
            return mended;
        }
        for span in errors.iter().filter_map(toml::de::Error::span) {
            let index = statements.partition_point(|statement| statement.range.end <= span.start);
            if let Some(statement) = statements.get_mut(index) {
                statement.is_valid = false;
            }
        }
    }
    without_broken(&statements)
}
