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
use crate::solve::{Choice, Decision, Ranked, Shares, Solution};
use crate::study::problem::Problem;
use crate::study::simulate::{Sweep, Variant};

/// `solve` warns if it cannot prove this much.
const WANTED_ERROR: f64 = 1e-9;
/// `--policy` has the rest.
const MOST_FIRST_CHOICES: usize = 1_000;

impl<'a> Report<'a> {
    pub fn of_solutions(sweeps: &'a [Sweep], origins: &'a [Origin], solved: &'a [Solved<'a>]) -> Self {
        Self::new(None, sentences::extent(solved), sweeps, origins, solved)
    }
}

pub struct Solved<'a> {
    problem: &'a Problem,
    /// Each with its options from the best down.
    first_choices: Vec<Decision>,
    solution: Solution,
    wants_fractions: bool,
}

impl<'a> Solved<'a> {
    /// It lets go of the states, which the next variant needs the room of.
    pub fn new(problem: &'a Problem, mut solution: Solution, wants_fractions: bool) -> Self {
        let mut first_choices = solution.first_decisions(MOST_FIRST_CHOICES);
        first_choices.iter_mut().for_each(|first| first.options.sort_by(|a, b| a.choice.order(&b.choice)));
        solution.forget_strategy();
        Self { problem, first_choices, solution, wants_fractions }
    }

    /// Each option of the first choices, with a label such as "with card J, bet" where there are several.
    fn first_options(&self) -> impl Iterator<Item = (String, Choice)> {
        self.first_choices.iter().flat_map(move |Decision { holding, options, .. }| {
            let with = if self.first_choices.len() > 1 { format!("with {holding}, ") } else { String::new() };
            options.iter().map(move |option| (format!("{with}{}", option.label), option.choice))
        })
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
        let is_an_equilibrium = solution.information_sets.as_ref().is_some_and(|seats| seats.len() > 1);
        if self.wants_fractions && solution.fractions.is_none() {
            let why = if is_an_equilibrium { "an equilibrium is not found in" } else { "the game is too large for" };
            warn(format!("{why} exact fractions, so they are left out"));
        }
        let largest = solution.shares.payoffs.iter().map(|payoff| payoff.abs()).fold(1.0, f64::max);
        let wanted = WANTED_ERROR * if self.first_choices.is_empty() { 1.0 } else { largest };
        if solution.error > wanted && !is_an_equilibrium {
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
        let option = |Ranked { label, choice }: &Ranked| json!({ "option": label, "payoff": choice.payoff, "best": choice.chance > 0.0, "chance": choice.chance });
        let first_choice = |Decision { seat, choice, question, holding, options, .. }: &Decision| {
            let options: Json = options.iter().map(option).collect();
            json!({ "seat": seat, "choice": choice, "question": question, "holding": holding, "options": options })
        };
        let sets = |(seat, count): &(i64, usize)| (seat.to_string(), json!(count));
        json!({
            "states": solution.states,
            "bytes": solution.bytes,
            "solved_apart": solution.is_apart,
            "error": solution.error,
            "unexplored": solution.unexplored,
            "fair_share": wins.iter().sum::<f64>() / wins.len() as f64,
            "first_choice": self.first_choices.first().map(first_choice),
            "first_choices": self.first_choices.iter().map(first_choice).collect::<Json>(),
            "information_sets": solution.information_sets.as_ref().map(|seats| seats.iter().map(sets).collect::<Json>()),
        })
    }

    fn csv_of_run(&self) -> Vec<Line> {
        let Solution { states, error, .. } = self.solution;
        vec![Line::new("run", "states", Some(states as u64), None), Line::new("run", "error", None, Some(error))]
    }
}
