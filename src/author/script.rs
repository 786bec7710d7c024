//! The answers that a scenario gives.

use std::collections::{HashMap, VecDeque};

use crate::game::{Event, Responder, Seat, Session};
use crate::lang::diagnostics::{Diagnostic, Span, one_of};
use crate::lang::ir::{ChoiceId, Game, Policy, Scenario, Type};

pub struct Script<'a> {
    game: &'a Game,
    answers: HashMap<ChoiceId, VecDeque<&'a (String, Span)>>,
}

impl<'a> Script<'a> {
    /// `None` if the scenario answers nothing.
    pub fn new(game: &'a Game, scenario: &'a Scenario) -> Option<Self> {
        let answers = scenario.answers.iter().map(|(choice, answers)| (*choice, answers.iter().collect())).collect();
        (!scenario.answers.is_empty()).then_some(Self { game, answers })
    }

    fn option(&self, seat: &Seat<'_>, choice: ChoiceId, (text, span): &(String, Span)) -> Result<usize, Diagnostic> {
        let mut view = seat.view();
        let labels = view.labels().map_err(|fault| view.explain(&fault))?;
        let is_its_value =
            |option: &serde_json::Value| option.as_str().map_or_else(|| option.to_string(), str::to_owned) == *text;
        let by_value = view.options(&labels).iter().position(is_its_value);
        let by_label = || labels.iter().position(|label| label.to_lowercase() == text.to_lowercase());
        let by_title = || {
            let name = self.name_of_title(choice, text)?;
            view.options(&labels).iter().position(|option| option == name)
        };
        by_value.or_else(by_label).or_else(by_title).ok_or_else(|| {
            let error = Diagnostic::error(format!("this is none of the options of player {}", seat.number()));
            error.at(self.game.sources.place(*span)).help(format!("it can be {}", one_of(&labels)))
        })
    }

    /// A label may say more than the title of its card.
    fn name_of_title(&self, choice: ChoiceId, title: &str) -> Option<&str> {
        let Type::Enum(kind) = self.game.choices[choice].called()?.of else { return None };
        let member =
            self.game.members(kind).iter().find(|member| member.shown().to_lowercase() == title.to_lowercase())?;
        Some(&member.name)
    }

    /// The first answer that nobody asked for.
    pub fn left_over(&self) -> Option<Diagnostic> {
        let unused = self.answers.iter().filter_map(|(choice, answers)| Some((answers.front()?.1, *choice)));
        let (span, choice) = unused.min_by_key(|(span, _)| *span)?;
        let error = Diagnostic::error(format!("`{}` was not asked this often", self.game.choices[choice].name));
        Some(error.at(self.game.sources.place(span)).note("nobody is asked when there is only one option"))
    }
}

impl Responder for Script<'_> {
    fn begin(&mut self, session: &mut Session, _: u64) -> Result<(), Diagnostic> {
        session.pauses.choices = true;
        Ok(())
    }

    fn respond(&mut self, session: &mut Session, event: &Event) -> Result<(), Diagnostic> {
        match event {
            Event::Choice(choice, _) if self.answers.get(choice).is_some_and(|answers| !answers.is_empty()) => {
                session.follow(Policy::Outside);
            }
            Event::Question(question) => {
                let next = self.answers.get_mut(&question.choice).and_then(VecDeque::pop_front);
                if let Some((seat, answer)) = session.seat().zip(next) {
                    let index = self.option(&seat, question.choice, answer)?;
                    session.answer(index as u64);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
