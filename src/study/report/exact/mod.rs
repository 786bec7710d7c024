//! What `solve` found, as the findings of a report.

mod charts;
mod policy;
mod rows;
mod sentences;

pub use policy::policy;
pub(super) use sentences::verdict;
use serde_json::{Value as Json, json};

use super::csv::Line;
use super::numbers::exact_chance;
use super::{Cast, Chart, Findings, Origin, Report, Room};
use crate::lang::diagnostics::Diagnostic;
use crate::solve::{Decision, Ranked, Shares, Solution};
use crate::study::problem::Problem;
use crate::study::simulate::{Sweep, Variant};

/// `solve` warns if it cannot prove this much.
const WANTED_ERROR: f64 = 1e-9;

impl<'a> Report<'a> {
    pub fn of_solutions(sweeps: &'a [Sweep], origins: &'a [Origin], solved: &'a [Solved<'a>]) -> Self {
        Self::new(None, sentences::extent(solved), sweeps, origins, solved)
    }
}

pub struct Solved<'a> {
    problem: &'a Problem,
    /// With its options from the best down.
    first_choice: Option<Decision>,
    solution: Solution,
    wants_fractions: bool,
}

impl<'a> Solved<'a> {
    /// It lets go of the states, which the next variant needs the room of.
    pub fn new(problem: &'a Problem, mut solution: Solution, wants_fractions: bool) -> Self {
        let mut first_choice = solution.decisions().next();
        if let Some(Decision { options, .. }) = &mut first_choice {
            let rank = |option: &Ranked| if option.chance > 0.0 { f64::INFINITY } else { option.payoff };
            options.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        }
        solution.forget_strategy();
        Self { problem, first_choice, solution, wants_fractions }
    }

    fn shares(&self) -> &Shares<f64> {
        &self.solution.shares
    }
}

impl Findings for Solved<'_> {
    fn variant(&self) -> &Variant {
        &self.problem.variant
    }

    fn headline(&self) -> String {
        sentences::headline(self)
    }

    fn remarks(&self) -> Vec<String> {
        sentences::remarks(self)
    }

    fn cast(&self) -> Cast<'_> {
        Cast::of(self.variant(), |_| true)
    }

    fn charts(&self, room: Room) -> Vec<Chart> {
        charts::charts(self, room)
    }

    fn warnings(&self, _: &Origin, whose: &str) -> Vec<Diagnostic> {
        let (solution, mut warnings) = (&self.solution, Vec::new());
        let mut warn = |text| warnings.push(Diagnostic::warning(format!("{whose}{text}")));
        if self.wants_fractions && solution.fractions.is_none() {
            warn("the game is too large for exact fractions, so they are left out".to_owned());
        }
        let largest = solution.shares.payoffs.iter().map(|payoff| payoff.abs()).fold(1.0, f64::max);
        if solution.error > WANTED_ERROR * if self.first_choice.is_some() { largest } else { 1.0 } {
            warn(format!("the figures could be proved only to within {}", sentences::bound(solution.error)));
        }
        for (measured, measure) in solution.shares.measures.iter().zip(&self.problem.game().measures) {
            if measured.failures > 0.0 {
                let share = exact_chance(measured.failures);
                warn(format!("the measure `{}` fails in {share} of games, which its mean leaves out", measure.name));
            }
        }
        warnings
    }

    fn json_of_run(&self, _: &Origin) -> Json {
        let (solution, wins) = (&self.solution, &self.shares().wins);
        let option = |own: &Ranked| json!({ "option": own.label, "payoff": own.payoff, "best": own.chance > 0.0 });
        let first_choice = self.first_choice.as_ref().map(|Decision { seat, choice, question, options, .. }| {
            let options: Json = options.iter().map(option).collect();
            json!({ "seat": seat, "choice": choice, "question": question, "options": options })
        });
        json!({
            "states": solution.states,
            "bytes": solution.bytes,
            "solved_apart": solution.is_apart,
            "error": solution.error,
            "unexplored": solution.unexplored,
            "fair_share": wins.iter().sum::<f64>() / wins.len() as f64,
            "first_choice": first_choice,
        })
    }

    fn csv_of_run(&self) -> Vec<Line> {
        let Solution { states, error, .. } = self.solution;
        vec![Line::new("run", "states", Some(states as u64), None), Line::new("run", "error", None, Some(error))]
    }
}
