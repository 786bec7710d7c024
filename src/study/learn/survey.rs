//! Plays some games as usual and at random, and keeps the features that never fail, tell options or questions apart, differ
//! from each other, and cost little.

use super::Setting;
use super::model::{Feature, Kind, Spread, Topic, with_probes};
use crate::game::{Backend, GuidedRunner, payoff};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Game, NONE, Policy, Type, Value};
use crate::vm::flat::{Cause, FunctionId};
use crate::vm::runtime::{Audience, Chance, Executable, Flow, Machine, Pause, Question, Stream, packed};

/// For all its games, and again for trying the features.
const STEPS: u64 = 40_000_000;
/// All of the first questions are sampled, and ever fewer of the rest.
const FIRST_QUESTIONS: u64 = 60;
const SAMPLED_OPTIONS: usize = 12;
/// The most that a feature may take once.
const STEPS_OF_A_FEATURE: u64 = 5_000;
/// So that no weighted sum overflows.
const LARGEST_VALUE: u64 = 10_000_000;
const CONTEXT_FEATURES: usize = 32;
const OPTION_FEATURES: usize = 40;
/// A routine takes about as long as this many steps.
const STEPS_OF_A_ROUTINE: u64 = 35;
/// The features may take as many steps as the game itself, or this many.
const LEAST_ALLOWANCE: f64 = 40_000.0;
/// In a decision, how often any option is taken in place of usual play.
const STRAYING: f64 = 0.2;

pub struct Survey {
    pub topics: Vec<Topic>,
    /// In a game, without features and with those that are kept.
    pub steps: u64,
    pub steps_with_features: u64,
    /// How many plain steps one of this game stands for, with the routines that it calls.
    pub weight_of_a_step: f64,
    /// In the longest game that ended.
    pub most_questions: u64,
    pub has_chance: bool,
    /// What an unfinished game is taken to pay.
    pub worst_payoff: f64,
    pub payoff_deviation: f64,
}

/// The features of a question, or of one kind of option.
#[derive(Default)]
struct Sample {
    /// How often they would have been worked out, and in how many questions.
    uses: u64,
    questions: u64,
    /// How many rows each sampled question gave.
    groups: Vec<usize>,
    columns: Vec<Column>,
}

struct Column {
    function: FunctionId,
    values: Vec<Value>,
    steps: u64,
    routines: u64,
    has_failed: bool,
}

struct Sampler<'s> {
    executable: &'s Executable,
    topics: &'s [Topic],
    /// By topic: that of its context, and then one for each head.
    samples: Vec<Vec<Sample>>,
    stream: Stream,
    strays: bool,
    questions: u64,
    steps: u64,
}

