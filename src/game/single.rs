//! Plays one game, as `run`, `check` and scenarios do.

use super::answering::{Answerer, Moment, Rest};
use super::finish::finish;
use super::sealed::Rewind;
use super::{Backend, LongRuns, RoundSoFar};
use crate::lang::ir::{EndingId, Slot, Value};
use crate::vm::flat::{Cause, FunctionId};
use crate::vm::runtime::{Executable, Fallible, Fault, Flow, Machine, Pause, Pauses, Progress};

pub struct Single<'a, 'o> {
    pub executable: &'a Executable,
    pub machine: &'a mut Machine,
    outside: Outside<'a, 'o>,
}

impl<'a, 'o> Single<'a, 'o> {
    pub fn new(executable: &'a Executable, machine: &'a mut Machine, outside: Outside<'a, 'o>) -> Self {
        Self { executable, machine, outside }
    }

    /// Calls the first `count` of the stages in turn, unless the game is over first.
    pub fn play_stages(&mut self, stages: &[FunctionId], count: usize) -> Fallible<Flow> {
        for (index, stage) in stages[..count].iter().enumerate() {
            if self.outside.call(self.executable, self.machine, *stage, Rest::Stages(&stages[index + 1..]))?
                == Flow::GameOver
            {
                return Ok(Flow::GameOver);
            }
        }
        Ok(Flow::Returned(0))
    }

    /// Returns without the game being over only after round `last`.
    pub fn play_rounds(&mut self, last: Option<Value>, backend: Backend, long_runs: &LongRuns) -> Fallible<Flow> {
        let may_compile = backend != Backend::Interpreter && last.is_none() && self.outside.is_idle();
        let (patience, fuel) = (long_runs.patience(self.executable, backend), self.machine.fuel);
        let played = loop {
            if may_compile
                && (fuel - self.machine.fuel) as u64 >= patience
                && let Some(native) = long_runs.native(self.executable)
            {
                return native.call(self.executable, self.machine, 0);
            } else if last.is_some_and(|last| self.machine.state.get(Slot::ROUND) >= last) {
                break Ok(Flow::Returned(0));
            }
            match self.outside.play_round(self.executable, self.machine) {
                Ok(Flow::Returned(_)) => {}
                stopped => break stopped,
            }
        };
        long_runs.count_interpreted((fuel - self.machine.fuel) as u64);
        played
    }

    /// `stopped` is a fault, or says that the game is over.
    pub fn finish(&mut self, stopped: Fallible<Flow>) -> Fallible<EndingId> {
        let (executable, outside) = (self.executable, &mut self.outside);
        finish(self.machine, executable, stopped, |m, function| outside.call(executable, m, function, Rest::Nothing))
    }
}

/// What decides parts of a game from outside the program. By default, nothing does.
#[derive(Default)]
pub struct Outside<'a, 'o> {
    /// A scenario's outcomes for `pick`, counted from 1, round and round.
    picks: &'a [u64],
    picks_used: usize,
    answerer: Option<&'a mut (dyn Answerer + 'o)>,
    rewind: Option<Rewind>,
    round: Option<RoundSoFar>,
}

impl<'a, 'o> Outside<'a, 'o> {
    pub fn new(picks: &'a [u64], answerer: Option<&'a mut (dyn Answerer + 'o)>) -> Self {
        Self { picks, answerer, ..Self::default() }
    }

    pub fn is_idle(&self) -> bool {
        self.picks.is_empty() && self.answerer.is_none()
    }

    fn play_round(&mut self, executable: &Executable, m: &mut Machine) -> Fallible<Flow> {
        if self.picks.is_empty() && self.answerer.as_ref().is_some_and(|answerer| answerer.may_search()) {
            self.round = RoundSoFar::begin(m);
        }
        let flow = self.call(executable, m, executable.program.round, Rest::Stages(&[]));
        self.round = None;
        flow
    }

    fn call(
        &mut self,
        executable: &Executable,
        m: &mut Machine,
        function: FunctionId,
        rest: Rest<'_>,
    ) -> Fallible<Flow> {
        m.state.stack.begin(&executable.code, function, &[]);
        loop {
            let pauses = Pauses {
                picks: !self.picks.is_empty(),
                draws: self.rewind.is_some(),
                choices: self.answerer.is_some(),
            };
            let pause = match executable.resume(&executable.code, m, pauses)? {
                Progress::Stopped(flow) => return Ok(flow),
                Progress::Paused(pause) => pause,
            };
            Rewind::keep_up(&mut self.rewind, m, &pause);
            let answer = match (&pause, &mut self.answerer) {
                (Pause::Draw(draw), _) if pauses.picks && draw.kind.is_pick() => {
                    self.picks_used += 1;
                    draw.count.min(self.picks[(self.picks_used - 1) % self.picks.len()]).saturating_sub(1)
                }
                (Pause::Policy(choice, player), Some(answerer)) => match answerer.policy(m, *choice, *player) {
                    Some(policy) => policy.code() as u64,
                    None => m.own_answer(&pause),
                },
                (Pause::Ask(question), Some(answerer)) => {
                    let rewind = self.rewind.as_ref().filter(|_| m.state.is_sealed());
                    let round = self.round.as_ref().filter(|round| round.is_short(m));
                    let moment = Moment { executable, machine: m, question, rest, rewind, round };
                    answerer.answer(&moment).map_err(|_| Fault::of(Cause::Unanswered))?
                }
                _ => m.own_answer(&pause),
            };
            self.rewind.iter_mut().for_each(|rewind| rewind.note(m, &pause, answer));
            if let (Some(round), Pause::Policy(..) | Pause::Ask(_)) = (&mut self.round, &pause) {
                round.answers.push(answer);
            }
            m.state.stack.answer(answer);
        }
    }
}
