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

#[derive(Debug)]
pub enum Told<'r> {
    /// With its round.
    Line(Value, &'r str),
    /// A sentence for cards that were seen to move.
    Move(String),
}

impl Told<'_> {
    pub fn into_text(self) -> String {
        match self {
            Self::Line(_, text) => text.to_owned(),
            Self::Move(sentence) => sentence,
        }
    }
}

pub(super) fn names(line: &str, card: &str) -> bool {
    let stands_alone = |(at, _)| {
        !line[..at].ends_with(char::is_alphanumeric) && !line[at + card.len()..].starts_with(char::is_alphanumeric)
    };
    // A card that is called by a number could be taken for any count or seat.
    card.parse::<Value>().is_err() && line.match_indices(card).any(stands_alone)
}

impl View<'_> {
    /// In order. The move of a card is left out if a line next to it names that card.
    pub fn story<'r>(&mut self, shown: &'r [Shown]) -> Vec<Told<'r>> {
        let (mut told, mut before) = (Vec::new(), None);
        for part in shown.split_inclusive(|entry| entry.line().is_some()) {
            let after = part.last().and_then(Shown::line);
            let lines = Vec::from_iter(before.into_iter().chain(after).map(|(_, text)| text));
            told.extend(self.moves(part, &lines).into_iter().map(Told::Move));
            told.extend(after.map(|(round, text)| Told::Line(round, text)));
            before = after;
        }
        told
    }

    fn moves(&mut self, shown: &[Shown], lines: &[&str]) -> Vec<String> {
        let (mut moves, mut sentences) = (Vec::<Moved>::new(), Vec::new());
        for entry in shown {
            match (entry, moves.last_mut()) {
                (Shown::Move { card, .. }, _) if lines.iter().any(|line| names(line, self.card_name(*card))) => {}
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
        let names =
            Vec::from_iter(cards.iter().take(MOST_CARDS).map(|card| self.card_name(*card))).join(self.between_cards());
        if cards.len() > MOST_CARDS { format!("{names} and {} more", cards.len() - MOST_CARDS) } else { names }
    }
}
