//! Playouts that learn from each other, where usual play would be random and the game is one of pure skill. A player gives the reply
//! that last did well after the same two moves, or the same one (last good reply with forgetting; Baier and Drake, 2010).
//! Without one, they take the better of two options by its average (MAST; Finnsson and Björnsson, 2008).
//!
//! A *move* is an option, its player, and how often anyone has taken that option before in the game. So the third disc
//! in a column is another move than the fourth. Moves are hashed, and where two collide only the advice suffers.

use super::averages::Averages;
use crate::lang::ir::{ChoiceId, Value};
use crate::vm::runtime::{Question, State, Stream, referred};

pub const SLOTS: usize = 1 << 11;
const PAIRS: usize = 1 << 13;
/// Their multiples stay far apart among the slots, so that there is room for a run of options at each.
const STRIDE_OF_A_TAKING: u16 = 1_265;
const STRIDE_OF_A_PLAYER: u16 = 848;
const STRIDE_OF_A_CHOICE: u64 = 599;
/// Later moves of a playout are not learnt from.
const MOST_MOVES: usize = 1_000;

/// Stands for an option of a choice.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Code(u16);

/// Stands for a move.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Slot(u16);

impl Code {
    /// `option` is a reference if `is_compound`.
    #[inline]
    pub fn of(state: &State, choice: ChoiceId, option: Value, is_compound: bool) -> Self {
        let mut number = option as u64;
        if is_compound {
            let mixed = |all: u64, value: &Value| (all.rotate_left(23) ^ *value as u64).wrapping_mul(Stream::STRIDE);
            number = referred(state, option).iter().fold(1, mixed) >> (u64::BITS - SLOTS.ilog2());
        }
        Self((number.wrapping_add(u64::from(choice.0) * STRIDE_OF_A_CHOICE) % SLOTS as u64) as u16)
    }

    fn index(self) -> usize {
        usize::from(self.0) % SLOTS
    }
}

impl Slot {
    /// The same move by the player who sits so many seats further on.
    #[inline]
    pub fn seats_on(self, seats: Value) -> Self {
        Self(self.0.wrapping_add((seats as u16).wrapping_mul(STRIDE_OF_A_PLAYER)))
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % SLOTS
    }
}

#[derive(Clone, Copy)]
pub struct Made {
    pub slot: Slot,
    pub player: u32,
    reply: Reply,
    /// Where the replies to the last move and to the last two are kept.
    after: [u16; 2],
}

/// A move, whoever makes it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Reply {
    code: Code,
    takings: u16,
}

impl Reply {
    const NONE: Self = Self { code: Code(u16::MAX), takings: u16::MAX };
}

pub struct Advice {
    /// By code: how often it has been taken, in the game and then in this playout.
    takings: Box<[u16; SLOTS]>,
    /// The last two moves of the game itself, and with those of this playout.
    really_last: [Slot; 2],
    last: [Slot; 2],
    /// Those of this playout.
    pub moves: Vec<Made>,
    /// To two moves, and after those to one.
    replies: Box<[Reply]>,
}

impl Default for Advice {
    fn default() -> Self {
        Self {
            takings: Box::new([0; SLOTS]),
            really_last: Default::default(),
            last: Default::default(),
            moves: Vec::new(),
            replies: vec![Reply::NONE; PAIRS + SLOTS].into(),
        }
    }
}

impl Advice {
    #[inline]
    pub fn slot(&self, code: Code, player: Value) -> Slot {
        let takings = self.takings[code.index()].wrapping_mul(STRIDE_OF_A_TAKING);
        Slot(code.0.wrapping_add(takings)).seats_on(player)
    }

    #[inline]
    fn places_of_replies(&self, player: Value) -> [u16; 2] {
        let (before, last) = (self.last[0].index(), self.last[1].index() + player as usize * 331);
        [((last * 1_021 + before * 37) % PAIRS) as u16, (PAIRS + last % SLOTS) as u16]
    }

    /// To the last two moves and to the last one. They need not be on offer.
    #[inline]
    pub fn good_replies(&self, player: Value) -> [Option<Code>; 2] {
        let good = |place: u16| {
            let reply = self.replies[usize::from(place)];
            (self.takings[reply.code.index()] == reply.takings).then_some(reply.code)
        };
        let [to_two, to_one] = self.places_of_replies(player);
        [good(to_two), good(to_one)]
    }

    pub fn note_real_answer(&mut self, code: Code, player: Value) {
        self.note(code, player);
        self.moves.clear();
        self.really_last = self.last;
    }

    /// A move of this playout.
    #[inline]
    pub fn note(&mut self, code: Code, player: Value) {
        if self.moves.len() == MOST_MOVES {
            return;
        }
        let (slot, after) = (self.slot(code, player), self.places_of_replies(player));
        let takings = &mut self.takings[code.index()];
        self.moves.push(Made { slot, player: player as u32, reply: Reply { code, takings: *takings }, after });
        *takings = takings.wrapping_add(1);
        self.last = [self.last[1], slot];
    }

    /// Makes the move too.
    #[inline]
    pub fn choose(
        &mut self,
        state: &State,
        question: &Question,
        is_compound: bool,
        averages: &Averages,
        stream: &mut Stream,
    ) -> usize {
        let (options, player) = (state.list(question.options), question.player);
        let code = |option: Value| Code::of(state, question.choice, option, is_compound);
        if self.moves.len() == MOST_MOVES {
            return question.proposed as usize;
        }
        for reply in self.good_replies(player) {
            if let Some(reply) = reply
                && let Some(index) = options.iter().position(|option| code(*option) == reply)
            {
                self.note(reply, player);
                return index;
            }
        }
        // The one that is proposed has been drawn at random too.
        let (one, other) = (question.proposed as usize, stream.below(options.len() as u64) as usize);
        let worth = |index: usize| averages.mean(self.slot(code(options[index]), player));
        let index = std::hint::select_unpredictable(worth(other) > worth(one), other, one);
        self.note(code(options[index]), player);
        index
    }

    /// `did_well` is from seat 1.
    pub fn learn(&mut self, did_well: &[bool]) {
        let did_well = |made: &Made| did_well[made.player as usize - 1];
        for made in &self.moves {
            for place in made.after {
                let known = &mut self.replies[usize::from(place)];
                let unless_good = std::hint::select_unpredictable(*known == made.reply, Reply::NONE, *known);
                *known = std::hint::select_unpredictable(did_well(made), made.reply, unless_good);
            }
        }
        // Whoever has let another make the winning move takes it away from them next time.
        if let [.., losing, winning] = self.moves.as_slice()
            && did_well(winning)
            && !did_well(losing)
        {
            self.replies[usize::from(losing.after[0])] = winning.reply;
        }
    }

    /// Takes back the moves of this playout.
    pub fn go_back(&mut self) {
        for made in self.moves.drain(..).rev() {
            self.takings[made.reply.code.index()] = made.reply.takings;
        }
        self.last = self.really_last;
    }
}
