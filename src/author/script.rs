//! The answers that a scenario gives.

use std::collections::{HashMap, VecDeque};

use crate::game::View;
use crate::game::{Answerer, Moment, Unanswered};
use crate::lang::diagnostics::{Diagnostic, Span, one_of};
use crate::lang::ir::{ChoiceId, Game, Policy, Scenario, Value};
use crate::vm::runtime::Machine;

pub struct Script<'a> {
    game: &'a Game,
    answers: HashMap<ChoiceId, VecDeque<&'a (String, Span)>>,
    misfit: Option<Diagnostic>,
}

impl<'a> Script<'a> {
    /// `None` if the scenario answers nothing.
    pub fn new(game: &'a Game, scenario: &'a Scenario) -> Option<Self> {
        let answers = scenario.answers.iter().map(|(choice, answers)| (*choice, answers.iter().collect())).collect();
        (!scenario.answers.is_empty()).then_some(Self { game, answers, misfit: None })
    }

    /// The answer that was none of the options.
    pub fn misfit(&mut self) -> Option<Diagnostic> {
        self.misfit.take()
    }

    /// The first answer that nobody asked for.
    pub fn left_over(&self) -> Option<Diagnostic> {
        let unused = self.answers.iter().filter_map(|(choice, answers)| Some((answers.front()?.1, *choice)));
        let (span, choice) = unused.min_by_key(|(span, _)| *span)?;
        let error = Diagnostic::error(format!("`{}` was not asked this often", self.game.choices[choice].name));
        Some(error.at(self.game.sources.place(span)).note("nobody is asked when there is only one option"))
    }
}

impl Answerer for Script<'_> {
    fn policy(&mut self, _: &mut Machine, choice: ChoiceId, _: Value) -> Option<Policy> {
        self.answers.get(&choice).filter(|answers| !answers.is_empty()).map(|_| Policy::Outside)
    }

    fn answer(&mut self, moment: &Moment<'_>) -> Result<u64, Unanswered> {
        let question = moment.question;
        let Some((text, span)) =
            self.answers.get_mut(&question.choice).filter(|_| moment.count() > 1).and_then(VecDeque::pop_front)
        else {
            return Ok(question.proposed);
        };
        let mut view = View::new(moment.executable, moment.machine, question.player);
        let found = view.labels(question).map_err(|fault| moment.machine.diagnostic(&fault)).and_then(|labels| {
            let options = view.options(question, &labels);
            let by_value = options
                .iter()
                .position(|option| option.as_str().map_or_else(|| option.to_string(), str::to_owned) == *text);
            by_value.or_else(|| labels.iter().position(|label| label.to_lowercase() == text.to_lowercase())).ok_or_else(
                || {
                    let error = Diagnostic::error(format!("this is none of the options of player {}", question.player));
                    error.at(self.game.sources.place(*span)).help(format!("it can be {}", one_of(&labels)))
                },
            )
        });
        found.map(|index| index as u64).map_err(|misfit| {
            self.misfit = Some(misfit);
            Unanswered
        })
    }
}
