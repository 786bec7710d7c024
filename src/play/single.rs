//! Plays one game, as `run`, `check` and scenarios do.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::finish::finish;
use super::{Backend, STEPS_TO_COMPILE};
use crate::flat::FunctionId;
use crate::ir::{EndingId, Slot, Value};
use crate::native::Native;
use crate::passes::optimise;
use crate::runtime::{Audience, Executable, Fallible, Flow, Machine, Pauses, Progress};

/// Native code for the rounds of any game of a program, which is compiled once the interpreter has spent as long on
/// them as that takes. All games and threads share it.
#[derive(Default)]
pub struct LongRuns {
    steps_interpreted: AtomicU64,
    native: OnceLock<Option<Native>>,
}

impl LongRuns {
    fn native(&self, executable: &Executable) -> Option<&Native> {
        let program = &executable.program;
        let compile =
            || Native::compile(program, &optimise(program, &[&[program.rounds]], None, Audience::Everything)?);
        self.native.get_or_init(compile).as_ref()
    }
}

pub struct Single<'a> {
    pub executable: &'a Executable,
    pub machine: &'a mut Machine,
    picks: Picks<'a>,
}

impl<'a> Single<'a> {
    pub fn new(executable: &'a Executable, machine: &'a mut Machine, picks: &'a [u64]) -> Self {
        Self { executable, machine, picks: Picks { script: picks, used: 0 } }
    }

    fn call(&mut self, function: FunctionId) -> Fallible<Flow> {
        self.picks.call(self.executable, self.machine, function)
    }

    /// Calls them in turn, unless the game is over first.
    pub fn play_stages(&mut self, stages: &[FunctionId]) -> Fallible<Flow> {
        for stage in stages {
            if self.call(*stage)? == Flow::GameOver {
                return Ok(Flow::GameOver);
            }
        }
        Ok(Flow::Returned(0))
    }

    /// Returns without the game being over only after round `last`.
    pub fn play_rounds(&mut self, last: Option<Value>, backend: Backend, long_runs: &LongRuns) -> Fallible<Flow> {
        let may_compile = backend != Backend::Interpreter && last.is_none() && self.picks.script.is_empty();
        let threshold = if backend == Backend::Native { 0 } else { STEPS_TO_COMPILE * self.executable.size };
        let (in_other_games, fuel) = (long_runs.steps_interpreted.load(Ordering::Relaxed), self.machine.fuel);
        let played = loop {
            let steps = in_other_games + (fuel - self.machine.fuel) as u64;
            if may_compile
                && steps >= threshold
                && let Some(native) = long_runs.native(self.executable)
            {
                return native.call(self.executable, self.machine, 0);
            } else if last.is_some_and(|last| self.machine.state.get(Slot::ROUND) >= last) {
                break Ok(Flow::Returned(0));
            }
            match self.call(self.executable.program.round) {
                Ok(Flow::Returned(_)) => {}
                stopped => break stopped,
            }
        };
        long_runs.steps_interpreted.fetch_add((fuel - self.machine.fuel) as u64, Ordering::Relaxed);
        played
    }

    /// `stopped` is a fault, or says that the game is over.
    pub fn finish(&mut self, stopped: Fallible<Flow>) -> Fallible<EndingId> {
        let (executable, picks) = (self.executable, &mut self.picks);
        finish(self.machine, executable, stopped, |m, function| picks.call(executable, m, function))
    }
}

/// A scenario's outcomes for `pick`, counted from 1, round and round.
struct Picks<'a> {
    script: &'a [u64],
    used: usize,
}

impl Picks<'_> {
    fn call(&mut self, executable: &Executable, m: &mut Machine, function: FunctionId) -> Fallible<Flow> {
        let pauses = if self.script.is_empty() { Pauses::Never } else { Pauses::AtPicks };
        m.state.stack.begin(&executable.code, function, &[]);
        loop {
            match executable.resume(&executable.code, m, pauses)? {
                Progress::Stopped(flow) => return Ok(flow),
                Progress::Paused(draw) => {
                    m.state.stack.answer(draw.count.min(self.script[self.used % self.script.len()]).saturating_sub(1));
                    self.used += 1;
                }
            }
        }
    }
}
