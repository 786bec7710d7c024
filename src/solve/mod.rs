//! Exact odds and best play, from the flat program. Nothing here knows a rule. docs/solve.md describes the method.
//!
//! A program is sliced to a `Model`, which a `Walker` runs from pause to pause. The `Explorer` makes a `Graph` of the
//! states; `best` settles its choices, and `flow` finds how often each state is visited, from which all figures follow.
//! Where something is hidden from best play, `tree` goes by what each seat has been shown instead.

mod agent;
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
mod refusal;
mod scout;
mod sharing;
mod size;
mod slice;
mod solution;
mod start;
mod strategy;
mod sums;
mod threads;
mod tree;
mod unseen;
mod walker;
mod work;

use std::sync::atomic::{AtomicBool, Ordering};

pub use agent::{Best, Choice};
pub use figures::Shares;
pub use numbers::Fraction;
pub use refusal::{Busiest, Excess, Refusal, Secret, worded};
pub use solution::{Details, Request, Seated, Solution};
pub use strategy::{Decision, Ranked};

use crate::lang::ir::Policy;
use crate::lang::secrecy::Hidden;
use crate::limits;

/// Where the tree is refused, the graph gets this part of the limit on work.
const SHARE_OF_THE_GRAPH: u64 = 3;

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
    Exploring {
        done: usize,
        found: usize,
    },
    Solving {
        done: usize,
        of: usize,
    },
    /// The tree, of which this part is done, as far as can be told.
    Growing {
        part: f64,
        states: usize,
    },
    Settling {
        part: f64,
        error: f64,
    },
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

/// One game, lowered for each way of solving it.
#[derive(Clone, Copy)]
pub struct Forms<'a> {
    pub game: Seated<'a>,
    /// Without its measures, if it has any.
    pub unmeasured: Option<Seated<'a>>,
    /// It keeps the seats' records.
    pub recorded: Option<Seated<'a>>,
}

impl<'a> From<Seated<'a>> for Forms<'a> {
    fn from(game: Seated<'a>) -> Self {
        Self { game, unmeasured: None, recorded: Some(game) }
    }
}

pub fn solve(forms: Forms<'_>, request: &Request, budget: &Budget<'_>) -> Result<Solution, Refusal> {
    let on_the_graph = |budget: &Budget<'_>| match solution::solve_graph(forms.game, forms.unmeasured, request, budget)?
    {
        Solution { error, .. } if request.precision.is_some_and(|most| error > most) => {
            Err(Refusal::BeyondRounding(error))
        }
        solution => Ok(solution),
    };
    let may_hide =
        forms.game.executable.program.hidden != Hidden::Nothing && request.policies.contains(&Policy::Outside);
    let (true, Some(recorded)) = (may_hide, forms.recorded) else { return on_the_graph(budget) };
    match tree::solve_tree(recorded, request, budget) {
        Err(refusal) if !matches!(refusal, Refusal::Interrupted | Refusal::Unsettled { .. }) => {
            // The graph answers only if it can show that nothing hidden matters.
            let merged = on_the_graph(&Budget { work: budget.work / SHARE_OF_THE_GRAPH, ..*budget });
            merged.map_err(|other| if other == Refusal::Interrupted { other } else { refusal })
        }
        solved => solved,
    }
}
