//! One component of the graph, as a game between two sides whose ways out have known bounds.

use super::traps::Trap;
use crate::solve::numbers::ROUNDING;
use crate::solve::{Budget, Refusal};

/// A change that is no progress, as a part of the largest payoff.
const STILL: f64 = ROUNDING / 4.0;
/// Beyond the fewest sweeps, they end at either of the other two limits.
const FEWEST_SWEEPS: usize = 5_000;
const MOST_SWEEPS: usize = 1_000_000;
const MOST_WAYS_SWEPT: usize = 2_000_000_000;
/// A component that is not solved after this many is tried directly.
const SWEEPS_BEFORE_A_LEAP: usize = 2_000;

/// 0 or 1. What one gains, the other loses.
pub type Side = usize;
/// By side: a bound from above on its payoff. So each is also the negative of a bound from below on the other's.
pub type Bounds = [f64; 2];
/// An index into an arena's bounds.
pub type State = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mover {
    Chance,
    Side(Side),
}

/// What is the same in all components.
#[derive(Clone, Copy)]
pub struct Terms {
    /// What endless play pays.
    pub endless: Bounds,
    /// The largest payoff.
    pub scale: f64,
    /// The most by which a chance is off, as a part of it.
    pub slack: f64,
}

impl Terms {
    /// For the rounding of a mean over this many ways, as a part of the size of its terms.
    #[inline]
    pub fn allowance(&self, ways: usize) -> f64 {
        self.slack + (ways + 3) as f64 * ROUNDING
    }

    /// A state's bounds, from the chance of each of its ways and the bounds where that leads.
    #[inline]
    pub fn step(&self, mover: Mover, ways: impl ExactSizeIterator<Item = (f64, Bounds)>) -> Bounds {
        let higher = |a: f64, b: f64| if b > a { b } else { a };
        let lower = |a: f64, b: f64| if b < a { b } else { a };
        match mover {
            Mover::Side(0) => ways.fold([f64::MIN, f64::MAX], |[a, b], (_, to)| [higher(a, to[0]), lower(b, to[1])]),
            Mover::Side(_) => ways.fold([f64::MAX, f64::MIN], |[a, b], (_, to)| [lower(a, to[0]), higher(b, to[1])]),
            Mover::Chance => {
                let allowance = self.allowance(ways.len());
                let (mut mean, mut size, mut highest) = ([0.0; 2], [0.0; 2], [f64::MIN; 2]);
                for (chance, to) in ways {
                    for side in 0..2 {
                        let term = chance * to[side];
                        mean[side] += term;
                        size[side] += term.abs();
                        highest[side] = higher(highest[side], to[side]);
                    }
                }
                let bound = |side: usize| lower(highest[side], mean[side] + size[side] * allowance);
                [bound(0), bound(1)]
            }
        }
    }
}

pub struct Arena {
    pub terms: Terms,
    /// By state of the component.
    pub movers: Vec<Mover>,
    /// Those of its states, and after them those of the states outside that it leads to.
    pub bounds: Vec<Bounds>,
    /// By state: where its ways end among the next two.
    ends: Vec<u32>,
    targets: Vec<State>,
    chances: Vec<f64>,
}

impl Arena {
    pub fn new(terms: Terms, bounds: Vec<Bounds>, ways: usize) -> Self {
        let (targets, chances) = (Vec::with_capacity(ways), Vec::with_capacity(ways));
        Self { terms, movers: Vec::new(), bounds, ends: Vec::new(), targets, chances }
    }

