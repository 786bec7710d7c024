//! `[choices]`, `[strategies]` and `[position]`.

use super::{Formula, Line, Param, Text, editable, table, with_short_form};
use crate::lang::rulefile::{At, Data, Named};

table! {
    /// Something that a player decides. Calling it gives the option that was chosen.
    #[schemars(transform = editable)]
    Choice {
        /// The values that it takes, as in `player, total: int`. `player` decides, and is the default.
        takes: Text,
        /// A template for the question.
        ask: Text,
        /// The list to choose from. Without it, the answer is yes or no.
        options: Formula,
        /// The text of a further option, which gives `none`. With `several`, that of choosing no more.
        pass: Text,
        /// How many of the options are chosen, one at a time: a number, or a range such as "0..4".
        several: Formula,
        /// A template for how each `option` is shown.
        label: Text,
        /// What the player chooses, unless an agent is named.
        usual: Formula,
        /// In place of `usual`: a number for each `option`. The highest wins, and ties are drawn.
        prefer: Formula,
        /// Nobody else learns the answer, or what followed from it, until the phase ends.
        sealed: bool,
    }
}

table! {
    /// Another way to make the choices, which `--agent` can name.
    #[schemars(transform = editable)]
    Strategy {
        /// One sentence on how it plays.
        about: Text,
        /// Parameters that only this strategy reads.
        params: Named<Param>,
        /// For each choice, how it is made. The others are made as usual.
        choices: Named<Way>,
        /// For each decision, what following each of its rules is worth, or `pass`. Usual play is worth 0.
        decisions: Named<Named<At<Data>>>,
    }
}

table! {
    /// How a strategy makes a choice: just its `usual`, or a table.
    #[schemars(transform = with_short_form)]
    Way {
        /// The option that it chooses.
        usual: Formula,
        /// A number for each `option`. The highest wins, and ties are drawn.
        prefer: Formula,
    }
}

table! {
    /// How a game in play is shown to `player`.
    #[schemars(transform = editable)]
    Position {
        /// Its lines, as those of `[output]`.
        lines: Named<Line>,
        /// In fog, draws the board all the same, with only `player` on it.
        board: bool,
    }
}
