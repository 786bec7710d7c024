//! `[board]` and `[dice]`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Formula, Text, editable, table};
use crate::lang::rulefile::{At, Data, Named};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BoardShape {
    /// A line with two ends.
    #[default]
    Track,
    /// The first square follows the last.
    Ring,
    /// Named squares, joined by paths.
    Graph,
    /// Rows and columns.
    Grid,
    /// Hexes: a rhombus of rows and columns, or a hexagon with a `side`.
    Hex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PastEnd {
    /// The walk ends on the last square.
    #[default]
    Stop,
    /// The player doesn't move at all.
    Stay,
    /// The player turns round, and walks the rest backward.
    Bounce,
}

table! {
    /// The squares.
    #[schemars(transform = editable)]
    Board {
        /// How the squares are joined. The default is `track`.
        shape: Option<At<BoardShape>>,
        /// How many squares a track or ring has.
        squares: Formula,
        /// How many rows a grid has.
        rows: Formula,
        /// How many columns a grid has.
        columns: Formula,
        /// For hexes that make a hexagon: how many lie along each side.
        side: Formula,
        /// The squares that each seat walks along, such as "1-12 20" or "a1-d1 d2". One route serves all.
        routes: Option<At<Data>>,
        /// A template for what each `square` shows when the board is drawn.
        show: Text,
        /// The number of the first square: 0, or 1, which is the default.
        numbered_from: Option<At<i64>>,
        /// What a walk does that would pass the end of a track. The default is `stop`.
        past_end: Option<At<PastEnd>>,
        /// The square on which each player starts, or `nowhere`. The default is the first.
        start: Formula,
        /// Names for the squares of a track or ring: a list from the first on, or a table from numbers to names.
        names: Option<At<Data>>,
        /// The tile of every square that is given no other.
        tile: Text,
        /// The codes of the tiles, square by square.
        layout: Text,
        /// The maps of a graph board.
        maps: Named<Map>,
        /// Which map is played. The default is the first.
        map: Formula,
    }
}

table! {
    /// One map of a graph board.
    #[schemars(transform = editable)]
    Map {
        /// How the input names this map.
        code: Text,
        /// The map's name, for people.
        title: Text,
        /// A list of names, or a table from each name to its title.
        squares: Option<At<Data>>,
        /// For each kind of path, a list of routes. A route such as "A B C" joins A to B and B to C, both ways.
        paths: Named<Vec<At<String>>>,
        /// For each tile, the squares that have it, as "A B C".
        tiles: Named<At<String>>,
    }
}

table! {
    /// A die, or a deck of cards.
    #[schemars(transform = editable)]
    Die {
        /// Faces from 1 to this number.
        sides: Formula,
        /// The lowest face, with `max`.
        min: Formula,
        /// The highest face, with `min`.
        max: Formula,
        /// A list of numbers or names, or a table from each name to how many there are.
        faces: Formula,
        /// The type of the faces. By default, names form a type that is called as the die is.
        r#type: Text,
        /// A roll is the total of this many dice.
        count: Formula,
        /// Faces are drawn like cards: none comes again until all have come.
        deck: bool,
        /// A list of the rolls that it gives, in place of chance.
        script: Formula,
        /// A script starts again when it is used up.
        repeat: bool,
    }
}
