//! The parser's entry points, and its handling of tokens.

use super::Origin;
use super::ast::{Name, Node, Segment, Step, TypeName};
use super::lexer::{Class, KEYWORDS, Token, token_at};
use crate::lang::diagnostics::{Problem, Span, shorten};
use crate::limits;

const NOTHING_MORE: &str = "nothing more";

pub(super) type Parsed<T> = Result<T, Problem>;

pub fn parse_expression(text: &str, origin: &Origin) -> Parsed<Node> {
    Parser::new(text, origin).whole(Parser::expression)
}

pub fn parse_block(text: &str, origin: &Origin) -> Parsed<Vec<Step>> {
    Parser::new(text, origin).whole(Parser::statements)
}

pub fn parse_template(text: &str, origin: &Origin) -> Parsed<Vec<Segment>> {
    Parser::new(text, origin).template(0, text.len())
}

pub fn parse_type(text: &str, origin: &Origin) -> Parsed<TypeName> {
    Parser::new(text, origin).whole(Parser::type_name)
}

pub fn parse_signature(text: &str, origin: &Origin) -> Parsed<Vec<(Name, TypeName)>> {
    Parser::new(text, origin).whole(Parser::signature)
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub origin: &'a Origin,
    pub next: Token<'a>,
    /// Where the last token that was taken ends.
    pub taken_to: usize,
    /// Between statements a line break ends an expression; inside brackets it doesn't.
    pub lines_matter: bool,
    pub depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, origin: &'a Origin) -> Self {
        Self { text, origin, next: token_at(text, 0), taken_to: 0, lines_matter: false, depth: 0 }
    }

    fn whole<T>(mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let parsed = part(&mut self)?;
        if self.next.class == Class::End { Ok(parsed) } else { Err(self.expected(NOTHING_MORE)) }
    }

    pub fn advance(&mut self) -> Token<'a> {
        self.taken_to = self.next.end();
        std::mem::replace(&mut self.next, token_at(self.text, self.taken_to))
    }

    pub fn second(&self) -> Token<'a> {
        token_at(self.text, self.next.end())
    }

    pub fn sees(&self, text: &str) -> bool {
        self.next.text == text
    }

    /// Whether the next token may carry on the present expression.
    pub fn continues(&self) -> bool {
        !(self.lines_matter && self.next.starts_line)
    }

    pub fn take(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.advance();
        }
        seen
    }

    /// Whether the rest has yet to be typed.
    pub fn is_at_cut(&self) -> bool {
        self.origin.is_cut_short && self.next.class == Class::End
    }

    pub fn require(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) || self.is_at_cut() { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if (self.next.class != Class::Word || KEYWORDS.contains(&self.next.text)) && !self.is_at_cut() {
            return Err(self.expected("a name"));
        }
        Ok(Name { span: self.here(), text: self.advance().text.to_owned() })
    }

    pub fn here(&self) -> Span {
        let start = if self.next.class == Class::End { self.taken_to } else { self.next.start };
        self.origin.span(start, start + self.next.text.len())
    }

    pub fn since(&self, start: Span) -> Span {
        start.to(self.origin.span(self.taken_to, self.taken_to))
    }

    /// Counts one more level. Later passes recurse over the tree, so its depth has a limit.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("this is nested more than {} deep, which is the limit", limits::NESTING);
            return Err(Problem::error(self.here(), message).help("split it into several rules or statements"));
        }
        Ok(())
    }

    pub fn nested<T>(&mut self, lines_matter: bool, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = (self.depth, self.lines_matter);
        self.deepen()?;
        self.lines_matter = lines_matter;
        let parsed = part(self)?;
        (self.depth, self.lines_matter) = outer;
        Ok(parsed)
    }

    /// Items separated by commas, from the opening bracket, which is next, to `close`.
    pub fn bracketed<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let opening = self.here();
        self.advance();
        let mut items = Vec::new();
        while !self.sees(close) && self.next.class != Class::End {
            items.push(self.nested(false, &mut item)?);
            if !self.take(",") {
                break;
            }
        }
        self.close(close, opening)?;
        Ok(items)
    }

    pub fn close(&mut self, close: &str, opening: Span) -> Parsed<()> {
        if self.next.class == Class::End && !self.is_at_cut() {
            return Err(
                Problem::error(opening, "this bracket is never closed").help(format!("add the missing `{close}`"))
            );
        }
        self.require(close)
    }

    pub fn expected(&self, what: &str) -> Problem {
        let found = shorten(self.next.text);
        let message = match self.next.class {
            Class::End => format!("expected {what}, but the text ends here"),
            Class::UnclosedQuote => "this quote is never closed".to_owned(),
            _ if what == NOTHING_MORE => format!("`{found}` cannot stand here"),
            _ => format!("expected {what}, but found `{found}`"),
        };
        let help = match self.next.text {
            "=" => "to compare two values, write `==`; to change one, use `do`",
            "+=" | "-=" | "*=" | "/=" | "%=" => "only `do` can change a value",
            "==" => "to change a value, write a single `=`",
            "&&" | "&" | "AND" | "And" => "write `and`",
            "||" | "|" | "OR" | "Or" => "write `or`",
            "!" => "write `not`",
            "is" => "to compare two values, write `==`",
            "+" => "to add one, write `+= 1`",
            _ if self.text[..self.taken_to].ends_with('%') => {
                "there are no percentages: half the time is `chance(1, 2)`, and a tenth of `x` is `x / 10`"
            }
            ":" if what == "`}`" => "to line values up, write `{pad(value, 3)}`",
            "then" | ":" => "what follows `if`, `for` or `while` goes in braces: `if ... { ... }`",
            "‘" | "’" | "“" | "”" => "use straight quotes: 'like this'",
            _ if self.next.class == Class::Stray && !self.next.text.is_ascii() => "use the plain ASCII sign",
            _ => return Problem::error(self.here(), message),
        };
        Problem::error(self.here(), message).help(help)
    }
}
