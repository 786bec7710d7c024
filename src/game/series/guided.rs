//! Whole games in which a guide may answer every choice.

use std::sync::Arc;

use super::Series;
use crate::game::Backend;
use crate::game::finish::{entry_of, finish};
use crate::lang::ir::EndingId;
use crate::vm::flat::FunctionId;
use crate::vm::native::Guide;
use crate::vm::passes::Answers;
use crate::vm::runtime::{Chance, Executable, Fallible, Flow, Machine, Pause, Pauses, Progress, Question, State};

/// As a [`Runner`](super::Runner), one for each thread.
#[derive(Clone)]
pub struct GuidedRunner {
    series: Arc<Series>,
    machine: Machine,
}

/// A guide that leads to the end.
struct Leader<F>(F);

impl<F: FnMut(&mut Machine, &Pause) -> u64> Guide for Leader<F> {
    fn leads(&self) -> bool {
        true
    }

    fn answer(&mut self, m: &mut Machine, pause: &Pause) -> u64 {
        self.0(m, pause)
    }

    fn advise(&mut self, _: &State, question: &Question) -> u64 {
        question.proposed
    }
}

impl GuidedRunner {
    /// The code is made as fast as pays for this many steps.
    pub fn new(executable: &Arc<Executable>, seated: &Machine, backend: Backend, steps: u64) -> Self {
        let mut series = Series::from_seats(executable, seated);
        series.answers = Answers::Open;
        series.speed_up(backend, steps);
        let machine = series.runner(&[]).machine;
        Self { series: Arc::new(series), machine }
    }

    /// `answer` may change fuel and agents, but not the state. Afterwards the machine holds the game's last state.
    pub fn play(&mut self, chance: Chance, answer: impl FnMut(&mut Machine, &Pause) -> u64) -> Fallible<EndingId> {
        let guide = &mut Leader(answer);
        let (series, m) = (&*self.series, &mut self.machine);
        let executable = &*series.executable;
        m.state.restore(&series.start.state, &series.changing);
        m.seed(chance);
        m.fuel = series.start.fuel;
        let mut call = |m: &mut Machine, entry: usize, functions: &[FunctionId]| match &series.native {
            Some(native) => native.call_guided(executable, m, entry, guide),
            None => interpret(executable, m, functions, guide),
        };
        let stopped = call(m, 0, &series.functions);
        finish(m, executable, stopped, |m, function| call(m, entry_of(&executable.program, function), &[function]))
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }
}

fn interpret(
    executable: &Executable,
    m: &mut Machine,
    functions: &[FunctionId],
    guide: &mut dyn Guide,
) -> Fallible<Flow> {
    for function in functions {
        m.state.stack.begin(&executable.code, *function, &[]);
        loop {
            match executable.resume(&executable.code, m, Pauses { choices: true, ..Pauses::NEVER })? {
                Progress::Stopped(Flow::GameOver) => return Ok(Flow::GameOver),
                Progress::Stopped(Flow::Returned(_)) => break,
                Progress::Paused(pause) => {
                    let answer = guide.answer(m, &pause);
                    m.state.stack.answer(answer);
                }
            }
        }
    }
    Ok(Flow::Returned(0))
}
