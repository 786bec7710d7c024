//! One game that a seat may be in, and how it is played on beside the seat's record.

use std::sync::Arc;

use crate::game::{Event, Session};
use crate::lang::ir::{ChoiceId, Policy, Value};
use crate::vm::runtime::{Outcomes, Pauses, Pick, Shown, Subject};

/// Work is counted in steps of the game. These are what a copy, a pause, a line and a question take besides.
const WORK_OF_A_COPY: u64 = 10;
const VALUES_PER_STEP: u64 = 24;
const WORK_OF_A_PAUSE: u64 = 1;
const WORK_OF_AN_ENTRY: u64 = 6;
const WORK_OF_A_QUESTION: u64 = 60;
/// Besides the origin.
const CHECKPOINTS: usize = 2;

pub const PAUSES: Pauses = Pauses { draws: true, choices: true, shown: true, ..Pauses::NEVER };

#[derive(Clone)]
pub struct World {
    pub session: Session,
    /// Among the other worlds, how likely it is, by its chance and by the guesses at answers that the seat has not seen.
    pub weight: f64,
    /// How many entries of the record it has shown.
    pub matched: usize,
    pub past: Option<Arc<Past>>,
    /// Itself as it was at its origin, and at the last few questions. They have no checkpoints of their own.
    pub checkpoints: Vec<Arc<World>>,
}

/// The picks that have led from one entry of the record to the next, and all before them.
pub struct Past {
    pub before: Option<Arc<Past>>,
    /// How many entries came before them.
    pub matched: usize,
    pub picks: Vec<Pick>,
    /// No other picks would have shown the same.
    pub is_pinned: bool,
}

impl World {
    pub fn beginning(mut session: Session, matched: usize) -> Self {
        session.pauses = PAUSES;
        let mut world = Self { session, weight: 1.0, matched, past: None, checkpoints: Vec::new() };
        world.add_checkpoint();
        world
    }

    pub fn add_checkpoint(&mut self) {
        if self.checkpoints.len() > CHECKPOINTS {
            self.checkpoints.remove(1);
        }
        let (session, past) = (self.session.clone(), self.past.clone());
        self.checkpoints.push(Arc::new(Self { session, past, checkpoints: Vec::new(), ..*self }));
    }

    pub fn pasts(&self) -> impl Iterator<Item = &Past> {
        std::iter::successors(self.past.as_deref(), |past| past.before.as_deref())
    }

    /// Its session has been played on to here, by the picks on its tape.
    pub fn note_progress(&mut self, matched: usize, is_pinned: bool) {
        let picks = std::mem::take(&mut self.session.tape().picks);
        if !picks.is_empty() {
            self.past = Some(Arc::new(Past { before: self.past.take(), matched: self.matched, picks, is_pinned }));
        }
        self.matched = matched;
    }
}

/// Plays worlds on beside a record, and counts the work.
pub struct Follower<'r> {
    pub seat: Value,
    /// It ends with a question.
    pub record: &'r [Shown],
    /// The most steps between two entries.
    pub patience: u64,
    pub work: u64,
}

impl Follower<'_> {
    pub fn copy(&mut self, from: &Session, to: &mut Session) {
        self.pay_for_a_copy(from);
        to.copy_from(from);
    }

    pub fn pay_for_a_copy(&mut self, session: &Session) {
        let (state, unseen) = (&session.machine.state, &session.machine.unseen);
        let lists: usize = state.lists.iter().map(|list| 4 + list.len()).sum();
        self.work += WORK_OF_A_COPY + (state.values.len() + lists + unseen.size()) as u64 / VALUES_PER_STEP;
    }

    pub fn pay_for_a_question(&mut self) {
        self.work += WORK_OF_A_QUESTION;
    }

    /// Plays on by the tape until the seat is shown something. If that is what its record has, gives how many entries
    /// have been matched then.
    pub fn play_on(&mut self, session: &mut Session, mut matched: usize) -> Option<usize> {
        if let Shown::Answer(index) = self.record[matched] {
            session.answer(index);
            session.machine.observer.records.kept[0].clear();
            matched += 1;
        }
        let tape = session.tape();
        tape.picks.clear();
        tape.next_card = if let Shown::Move { card, .. } = self.record[matched] { Some(card) } else { None };
        session.machine.refuel(self.patience);
        while session.machine.observer.records.kept[0].shown.is_empty() {
            let event = session.advance();
            if matches!(event, Event::End(_)) {
                break;
            }
            self.guess(session, &event);
        }
        self.work += session.machine.steps_used();
        let record = &mut session.machine.observer.records.kept[0];
        let has_asked = matches!(record.shown.last(), Some(Shown::Question(_)));
        self.work += if has_asked { WORK_OF_A_QUESTION } else { WORK_OF_AN_ENTRY };
        let (fits, count) = (self.record[matched..].starts_with(&record.shown), record.shown.len());
        record.clear();
        (fits && count > 0).then_some(matched + count)
    }

    /// Settles by the tape whatever the seat has no say in.
    pub fn guess(&mut self, session: &mut Session, event: &Event) {
        self.work += WORK_OF_A_PAUSE;
        match event {
            Event::Draw(draw) => session.draw_by_tape(*draw),
            Event::Choice(choice, player) if *player != self.seat && has_usual(session, *choice) => {
                session.follow(Policy::Usual)
            }
            Event::Choice(choice, player) => {
                let is_as_usual = *player != self.seat
                    && session.executable().program.has_unlisted_play[*choice]
                    && session.tape().pick(Subject::Policy, &Outcomes::all(2), |usual| usual as Value) == 1;
                session.follow(if is_as_usual { Policy::Usual } else { Policy::Outside });
            }
            Event::Question(question) if question.player != self.seat => {
                session.answer_by_tape(question, has_usual(session, question.choice))
            }
            _ => {}
        }
    }
}

fn has_usual(session: &Session, choice: ChoiceId) -> bool {
    session.executable().game().choices[choice].has_usual()
}
