//! A program that is ready to run. It never changes, so all threads share one.

use super::{Bytecode, Exposure, Fallible, Machine, Pauses, Progress};
use crate::lang::ir::{FormulaId, Game, Value};
use crate::vm::flat::{Formula, FunctionId, Program};

pub struct Executable {
    pub program: Program,
    /// The program as it was lowered.
    pub code: Bytecode,
    /// In instructions.
    pub size: u64,
    /// One for each variable of the state.
    pub exposures: Vec<Exposure>,
}

/// How a function ends, unless it has a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Returned(Value),
    GameOver,
}

impl Executable {
    pub fn new(program: Program) -> Self {
        let code = Bytecode::new(program.functions.clone(), None);
        Self { code, size: program.size() as u64, exposures: Exposure::all(&program), program }
    }

    pub fn game(&self) -> &Game {
        &self.program.game
    }

    /// Runs a function of `code` to its end, with the machine's own chance.
    pub fn call_in(
        &self,
        code: &Bytecode,
        m: &mut Machine,
        function: FunctionId,
        arguments: &[Value],
    ) -> Fallible<Flow> {
        m.state.stack.begin(code, function, arguments);
        loop {
            match self.resume(code, m, Pauses::NEVER)? {
                Progress::Stopped(flow) => return Ok(flow),
                Progress::Paused(pause) => m.answer_by_itself(&pause),
            }
        }
    }

    pub fn call(&self, m: &mut Machine, function: FunctionId, arguments: &[Value]) -> Fallible<Flow> {
        self.call_in(&self.code, m, function, arguments)
    }

    #[inline]
    pub fn work_out(&self, m: &mut Machine, formula: FormulaId) -> Fallible<Value> {
        match self.program.formulas[formula] {
            Formula::Constant(value) => Ok(value),
            Formula::Slot(slot) => Ok(m.state.get(slot)),
            // No expression can end the game.
            Formula::Function(function) => self.call(m, function, &[]).map(|flow| match flow {
                Flow::Returned(value) => value,
                Flow::GameOver => 0,
            }),
        }
    }

    pub fn holds(&self, m: &mut Machine, formula: FormulaId) -> Fallible<bool> {
        Ok(self.work_out(m, formula)? != 0)
    }
}
