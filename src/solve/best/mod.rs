//! Bounds on the payoff of best play, from each state.
//!
//! Each side's payoff is bounded from above, and so the other's from below. A bound starts too high, and every step
//! that lowers it keeps it a bound, with rounding allowed for. So the answer is right wherever the steps stop.

mod leap;

use std::collections::BTreeSet;

use super::components::Components;
use super::graph::{Edge, Graph, Node};
use super::model::Model;
use super::numbers::ROUNDING;
use super::outcome::Outcome;
use super::threads::share;
use super::{Budget, Refusal, Stage};
use crate::ir::Value;

/// These two are parts of the largest payoff: a change that is no progress, and a difference that counts as a tie.
const STILL: f64 = ROUNDING / 4.0;
const TIE: f64 = 1e-13;
/// The most edges that the sweeps of one component follow, beyond a few thousand sweeps.
const MOST_WORK: usize = 4_000_000_000;
const FEWEST_SWEEPS: usize = 5_000;
/// A component that is not solved after this many is tried directly.
const SWEEPS_BEFORE_A_LEAP: usize = 2_000;

/// The seats that choose, in two sides.
#[derive(Clone, Default)]
pub struct Sides {
    /// Payoffs are those of this seat.
    pub first: Value,
    /// Those whose payoff is a fixed sum less the first's, each with that sum.
    opposed: Vec<(Value, i128)>,
}

impl Sides {
    pub fn of(model: &Model, graph: &Graph) -> Result<Self, Refusal> {
        let seats: BTreeSet<Value> =
            graph.choosers.iter().filter(|seat| **seat != 0).map(|seat| (*seat).into()).collect();
        let mut sides = Self { first: seats.first().copied().unwrap_or(1), opposed: Vec::new() };
        let outcomes = || graph.ending_nodes().map(|node| Outcome::of_key(model, graph.keys.get(node)));
        for seat in seats.into_iter().skip(1) {
            let pair = [sides.first, seat];
            let ended = || outcomes().filter(|outcome| matches!(outcome, Outcome::Ended(_)));
            let payoffs: BTreeSet<[i128; 2]> =
                ended().map(|outcome| pair.map(|seat| outcome.payoff(seat).into())).collect();
            let sums: BTreeSet<i128> = payoffs.iter().map(|[a, b]| a + b).collect();
            let may_pay_nothing = || ended().count() < outcomes().count() || can_go_on_for_ever(graph);
            match sums.first() {
                _ if payoffs.iter().all(|[a, b]| a == b) => {}
                _ if sums.len() > 1 => return Err(Refusal::Payoffs(pair)),
                Some(sum) if *sum != 0 && may_pay_nothing() => return Err(Refusal::SumUnlessEndless(pair)),
                sum => sides.opposed.extend(sum.map(|sum| (seat, *sum))),
            }
        }
        Ok(sides)
    }

    fn sum_with(&self, seat: Value) -> Option<i128> {
        self.opposed.iter().find(|(other, _)| *other == seat).map(|(_, sum)| *sum)
    }
}

/// Whether some way of choosing keeps play from ending.
fn can_go_on_for_ever(graph: &Graph) -> bool {
    let components =
        Components::new(graph.len(), 0..graph.len() as Node, |node| graph.edges(node).iter().map(|edge| edge.to));
    let mut is_in = vec![false; graph.len()];
    components.iter().any(|members| can_stay_among(graph, members, &mut is_in))
}

/// `is_in` is all false, and is left so.
fn can_stay_among(graph: &Graph, members: &[Node], is_in: &mut [bool]) -> bool {
    members.iter().for_each(|node| is_in[*node as usize] = !graph.edges(*node).is_empty());
    let held = shrink(members, is_in, |node, is_in| match graph.choosers[node as usize] {
        0 => graph.edges(node).iter().all(|edge| is_in[edge.to as usize]),
        _ => graph.edges(node).iter().any(|edge| is_in[edge.to as usize]),
    });
    held.iter().for_each(|node| is_in[*node as usize] = false);
    !held.is_empty()
}

/// The largest set among those that are in, such that each stays in it.
fn shrink(members: &[Node], is_in: &mut [bool], stays: impl Fn(Node, &[bool]) -> bool) -> Vec<Node> {
    let (mut left, mut before) = (members.to_vec(), usize::MAX);
    while left.len() < std::mem::replace(&mut before, left.len()) {
        left.retain(|node| {
            is_in[*node as usize] = is_in[*node as usize] && stays(*node, is_in);
            is_in[*node as usize]
        });
    }
    left
}

/// By node: a bound from above on the payoff of the first seat, and one on its negative.
#[derive(Default)]
pub struct Values {
    pub sides: Sides,
    bounds: [Vec<f64>; 2],
}

