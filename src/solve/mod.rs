//! Exact odds and best play, from the flat program. Nothing here knows a rule. docs/solve.md describes the method.
//!
//! A program is sliced to a `Model`, which a `Walker` runs from pause to pause. The `Explorer` makes a `Graph` of the
//! states; `best` settles its choices, and `flow` finds how often each state is visited, from which all figures follow.

mod apart;
mod best;
mod bytes;
mod ceiling;
mod clock;
mod code;
mod components;
mod elimination;
mod expand;
mod explore;
mod figures;
mod flow;
mod graph;
mod hidden;
mod iteration;
mod layouts;
mod memory;
mod model;
mod numbers;
mod oracle;
mod outcome;
mod scout;
mod sharing;
mod size;
mod slice;
mod solution;
mod start;
mod strategy;
mod sums;
mod threads;
mod unseen;
mod walker;
mod work;

use std::sync::atomic::{AtomicBool, Ordering};

pub use figures::Shares;
pub use numbers::Fraction;
pub use oracle::Oracle;
pub use solution::{Details, Request, Seated, Solution, solve};
pub use strategy::{Decision, Ranked};

use crate::limits;

/// What the solver may use, and how it is watched.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    pub states: usize,
    pub bytes: usize,
    pub work: u64,
    pub threads: usize,
    pub stop: &'a AtomicBool,
    pub progress: &'a (dyn Fn(Stage) + Sync),
}

#[derive(Clone, Copy, Debug)]
pub enum Stage {
    Exploring { done: usize, found: usize },
    Solving { done: usize, of: usize },
}

impl Default for Budget<'_> {
    fn default() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self {
            states: limits::SOLVE_STATES,
            bytes: limits::SOLVE_BYTES as usize,
            work: limits::SOLVE_WORK,
            threads: 1,
            stop: &NEVER,
            progress: &|_| {},
        }
    }
}

impl Budget<'_> {
    fn go_on(&self) -> Result<(), Refusal> {
        if self.stop.load(Ordering::Relaxed) { Err(Refusal::Interrupted) } else { Ok(()) }
    }
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Interrupted,
    TooLarge(Excess, Option<Busiest>),
    /// With the best bound on the error that could be proved.
    Imprecise(f64),
    /// A shuffled list could hold this number, which the solver keeps for itself.
    Reserved(crate::lang::ir::Value),
    /// This seat plays best, and would go by what it cannot see.
    Hidden(crate::lang::ir::Value, Secret),
    /// Two seats that play best, whose payoffs are neither equal nor opposed.
    Payoffs([crate::lang::ir::Value; 2]),
    /// Their payoffs have the same sum at every ending, but play may also fail to end, which has another.
    SumUnlessEndless([crate::lang::ir::Value; 2]),
    /// Play goes on very long without a draw or a choice.
    Spinning(Option<Busiest>),
    /// Players who were taken to be independent are not. The solver deals with this itself, as with the next.
    Entangled,
    /// A sum that was cut out might overflow after all.
    LargeSum,
}

/// The state that takes the most values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Busiest {
    /// `None` for the variables of a rule.
    pub name: Option<String>,
    /// In a sample of the states.
    pub values: usize,
    /// The measures that read it.
    pub measures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    States,
    Memory,
    Work,
    /// Of the outcomes of one draw.
    Draw(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Secret {
    State(String),
    PeekedRoll,
    SealedAnswer,
    /// What is left of a pile would give away what another player holds, or has held.
    Pile,
}
