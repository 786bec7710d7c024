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
mod liveness;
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
mod threads;
mod unseen;
mod walker;

use std::sync::atomic::{AtomicBool, Ordering};

pub use figures::Shares;
pub use numbers::Fraction;
pub use oracle::Oracle;
pub use solution::{Request, Solution, solve};
pub use strategy::{Decision, Ranked};

use crate::limits;

/// What the solver may use, and how it is watched.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    pub states: usize,
    pub bytes: usize,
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    Interrupted,
    /// With the state that takes the most values, and how many it was seen to take.
    TooLarge(Excess, Option<(String, usize)>),
    /// This seat plays best, and would go by what it cannot see.
    Hidden(crate::ir::Value, Secret),
    /// Two seats that play best, whose payoffs are neither equal nor opposed.
    Payoffs([crate::ir::Value; 2]),
    /// Their payoffs have the same sum at every ending, but play may also fail to end, which has another.
    SumUnlessEndless([crate::ir::Value; 2]),
    /// Play goes on very long without a draw or a choice.
    Spinning,
    /// Players who were taken to be independent are not. The solver deals with this itself.
    Entangled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    States,
    Memory,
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
