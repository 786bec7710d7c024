//! Where play lasts very long, sweeps crawl. Each side's best reply to a policy of the other is then found directly.
//! Whatever that policy is, the reply's payoff is a bound from above.

use std::collections::{BTreeMap, HashSet};

use super::arena::{Arena, Mover, Side, State};
use super::traps::Policy;
use crate::solve::elimination::{Row, Wanted, eliminate};
use crate::solve::numbers::ROUNDING;
use crate::solve::{Budget, Refusal};

const MOST_WAYS: usize = 300_000;
const MOST_WORK: u64 = 200_000_000;
const MOST_POLICIES: usize = 200;
/// In roundings of the largest payoff: what each draw is given on top, so that a guess passes its check.
const MARGINS: [f64; 4] = [4.0, 16.0, 64.0, 512.0];
/// These two are parts of the largest payoff: a gain that is worth another policy, and a gap between the bounds that
/// is put down to rounding, which sweeps would not close.
const GAIN: f64 = 4.0 * ROUNDING;
const CLOSE: f64 = 1e-3;

/// What holds one side down best so far.
struct Defence {
    policy: Policy,
    /// By state, with the ways out: what the side gets against it.
    payoffs: Vec<f64>,
}

impl Arena {
    /// Returns whether the component is solved.
    pub(super) fn leap(&mut self, budget: &Budget<'_>) -> Result<bool, Refusal> {
        if self.way_count() > MOST_WAYS {
            return Ok(false);
        }
        let mut defences = [0, 1]
            .map(|side| Defence { policy: self.likely_policy(1 - side), payoffs: vec![f64::MAX; self.bounds.len()] });
        let (mut tried, mut work_left, gain) = (HashSet::new(), MOST_WORK, GAIN * self.terms.scale);
        for _ in 0..MOST_POLICIES {
            let mut has_gained = false;
            for (side, defence) in defences.iter_mut().enumerate() {
                // Improving a policy never finds a trap that it does not use yet, and the other side's bounds do.
                for policy in [self.improved(side, defence), self.likely_policy(1 - side)] {
                    if !tried.insert((side, policy.clone())) {
                        continue;
                    }
                    let Some(payoffs) = self.best_reply(side, &policy, &mut work_left, budget)? else { continue };
                    for (state, payoff) in payoffs.into_iter().enumerate() {
                        if payoff >= defence.payoffs[state] - gain {
                            continue;
                        }
                        (defence.payoffs[state], has_gained) = (payoff, true);
                        if state < self.len() {
                            defence.policy[state] = policy[state];
                            self.lower(state, side, payoff);
                        }
                    }
                }
            }
            if !has_gained {
                break;
            }
        }
        Ok(self.widening() <= CLOSE * self.terms.scale)
    }

    fn improved(&self, side: Side, defence: &Defence) -> Policy {
        let mut policy = defence.policy.clone();
        let worth = |target: State| -defence.payoffs[target as usize];
        self.improve(1 - side, &mut policy, worth, GAIN * self.terms.scale);
        policy
    }

    /// Takes each option of this side that is better by more than `least`, and returns whether there was one.
    fn improve(&self, side: Side, policy: &mut Policy, worth: impl Fn(State) -> f64, least: f64) -> bool {
        let mut has_changed = false;
        for state in (0..self.len()).filter(|state| self.movers[*state] == Mover::Side(side)) {
            let targets = self.targets(state);
            let mut to_beat = worth(targets[policy[state] as usize]) + least;
            for (option, target) in (0..).zip(targets) {
                if worth(*target) > to_beat {
                    (policy[state], to_beat, has_changed) = (option, worth(*target), true);
                }
            }
        }
        has_changed
    }

