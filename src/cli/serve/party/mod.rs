//! One game at the table: how far it is, and who may answer.

mod pictures;
mod sealed;
mod sight;
#[cfg(test)]
mod tests;
mod turns;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use self::sight::{Asked, Sight};
use self::turns::Turns;
use crate::agents::Agents;
use crate::cli::sitting::{Course, Ready, Step};
use crate::game::saved::{Ahead, Saved};
use crate::game::{Event, Session};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::Value;
use crate::lang::secrecy::openly_asked;
use crate::vm::runtime::ONLOOKER;

pub enum Stage {
    Running,
    /// For a person, or for an agent from outside the program.
    Waiting,
    /// The agent in this seat has failed. Another may take over.
    Stuck(Value, Diagnostic),
    Fault(Diagnostic),
    Over,
}

pub struct Party {
    pub course: Course,
    pub stage: Stage,
    /// `None` while one of them thinks.
    agents: Option<Agents>,
    /// By seat: the search that gives its hints, which keeps its worlds from one to the next.
    pub advisers: HashMap<Value, Agents>,
    /// Set once nobody waits for what is being thought.
    pub stop: Arc<AtomicBool>,
    /// Those of the people, and the onlooker's.
    sights: BTreeMap<Value, Sight>,
    /// By choice.
    openly_asked: Vec<bool>,
    /// Whose turn it is, as far as everyone may know.
    turn: Option<Value>,
    turns: Turns,
}

impl Drop for Party {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

impl Party {
    /// Plays the answers that the game has, and refuses it if they do not fit the rules.
    pub fn new(ready: &Ready, game: Saved) -> Result<Self, Diagnostic> {
        let (mut agents, saved_answers) = (ready.agents(&game.seats), game.answers.len());
        let mut course = Course::begin(ready, game, &mut agents);
        let (rules, session) = (ready.loaded.game(), &mut course.session);
        let (records, viewers) =
            (&mut session.machine.observer.records, [&course.game.seats[..], &[ONLOOKER]].concat());
        // Where nobody is ever asked, the people have no records yet.
        for viewer in &viewers {
            if records.of(*viewer).is_none() {
                records.keep(*viewer);
            }
        }
        (session.pauses.shown, session.pauses.boundaries, session.pauses.draws) =
            (true, true, rules.choices.is_empty());
        let first = Sight::new(&session.machine);
        let sights = viewers.iter().map(|seat| (*seat, Sight::like(&first))).collect();
        let mut party = Self {
            course,
            stage: Stage::Running,
            agents: Some(agents),
            advisers: HashMap::new(),
            stop: Arc::default(),
            sights,
            openly_asked: openly_asked(rules),
            turn: None,
            turns: Turns::default(),
        };
        while party.is_running() && party.course.played() <= saved_answers {
            party.try_a_step()?;
        }
        Ok(party)
    }

    pub fn is_running(&self) -> bool {
        matches!(self.stage, Stage::Running)
    }

    pub fn has_secrets(&self) -> bool {
        self.course.loaded.game().has_secrets()
    }

    pub fn step(&mut self) {
        if let Err(fault) = self.try_a_step() {
            self.finish(Stage::Fault(fault));
        }
    }

    fn try_a_step(&mut self) -> Result<(), Diagnostic> {
        let agents = self.agents.as_mut().expect("the game runs only while no agent thinks");
        match self.course.advance(agents)? {
            Step::Passed(event) => {
                self.look(&event);
                self.wait_for_a_turn(&event)?;
            }
            Step::Open => {
                self.stage = Stage::Waiting;
                self.open_questions();
            }
            Step::End(fault) => {
                self.require_all_turns_played()?;
                self.finish(fault.map_or(Stage::Over, Stage::Fault));
            }
        }
        Ok(())
    }

    fn finish(&mut self, stage: Stage) {
        (self.stage, self.turn) = (stage, None);
        self.sights.values_mut().for_each(|sight| sight.asked = None);
        self.look_at_the_end();
    }

    fn open_questions(&mut self) {
        let Some(question) = self.course.session.question().cloned() else { return };
        let mut early = sealed::early_questions(&mut self.course);
        for (seat, sight) in &mut self.sights {
            sight.ask_early(early.remove(seat));
        }
        self.look(&Event::Question(question.clone()));
        if let Some(sight) = self.sights.get_mut(&question.player) {
            sight.asked = Some(Asked::Now(question));
        }
    }

    /// The seat whose sight a link has. That of an agent's seat only watches.
    pub fn viewer(&self, seat: Option<Value>) -> Value {
        seat.filter(|seat| self.sights.contains_key(seat)).unwrap_or(ONLOOKER)
    }

    /// It grows whenever the viewer may have something new to see.
    pub fn version(&self, viewer: Value) -> u64 {
        self.sights[&viewer].version
    }

    pub fn is_asking(&self, seat: Value) -> bool {
        self.sights.get(&seat).is_some_and(|sight| sight.asked.is_some())
    }

    /// How many questions the seat has answered in this game.
    pub fn answered(&self, seat: Value) -> u32 {
        let ahead = self.course.game.ahead.iter().filter(|ahead| ahead.seat == seat).count();
        self.course.played_by(seat) as u32 + ahead as u32 + self.turns.taken_by(seat)
    }

    /// `index` is that of an option of the seat's open question.
    pub fn answer(&mut self, seat: Value, index: usize) {
        let Some(sight) = self.sights.get_mut(&seat) else { return };
        sight.version += 1;
        match sight.asked.take() {
            Some(Asked::Early(session)) => {
                let Some(mut view) = session.seat().map(|seat| seat.view()) else { return };
                let (labels, after) = (view.labels().unwrap_or_default(), self.course.played());
                self.course.game.ahead.push(Ahead::new(&mut view, &labels, index, after));
                if !self.is_running() {
                    self.open_questions();
                }
            }
            Some(Asked::Now(_)) => {
                self.course.answer(index);
                self.stage = Stage::Running;
            }
            Some(Asked::Turn) => self.take_the_turn(),
            None => {}
        }
    }

    /// If the game waits for an agent that is not thinking yet: the agents, and a copy to think in.
    pub fn lend_agents(&mut self) -> Option<(Agents, Session)> {
        let seat = self.course.open_seat()?.number();
        if !matches!(self.stage, Stage::Waiting) || self.course.is_a_person(seat) {
            return None;
        }
        Some((self.agents.take()?, self.course.copy()))
    }

    pub fn take_from_agents(&mut self, thought: Result<(Box<Agents>, usize), Diagnostic>) {
        match thought {
            Ok((agents, index)) => {
                (self.agents, self.stage) = (Some(*agents), Stage::Running);
                self.course.answer(index);
            }
            Err(error) => self.stage = Stage::Stuck(self.course.open_seat().map_or(0, |seat| seat.number()), error),
        }
    }

    /// A copy that waits at the seat's question, and whether the game itself has come to that.
    pub fn copy_for_a_hint(&mut self, seat: Value) -> Option<(Session, bool)> {
        match self.sights.get(&seat)?.asked.as_ref()? {
            Asked::Now(_) => Some((self.course.copy(), true)),
            Asked::Early(session) => Some((Session::clone(session), false)),
            Asked::Turn => None,
        }
    }

    /// The game without the last move of a person. `None` if there has been none.
    pub fn without_the_last_move(&self) -> Option<Saved> {
        let mut game = self.course.game.clone();
        (self.turns.take_back(&mut game) || game.take_back_the_last_of_a_person()).then_some(game)
    }
}
