//! The figures of `solve`, for a terminal, a script, a spreadsheet and a browser.

mod charts;
mod csv;
mod html;
mod json;
mod rows;
mod sentences;
mod text;

pub use self::csv::{csv, policy};
pub use html::html;
pub use json::json;
pub use text::text;

use super::{Cast, Origin};
use crate::diagnostics::Diagnostic;
use crate::solve::{Decision, Fraction, Shares, Solution};
use crate::tools::simulate::Sweep;
use crate::tools::solve::Problem;

/// `solve` warns if it cannot prove this much.
const WANTED_ERROR: f64 = 1e-9;

/// All that one `solve` found.
pub struct Answers<'a> {
    pub sweeps: &'a [Sweep],
    /// At least one. The others are compared with the first.
    pub variants: Vec<Solved<'a>>,
    pub wants_fractions: bool,
}

pub struct Solved<'a> {
    pub origin: &'a Origin,
    pub problem: &'a Problem,
    /// With its options from the best down.
    first_choice: Option<Decision>,
    solution: Solution,
}

impl<'a> Solved<'a> {
    /// It lets go of the states, which the next variant needs the room of.
    pub fn new(origin: &'a Origin, problem: &'a Problem, mut solution: Solution) -> Self {
        let mut first_choice = solution.decisions().next();
        if let Some(Decision { options, .. }) = &mut first_choice {
            let rank = |option: &crate::solve::Ranked| if option.chance > 0.0 { f64::INFINITY } else { option.payoff };
            options.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        }
        solution.forget_strategy();
        Self { origin, problem, first_choice, solution }
    }

    fn cast(&self) -> Cast<'_> {
        Cast::of(&self.problem.variant, |_| true)
    }

    fn shares(&self) -> &Shares<f64> {
        &self.solution.shares
    }

    fn fraction(&self, of: impl Fn(&Shares<Fraction>) -> Option<Fraction>) -> Option<String> {
        Some(of(self.solution.fractions.as_ref()?)?.to_string())
    }
}

impl Answers<'_> {
    fn compares(&self) -> bool {
        self.variants.len() > 1
    }

    fn who_played(&self) -> String {
        Cast::of_all(self.variants.iter().map(|solved| (solved.origin.label.as_str(), solved.cast().sentence)))
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for solved in &self.variants {
            let whose = if self.compares() { format!("{}: ", solved.origin.label) } else { String::new() };
            let (solution, mut warn) =
                (&solved.solution, |text| warnings.push(Diagnostic::warning(format!("{whose}{text}"))));
            if self.wants_fractions && solution.fractions.is_none() {
                warn("the game is too large for exact fractions, so they are left out".to_owned());
            }
            let largest = solution.shares.payoffs.iter().map(|payoff| payoff.abs()).fold(1.0, f64::max);
            if solution.error > WANTED_ERROR * if solved.first_choice.is_some() { largest } else { 1.0 } {
                warn(format!("the figures could be proved only to within {}", sentences::bound(solution.error)));
            }
            for (measured, measure) in solution.shares.measures.iter().zip(&solved.problem.game().measures) {
                if measured.failures > 0.0 {
                    let share = sentences::chance(measured.failures);
                    warn(format!(
                        "the measure `{}` fails in {share} of games, which its mean leaves out",
                        measure.name
                    ));
                }
            }
        }
        warnings
    }
}
