//! Every way in which a game can go, with each draw made as it comes. Seat 2 answers at random.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::game::{Event, Session, payoff};
use crate::lang::ir::Value;
use crate::vm::flat::Place;
use crate::vm::runtime::{Machine, Pauses, Shown};

const MOST_GAMES: usize = 4_000;

/// One way to a question.
pub struct Moment {
    pub session: Session,
    /// Of the draws and of the other seat's answers.
    pub chance: f64,
    /// To be expected if both go on at random.
    pub payoff: f64,
}

pub struct End {
    /// Those of the seat, each by the index of its record.
    pub answers: Vec<(usize, u64)>,
    pub chance: f64,
    pub payoff: f64,
}

pub struct Histories {
    seat: Value,
    /// By the seat's record.
    pub moments: IndexMap<Vec<Shown>, Vec<Moment>>,
    pub ends: Vec<End>,
}

impl Histories {
    /// `None` if they are too many.
    pub fn of(start: &Session, seat: Value) -> Option<Self> {
        let (mut all, mut start) = (Self { seat, moments: IndexMap::new(), ends: Vec::new() }, start.clone());
        start.pauses = Pauses { draws: true, choices: true, ..Pauses::NEVER };
        all.follow(start, 1.0, &[]).map(|_| all)
    }

    /// Gives the payoff of random play.
    fn follow(&mut self, mut session: Session, chance: f64, answers: &[(usize, u64)]) -> Option<f64> {
        let (count, record) = loop {
            match session.advance() {
                Event::End(ending) => {
                    let payoff = payoff(&session.machine, session.executable(), ending.unwrap(), self.seat) as f64;
                    self.ends.push(End { answers: answers.to_vec(), chance, payoff });
                    return (self.ends.len() <= MOST_GAMES).then_some(payoff);
                }
                Event::Draw(draw) => break (draw.count, None),
                Event::Question(_) => {
                    let seat = session.seat().unwrap();
                    let own = (seat.number() == self.seat).then(|| self.moments.entry(seat.record().to_vec()));
                    let index = own.as_ref().map(|entry| entry.index());
                    own.map(|entry| entry.or_default());
                    break (seat.options() as u64, index);
                }
                _ => {}
            }
        };
        let mut payoff = 0.0;
        for outcome in 0..count {
            let mut next = session.clone();
            next.answer(outcome);
            payoff += match record {
                Some(record) => self.follow(next, chance, &[answers, &[(record, outcome)]].concat())?,
                None => self.follow(next, chance / count as f64, answers)?,
            } / count as f64;
        }
        if let Some(record) = record {
            self.moments[record].push(Moment { session, chance, payoff });
        }
        Some(payoff)
    }

    /// The most that any pure strategy gets, if there are few enough to try each. Every choice has two options.
    pub fn best_reply(&self) -> Option<f64> {
        let payoff = |strategy: u64| {
            let follows = |end: &&End| end.answers.iter().all(|(record, answer)| strategy >> record & 1 == *answer);
            self.ends.iter().filter(follows).map(|end| end.chance * end.payoff).sum()
        };
        (self.moments.len() <= 12).then(|| (0..1 << self.moments.len()).map(payoff).fold(f64::MIN, f64::max))
    }
}

/// The values of all variables.
pub fn variables(m: &Machine) -> Vec<Vec<Value>> {
    let mut all = Vec::new();
    for (place, variable) in Place::all(&m.game) {
        for value in m.rows_of(place).map(|row| m.state.values[m.state.address(place, row).unwrap()]) {
            all.push(if variable.of.is_compound() { m.state.list(value).to_vec() } else { vec![value] });
        }
    }
    all
}

pub type Odds = HashMap<Vec<Vec<Value>>, f64>;

/// Of each state, among these.
pub fn odds(states: impl IntoIterator<Item = (Vec<Vec<Value>>, f64)>) -> Odds {
    let mut odds = Odds::new();
    states.into_iter().for_each(|(state, weight)| *odds.entry(state).or_default() += weight);
    let total: f64 = odds.values().sum();
    odds.into_iter().map(|(state, weight)| (state, weight / total)).collect()
}
