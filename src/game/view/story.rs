//! A part of a seat's record, in words.

use super::View;
use crate::lang::ir::Value;
use crate::vm::runtime::{Pile, Shown};

const MOST_CARDS: usize = 60;

/// Cards that have gone the same way, one after the other.
struct Moved {
    cards: Vec<Value>,
    from: Option<Pile>,
    to: Option<Pile>,
}

impl View<'_> {
    /// A sentence for the cards that were seen to move, except those that the lines among these entries name.
    pub fn moves(&mut self, shown: &[Shown]) -> Vec<String> {
        let lines = Vec::from_iter(shown.iter().filter_map(Shown::line).map(|(_, text)| text));
        let is_named = |name: &str| {
            let stands_alone = |line: &str, at: usize| {
                !line[..at].ends_with(char::is_alphanumeric)
                    && !line[at + name.len()..].starts_with(char::is_alphanumeric)
            };
            // A card that is called by a number could be taken for any count or seat.
            name.parse::<Value>().is_err()
                && lines.iter().any(|line| line.match_indices(name).any(|(at, _)| stands_alone(line, at)))
        };
        let (mut moves, mut sentences) = (Vec::<Moved>::new(), Vec::new());
        for entry in shown {
            match (entry, moves.last_mut()) {
                (Shown::Move { card, .. }, _) if is_named(self.card_name(*card)) => {}
                (Shown::Move { card, from, to }, Some(last)) if (last.from, last.to) == (*from, *to) => {
                    last.cards.push(*card)
                }
                (Shown::Move { card, from, to }, _) => moves.push(Moved { cards: vec![*card], from: *from, to: *to }),
                (Shown::Refill { pile, cards }, _) if !cards.is_empty() => {
                    sentences.extend(moves.drain(..).map(|moved| self.word_move(&moved)));
                    sentences.push(format!("Now in {}: {}", self.pile_name(*pile), self.card_names(cards)));
                }
                _ => {}
            }
        }
        sentences.extend(moves.iter().map(|moved| self.word_move(moved)));
        sentences
    }

    fn word_move(&mut self, Moved { cards, from, to }: &Moved) -> String {
        let way = match [from, to].map(|pile| pile.map(|pile| self.pile_name(pile))) {
            [Some(from), Some(to)] => format!("From {from} to {to}"),
            [Some(from), None] => format!("Out of {from}"),
            [None, to] => format!("Into {}", to.unwrap_or_default()),
        };
        format!("{way}: {}", self.card_names(cards))
    }

    fn card_names(&self, cards: &[Value]) -> String {
        let names = Vec::from_iter(cards.iter().take(MOST_CARDS).map(|card| self.card_name(*card))).join(" ");
        if cards.len() > MOST_CARDS { format!("{names} and {} more", cards.len() - MOST_CARDS) } else { names }
    }
}
