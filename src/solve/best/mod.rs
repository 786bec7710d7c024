//! Bounds on the payoff of best play from each state, and on what is lost by picking evenly among the options that
//! those bounds cannot tell apart. Components are solved one by one, each after all that it leads to.

mod arena;
mod leap;
mod sides;
mod traps;

use arena::{Arena, Bounds, Mover, Side, State, Terms};
use sides::Sides;

use super::components::Components;
use super::graph::{Graph, Node};
use super::model::Model;
use super::outcome::{Outcome, Payoffs};
use super::{Budget, Refusal, Stage};
use crate::lang::ir::Value;

const NO_STATE: State = State::MAX;

#[derive(Default)]
pub struct Values {
    sides: Sides,
    /// From seat 1: what endless play and a fault pay.
    unfinished: Vec<Value>,
    /// These two are by node.
    bounds: Vec<Bounds>,
    /// The most that either side gives away from here on, whatever the other does.
    losses: Vec<f64>,
}

impl Values {
    /// Solves the nodes from `kept` on. The others are solved already.
    pub fn update(
        &mut self,
        model: &Model,
        graph: &Graph,
        mut kept: usize,
        unfinished: &[Value],
        budget: &Budget<'_>,
    ) -> Result<(), Refusal> {
        let sides = Sides::of(graph, &Payoffs::at_endings(model, [graph]))?;
        if let Some(seat) = sides.odd_one_out(graph, unfinished)
            && may_not_finish(model, graph, budget)?
        {
            return Err(Refusal::SumUnlessEndless([sides.first, seat]));
        }
        if sides != self.sides || unfinished != self.unfinished {
            (self.sides, self.unfinished, kept) = (sides, unfinished.to_vec(), 0);
        }
        self.bounds.resize(graph.len(), [0.0; 2]);
        self.losses.resize(graph.len(), 0.0);
        let terms = self.pay_endings(model, graph);

        let onward = |node| graph.edges(node).iter().map(|edge| edge.to).filter(|to| *to as usize >= kept);
        let components = Components::new(graph.len(), kept as Node..graph.len() as Node, onward);
        let (mut done, of, mut states) = (0, components.nodes.len(), vec![NO_STATE; graph.len()]);
        for members in components.iter() {
            if done >> 14 != (done + members.len()) >> 14 {
                budget.go_on()?;
                (budget.progress)(Stage::Solving { done, of });
            }
            done += members.len();
            if graph.has_cycle(members) {
                let mut arena = self.arena(graph, members, terms, &mut states);
                self.solve_cycles(graph, members, &mut arena, budget)?;
            } else if !graph.edges(members[0]).is_empty() {
                self.solve_one(graph, members[0], &terms);
            }
        }
        Ok(())
    }

    fn pay_endings(&mut self, model: &Model, graph: &Graph) -> Terms {
        let bounds_of = |payoff: Value| {
            let both = [payoff as f64, -(payoff as f64)];
            if payoff.unsigned_abs() > 1 << 53 { both.map(f64::next_up) } else { both }
        };
        let first = self.sides.first as usize - 1;
        let endless = bounds_of(self.unfinished[first]);
        let mut scale = endless[0].abs().max(1.0);
        for node in graph.ending_nodes() {
            self.bounds[node as usize] = match Outcome::of_key(model, graph.keys.get(node)) {
                Outcome::Ended(ended) => bounds_of(ended.payoffs[first]),
                Outcome::Fault(_) => endless,
            };
            scale = scale.max(self.bounds[node as usize][0].abs());
        }
        Terms { endless, scale, slack: graph.slack() }
    }

    fn solve_one(&mut self, graph: &Graph, node: Node, terms: &Terms) {
        let edges = graph.edges(node).iter();
        let ways = edges.clone().map(|edge| (graph.chance(edge), self.bounds[edge.to as usize]));
        self.bounds[node as usize] = terms.step(self.sides.mover(graph, node), ways);
        let later = edges.map(|edge| self.losses[edge.to as usize]).fold(0.0, f64::max);
        self.losses[node as usize] = later + self.doubt(graph, node);
    }

    /// `states` is by node. It has no state in it, and is left so.
    fn arena(&self, graph: &Graph, members: &[Node], terms: Terms, states: &mut [State]) -> Arena {
        let mut nodes = members.to_vec();
        members.iter().zip(0..).for_each(|(node, state)| states[*node as usize] = state);
        let mut ways = 0;
        for edge in members.iter().flat_map(|node| graph.edges(*node)) {
            ways += 1;
            if states[edge.to as usize] == NO_STATE {
                states[edge.to as usize] = nodes.len() as State;
                nodes.push(edge.to);
            }
        }
        let mut arena = Arena::new(terms, nodes.iter().map(|node| self.bounds[*node as usize]).collect(), ways);
        for node in members {
            let ways = graph.edges(*node).iter().map(|edge| (states[edge.to as usize], graph.chance(edge)));
            arena.add_state(self.sides.mover(graph, *node), ways);
        }
        nodes.iter().for_each(|node| states[*node as usize] = NO_STATE);
        arena
    }

