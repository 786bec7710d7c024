//! Sets of lanes. A lane is one item of a list that is known before play, and has one bit of a few words.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::lang::ir::Value;
use crate::vm::flat::{Op, Operand, Pure, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;

pub const WORD: usize = 64;
/// Enough for a board of 19 by 19.
pub const MOST_LANES: usize = 6 * WORD;
/// Each costs a shift of all words.
const MOST_DISTANCES: usize = 24;

#[derive(Clone, Copy)]
pub struct Word {
    pub value: Operand,
    /// The bits that may be set.
    pub possible: Value,
    /// It has the bits that both of these have.
    both_of: Option<[Operand; 2]>,
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Word {
    pub const EMPTY: Self = Self::known(0);

    pub const fn known(bits: Value) -> Self {
        Self { value: Operand::Constant(bits), possible: bits, both_of: None }
    }

    pub fn new(value: Operand, possible: Value) -> Self {
        match value {
            _ if possible == 0 => Self::EMPTY,
            Operand::Constant(bits) => Self::known(bits),
            Operand::Register(_) => Self { value, possible, both_of: None },
        }
    }

    /// Whether it is sure to have all that the other may have.
    fn covers(self, other: Self) -> bool {
        self == other
            || other.both_of.is_some_and(|both| both.contains(&self.value))
            || self.value.constant().is_some_and(|bits| other.possible & !bits == 0)
    }
}

#[derive(Clone, PartialEq)]
pub struct Bits(pub SmallVec<[Word; 2]>);

impl Bits {
    pub fn of(words: usize, lanes: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = vec![0; words];
        for lane in lanes {
            bits[lane / WORD] |= 1 << (lane % WORD);
        }
        Self(bits.into_iter().map(Word::known).collect())
    }

    pub fn all(lanes: usize) -> Self {
        Self::of(lanes.div_ceil(WORD), 0..lanes)
    }

    pub fn none(&self) -> Self {
        self.those(|_| false)
    }

    /// Those that it may have.
    pub fn lanes(&self) -> impl Iterator<Item = usize> + use<'_> {
        (0..self.0.len() * WORD).filter(|lane| self.0[lane / WORD].possible >> (lane % WORD) & 1 != 0)
    }

    /// Of the lanes that it may have, those that pass the test.
    pub fn those(&self, test: impl Fn(usize) -> bool) -> Self {
        Self::of(self.0.len(), self.lanes().filter(|lane| test(*lane)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|word| word.possible == 0)
    }

    pub fn is_known(&self) -> bool {
        self.0.iter().all(|word| word.value.constant().is_some())
    }

    /// The same words, once it is sure that they have none of these lanes.
    pub fn ruling_out(&self, lanes: &Self) -> Self {
        Self(self.0.iter().zip(&lanes.0).map(|(own, out)| Word::new(own.value, own.possible & !out.possible)).collect())
    }
}

/// For each lane, the lanes of another set that it takes its bit from. They are grouped by how far that bit moves up.
pub struct Moves(Vec<(isize, Bits)>);

impl Moves {
    /// `pairs` are a lane that takes a bit, and the one that gives it.
    pub fn of(words: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Option<Self> {
        let mut takers: BTreeMap<isize, Vec<usize>> = BTreeMap::new();
        for (to, from) in pairs {
            takers.entry(to as isize - from as isize).or_default().push(to);
        }
        if takers.len() > MOST_DISTANCES {
            return None;
        }
        Some(Self(takers.into_iter().map(|(distance, lanes)| (distance, Bits::of(words, lanes))).collect()))
    }
}

impl Builder<'_, '_> {
    pub fn word_and(&mut self, a: Word, b: Word) -> Word {
        match a.possible & b.possible {
            0 => Word::EMPTY,
            _ if a.covers(b) => b,
            _ if b.covers(a) => a,
            possible => Word {
                both_of: Some([a.value, b.value]),
                ..Word::new(self.pure(Pure::And, a.value, b.value), possible)
            },
        }
    }

    pub fn word_or(&mut self, a: Word, b: Word) -> Word {
        match (a, b) {
            (kept, other) | (other, kept) if other.possible == 0 || kept.covers(other) => kept,
            _ => Word::new(self.pure(Pure::Or, a.value, b.value), a.possible | b.possible),
        }
    }

    fn word_without(&mut self, a: Word, b: Word) -> Word {
        if a.possible & b.possible == 0 {
            return a;
        } else if b.covers(a) {
            return Word::EMPTY;
        }
        let taken = match b.both_of {
            Some([own, rest] | [rest, own]) if own == a.value => rest,
            _ => b.value,
        };
        let others = self.pure(Pure::Xor, taken, -1);
        self.word_and(a, Word::new(others, -1))
    }

    fn word_by_word(&mut self, a: &Bits, b: &Bits, mut work: impl FnMut(&mut Self, Word, Word) -> Word) -> Bits {
        Bits(a.0.iter().zip(&b.0).map(|(a, b)| work(self, *a, *b)).collect())
    }

    pub fn both(&mut self, a: &Bits, b: &Bits) -> Bits {
        self.word_by_word(a, b, Self::word_and)
    }

    pub fn union(&mut self, a: &Bits, b: &Bits) -> Bits {
        self.word_by_word(a, b, Self::word_or)
    }

    pub fn without(&mut self, a: &Bits, b: &Bits) -> Bits {
        self.word_by_word(a, b, Self::word_without)
    }

    pub fn choose_between(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => self.compute(Op::Select, &[condition, then, otherwise]),
        }
    }

    pub fn either_bits(&mut self, condition: Operand, then: &Bits, otherwise: &Bits) -> Bits {
        match condition.constant() {
            Some(0) => otherwise.clone(),
            Some(_) => then.clone(),
            None => self.word_by_word(then, otherwise, |b, then, otherwise| {
                let word = Word::new(
                    b.choose_between(condition, then.value, otherwise.value),
                    then.possible | otherwise.possible,
                );
                Word { both_of: (otherwise == Word::EMPTY).then_some([then.value, word.value]), ..word }
            }),
        }
    }

    /// Not 0 if it has any lane.
    pub fn any_lane(&mut self, bits: &Bits) -> Operand {
        bits.0.iter().fold(Word::EMPTY, |all, word| self.word_or(all, *word)).value
    }

    pub fn lane_count(&mut self, bits: &Bits) -> Operand {
        let mut total = constant(0);
        for word in bits.0.iter().filter(|word| word.possible != 0) {
            let ones = self.pure(Pure::Ones, word.value, 0);
            total = if total == constant(0) { ones } else { self.add(total, ones) };
        }
        total
    }

    /// The sum of its lanes' weights, which must not overflow.
    pub fn weigh(&mut self, bits: &Bits, weight: impl Fn(usize) -> Value) -> Operand {
        let least = bits.lanes().map(&weight).min().unwrap_or(0);
        let digits = bits.lanes().fold(0, |digits, lane| digits | (weight(lane) - least));
        let mut terms: Vec<(Bits, Value)> = Vec::new();
        if least != 0 {
            terms.push((bits.those(|_| true), least));
        }
        for digit in (0..Value::BITS - 1).map(|place| 1 << place).filter(|digit| digits & digit != 0) {
            let lanes = bits.those(|lane| (weight(lane) - least) & digit != 0);
            match terms.iter_mut().find(|(same, _)| *same == lanes) {
                Some((_, factor)) => *factor += digit,
                None => terms.push((lanes, digit)),
            }
        }
        let mut total = constant(0);
        for (lanes, factor) in terms {
            let lanes = self.both(bits, &lanes);
            let count = self.lane_count(&lanes);
            let term = self.pure(Pure::Multiply, count, factor);
            total = self.add(total, term);
        }
        total
    }

    /// The word with this index, once all bits have moved up by `distance`. Only the `wanted` bits are of use.
    fn shifted_word(&mut self, bits: &Bits, index: usize, distance: isize, wanted: Value) -> Word {
        let lowest = (index * WORD) as isize - distance;
        let (source, within) = (lowest.div_euclid(WORD as isize), lowest.rem_euclid(WORD as isize) as Value);
        let mut word = Word::EMPTY;
        for (source, shift, amount) in [(source, Pure::ShiftRight, within), (source + 1, Pure::ShiftLeft, 64 - within)]
        {
            let Some(source) = bits.0.get(source as usize).filter(|_| amount < 64) else { continue };
            let possible = shift.apply(source.possible, amount);
            if possible & wanted != 0 {
                let moved = if amount == 0 { source.value } else { self.pure(shift, source.value, amount) };
                word = self.word_or(word, Word::new(moved, possible));
            }
        }
        word
    }

    /// Those of `among` that take a bit that is set.
    pub fn moved(&mut self, bits: &Bits, moves: &Moves, among: &Bits) -> Bits {
        let mut result = among.none();
        for (index, allowed) in among.0.iter().enumerate() {
            for (distance, takers) in &moves.0 {
                let takers = takers.0[index].possible;
                let mut word = self.shifted_word(bits, index, *distance, takers & allowed.possible);
                if word.possible & allowed.possible & !takers != 0 {
                    word = self.word_and(word, Word::known(takers));
                }
                result.0[index] = self.word_or(result.0[index], word);
            }
        }
        self.both(&result, among)
    }

    /// The set of just this lane, which is one of `among`.
    pub fn only_lane(&mut self, lane: Operand, among: &Bits) -> Bits {
        let (bit, index) = (self.pure(Pure::ShiftLeft, 1, lane), self.pure(Pure::ShiftRight, lane, 6));
        let mut words = SmallVec::new();
        for (own, word) in (0..).zip(&among.0) {
            let is_here = if among.0.len() == 1 { constant(1) } else { self.pure(Pure::Test(Test::Equal), index, own) };
            words.push(Word::new(self.choose_between(is_here, bit, constant(0)), word.possible));
        }
        Bits(words)
    }

    /// Variables that start as these words, and may come to hold any of `possible`.
    pub fn bits_variable(&mut self, start: &Bits, possible: &Bits) -> Bits {
        self.word_by_word(start, possible, |b, start, possible| Word {
            value: b.variable(start.value).into(),
            possible: possible.possible,
            both_of: None,
        })
    }

    pub fn assign_bits(&mut self, variable: &Bits, value: &Bits) {
        for (variable, value) in variable.0.iter().zip(&value.0) {
            if let Operand::Register(variable) = variable.value {
                self.assign(variable, value.value);
            }
        }
    }

    /// Runs `body` for each lane, from the lowest.
    pub fn each_lane(&mut self, bits: &Bits, body: impl FnOnce(&mut Self, Operand)) {
        let left = Vec::from_iter(bits.0.iter().map(|word| self.variable(word.value)));
        let (first, [again, is_used_up, done]) = (self.variable(0), [(); 3].map(|()| self.new_block()));
        self.fall_into(again);
        self.require(Test::NotEqual, left[0], 0, if left.len() == 1 { done } else { is_used_up });
        let (within, below) = (self.pure(Pure::TrailingZeros, left[0], 0), self.subtract(left[0], 1));
        let within = self.pure(Pure::And, within, WORD as Value - 1);
        let (lane, rest) = (self.add(within, first), self.pure(Pure::And, left[0], below));
        self.assign(left[0], rest);
        body(self, lane);
        self.jump(again);

        self.resume_at(is_used_up);
        self.require(Test::Less, first, ((left.len() - 1) * WORD) as Value, done);
        self.increase(first, WORD as Value);
        for pair in left.windows(2) {
            self.assign(pair[0], pair[1]);
        }
        self.jump(again);
        self.resume_at(done);
    }
}
