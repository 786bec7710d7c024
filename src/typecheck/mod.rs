//! From a merged rule set to the IR. Each part reports its own mistakes and the rest goes on,
//! so that one run finds all that don't depend on each other.

mod actions;
mod board;
pub mod builtins;
mod calls;
mod camps;
mod cards;
mod checker;
mod choices;
mod decisions;
mod dice;
mod endings;
mod enums;
mod events;
mod expressions;
mod fields;
mod functions;
mod grid;
mod input;
mod input_checks;
mod input_ends;
mod input_field;
mod input_line;
mod kinds;
mod maps;
mod measures;
mod names;
mod numerals;
mod order;
mod output;
mod params;
mod parts;
mod pieces;
mod queries;
mod routes;
mod rules;
mod scenario;
mod sizes;
mod state;
mod statements;
mod strategies;
mod strings;
mod survey;
mod symbols;
mod values;

use std::collections::HashSet;

use crate::diagnostics::{Diagnostic, Diagnostics, Problem};
use crate::ir::Game;
use crate::rulefile::RuleSet;
use checker::Checker;
pub use scenario::{NamedScenario, ScenarioGroup, check_scenarios};
pub use survey::{Offer, Survey, survey};
pub use symbols::{Symbol, SymbolKind};

/// What the game is checked for.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Fields of the input are variables. Otherwise they are the parameters of the same name.
    pub with_input: bool,
    /// No input is about to be played, so it is no mistake to set what one would override.
    pub inspecting: bool,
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
    let mut checker = Checker::new(set, mode, scenarios);
    let of_scenarios = check_all(&mut checker);
    let Checker { game, mut problems, needs_input, .. } = checker;
    problems.iter_mut().for_each(|problem| set.blame_removal(problem));
    (Outcome { game, problems: in_order(problems), needs_input }, of_scenarios)
}

/// Returns the problems of each scenario.
fn check_all(checker: &mut Checker<'_>) -> Vec<Vec<Problem>> {
    checker.declare_kinds();
    checker.declare_params();
    checker.declare_input_names();
    checker.check_player_count();
    checker.check_board();
    checker.check_packs();
    checker.check_dice();
    checker.declare_state();
    checker.declare_events();
    checker.check_choices();
    checker.check_functions();
    checker.check_strategies();
    checker.is_in_input = true;
    checker.check_input();
    checker.is_in_input = false;
    checker.check_pieces();
    checker.check_starting_values();
    checker.check_tile_places();
    checker.check_deal();
    checker.check_phases();
    checker.check_rules_and_endings();
    checker.check_output();
    checker.check_views();
    checker.check_show();
    checker.check_measures();
    if !checker.problems.iter().any(Problem::is_error) {
        checker.problems.extend(crate::secrecy::mistakes(&checker.game));
    }
    let of_scenarios = checker.check_own_scenarios();
    checker.refuse_unread_params();
    checker.make_room_for_headcounts();
    of_scenarios
}

fn in_order(mut problems: Vec<Problem>) -> Vec<Problem> {
    // A second error in one place only follows from the first.
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert((problem.severity, problem.span.start)));
    problems.sort_by_key(|problem| problem.span.start);
    problems
}
