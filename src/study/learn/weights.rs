//! The weights while they are learnt, by following the policy gradient.
//!
//! Each weight sums its steps, which are scaled to its own noise, as Adam's are. It stays 0 until that sum is more than a
//! random walk would give, as in regularised dual averaging. So most weights are 0 at any time, and the formula is short.

use super::chooser::Trace;
use super::formula::{Formula, Term};
use super::habits::Habit;
use super::model::{Kind, Model, Topic};
use crate::lang::ir::Value;

/// How much of the mean square of a weight's gradient is kept from one update to the next.
const MEMORY: f32 = 0.99;
/// A worth of 1 is written as this or, where that is too coarse, as a higher power of ten.
const LEAST_UNIT: f64 = 100.0;

/// The size of a step: of a plain weight, and of one for a product of features.
const RATES: [f32; 2] = [0.06, 0.025];
/// How many deviations of a random walk a sum must pass: for one of few weights, of many, and in a decision.
const DOUBTS: [f32; 3] = [0.5, 2.0, 3.0];
/// In a long game, about so many answers count toward an earlier one's advantage. It is 1 / (1 - λ) of GAE.
const HORIZON: f32 = 20.0;
/// What a rule of a decision is worth at first, so that play begins near usual play; and if it is a habit.
const UNUSUAL: f32 = -4.5;
const HABIT: f32 = 3.0;

#[derive(Clone, Copy, Default)]
struct Weight {
    /// What it is before anything is learnt, and what has been added to that.
    start: f32,
    value: f32,
    /// Of its steps, and of their squares.
    sum: f32,
    squares: f32,
    /// The mean square of the gradient is the first over the second.
    recent: (f32, f32),
    /// The sum of all squares of the gradient, which says how much play depends on it.
    influence: f32,
}

/// A part of the context is learnt from as its distance from its mean, in deviations.
#[derive(Clone, Copy)]
struct Scale {
    mean: f32,
    deviation: f32,
}

pub struct Weights {
    weights: Vec<Weight>,
    /// By topic, and by part of its context.
    scales: Vec<Vec<Scale>>,
    /// By block, and by whether the others learn too: what a question's context says of the payoff.
    baselines: Vec<[Vec<f32>; 2]>,
}

/// What some games say.
#[derive(Clone, Default)]
pub struct Gradient {
    slopes: Vec<f32>,
    /// By block, and by whether the others learn too.
    moments: Vec<[Moments; 2]>,
    scaled: Vec<f32>,
    /// By seat.
    outlooks: Vec<f32>,
}

/// Sums over questions, for each part of the scaled context.
#[derive(Clone, Default)]
struct Moments {
    questions: f32,
    /// Times the error of the baseline.
    errors: Vec<f32>,
    values: Vec<f32>,
    squares: Vec<f32>,
}

