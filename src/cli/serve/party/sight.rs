//! When each seat's page gets to look at the game.
//!
//! That the game has paused somewhere can be a secret. So a seat looks only at moments that it would know of anyway: its
//! own questions, the lines that it is told, choices that are made openly, and the ends of rounds. In fog, it sees the
//! game only as it was at its own last question.

use std::rc::Rc;

use super::Party;
use crate::game::{Event, Session};
use crate::lang::ir::{NONE, Slot, Value};
use crate::vm::runtime::{Audience, Machine, Question, Shown};

pub enum Asked {
    Now(Question),
    /// A sealed question that the game has not come to. The copy waits at it.
    Early(Box<Session>),
    /// In a game without choices.
    Turn,
}

pub struct Sight {
    /// Not masked: a `View` does that.
    pub machine: Rc<Machine>,
    /// How many entries its record had.
    pub told: usize,
    pub turn: Option<Value>,
    /// The count of turns at its last question. `None` until it has had one.
    pub turns_when_asked: Option<Value>,
    pub asked: Option<Asked>,
    pub version: u64,
}

fn still_of(m: &Machine) -> Rc<Machine> {
    let mut still = m.copy_for(Audience::Output);
    still.observer.records = m.observer.records.bookmark();
    Rc::new(still)
}

pub fn record_of(m: &Machine, seat: Value) -> &[Shown] {
    m.observer.records.of(seat).map_or(&[], |record| &record.shown)
}

impl Sight {
    pub fn new(m: &Machine) -> Self {
        Self { machine: still_of(m), told: 0, turn: None, turns_when_asked: None, asked: None, version: 0 }
    }

    pub fn like(other: &Self) -> Self {
        Self { machine: other.machine.clone(), asked: None, ..*other }
    }

    /// `None` takes back an early question, if it has one.
    pub fn ask_early(&mut self, session: Option<Session>) {
        if session.is_some() || matches!(self.asked, Some(Asked::Early(_))) {
            self.asked = session.map(|session| Asked::Early(Box::new(session)));
            self.version += 1;
        }
    }
}

impl Party {
    pub(super) fn look(&mut self, event: &Event) {
        let (game, m) = (self.course.loaded.game(), &self.course.session.machine);
        let is_for_all = match *event {
            Event::Choice(choice, player) if self.openly_asked[choice.index()] => {
                self.turn = (!game.choices[choice].is_sealed()).then_some(player);
                true
            }
            Event::Boundary => {
                self.turn = None;
                !game.is_hidden
            }
            Event::Shown | Event::Draw(_) if !game.has_secrets() => {
                self.turn = Some(m.state.get(Slot::ACTOR)).filter(|actor| *actor != NONE);
                false
            }
            _ => false,
        };
        let asked = if let Event::Question(question) = event { Some(question.player) } else { None };
        self.let_look(is_for_all, asked);
    }

    pub(super) fn look_at_the_end(&mut self) {
        // Where a fault has come may be a secret.
        self.let_look(matches!(self.stage, super::Stage::Over) || !self.has_secrets(), None);
    }

    /// Those who have been told a line look in any case.
    pub(super) fn let_look(&mut self, is_for_all: bool, asked: Option<Value>) {
        let (m, is_foggy) = (&self.course.session.machine, self.course.loaded.game().is_hidden);
        let mut still = None;
        for (seat, sight) in &mut self.sights {
            let (record, is_asked) = (record_of(m, *seat), asked == Some(*seat));
            let has_a_line = record[sight.told..].iter().any(|shown| shown.line().is_some());
            if matches!(sight.asked, Some(Asked::Early(_))) || !(is_for_all || is_asked || has_a_line) {
                continue;
            }
            if is_asked || !is_foggy || sight.turns_when_asked.is_none() {
                sight.machine = still.get_or_insert_with(|| still_of(m)).clone();
            }
            if is_asked {
                sight.turns_when_asked = Some(m.state.get(Slot::TURNS));
            }
            (sight.told, sight.turn) = (record.len(), self.turn);
            sight.version += 1;
        }
    }
}
