//! A game at one moment: what is on each cell, and each player's state.

use std::collections::HashMap;

use serde::Serialize;

use crate::lang::ir::Value;

pub type Fields = Vec<Field>;

/// A piece of state.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Field {
    pub name: String,
    pub text: String,
    /// Of a pile: its cards from the top or, if it is large, each sort with how many there are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cards: Vec<(String, usize)>,
}

impl std::fmt::Display for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.name, self.text)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// By cell.
    pub marks: Vec<Mark>,
    /// A token keeps its index through a game, so that it can be seen to move.
    pub tokens: Vec<Token>,
    /// From seat 1.
    pub players: Vec<Standing>,
    pub players_left_out: usize,
    pub game: Fields,
}

/// What a square itself shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    /// Among the layout's tiles.
    pub tile: Option<usize>,
    /// Such as X, or a number of seeds.
    pub text: String,
    /// The seat whose colour the text has or, without a text, the square.
    pub owner: Option<Value>,
    pub fields: Fields,
}

/// A player's piece.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Token {
    pub owner: Option<Value>,
    /// Such as "king", where there are several kinds.
    pub kind: Option<String>,
    /// `None` if it is off the board.
    pub square: Option<Value>,
    /// Its owner is eliminated.
    pub is_out: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Standing {
    pub name: String,
    pub is_out: bool,
    pub has_won: bool,
    pub fields: Fields,
}

impl Snapshot {
    /// Like pieces change places in the state. This gives those that have not moved the indexes that they had.
    pub fn follow(&mut self, before: &Self) {
        if self.tokens.len() != before.tokens.len() || self.tokens == before.tokens {
            return;
        }
        let mut unmatched = HashMap::<&Token, usize>::new();
        self.tokens.iter().for_each(|token| *unmatched.entry(token).or_default() += 1);
        let mut take =
            |token: &Token| unmatched.get_mut(token).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let stayed = Vec::from_iter(before.tokens.iter().map(|token| take(token).then_some(token)));
        let mut moved = self.tokens.iter().filter(|token| take(token));
        self.tokens = stayed.into_iter().filter_map(|token| token.or_else(|| moved.next())).cloned().collect();
    }
}

impl Token {
    /// "2", or "K2" for a king.
    pub fn label(&self) -> String {
        let initial = self.kind.iter().flat_map(|kind| kind.chars().take(1)).flat_map(char::to_uppercase);
        initial.collect::<String>() + &self.owner.map(|seat| seat.to_string()).unwrap_or_default()
    }
}