fn add_times(sums: &mut [f32], factor: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

fn move_into(sums: &mut [f32], values: &mut [f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += std::mem::take(value));
}

fn to_two_digits(number: f64) -> f64 {
    let mut step = 1.0;
    while number.abs() >= 100.0 * step {
        step *= 10.0;
    }
    (number / step).round() * step
}

impl Gradient {
    pub fn new(model: &Model) -> Self {
        let moments = model.blocks.iter().map(|block| {
            let zeros = vec![0.0; 1 + model.topics[block.topic].context.len()];
            let empty = Moments { questions: 0.0, errors: zeros.clone(), values: zeros.clone(), squares: zeros };
            [empty.clone(), empty]
        });
        Self { slopes: vec![0.0; model.weights()], moments: moments.collect(), ..Self::default() }
    }

    /// `curiosity` is what an answer gains by being unlikely.
    pub fn add_game(
        &mut self,
        model: &Model,
        weights: &Weights,
        trace: &Trace,
        payoffs: &[f32],
        is_self_play: bool,
        curiosity: f32,
    ) {
        // In a long game, an answer is judged partly by how things look soon after it, which has far less noise.
        let learners = if is_self_play { payoffs.len() } else { 1 };
        let trust = if (trace.steps.len() / learners) as f32 > 2.0 * HORIZON { 1.0 / HORIZON } else { 0.0 };
        self.outlooks.clear();
        self.outlooks.extend_from_slice(payoffs);
        for step in trace.steps.iter().rev() {
            let block = &model.blocks[step.block];
            let context = trace.contexts[step.context.clone()].iter().zip(&weights.scales[block.topic]);
            self.scaled.clear();
            self.scaled.extend(context.map(|(value, scale)| (value - scale.mean) / scale.deviation));
            let baseline = &weights.baselines[step.block][usize::from(is_self_play)];
            let expected: f32 = baseline.iter().zip(&self.scaled).map(|(weight, value)| weight * value).sum();
            let error = payoffs[step.seat as usize - 1] - expected;
            let moments = &mut self.moments[step.block][usize::from(is_self_play)];
            moments.questions += 1.0;
            add_times(&mut moments.errors, error, &self.scaled);
            add_times(&mut moments.values, 1.0, &self.scaled);
            moments.squares.iter_mut().zip(&self.scaled).for_each(|(sum, value)| *sum += value * value);

            let outlook = &mut self.outlooks[step.seat as usize - 1];
            // In a decision, curiosity would bring every harmless rule up to usual play, and then chance would pick the best.
            let Topic { kind, atoms, .. } = &model.topics[block.topic];
            let bonus = if *kind == Kind::Decision { 0.0 } else { curiosity * step.surprise };
            let advantage = *outlook - expected + bonus;
            *outlook += trust * (expected - *outlook);
            let slopes = &mut self.slopes[block.weights.clone()];
            for (atom, slope) in &trace.slopes[step.slopes.clone()] {
                let atom = &atoms[*atom as usize];
                add_times(&mut slopes[atom.weights.clone()], advantage * slope * atom.scale, &self.scaled);
            }
        }
    }

    /// Leaves the other empty.
    pub fn take_from(&mut self, other: &mut Self, model: &Model) {
        for ((block, own), theirs) in model.blocks.iter().zip(&mut self.moments).zip(&mut other.moments) {
            if theirs.iter().all(|moments| moments.questions == 0.0) {
                continue;
            }
            move_into(&mut self.slopes[block.weights.clone()], &mut other.slopes[block.weights.clone()]);
            for (own, theirs) in own.iter_mut().zip(theirs) {
                own.questions += std::mem::take(&mut theirs.questions);
                move_into(&mut own.errors, &mut theirs.errors);
                move_into(&mut own.values, &mut theirs.values);
                move_into(&mut own.squares, &mut theirs.squares);
            }
        }
    }
}

impl Weights {
    pub fn new(model: &Model, habits: &[Habit]) -> Self {
        let scales = |topic: &Topic| {
            let own = topic.context.iter().map(|own| Scale { mean: own.spread.mean, deviation: own.spread.deviation });
            [Scale { mean: 0.0, deviation: 1.0 }].into_iter().chain(own).collect::<Vec<_>>()
        };
        let scales: Vec<_> = model.topics.iter().map(scales).collect();
        let baselines =
            model.blocks.iter().map(|block| [(); 2].map(|()| vec![0.0; scales[block.topic].len()])).collect();
        let mut weights = vec![Weight::default(); model.weights()];
        for (index, block) in model.blocks.iter().enumerate() {
            let topic = &model.topics[block.topic];
            for atom in topic.heads.iter().filter_map(|head| head.constant).filter(|_| topic.kind == Kind::Decision) {
                let start = if habits.contains(&(index, atom)) { HABIT } else { UNUSUAL };
                weights[block.weights.start + topic.atoms[atom].weights.start].start = start;
            }
        }
        Self { weights, scales, baselines }
    }

    /// Takes one step, and leaves the gradient empty. `drift` is how far the scales move toward what the games had.
    pub fn update(&mut self, model: &Model, gradient: &mut Gradient, pace: f32, drift: f32, takes_advice: bool) {
        for (index, block) in model.blocks.iter().enumerate() {
            if gradient.moments[index].iter().all(|moments| moments.questions == 0.0) {
                continue;
            }
            let (weights, slopes) =
                (&mut self.weights[block.weights.clone()], &mut gradient.slopes[block.weights.clone()]);
            let topic = &model.topics[block.topic];
            for atom in &topic.atoms {
                for (context, place) in atom.weights.clone().enumerate() {
                    let slope = std::mem::take(&mut slopes[place]);
                    if slope == 0.0
                        || topic
                            .features_of(atom, context)
                            .any(|own| own.is_retired || (own.is_advice && !takes_advice))
                    {
                        continue;
                    }
                    let factors =
                        usize::from(context > 0) + usize::from(atom.key.is_some()) + usize::from(atom.number.is_some());
                    let doubt = match topic.kind {
                        Kind::Decision if factors > 0 => DOUBTS[2],
                        _ => DOUBTS[usize::from(factors > 1 || atom.is_among_many)],
                    };
                    weights[place].step(slope, pace * RATES[usize::from(factors > 1)], doubt);
                }
            }
            for (moments, baseline) in gradient.moments[index].iter_mut().zip(&mut self.baselines[index]) {
                if moments.questions > 0.0 {
                    // No step that is this small can overshoot.
                    add_times(baseline, 1.0 / moments.squares.iter().sum::<f32>(), &moments.errors);
                    let share = drift * (moments.questions / 100.0).min(1.0);
                    for (part, scale) in self.scales[block.topic].iter_mut().enumerate().skip(1) {
                        scale.drift(
                            [moments.values[part], moments.squares[part]].map(|sum| sum / moments.questions),
                            share,
                        );
                    }
                }
                moments.questions = 0.0;
                [&mut moments.errors, &mut moments.values, &mut moments.squares]
                    .into_iter()
                    .for_each(|sums| sums.fill(0.0));
            }
        }
    }

    /// Sets all to 0 but the `most` that matter most. The others must prove themselves afresh. Those with a start
    /// stay, since most keep a rule from being followed, and are never written.
    pub fn prune(&mut self, most: usize) {
        let mut used =
            Vec::from_iter(self.weights.iter_mut().filter(|weight| weight.value != 0.0 && weight.start == 0.0));
        used.sort_by(|a, b| b.pull().abs().total_cmp(&a.pull().abs()));
        for weight in used.into_iter().skip(most) {
            (weight.value, weight.sum, weight.squares) = (0.0, 0.0, 0.0);
        }
    }

    /// `finish` is given each weight in the units of the rules, and whether it goes with the constant.
    fn terms(&self, model: &Model, block: usize, finish: impl Fn(f64, bool) -> f64) -> Vec<Term> {
        let (block, mut terms) = (&model.blocks[block], Vec::new());
        let (topic, scales) = (&model.topics[block.topic], &self.scales[block.topic]);
        for (index, atom) in topic.atoms.iter().enumerate() {
            let weights = &self.weights[block.weights.clone()][atom.weights.clone()];
            let (first, mut offset) = (terms.len(), 0.0);
            for (context, weight) in weights.iter().enumerate().skip(1).filter(|(_, weight)| weight.value != 0.0) {
                let own = finish((weight.value * atom.scale / scales[context].deviation).into(), false);
                if own != 0.0 && !topic.is_retired(atom, context) {
                    offset += own * f64::from(scales[context].mean);
                    terms.push(Term { atom: index, context, weight: own, pull: weight.pull() });
                }
            }
            let constant = f64::from(weights[0].start + weights[0].value * atom.scale);
            let constant = finish(constant, atom.number.is_none()) - offset;
            if constant != 0.0 && !topic.is_retired(atom, 0) {
                terms.insert(first, Term { atom: index, context: 0, weight: constant, pull: weights[0].pull() });
            }
        }
        terms
    }

    /// As it stands, for `Chooser::explore`.
    pub fn formula(&self, model: &Model) -> Formula {
        let terms = (0..model.blocks.len()).map(|block| self.terms(model, block, |weight, _| weight));
        Formula { terms: terms.collect(), ..Formula::usual(model) }
    }

    /// In whole numbers, as it would be written. `noise` gives each topic's, for each 1 of worth.
    pub fn rounded(&self, model: &Model, noise: impl Fn(&Topic) -> f64) -> Formula {
        let mut formula = self.formula(model);
        for (index, topic) in model.topics.iter().enumerate() {
            let size = |term: &Term| self.scales[index][term.context].deviation / topic.atoms[term.atom].scale;
            let largest = formula.terms[topic.blocks.clone()].iter().flatten().map(size).fold(0.0, f32::max);
            let mut unit = LEAST_UNIT;
            while unit < 5.0 * f64::from(largest) {
                unit *= 10.0;
            }
            formula.units[index] = unit as Value;
            formula.noise[index] = (unit * noise(topic)) as Value;
            for block in topic.blocks.clone() {
                let round =
                    |weight: f64, is_constant| if is_constant { unit * weight } else { to_two_digits(unit * weight) };
                let mut terms = self.terms(model, block, round);
                terms.iter_mut().for_each(|term| term.weight = term.weight.round());
                terms.retain(|term| term.weight != 0.0);
                // A rule that is always worth less than usual play needs no line.
                let head = |term: &Term| topic.atoms[term.atom].head;
                let is_start = |term: &Term| {
                    term.context == 0
                        && topic.kind == Kind::Decision
                        && topic.heads[head(term)].constant == Some(term.atom)
                };
                let may_gain =
                    Vec::from_iter(terms.iter().filter(|term| !is_start(term) || term.weight > 0.0).map(head));
                terms.retain(|term| may_gain.contains(&head(term)));
                formula.terms[block] = terms;
            }
        }
        formula
    }
}

impl Weight {
    /// `doubt` is how many deviations of a random walk the sum must pass.
    #[inline]
    fn step(&mut self, slope: f32, rate: f32, doubt: f32) {
        let square = slope * slope;
        if !square.is_normal() {
            return;
        }
        self.influence += square;
        self.recent = (MEMORY * self.recent.0 + square, MEMORY * self.recent.1 + 1.0);
        let step = rate * slope / (self.recent.0 / self.recent.1).sqrt();
        self.sum += step;
        self.squares += step * step;
        self.value = (self.sum.abs() - doubt * self.squares.sqrt()).max(0.0).copysign(self.sum);
    }

    fn pull(&self) -> f32 {
        (self.start.max(0.0) + self.value) * self.influence.sqrt()
    }
}

impl Scale {
    /// The mean and the mean square are in its own terms.
    fn drift(&mut self, [mean, square]: [f32; 2], share: f32) {
        /// A condition that seldom holds must not be scaled up much.
        const LEAST_DEVIATION: f32 = 0.5;
        self.mean += share * mean * self.deviation;
        self.deviation = (self.deviation * (1.0 + share * (square - 1.0)).sqrt()).max(LEAST_DEVIATION);
    }
}
