//! One deal of Hearts at random. A card is 16 times its suit, plus its rank, and the suits are as in the rule file.

use super::{Die, Outcome};

const TWO_OF_CLUBS: u8 = 0;
const QUEEN_OF_SPADES: u8 = 2 * 16 + 10;
const HEARTS: u8 = 3;

#[derive(Clone, Copy, Default)]
struct Hand {
    cards: [u8; 13],
    count: usize,
}

impl Hand {
    fn add(&mut self, card: u8) {
        (self.cards[self.count], self.count) = (card, self.count + 1);
    }

    /// One of the cards that pass the test, if there is any.
    fn take(&mut self, die: &mut Die, test: impl Fn(u8) -> bool) -> Option<u8> {
        let (mut places, mut count) = ([0; 13], 0);
        for place in (0..self.count).filter(|place| test(self.cards[*place])) {
            (places[count], count) = (place, count + 1);
        }
        if count == 0 {
            return None;
        }
        self.count -= 1;
        self.cards.swap(places[die.below(count as u64)], self.count);
        Some(self.cards[self.count])
    }
}

fn points(card: u8) -> u8 {
    if card == QUEEN_OF_SPADES { 13 } else { u8::from(card / 16 == HEARTS) }
}

pub fn deal(die: &mut Die) -> Outcome {
    let (mut pack, mut hands): ([u8; 52], _) =
        (std::array::from_fn(|index| (index / 13 * 16 + index % 13) as u8), [Hand::default(); 4]);
    for left in (1..=52).rev() {
        pack.swap(die.below(left as u64), left - 1);
        hands[left % 4].add(pack[left - 1]);
    }
    let gifts = hands.each_mut().map(|hand| [(); 3].map(|()| hand.take(die, |_| true)));
    for (giver, gift) in gifts.into_iter().enumerate() {
        gift.into_iter().flatten().for_each(|card| hands[(giver + 1) % 4].add(card));
    }
    let mut leader = hands.iter().position(|hand| hand.cards.contains(&TWO_OF_CLUBS)).unwrap_or(0);
    let (mut scores, mut are_hearts_broken) = ([0; 4], false);
    for is_first in (0..13).map(|trick| trick == 0) {
        let (mut best, mut worth) = (None::<u8>, 0);
        for seat in (leader..leader + 4).map(|seat| seat % 4) {
            let hand = &mut hands[seat];
            let fitting = match best {
                None if is_first => hand.take(die, |card| card == TWO_OF_CLUBS),
                None => hand.take(die, |card| are_hearts_broken || card / 16 != HEARTS),
                Some(best) => hand
                    .take(die, |card| card / 16 == best / 16)
                    .or_else(|| hand.take(die, |card| !is_first || points(card) == 0)),
            };
            let card = fitting.or_else(|| hand.take(die, |_| true)).unwrap_or(0);
            if best.is_none_or(|best| card / 16 == best / 16 && card > best) {
                (best, leader) = (Some(card), seat);
            }
            worth += points(card);
            are_hearts_broken |= card / 16 == HEARTS;
        }
        scores[leader] += worth;
    }
    if scores.contains(&26) {
        scores = scores.map(|score| 26 - score);
    }
    (scores.iter().all(|score| scores[0] <= *score), 52)
}
