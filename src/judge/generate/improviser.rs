//! Makes the script of a choice by playing: a drafted move is kept if it is legal, and otherwise a legal one is drawn.

use super::logs::Log;
use crate::game::formats::{Datum, Outline};
use crate::game::moves::{find_option, labels};
use crate::game::{Event, Responder, Session};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Field, ItemForm, Policy, Type, Value};
use crate::vm::runtime::{Chance, Machine, Question, parts};

/// The moves of a large log, at most.
pub const LONGEST: usize = 100_000;

pub struct Part<'a> {
    pub log: &'a Log<'a>,
    pub drafted: Vec<Value>,
    /// It runs out after this many moves.
    pub length: usize,
    pub moves: Vec<Outline>,
}

pub struct Improviser<'a> {
    /// By script.
    pub parts: Vec<Part<'a>>,
    pub chance: &'a mut Chance,
    /// Each move is the last of this many that are drawn or, if it is negative, the first. So not all logs play alike.
    pub lean: i64,
}

impl Improviser<'_> {
    fn draw(&mut self, options: usize) -> usize {
        let drawn = (0..self.lean.abs().max(1)).map(|_| self.chance.below(options as u64) as usize).max().unwrap_or(0);
        if self.lean < 0 { options - 1 - drawn } else { drawn }
    }

    fn answer(&mut self, session: &mut Session, question: &Question, script: usize) -> Result<(), Diagnostic> {
        let Part { log, drafted, length, moves } = &self.parts[script];
        let field = log.field;
        if moves.len() >= *length {
            session.run_out_of_moves(question.choice);
            return Ok(());
        }
        let kept = drafted.get(moves.len()).map(|item| find_option(session, question, *item, &field.item_type));
        let m = &session.machine;
        let option = match kept.transpose()? {
            Some(Some(option)) => option,
            _ => self.draw(question.count(m)),
        };
        let outline = if m.game.choices[question.choice].called().is_some_and(|called| called.of == field.item_type) {
            outline_of_item(m, field, m.state.list(question.options)[option])
        } else {
            Outline::Value(Datum::Text(labels(session, question)?.swap_remove(option).into()))
        };
        self.parts[script].moves.push(outline);
        session.answer(option as u64);
        Ok(())
    }
}

impl Responder for Improviser<'_> {
    fn begin(&mut self, session: &mut Session, _: u64) -> Result<(), Diagnostic> {
        (session.pauses.choices, session.follows_scripts) = (true, true);
        Ok(())
    }

    fn respond(&mut self, session: &mut Session, event: &Event) -> Result<(), Diagnostic> {
        match event {
            Event::Choice(choice, _) if session.machine.game.script_of(*choice).is_some() => {
                session.follow(Policy::Outside)
            }
            Event::Question(question) if let Some(script) = session.machine.game.script_of(question.choice) => {
                self.answer(session, question, script)?
            }
            _ => {}
        }
        Ok(())
    }
}

fn outline_of_item(m: &Machine, field: &Field, value: Value) -> Outline {
    let ItemForm::Record(fields) = &field.shape else {
        return Outline::Value(match field.item_type {
            Type::Text => Datum::Text(m.any_text(value).into()),
            Type::Enum(_) => Datum::Member { value, plainest: value },
            _ => Datum::Number { value, plainest: value },
        });
    };
    let inside =
        |whole: Value, of: &Type| Vec::from_iter(parts(&m.state, &m.game.types, whole, of).map(|(part, _)| part));
    let (values, mut outline) = (inside(value, &field.item_type), Vec::new());
    for (part, position) in fields {
        let Some(&value) = values.get(*position) else { continue };
        if part.repeat.is_some() {
            let items = inside(value, &part.whole_type()).into_iter().map(|item| outline_of_item(m, part, item));
            outline.push((part.site, Outline::Items(items.collect())));
        } else if !part.optional || value != part.item_type.blank() {
            outline.push((part.site, outline_of_item(m, part, value)));
        }
    }
    Outline::Fields(outline)
}
