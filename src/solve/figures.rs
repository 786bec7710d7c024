//! From the visits to each state, to the figures of a report.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::graph::{Edge, Graph, Node};
use super::model::Model;
use super::numbers::{Number, Sum};
use super::outcome::{Ended, Outcome};
use super::solution::Seated;
use crate::lang::ir::{EnumId, Game, Value};

/// Chances and means, in either kind of number.
#[derive(Clone, Debug)]
pub struct Shares<T> {
    /// These two are from seat 1.
    pub wins: Vec<T>,
    pub payoffs: Vec<T>,
    /// That a player of the camp wins.
    pub camps: Vec<T>,
    /// Over its players: whether each wins.
    pub roles: Vec<Expectation<T>>,
    pub draws: T,
    /// That everyone loses.
    pub losses: T,
    pub endings: Vec<T>,
    /// By their messages.
    pub faults: IndexMap<String, T>,
    /// `None` if play is sure to end.
    pub endless: Option<T>,
    /// The mean turns and rounds of the games that reach an ending. `None` if play may not end, or none does.
    pub length: Option<[T; 2]>,
    pub measures: Vec<MeasureSums<T>>,
}

/// What one game is expected to add to a sum of values, and to their number.
#[derive(Clone, Debug)]
pub struct Expectation<T> {
    pub total: T,
    pub count: T,
}

#[derive(Clone, Debug)]
pub struct MeasureSums<T> {
    pub whole: Expectation<T>,
    pub groups: BTreeMap<Value, Expectation<T>>,
    /// The chance that it fails.
    pub failures: T,
}

impl<T: Number> Default for Expectation<T> {
    fn default() -> Self {
        Self { total: T::zero(), count: T::zero() }
    }
}

impl<T: Number> Expectation<T> {
    fn add(&mut self, chance: &T, total: impl Into<i128>, count: u32) {
        self.total.increase(chance.clone() * T::whole(total));
        self.count.increase(chance.clone() * T::whole(count));
    }

    pub fn value(&self) -> Option<T> {
        (!self.count.is_zero()).then(|| self.total.clone() / self.count.clone())
    }
}

impl<T: Number> Shares<T> {
    pub(super) fn new(seated: Seated<'_>, endless: Option<T>) -> Self {
        let (game, players) = (seated.executable.game(), seated.machine.state.player_count() as usize);
        let measured = MeasureSums { whole: Expectation::default(), groups: BTreeMap::new(), failures: T::zero() };
        Self {
            wins: vec![T::zero(); players],
            payoffs: vec![T::zero(); players],
            camps: vec![T::zero(); game.members(EnumId::CAMP).len()],
            roles: vec![Expectation::default(); game.members(EnumId::ROLE).len()],
            draws: T::zero(),
            losses: T::zero(),
            endings: vec![T::zero(); game.endings.len()],
            faults: IndexMap::new(),
            endless,
            length: None,
            measures: vec![measured; seated.executable.program.readings.len()],
        }
    }

    pub(super) fn add_ends(&mut self, model: &Model, graph: &Graph, visits: &[T]) {
        for node in graph.ending_nodes().filter(|node| !visits[*node as usize].is_zero()) {
            self.add_outcome(&model.base.game, &Outcome::of_key(model, graph.keys.get(node)), &visits[node as usize]);
        }
    }

    pub(super) fn add_outcome(&mut self, game: &Game, outcome: &Outcome, chance: &T) {
        match outcome {
            _ if chance.is_zero() => {}
            Outcome::Fault(message) => {
                self.faults.entry(message.clone()).or_insert_with(T::zero).increase(chance.clone())
            }
            Outcome::Ended(ended) => self.add(game, ended, chance),
        }
    }

    /// Comes after all ends have been added. The payoffs are from seat 1.
    pub(super) fn pay_unfinished(&mut self, payoffs: &[Value]) {
        let chance = self.faults.values().chain(&self.endless).cloned().fold(T::zero(), T::add);
        for (sum, payoff) in self.payoffs.iter_mut().zip(payoffs) {
            sum.increase(chance.clone() * T::whole(*payoff));
        }
    }

    fn add(&mut self, game: &Game, ended: &Ended, chance: &T) {
        self.endings[ended.ending].increase(chance.clone());
        if ended.winners.is_empty() {
            (if game.endings[ended.ending].is_lost { &mut self.losses } else { &mut self.draws })
                .increase(chance.clone());
        }
        ended.winners.iter().for_each(|seat| self.wins[*seat as usize - 1].increase(chance.clone()));
        for (sum, payoff) in self.payoffs.iter_mut().zip(&ended.payoffs) {
            sum.increase(chance.clone() * T::whole(*payoff));
        }
        let winning = (0..).zip(&mut self.camps).filter(|(camp, _)| ended.camps.contains(camp));
        winning.for_each(|(_, wins)| wins.increase(chance.clone()));
        for (role, (players, winners)) in ended.role_counts() {
            self.roles[role as usize].add(chance, winners, players);
        }
        for ((measured, readings), measure) in self.measures.iter_mut().zip(&ended.readings).zip(&game.measures) {
            let Some(readings) = readings else {
                measured.failures.increase(chance.clone());
                continue;
            };
            for reading in readings.chunks_exact(measure.reading_size()) {
                measured.whole.add(chance, reading[0], 1);
                if measure.by.is_some() {
                    measured.groups.entry(reading[1]).or_default().add(chance, reading[0], 1);
                }
            }
        }
    }

    /// The chance that play reaches an ending.
    pub fn finished(&self) -> T {
        self.endings.iter().cloned().fold(T::zero(), T::add)
    }
}

impl Shares<f64> {
    /// Rounding can take a chance a little past 1.
    pub(super) fn cap_chances(&mut self) {
        let lists =
            self.wins.iter_mut().chain(&mut self.camps).chain(&mut self.endings).chain(self.faults.values_mut());
        let chances = lists.chain([&mut self.draws, &mut self.losses]).chain(&mut self.endless);
        chances.for_each(|chance| *chance = chance.min(1.0));
    }
}

/// How many turns and rounds begin along an edge.
pub fn lengths_of(graph: &Graph, edge: &Edge) -> [u32; 2] {
    [graph.label(edge).turns, graph.label(edge).rounds]
}

/// The turns and rounds that all these visits begin.
pub fn total_length(graph: &Graph, visits: &[f64]) -> [f64; 2] {
    let weighted: Vec<[f64; 2]> = graph
        .labels
        .iter()
        .zip(&graph.chances)
        .map(|(label, chance)| [label.turns, label.rounds].map(|count| chance * f64::from(count)))
        .collect();
    let mut totals = [Sum::default(); 2];
    for (node, visits) in (0..graph.len() as Node).zip(visits) {
        for (unit, total) in totals.iter_mut().enumerate() {
            total.add(visits * graph.edges(node).iter().map(|edge| weighted[edge.label as usize][unit]).sum::<f64>());
        }
    }
    totals.map(Sum::value)
}