pub fn survey(
    setting: &Setting<'_>,
    game: &Game,
    mut topics: Vec<Topic>,
    most_games: u64,
) -> Result<Survey, Diagnostic> {
    let mut probed = with_probes(game, &topics);
    let probing = Policy::Strategy((probed.strategies.len() - 1).into());
    probed
        .strategies
        .last_mut()
        .into_iter()
        .flat_map(|own| own.probes.values_mut())
        .for_each(|probe| *probe = Default::default());
    let (loaded, seated) = setting.seat(probed)?;
    let executable = &loaded.executable;
    let mut runner = GuidedRunner::new(executable, &seated, Backend::Interpreter, 0);
    let mut sampler = Sampler::new(executable, &topics, Stream(setting.seed()));
    let (mut games, mut steps, mut most_questions, mut has_chance) = (0, 0, 0, false);
    let (mut payoffs, mut first_fault, mut is_endless, mut steps_of_ended) = (Vec::new(), None, [false; 2], Vec::new());
    while games < most_games && is_endless != [true; 2] && (steps < STEPS || games < 2) {
        games += 1;
        let strays = is_endless[0] || (games % 2 == 0 && !is_endless[1]);
        (sampler.strays, sampler.questions) = (strays, 0);
        let chance = Chance::new(setting.seed(), games);
        let ending = runner.play(chance.clone(), |m, pause| sampler.answer(m, pause, probing));
        let m = runner.machine();
        steps += m.steps_used();
        has_chance |= m.chance != chance;
        match ending {
            Ok(ending) => {
                payoffs.extend((1..=m.state.player_count()).map(|seat| payoff(m, executable, ending, seat) as f64));
                most_questions = most_questions.max(sampler.questions);
                steps_of_ended.push(m.steps_used());
            }
            Err(fault) => {
                is_endless[usize::from(strays)] |= fault.cause == Cause::Steps;
                first_fault.get_or_insert_with(|| m.diagnostic(&fault));
            }
        }
    }
    if let Some(fault) = first_fault.filter(|_| payoffs.is_empty()) {
        return Err(
            fault.note("no game came to an end, with usual play or at random, so there is nothing to learn from")
        );
    }

    let mut samples = sampler.samples;
    let weight_of_a_step = 1.0 + (STEPS_OF_A_ROUTINE * runner.machine().observer.routines) as f64 / steps.max(1) as f64;
    let steps = steps_of_ended.iter().sum::<u64>() / steps_of_ended.len() as u64;
    let of_game = weight_of_a_step * steps as f64;
    drop_the_costliest(&mut samples, &topics, games, of_game.max(LEAST_ALLOWANCE));
    let (mut all_steps, mut all_work) = (1.0 + steps as f64, 1.0 + of_game);
    for sample in samples.iter().flatten() {
        for [steps, work] in
            sample.columns.iter().filter(|column| !column.has_failed).map(|column| column.cost(sample.uses, games))
        {
            all_steps += steps;
            all_work += work;
        }
    }
    for (topic, samples) in topics.iter_mut().zip(&samples) {
        keep_the_telling(topic, samples, |column, uses| column.cost(uses, games)[1] / all_work);
    }
    let mut are_asked = samples.iter().map(|samples| samples[0].questions > 0);
    topics.retain(|_| are_asked.next() == Some(true));
    let mean = payoffs.iter().sum::<f64>() / payoffs.len() as f64;
    let variance = payoffs.iter().map(|payoff| (payoff - mean) * (payoff - mean)).sum::<f64>() / payoffs.len() as f64;
    let least = if game.payoff.is_some() { 0.0 } else { -1.0 };
    Ok(Survey {
        topics,
        steps,
        steps_with_features: all_steps as u64,
        weight_of_a_step: all_work / all_steps,
        most_questions,
        has_chance,
        worst_payoff: payoffs.iter().copied().fold(least, f64::min),
        payoff_deviation: if game.payoff.is_some() { variance.sqrt().max(0.5) } else { 1.0 },
    })
}

impl<'s> Sampler<'s> {
    fn new(executable: &'s Executable, topics: &'s [Topic], stream: Stream) -> Self {
        let mut functions = executable.program.features.iter();
        let mut sample = |features: &[Feature]| {
            let column = |function: &FunctionId| Column {
                function: *function,
                values: Vec::new(),
                steps: 0,
                routines: 0,
                has_failed: false,
            };
            Sample { columns: functions.by_ref().take(features.len()).map(column).collect(), ..Sample::default() }
        };
        let samples =
            topics.iter().map(|topic| feature_lists(topic).map(|features| sample(features)).collect()).collect();
        Self { executable, topics, samples, stream, strays: false, questions: 0, steps: 0 }
    }

    fn answer(&mut self, m: &Machine, pause: &Pause, probing: Policy) -> u64 {
        let game = self.executable.game();
        let question = match pause {
            Pause::Policy(choice, _) if game.choices[*choice].called().is_none() => return probing.code() as u64,
            Pause::Ask(question) => question,
            _ => return if self.strays { Policy::Random } else { Policy::Usual }.code() as u64,
        };
        let choice = &game.choices[question.choice];
        let is_probed = question.values.len() > choice.values.len();
        let (topic, count) = (self.topics.iter().position(|topic| topic.choice == question.choice), question.count(m));
        let Some(topic) = topic.filter(|_| count > 0 && (is_probed || choice.called().is_some())) else {
            return question.proposed;
        };
        self.questions += 1;
        self.sample(m, question, topic);
        if is_probed && self.strays && self.stream.fraction() < STRAYING {
            return self.stream.below(count as u64);
        }
        question.proposed
    }

