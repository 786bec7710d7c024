//! How each move has paid when it was made anywhere below a node, and not only at it: "all moves as first". A node that
//! has few playouts goes by the averages of the nearest one above it that has enough, as in GRAVE (Cazenave, 2015).

use super::advice::{Code, Made, SLOTS, Slot};
use crate::lang::ir::Value;

/// Older playouts than about so many are forgotten.
const MOST_COUNTED: f32 = 1_000.0;
/// What was found for another question counts as at most this many playouts.
const HANDED_DOWN: f32 = 20.0;
/// Further seats share their means with these.
const SEATS: usize = 8;
/// What a move is taken to pay besides, if it did well the last time that the same came before it.
const BONUS_OF_A_GOOD_REPLY: f32 = 0.1;

/// Of payoffs that are scaled to 0..1.
#[derive(Clone, Copy)]
struct Average {
    mean: f32,
    count: f32,
}

impl Average {
    const UNKNOWN: Self = Self { mean: 0.5, count: 1.0 };

    #[inline]
    fn add(&mut self, paid: f32) {
        self.count += f32::from(self.count < MOST_COUNTED);
        self.mean += (paid - self.mean) / self.count;
    }
}

#[derive(Clone)]
pub struct Averages {
    moves: Box<[Average; SLOTS]>,
    /// From seat 1, whatever it has done.
    seats: [Average; SEATS],
}

impl Averages {
    pub const BYTES: usize = SLOTS * size_of::<Average>();

    pub fn new() -> Self {
        Self { moves: Box::new([Average::UNKNOWN; SLOTS]), seats: [Average::UNKNOWN; SEATS] }
    }

    /// Makes them quick to change.
    pub fn hand_down(&mut self) {
        let lighten = |average: &mut Average| {
            *average =
                Average { count: if average.count < HANDED_DOWN { average.count } else { HANDED_DOWN }, ..*average }
        };
        self.moves.iter_mut().for_each(lighten);
        self.seats.iter_mut().for_each(lighten);
    }

    #[inline]
    pub fn mean(&self, slot: Slot) -> f32 {
        self.moves[slot.index()].mean
    }

    /// `scaled` has the payoffs from seat 1.
    pub fn learn(&mut self, moves: &[Made], scaled: &[f32]) {
        self.seats.iter_mut().zip(scaled).for_each(|(average, paid)| average.add(*paid));
        moves.iter().for_each(|made| self.moves[made.slot.index()].add(scaled[made.player as usize - 1]));
    }
}

/// What the moves of one question are taken to pay before they are tried there, from about 0 to 1.
pub struct Guesses<'a> {
    averages: &'a Averages,
    /// From the player to the next one, and what that one is paid on average.
    seats_to_the_next: Value,
    mean_of_the_next: f32,
    good_replies: [Option<Code>; 2],
}

impl<'a> Guesses<'a> {
    pub fn new(averages: &'a Averages, player: Value, seats: Value, good_replies: [Option<Code>; 2]) -> Self {
        let next = if player < seats { player + 1 } else { 1 };
        let mean_of_the_next = averages.seats[(next as usize - 1) % SEATS].mean;
        Self { averages, seats_to_the_next: next - player, mean_of_the_next, good_replies }
    }

    /// A move that would do the next player good is worth that much more, because it may take it away from them.
    #[inline]
    pub fn of(&self, code: Code, slot: Slot) -> f32 {
        let of_the_next = self.averages.moves[slot.seats_on(self.seats_to_the_next).index()];
        let is_known = f32::from(of_the_next.count > Average::UNKNOWN.count);
        let is_good_reply = (self.good_replies[0] == Some(code)) | (self.good_replies[1] == Some(code));
        self.averages.mean(slot)
            + is_known * (of_the_next.mean - self.mean_of_the_next)
            + f32::from(is_good_reply) * BONUS_OF_A_GOOD_REPLY
    }
}