    pub fn add_state(&mut self, mover: Mover, ways: impl IntoIterator<Item = (State, f64)>) {
        for (target, chance) in ways {
            self.targets.push(target);
            self.chances.push(chance);
        }
        self.movers.push(mover);
        self.ends.push(self.targets.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.movers.len()
    }

    pub fn way_count(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    fn range(&self, state: usize) -> std::ops::Range<usize> {
        let start = if state == 0 { 0 } else { self.ends[state - 1] as usize };
        start..self.ends[state] as usize
    }

    #[inline]
    pub fn targets(&self, state: usize) -> &[State] {
        &self.targets[self.range(state)]
    }

    #[inline]
    pub fn ways(&self, state: usize) -> impl ExactSizeIterator<Item = (State, f64)> {
        self.targets(state).iter().copied().zip(self.chances[self.range(state)].iter().copied())
    }

    #[inline]
    pub fn step(&self, state: usize) -> Bounds {
        let ways = self.ways(state).map(|(target, chance)| (chance, self.bounds[target as usize]));
        self.terms.step(self.movers[state], ways)
    }

    /// Gives the change.
    #[inline]
    pub fn lower(&mut self, state: usize, side: Side, bound: f64) -> f64 {
        let change = self.bounds[state][side] - bound;
        if change > 0.0 {
            self.bounds[state][side] = bound;
        }
        change
    }

    /// How much wider the bounds are inside than at the ways out.
    pub fn widening(&self) -> f64 {
        let widest = |bounds: &[Bounds]| bounds.iter().map(|[a, b]| a + b).fold(0.0, f64::max);
        let (inside, outside) = self.bounds.split_at(self.len());
        widest(inside) - widest(outside)
    }

    /// The bounds start too high, and each step keeps them true. So they are right wherever the steps stop.
    pub fn solve(&mut self, budget: &Budget<'_>) -> Result<(), Refusal> {
        let (inside, outside) = self.bounds.split_at_mut(self.movers.len());
        inside.fill(outside.iter().fold(self.terms.endless, |[a, b], to| [a.max(to[0]), b.max(to[1])]));
        let may_stall = self.may_stall(budget)?;
        let (still, mut traps) = (STILL * self.terms.scale, Vec::new());
        for sweep in 1..=(MOST_WAYS_SWEPT / self.way_count()).clamp(FEWEST_SWEEPS, MOST_SWEEPS) {
            budget.go_on()?;
            if sweep == SWEEPS_BEFORE_A_LEAP && self.leap(budget)? {
                break;
            }
            let mut change = self.sweep();
            if may_stall {
                change = change.max(self.deflate(&traps));
                if change <= still || sweep.is_power_of_two() {
                    traps = self.likely_traps(budget)?;
                    change = change.max(self.deflate(&traps));
                }
            }
            if change <= still {
                break;
            }
        }
        Ok(())
    }

    /// Gives the largest change.
    fn sweep(&mut self) -> f64 {
        let mut change = 0.0_f64;
        for state in 0..self.len() {
            let [first, second] = self.step(state);
            change = change.max(self.lower(state, 0, first)).max(self.lower(state, 1, second));
        }
        change
    }

    /// The states of a trap hold each other's bounds up. This lowers them to the best way out, or to the payoff of
    /// endless play (Kelmendi, Krämer, Křetínský and Weininger, 2018). Gives the largest change.
    fn deflate(&mut self, traps: &[Trap]) -> f64 {
        let mut change = 0.0_f64;
        for Trap { side, members, exits } in traps {
            let ways_out = exits.iter().map(|exit| self.bounds[*exit as usize][*side]);
            let best = ways_out.fold(self.terms.endless[*side], f64::max);
            for member in members {
                change = change.max(self.lower(*member as usize, *side, best));
            }
        }
        change
    }

    /// The same game, but with chance making this side's choices: evenly among the options that may be best.
    pub fn with_even_play(&self, side: Side) -> Self {
        let mut even = Self::new(self.terms, self.bounds.clone(), self.way_count());
        for (state, mover) in self.movers.iter().enumerate() {
            if *mover == Mover::Side(side) {
                let options = self.best_options(state, side);
                even.add_state(Mover::Chance, options.iter().map(|target| (*target, 1.0 / options.len() as f64)));
            } else {
                even.add_state(*mover, self.ways(state));
            }
        }
        even
    }

    fn best_options(&self, state: usize, side: Side) -> Vec<State> {
        let targets = self.targets(state).iter().copied();
        let is_best = super::may_be_best(side, targets.clone().map(|target| self.bounds[target as usize]));
        targets.zip(is_best).filter(|(_, is_best)| *is_best).map(|(target, _)| target).collect()
    }
}