    fn solve_cycles(
        &mut self,
        graph: &Graph,
        members: &[Node],
        arena: &mut Arena,
        budget: &Budget<'_>,
    ) -> Result<(), Refusal> {
        arena.solve(budget)?;
        for (node, bounds) in members.iter().zip(&arena.bounds) {
            (self.bounds[*node as usize], self.losses[*node as usize]) = (*bounds, 0.0);
        }
        let edges = members.iter().flat_map(|node| graph.edges(*node));
        let later = edges.map(|edge| self.losses[edge.to as usize]).fold(0.0, f64::max);
        // A choice in a cycle can come up again and again, so the least doubt about it may add up to anything.
        let mut own = 0.0_f64;
        for side in 0..2 {
            let is_in_doubt =
                |node: &Node| self.sides.mover(graph, *node) == Mover::Side(side) && self.doubt(graph, *node) > 0.0;
            if members.iter().any(is_in_doubt) {
                let mut even = arena.with_even_play(side);
                even.solve(budget)?;
                let losses = (0..members.len()).map(|state| arena.bounds[state][side] + even.bounds[state][1 - side]);
                own = losses.fold(own, f64::max);
            }
        }
        members.iter().for_each(|node| self.losses[*node as usize] = later + own);
        Ok(())
    }

    /// The most by which the options that may be best differ.
    fn doubt(&self, graph: &Graph, node: Node) -> f64 {
        if graph.choosers[node as usize] == 0 {
            return 0.0;
        }
        let best = graph.edges(node).iter().zip(self.best_options(graph, node)).filter(|(_, is_best)| *is_best);
        let (mut one, mut are_several, mut widest) = (None, false, [f64::MIN; 2]);
        for (edge, _) in best {
            are_several |= *one.get_or_insert(edge.to) != edge.to;
            let bounds = self.bounds[edge.to as usize];
            widest = [widest[0].max(bounds[0]), widest[1].max(bounds[1])];
        }
        if are_several { widest[0] + widest[1] } else { 0.0 }
    }

    pub fn first_seat(&self) -> Value {
        self.sides.first
    }

    pub fn loss(&self, node: Node) -> f64 {
        self.losses[node as usize]
    }

    /// The lowest and the highest that the payoff of a seat that chooses may be.
    #[inline]
    pub fn interval(&self, node: Node, seat: Value) -> [f64; 2] {
        let [high, low] = [self.bounds[node as usize][0], -self.bounds[node as usize][1]];
        match self.sides.sum_with(seat) {
            None => [low, high],
            Some(0) => [-high, -low],
            Some(sum) => [(sum as f64 - high).next_down(), (sum as f64 - low).next_up()],
        }
    }

    /// For each option of a choice: whether it may be the best.
    pub fn best_options<'v>(&'v self, graph: &'v Graph, node: Node) -> impl Iterator<Item = bool> + 'v {
        let side = self.sides.of_seat(graph.choosers[node as usize].into());
        may_be_best(side, graph.edges(node).iter().map(|edge| self.bounds[edge.to as usize]))
    }
}

fn may_be_best(side: Side, options: impl Iterator<Item = Bounds> + Clone) -> impl Iterator<Item = bool> {
    let surest = options.clone().map(|bounds| -bounds[1 - side]).fold(f64::MIN, f64::max);
    options.map(move |bounds| bounds[side] >= surest)
}

/// Whether some way of choosing leads to a fault, or keeps play from ending.
pub fn may_not_finish(model: &Model, graph: &Graph, budget: &Budget<'_>) -> Result<bool, Refusal> {
    if graph.ending_nodes().any(|node| matches!(Outcome::of_key(model, graph.keys.get(node)), Outcome::Fault(_))) {
        return Ok(true);
    }
    let onward = |node| graph.edges(node).iter().map(|edge| edge.to);
    let components = Components::new(graph.len(), 0..graph.len() as Node, onward);
    let unsolved = Values { bounds: vec![[0.0; 2]; graph.len()], ..Values::default() };
    let (terms, mut states) = (Terms { endless: [0.0; 2], scale: 1.0, slack: 0.0 }, vec![NO_STATE; graph.len()]);
    for members in components.iter().filter(|members| graph.has_cycle(members)) {
        if unsolved.arena(graph, members, terms, &mut states).may_stall(budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}
