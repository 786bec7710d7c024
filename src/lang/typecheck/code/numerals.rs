//! The styles that say how a number is written: `decimal`, `ratio`, `zeros` and `letter`.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Expr, Numeral, Op, Segment, Style, Type};
use crate::lang::syntax::ast::{Kind, Node};
use crate::lang::typecheck::checker::{Checked, Checker};
use crate::limits;

impl Checker<'_> {
    /// `numeral` with one more style, such as `zeros` with the `3` of `zeros(n, 3)`.
    pub fn numeral(&mut self, numeral: Numeral, style: &str, setting: &Node) -> Checked<Numeral> {
        let styled = match (style, &setting.kind) {
            ("letter", Kind::Quoted(first)) if first == "a" || first == "A" => {
                Numeral { first_letter: first.chars().next(), ..numeral }
            }
            ("letter", _) => return self.fail(Problem::error(setting.span, "the letter for 1 is `'A'` or `'a'`")),
            ("zeros", _) => Numeral { digits: self.digit_count(setting)?, ..numeral },
            _ => Numeral { places: self.digit_count(setting)?, ..numeral },
        };
        if styled.first_letter.is_some() && styled.digits + styled.places > 0 {
            return self.fail(Problem::error(setting.span, "a letter has no places or leading zeros"));
        }
        Ok(styled)
    }

    fn digit_count(&mut self, count: &Node) -> Checked<usize> {
        match self.expect(count, &Type::Int)? {
            Expr::Const(count @ 0..=limits::DIGITS) => Ok(count as usize),
            Expr::Op(Op::Param(_), ..) => Ok(0),
            _ => {
                let message = format!("a count of digits is a fixed number from 0 to {}", limits::DIGITS);
                self.fail(Problem::error(count.span, message))
            }
        }
    }

    pub fn shown_number(&mut self, name: &str, number: &Node, setting: &Node, style: Style) -> Checked<Segment> {
        let numeral = self.numeral(style.numeral, name, setting)?;
        match self.shown(number, Style { numeral, ..style })? {
            Segment::Value(_, of, _) if *of.item().unwrap_or(&of) != Type::Int => {
                self.fail(Problem::error(number.span, format!("expected a number, but this is {}", self.describe(&of))))
            }
            piece => Ok(piece),
        }
    }

    /// The two numbers are divided only when they are written, with room for all the places.
    pub fn shown_ratio(&mut self, [top, bottom, places]: [&Node; 3], style: Style) -> Checked<Segment> {
        let numeral = self.numeral(style.numeral, "ratio", places)?;
        let pair = self.each([top, bottom], |checker, number| checker.expect(number, &Type::Int))?;
        Ok(Segment::Value(self.list_of(pair), Type::Int, Style { numeral, is_ratio: true, ..style }))
    }
}
