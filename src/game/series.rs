//! Plays from one position again and again, with other chance each time.

mod guided;

use std::sync::Arc;

pub use guided::GuidedRunner;

use super::finish::{entries, entry_of, finish};
use super::{Backend, STEPS_TO_COMPILE, STEPS_TO_COMPILE_QUICKLY, STEPS_TO_OPTIMISE, Session};
use crate::lang::ir::{EndingId, Policy, Value};
use crate::vm::flat::FunctionId;
use crate::vm::lower::{Beginning, Run};
use crate::vm::native::{Effort, Native};
use crate::vm::passes::{Answers, Optimised, optimise_with_sets};
use crate::vm::runtime::{
    Bytecode, Chance, Changing, Executable, Fallible, Flow, Machine, OptionCounter, Pauses, Progress,
};

/// Values that a step pays for copying.
const COPIED_PER_STEP: u64 = 8;

/// All threads share one. Its code may be fitted to its start, so only a [`Runner`] runs it, and only from there.
pub struct Series {
    executable: Arc<Executable>,
    start: Machine,
    /// What is played from the start, with the rounds last.
    functions: Vec<FunctionId>,
    /// What the stages before the start counted, which goes for each game.
    counted_before: Vec<u64>,
    changing: Changing,
    answers: Answers,
    /// Each is better than the one before, and is made when it pays.
    optimised: Option<(Optimised, Bytecode)>,
    native: Option<Native>,
    /// What has been tried, even if it was not possible.
    has_tried_passes: bool,
    effort: Option<Effort>,
}

impl Series {
    /// `stages` are those that `start` has still to play before its first round.
    pub fn new(executable: &Arc<Executable>, mut start: Machine, stages: &[FunctionId]) -> Self {
        let program = &executable.program;
        start.fill_unused_rows();
        let blank = vec![0; start.observer.counts.len()];
        Self {
            executable: executable.clone(),
            functions: [stages, &[program.rounds]].concat(),
            counted_before: std::mem::replace(&mut start.observer.counts, blank),
            changing: start.state.lasting_parts(program),
            answers: Answers::BySeat,
            start,
            optimised: None,
            native: None,
            has_tried_passes: false,
            effort: None,
        }
    }

    /// Whole games for players who are seated. The stages that are the same in every game are played here, once.
    pub fn from_seats(executable: &Arc<Executable>, seated: &Machine) -> Self {
        let stages = executable.program.stages();
        let play_until_chance = |most: usize| {
            let mut m = seated.clone();
            let is_certain = |stage: &&FunctionId| {
                m.state.stack.begin(&executable.code, **stage, &[]);
                let progress = executable.resume(&executable.code, &mut m, Pauses::ALWAYS);
                // Who takes an option is counted in each game, beside who wins it.
                let has_counted_options =
                    !executable.program.option_layout.is_empty() && m.observer.asked().iter().any(|times| *times > 0);
                matches!(progress, Ok(Progress::Stopped(Flow::Returned(_)))) && !has_counted_options
            };
            (stages[..most].iter().take_while(is_certain).count(), m)
        };
        let (certain, m) = play_until_chance(stages.len());
        // That went on into the first stage that is not certain, if there is one.
        let start = if certain == stages.len() { m } else { play_until_chance(certain).1 };
        Self::new(executable, start, &stages[certain..])
    }

    pub fn start(&self) -> &Machine {
        &self.start
    }

    pub fn counted_before(&self) -> &[u64] {
        &self.counted_before
    }

    /// Those that are still to be played from the start, before the rounds.
    pub fn stages(&self) -> &[FunctionId] {
        &self.functions[..self.functions.len() - 1]
    }

    /// Promises that no seat will have another policy than these. It must come before `prepare`.
    pub fn expect(&mut self, policies: &[Policy]) {
        self.answers = match policies {
            _ if policies.contains(&Policy::Outside) => Answers::Open,
            [first, others @ ..] if others.iter().all(|other| other == first) => Answers::Alike(*first),
            _ => Answers::BySeat,
        };
    }

    /// The steps that going back to the start stands for, whatever code plays.
    pub fn cost_of_a_copy(&self) -> u64 {
        self.start.state.size_of(&self.start.state.lasting_parts(&self.executable.program)) as u64 / COPIED_PER_STEP
    }

    /// Makes the code faster, if that pays for the steps that are expected.
    pub fn prepare(&mut self, backend: Backend, steps: u64) {
        // Only the program as it was lowered pauses for an answer.
        if matches!(self.answers, Answers::Open) {
            return;
        }
        self.speed_up(backend, steps);
    }

    fn speed_up(&mut self, backend: Backend, steps: u64) {
        let steps_each = steps / self.executable.size;
        let effort = match backend {
            Backend::Native => Some(Effort::Full),
            Backend::Auto if steps_each >= STEPS_TO_COMPILE => Some(Effort::Full),
            Backend::Auto if steps_each >= STEPS_TO_COMPILE_QUICKLY => Some(Effort::Quick),
            _ => None,
        };

        if effort.is_some() || steps_each >= STEPS_TO_OPTIMISE {
            self.optimise(if backend == Backend::Native { u64::MAX } else { steps });
        }
        effort.into_iter().for_each(|effort| self.compile(effort));
    }

