//! The value of an expression for each item of a query, all at once.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::attempts::{Binding, Leeway};
use super::bits::{Bits, Word};
use super::fixed::{Wanted, builds_its_value, free_slots};
use crate::lang::ir::{self, Column, Comparison, Expr, Fold, Op, Slot, Table, Value};
use crate::vm::flat::{self, Bounds, Constants, Operand, Place, Pure, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;
use crate::vm::lower::expressions::as_test;
use crate::vm::lower::nested::split_marker;

/// Something is worked out once for each of at most this many values.
const FEW_VALUES: usize = 16;
const MOST_PARTS: usize = 64;
/// Of the values that a number is compared with by a table.
const WIDEST_TABLE: Value = 512;

/// Some lanes each, with their value.
pub type Parts = Vec<(Bits, Lanes)>;

/// It says nothing of lanes that were not active when it was made.
#[derive(Clone)]
pub enum Lanes {
    Same(Operand),
    /// By lane, before play.
    Known(Rc<[Value]>),
    /// The state of a square that is known for each lane.
    State(Column, Rc<[Value]>),
    /// How many of these sets have the lane. With one set, that is a truth value. If nested, each has all of the next.
    Tally {
        sets: Vec<Bits>,
        are_nested: bool,
    },
    /// No lane is in two of them.
    Parts(Parts),
    /// A list: each place in it, with the lanes that have an item there.
    List(Parts),
}

impl Lanes {
    pub fn known(active: &Bits, value: impl Fn(usize) -> Value) -> Self {
        let Some(last) = active.lanes().last() else { return Self::Same(constant(0)) };
        // The state of one square is read without a branch from a set.
        let is_one_that_may_be_active = !active.is_known() && active.lanes().count() == 1;
        if !is_one_that_may_be_active && active.lanes().all(|lane| value(lane) == value(last)) {
            return Self::Same(constant(value(last)));
        }
        let mut values = vec![0; active.0.len() * super::bits::WORD];
        active.lanes().for_each(|lane| values[lane] = value(lane));
        Self::Known(values.into())
    }

    /// If it is known before play.
    pub fn at(&self, lane: usize) -> Option<Value> {
        match self {
            Self::Same(value) => value.constant(),
            Self::Known(values) => Some(values[lane]),
            _ => None,
        }
    }

    pub fn is_known(&self) -> bool {
        matches!(self, Self::Same(Operand::Constant(_)) | Self::Known(_))
    }
}

/// Whether its operands are single values that are all worked out first, and it gives a single value.
fn is_plain(op: &Op, operands: &[Expr]) -> bool {
    use Op::*;
    match op {
        Arithmetic(_) | Abs | Lookup { .. } | Present(_) | SquareAt | PlayerAt | Ahead | Neighbour(_) => true,
        Distance | RowOf | ColumnOf | At | Beside | Progress(_) | Further(_) | MaybeNowhere => true,
        Item | RecordField(_) | Last => split_marker(operands).is_none() && !builds_its_value(&operands[0]),
        _ => false,
    }
}

/// Whether it is quick and seldom has a fault, so that it need not be skipped when no lane is active.
fn is_harmless(expr: &Expr) -> bool {
    !expr.contains(|part| match part {
        Expr::Const(_) | Expr::Get(ir::Place::Slot(_)) => false,
        Expr::Get(ir::Place::Field(_, _, row, _)) => row.constant().is_none_or(|row| row < 0),
        Expr::Op(Op::Arithmetic(operation), ..) => {
            matches!(operation, ir::Arithmetic::Divide | ir::Arithmetic::Remainder)
        }
        Expr::Op(op, ..) => !matches!(op, Op::Not | Op::Compare(_) | Op::Lookup { .. }),
        Expr::Query(_) => true,
    })
}

impl Builder<'_, '_> {
    /// The slots that it reads, and whose value differs between lanes.
    pub(super) fn varying(&self, expr: &Expr) -> Vec<(Slot, Lanes)> {
        let lanes_of = |slot| match self.binding(slot) {
            Some(Binding::Lanes(lanes)) => Some((slot, lanes.clone())),
            _ => None,
        };
        free_slots(expr).into_iter().filter_map(lanes_of).collect()
    }

    /// The active lanes for which a condition holds.
    pub(super) fn holds(&mut self, condition: &Expr, active: &Bits) -> Option<Bits> {
        let at_once = |b: &mut Self| {
            let value = b.lanes(condition, active)?;
            b.compare(Comparison::NotEqual, &value, &Lanes::Same(constant(0)), active)
        };
        if !self.has_leeway(Leeway::EachLane) {
            return at_once(self);
        }
        self.or_take_back(at_once).or_else(|| self.lane_by_lane(condition, active))
    }

    pub(super) fn lanes(&mut self, expr: &Expr, active: &Bits) -> Option<Lanes> {
        if active.is_empty() {
            return Some(Lanes::Same(constant(0)));
        } else if let Some(value) = self.at_hand(expr) {
            return Some(value);
        } else if let Some(value) = self.known_before_play(expr, active) {
            return Some(value);
        } else if self.varying(expr).is_empty() {
            return self.once_for_all(expr, active);
        } else if builds_its_value(expr) || self.is_out_of_work() {
            return None;
        }
        let truth = match expr {
            Expr::Op(Op::Not, inner, _) => {
                let holds = self.holds(&inner[0], active)?;
                self.without(active, &holds)
            }
            Expr::Op(Op::And, both, _) => {
                let first = self.holds(&both[0], active)?;
                self.holds(&both[1], &first)?
            }
            Expr::Op(Op::Or, both, _) => {
                let first = self.holds(&both[0], active)?;
                let rest = self.without(active, &first);
                let second = self.holds(&both[1], &rest)?;
                self.union(&first, &second)
            }
            Expr::Op(Op::Compare(comparison), sides, _) => {
                let (a, b) = (self.lanes(&sides[0], active)?, self.lanes(&sides[1], active)?);
                self.compare(*comparison, &a, &b, active)?
            }
            Expr::Op(Op::Contains, parts, _) => self.inner_contains(&parts[0], &parts[1], active)?,
            Expr::Query(query) if query.fold == Fold::Any => self.inner_any(query, active)?,
            _ => return self.values(expr, active),
        };
        Some(Lanes::Tally { sets: vec![truth], are_nested: true })
    }

    /// Of an expression that is no condition.
    fn values(&mut self, expr: &Expr, active: &Bits) -> Option<Lanes> {
        match expr {
            Expr::Op(Op::If, parts, _) => {
                let then = self.holds(&parts[0], active)?;
                let otherwise = self.without(active, &then);
                let values = [self.lanes(&parts[1], &then)?, self.lanes(&parts[2], &otherwise)?];
                self.joined([then, otherwise].into_iter().zip(values).collect())
            }
            Expr::Op(Op::Let(slot), parts, _) => {
                self.with_lanes(*slot, &parts[0], active, |b| b.lanes(&parts[1], active))
            }
            Expr::Op(Op::Length, list, _) if list.len() == 1 => self.inner_length(&list[0], active),
            Expr::Op(Op::Item, operands, _) if operands.len() == 2 && builds_its_value(&operands[0]) => {
                self.inner_item(operands, active)
            }
            Expr::Query(query) if query.fold == Fold::Count => self.inner_count(query, active),
            Expr::Get(ir::Place::Field(table, column, row, at)) if *table != Table::Pairs => {
                self.with_operands(std::slice::from_ref(row), active, &mut Vec::new(), &|b, rows| {
                    let field = ir::Place::Field(*table, *column, Box::new(rows[0].clone()), *at);
                    b.part_by_part(&Expr::Get(field), active)
                })
            }
            Expr::Op(op, operands, at) if is_plain(op, operands) => {
                self.with_operands(operands, active, &mut Vec::new(), &|b, slots| {
                    b.part_by_part(&Expr::Op(op.clone(), slots.to_vec(), *at), active)
                })
            }
            _ => None,
        }
    }

    fn at_hand(&self, expr: &Expr) -> Option<Lanes> {
        match expr {
            Expr::Const(value) => Some(Lanes::Same(constant(*value))),
            Expr::Get(ir::Place::Slot(slot)) => match self.binding(*slot) {
                Some(Binding::Lanes(lanes)) => Some(lanes.clone()),
                Some(_) => None,
                None => self.bound(*slot).map(Lanes::Same),
            },
            _ => None,
        }
    }

    fn known_before_play(&mut self, expr: &Expr, active: &Bits) -> Option<Lanes> {
        let (outcomes, active) = self.work_out(expr, active, Wanted::Value)?;
        Some(Lanes::known(&active, |lane| outcomes[lane].value))
    }

    /// The plain code runs once, and each lane pays for it.
    fn once_for_all(&mut self, expr: &Expr, active: &Bits) -> Option<Lanes> {
        // A query seldom has no items at all, and a branch on that would often be mispredicted.
        let is_for_all = self.attempt?.all_items.0 == active.0[0].value;
        let is_quick = !expr.contains(|part| matches!(part, Expr::Query(_)));
        let (value, steps) = self.unpaid(|b| {
            if active.is_known() || is_harmless(expr) || (is_for_all && is_quick) {
                return Some(b.expr(expr));
            }
            let (value, any, skipped) = (b.variable(0), b.any_lane(active), b.new_block());
            b.require(Test::NotEqual, any, 0, skipped);
            let found = b.expr(expr);
            b.assign(value, found);
            b.fall_into(skipped);
            Some(value.into())
        })?;
        self.pay_for_each(active, steps);
        Some(Lanes::Same(value))
    }

    pub(super) fn with_lanes<T>(
        &mut self,
        slot: Slot,
        value: &Expr,
        active: &Bits,
        inside: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let lanes = if builds_its_value(value) && !self.varying(value).is_empty() {
            Lanes::List(self.inner_items(value, active, Wanted::ItemsOfABuiltList)?.all)
        } else {
            self.lanes(value, active)?
        };
        self.with_binding(slot, Binding::Lanes(lanes), inside)
    }

    /// `inside` is given a constant or a slot for each operand.
    pub(super) fn with_operands<T>(
        &mut self,
        operands: &[Expr],
        active: &Bits,
        ready: &mut Vec<Expr>,
        inside: &dyn Fn(&mut Self, &[Expr]) -> Option<T>,
    ) -> Option<T> {
        let Some((first, others)) = operands.split_first() else { return inside(self, ready) };
        let (value, slot) = (self.lanes(first, active)?, self.spare_slot());
        ready.push(match value {
            Lanes::Same(Operand::Constant(value)) => Expr::Const(value),
            _ => Expr::slot(slot),
        });
        self.with_binding(slot, Binding::Lanes(value), |b| b.with_operands(others, active, ready, inside))
    }

    /// A slot that it reads and whose value changes in play, with that value in parts that are simpler.
    pub(super) fn slot_in_parts(&mut self, expr: &Expr, active: &Bits) -> Option<(Slot, Parts)> {
        let (slot, lanes) = self.varying(expr).into_iter().find(|(_, lanes)| !lanes.is_known())?;
        Some((slot, self.parts(&lanes, active)?))
    }

    /// Of one operation on slots.
    pub(super) fn part_by_part(&mut self, expr: &Expr, active: &Bits) -> Option<Lanes> {
        let varying = self.varying(expr);
        let (slot, parts) = if varying.iter().any(|(_, lanes)| !lanes.is_known()) {
            self.slot_in_parts(expr, active)?
        } else if let Some(value) = self.known_before_play(expr, active) {
            return Some(value);
        } else if let Some((slot, Lanes::Known(values))) = varying.first() {
            if let Expr::Get(ir::Place::Field(Table::Squares, column, ..)) = expr
                && self.may_shadow(*column, values, active)
            {
                return Some(Lanes::State(*column, values.clone()));
            }
            (*slot, self.value_by_value(values, active)?)
        } else {
            return self.once_for_all(expr, active);
        };
        let mut results = Vec::new();
        for (lanes, value) in parts {
            let written_out = match value {
                Lanes::Same(Operand::Constant(row)) if let Expr::Get(ir::Place::Field(table, column, _, at)) = expr => {
                    &Expr::Get(ir::Place::Field(*table, *column, Box::new(Expr::Const(row)), *at))
                }
                _ => expr,
            };
            let result = self.with_binding(slot, Binding::Lanes(value), |b| b.part_by_part(written_out, &lanes))?;
            results.push((lanes, result));
        }
        self.joined(results)
    }

    fn value_by_value(&mut self, values: &[Value], active: &Bits) -> Option<Parts> {
        let distinct = BTreeSet::from_iter(active.lanes().map(|lane| values[lane]));
        // The plain code would do no less, unless it skipped most of the lanes.
        let is_no_more_work = active.is_known() || 4 * distinct.len() <= active.lanes().count();
        if distinct.len() > FEW_VALUES || !is_no_more_work || !self.has_leeway(Leeway::EachValue) {
            return None;
        }
        self.note_worthwhile();
        self.attempt.as_mut()?.does_spare_work = true;
        let part =
            |value| (self.both(active, &active.those(|lane| values[lane] == value)), Lanes::Same(constant(value)));
        Some(distinct.into_iter().map(part).collect())
    }

    pub(super) fn joined(&mut self, parts: Parts) -> Option<Lanes> {
        let mut kept: Parts = Vec::new();
        for (lanes, value) in parts.into_iter().filter(|(lanes, _)| !lanes.is_empty()) {
            let is_same = |other: &Lanes| matches!((other, &value), (Lanes::Same(a), Lanes::Same(b)) if a == b);
            match kept.iter().position(|(_, other)| is_same(other)) {
                Some(index) => kept[index].0 = self.union(&kept[index].0, &lanes),
                None => kept.push((lanes, value)),
            }
        }
        match kept.len() {
            0 => Some(Lanes::Same(constant(0))),
            1 => kept.pop().map(|(_, value)| value),
            count => (count <= MOST_PARTS).then_some(Lanes::Parts(kept)),
        }
    }

    /// The active lanes, in parts that are each the same throughout, or known before play.
    pub(super) fn parts(&mut self, lanes: &Lanes, active: &Bits) -> Option<Parts> {
        let mut parts = match lanes {
            Lanes::Same(_) | Lanes::Known(_) => vec![(active.clone(), lanes.clone())],
            Lanes::State(column, squares) => self.state_in_parts(*column, squares, active)?,
            Lanes::Tally { sets, are_nested } => {
                let at_least = self.at_least((sets, *are_nested), 0..=sets.len() + 1, active);
                let exactly = (0..).zip(at_least.windows(2));
                exactly.map(|(count, pair)| (self.without(&pair[0], &pair[1]), Lanes::Same(constant(count)))).collect()
            }
            Lanes::Parts(parts) => {
                let mut all = Vec::new();
                for (own, value) in parts {
                    let own = self.both(own, active);
                    all.extend(self.parts(value, &own)?);
                }
                all
            }
            Lanes::List(_) => return None,
        };
        parts.retain(|(lanes, _)| !lanes.is_empty());
        (parts.len() <= MOST_PARTS).then_some(parts)
    }

    /// For each of these counts, the active lanes that are in at least so many of the sets.
    fn at_least(
        &mut self,
        (sets, are_nested): (&[Bits], bool),
        counts: RangeInclusive<usize>,
        active: &Bits,
    ) -> Vec<Bits> {
        if are_nested {
            let of_count = |count: usize| match count.checked_sub(1) {
                Some(index) => sets.get(index).map_or(active.none(), |set| self.both(set, active)),
                None => active.clone(),
            };
            return counts.map(of_count).collect();
        }
        let (least, most) = counts.into_inner();
        let mut at_least = vec![active.none(); most + 1];
        at_least[0] = active.clone();
        for set in sets {
            for count in (1..=most).rev() {
                let reached = self.both(&at_least[count - 1], set);
                at_least[count] = self.union(&at_least[count], &reached);
            }
        }
        at_least.split_off(least)
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: &Lanes, b: &Lanes, active: &Bits) -> Option<Bits> {
        use Lanes::{Known, Same, State, Tally};
        Some(match (a, b) {
            _ if active.is_empty() => active.clone(),
            _ if a.is_known() && b.is_known() => {
                let holds = |lane| a.at(lane).zip(b.at(lane)).is_some_and(|(a, b)| comparison.holds(a, b));
                self.both(active, &active.those(holds))
            }
            (Same(a), Same(b)) => {
                let (test, a, b) = as_test(comparison, *a, *b);
                let holds = self.pure(Pure::Test(test), a, b);
                self.either_bits(holds, active, &active.none())
            }
            (Known(values), Same(other)) => self.compare_by_table(comparison, values, *other, active)?,
            (Same(_), _) | (Known(_), _) => self.compare(comparison.mirrored(), b, a, active)?,
            (State(column, squares), Same(value)) if matches!(comparison, Comparison::Equal | Comparison::NotEqual) => {
                let equal = self.state_equals(*column, squares, *value, active)?;
                if comparison == Comparison::Equal { equal } else { self.without(active, &equal) }
            }
            (Tally { sets, are_nested }, Same(Operand::Constant(number))) => {
                self.compare_tally(comparison, (sets, *are_nested), *number, active)
            }
            _ => {
                let mut all = active.none();
                for (lanes, value) in self.parts(a, active)? {
                    let holds = self.compare(comparison, &value, b, &lanes)?;
                    all = self.union(&all, &holds);
                }
                all
            }
        })
    }

    fn compare_tally(&mut self, comparison: Comparison, sets: (&[Bits], bool), number: Value, active: &Bits) -> Bits {
        let [from, beyond] =
            [0, 1].map(|more| number.saturating_add(more).clamp(0, sets.0.len() as Value + 1) as usize);
        let at_least = self.at_least(sets, from..=beyond, active);
        let (from, beyond) = (&at_least[0], &at_least[beyond - from]);
        match comparison {
            Comparison::AtLeast => from.clone(),
            Comparison::Greater => beyond.clone(),
            Comparison::Less => self.without(active, from),
            Comparison::AtMost => self.without(active, beyond),
            Comparison::Equal => self.without(from, beyond),
            Comparison::NotEqual => {
                let less = self.without(active, from);
                self.union(&less, beyond)
            }
        }
    }

    pub(super) fn compare_by_table(
        &mut self,
        comparison: Comparison,
        values: &[Value],
        other: Operand,
        active: &Bits,
    ) -> Option<Bits> {
        let all = || active.lanes().map(|lane| values[lane]);
        let (below, above) = (all().min()?.checked_sub(1)?, all().max()?.checked_add(1)?);
        if above.checked_sub(below)? > WIDEST_TABLE {
            return None;
        }
        self.note_worthwhile();
        let other = self.pure(Pure::Max, other, below);
        let other = self.pure(Pure::Min, other, above);
        let index = self.subtract(other, below);
        let sets = (below..=above).map(|other| active.those(|lane| comparison.holds(values[lane], other)));
        let found = self.look_up_bits(&Vec::from_iter(sets), index);
        Some(self.both(active, &found))
    }

    /// The sets must be known, and the index must be that of one of them.
    pub(super) fn look_up_bits(&mut self, sets: &[Bits], index: Operand) -> Bits {
        let word = |word: usize| {
            let entries = || sets.iter().map(|set| set.0[word].possible);
            let possible = entries().fold(0, |all, bits| all | bits);
            Word::new(self.look_up(entries(), index), possible)
        };
        Bits((0..sets[0].0.len()).map(word).collect())
    }

    pub(super) fn look_up(&mut self, entries: impl IntoIterator<Item = Value>, index: Operand) -> Operand {
        let table = Constants::new(entries, 0);
        match index.constant() {
            Some(index) => constant(table.get(index)),
            None if table.lowest == table.highest => constant(table.lowest),
            None => self.compute(flat::Op::Lookup(table, Bounds::Checked), &[index]),
        }
    }

    /// The value of one lane, which is among these.
    pub(super) fn value_of_lane(&mut self, values: &[Value], lane: Operand, among: &Bits) -> Operand {
        let lead = among.lanes().next().map_or(0, |first| values[first].wrapping_sub(first as Value));
        if among.lanes().all(|lane| values[lane] == lead.wrapping_add(lane as Value)) {
            return self.add(lane, lead);
        }
        self.look_up(values.iter().copied(), lane)
    }

    /// The plain code runs for each active lane.
    fn lane_by_lane(&mut self, condition: &Expr, active: &Bits) -> Option<Bits> {
        let varying = self.varying(condition);
        if !varying.iter().all(|(_, lanes)| matches!(lanes, Lanes::Known(_) | Lanes::State(..))) {
            return None;
        }
        let found = self.bits_variable(&active.none(), active);
        self.each_lane(active, |b, lane| {
            b.scoped(|b| {
                for (slot, lanes) in &varying {
                    let (Lanes::Known(values) | Lanes::State(_, values)) = lanes else { continue };
                    let mut value = b.value_of_lane(values, lane, active);
                    if let Lanes::State(column, _) = lanes {
                        value = b.read(Place::Column(Table::Squares, *column), value);
                    }
                    b.bindings.push((*slot, value));
                }
                let (holds, only) = (b.expr(condition), b.only_lane(lane, active));
                let added = b.either_bits(holds, &only, &active.none());
                let more = b.union(&found, &added);
                b.assign_bits(&found, &more);
            })
        });
        Some(found)
    }
}
