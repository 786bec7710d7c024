//! Where a seat knows all its worlds, nobody else has anything left to choose, and few ways remain, it goes through all.
//! A search would waste guesses there, because its means count in the mistakes of its own exploring.

use indexmap::IndexMap;

use super::search::Ranked;
use crate::game::{Event, Session, payoff};
use crate::lang::ir::{Policy, Value};
use crate::vm::runtime::{Pauses, Shown, Stream, Tape};

/// A step to the next question or the end is far less than a playout.
const STEPS_OF_A_PLAYOUT: u32 = 4;
/// A longer step is taken for one that never ends.
const FUEL_OF_A_STEP: u64 = 20_000;
const MOST_QUESTIONS: usize = 16;
/// Payoffs that differ by less are equal.
const TIE: f64 = 1e-9;

type Weighted = (Session, f64);

struct Exhaustive {
    seat: Value,
    steps_left: u32,
}

/// Best first. `None` if another seat is asked, a game comes to no ending, or the ways are too many.
pub fn rank(seat: Value, worlds: &[Weighted], playouts: u32, mut stream: Stream) -> Option<Vec<Ranked>> {
    let mut search = Exhaustive { seat, steps_left: STEPS_OF_A_PLAYOUT * playouts };
    let (total, mut ranked) = (worlds.iter().map(|(_, weight)| weight).sum::<f64>(), Vec::new());
    for index in 0..worlds.first()?.0.seat()?.options() {
        let before = search.steps_left;
        let mean = search.after(worlds, index as u64, 0)? / total;
        ranked.push(Ranked { index, playouts: (before - search.steps_left).into(), mean, is_proved: false });
    }
    let first = stream.below(ranked.len() as u64) as usize;
    ranked.rotate_left(first);
    ranked.sort_by(|a, b| (b.mean / TIE).round().total_cmp(&(a.mean / TIE).round()));
    Some(ranked)
}

impl Exhaustive {
    /// The sum of the payoffs times their weights, if the seat gives this answer in these worlds, and then plays best.
    fn after(&mut self, worlds: &[Weighted], answer: u64, questions: usize) -> Option<f64> {
        let (mut sum, mut alike) = (0.0, IndexMap::<Vec<Shown>, Vec<Weighted>>::new());
        for (world, weight) in worlds {
            let mut tape = Tape::default();
            loop {
                self.steps_left = self.steps_left.checked_sub(1)?;
                let mut next = world.clone();
                *next.tape() = Tape { script: tape.script, ..Tape::default() };
                next.answer(answer);
                let paid = self.play_on(&mut next)?;
                tape = std::mem::take(next.tape());
                match paid {
                    Some(paid) => sum += weight * tape.chance() * paid as f64,
                    None => {
                        let shown = std::mem::take(&mut next.machine.observer.records.kept[0].shown);
                        alike.entry(shown).or_default().push((next, weight * tape.chance()));
                    }
                }
                if !tape.script_the_next() {
                    break;
                } else if tape.breadth() > self.steps_left.into() {
                    return None;
                }
            }
        }
        for worlds in alike.values() {
            let options = if questions < MOST_QUESTIONS { worlds[0].0.seat()?.options() as u64 } else { return None };
            sum += (0..options)
                .try_fold(f64::MIN, |best, next| Some(best.max(self.after(worlds, next, questions + 1)?)))?;
        }
        Some(sum)
    }

    /// Up to the seat's next question, or to the end, where it gives the payoff.
    fn play_on(&self, session: &mut Session) -> Option<Option<Value>> {
        session.pauses = Pauses { draws: true, choices: true, ..Pauses::NEVER };
        session.machine.refuel(FUEL_OF_A_STEP);
        loop {
            match session.advance() {
                Event::Draw(draw) => session.draw_by_tape(draw),
                Event::Choice(..) => session.follow(Policy::Outside),
                Event::Question(question) => return (question.player == self.seat).then_some(None),
                Event::End(ending) => {
                    session.look_at_results();
                    return Some(Some(payoff(&session.machine, session.executable(), ending.ok()?, self.seat)));
                }
                Event::Shown | Event::Boundary => {}
            }
        }
    }
}
