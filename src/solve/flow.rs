//! How often play visits each state. Chance flows from the start through the components, each after all that lead to it.

use std::collections::BTreeMap;

use num_traits::{One, Zero};

use super::components::Components;
use super::elimination::{Row, Wanted, eliminate};
use super::graph::{Edge, Graph, Node};
use super::iteration::{Estimate, System};
use super::layouts::rank_of;
use super::numbers::{Fraction, Number, ROUNDING, Sum};
use super::{Budget, Refusal, Stage};

/// A component with no more states than this is solved directly.
const SMALL: usize = 48;
/// One with more than this is worth sorting.
const LARGE: usize = 10_000;
/// One that isn't small gets this many sweeps. If its error times its length is then above `LOOSE`, it is tried directly too.
const FIRST_SWEEPS: usize = 1_000;
const LOOSE: f64 = 2e-10;
const WORK_TO_ELIMINATE: u64 = 30_000_000;
const WAYS_TO_ELIMINATE: usize = 1_000_000;
/// The most sweeps after that, and the most ways that they follow together.
const LAST_SWEEPS: usize = 250_000;
const WAYS_TO_SWEEP: usize = 50_000_000_000;
const WORK_ON_FRACTIONS: u64 = 100_000_000;
const OUTSIDE: u32 = u32::MAX;

pub struct Flow<T> {
    /// By node. At an end, that is its chance. Where play can no longer end, it is 0.
    pub visits: Vec<T>,
    /// The chance of getting there. `None` if that cannot happen.
    pub endless: Option<T>,
    /// A bound on the sum of the errors of those chances.
    pub error: f64,
}

/// The states of the graph that its strategy can reach.
pub struct Chain<'g> {
    pub graph: &'g Graph,
    pub root: Node,
    pub components: Components,
    /// By node: its index in the component that is being solved.
    indices: Vec<u32>,
}

impl<'g> Chain<'g> {
    pub fn new(graph: &'g Graph, root: Node) -> Self {
        let components = Components::new(graph.len(), [root], |node| graph.ways(node).map(|edge| edge.to));
        Self { graph, root, components, indices: vec![OUTSIDE; graph.len()] }
    }

    /// By node: whether play can end from there.
    pub fn can_end(&self) -> Vec<bool> {
        let mut can_end = vec![false; self.graph.len()];
        for members in self.components.iter() {
            let leads_out = |node: &Node| {
                self.graph.edges(*node).is_empty() || self.graph.ways(*node).any(|edge| can_end[edge.to as usize])
            };
            let leads_out = members.iter().any(leads_out);
            members.iter().for_each(|node| can_end[*node as usize] = leads_out);
        }
        can_end
    }

    pub fn flow(&mut self, budget: &Budget<'_>) -> Result<Flow<f64>, Refusal> {
        let mut inflow = vec![Sum::default(); self.graph.len()];
        inflow[self.root as usize].add(1.0);
        self.spread(inflow, budget)
    }

    pub fn spread(&mut self, mut inflow: Vec<Sum>, budget: &Budget<'_>) -> Result<Flow<f64>, Refusal> {
        let (graph, of) = (self.graph, self.components.nodes.len());
        let (mut visits, mut endless, mut error, mut done) = (vec![0.0; graph.len()], None::<Sum>, 0.0, 0);
        for members in self.components.iter().rev() {
            if done >> 16 != (done + members.len()) >> 16 {
                budget.go_on()?;
                (budget.progress)(Stage::Solving { done, of });
            }
            done += members.len();
            let sorted = (members.len() > LARGE).then(|| order_for_sweeps(graph, members, &mut self.indices));
            let component = Component::new(graph, sorted.as_deref().unwrap_or(members), &mut self.indices);
            let arriving = |node: Node| inflow[node as usize].value();
            if !component.has_cycle() {
                visits[members[0] as usize] = arriving(members[0]);
                error += (graph.slack() + 4.0 * ROUNDING) * arriving(members[0]);
            } else if component.is_closed() {
                members.iter().for_each(|node| endless.get_or_insert_default().add(arriving(*node)));
                continue;
            } else {
                let (own, own_error) = component.solve(component.nodes().map(arriving).collect(), budget)?;
                component.nodes().zip(own).for_each(|(node, own)| visits[node as usize] = own);
                error += own_error;
            }
            // A chance that is too small for a float has been rounded up to the least one.
            let ways_taken = members.iter().map(|node| visits[*node as usize] * graph.edges(*node).len() as f64);
            error += (2.0 * ways_taken.sum::<f64>()).max(1.0) * f64::MIN_POSITIVE;
            for (node, edge) in component.exits() {
                inflow[edge.to as usize].add(visits[node as usize] * graph.chance(edge));
            }
        }
        Ok(Flow { visits, endless: endless.map(Sum::value), error: error + 4.0 * ROUNDING })
    }

