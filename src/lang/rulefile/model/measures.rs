//! What `simulate` measures.

use super::{Formula, Text, editable, table, with_short_form};

table! {
    /// A figure for `simulate` to report: just its expression, or a table.
    #[schemars(transform = editable, transform = with_short_form)]
    Measure {
        /// The event after whose rules it is taken. The default is `end`.
        on: Text,
        /// Takes it once for each item, as in `player in players`.
        r#for: Text,
        /// It is taken only if this holds.
        when: Formula,
        /// A number, which gives a mean, or a condition, which gives a rate.
        is: Formula,
        /// Its values are also reported in a group for each value of this.
        by: Text,
    }
}
