//! The order of a set's items: which comes first, and which has a given index.

use std::rc::Rc;

use super::bits::{Bits, WORD, Word};
use crate::lang::ir::Value;
use crate::vm::flat::{Operand, Pure, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;

#[derive(Clone, PartialEq)]
pub enum Order {
    Rising,
    /// Falling unless this is 0.
    MaybeFalling(Operand),
    /// The lanes, from the first.
    Ranked(Rc<[usize]>),
    /// As in this list of cards, each of which is one less than its lane.
    AsIn(Operand),
    Unknown,
}

impl Builder<'_, '_> {
    /// The lanes up to the first hit, and that one. Without a hit, all. It may have lanes that are no members.
    pub(super) fn through_first(&mut self, order: &Order, hits: &Bits) -> Option<Bits> {
        let is_falling = match order {
            Order::Rising => constant(0),
            Order::MaybeFalling(is_falling) => *is_falling,
            _ => return None,
        };
        let (rising, falling) = (self.through_first_from(hits, false), self.through_first_from(hits, true));
        Some(self.either_bits(is_falling, &falling, &rising))
    }

    fn through_first_from(&mut self, hits: &Bits, is_from_the_top: bool) -> Bits {
        let (mut through, mut earlier) = (hits.clone(), Word::EMPTY);
        for step in 0..hits.0.len() {
            let index = if is_from_the_top { hits.0.len() - 1 - step } else { step };
            let word = hits.0[index].value;
            let own = if is_from_the_top {
                let some = self.pure(Pure::Or, word, 1);
                let above = self.pure(Pure::LeadingZeros, some, 0);
                let highest = self.pure(Pure::Xor, above, WORD as Value - 1);
                self.pure(Pure::ShiftLeft, -1, highest)
            } else {
                let below = self.subtract(word, 1);
                self.pure(Pure::Xor, word, below)
            };
            through.0[index] = Word::new(self.choose_between(earlier.value, constant(0), own), -1);
            earlier = self.word_or(earlier, hits.0[index]);
        }
        through
    }

    /// How many members of a pile come up to the first hit, with that one.
    pub(super) fn count_through_first(&mut self, pile: Operand, members: &Bits, hits: &Bits) -> Operand {
        let (all, any) = (self.lane_count(members), self.any_lane(hits));
        let count = self.variable(all);
        self.when(Test::NotEqual, any, 0, |b| {
            let cards = b.items_of(pile);
            b.assign(count, 0);
            b.each_item(cards, |b, card, pass| {
                let (is_member, is_hit) = (b.has_card(members, card), b.has_card(hits, card));
                b.increase(count, is_member);
                b.require(Test::Equal, is_hit, 0, pass.done);
            });
        });
        count.into()
    }

    fn has_card(&mut self, cards: &Bits, card: Operand) -> Operand {
        let without_none = self.pure(Pure::ShiftRight, cards.0[0].value, 1);
        let moved = self.pure(Pure::ShiftRight, without_none, card);
        self.pure(Pure::And, moved, 1)
    }

    /// A lane has an item for each of the `sets` that it is in. Gives the lane of the item with this index, which must
    /// be below their `count`, and the item's index among those of that lane.
    pub(super) fn lane_at(
        &mut self,
        order: &Order,
        sets: &[Bits],
        index: Operand,
        count: Operand,
    ) -> Option<(Operand, Operand)> {
        let lane = match (order, sets) {
            (Order::Rising, [only]) => self.nth_lane(only, index),
            (Order::MaybeFalling(is_falling), [only]) => {
                let last = self.subtract(count, 1);
                let from_the_top = self.subtract(last, index);
                let index = self.choose_between(*is_falling, from_the_top, index);
                self.nth_lane(only, index)
            }
            (Order::AsIn(pile), [only]) => self.nth_in_pile(*pile, only, index),
            (Order::Rising, [first, ..]) => {
                let is_possible =
                    |lane: &usize| sets.iter().any(|set| set.0[lane / WORD].possible >> (lane % WORD) & 1 != 0);
                let last = (0..first.0.len() * WORD).rfind(is_possible)?;
                return Some(self.search(&Vec::from_iter(0..=last), sets, index));
            }
            (Order::Ranked(lanes), [_, ..]) => return Some(self.search(lanes, sets, index)),
            _ => return None,
        };
        Some((lane, constant(0)))
    }

    /// Halves the lanes again and again, and never branches.
    fn nth_lane(&mut self, bits: &Bits, mut index: Operand) -> Operand {
        let (mut word, mut lane) = (bits.0[0].value, constant(0));
        let mut pass = |b: &mut Self, word: &mut Operand, lower: Operand, upper: Operand, width: Value| {
            let ones = b.pure(Pure::Ones, lower, 0);
            let (is_beyond, rest, onward) =
                (b.pure(Pure::Test(Test::AtMost), ones, index), b.subtract(index, ones), b.add(lane, width));
            *word = b.choose_between(is_beyond, upper, *word);
            (index, lane) = (b.choose_between(is_beyond, rest, index), b.choose_between(is_beyond, onward, lane));
        };
        for next in &bits.0[1..] {
            let lower = word;
            pass(self, &mut word, lower, next.value, WORD as Value);
        }
        let possible = bits.0.iter().fold(0, |all, word| all | word.possible);
        for half in [32, 16, 8].into_iter().filter(|half| possible as u64 >> half != 0) {
            let (lower, upper) = (self.pure(Pure::And, word, (1 << half) - 1), self.pure(Pure::ShiftRight, word, half));
            pass(self, &mut word, lower, upper, half);
        }
        let (byte, index) = (self.pure(Pure::And, word, 0xff), self.pure(Pure::And, index, 7));
        let start = self.pure(Pure::ShiftLeft, byte, 3);
        let entry = self.add(start, index);
        let nth_bit =
            |entry: Value| (0..8).filter(|bit| entry >> (3 + bit) & 1 != 0).nth(entry as usize % 8).unwrap_or(0);
        let within = self.look_up((0..256 * 8).map(nth_bit), entry);
        self.add(lane, within)
    }

    /// A search for the most lanes, in this order, that have no more items than the index.
    fn search(&mut self, lanes: &[usize], sets: &[Bits], index: Operand) -> (Operand, Operand) {
        let (width, words) = (lanes.len().next_power_of_two(), sets[0].0.len());
        let firsts = Vec::from_iter((0..width).map(|count| Bits::of(words, lanes.iter().copied().take(count))));
        let (mut passed, mut items_passed) = (constant(0), constant(0));
        // The tries of one step do not wait for each other, which is worth more work where there is only one word.
        let (ways, mut left) = (if sets.len() * words == 1 { 4 } else { 2 }, width as Value);
        while left > 1 {
            let (start, stride) = (passed, (left / ways).max(1));
            for offset in (stride..left).step_by(stride as usize) {
                let more = self.add(start, offset);
                let (firsts, mut items) = (self.look_up_bits(&firsts, more), constant(0));
                for set in sets {
                    let own = self.both(set, &firsts);
                    let count = self.lane_count(&own);
                    items = self.add(items, count);
                }
                let is_beyond = self.pure(Pure::Test(Test::AtMost), items, index);
                passed = self.choose_between(is_beyond, more, passed);
                items_passed = self.choose_between(is_beyond, items, items_passed);
            }
            left = stride;
        }
        let by_rank = Vec::from_iter((0..width).map(|rank| lanes.get(rank).map_or(0, |lane| *lane as Value)));
        (self.value_of_lane(&by_rank, passed, &Bits::all(lanes.len())), self.subtract(index, items_passed))
    }

    /// It goes through the whole pile, so that chance does not decide where the loop ends.
    fn nth_in_pile(&mut self, pile: Operand, members: &Bits, index: Operand) -> Operand {
        let (cards, seen, found) = (self.items_of(pile), self.variable(0), self.variable(0));
        self.each_item(cards, |b, card, _| {
            let is_due = b.pure(Pure::Test(Test::AtMost), seen, index);
            let (latest, is_member) = (b.choose_between(is_due, card, found.into()), b.has_card(members, card));
            b.assign(found, latest);
            b.increase(seen, is_member);
        });
        self.add(found, 1)
    }
}
