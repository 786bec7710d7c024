//! A saved game, played from its start through the answers so far and then on. That is how a game is resumed, and how
//! an answer is taken back.

use std::collections::HashMap;
use std::sync::Arc;

use super::Ready;
use crate::agents::Agents;
use crate::game::saved::{Answer, Point, Saved, Witness};
use crate::game::{Event, LoadedGame, Seat, Session};
use crate::lang::diagnostics::{Diagnostic, one_of, plural};
use crate::lang::ir::{ChoiceId, EndingId, Policy, Value};
use crate::vm::flat::Cause;
use crate::vm::runtime::{Audience, Chance, Digest, Fallible, Pauses, Question, Stream};

/// Writing a longer game after every answer of an agent would take longer than playing it.
const ALWAYS_SAVED: usize = 1_000;

pub enum Step {
    /// It needs nothing. The answer to a question is known.
    Passed(Event),
    /// The session waits for a person, or for an agent from outside the program.
    Open,
    /// With the game's fault, if it had one.
    End(Option<Diagnostic>),
}

pub struct Course {
    pub loaded: Arc<LoadedGame>,
    pub session: Session,
    pub game: Saved,
    /// Of the question at which the session waits.
    pub labels: Vec<String>,
    /// The answer to that, if nobody need be asked.
    known: Option<usize>,
    witness: Witness,
    /// How many of the answers have been played, in all and by seat.
    played: usize,
    played_by: HashMap<Value, u64>,
}

impl Course {
    pub fn begin(ready: &Ready, game: Saved, agents: &mut Agents) -> Self {
        let (mut m, loaded) = (ready.seated.clone(), ready.loaded.clone());
        for (seat, agent) in (0..).zip(&mut m.agents).skip(1) {
            let of_agent = |place: usize| loaded.policies[place.min(loaded.policies.len() - 1)];
            agent.policy = agents.place(seat).map_or(Policy::Outside, of_agent).code();
        }
        m.seed(Chance::new(game.seed, 1));
        let mut session = Session::new(&loaded.executable, m);
        agents.begin(&mut session, 1);
        let witness = Witness::new(loaded.before_any_rule(&ready.seated, game.seed));
        Self { loaded, session, game, labels: Vec::new(), known: None, witness, played: 0, played_by: HashMap::new() }
    }

    pub fn played(&self) -> usize {
        self.played
    }

    pub fn played_by(&self, seat: Value) -> u64 {
        self.played_by.get(&seat).copied().unwrap_or(0)
    }

    pub fn is_a_person(&self, seat: Value) -> bool {
        self.game.seats.contains(&seat)
    }

    /// Before an agent is asked.
    pub fn is_worth_saving(&self) -> bool {
        self.played < ALWAYS_SAVED || self.played.is_multiple_of(self.played / 100)
    }

    /// Of the draws and the state so far.
    pub fn digest(&self) -> Digest {
        self.witness.course(&self.session.machine, Point::UsualDecision)
    }

    /// The session without its trace, which may be long.
    pub fn copy(&mut self) -> Session {
        let trace = std::mem::take(&mut self.session.machine.observer.trace);
        let mut copy = self.session.clone();
        self.session.machine.observer.trace = trace;
        copy.machine.observer.audience = Audience::Nobody;
        copy.pauses = Pauses { choices: true, ..Pauses::NEVER };
        copy
    }

    /// An error means that the saved game does not fit the rules, or that a question cannot be worded.
    pub fn advance(&mut self, agents: &mut Agents) -> Result<Step, Diagnostic> {
        if let Some(index) = self.known.take() {
            self.answer(index);
        }
        let event = self.session.advance();
        match &event {
            Event::End(ending) => return self.end(ending.clone()),
            &Event::Choice(choice, player) => {
                if !self.session.machine.state.is_sealed() {
                    self.game.ahead.retain(|ahead| ahead.after >= self.played);
                }
                let policy = self.policy(agents, choice, player)?;
                self.session.follow(policy);
            }
            Event::Question(question) => {
                self.known = self.find_answer(agents, question)?;
                if self.known.is_none() {
                    return Ok(Step::Open);
                }
            }
            _ => {}
        }
        Ok(Step::Passed(event))
    }

