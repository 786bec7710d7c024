//! Answers a probe's question by a formula.

use std::ops::Range;

use super::formula::Formula;
use super::model::{Kind, Model, Topic};
use crate::lang::ir::{NONE, Value};
use crate::vm::runtime::{Machine, Question, Stream};

/// One thread's room for that.
#[derive(Clone, Default)]
pub struct Chooser {
    block: usize,
    /// 1, and the features of the question.
    context: Vec<f64>,
    /// In a decision, usual play is the last.
    options: Vec<Offered>,
    atoms: Vec<(usize, f64)>,
    /// By atom.
    values: Vec<f64>,
    slopes: Vec<f64>,
    ties: Vec<usize>,
    pub trace: Trace,
    /// The atoms and terms that it has gone through.
    pub operations: u64,
}

#[derive(Clone)]
struct Offered {
    /// `None` for no, for passing in a choice, and for usual play, which are worth 0.
    head: Option<usize>,
    atoms: Range<usize>,
    worth: f64,
}

/// The answers of one game that can be learnt from.
#[derive(Clone, Default)]
pub struct Trace {
    pub steps: Vec<Step>,
    pub contexts: Vec<f32>,
    /// For an atom, how fast the logarithm of the answer's chance grows with its value.
    pub slopes: Vec<(u32, f32)>,
}

#[derive(Clone)]
pub struct Step {
    pub seat: Value,
    pub block: usize,
    pub context: Range<usize>,
    pub slopes: Range<usize>,
    /// How much less likely the answer was than answers are on average, in logarithms.
    pub surprise: f32,
}

/// Of a number that is at most 0. It is written out so that every machine learns the same.
#[inline]
fn exp(power: f64) -> f64 {
    let small = power.max(-30.0) / 64.0;
    let root = 1.0 + small * (1.0 + small * (0.5 + small * (1.0 / 6.0 + small / 24.0)));
    (0..6).fold(root, |value, _| value * value)
}

impl Trace {
    pub fn clear(&mut self) {
        self.steps.clear();
        self.contexts.clear();
        self.slopes.clear();
    }
}

impl Chooser {
    /// Works out what each option is worth. `features` is the probe's list.
    pub fn weigh(
        &mut self,
        model: &Model,
        topic: &Topic,
        formula: &Formula,
        m: &Machine,
        question: &Question,
        features: Value,
    ) {
        self.block = model.block_of(topic, m, question.player);
        let (context, mut rows) = m.state.list(features).split_at(topic.context.len());
        self.context.clear();
        self.context.push(1.0);
        self.context.extend(context.iter().map(|value| *value as f64));
        self.values.clear();
        self.values.resize(topic.atoms.len(), 0.0);
        let terms = &formula.terms[self.block];
        for term in terms {
            self.values[term.atom] += term.weight * self.context[term.context];
        }

        self.options.clear();
        self.atoms.clear();
        let width = if topic.kind == Kind::Decision { 2 } else { 1 };
        for option in m.state.list(question.options).iter().step_by(width) {
            let head = match (topic.kind, *option) {
                (Kind::YesOrNo, 0) | (Kind::OptionsOrPass, NONE) => None,
                (Kind::Decision, rule) => topic.head_of(rule),
                _ => Some(0),
            };
            let first = self.atoms.len();
            if let Some(head) = head.map(|head| &topic.heads[head]) {
                let row;
                (row, rows) = rows.split_at(head.features.len());
                head.list_atoms(row, &mut self.atoms);
            }
            let worth = self.atoms[first..].iter().map(|(atom, size)| self.values[*atom] * size).sum();
            self.options.push(Offered { head, atoms: first..self.atoms.len(), worth });
        }
        if topic.kind == Kind::Decision {
            self.options.push(Offered { head: None, atoms: 0..0, worth: 0.0 });
        }
        self.operations += (terms.len() + self.atoms.len() + 4 * self.options.len() + topic.atoms.len() / 16) as u64;
    }

    /// As the written strategy chooses, with the same draws, but never an option that `is_banned`.
    pub fn best(&mut self, noise: Value, stream: &mut Stream, is_banned: impl Fn(usize) -> bool) -> usize {
        let allowed = || self.options.iter().enumerate().filter(|(index, _)| !is_banned(*index));
        let neutral = allowed().find(|(_, option)| option.head.is_none()).map(|(index, _)| index);
        let mut best = if neutral.is_some() { 1.0 } else { f64::MIN };
        self.ties.clear();
        for (index, option) in allowed().filter(|(_, option)| option.head.is_some()) {
            let drawn = if noise > 0 { stream.below(2 * noise as u64 + 1) as Value - noise } else { 0 };
            let worth = option.worth + drawn as f64;
            if worth > best {
                best = worth;
                self.ties.clear();
            }
            if worth == best {
                self.ties.push(index);
            }
        }
        match self.ties[..] {
            [] => neutral.unwrap_or(self.options.len() - 1),
            [only] => only,
            _ => self.ties[stream.below(self.ties.len() as u64) as usize],
        }
    }

    /// The block, and the head of this option.
    pub fn place_of(&self, option: usize) -> Option<(usize, usize)> {
        Some((self.block, self.options[option].head?))
    }

    /// Draws an option, each with a chance that grows as e to its worth, and adds to the trace.
    pub fn explore(&mut self, seat: Value, stream: &mut Stream) -> usize {
        let best = self.options.iter().map(|option| option.worth).fold(f64::MIN, f64::max);
        self.values.clear();
        self.values.extend(self.options.iter().map(|option| exp(option.worth - best)));
        let all: f64 = self.values.iter().sum();
        let (mut left, mut chosen) = (stream.fraction() * all, 0);
        while chosen + 1 < self.options.len() && left >= self.values[chosen] {
            left -= self.values[chosen];
            chosen += 1;
        }

        let mut mean_worth = 0.0;
        for (index, (option, share)) in self.options.iter().zip(&self.values).enumerate() {
            let chance = share / all;
            mean_worth += chance * option.worth;
            let excess = f64::from(index == chosen) - chance;
            for &(atom, size) in &self.atoms[option.atoms.clone()] {
                if self.slopes.len() <= atom {
                    self.slopes.resize(atom + 1, 0.0);
                }
                self.slopes[atom] += excess * size;
            }
        }
        let trace = &mut self.trace;
        let (first_context, first_slope) = (trace.contexts.len(), trace.slopes.len());
        trace.contexts.extend(self.context.iter().map(|value| *value as f32));
        /// Slopes below this change nothing, and most are so once play is sure.
        const NEGLIGIBLE: f64 = 1e-3;
        for (atom, _) in &self.atoms {
            let slope = std::mem::take(&mut self.slopes[*atom]);
            if slope.abs() > NEGLIGIBLE {
                trace.slopes.push((*atom as u32, slope as f32));
            }
        }
        trace.steps.push(Step {
            seat,
            block: self.block,
            context: first_context..trace.contexts.len(),
            slopes: first_slope..trace.slopes.len(),
            surprise: (mean_worth - self.options[chosen].worth) as f32,
        });
        let slopes = trace.slopes.len() - first_slope;
        self.operations +=
            (2 * self.atoms.len() + 8 * self.options.len() + (4 + slopes / 4) * self.context.len()) as u64;
        chosen
    }
}
