//! A group grows by all its neighbours at once, until it stops growing.

use super::bits::{Bits, MOST_LANES, Moves};
use super::fixed::Wanted;
use super::lists::Set;
use super::order::Order;
use crate::lang::ir::{Expr, Op, Query, Value};
use crate::vm::flat::{Pure, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;
use crate::vm::lower::queries::{NEIGHBOURS_PER_STEP, SQUARES_PER_STEP, cost_of};

impl Builder<'_, '_> {
    pub(super) fn group_set(&mut self, query: &Query) -> Option<Set> {
        let sets = self.lowering.sets.as_ref()?;
        let (squares, count, first) = (sets.squares(), sets.square_count(), sets.first_square());
        let Expr::Op(Op::List(_), seeds, _) = &query.source else { return None };
        let ([seed], 1..=MOST_LANES) = (&seeds[..], count) else { return None };
        let board = Set::new(squares.clone(), Bits::all(count), Order::Rising);
        let all = &board.members;

        let ((neighbours, faultless), _) =
            self.unpaid(|b| b.among(query, &board, |b| b.work_out(&query.value, all, Wanted::Items)))?;
        let steps = (0..count).flat_map(|from| neighbours[from].items.iter().map(move |to| (*to, from)));
        if faultless != *all || !steps.clone().all(|(to, _)| squares.contains(&to)) {
            return None;
        }
        let moves = Moves::of(all.0.len(), steps.map(|(to, from)| ((to - first) as usize, from)))?;

        let seed = self.expr(seed);
        let lane = self.subtract(seed, first);
        self.rely_on(Test::Below, lane, count as Value);
        let filter = |b: &mut Self, lanes: &Bits| b.among(query, &board, |b| b.holds(&query.filter, lanes));
        let (allowed, filter_steps) =
            self.unpaid(|b| b.with_at_most(super::attempts::Leeway::EachValue, |b| filter(b, all)))?;
        let seed = self.only_lane(lane, all);
        let start = self.both(&seed, &allowed);
        let (group, again) = (self.bits_variable(&start, all), self.new_block());
        self.fall_into(again);
        let beside = self.moved(&group, &moves, all);
        let open = self.without(&allowed, &group);
        let new = self.both(&beside, &open);
        let (larger, any) = (self.union(&group, &new), self.any_lane(&new));
        self.assign_bits(&group, &larger);
        self.require(Test::Equal, any, 0, again);

        let seen = self.union(&beside, &seed);
        let own_steps =
            |lane: usize| neighbours[lane].steps + neighbours[lane].items.len() as Value / NEIGHBOURS_PER_STEP;
        let (steps, of_board) =
            (self.weigh(&group, own_steps), self.pure(Pure::Quotient, count as Value, SQUARES_PER_STEP));
        self.pay(steps, 1);
        self.pay(of_board, 1);
        self.pay_for_each(&seen, cost_of(query));
        if filter_steps != constant(0) {
            filter(self, &seen)?;
        }
        self.note_worthwhile();
        Some(Set { members: group, ..board })
    }
}