    fn optimise(&mut self, steps: u64) {
        let (program, start) = (&self.executable.program, &self.start);
        if std::mem::replace(&mut self.has_tried_passes, true) {
            return;
        }
        let (entries, audience) = (entries(program, &self.functions), start.observer.audience);
        let run = Run { start: &start.state, beginning: Beginning::AtTheStart, takes_advice: &[], steps };
        if let Some(mut optimised) = optimise_with_sets(program, &entries, run, audience, self.answers) {
            optimised.count_by_histograms(start.observer.counts.len());
            optimised.fitted.iter().for_each(|fitted| self.changing = fitted.changing.clone());
            let code = Bytecode::new(optimised.functions.clone(), Some(start.state.shapes));
            self.optimised = Some((optimised, code));
        }
    }

    /// The passes must have run.
    pub fn compile(&mut self, effort: Effort) {
        if let Some((optimised, _)) = self.optimised.as_ref().filter(|_| self.effort < Some(effort)) {
            (self.native, self.effort) = (Native::compile(&self.executable.program, optimised, effort), Some(effort));
        }
    }

    #[cfg(any(test, fuzzing))]
    pub fn is_native(&self) -> bool {
        self.native.is_some()
    }

    /// `picks` are a scenario's. Only code as it was lowered follows them.
    pub fn runner<'r>(&'r self, picks: &'r [u64]) -> Runner<'r> {
        let mut machine = self.start.clone();
        let hidden = self.optimised.as_ref().map_or(0, |(optimised, _)| optimised.histograms.counters());
        machine.observer.counts.extend(std::iter::repeat_n(0, hidden));
        machine.observer.options = OptionCounter::new(&self.executable.program.option_layout);
        Runner { series: self, picks, machine, games: 0 }
    }
}

/// One for each thread.
pub struct Runner<'r> {
    series: &'r Series,
    picks: &'r [u64],
    machine: Machine,
    games: u64,
}

impl Runner<'_> {
    /// Afterwards the machine holds the game's last state.
    #[inline(always)]
    pub fn play(&mut self, chance: Chance) -> Fallible<EndingId> {
        let ending = self.play_from_the_start(chance);
        self.machine.gather_options(ending.is_ok());
        ending
    }

    #[inline(always)]
    fn play_from_the_start(&mut self, chance: Chance) -> Fallible<EndingId> {
        let (series, m) = (self.series, &mut self.machine);
        let executable = &*series.executable;
        m.state.restore(&series.start.state, &series.changing);
        m.seed(chance);
        m.fuel = series.start.fuel;
        self.games += 1;
        let Some(native) = series.native.as_ref().filter(|_| self.picks.is_empty()) else { return self.interpret() };
        let stopped = native.call(executable, m, 0);
        finish(m, executable, stopped, |m, function| {
            native.call(executable, m, entry_of(&executable.program, function))
        })
    }

    /// The policy of each seat, in the games from now on.
    pub fn seat(&mut self, policy_of: impl Fn(Value) -> Policy) {
        (1..)
            .zip(self.machine.agents.iter_mut().skip(1))
            .for_each(|(seat, agent)| agent.policy = policy_of(seat).code());
    }

    fn interpret(&mut self) -> Fallible<EndingId> {
        let (series, m) = (self.series, &mut self.machine);
        let executable = &*series.executable;
        match &series.optimised {
            Some((optimised, code)) if self.picks.is_empty() => {
                m.have_words(optimised.words);
                let stopped = executable.call_in(code, m, optimised.entries[0], &[]);
                finish(m, executable, stopped, |m, function| {
                    executable.call_in(code, m, optimised.entries[entry_of(&executable.program, function)], &[])
                })
            }
            _ => Session::around(&series.executable, m, series.stages(), |session| {
                session.follow_picks(self.picks);
                session.play_to_the_end()
            }),
        }
    }

    /// Plays a game, and then `write`, which adds to its output and must leave the tables alone.
    pub fn output_of(&mut self, chance: Chance, write: impl FnOnce(&mut Machine) -> Fallible<()>) -> Fallible<&str> {
        let observer = &mut self.machine.observer;
        observer.output.clear();
        observer.text_fuel = self.series.start.observer.text_fuel;
        self.play(chance)?;
        write(&mut self.machine)?;
        Ok(&self.machine.observer.output)
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The machine, with the counts of all its games.
    pub fn into_machine(mut self) -> Machine {
        if let Some((optimised, _)) = &self.series.optimised {
            optimised.histograms.spread(&mut self.machine.observer.counts);
        }
        let counts = self.machine.observer.counts.iter_mut().zip(&self.series.counted_before);
        counts.for_each(|(count, before)| *count += before * self.games);
        self.machine
    }
}