    fn sample(&mut self, m: &Machine, question: &Question, index: usize) {
        let (topic, samples, game) = (&self.topics[index], &mut self.samples[index], self.executable.game());
        let options = m.state.list(question.options);
        let mut rows: Vec<Vec<Value>> = vec![Vec::new(); samples.len()];
        rows[0].push(0);
        match topic.kind {
            Kind::YesOrNo => rows[1].push(0),
            Kind::Options => rows[1].extend(options),
            Kind::OptionsOrPass => rows[1].extend(options.iter().filter(|option| **option != NONE)),
            Kind::Decision => {
                for option in options.chunks(2) {
                    topic.head_of(option[0]).into_iter().for_each(|head| rows[1 + head].push(option[1]));
                }
            }
        }
        let mut copy = None;
        for (place, (sample, mut options)) in
            samples.iter_mut().zip(rows).enumerate().filter(|(_, (_, rows))| !rows.is_empty())
        {
            sample.uses += options.len() as u64;
            sample.questions += 1;
            let first = if self.steps < STEPS { FIRST_QUESTIONS } else { 1 };
            if sample.columns.is_empty() || self.stream.below(sample.questions) >= first {
                continue;
            }
            while options.len() > SAMPLED_OPTIONS {
                options.swap_remove(self.stream.below(options.len() as u64) as usize);
            }
            sample.groups.push(options.len());
            let copy: &mut Machine = copy.get_or_insert_with(|| m.copy_for(Audience::Nobody));
            self.steps += (m.state.values.len() / 8) as u64;
            let mut arguments = question.values[..game.choices[question.choice].values.len()].to_vec();
            for option in options {
                arguments.push(match place.checked_sub(1).and_then(|head| type_of_option(game, topic, head)) {
                    Some(of) if of.is_compound() => copy.state.new_list(packed(&m.state, &game.types, option, of)),
                    _ => option,
                });
                for column in sample.columns.iter_mut().filter(|column| !column.has_failed) {
                    copy.refuel(STEPS_OF_A_FEATURE);
                    copy.observer.routines = 0;
                    match self.executable.call(copy, column.function, &arguments) {
                        Ok(Flow::Returned(value)) if value.unsigned_abs() <= LARGEST_VALUE => column.values.push(value),
                        _ => column.has_failed = true,
                    }
                    column.steps += copy.steps_used();
                    column.routines += copy.observer.routines;
                    self.steps += 1 + copy.steps_used();
                }
                arguments.pop();
            }
        }
    }
}

impl Column {
    /// In a game: its steps, and the plain steps that take as long.
    fn cost(&self, uses: u64, games: u64) -> [f64; 2] {
        let each = |all: u64| uses as f64 / games as f64 * all as f64 / self.values.len() as f64;
        let calls = self.values.len() as u64;
        [each(calls + self.steps), each(3 * calls + self.steps + STEPS_OF_A_ROUTINE * self.routines)]
    }
}

fn feature_lists(topic: &Topic) -> impl Iterator<Item = &Vec<Feature>> {
    std::iter::once(&topic.context).chain(topic.heads.iter().map(|head| &head.features))
}

fn type_of_option<'g>(game: &'g Game, topic: &Topic, head: usize) -> Option<&'g Type> {
    match topic.heads[head].rule {
        Some(rule) => game.rules[rule].offer.as_ref()?.of.as_ref(),
        None => game.choices[topic.choice].called().map(|called| &called.of),
    }
}

