//! Answers choices with the moves that an input lists.

use super::{Event, Responder, Session, View};
use crate::lang::diagnostics::{Diagnostic, Place, one_of, shorten};
use crate::lang::ir::{Policy, SiteId, Type, Value};
use crate::vm::runtime::{Machine, Question, packed};

/// Plays the input's scripts, and leaves any other choice to `others`.
pub struct Moves<'a, 'r> {
    /// Where each item of each script stands, in the order of the file.
    places: &'a [(SiteId, Option<Place>)],
    /// By script: how many of its items are used.
    used: Vec<usize>,
    others: Option<&'a mut (dyn Responder + 'r)>,
}

impl<'a, 'r> Moves<'a, 'r> {
    pub fn new(places: &'a [(SiteId, Option<Place>)], others: Option<&'a mut (dyn Responder + 'r)>) -> Self {
        Self { places, used: Vec::new(), others }
    }

    fn place(&self, field: SiteId, index: usize) -> Option<Place> {
        self.places.iter().filter(|(site, _)| *site == field).nth(index)?.1.clone()
    }

    /// Refuses a move that comes after the end of the game.
    pub fn require_all_used(&self, m: &Machine) -> Result<(), Diagnostic> {
        for (script, used) in m.game.scripts().iter().zip(&self.used) {
            if *used < m.state.list(m.state.get(script.field.slot)).len() {
                return Err(
                    Diagnostic::error("the game is over before this move").at(self.place(script.field.site, *used))
                );
            }
        }
        Ok(())
    }

    fn answer(&mut self, session: &mut Session, question: &Question, script: usize) -> Result<(), Diagnostic> {
        let (m, index) = (&session.machine, self.used[script]);
        let field = &m.game.scripts()[script].field;
        let Some(&item) = m.state.list(m.state.get(field.slot)).get(index) else {
            session.run_out_of_moves(question.choice);
            return Ok(());
        };
        let Some(option) = find_option(session, question, item, &field.item_type)? else {
            let place = self.place(field.site, index);
            let text = shorten(place.as_ref().map_or("", Place::text));
            let error = Diagnostic::error(format!("`{text}` is no move that player {} can make here", question.player));
            return Err(error.at(place).help(format!("it can be {}", one_of(&labels(session, question)?))));
        };
        self.used[script] += 1;
        session.answer(option as u64);
        Ok(())
    }
}

impl Responder for Moves<'_, '_> {
    fn begin(&mut self, session: &mut Session, game: u64) -> Result<(), Diagnostic> {
        self.used = vec![0; session.machine.game.scripts().len()];
        (session.pauses.choices, session.follows_scripts) = (true, true);
        self.others.as_mut().map_or(Ok(()), |others| others.begin(session, game))
    }

    fn respond(&mut self, session: &mut Session, event: &Event) -> Result<(), Diagnostic> {
        match event {
            Event::Choice(choice, _) if session.machine.game.script_of(*choice).is_some() => {
                session.follow(Policy::Outside);
                Ok(())
            }
            Event::Question(question) if let Some(script) = session.machine.game.script_of(question.choice) => {
                self.answer(session, question, script)
            }
            _ => self.others.as_mut().map_or(Ok(()), |others| others.respond(session, event)),
        }
    }
}

/// The text of each option, as `play` shows it.
pub fn labels(session: &Session, question: &Question) -> Result<Vec<String>, Diagnostic> {
    let mut view = View::new(session.executable(), &session.machine, question);
    view.labels().map_err(|fault| view.explain(&fault))
}

/// The option that an item of a script stands for. Text may also be its label, in any case and spacing.
pub fn find_option(
    session: &Session,
    question: &Question,
    item: Value,
    of: &Type,
) -> Result<Option<usize>, Diagnostic> {
    let m = &session.machine;
    if m.game.choices[question.choice].called().is_some_and(|called| called.of == *of) {
        let mut options = m.state.list(question.options).iter();
        let by_value = if of.is_compound() {
            let wanted = packed(&m.state, &m.game.types, item, of);
            options.position(|option| packed(&m.state, &m.game.types, *option, of) == wanted)
        } else {
            options.position(|option| *option == item)
        };
        if by_value.is_some() || *of != Type::Text {
            return Ok(by_value);
        }
    }
    let wanted = Vec::from_iter(m.text(item).split_whitespace()).join(" ").to_lowercase();
    Ok(labels(session, question)?.iter().position(|label| label.to_lowercase() == wanted))
}
