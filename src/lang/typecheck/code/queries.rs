//! `name in list if filter: value`, and the functions that go through a list.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Comparison, Expr, Fold, ListId, Op, Slot, Type};
use crate::lang::syntax::ast::{Kind, Node, Query};
use crate::lang::typecheck::checker::{Checked, Checker, Typed};
use crate::lang::typecheck::declare::state::present;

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
    fn take_value(&mut self, whole: Span) -> (Typed, Span) {
        self.value.take().unwrap_or((Expr::slot(self.slot).typed(self.item.clone()), whole))
    }
}

/// What follows the `:` of a query that goes through several lists.
fn last_value(query: &mut Query) -> Option<&mut Option<Node>> {
    if !query.goes_on {
        return Some(&mut query.value);
    }
    let inner = query.value.as_mut()?;
    inner.kind = Kind::Query(Box::new(inner.as_query()?.into_owned()));
    if let Kind::Query(inner) = &mut inner.kind { last_value(inner) } else { None }
}

impl Checker<'_> {
    /// A plain list counts as a query with neither filter nor value. So does one that goes through several lists.
    fn parts(&mut self, node: &Node, value_hint: Option<&Type>, is_key: bool) -> Checked<Parts> {
        match node.as_query().filter(|query| !query.goes_on) {
            Some(query) => self.parts_of(&query, node.span, value_hint, is_key),
            None => {
                let (source, item) = self.list(node, None)?;
                Ok(Parts { slot: self.slot(node.span), source, item, filter: Expr::TRUE, value: None })
            }
        }
    }

    fn parts_of(&mut self, query: &Query, span: Span, value_hint: Option<&Type>, is_key: bool) -> Checked<Parts> {
        let source_hint =
            value_hint.filter(|hint| query.value.is_none() && matches!(hint, Type::Enum(_) | Type::Square));
        let (source, item) = self.list(&query.source, source_hint)?;
        let slot = self.slot(span);
        self.bind(&query.name.text, Expr::slot(slot).typed(item.clone()));
        self.note_source(&query.source, item.clone().list());
        let filter = query.filter.as_ref().map_or(Ok(Expr::TRUE), |filter| self.expect(filter, &Type::Bool));
        let check = |value: &Node| {
            let typed = match &value.kind {
                Kind::List(keys) if is_key => self.keys(keys)?,
                _ if query.goes_on => self.list(value, value_hint).map(|(list, item)| list.typed(item.list()))?,
                _ => self.expr(value, value_hint)?,
            };
            Ok((typed, value.span))
        };
        let value = query.value.as_ref().map(check).transpose()?;
        Ok(Parts { slot, source, item, filter: filter?, value })
    }

    /// Several keys may differ in type, so they are a record whose fields are numbered.
    fn keys(&mut self, keys: &[Node]) -> Checked<Typed> {
        let keys = self.each(keys, |checker, node| {
            let key = checker.expr(node, None)?;
            checker.require_order(&key.of, node.span).map(|()| key)
        })?;
        let fields = keys.iter().enumerate().map(|(index, key)| (format!("{index:06}"), key.of.clone()));
        let of = Type::Record(self.game.types.record(fields.collect()));
        Ok(self.whole_of(keys.into_iter().map(|key| key.expr).collect(), &of).typed(of))
    }

    fn require_order(&mut self, of: &Type, span: Span) -> Checked<()> {
        match of {
            Type::List(item) => self.require_order(item, span),
            Type::Record(_) => self.fail(
                Problem::error(span, "records have no order")
                    .help("say which fields to go by, as in `sorted(r in list: [r.from, r.to])`"),
            ),
            _ => Ok(()),
        }
    }

    fn fold(&mut self, parts: Parts, fold: Fold, value: Expr) -> Expr {
        Expr::query(fold, parts.slot, self.opened(parts.source, &parts.item), parts.filter, value)
    }

    fn list_of_parts(&mut self, mut parts: Parts, span: Span) -> Typed {
        if parts.value.is_none() && parts.filter == Expr::TRUE {
            return parts.source.typed(parts.item.list());
        }
        let (value, _) = parts.take_value(span);
        let source = self.opened(parts.source, &parts.item);
        self.collect_values(parts.slot, source, parts.filter, value)
    }

    /// Lists and records are counted first, and then taken by their positions.
    fn leading(&mut self, parts: Parts, span: Span) -> Typed {
        let (fold, item) = (Fold::Leading(self.result_list()), parts.item.clone());
        if !item.is_compound() {
            return Expr::query(fold, parts.slot, parts.source, parts.filter, Expr::TRUE).typed(item.list());
        }
        let found = self.with_value(parts.source, span, |checker, list| {
            let leading = Expr::query(fold, parts.slot, checker.opened(list.clone(), &item), parts.filter, Expr::TRUE);
            let positions = checker.positions(leading, &Type::Int);
            checker.select(list, &item, positions)
        });
        found.typed(item.list())
    }

    pub fn query_as_list(&mut self, node: &Node, hint: Option<&Type>) -> Checked<Typed> {
        self.scoped(|checker| {
            let item_hint = hint.and_then(Type::item);
            if let Some(query) = node.as_query().filter(|query| query.stops) {
                let parts = checker.parts_of(&query, node.span, item_hint, false)?;
                return Ok(checker.leading(parts, node.span));
            }
            let Some(mut query) = node.as_query().filter(|query| query.goes_on) else {
                let parts = checker.parts(node, item_hint, false)?;
                return Ok(checker.list_of_parts(parts, node.span));
            };
            if last_value(query.to_mut()).is_none_or(|value| value.is_none()) {
                let problem =
                    Problem::error(node.span, "a query with `for` needs a further list, and a value after `:`");
                return checker.fail(problem.help("write it as in `a in 1..3 for b in 1..a: [a, b]`"));
            }
            let mut parts = checker.parts_of(&query, node.span, item_hint, false)?;
            let (Typed { expr, of }, _) = parts.take_value(node.span);
            let fold = Fold::Collect(checker.result_list());
            Ok(checker.fold(parts, fold, Expr::op(Op::Spread, [expr])).typed(of))
        })
    }

    /// `count`, `any`, `all` and `longest_run`.
    pub fn tally(&mut self, function: &str, node: &Node) -> Checked<Typed> {
        if let Kind::Field(_, name) = &node.kind {
            self.scope.only_counted = Some(name.span);
        }
        self.scoped(|checker| {
            let mut parts = match node.as_query().filter(|query| query.goes_on) {
                None => checker.parts(node, Some(&Type::Bool), false)?,
                Some(mut query) => {
                    let passes = Node { kind: Kind::Bool(true), span: node.span };
                    if function != "all"
                        && let Some(test) = last_value(query.to_mut())
                    {
                        test.get_or_insert(passes);
                    }
                    let tests = Node { kind: Kind::Query(Box::new(query.into_owned())), span: node.span };
                    let mut parts = checker.parts(&tests, None, false)?;
                    Parts { value: Some(parts.take_value(node.span)), ..parts }
                }
            };
            if let Some((value, span)) =
                parts.value.as_ref().filter(|(value, _)| function == "count" && value.of != Type::Bool)
            {
                let message =
                    format!("expected a condition (true or false), but this is {}", checker.describe(&value.of));
                let help =
                    "in `count`, a `:` is followed by the test for what is counted; write `: true` to count them all";
                return checker.fail(Problem::error(*span, message).help(help));
            }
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
                    ("longest_run", None) if parts.filter == Expr::TRUE => {
                        let problem = Problem::error(node.span, "`longest_run` needs a test after a `:`");
                        return checker.fail(problem.help("write it as in `longest_run(n in 1..6: n in game.dice)`"));
                    }
                    (_, test) => test.unwrap_or(Expr::TRUE),
                };
            parts.filter = parts.filter.and(test);
            let is_positive = |count| Expr::op(Op::Compare(Comparison::Greater), [count, Expr::Const(0)]);
            Ok(match (function, parts.filter == Expr::TRUE) {
                ("longest_run", _) => checker.fold(parts, Fold::LongestRun, Expr::TRUE).typed(Type::Int),
                ("count", true) => checker.count_of(parts.source, &parts.item).typed(Type::Int),
                ("count", false) => checker.fold(parts, Fold::Count, Expr::TRUE).typed(Type::Int),
                ("any", true) => is_positive(Expr::op(Op::Length, [parts.source])).typed(Type::Bool),
                ("any", false) => checker.fold(parts, Fold::Any, Expr::TRUE).typed(Type::Bool),
                _ => Expr::op(Op::Not, [checker.fold(parts, Fold::Any, Expr::TRUE)]).typed(Type::Bool),
            })
        })
    }

    /// `sum`, `min`, `max`, `most`, `least` and `sorted`.
    pub fn measure(&mut self, function: &str, node: &Node) -> Checked<Typed> {
        let arrange: Option<fn(ListId) -> Fold> = match function {
            "most" => Some(Fold::Most),
            "least" => Some(Fold::Least),
            "sorted" => Some(Fold::Sorted),
            _ => None,
        };
        self.scoped(|checker| {
            let mut parts = checker.parts(node, None, arrange.is_some())?;
            let has_keys =
                node.as_query().is_some_and(|query| matches!(query.value, Some(Node { kind: Kind::List(_), .. })));
            let (value, span) = parts.take_value(node.span);
            let key = match value.of {
                Type::Enum(_) if function != "sum" => present(value.expr, value.of.clone()).typed(value.of),
                Type::Record(_) if arrange.is_some() && has_keys => value,
                Type::Text | Type::List(_) | Type::Record(_) if arrange.is_some() => {
                    checker.require_order(&value.of, span).map(|()| value)?
                }
                _ => checker.coerce(value, &Type::Int, span)?.typed(Type::Int),
            };
            let items = parts.item.clone().list();
            Ok(match (arrange, function) {
                (Some(arrange), _) => checker.arranged(parts, arrange, key, node.span).typed(items),
                (None, "sum") => checker.fold(parts, Fold::Sum, key.expr).typed(key.of),
                (None, "min") => checker.fold(parts, Fold::Min, key.expr).typed(key.of),
                (None, _) => checker.fold(parts, Fold::Max, key.expr).typed(key.of),
            })
        })
    }

    /// Unless both items and keys are single numbers, it is the items' positions that are arranged, by their keys' ranks.
    fn arranged(&mut self, parts: Parts, arrange: fn(ListId) -> Fold, key: Typed, span: Span) -> Expr {
        let (fold, needs_ranks) = (arrange(self.result_list()), key.of.is_compound() || key.of == Type::Text);
        if !needs_ranks && !parts.item.is_compound() {
            return self.fold(parts, fold, key.expr);
        }
        let (slot, item) = (parts.slot, parts.item.clone());
        let items = self.list_of_parts(parts, span).expr;
        self.with_value(items, span, |checker, items| {
            let source = checker.opened(items.clone(), &item);
            let Typed { expr: mut keys, of } = checker.collect_values(slot, source, Expr::TRUE, key);
            if needs_ranks {
                keys = Expr::op(Op::Ranks(checker.result_list(), of), [keys]);
            }
            let positions = checker.with_value(keys, span, |checker, keys| {
                let positions = checker.positions(keys.clone(), &Type::Int);
                Expr::query(fold, slot, positions, Expr::TRUE, Expr::op(Op::Item, [keys, Expr::slot(slot)]))
            });
            checker.select(items, &item, positions)
        })
    }
}
