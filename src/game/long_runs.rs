//! When single games, as `run` and `check` play them, get native code.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::{Backend, STEPS_TO_COMPILE_ROUNDS};
use crate::vm::native::{Effort, Native};
use crate::vm::passes::{Answers, optimise};
use crate::vm::runtime::{Audience, Executable};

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

    pub(super) fn count_interpreted(&self, steps: u64) {
        self.steps_interpreted.fetch_add(steps, Ordering::Relaxed);
    }

    /// How many steps the next game must take in the interpreter before it asks for native code.
    pub(super) fn patience(&self, executable: &Executable, backend: Backend) -> u64 {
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
    pub(super) fn native(&self, executable: &Executable) -> Option<&Native> {
        if !self.is_being_compiled.load(Ordering::Relaxed) && !self.is_being_compiled.swap(true, Ordering::Relaxed) {
            let program = &executable.program;
            let optimised = optimise(program, &[&[program.rounds]], None, Audience::Everything, Answers::BySeat);
            self.native.get_or_init(|| Native::compile(program, &optimised?, Effort::Full));
        }
        self.native.get()?.as_ref()
    }
}