    /// That of the question which waits for an answer.
    pub fn open_seat(&self) -> Option<Seat<'_>> {
        if self.known.is_some() { None } else { self.session.seat() }
    }

    /// `index` is that of an option of the open question.
    pub fn answer(&mut self, index: usize) {
        let Some(question) = self.session.question() else { return };
        self.note_answer(question.player, question.choice, Some(self.labels[index].clone()));
        self.session.answer(index as u64);
    }

    fn note_answer(&mut self, seat: Value, choice: ChoiceId, text: Option<String>) {
        if self.played == self.game.answers.len() {
            let choice = self.loaded.game().choices[choice].name.clone();
            self.game.answers.push(Answer { seat, choice, text, place: None });
        }
        self.played += 1;
        *self.played_by.entry(seat).or_default() += 1;
    }

    fn end(&mut self, ending: Fallible<EndingId>) -> Result<Step, Diagnostic> {
        let m = &mut self.session.machine;
        let played = ending.and_then(|_| self.loaded.conclude(m));
        let is_out_of_steps = played.as_ref().is_err_and(|fault| fault.cause == Cause::Steps);
        let error = played.err().map(|fault| m.diagnostic(&fault));
        if self.played < self.game.answers.len() {
            return Err(match error {
                Some(error) if is_out_of_steps => error,
                Some(error) => self.misfit(&format!("before it, {}", error.message)),
                None => self.misfit("the game is over before it"),
            });
        }
        if error.is_none() {
            self.check(Point::End)?;
            self.game.is_over = true;
            self.game.ahead.clear();
        }
        Ok(Step::End(error))
    }

    /// About the next answer to be played.
    fn misfit(&self, cause: &str) -> Diagnostic {
        self.game.misfit(self.played, cause)
    }

    fn check(&mut self, point: Point<'_>) -> Result<(), Diagnostic> {
        self.game.check(&mut self.witness, &self.session.machine, point)
    }

    fn find_answer(&mut self, agents: &mut Agents, question: &Question) -> Result<Option<usize>, Diagnostic> {
        let Some(seat) = self.session.seat() else { return Ok(None) };
        let mut view = seat.view();
        self.labels = view.labels().map_err(|fault| view.explain(&fault))?;
        self.game.check(&mut self.witness, &self.session.machine, Point::Question(question))?;
        let player = seat.number();
        if self.played < self.game.answers.len() {
            agents.look_on(&seat);
            return self.replay(&seat).map(Some);
        } else if seat.policies()[player as usize - 1] != Policy::Outside {
            return Ok(Some(seat.proposed() as usize));
        }
        let Some(first) = self.game.ahead.iter().position(|ahead| ahead.seat == player) else { return Ok(None) };
        let index = self.game.ahead.remove(first).option_in(&mut view);
        if index.is_none() {
            self.game.ahead.retain(|ahead| ahead.seat != player);
        }
        Ok(index)
    }

    fn replay(&self, seat: &Seat<'_>) -> Result<usize, Diagnostic> {
        let (answer, labels) = (&self.game.answers[self.played], &self.labels);
        let (player, choice) = (seat.number(), &seat.choice().name);
        if (answer.seat, &answer.choice) != (player, choice) {
            return Err(self.misfit(&format!("now player {player} is asked `{choice}` there")));
        }
        let is_meant =
            |label: &String| answer.text.as_ref().is_some_and(|text| text.to_lowercase() == label.to_lowercase());
        let cause = || format!("now there are {}: {}", plural(labels.len(), "option"), one_of(labels));
        labels.iter().position(is_meant).ok_or_else(|| self.misfit(&cause()))
    }

    fn policy(&mut self, agents: &mut Agents, id: ChoiceId, player: Value) -> Result<Policy, Diagnostic> {
        // No agent is asked when answers are replayed, so a stream goes by their number, and not by what it has drawn.
        let stream = Stream(self.game.seed).branch(player as u64).branch(self.played_by(player));
        self.session.machine.agents[player as usize].stream = stream;
        let policy = agents.prepare(&mut self.session, id, player);

        let (choice, next) = (&self.loaded.game().choices[id], self.game.answers.get(self.played));
        let is_as_usual = match next {
            Some(next) => next.text.is_none() && next.seat == player && next.choice == choice.name,
            None => ![Policy::Random, Policy::Outside].contains(&policy),
        };
        let has_next = next.is_some();
        if choice.called().is_some() || !is_as_usual {
            return Ok(if has_next { Policy::Outside } else { policy });
        } else if !has_next && self.game.is_reseated && !self.game.is_over {
            // The open question may be this decision, which is no longer put to anyone.
            self.game.fingerprints.each.truncate(self.played);
        }
        self.check(Point::UsualDecision)?;
        self.note_answer(player, id, None);
        Ok(Policy::Usual)
    }
}
