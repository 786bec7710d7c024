//! Where play lasts very long, sweeps crawl. Policy iteration then guesses at the bounds, and one sweep checks them.
//!
//! If play cannot stay in a component for ever, any numbers that no step raises are bounds from above.

use std::collections::{BTreeMap, HashMap};

use super::{Mover, Side, can_stay_among};
use crate::solve::elimination::{Row, Wanted, eliminate};
use crate::solve::graph::{Edge, Node};
use crate::solve::numbers::ROUNDING;

const MOST_EDGES: usize = 300_000;
const MOST_WORK: u64 = 100_000_000;
const MOST_POLICIES: usize = 200;
/// In roundings of the largest payoff: what each draw is given on top, so that the guess passes its check.
const MARGINS: [f64; 4] = [4.0, 16.0, 64.0, 512.0];

impl Side<'_> {
    /// Returns whether the component is solved.
    pub(super) fn leap(&mut self, members: &[Node], edges: usize) -> bool {
        if edges > MOST_EDGES || can_stay_among(self.graph, members, &mut self.marks) {
            return false;
        }
        let proved: Vec<f64> = members.iter().map(|node| self.bounds[*node as usize]).collect();
        let (mut policy, mut work_left) = (vec![0; members.len()], MOST_WORK);
        self.improve(members, &mut policy, 0.0);
        let is_solved = MARGINS.into_iter().any(|margin| {
            self.guess(members, &mut policy, margin * ROUNDING * self.scale, &mut work_left).is_some()
                && members.iter().all(|node| self.step(*node) <= self.bounds[*node as usize])
        });
        for (node, proved) in members.iter().zip(proved) {
            let guessed = &mut self.bounds[*node as usize];
            *guessed = if is_solved { guessed.min(proved) } else { proved };
        }
        is_solved
    }

    /// Leaves the values of a policy that no choice improves by much among the bounds.
    fn guess(&mut self, members: &[Node], policy: &mut [usize], margin: f64, work_left: &mut u64) -> Option<()> {
        let indices: HashMap<Node, u32> = members.iter().copied().zip(0..).collect();
        for _ in 0..MOST_POLICIES {
            let rows = members.iter().zip(&*policy).map(|(node, option)| self.row(*node, *option, &indices, margin));
            let values = eliminate(rows.collect(), Wanted::Values, work_left)?.found;
            if !values.iter().all(|value| value.is_finite()) {
                return None;
            }
            members.iter().zip(values).for_each(|(node, value)| self.bounds[*node as usize] = value);
            if !self.improve(members, policy, margin / 2.0) {
                for node in members.iter().filter(|node| self.graph.choosers[**node as usize] != 0) {
                    self.bounds[*node as usize] = self.step(*node);
                }
                return Some(());
            }
        }
        None
    }

    fn row(&self, node: Node, option: usize, indices: &HashMap<Node, u32>, margin: f64) -> Row<f64> {
        let (edges, mut row) = (self.graph.edges(node), Row { inflow: 0.0, ways: BTreeMap::new(), exit: 0.0 });
        let is_chance = self.mover(node) == Mover::Chance;
        if is_chance {
            row.inflow = margin + self.allowance(edges) * self.scale;
        }
        for edge in (if is_chance { edges } else { &edges[option..=option] }).iter().filter(|edge| edge.to != node) {
            let chance = self.graph.chance(edge);
            match indices.get(&edge.to) {
                Some(to) => *row.ways.entry(*to).or_default() += chance,
                None => (row.exit, row.inflow) = (row.exit + chance, row.inflow + chance * self.bound(edge)),
            }
        }
        row
    }

    /// Takes each option that is better by more than `least`, and returns whether there was one.
    fn improve(&self, members: &[Node], policy: &mut [usize], least: f64) -> bool {
        let mut has_changed = false;
        for (node, option) in members.iter().zip(policy).filter(|(node, _)| self.mover(**node) != Mover::Chance) {
            let (edges, best) = (self.graph.edges(*node), self.step(*node));
            if (best - self.bound(&edges[*option])).abs() > least {
                *option = edges.iter().position(|edge: &Edge| self.bound(edge) == best).unwrap_or(*option);
                has_changed = true;
            }
        }
        has_changed
    }
}