    /// The graph must have fractions. `None` if they grow too long.
    pub fn exact_flow(&mut self, budget: &Budget<'_>) -> Result<Option<Flow<Fraction>>, Refusal> {
        let (graph, mut work_left) = (self.graph, WORK_ON_FRACTIONS);
        let chance = |edge: &Edge| graph.label(edge).exact.as_deref().cloned().unwrap_or_else(Fraction::zero);
        let (mut visits, mut endless) = (vec![Fraction::zero(); graph.len()], None);
        visits[self.root as usize] = Fraction::one();
        for members in self.components.iter().rev() {
            budget.go_on()?;
            let component = Component::new(graph, members, &mut self.indices);
            if component.has_cycle() {
                let take = |node: Node| std::mem::replace(&mut visits[node as usize], Fraction::zero());
                let inflow: Vec<Fraction> = component.nodes().map(take).collect();
                if component.is_closed() {
                    endless.get_or_insert_with(Fraction::zero).increase(inflow.into_iter().sum());
                    continue;
                }
                let Some(solved) = eliminate(component.rows(inflow, chance), Wanted::Visits, &mut work_left) else {
                    return Ok(None);
                };
                component.nodes().zip(solved.found).for_each(|(node, own)| visits[node as usize] = own);
            }
            for (node, edge) in component.exits() {
                let passed = &visits[node as usize] * chance(edge);
                let Some(left) = work_left.checked_sub(passed.cost()) else { return Ok(None) };
                visits[edge.to as usize] += passed;
                work_left = left;
            }
        }
        Ok(Some(Flow { visits, endless, error: 0.0 }))
    }
}

/// A sweep gets further the more chance goes forward in it. Most moves change a few values a little, and in one
/// direction, so the order of the values is often best, and also keeps a sweep in the cache. The last node comes first.
fn order_for_sweeps(graph: &Graph, members: &[Node], indices: &mut [u32]) -> Vec<Node> {
    let mut ranked: Vec<(u128, Node)> = members.iter().map(|node| (rank_of(graph.keys.get(*node)), *node)).collect();
    ranked.sort_unstable();
    let rising: Vec<Node> = ranked.into_iter().map(|(_, node)| node).collect();
    let mut forward = |order: &[Node]| {
        let component = Component::new(graph, order, indices);
        let is_forward =
            |node: Node, edge: &Edge| component.indices[edge.to as usize] > component.indices[node as usize];
        let sample = members.iter().step_by(members.len() / LARGE);
        Sum::of(
            sample
                .flat_map(|node| graph.ways(*node).filter(|edge| is_forward(*node, edge)))
                .map(|edge| graph.chance(edge)),
        )
    };
    let orders =
        [members.to_vec(), rising.iter().rev().copied().collect(), rising].map(|order| (forward(&order), order));
    orders.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, order)| order).unwrap_or_default()
}

struct Component<'c> {
    graph: &'c Graph,
    members: &'c [Node],
    indices: &'c mut [u32],
}

impl Drop for Component<'_> {
    fn drop(&mut self) {
        self.members.iter().for_each(|node| self.indices[*node as usize] = OUTSIDE);
    }
}

impl<'c> Component<'c> {
    fn new(graph: &'c Graph, members: &'c [Node], indices: &'c mut [u32]) -> Self {
        members.iter().rev().zip(0..).for_each(|(node, index)| indices[*node as usize] = index);
        Self { graph, members, indices }
    }

    /// In the order of their indices, in which most ways lead forward.
    fn nodes(&self) -> impl Iterator<Item = Node> {
        self.members.iter().rev().copied()
    }

    fn has_cycle(&self) -> bool {
        self.members.len() > 1 || self.graph.ways(self.members[0]).any(|edge| edge.to == self.members[0])
    }

