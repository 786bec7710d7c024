//! `[tests]`.

use super::{Formula, Text, editable, table};
use crate::lang::rulefile::{At, Data, Named};

table! {
    /// A set-up, and what must come of it.
    #[schemars(transform = editable)]
    Scenario {
        /// An input to play.
        input: Text,
        /// Reads the input as `--strict` does.
        strict: bool,
        /// Other values for parameters.
        params: Named<At<Data>>,
        /// The players' roles, or camps, in seat order. This sets the number of players too.
        roles: Vec<At<String>>,
        /// The seed of whatever chance is not scripted.
        seed: u64,
        /// For each die, the rolls that it gives.
        dice: Named<At<Data>>,
        /// The outcomes of `pick`, `random` and `chance`, round and round: 1 is the first, and a large number the last.
        picks: Vec<u64>,
        /// For each choice or decision, its answers in order. After the last, the agents answer.
        choices: Named<At<Data>>,
        /// Who sits in the seats, in order: `usual`, `random` or a strategy.
        agents: Vec<At<String>>,
        /// Statements to do after `setup`.
        given: Text,
        /// Statements to do in place of playing rounds. Endings are tested after them.
        play: Text,
        /// Stops after this many rounds.
        rounds: Option<u32>,
        /// The whole output.
        output: Text,
        /// A part of the error message.
        error: Text,
        /// A part of a warning.
        warning: Text,
        /// A condition, or a list of them, that must hold afterwards.
        expect: Formula,
        /// The ending that must be reached, or `none`.
        ending: Text,
        /// Rules that must fire.
        fired: Vec<At<String>>,
        /// Rules that must not fire.
        not_fired: Vec<At<String>>,
        /// Parts of the story, in order.
        says: Vec<At<String>>,
    }
}
