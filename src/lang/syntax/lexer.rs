//! Cuts text into tokens, one at a time.

pub const KEYWORDS: &[&str] = &[
    "and", "or", "not", "in", "if", "else", "true", "false", "let", "for", "while", "repeat", "match", "stop", "break",
];

fn symbol_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%', b'=', ..] => Some(2),
        [b'.', b'.', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => Some(2),
        [b'=' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%', ..] => Some(1),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b'.' | b':' | b';', ..] => Some(1),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    Quoted,
    UnclosedQuote,
    Symbol,
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether an expression could refer to something called this.
pub fn is_name(text: &str) -> bool {
    text.chars().all(in_word) && text.starts_with(|c: char| !c.is_ascii_digit()) && !KEYWORDS.contains(&text)
}

/// Everything in the text that could be a name.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !in_word(c)).filter(|word| !word.is_empty())
}

/// The first token at or after `from`.
pub fn token_at(text: &str, from: usize) -> Token<'_> {
    let mut rest = text[from..].trim_start();
    while rest.starts_with('#') {
        rest = rest.trim_start_matches(|c| c != '\n').trim_start();
    }
    let start = text.len() - rest.len();
    let word_length = || rest.find(|c| !in_word(c)).unwrap_or(rest.len());
    let (class, length) = match rest.chars().next() {
        None => (Class::End, 0),
        Some('0'..='9') => (Class::Number, word_length()),
        Some(c) if in_word(c) => (Class::Word, word_length()),
        Some(quote @ ('\'' | '"')) => match rest[1..].find([quote, '\n']) {
            Some(inside) if rest[1 + inside..].starts_with(quote) => (Class::Quoted, inside + 2),
            _ => (Class::UnclosedQuote, 1),
        },
        Some(c) => symbol_length(rest).map_or((Class::Stray, c.len_utf8()), |length| (Class::Symbol, length)),
    };
    Token { class, text: &rest[..length], start, starts_line: text[from..start].contains('\n') }
}
