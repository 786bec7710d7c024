//! `name in list if filter: value`, and the functions that go through a list.

use super::checker::{Checked, Checker, Typed};
use super::state::present;
use crate::diagnostics::{Problem, Span};
use crate::ir::{Comparison, Expr, Fold, Op, Slot, Type};
use crate::syntax::ast::Node;

/// A query before it is known what is wanted from it.
struct Parts {
    slot: Slot,
    source: Expr,
    item: Type,
    filter: Expr,
    /// What follows the `:`.
    value: Option<(Typed, Span)>,
}

impl Parts {
    fn fold(self, fold: Fold, value: Expr) -> Expr {
        Expr::query(fold, self.slot, self.source, self.filter, value)
    }

    fn take_value(&mut self, whole: Span) -> (Typed, Span) {
        self.value.take().unwrap_or((Expr::slot(self.slot).typed(self.item.clone()), whole))
    }
}

impl Checker<'_> {
    /// A plain list counts as a query with neither filter nor value.
    fn parts(&mut self, node: &Node, value_hint: Option<&Type>) -> Checked<Parts> {
        let Some(query) = node.as_query() else {
            let (source, item) = self.list(node, None)?;
            return Ok(Parts { slot: self.slot(node.span), source, item, filter: Expr::TRUE, value: None });
        };
        let source_hint =
            value_hint.filter(|hint| query.value.is_none() && matches!(hint, Type::Enum(_) | Type::Square));
        let (source, item) = self.list(&query.source, source_hint)?;
        let slot = self.slot(node.span);
        self.bind(&query.name.text, Expr::slot(slot).typed(item.clone()));
        let filter = query.filter.map_or(Ok(Expr::TRUE), |filter| self.expect(&filter, &Type::Bool));
        let value = query.value.map(|value| Ok((self.expr(&value, value_hint)?, value.span))).transpose()?;
        Ok(Parts { slot, source, item, filter: filter?, value })
    }

    pub fn query_as_list(&mut self, node: &Node, hint: Option<&Type>) -> Checked<Typed> {
        self.scoped(|checker| {
            let mut parts = checker.parts(node, hint.and_then(Type::item))?;
            if parts.value.is_none() && parts.filter == Expr::TRUE {
                return Ok(parts.source.typed(parts.item.list()));
            }
            if let Some((_, span)) = parts.value.as_ref().filter(|(value, _)| value.of.item().is_some()) {
                return checker.fail(Problem::error(*span, "a query cannot make a list of lists"));
            }
            let (value, _) = parts.take_value(node.span);
            Ok(parts.fold(Fold::Collect(checker.result_list()), value.expr).typed(value.of.list()))
        })
    }

    /// `count`, `any` and `all`.
    pub fn tally(&mut self, function: &str, node: &Node) -> Checked<Typed> {
        self.scoped(|checker| {
            let mut parts = checker.parts(node, Some(&Type::Bool))?;
            let test = parts.value.take().map(|(test, span)| checker.coerce(test, &Type::Bool, span)).transpose()?;
            let test =
                match (function, test) {
                    ("all", Some(test)) => Expr::op(Op::Not, [test]),
                    ("all", None) => {
                        let problem = Problem::error(node.span, "`all` needs a test after a `:`");
                        return checker.fail(problem.help(
                            "`if` chooses whom to ask, and `:` what to ask, as in `all(p in living: p.score > 0)`",
                        ));
                    }
                    (_, test) => test.unwrap_or(Expr::TRUE),
                };
            parts.filter = parts.filter.and(test);
            let count = |parts: Parts| match parts.filter {
                Expr::TRUE => Expr::op(Op::Length, [parts.source]),
                _ => parts.fold(Fold::Count, Expr::TRUE),
            };
            Ok(match function {
                "count" => count(parts).typed(Type::Int),
                "any" if parts.filter == Expr::TRUE => {
                    Expr::op(Op::Compare(Comparison::Greater), [count(parts), Expr::Const(0)]).typed(Type::Bool)
                }
                "any" => parts.fold(Fold::Any, Expr::TRUE).typed(Type::Bool),
                _ => Expr::op(Op::Not, [parts.fold(Fold::Any, Expr::TRUE)]).typed(Type::Bool),
            })
        })
    }

    /// `sum`, `min`, `max`, `most`, `least` and `sorted`.
    pub fn measure(&mut self, function: &str, node: &Node) -> Checked<Typed> {
        self.scoped(|checker| {
            let mut parts = checker.parts(node, None)?;
            let (value, span) = parts.take_value(node.span);
            let (key, key_type) = match value.of {
                Type::Enum(_) if function != "sum" => (present(value.expr, value.of.clone()), value.of),
                _ => (checker.coerce(value, &Type::Int, span)?, Type::Int),
            };
            let items = parts.item.clone().list();
            let (fold, of) = match function {
                "sum" => (Fold::Sum, key_type),
                "min" => (Fold::Min, key_type),
                "max" => (Fold::Max, key_type),
                "most" => (Fold::Most(checker.result_list()), items),
                "least" => (Fold::Least(checker.result_list()), items),
                _ => (Fold::Sorted(checker.result_list()), items),
            };
            Ok(parts.fold(fold, key).typed(of))
        })
    }
}
