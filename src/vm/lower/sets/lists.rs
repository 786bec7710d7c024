//! Lists as sets of lanes, which are never built.

use std::rc::Rc;

use super::attempts::{Binding, Leeway};
use super::bits::{Bits, MOST_LANES, WORD, Word};
use super::fixed::{Outcome, Wanted, builds_its_value, free_slots};
use super::lanes::Lanes;
use super::order::Order;
use crate::lang::ir::{self, Expr, Fold, ListId, Op, Query, Slot, Value};
use crate::vm::flat::{Operand, Place, Pure, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;
use crate::vm::lower::queries::cost_of;

/// A shorter list is gone through as fast one item at a time.
const FEWEST_LANES: usize = 5;
/// Of the lists that are looked up, such as the ray for each square and direction.
const MOST_LISTS: usize = 4_096;
/// On a larger board, a short list is gone through faster than all the words.
const MOST_WORDS_OF_A_LOOKUP: usize = 2;

#[derive(Clone)]
pub struct Set {
    /// By lane.
    pub items: Rc<[Value]>,
    pub members: Bits,
    pub order: Order,
    /// Whether one more item follows all of those, and which, as passing does.
    pub last: Option<(Operand, Value)>,
}

impl Set {
    pub fn new(items: impl IntoIterator<Item = Value>, members: Bits, order: Order) -> Self {
        let items = items.into_iter().chain(std::iter::repeat(0)).take(members.0.len() * WORD).collect();
        Self { items, members, order, last: None }
    }

    fn with(&self, members: Bits) -> Self {
        Self { members, ..self.clone() }
    }
}

impl Builder<'_, '_> {
    pub(super) fn set_length(&mut self, set: &Set) -> Operand {
        let count = self.lane_count(&set.members);
        set.last.map_or(count, |(has_last, _)| self.add(count, has_last))
    }

    /// One whose items all have lanes.
    pub(super) fn as_set(&mut self, list: &Expr, wanted: Wanted) -> Option<Set> {
        self.any_set(list, wanted).filter(|set| set.last.is_none())
    }

    pub(super) fn any_set(&mut self, list: &Expr, wanted: Wanted) -> Option<Set> {
        if let Expr::Get(place) = list
            && let Some(set) = self.set_in(place)
        {
            self.note_worthwhile();
            return Some(set);
        } else if let Some(set) = self.or_take_back(|b| b.fixed_set(list, wanted)) {
            return Some(set);
        }
        match list {
            Expr::Op(Op::Let(slot), parts, _) => self.with_let(*slot, &parts[0], |b| b.any_set(&parts[1], wanted)),
            Expr::Op(Op::If, parts, _) => self.either_set(&parts[0], &parts[1], &parts[2]),
            Expr::Op(Op::Copy(_), original, _) => {
                let set = self.as_set(&original[0], Wanted::ItemsOfABuiltList)?;
                self.pay_for_each(&set.members, 1);
                Some(set)
            }
            Expr::Op(op @ Op::Squares(..), operands, at) => {
                self.with_operands(operands, &Bits::all(1), &mut Vec::new(), &|b, slots| {
                    b.fixed_set(&Expr::Op(op.clone(), slots.to_vec(), *at), wanted)
                })
            }
            Expr::Query(query) => match query.fold {
                Fold::Collect(_) if matches!(query.value, Expr::Op(Op::Spread, ..)) => self.with_one_more(query),
                Fold::Collect(_) => self.collected_set(query),
                Fold::Leading(_) => self.leading_set(query, wanted),
                Fold::Sorted(_) => self.sorted_set(query),
                Fold::Group(_) => self.group_set(query),
                _ => None,
            },
            _ => None,
        }
    }

    fn set_in(&mut self, place: &ir::Place) -> Option<Set> {
        if let ir::Place::Slot(slot) = place
            && let Some(Binding::Set(set)) = self.binding(*slot)
        {
            return Some(set.clone());
        }
        self.or_take_back(|b| {
            let (pile, row) = b.pile_in(place)?;
            b.cards_of(pile, row)
        })
    }

    /// The state that it is, with its row, if that is a pile.
    pub(super) fn pile_in(&mut self, place: &ir::Place) -> Option<(Place, Operand)> {
        match place {
            ir::Place::Slot(slot) if let Some(Binding::Pile(pile, row)) = self.binding(*slot) => Some((*pile, *row)),
            _ if self.is_a_pile(place) => Some(self.locate(place)),
            _ => None,
        }
    }

    /// Binds a slot to a set if it can, and otherwise as plain code does.
    pub(super) fn with_let<T>(&mut self, slot: Slot, value: &Expr, inside: impl FnOnce(&mut Self) -> T) -> T {
        if let Expr::Get(place) = value
            && let Some((pile, row)) = self.pile_in(place)
        {
            let list = self.read(pile, row);
            return self.with_register_and(slot, list, Binding::Pile(pile, row), inside);
        } else if builds_its_value(value) || self.may_be_a_set(value) {
            let set = self.or_take_back(|b| b.any_set(value, Wanted::ItemsOfABuiltList));
            if let Some(set) = set {
                return self.with_binding(slot, Binding::Set(set), inside);
            }
        }
        let value = match self.or_take_back(|b| b.work_out(value, &Bits::all(1), Wanted::Value)) {
            Some((outcomes, _)) => constant(outcomes[0].value),
            None => self.expr(value),
        };
        self.with_slot(slot, value, inside)
    }

    /// Whether its value may be a list that is at hand as a set.
    pub(super) fn may_be_a_set(&self, value: &Expr) -> bool {
        match value {
            Expr::Get(ir::Place::Slot(slot))
                if matches!(self.binding(*slot), Some(Binding::Set(_) | Binding::Pile(..))) =>
            {
                true
            }
            Expr::Get(place) => self.is_a_pile(place),
            Expr::Op(Op::Let(_) | Op::If, parts, _) => parts[1..].iter().any(|part| self.may_be_a_set(part)),
            _ => false,
        }
    }

    /// A list that is known before play, or is one of many that are, as the ray from some square.
    fn fixed_set(&mut self, list: &Expr, wanted: Wanted) -> Option<Set> {
        let sets = self.lowering.sets.as_ref()?;
        let is_of_players =
            |handle| [ListId::PLAYERS, ListId::LIVING].map(|list| constant(list.handle())).contains(&handle);
        let is_players = match list {
            Expr::Const(handle) => is_of_players(constant(*handle)),
            Expr::Get(ir::Place::Slot(slot)) => self.bound(*slot).is_some_and(is_of_players),
            _ => false,
        };
        let (mut slots, mut domains) = (Vec::new(), Vec::new());
        for slot in free_slots(list) {
            if let (None, Some(Operand::Register(_))) = (self.binding(slot), self.bound(slot)) {
                slots.push(slot);
                domains.push(sets.domain(slot, list)?.1);
            }
        }
        if is_players {
            return None;
        } else if !slots.is_empty() {
            return self.looked_up_set(list, wanted, &slots, &domains);
        }
        let items = self.work_out(list, &Bits::all(1), wanted)?.0.pop()?.items;
        let members = Bits::all(items.len());
        (FEWEST_LANES..=MOST_LANES).contains(&items.len()).then(|| Set::new(items, members, Order::Rising))
    }

    fn looked_up_set(
        &mut self,
        list: &Expr,
        wanted: Wanted,
        slots: &[Slot],
        domains: &[std::ops::RangeInclusive<Value>],
    ) -> Option<Set> {
        let sets = self.lowering.sets.as_ref()?;
        let (squares, words) = (sets.squares(), sets.square_count().div_ceil(WORD));
        let count = domains.iter().try_fold(1_usize, |count, values| count.checked_mul(values.clone().count()))?;
        if !(1..=MOST_LISTS).contains(&count) || !(1..=MOST_WORDS_OF_A_LOOKUP).contains(&words) {
            return None;
        }
        // The first slot varies fastest, so that a known direction narrows the entries that can be looked up.
        let mut all_arguments = vec![Vec::new()];
        for values in domains {
            let longer = |value| all_arguments.iter().map(move |before: &Vec<Value>| [&before[..], &[value]].concat());
            all_arguments = values.clone().flat_map(longer).collect();
        }
        let function = self.by_itself(list, slots, wanted)?;
        let sets = self.lowering.sets.as_mut()?;
        let outcomes: Vec<Outcome> =
            all_arguments.iter().map(|arguments| sets.run(&function, arguments)).collect::<Option<_>>()?;
        let mut members = Vec::new();
        for Outcome { items, .. } in &outcomes {
            if !items.iter().all(|item| squares.contains(item)) {
                return None;
            }
            let own = Bits::of(words, items.iter().map(|item| (item - squares.start()) as usize));
            if own.lanes().count() < items.len() {
                return None;
            }
            members.push(own);
        }

        let (mut index, mut stride) = (constant(0), 1);
        for (slot, values) in slots.iter().zip(domains) {
            let (offset, size) = (self.subtract(self.bound(*slot)?, *values.start()), values.clone().count() as Value);
            self.rely_on(Test::Below, offset, size);
            let term = self.pure(Pure::Multiply, offset, stride);
            (index, stride) = (self.add(index, term), stride * size);
        }
        let is_fault = self.look_up(outcomes.iter().map(|outcome| outcome.is_fault.into()), index);
        self.rely_on(Test::Equal, is_fault, 0);
        let steps = self.look_up(outcomes.iter().map(|outcome| outcome.steps), index);
        self.pay(steps, 1);
        let order = match Self::directions_of(&outcomes, domains[0].clone().count()) {
            Some(are_falling) => Order::MaybeFalling(self.look_up(are_falling, index)),
            None => Order::Unknown,
        };
        Some(Set::new(squares, self.look_up_bits(&members, index), order))
    }

    /// For each list, whether it is falling. One that is too short to tell goes the way of the others in its `run`.
    fn directions_of(outcomes: &[Outcome], run: usize) -> Option<Vec<Value>> {
        let mut are_falling = Vec::new();
        for run in outcomes.chunks(run) {
            let usual = run.iter().any(|outcome| !outcome.items.is_sorted());
            for Outcome { items, .. } in run {
                let is_falling = if items.len() < 2 { usual } else { !items.is_sorted() };
                if is_falling && !items.iter().rev().is_sorted() {
                    return None;
                }
                are_falling.push(is_falling.into());
            }
        }
        Some(are_falling)
    }

    /// With the query's slot bound to the items.
    pub(super) fn among<T>(&mut self, query: &Query, set: &Set, inside: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(attempt) = &mut self.attempt {
            attempt.all_items = (set.members.0[0].value, set.members.lanes().count());
        }
        self.with_binding(query.slot, Binding::Lanes(Lanes::Known(set.items.clone())), inside)
    }

    /// The items of a query that pass its filter.
    pub(super) fn matches(&mut self, query: &Query) -> Option<Set> {
        let source = self.as_set(&query.source, Wanted::Items)?;
        self.pay_for_each(&source.members, cost_of(query));
        let passes = self.among(query, &source, |b| b.holds(&query.filter, &source.members))?;
        Some(source.with(passes))
    }

    /// Those, with the query's value for each.
    pub(super) fn matches_and_values(&mut self, query: &Query) -> Option<(Set, Lanes)> {
        let set = self.matches(query)?;
        let values = self.among(query, &set, |b| b.lanes(&query.value, &set.members))?;
        Some((set, values))
    }

    fn collected_set(&mut self, query: &Query) -> Option<Set> {
        let (set, values) = self.matches_and_values(query)?;
        if query.value == Expr::slot(query.slot) {
            return Some(set);
        }
        let items = (0..set.items.len()).map(|lane| values.at(lane)).collect::<Option<_>>()?;
        Some(Set { items, ..set })
    }

    /// Goes through a query until its filter comes out as `stops_at`, and pays for the items up to there. Gives those
    /// items if their order lets it, and the hits, of which the first is where it stops.
    pub(super) fn until_first(&mut self, query: &Query, set: &Set, stops_at: bool) -> Option<(Option<Bits>, Bits)> {
        let filter = |b: &mut Self, lanes: &Bits| {
            b.with_at_most(Leeway::EachValue, |b| b.among(query, set, |b| b.holds(&query.filter, lanes)))
        };
        let (passes, steps) = self.unpaid(|b| filter(b, &set.members))?;
        let hits = if stops_at { passes } else { self.without(&set.members, &passes) };
        if let Order::AsIn(pile) = set.order
            && steps == constant(0)
        {
            let count = self.count_through_first(pile, &set.members, &hits);
            self.pay(count, cost_of(query));
            return Some((None, hits));
        }
        let through = self.through_first(&set.order, &hits)?;
        let looked_at = self.both(&set.members, &through);
        self.pay_for_each(&looked_at, cost_of(query));
        if steps != constant(0) {
            self.attempt.as_mut()?.does_spare_work = true;
            filter(self, &looked_at)?;
        }
        Some((Some(looked_at), hits))
    }

    fn leading_set(&mut self, query: &Query, wanted: Wanted) -> Option<Set> {
        let source = self.as_set(&query.source, Wanted::Items)?;
        let (looked_at, hits) = self.until_first(query, &source, false)?;
        let members = self.without(&looked_at?, &hits);
        if wanted == Wanted::ItemsOfABuiltList {
            self.pay_for_each(&members, 1);
        }
        Some(source.with(members))
    }

    fn sorted_set(&mut self, query: &Query) -> Option<Set> {
        let (set, keys) = self.matches_and_values(query)?;
        // The plain code sorts three values for each item.
        self.pay_for_each(&set.members, 3);
        let mut ranked: Vec<(Value, usize)> =
            set.members.lanes().map(|lane| Some((keys.at(lane)?, lane))).collect::<Option<_>>()?;
        ranked.sort_unstable();
        if set.order != Order::Rising && ranked.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return None;
        }
        let lanes: Rc<[usize]> = ranked.into_iter().map(|(_, lane)| lane).collect();
        Some(Set { order: if lanes.is_sorted() { Order::Rising } else { Order::Ranked(lanes) }, ..set })
    }

    /// Two lists that are joined, of which the second is one known item.
    fn with_one_more(&mut self, query: &Query) -> Option<Set> {
        let Expr::Op(Op::Spread, joined, _) = &query.value else { return None };
        let Expr::Op(Op::If, parts, _) = &joined[0] else { return None };
        let one = Bits::all(1);
        let [first, second] = self.work_out(&query.source, &one, Wanted::Items)?.0.pop()?.items[..] else {
            return None;
        };
        let is_first =
            |b: &mut Self, number| b.with_slot(query.slot, constant(number), |b| b.lanes(&parts[0], &one)?.at(0));
        if query.filter != Expr::TRUE || (is_first(self, first)?, is_first(self, second)?) != (1, 0) {
            return None;
        }
        let set = self.with_slot(query.slot, constant(first), |b| b.as_set(&parts[1], Wanted::ItemsOfABuiltList))?;
        let mut rest =
            self.with_slot(query.slot, constant(second), |b| b.work_out(&parts[2], &one, Wanted::ItemsOfABuiltList))?;
        let [last] = rest.0.pop()?.items[..] else { return None };
        let set = Set { last: Some((constant(1), last)), ..set };
        let length = self.set_length(&set);
        self.pay(2, cost_of(query));
        self.pay(length, 1);
        Some(set)
    }

    fn either_set(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Option<Set> {
        let is_at_hand = |b: &Self, arm: &Expr| match arm {
            Expr::Get(ir::Place::Slot(slot)) => matches!(b.binding(*slot), Some(Binding::Set(_) | Binding::Pile(..))),
            _ => false,
        };
        if is_at_hand(self, then) && is_at_hand(self, otherwise) {
            // Chance often decides which, so nothing branches on it.
            let holds = self.expr(condition);
            let sets = [self.as_set(then, Wanted::Items)?, self.as_set(otherwise, Wanted::Items)?];
            let order = match (&sets[0].order, &sets[1].order) {
                (Order::AsIn(a), Order::AsIn(b)) => Order::AsIn(self.choose_between(holds, *a, *b)),
                (a, b) if a == b => a.clone(),
                _ => Order::Unknown,
            };
            let members = self.either_bits(holds, &sets[0].members, &sets[1].members);
            return (sets[0].items == sets[1].items).then(|| Set { members, order, ..sets[0].clone() });
        }

        let words = [(); MOST_LANES / WORD].map(|()| self.variable(0));
        let (of_order, has_last) = (self.variable(0), self.variable(0));
        let ([if_not, done], mut sets) = ([(); 2].map(|()| self.new_block()), Vec::new());
        self.require_that(condition, if_not);
        for (arm, onward) in [(then, if_not), (otherwise, done)] {
            if *arm != Expr::list(ListId::EMPTY) {
                let mut set = self.any_set(arm, Wanted::ItemsOfABuiltList)?;
                words.iter().zip(&set.members.0).for_each(|(variable, word)| self.assign(*variable, word.value));
                if let Order::AsIn(value) | Order::MaybeFalling(value) = &mut set.order {
                    self.assign(of_order, std::mem::replace(value, of_order.into()));
                }
                if let Some((value, _)) = &mut set.last {
                    self.assign(has_last, std::mem::replace(value, has_last.into()));
                }
                sets.push(set);
            }
            self.jump(done);
            self.resume_at(onward);
        }
        let (first, second) = (sets.first()?, sets.last()?);
        let last = first.last.or(second.last);
        if first.items != second.items || second.last.is_some_and(|own| Some(own) != last) {
            return None;
        }
        let both = words.iter().zip(first.members.0.iter().zip(&second.members.0));
        let members = Bits(both.map(|(word, (a, b))| Word::new((*word).into(), a.possible | b.possible)).collect());
        let order = if first.order == second.order { first.order.clone() } else { Order::Unknown };
        Some(Set { items: first.items.clone(), members, order, last })
    }
}
