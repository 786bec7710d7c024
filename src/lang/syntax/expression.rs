//! Parses expressions.

use std::borrow::Cow;

use super::ast::{Arithmetic, Comparison, Kind, Name, Node, Operator, Query};
use super::lexer::{Class, token_at};
use super::parser::{Parsed, Parser};
use crate::lang::diagnostics::{Problem, Span};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Loosest,
    Or,
    And,
    Compare,
    Range,
    Sum,
    Product,
}

fn operator(text: &str) -> Option<(Operator, Binding)> {
    let compare = |comparison| (Operator::Compare(comparison), Binding::Compare);
    Some(match text {
        "or" => (Operator::Or, Binding::Or),
        "and" => (Operator::And, Binding::And),
        "==" => compare(Comparison::Equal),
        "!=" => compare(Comparison::NotEqual),
        "<" => compare(Comparison::Less),
        "<=" => compare(Comparison::AtMost),
        ">" => compare(Comparison::Greater),
        ">=" => compare(Comparison::AtLeast),
        "in" => (Operator::In, Binding::Compare),
        ".." => (Operator::Range, Binding::Range),
        "+" => (Operator::Arithmetic(Arithmetic::Add), Binding::Sum),
        "-" => (Operator::Arithmetic(Arithmetic::Subtract), Binding::Sum),
        "*" => (Operator::Arithmetic(Arithmetic::Multiply), Binding::Product),
        "/" => (Operator::Arithmetic(Arithmetic::Divide), Binding::Product),
        "%" => (Operator::Arithmetic(Arithmetic::Remainder), Binding::Product),
        _ => return None,
    })
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Node> {
        let node = self.tighter_than(Binding::Loosest)?;
        let has_clause = self.continues() && ["while", "if", "for", ":"].iter().any(|word| self.sees(word));
        if !has_clause {
            return Ok(node);
        }
        let Some(mut query) = node.as_query().map(Cow::into_owned) else {
            return Ok(node);
        };
        if self.take("while") {
            let leading = Query { filter: Some(self.tighter_than(Binding::Loosest)?), stops: true, ..query.clone() };
            query.source = self.node(node.span, Kind::Query(Box::new(leading)));
        }
        if self.continues() && self.take("if") {
            query.filter = Some(self.tighter_than(Binding::Loosest)?);
        }
        if self.take(":") {
            query.value = Some(self.tighter_than(Binding::Loosest)?);
        } else if self.continues() && self.take("for") {
            (query.value, query.goes_on) = (Some(self.nested(self.lines_matter, Self::expression)?), true);
        }
        Ok(self.node(node.span, Kind::Query(Box::new(query))))
    }

    fn node(&self, start: Span, kind: Kind) -> Node {
        Node { kind, span: self.since(start) }
    }

    fn tighter_than(&mut self, floor: Binding) -> Parsed<Node> {
        let depth = self.depth;
        let start = self.here();
        let mut left = self.operand()?;
        let mut compared = false;
        loop {
            let negated = self.sees("not") && self.second().text == "in";
            let Some((operator, binding)) = operator(if negated { "in" } else { self.next.text }) else { break };
            // No statement starts with `and` or `or`, so they may start a line.
            if binding <= floor || (binding > Binding::And && !self.continues()) {
                break;
            }
            if compared && binding == Binding::Compare {
                return Err(Problem::error(self.here(), "comparisons cannot be chained")
                    .help("join two with `and`, as in `1 < x and x < 5`"));
            }
            compared = binding == Binding::Compare;
            self.deepen()?;
            self.take("not");
            self.advance();
            let right = self.tighter_than(binding)?;
            left = self.node(start, Kind::Binary(operator, Box::new(left), Box::new(right)));
            if negated {
                left = self.node(start, Kind::Not(Box::new(left)));
            }
        }
        if floor == Binding::Loosest && self.continues() && self.sees("after") && self.second().text == "{" {
            self.deepen()?;
            self.advance();
            let steps = self.nested(true, Self::block)?;
            left = self.node(start, Kind::After(Box::new(left), steps));
        }
        self.depth = depth;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Node> {
        let start = self.here();
        let kind = if self.take("not") {
            self.deepen()?;
            Kind::Not(Box::new(self.tighter_than(Binding::And)?))
        } else if self.take("-") {
            self.deepen()?;
            match self.operand()? {
                Node { kind: Kind::Number(number), .. } => Kind::Number(-number),
                inner => Kind::Negate(Box::new(inner)),
            }
        } else {
            return self.postfix();
        };
        Ok(self.node(start, kind))
    }

    fn postfix(&mut self) -> Parsed<Node> {
        let start = self.here();
        let mut node = self.primary()?;
        while self.continues() && (self.sees(".") || self.sees("[")) {
            self.deepen()?;
            let kind = if !self.take(".") {
                Kind::Index(Box::new(node), Box::new(self.enclosed("[", "]")?))
            } else if matches!(node.kind, Kind::Number(_)) && self.next.class == Class::Number {
                return Err(Problem::error(start.to(self.here()), "only whole numbers are allowed")
                    .help("multiply first and then divide: one and a half times `x` is `x * 3 / 2`"));
            } else {
                Kind::Field(Box::new(node), self.name()?)
            };
            node = self.node(start, kind);
        }
        Ok(node)
    }

    fn enclosed(&mut self, open: &str, close: &str) -> Parsed<Node> {
        let opening = self.here();
        self.require(open)?;
        let inner = self.nested(false, Self::expression)?;
        self.close(close, opening)?;
        Ok(inner)
    }

    fn primary(&mut self) -> Parsed<Node> {
        let start = self.here();
        let text = self.next.text;
        let kind = match (self.next.class, text) {
            (Class::Number, _) => Kind::Number(self.number()?),
            (Class::Quoted, _)
                if text.split('{').skip(1).any(|rest| rest.starts_with(char::is_alphabetic) && rest.contains('}')) =>
            {
                return Err(Problem::error(start, "braces are not filled in inside a quoted value").help(
                    "give each case a template of its own: `cases` in the output, or `if ... { say '...' }` in a rule",
                ));
            }
            (Class::Quoted, _) => Kind::Quoted(self.advance().text[1..text.len() - 1].to_owned()),
            (_, "true" | "false") => Kind::Bool(self.advance().text == "true"),
            (_, "(") => return self.enclosed("(", ")"),
            (_, "[") => Kind::List(self.bracketed("]", Self::expression)?),
            (_, "{") if self.starts_a_record() => Kind::Record(self.bracketed("}", Self::record_field)?),
            _ if self.channel() == Some(super::ast::Channel::Fail) => Kind::Fail(self.nested(false, Self::told)?),
            (_, "if") => self.nested(false, Self::choice)?,
            _ => {
                let name = self.name().map_err(|_| self.expected("a value"))?;
                if self.sees("(") && self.continues() {
                    Kind::Call(name, self.bracketed(")", Self::expression)?)
                } else {
                    Kind::Name(name.text)
                }
            }
        };
        Ok(self.node(start, kind))
    }

    /// Any other brace is more likely a block after a missing value.
    fn starts_a_record(&self) -> bool {
        let name = self.second();
        name.class == Class::Word && matches!(token_at(self.text, name.end()).text, "=" | ":")
    }

    fn record_field(&mut self) -> Parsed<(Name, Node)> {
        let name = self.name()?;
        self.require("=").map_err(|problem| problem.help("a record is written as in `{ from = 1, to = 38 }`"))?;
        Ok((name, self.expression()?))
    }

    fn number(&mut self) -> Parsed<i64> {
        let span = self.here();
        let digits = self.advance().text.replace('_', "");
        digits.parse().map_err(|_| {
            if digits.bytes().all(|byte| byte.is_ascii_digit()) {
                Problem::error(span, format!("this number is too large; the largest is {}", i64::MAX))
            } else {
                let is_dice = digits.trim_matches(|c: char| c.is_ascii_digit()) == "d";
                let help = if is_dice {
                    "declare the dice as `[dice.NAME]`, with `sides` and `count`, and write `roll(NAME)`"
                } else {
                    "to multiply, write `*`, as in `2 * x`"
                };
                Problem::error(span, "this is neither a number nor a name").help(help)
            }
        })
    }

    /// `if test { a } else { b }` as a value.
    fn choice(&mut self) -> Parsed<Kind> {
        self.advance();
        let test = self.expression()?;
        let then = self.enclosed("{", "}")?;
        self.require("else").map_err(|problem| problem.help("an `if` that gives a value needs one for both cases"))?;
        let otherwise = if self.sees("if") { self.primary()? } else { self.enclosed("{", "}")? };
        Ok(Kind::If(Box::new([test, then, otherwise])))
    }
}
