//! A question as the seat that is asked has it. This is all that an agent is given.

use std::sync::Arc;

use super::{Session, View};
use crate::lang::ir::{Choice, ChoiceId, Column, Policy, Table, Value};
use crate::lang::secrecy::Hidden;
use crate::vm::flat::Place;
use crate::vm::runtime::{Chance, Executable, Machine, Question, Shown};

pub struct Seat<'s> {
    session: &'s Session,
    question: &'s Question,
}

/// Where all the games begin that a seat may take itself to be in.
pub struct Origin {
    /// It keeps the seat's record, and no other.
    pub session: Session,
    /// How many entries of the record come before it.
    pub shown: usize,
}

impl Session {
    /// That of the question at which it has paused.
    pub fn seat(&self) -> Option<Seat<'_>> {
        Some(Seat { session: self, question: self.question()? })
    }
}

impl<'s> Seat<'s> {
    pub fn number(&self) -> Value {
        self.question.player
    }

    pub fn rules(&self) -> &'s Arc<Executable> {
        self.session.executable()
    }

    pub fn choice_id(&self) -> ChoiceId {
        self.question.choice
    }

    pub fn choice(&self) -> &'s Choice {
        &self.rules().game().choices[self.question.choice]
    }

    pub fn options(&self) -> usize {
        self.question.count(&self.session.machine)
    }

    /// The option that its policy has chosen.
    pub fn proposed(&self) -> u64 {
        self.question.proposed
    }

    /// From seat 1: how each seat plays.
    pub fn policies(&self) -> Vec<Policy> {
        self.session.machine.agents.iter().skip(1).map(|agent| Policy::of_code(agent.policy)).collect()
    }

    /// In steps.
    pub fn step_limit(&self) -> u64 {
        self.session.machine.step_limit
    }

    /// All that it has been shown. Where something can be hidden, the last entry is this question.
    pub fn record(&self) -> &'s [Shown] {
        self.session.machine.observer.records.of(self.number()).map_or(&[], |record| &record.shown)
    }

    /// The answers of all seats so far, each as the index of an option, or `None` for a decision that was not put to
    /// anyone. There are none in a game that can hide something.
    pub fn open_answers(&self) -> &'s [Option<u32>] {
        &self.session.open_answers
    }

    pub fn view(&self) -> View<'s> {
        View::new(self.rules(), &self.session.machine, self.question)
    }

    /// The game itself without its chance, if nothing in it can be hidden from the seat now.
    pub fn open_game(&self) -> Option<Session> {
        let session = self.session;
        match session.executable().program.hidden {
            Hidden::Nothing => {}
            Hidden::SealedAnswers if !session.machine.state.is_sealed() => {}
            _ => return None,
        }
        let mut open = without_chance(session);
        open.round = session.round.clone().filter(|round| round.is_short(&session.machine));
        Some(open)
    }

    /// `None` where nothing can be hidden.
    pub fn origin(&self) -> Option<Origin> {
        let last_open = self.session.last_open.as_ref()?;
        let (mut session, seat) = (without_chance(last_open), self.number());
        let records = &mut session.machine.observer.records;
        *records = last_open.machine.observer.records.clone();
        records.kept.retain(|record| record.seat == seat);
        let shown = records.kept.first()?.skipped;
        forget_given_secrets(self.rules(), &mut session.machine, seat);
        Some(Origin { session, shown })
    }
}

fn without_chance(session: &Session) -> Session {
    let mut copy = session.copy_for_nobody();
    copy.machine.drop_scripts();
    copy.machine.seed(Chance::new(0, 0));
    copy
}

/// What the input gives to state that the seat cannot see is taken back, so that the set-up deals it as without an input.
fn forget_given_secrets(executable: &Executable, m: &mut Machine, seat: Value) {
    let game = executable.game();
    let is_deal_secret = game.is_hidden
        || [Column::ROLE, Column::CAMP].iter().any(|column| game.columns(Table::Players)[*column].is_secret);
    for (place, variable) in Place::all(game) {
        // The deal takes all roles and camps, or none.
        let is_dealt = matches!(place, Place::Column(Table::Players, Column::ROLE | Column::CAMP));
        for row in m.rows_of(place) {
            let is_seen = match place {
                _ if is_dealt => !is_deal_secret,
                Place::Column(Table::Players, _) if game.is_hidden => row == seat,
                _ => !game.is_hidden && executable.sees(m, seat, place, row),
            };
            if m.is_given(place, row) && !is_seen {
                m.take_back(place, row, variable);
            }
        }
    }
}