impl Values {
    /// Solves the nodes from `kept` on. The others are solved already.
    pub fn update(&mut self, model: &Model, graph: &Graph, kept: usize, budget: &Budget<'_>) -> Result<(), Refusal> {
        let sides = Sides::of(model, graph)?;
        let kept = if (sides.first, &sides.opposed) == (self.sides.first, &self.sides.opposed) { kept } else { 0 };
        let onward = |node| graph.edges(node).iter().map(|edge| edge.to).filter(|to| *to as usize >= kept);
        let components = Components::new(graph.len(), kept as Node..graph.len() as Node, onward);
        let mut scale = 1.0_f64;
        self.bounds.iter_mut().for_each(|bounds| bounds.resize(graph.len(), 0.0));
        for node in graph.ending_nodes() {
            let payoff = Outcome::of_key(model, graph.keys.get(node)).payoff(sides.first);
            let rounded = |value: f64| if payoff.unsigned_abs() > 1 << 53 { value.next_up() } else { value };
            self.bounds[0][node as usize] = rounded(payoff as f64);
            self.bounds[1][node as usize] = rounded(-(payoff as f64));
            scale = scale.max((payoff as f64).abs());
        }
        let solved = share(&mut [(); 2][..budget.threads.min(2)], 2, |(), side| {
            let is_own = |seat| sides.sum_with(seat).is_some() == (side == 1);
            let owns = (0..=model.base.state.player_count()).map(is_own).collect();
            let (bounds, marks) = (self.bounds[side].clone(), vec![false; graph.len()]);
            Side { graph, owns, bounds, marks, scale, slack: graph.slack() }.solve(&components, budget, side == 0)
        });
        for (bounds, solved) in self.bounds.iter_mut().zip(solved) {
            *bounds = solved?;
        }
        self.sides = sides;
        Ok(())
    }

    /// The lowest and the highest that the payoff of a seat that chooses may be.
    #[inline]
    pub fn interval(&self, node: Node, seat: Value) -> [f64; 2] {
        let [high, low] = [self.bounds[0][node as usize], -self.bounds[1][node as usize]];
        match self.sides.sum_with(seat) {
            None => [low, high],
            Some(0) => [-high, -low],
            Some(sum) => [(sum as f64 - high).next_down(), (sum as f64 - low).next_up()],
        }
    }

    /// For each option of a choice: whether it may be the best.
    pub fn best_options<'v>(&'v self, graph: &'v Graph, node: Node) -> impl Iterator<Item = bool> + Clone + 'v {
        let seat = graph.choosers[node as usize].into();
        let intervals = graph.edges(node).iter().map(move |edge| self.interval(edge.to, seat));
        let surest = intervals.clone().map(|[low, _]| low).fold(f64::MIN, f64::max);
        intervals.map(move |[_, high]| high >= surest)
    }
}

/// The bound from above on what one side can get.
struct Side<'g> {
    graph: &'g Graph,
    /// By seat.
    owns: Vec<bool>,
    bounds: Vec<f64>,
    /// By node. They are all false between uses.
    marks: Vec<bool>,
    scale: f64,
    slack: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mover {
    Chance,
    Own,
    Other,
}

