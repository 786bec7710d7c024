//! When single games, as `run` and `check` play them, get native code.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::{Backend, Event, STEPS_TO_COMPILE_ROUNDS, Session};
use crate::lang::ir::EndingId;
use crate::vm::native::{Effort, Native};
use crate::vm::passes::{Answers, optimise};
use crate::vm::runtime::{Audience, Executable, Fallible, Pauses};

/// Fewer inputs say too little about those to come.
const SMALLEST_SAMPLE: u64 = 8;

/// Native code for the rounds of any game of a program, which is compiled once the interpreter has spent as long on
/// them as that takes, or is on course to. All games and threads share it.
#[derive(Default)]
pub struct LongRuns {
    steps_interpreted: AtomicU64,
    inputs_begun: AtomicU64,
    inputs_expected: AtomicU64,
    is_being_compiled: AtomicBool,
    native: OnceLock<Option<Native>>,
}

impl LongRuns {
    pub fn expect_inputs(&self, count: u64) {
        self.inputs_expected.store(count, Ordering::Relaxed);
    }

    pub fn begin_input(&self) {
        self.inputs_begun.fetch_add(1, Ordering::Relaxed);
    }

    /// Plays a game that nobody answers for from outside to its end.
    pub fn play(&self, session: &mut Session, backend: Backend) -> Fallible<EndingId> {
        if let Some(end) = session.play_stages(0) {
            return end;
        } else if backend == Backend::Interpreter || session.has_picks() {
            return session.play_to_the_end();
        }
        let (executable, fuel) = (session.executable().clone(), session.machine.fuel);
        let patience = self.patience(&executable, backend);
        session.pauses = Pauses::BOUNDARIES;
        loop {
            if (fuel - session.machine.fuel) as u64 >= patience
                && let Some(native) = self.native(&executable)
            {
                let stopped = native.call(&executable, &mut session.machine, 0);
                session.take_over(stopped);
                return session.play_to_the_end();
            } else if let Event::End(result) = session.advance() {
                self.steps_interpreted.fetch_add((fuel - session.machine.fuel) as u64, Ordering::Relaxed);
                return result;
            }
        }
    }

    /// How many steps the next game must take in the interpreter before it asks for native code.
    fn patience(&self, executable: &Executable, backend: Backend) -> u64 {
        if backend == Backend::Native {
            return 0;
        }
        let [steps, begun, expected] = [&self.steps_interpreted, &self.inputs_begun, &self.inputs_expected]
            .map(|count| count.load(Ordering::Relaxed));
        let with_those_to_come = steps.max(steps.saturating_mul(expected) / begun.max(SMALLEST_SAMPLE));
        let steps = if self.is_being_compiled.load(Ordering::Relaxed) { u64::MAX } else { with_those_to_come };
        (STEPS_TO_COMPILE_ROUNDS * executable.size).saturating_sub(steps)
    }

    /// The first thread to ask compiles it. The others go on interpreting meanwhile.
    fn native(&self, executable: &Executable) -> Option<&Native> {
        if !self.is_being_compiled.load(Ordering::Relaxed) && !self.is_being_compiled.swap(true, Ordering::Relaxed) {
            let program = &executable.program;
            let optimised = optimise(program, &[&[program.rounds]], None, Audience::Everything, Answers::BySeat);
            self.native.get_or_init(|| Native::compile(program, &optimised?, Effort::Full));
        }
        self.native.get()?.as_ref()
    }
}
