//! From a merged rule set to the IR. Each part reports its own mistakes and the rest goes on,
//! so that one run finds all that don't depend on each other.

pub mod builtins;
mod checker;
mod code;
mod declare;
mod examiner;
mod input;
mod play;
mod probes;
mod stages;
mod survey;
mod symbols;

use std::collections::HashSet;

use crate::lang::diagnostics::{Diagnostic, Diagnostics, Problem};
use crate::lang::ir::Game;
use crate::lang::rulefile::RuleSet;
use checker::Checker;
pub use examiner::{About, Examiner};
pub use play::scenario::{NamedScenario, ScenarioGroup, check_scenarios};
pub use survey::{Offer, Survey, survey};
pub use symbols::{Symbol, SymbolKind};

/// What the game is checked for.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Fields of the input are variables. Otherwise they are the parameters of the same name.
    pub with_input: bool,
    /// No input is about to be played, so it is no mistake to set what one would override.
    pub inspecting: bool,
    /// What is only idle gets a warning too.
    pub linting: bool,
    /// Rules and endings keep their parameters unfolded. Such a game is only for reading.
    pub open_params: bool,
}

pub struct Outcome {
    /// Whole only if there are no errors.
    pub game: Game,
    pub problems: Vec<Problem>,
    /// Why the game cannot be played without an input, if it was checked for that.
    pub needs_input: Option<Problem>,
}

impl Outcome {
    /// The game and its warnings, or else all that is wrong.
    pub fn into_result(self) -> Result<(Game, Vec<Diagnostic>), Diagnostics> {
        let Self { game, mut problems, needs_input } = self;
        if !problems.iter().any(Problem::is_error) {
            problems.extend(needs_input);
        }
        let found: Vec<Diagnostic> = problems.into_iter().map(|problem| problem.locate(&game.sources)).collect();
        if found.iter().any(Diagnostic::is_error) { Err(Diagnostics(found)) } else { Ok((game, found)) }
    }
}

pub fn check(set: &RuleSet, mode: Mode) -> Outcome {
    check_with(set, mode, &[]).0
}

/// The scenarios must all have the same settings. Each has its own problems, apart from the game's.
fn check_with<'a>(set: &'a RuleSet, mode: Mode, scenarios: &'a [NamedScenario<'a>]) -> (Outcome, Vec<Vec<Problem>>) {
    let (checker, of_scenarios) = Checker::settled(|| Checker::new(set, mode, scenarios));
    let Checker { game, mut problems, needs_input, .. } = checker;
    problems.iter_mut().for_each(|problem| set.blame_removal(problem));
    (Outcome { game, problems: in_order(problems), needs_input }, of_scenarios)
}

pub fn in_order(mut problems: Vec<Problem>) -> Vec<Problem> {
    // A second error in one place only follows from the first.
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert((problem.severity, problem.span.start)));
    problems.sort_by_key(|problem| problem.span.start);
    problems
}
