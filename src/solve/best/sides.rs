//! The seats that choose, in two sides.

use std::collections::BTreeSet;

use super::arena::{Mover, Side};
use crate::lang::ir::Value;
use crate::solve::Refusal;
use crate::solve::graph::{Graph, Node};
use crate::solve::outcome::Payoffs;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Sides {
    /// The first side's payoff is that of this seat.
    pub first: Value,
    /// The second side: those whose payoff is a fixed sum less the first's, each with that sum.
    pub opposed: Vec<(Value, i128)>,
}

impl Sides {
    pub fn of(graph: &Graph, payoffs: &Payoffs) -> Result<Self, Refusal> {
        let mut seats = graph.seats_that_choose().into_iter();
        let mut sides = Self { first: seats.next().unwrap_or(1), opposed: Vec::new() };
        for seat in seats {
            let pairs = || payoffs.of(sides.first).zip(payoffs.of(seat));
            if pairs().all(|(a, b)| a == b) {
                continue;
            }
            let sums: BTreeSet<i128> = pairs().map(|(a, b)| i128::from(a) + i128::from(b)).collect();
            if sums.len() > 1 {
                return Err(Refusal::Payoffs([sides.first, seat]));
            }
            sides.opposed.extend(sums.into_iter().map(|sum| (seat, sum)));
        }
        Ok(sides)
    }

    /// A seat whose payoff is neither equal nor opposed to the first's when play does not finish.
    pub fn odd_one_out(&self, graph: &Graph, unfinished: &[Value]) -> Option<Value> {
        let payoff = |seat: Value| i128::from(unfinished[seat as usize - 1]);
        graph.seats_that_choose().into_iter().find(|seat| match self.sum_with(*seat) {
            Some(sum) => payoff(self.first) + payoff(*seat) != sum,
            None => payoff(self.first) != payoff(*seat),
        })
    }

    #[inline]
    pub fn sum_with(&self, seat: Value) -> Option<i128> {
        self.opposed.iter().find(|(other, _)| *other == seat).map(|(_, sum)| *sum)
    }

    #[inline]
    pub fn of_seat(&self, seat: Value) -> Side {
        self.sum_with(seat).is_some().into()
    }

    #[inline]
    pub fn mover(&self, graph: &Graph, node: Node) -> Mover {
        match graph.choosers[node as usize] {
            0 => Mover::Chance,
            seat => Mover::Side(self.of_seat(seat.into())),
        }
    }
}