/// Marks as failed all but the cheapest features that tell anything, up to so many steps in a game.
fn drop_the_costliest(samples: &mut [Vec<Sample>], topics: &[Topic], games: u64, allowance: f64) {
    /// Below this part of the allowance, what a feature costs hardly matters.
    const SMALL_PART: f64 = 50.0;
    let (mut costs, mut room) = (Vec::new(), Vec::new());
    for (topic, samples) in topics.iter().zip(samples) {
        for (place, (sample, features)) in samples.iter_mut().zip(feature_lists(topic)).enumerate() {
            let is_compared_within = place > 0 && topic.kind == Kind::Options;
            mark_the_idle(sample, features, is_compared_within);
            let (list, most) = (room.len(), if place == 0 { CONTEXT_FEATURES } else { OPTION_FEATURES });
            room.push(most);
            for (rank, column) in sample.columns.iter_mut().filter(|column| !column.has_failed).enumerate() {
                let [_, steps] = column.cost(sample.uses, games);
                // The plainer may cost more, and the very first is kept whatever it costs.
                costs.push(((steps + allowance / SMALL_PART) * (rank * rank) as f64, steps, list, column));
            }
        }
    }
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut spent = 0.0;
    for (order, steps, list, column) in costs {
        column.has_failed = room[list] == 0 || (order > 0.0 && spent + steps > allowance);
        if !column.has_failed {
            spent += steps;
            room[list] -= 1;
        }
    }
}

/// Marks as failed those that are constant, or follow from an earlier one.
fn mark_the_idle(sample: &mut Sample, features: &[Feature], is_compared_within: bool) {
    let mut kept: Vec<(bool, Vec<f64>)> = Vec::new();
    for (column, feature) in sample.columns.iter_mut().zip(features).filter(|(column, _)| !column.has_failed) {
        let all = [column.values.len()];
        let mut shape = centred(&column.values, if is_compared_within { &sample.groups } else { &all });
        let length = dot(&shape, &shape).sqrt();
        shape.iter_mut().for_each(|value| *value /= length);
        let is_alike = |(is_number, other): &(bool, Vec<f64>)| {
            *is_number == feature.is_number() && dot(&shape, other).abs() > 0.9999
        };
        column.has_failed = length < 1e-6 || kept.iter().any(is_alike);
        if !column.has_failed {
            kept.push((feature.is_number(), shape));
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Each value, less the mean of its group.
fn centred(mut values: &[Value], groups: &[usize]) -> Vec<f64> {
    let mut centred = Vec::new();
    for group in groups.iter().filter_map(|size| values.split_off(..*size)) {
        let mean = group.iter().sum::<Value>() as f64 / group.len() as f64;
        centred.extend(group.iter().map(|value| *value as f64 - mean));
    }
    centred
}

fn keep_the_telling(topic: &mut Topic, samples: &[Sample], cost: impl Fn(&Column, u64) -> f64) {
    /// A condition that seldom holds must not be scaled up much.
    const LEAST_DEVIATION: f64 = 0.5;
    let kind = topic.kind;
    let lists = std::iter::once(&mut topic.context).chain(topic.heads.iter_mut().map(|head| &mut head.features));
    for (place, (features, sample)) in lists.zip(samples).enumerate() {
        let mut kept = Vec::new();
        for (feature, column @ Column { values, .. }) in
            features.drain(..).zip(&sample.columns).filter(|(_, column)| !column.has_failed)
        {
            let deviations = match (place, kind) {
                (0, _) => centred(values, &[values.len()]),
                (_, Kind::Options) => centred(values, &sample.groups),
                // It is set against an option that has no features.
                _ => values.iter().map(|value| *value as f64).collect(),
            };
            let spread = Spread {
                mean: (values.iter().sum::<Value>() as f64 / values.len() as f64) as f32,
                deviation: (dot(&deviations, &deviations) / values.len() as f64).sqrt().max(LEAST_DEVIATION) as f32,
                lowest: values.iter().copied().min().unwrap_or(0),
                highest: values.iter().copied().max().unwrap_or(0),
                cost: cost(column, sample.uses) as f32,
            };
            kept.push(Feature { spread, ..feature });
        }
        *features = kept;
    }
}