impl Side<'_> {
    #[inline]
    fn mover(&self, node: Node) -> Mover {
        match self.graph.choosers[node as usize] {
            0 => Mover::Chance,
            seat if self.owns[seat as usize] => Mover::Own,
            _ => Mover::Other,
        }
    }

    #[inline]
    fn bound(&self, edge: &Edge) -> f64 {
        self.bounds[edge.to as usize]
    }

    /// From the bounds of the next states.
    #[inline]
    fn step(&self, node: Node) -> f64 {
        let edges = self.graph.edges(node);
        let next = edges.iter().map(|edge| self.bound(edge));
        match self.mover(node) {
            _ if edges.is_empty() => self.bounds[node as usize],
            Mover::Own => next.fold(f64::MIN, |a, b| if b > a { b } else { a }),
            Mover::Other => next.fold(f64::MAX, |a, b| if b < a { b } else { a }),
            Mover::Chance => {
                let (mut mean, mut size, mut highest) = (0.0, 0.0, f64::MIN);
                for (edge, bound) in edges.iter().zip(next) {
                    let term = self.graph.chance(edge) * bound;
                    (mean, size, highest) =
                        (mean + term, size + term.abs(), if bound > highest { bound } else { highest });
                }
                highest.min(mean + size * self.allowance(edges))
            }
        }
    }

    /// For the rounding of a mean over these edges, as a part of the size of its terms.
    #[inline]
    fn allowance(&self, edges: &[Edge]) -> f64 {
        self.slack + (edges.len() + 3) as f64 * ROUNDING
    }

    fn solve(
        mut self,
        components: &Components,
        budget: &Budget<'_>,
        shows_progress: bool,
    ) -> Result<Vec<f64>, Refusal> {
        let (mut done, of) = (0, components.nodes.len());
        for members in components.iter() {
            if shows_progress && done >> 14 != (done + members.len()) >> 14 {
                (budget.progress)(Stage::Solving { done, of });
            }
            done += members.len();
            match members {
                [only] if self.graph.edges(*only).iter().all(|edge| edge.to != *only) => {
                    self.bounds[*only as usize] = self.step(*only)
                }
                _ => self.solve_cycles(members, budget)?,
            }
        }
        Ok(self.bounds)
    }

    fn solve_cycles(&mut self, members: &[Node], budget: &Budget<'_>) -> Result<(), Refusal> {
        let ceiling = self.ceiling(members, |_| true);
        members.iter().for_each(|node| self.bounds[*node as usize] = ceiling);
        let edges: usize = members.iter().map(|node| self.graph.edges(*node).len()).sum();
        for sweep in 0..FEWEST_SWEEPS.max(MOST_WORK / edges) {
            budget.go_on()?;
            if sweep == SWEEPS_BEFORE_A_LEAP && self.leap(members, edges) {
                break;
            }
            let change = members.iter().map(|node| self.lower(*node, self.step(*node))).fold(0.0, f64::max);
            if change <= STILL * self.scale && self.deflate(members) <= STILL * self.scale {
                break;
            }
        }
        Ok(())
    }

    /// Gives the change.
    #[inline]
    fn lower(&mut self, node: Node, bound: f64) -> f64 {
        let change = self.bounds[node as usize] - bound;
        if change > 0.0 {
            self.bounds[node as usize] = bound;
        }
        change
    }

    /// Play that stays among these states pays 0, so the side gets no more than that, or than the best way out from
    /// those that count.
    fn ceiling(&mut self, members: &[Node], counts: impl Fn(Mover) -> bool) -> f64 {
        members.iter().for_each(|node| self.marks[*node as usize] = true);
        let edges = members.iter().filter(|node| counts(self.mover(**node))).flat_map(|node| self.graph.edges(*node));
        let ceiling =
            edges.filter(|edge| !self.marks[edge.to as usize]).map(|edge| self.bound(edge)).fold(0.0, f64::max);
        members.iter().for_each(|node| self.marks[*node as usize] = false);
        ceiling
    }

    /// States can hold each other's bounds up in a circle. This finds where the other side can keep play in such a
    /// circle, and lowers those bounds to the best way out (Kelmendi, Krämer, Křetínský and Weininger, 2018).
    /// Gives the largest change.
    fn deflate(&mut self, members: &[Node]) -> f64 {
        let (graph, tie, mut is_in) = (self.graph, TIE * self.scale, std::mem::take(&mut self.marks));
        let is_tight = |node: Node, edge: &Edge| {
            self.mover(node) == Mover::Chance || (self.bound(edge) - self.bounds[node as usize]).abs() <= tie
        };
        members.iter().for_each(|node| is_in[*node as usize] = self.bounds[*node as usize] > tie);
        let mut held = shrink(members, &mut is_in, |node, is_in| {
            let mut tight =
                graph.edges(node).iter().filter(|edge| is_tight(node, edge)).map(|edge| is_in[edge.to as usize]);
            if self.mover(node) == Mover::Other { tight.any(|is_in| is_in) } else { tight.all(|is_in| is_in) }
        });
        held.iter().for_each(|node| is_in[*node as usize] = false);
        held.sort_unstable();
        let circles = Components::new(held.len(), 0..held.len() as Node, |index| {
            let (node, held) = (held[index as usize], &held);
            let tight = graph.edges(node).iter().filter(move |edge| is_tight(node, edge));
            tight.filter_map(move |edge| Some(held.binary_search(&edge.to).ok()? as Node))
        });
        self.marks = is_in;
        let mut change = 0.0_f64;
        for circle in circles.iter() {
            let circle: Vec<Node> = circle.iter().map(|index| held[*index as usize]).collect();
            let bound = match circle[..] {
                [only] if graph.edges(only).iter().all(|edge| edge.to != only) => self.step(only),
                // Wherever the other side chooses in a circle, it has an option that stays there.
                _ => self.ceiling(&circle, |mover| mover != Mover::Other),
            };
            change = circle.iter().map(|node| self.lower(*node, bound)).fold(change, f64::max);
        }
        change
    }
}