    /// By state: a proved bound on what the side gets. `None` if there is none within the work that is left.
    fn best_reply(
        &self,
        side: Side,
        against: &Policy,
        work_left: &mut u64,
        budget: &Budget<'_>,
    ) -> Result<Option<Vec<f64>>, Refusal> {
        let mut alone = self.left_to(side, against, budget)?;
        let mut policy = alone.likely_policy(side);
        for margin in MARGINS.map(|margin| margin * ROUNDING * self.terms.scale) {
            if !alone.guess(side, &mut policy, margin, work_left, budget)? {
                break;
            }
            // Play cannot stay there for ever, so any numbers that no step raises are bounds from above.
            if (0..alone.len()).all(|state| alone.step(state)[side] <= alone.bounds[state][side]) {
                return Ok(Some(alone.bounds[..self.bounds.len()].iter().map(|bounds| bounds[side]).collect()));
            }
        }
        Ok(None)
    }

    /// The game of one side against a policy. Each trap is one choice there: among its exits, and endless play.
    fn left_to(&self, side: Side, against: &Policy, budget: &Budget<'_>) -> Result<Self, Refusal> {
        let mut bounds = self.bounds.clone();
        let endless = bounds.len() as State;
        bounds.push(self.terms.endless);
        let mut in_traps: Vec<Option<Vec<State>>> = vec![None; self.len()];
        for mut trap in self.traps(side, against, budget)? {
            let first = trap.members[0];
            trap.members.iter().for_each(|member| in_traps[*member as usize] = Some(vec![first]));
            trap.exits.push(endless);
            in_traps[first as usize] = Some(trap.exits);
        }
        let mut alone = Self::new(self.terms, bounds, self.way_count());
        for (state, in_trap) in in_traps.iter().enumerate() {
            if in_trap.is_none() && self.movers[state] == Mover::Chance {
                alone.add_state(Mover::Chance, self.ways(state));
            } else {
                let options = in_trap.as_deref().unwrap_or_else(|| self.targets_against(side, against, state));
                alone.add_state(Mover::Side(side), options.iter().map(|target| (*target, 1.0)));
            }
        }
        Ok(alone)
    }

    /// Policy iteration. Returns whether it has left among the bounds the payoffs of a policy that no choice improves.
    fn guess(
        &mut self,
        side: Side,
        policy: &mut Policy,
        margin: f64,
        work_left: &mut u64,
        budget: &Budget<'_>,
    ) -> Result<bool, Refusal> {
        for _ in 0..MOST_POLICIES {
            budget.go_on()?;
            let rows = (0..self.len()).map(|state| self.row(state, side, policy, margin)).collect();
            let Some(solved) = eliminate(rows, Wanted::Values, work_left) else { break };
            if !solved.found.iter().all(|payoff| payoff.is_finite()) {
                break;
            }
            self.bounds.iter_mut().zip(solved.found).for_each(|(bounds, payoff)| bounds[side] = payoff);
            if !self.improve(side, policy, |target| self.bounds[target as usize][side], margin / 2.0) {
                self.raise_choices(side);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each choice becomes worth its best option, which may be a little more than the one taken.
    fn raise_choices(&mut self, side: Side) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for state in 0..self.len() {
                if self.movers[state] != Mover::Chance && self.step(state)[side] > self.bounds[state][side] {
                    (self.bounds[state][side], has_changed) = (self.step(state)[side], true);
                }
            }
        }
    }

    fn row(&self, state: usize, side: Side, policy: &Policy, margin: f64) -> Row<f64> {
        let mut row = Row { inflow: 0.0, ways: BTreeMap::new(), exit: 0.0 };
        let (mut skipped, mut taken) = (policy[state] as usize, 1);
        if self.movers[state] == Mover::Chance {
            (skipped, taken) = (0, self.targets(state).len());
            row.inflow = margin + self.terms.allowance(taken) * self.terms.scale;
        }
        for (target, chance) in self.ways(state).skip(skipped).take(taken) {
            if target as usize >= self.len() {
                row.exit += chance;
                row.inflow += chance * self.bounds[target as usize][side];
            } else if target as usize != state {
                *row.ways.entry(target).or_default() += chance;
            }
        }
        row
    }
}