    fn exits(&self) -> impl Iterator<Item = (Node, &Edge)> {
        let ways = self.nodes().flat_map(|node| self.graph.ways(node).map(move |edge| (node, edge)));
        ways.filter(|(_, edge)| self.indices[edge.to as usize] == OUTSIDE)
    }

    fn is_closed(&self) -> bool {
        self.exits().next().is_none()
    }

    fn onward(&self, node: Node) -> impl Iterator<Item = &Edge> {
        self.graph.ways(node).filter(move |edge| edge.to != node)
    }

    fn rows<T: Number>(&self, inflow: Vec<T>, chance: impl Fn(&Edge) -> T) -> Vec<Row<T>> {
        let row = |(node, inflow)| {
            let mut row = Row { inflow, ways: BTreeMap::new(), exit: T::zero() };
            for edge in self.onward(node) {
                match self.indices[edge.to as usize] {
                    OUTSIDE => row.exit.increase(chance(edge)),
                    to => row.ways.entry(to).or_insert_with(T::zero).increase(chance(edge)),
                }
            }
            row
        };
        self.nodes().zip(inflow).map(row).collect()
    }

    /// The visits, and a bound on the error that they add to the chances.
    fn solve(&self, inflow: Vec<f64>, budget: &Budget<'_>) -> Result<(Vec<f64>, f64), Refusal> {
        if self.members.len() <= SMALL
            && let Some(solved) = self.solve_directly(&inflow)?
        {
            return Ok(solved);
        }
        let (graph, mass) = (self.graph, Sum::of(inflow.iter().copied()));
        let (mut system, mut leaving) = (System { inflow, ..System::default() }, Vec::new());
        let ways: usize = self.members.iter().map(|node| graph.edges(*node).len()).sum();
        system.targets.reserve_exact(ways);
        system.chances.reserve_exact(ways);
        for node in self.nodes() {
            let all = Sum::of(self.onward(node).map(|edge| graph.chance(edge)));
            for edge in self.onward(node).filter(|edge| self.indices[edge.to as usize] != OUTSIDE) {
                system.targets.push(self.indices[edge.to as usize]);
                system.chances.push(graph.chance(edge) / all);
            }
            system.ends.push(system.targets.len() as u32);
            leaving.push(all);
        }
        let length = |estimate: &Estimate| Sum::of(estimate.flows.iter().copied());
        let error =
            |estimate: &Estimate| 1.01 * estimate.residual + (2.0 * graph.slack() + 12.0 * ROUNDING) * length(estimate);
        let mut estimate = system.improve(None, FIRST_SWEEPS, budget)?;
        if error(&estimate) * length(&estimate).max(mass) > LOOSE * mass * mass {
            let direct = if ways <= WAYS_TO_ELIMINATE { self.solve_directly(&system.inflow)? } else { None };
            if let Some(solved) = direct.filter(|(_, own)| *own < error(&estimate).max(LOOSE * mass)) {
                return Ok(solved);
            }
            estimate = system.improve(Some(estimate), LAST_SWEEPS.min(WAYS_TO_SWEEP / ways), budget)?;
        }
        Ok((estimate.flows.iter().zip(leaving).map(|(flow, leaving)| flow / leaving).collect(), error(&estimate)))
    }

    /// `None` if that is too much work.
    fn solve_directly(&self, inflow: &[f64]) -> Result<Option<(Vec<f64>, f64)>, Refusal> {
        let rows = self.rows(inflow.to_vec(), |edge| self.graph.chance(edge));
        let Some(solved) = eliminate(rows, Wanted::Visits, &mut { WORK_TO_ELIMINATE }) else { return Ok(None) };
        if !solved.found.iter().all(|visits| visits.is_finite()) {
            return Err(Refusal::Imprecise(f64::INFINITY));
        }
        let ways: usize = self.members.iter().map(|node| self.graph.edges(*node).len()).sum();
        let of_rows = (2 * self.members.len() + 2) as f64 * self.graph.slack() + (2 * ways + 8) as f64 * ROUNDING;
        let error = 1.01 * (of_rows + solved.roundings as f64 * ROUNDING) * Sum::of(inflow.iter().copied());
        Ok(Some((solved.found, error)))
    }
}
