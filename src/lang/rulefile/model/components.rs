//! `[pieces]` and `[packs]`.

use super::{Formula, Text, editable, table};
use crate::lang::rulefile::{At, Data};

table! {
    /// A kind of piece.
    #[schemars(transform = editable)]
    Piece {
        /// How it is shown.
        title: Text,
        /// How many each `player` has. The default is as many as `start` has squares.
        each: Formula,
        /// The squares on which those of each `player` start. Any others start off the board.
        start: Formula,
    }
}

table! {
    /// A pack of cards. Its name is the list of all its cards.
    #[schemars(transform = editable)]
    Pack {
        /// Enumerations, such as ranks and suits. There is a card for each combination of their members.
        of: Vec<At<String>>,
        /// Further cards: a list of names, or a table from each name to its fields.
        cards: Option<At<Data>>,
        /// How often the pack has each card that doesn't give its own `copies`. The default is 1.
        copies: Formula,
    }
}
