//! `[pieces]` and `[packs]`.

use schemars::{Schema, SchemaGenerator, json_schema};

use super::{Formula, Rule, Text, editable, table};
use crate::lang::rulefile::{At, Data, Named};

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
        /// A spreadsheet with a row for each card: a `.csv` or `.tsv` in this file's folder or below.
        from: Text,
        /// Further cards: a list of names, or a table from each name to its fields and its `rules`.
        #[schemars(schema_with = "cards_schema")]
        cards: Option<At<Data>>,
        /// How often the pack has each card that doesn't give its own `copies`. The default is 1.
        copies: Formula,
        #[serde(skip)]
        rules_of_cards: Named<Named<Rule>>,
    }
}

fn cards_schema(generator: &mut SchemaGenerator) -> Schema {
    let rules = json_schema!({
        "description": "What happens on an event that is about this card, or while the card lies in a pile.",
        "type": ["object", "integer", "boolean", "string", "array"],
        "additionalProperties": generator.subschema_for::<Rule>(),
    });
    let card =
        json_schema!({ "type": ["object", "integer"], "properties": { "rules": rules }, "additionalProperties": true });
    json_schema!({ "type": ["object", "array", "string"], "additionalProperties": card })
}
