//! Where plain code asks for a shortcut, and what is made of a set: a count, a truth, a sum, one item, or a list after all.

use super::bits::Bits;
use super::fixed::{Wanted, builds_its_value};
use super::lanes::Lanes;
use super::lists::Set;
use super::order::Order;
use crate::lang::ir::{Expr, Fold, ListId, Op, Query, Value};
use crate::vm::flat::{BlockId, DrawKind, Operand, Pure, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;
use crate::vm::lower::queries::first_on_a_grid;

/// A list from fewer lanes is built as fast by plain code.
const FEWEST_LANES_OF_A_LIST: usize = 16;
/// No sum of smaller numbers overflows.
const LARGEST_TERM: Value = 1 << 40;
/// Of the numbers whose least or greatest is found digit by digit.
const WIDEST_SPREAD: Value = 1 << 10;

impl Builder<'_, '_> {
    fn may_have_a_shortcut(&self, expr: &Expr) -> bool {
        let is_list = |list: &Expr| builds_its_value(list) || self.may_be_a_set(list);
        self.may_take_a_shortcut()
            && match expr {
                Expr::Query(_) => true,
                Expr::Op(Op::Let(_), parts, _) => is_list(&parts[0]),
                Expr::Op(Op::Length | Op::Item | Op::Last | Op::RandomItem, operands, _) => {
                    // The length and the items of a pile are at hand.
                    is_list(&operands[0])
                        && !matches!(&operands[0], Expr::Get(place) if self.is_a_pile_or_holds_one(place))
                }
                _ => false,
            }
    }

    /// `None` if it has written nothing.
    pub fn expr_by_sets(&mut self, expr: &Expr) -> Option<Operand> {
        if !self.may_have_a_shortcut(expr) {
            return None;
        }
        let short = match expr {
            Expr::Op(Op::RandomItem, list, _) if list.len() == 1 => {
                self.shortcut(&list[0], &|b| b.random_item(&list[0]))
            }
            Expr::Op(Op::Item, operands, _) if expr.has_side_effects() => {
                return self.first_after_effects(expr, operands);
            }
            _ => self.shortcut(expr, &|b| b.fold(expr)).or_else(|| self.around_shortcuts(expr)),
        }?;
        Some(self.beside_the_plain_way(short, |b| b.expr(expr)))
    }

    /// Returns whether it has written the jumps.
    pub fn condition_by_sets(&mut self, condition: &Expr, then: BlockId, otherwise: BlockId) -> bool {
        let is_by_jumps = matches!(condition, Expr::Op(Op::Let(_), ..) | Expr::Query(_));
        if !is_by_jumps || !self.may_have_a_shortcut(condition) {
            return false;
        }
        let short = self.shortcut(condition, &|b| b.fold(condition)).or_else(|| self.around_shortcuts(condition));
        let Some(short) = short else { return false };
        self.branch(Test::NotEqual, short.result, 0, then, otherwise);
        if let Some(careful) = short.careful {
            self.handed_over(careful, |b| b.condition(condition, then, otherwise));
        }
        true
    }

    /// In `first(s in column(drop(player)) if ...)`, the choice comes before all else, so the rest can have a shortcut.
    fn first_after_effects(&mut self, expr: &Expr, operands: &[Expr]) -> Option<Operand> {
        let (Expr::Op(op, _, at), query) = (expr, first_on_a_grid(operands)?) else { return None };
        let Expr::Op(stretch, values, written) = &query.source else { return None };
        let values = self.at(*at, |b| b.exprs(values));
        Some(self.scoped(|b| {
            let mut slots = Vec::new();
            for value in values {
                slots.push(Expr::slot(b.spare_slot()));
                b.bindings.push((b.spare_slot(), value));
            }
            let query = Query { source: Expr::Op(stretch.clone(), slots, *written), ..query.clone() };
            b.expr(&Expr::Op(op.clone(), vec![Expr::Query(Box::new(query)), operands[1].clone()], *at))
        }))
    }

    fn fold(&mut self, expr: &Expr) -> Option<Operand> {
        match expr {
            Expr::Op(Op::Let(slot), parts, _) => Some(self.with_let(*slot, &parts[0], |b| b.expr(&parts[1]))),
            Expr::Op(Op::Length, list, _) if list.len() == 1 => self.length_by_sets(&list[0]),
            Expr::Op(Op::Item, operands, _) if let Some(query) = first_on_a_grid(operands) => self.first_by_sets(query),
            Expr::Op(Op::Item, operands, _) if operands.len() == 2 => {
                let (set, position) = (self.as_set(&operands[0], Wanted::ItemsOfABuiltList)?, self.expr(&operands[1]));
                let index = self.subtract(position, 1);
                self.item_of_set(&set, index)
            }
            Expr::Op(Op::Last, list, _) if list.len() == 1 => {
                let set = self.as_set(&list[0], Wanted::ItemsOfABuiltList)?;
                let length = self.set_length(&set);
                let index = self.subtract(length, 1);
                self.item_of_set(&set, index)
            }
            Expr::Query(query) => match query.fold {
                Fold::Count => self.count_by_sets(query),
                Fold::Any => {
                    let source = self.as_set(&query.source, Wanted::Items)?;
                    let (_, hits) = self.until_first(query, &source, true)?;
                    let any = self.any_lane(&hits);
                    Some(self.pure(Pure::Test(Test::NotEqual), any, 0))
                }
                Fold::Sum => self.sum_by_sets(query),
                Fold::Min | Fold::Max => self.extreme_by_sets(query),
                Fold::Collect(own) | Fold::Group(own) => self.built_from_a_set(expr, own),
                _ => None,
            },
            _ => None,
        }
    }

    fn length_by_sets(&mut self, list: &Expr) -> Option<Operand> {
        match list {
            Expr::Query(query) if matches!(query.fold, Fold::Collect(_)) && !builds_its_value(&query.value) => {
                self.count_by_sets(query)
            }
            _ => self.any_set(list, Wanted::Items).map(|set| self.set_length(&set)),
        }
    }

    fn count_by_sets(&mut self, query: &Query) -> Option<Operand> {
        self.or_take_back(|b| b.count_copies(query)).or_else(|| {
            let (set, _) = self.matches_and_values(query)?;
            Some(self.set_length(&set))
        })
    }

    fn item_of_set(&mut self, set: &Set, index: Operand) -> Option<Operand> {
        let count = self.set_length(set);
        self.rely_on(Test::Below, index, count);
        let (lane, _) = self.lane_at(&set.order, std::slice::from_ref(&set.members), index, count)?;
        Some(self.value_of_lane(&set.items, lane, &set.members))
    }

    fn random_item(&mut self, list: &Expr) -> Option<Operand> {
        let set = self.as_set(list, Wanted::ItemsOfABuiltList)?;
        let count = self.set_length(&set);
        self.rely_on(Test::NotEqual, count, 0);
        self.commit();
        let index = self.draw(DrawKind::Number, count, constant(0));
        self.item_of_set(&set, index)
    }

    fn first_by_sets(&mut self, query: &Query) -> Option<Operand> {
        let source = self.as_set(&query.source, Wanted::Items)?;
        let (looked_at, hits) = self.until_first(query, &source, true)?;
        let (first, mut lane) = (self.both(&looked_at?, &hits), constant(0));
        let any = self.any_lane(&first);
        self.rely_on(Test::NotEqual, any, 0);
        for (start, word) in (0..).step_by(super::bits::WORD).zip(&first.0) {
            let within = self.pure(Pure::TrailingZeros, word.value, 0);
            let own = self.add(within, start);
            lane = if start == 0 { own } else { self.choose_between(word.value, own, lane) };
        }
        let item = self.value_of_lane(&source.items, lane, &source.members);
        Some(self.with_slot(query.slot, item, |b| b.expr(&query.value)))
    }

    /// The items that match, in parts whose values are known before play.
    fn known_values(&mut self, query: &Query) -> Option<(Bits, Vec<(Bits, Lanes)>)> {
        let (set, values) = self.matches_and_values(query)?;
        let parts = self.parts(&values, &set.members)?;
        let is_small = |value: Value| (-LARGEST_TERM..LARGEST_TERM).contains(&value);
        let is_fit = |(lanes, values): &(Bits, Lanes)| lanes.lanes().all(|lane| values.at(lane).is_some_and(is_small));
        parts.iter().all(is_fit).then_some((set.members, parts))
    }

    fn sum_by_sets(&mut self, query: &Query) -> Option<Operand> {
        let mut total = constant(0);
        for (lanes, values) in self.known_values(query)?.1 {
            let own = self.weigh(&lanes, |lane| values.at(lane).unwrap_or(0));
            total = self.add(total, own);
        }
        Some(total)
    }

    /// From the highest binary digit down, it keeps the lanes that have the better one, if there are any.
    fn extreme_by_sets(&mut self, query: &Query) -> Option<Operand> {
        let (mut left, parts) = self.known_values(query)?;
        let sign = if query.fold == Fold::Max { 1 } else { -1 };
        let key = |values: &Lanes, lane| sign * values.at(lane).unwrap_or(0);
        let keys = || parts.iter().flat_map(|(lanes, values)| lanes.lanes().map(|lane| key(values, lane)));
        let (worst, spread) = (keys().min()?, keys().max()? - keys().min()?);
        if spread >= WIDEST_SPREAD {
            return None;
        }
        let (any, mut best) = (self.any_lane(&left), constant(worst));
        self.rely_on(Test::NotEqual, any, 0);
        for digit in (0..Value::BITS - spread.leading_zeros()).rev().map(|place| 1 << place) {
            let mut better = left.none();
            for (lanes, values) in &parts {
                let own = self.both(lanes, &lanes.those(|lane| (key(values, lane) - worst) & digit != 0));
                better = self.union(&better, &own);
            }
            let better = self.both(&better, &left);
            let (any, higher) = (self.any_lane(&better), self.add(best, digit));
            (left, best) = (self.either_bits(any, &better, &left), self.choose_between(any, higher, best));
        }
        Some(self.pure(Pure::Multiply, best, sign))
    }

    fn built_from_a_set(&mut self, list: &Expr, own: ListId) -> Option<Operand> {
        let (set, own) = (self.as_set(list, Wanted::ItemsOfABuiltList)?, constant(own.handle()));
        if set.order != Order::Rising || set.members.lanes().count() < FEWEST_LANES_OF_A_LIST {
            return None;
        }
        self.clear(own);
        self.each_lane(&set.members, |b, lane| {
            let item = b.value_of_lane(&set.items, lane, &set.members);
            b.push(own, item);
        });
        Some(own)
    }
}
