//! Parses the statements of a `do`.

use super::ast::{Arithmetic, Channel, Comparison, Kind, Operator, Segment, Statement, Step};
use super::lexer::Class;
use super::parser::{Parsed, Parser};
use crate::lang::diagnostics::Problem;

/// The steps that take a template.
pub const CHANNELS: [(&str, Channel); 4] =
    [("say", Channel::Say), ("warn", Channel::Warn), ("print", Channel::Print), ("fail", Channel::Fail)];

impl Parser<'_> {
    pub fn statements(&mut self) -> Parsed<Vec<Step>> {
        let mut statements = Vec::new();
        loop {
            while self.take(";") {}
            if self.ends_block() {
                return Ok(statements);
            }
            statements.push(self.step(Self::statement)?);
            if !(self.next.starts_line || self.sees(";") || self.ends_block()) {
                let problem = self.expected("a new line or `;`");
                return Err(match self.next.text {
                    "=" | "+=" | "-=" => {
                        problem.help("two statements are separated by `;` or a new line, and not by `and`")
                    }
                    "," => problem.help("statements are separated by `;`, and a number has no commas"),
                    _ if self.text[..self.next.start].ends_with('\'') => {
                        problem.help("text with an apostrophe in it goes between double quotes")
                    }
                    _ => problem,
                });
            }
        }
    }

    fn step(&mut self, parse: fn(&mut Self) -> Parsed<Statement>) -> Parsed<Step> {
        let start = self.here();
        let statement = self.nested(true, parse)?;
        Ok(Step { statement, span: self.since(start) })
    }

    fn ends_block(&self) -> bool {
        self.next.class == Class::End || self.sees("}")
    }

    pub fn block(&mut self) -> Parsed<Vec<Step>> {
        let opening = self.here();
        self.require("{").map_err(|problem| problem.or_help("what is to be done goes in braces: `{ ... }`"))?;
        let statements = self.statements()?;
        self.close("}", opening)?;
        Ok(statements)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let start = self.here();
        if let Some(channel) = self.channel() {
            return Ok(Statement::Tell(channel, self.told()?, self.since(start)));
        }
        if matches!(self.next.text, "elif" | "elseif" | "elsif") {
            return Err(self.expected("a statement").help("write `else if`"));
        }
        Ok(if self.take("let") {
            let name = self.name()?;
            let of = if self.take(":") { Some(self.type_name()?) } else { None };
            self.require("=")?;
            Statement::Let(name, of, self.expression()?)
        } else if self.take("if") {
            self.branches()?
        } else if self.take("match") {
            self.cases()?
        } else if self.take("for") {
            Statement::For(self.expression()?, self.block()?)
        } else if self.take("while") {
            Statement::While(self.expression()?, self.block()?)
        } else if self.take("repeat") {
            Statement::Repeat(self.expression()?, self.block()?)
        } else if self.take("stop") {
            Statement::Stop
        } else if self.take("break") {
            Statement::Break(start)
        } else {
            self.assignment_or_call()?
        })
    }

    /// These words are special only before a quote, so they stay free as names.
    pub fn channel(&self) -> Option<Channel> {
        let (_, channel) = CHANNELS.iter().find(|(word, _)| self.sees(word))?;
        (self.second().class == Class::Quoted).then_some(*channel)
    }

    /// The template after a channel's word.
    pub fn told(&mut self) -> Parsed<Vec<Segment>> {
        self.advance();
        let quoted = self.advance();
        self.template(quoted.start + 1, quoted.end() - 1)
    }

    fn branches(&mut self) -> Parsed<Statement> {
        let (test, then) = (self.expression()?, self.block()?);
        let otherwise = if !self.take("else") {
            Vec::new()
        } else if self.take("if") {
            vec![self.step(Self::branches)?]
        } else {
            self.block()?
        };
        Ok(Statement::If(test, then, otherwise))
    }

    fn cases(&mut self) -> Parsed<Statement> {
        let subject = self.expression()?;
        let opening = self.here();
        self.require("{")?;
        let (mut cases, mut otherwise) = (Vec::new(), Vec::new());
        while !self.ends_block() {
            if self.take("else") {
                otherwise = self.block()?;
                break;
            }
            let mut values = Vec::new();
            while values.is_empty() || self.take(",") {
                self.deepen()?;
                values.push(self.expression()?);
            }
            cases.push((values, self.block()?));
        }
        self.close("}", opening)?;
        Ok(Statement::Match(subject, cases, otherwise))
    }

    fn assignment_or_call(&mut self) -> Parsed<Statement> {
        let target = self.expression()?;
        let operation = match self.next.text {
            "=" => None,
            "+=" => Some(Arithmetic::Add),
            "-=" => Some(Arithmetic::Subtract),
            "*=" => Some(Arithmetic::Multiply),
            "/=" => Some(Arithmetic::Divide),
            "%=" => Some(Arithmetic::Remainder),
            _ if self.is_at_cut() && !matches!(target.kind, Kind::Call(..)) => None,
            _ => {
                let help = match target.kind {
                    Kind::Call(name, arguments) => return Ok(Statement::Call(name, arguments, target.span)),
                    Kind::Binary(Operator::Compare(Comparison::Equal), ..) => "to change a value, write a single `=`",
                    Kind::Binary(Operator::Arithmetic(_), ..) => "to change a value, write `+=` or `-=`",
                    _ => {
                        "a statement changes something, as `player.score += 1` does, or is a call, as `walk(player, 3)` is"
                    }
                };
                return Err(Problem::error(target.span, "this works out a value, but does nothing with it").help(help));
            }
        };
        if ["=- ", "=+"].iter().any(|slip| self.text[self.next.start..].starts_with(slip)) {
            return Err(Problem::error(self.here(), "the sign comes before the `=`")
                .help("write `+=` to add, and `-=` to take away"));
        }
        self.advance();
        Ok(Statement::Assign(target, operation, self.expression()?))
    }
}
