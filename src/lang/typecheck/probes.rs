//! Puts in the probes that a rule set asks for. They note what a game reaches, and change nothing in it.

use super::checker::{Checked, Checker};
use crate::lang::ir::{Comparison, Expr, Op, Place, Probe, SpotId, Stmt, Type};
use crate::lang::syntax::ast::{Kind, Node, Operator, Step};

impl Checker<'_> {
    /// A constant gets none, because it must still switch off what it would.
    pub fn probed(&mut self, node: &Node, expr: Expr, of: &Type) -> Expr {
        let Some(spot) = self.set.probes.as_ref().and_then(|probes| probes.of_condition(node)) else { return expr };
        if *of != Type::Bool || expr.constant().is_some() {
            return expr;
        }
        match (&node.kind, expr) {
            (Kind::Binary(Operator::Compare(_), ..), Expr::Op(Op::Compare(test), sides, _)) => {
                self.probe(spot, Some(test), sides).written_at(node.span)
            }
            (_, expr) => self.probe(spot, Some(Comparison::NotEqual), vec![expr, Expr::FALSE]).written_at(node.span),
        }
    }

    pub fn probed_step(&mut self, step: &Step) -> Checked<Vec<Stmt>> {
        let mut checked = self.noted_statement(&step.statement)?;
        let Some(spot) = self.set.probes.as_ref().and_then(|probes| probes.of_step(step)) else { return Ok(checked) };
        // The size of a running total is worth noting, where reading it again can do no harm.
        let total = match checked.as_slice() {
            [Stmt::Update(place @ Place::Slot(_), ..)] => Some(place.clone()),
            [Stmt::Update(place @ Place::Field(_, _, row, _), ..)] if matches!(**row, Expr::Get(_)) => {
                Some(place.clone())
            }
            _ => None,
        };
        checked.insert(0, Stmt::Discard(self.probe(spot, None, vec![Expr::FALSE, Expr::FALSE])));
        if let Some(total) = total {
            checked.push(Stmt::Discard(self.probe(spot, None, vec![Expr::Get(total), Expr::FALSE])));
        }
        Ok(checked)
    }

    fn probe(&mut self, spot: SpotId, test: Option<Comparison>, operands: Vec<Expr>) -> Expr {
        self.usage.probes += 1;
        Expr::op(Op::Probe(Probe { spot, number: self.usage.probes, test }), operands)
    }
}
