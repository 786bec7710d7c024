//! What decides a game that is only imagined, in place of its chance. It notes each pick, so that the caller can go
//! through all of them, or have the same again.

use super::{Outcomes, Stream};
use crate::lang::ir::Value;

/// What a pick settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Draw,
    /// Whether a decision is made as usual.
    Policy,
    Answer,
    /// What an unseen item turns out to be, by its pool and its number.
    Item(u32, u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Pick {
    pub subject: Subject,
    pub value: Value,
    /// Its place among the outcomes that differ, and their number.
    pub index: u64,
    pub count: u64,
    /// Its chance is the first over the second.
    pub weight: u64,
    pub total: u64,
}

/// What is picked comes from the first of these that has something to say.
#[derive(Clone, Debug, Default)]
pub struct Tape {
    /// The indices of the first picks.
    pub script: Vec<u64>,
    /// Values for the draws and answers to come, in order.
    pub wishes: Vec<(Subject, Value)>,
    /// By an unseen item's number.
    pub wished_items: Vec<Option<Value>>,
    /// Without it, the first outcome is picked.
    pub stream: Option<Stream>,
    /// The card that the seat is about to see move. It is not left to chance, and its pick has just that outcome.
    pub next_card: Option<Value>,
    /// Those that had several outcomes, or a chance below 1.
    pub picks: Vec<Pick>,
}

impl Tape {
    /// Gives the outcome. `value_of` says what an outcome stands for, whatever its place among the others.
    pub fn pick(&mut self, subject: Subject, outcomes: &Outcomes, value_of: impl Fn(u64) -> Value) -> u64 {
        let count = outcomes.count();
        if count < 2 {
            return outcomes.get(0).0;
        }
        let wished = self.take_wish(subject).and_then(|wish| {
            let is_wished = |index: &u64| *index < count && value_of(outcomes.get(*index).0) == wish;
            std::iter::once(wish as u64).chain(0..count).find(is_wished)
        });
        let index = match (self.script.get(self.picks.len()), wished, &mut self.stream) {
            (Some(index), ..) => *index,
            (_, Some(index), _) => index,
            (_, _, Some(stream)) => outcomes.index_at(stream.below(outcomes.total)),
            (None, None, None) => 0,
        };
        let (outcome, weight) = outcomes.get(index);
        self.picks.push(Pick { subject, value: value_of(outcome), index, count, weight, total: outcomes.total });
        outcome
    }

    fn take_wish(&mut self, subject: Subject) -> Option<Value> {
        if let Subject::Item(_, number) = subject {
            return self.wished_items.get(number as usize).copied().flatten();
        }
        let first = self.wishes.iter().position(|(wished, _)| *wished == subject)?;
        Some(self.wishes.remove(first).1)
    }

    /// Has the script lead to the next way in which the picks could have come out. False after the last.
    pub fn script_the_next(&mut self) -> bool {
        let Some(last) = self.picks.iter().rposition(|pick| pick.index + 1 < pick.count) else { return false };
        self.script.clear();
        self.script.extend(self.picks[..=last].iter().map(|pick| pick.index));
        self.script[last] += 1;
        true
    }

    pub fn chance(&self) -> f64 {
        self.picks.iter().map(|pick| pick.weight as f64 / pick.total as f64).product()
    }

    /// How many ways there would be, if all were like the one that was taken.
    pub fn breadth(&self) -> u64 {
        self.picks.iter().fold(1, |ways, pick| ways.saturating_mul(pick.count))
    }
}
