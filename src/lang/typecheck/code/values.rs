//! Lists and records as values: putting them inside each other, and the functions that rearrange a list.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Comparison, Expr, Fold, ListId, Op, Slot, Type};
use crate::lang::syntax::ast::Node;
use crate::lang::typecheck::checker::{Checked, Checker, Typed};

impl Checker<'_> {
    /// An operation on a list or a record of this type.
    pub fn on_whole(&mut self, op: Op, of: &Type, operands: impl Into<Vec<Expr>>) -> Expr {
        let mut operands = operands.into();
        if self.game.types.is_nested(of) {
            operands.push(Expr::op(Op::Nested(self.result_list(), of.clone()), []));
        }
        Expr::op(op, operands)
    }

    /// A list, made ready for a loop or a count.
    pub fn opened(&mut self, list: Expr, item: &Type) -> Expr {
        match item.is_compound() {
            true => Expr::op(Op::Opened(self.result_list(), item.clone().list()), [list]),
            false => list,
        }
    }

    /// A list or a record with these parts.
    pub fn whole_of(&mut self, parts: Vec<Expr>, of: &Type) -> Expr {
        if !self.game.types.is_nested(of) {
            return self.list_of(parts);
        }
        // The engine's own lists have constant handles, but their items change.
        let is_engines = |(index, part): (usize, &Expr)| {
            self.game.types.part(of, index).is_some_and(Type::is_compound)
                && part.constant().is_some_and(|handle| (1..ListId::RESERVED as i64).contains(&handle))
        };
        let whole = match parts.iter().enumerate().any(is_engines) {
            true => Expr::op(Op::List(self.result_list()), parts),
            false => self.list_of(parts),
        };
        if whole.constant().is_some() { whole } else { self.packed(whole, of) }
    }

    /// In the one form that equal values share, which is also that of all that can be changed.
    pub fn packed(&mut self, value: Expr, of: &Type) -> Expr {
        match (&value, of) {
            (Expr::Op(Op::Pack(..), ..), _) => value,
            (_, Type::List(item)) if !item.is_compound() => value,
            (_, Type::List(_) | Type::Record(_)) => Expr::op(Op::Pack(self.result_list(), of.clone()), [value]),
            _ => value,
        }
    }

    /// A value for a variable: a list or a record is one that nothing else refers to.
    pub fn kept(&mut self, value: Expr, of: &Type) -> Expr {
        match of {
            Type::List(item) if !item.is_compound() => self.own_copy(value),
            _ => self.packed(value, of),
        }
    }

    /// For a loop that is written in Rust, which takes one value for each item.
    pub fn references(&mut self, list: Expr, item: &Type) -> Expr {
        match item.is_compound() && list.constant().is_none() {
            true => Expr::op(Op::References(self.result_list(), item.clone().list()), [list]),
            false => list,
        }
    }

    /// An item of a list of `references`.
    pub fn followed(&mut self, reference: Expr, of: Type) -> Typed {
        match of.is_compound() {
            true => Expr::op(Op::Follow(self.result_list(), of.clone()), [reference]).typed(of),
            false => reference.typed(of),
        }
    }

    /// The list of what a query takes from each item.
    pub fn collect_values(&mut self, slot: Slot, source: Expr, filter: Expr, value: Typed) -> Typed {
        let Typed { mut expr, of } = value;
        if of.is_compound() {
            expr = Expr::op(Op::Entry(of.clone()), [expr]);
        }
        Expr::query(Fold::Collect(self.result_list()), slot, source, filter, expr).typed(of.list())
    }

    /// Works a value out once, for an expression that reads it several times.
    pub fn with_value(&mut self, value: Expr, span: Span, inside: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        self.scoped(|checker| {
            let slot = checker.slot(span);
            Expr::op(Op::Let(slot), [value, inside(checker, Expr::slot(slot))])
        })
    }

    /// The items of these lists, one list after another. Each is worked out only once those before it are copied.
    pub fn joined(&mut self, lists: Vec<Expr>, span: Span) -> Expr {
        let numbers = self.constant_list(0..lists.len() as i64);
        let number = self.scoped(|checker| checker.slot(span));
        let mut lists = lists.into_iter().enumerate().rev();
        let last = lists.next().map_or(Expr::list(ListId::EMPTY), |(_, list)| list);
        let list = lists.fold(last, |later, (index, list)| {
            Expr::op(Op::If, [Expr::slot(number).equals(Expr::Const(index as i64)), list, later])
        });
        Expr::query(Fold::Collect(self.result_list()), number, numbers, Expr::TRUE, Expr::op(Op::Spread, [list]))
    }

    pub fn count_of(&mut self, list: Expr, item: &Type) -> Expr {
        Expr::op(Op::Length, [self.opened(list, item)])
    }

    /// The numbers from 1 to the length of a list.
    pub fn positions(&mut self, list: Expr, item: &Type) -> Expr {
        let count = self.count_of(list, item);
        Expr::op(Op::Range(self.result_list()), [Expr::Const(1), count])
    }

    pub fn select(&mut self, list: Expr, item: &Type, positions: Expr) -> Expr {
        Expr::op(Op::Select(self.result_list(), item.clone().list()), [list, positions])
    }

    /// `Shuffled` or `Reversed`. Lists and records follow their positions.
    pub fn rearranged(&mut self, op: fn(ListId) -> Op, list: Expr, item: &Type, span: Span) -> Expr {
        let op = op(self.result_list());
        if !item.is_compound() {
            return Expr::op(op, [list]);
        }
        self.with_value(list, span, |checker, list| {
            let positions = Expr::op(op, [checker.positions(list.clone(), item)]);
            checker.select(list, item, positions)
        })
    }

    pub fn sole(&mut self, list: Expr, item: &Type, span: Span) -> Expr {
        if !item.is_compound() {
            return Expr::op(Op::Sole(self.result_list()), [list]);
        }
        self.with_value(list, span, |checker, list| {
            let has_one = checker.count_of(list.clone(), item).equals(Expr::Const(1));
            Expr::op(Op::If, [has_one, list, Expr::list(ListId::EMPTY)])
        })
    }

    pub fn has_item(&mut self, list: Expr, wanted: Expr, item: &Type) -> Expr {
        if !item.is_compound() {
            return Expr::op(Op::Contains, [wanted, list]);
        }
        let times = Expr::op(Op::Occurrences(item.clone().list()), [wanted, list]);
        Expr::op(Op::Compare(Comparison::Greater), [times, Expr::Const(0)])
    }

    pub fn subsets(&mut self, node: &Node, sum: Option<&Node>) -> Checked<Typed> {
        let (list, item) = self.list(node, None)?;
        let of = item.clone().list();
        if sum.is_some() && !matches!(item, Type::Int | Type::Square) {
            let problem =
                Problem::error(node.span, format!("only numbers have a sum, but this is {}", self.describe(&of)));
            return self.fail(problem.help("choose among all sets with a query: `s in subsets(list) if ...`"));
        }

        let sum = sum.map(|sum| self.expect(sum, &Type::Int)).transpose()?;
        let operands = Vec::from_iter([list].into_iter().chain(sum));
        Ok(Expr::op(Op::Subsets(self.result_list(), of.clone()), operands).typed(of.list()))
    }
}
