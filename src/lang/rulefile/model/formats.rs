//! `[input]` and `[output]`.

use super::{Formula, Layout, Text, editable, table, with_short_form};
use crate::lang::rulefile::{At, Named};

table! {
    /// The format of the input.
    #[schemars(transform = editable)]
    Input {
        /// Whether line breaks carry meaning. The default is `lines`.
        layout: Layout,
        /// The game cannot be played without an input.
        required: bool,
        /// The fields that come first, in order.
        fields: Named<Field>,
        /// Several games in one file, after those fields.
        games: Option<At<Games>>,
    }
}

table! {
    /// Several games in one file.
    #[schemars(transform = editable)]
    Games {
        /// How many there are.
        count: Formula,
        /// What stands in place of a game after the last one, with `{}` for any word, or `end of file`.
        until: Text,
        /// Tighter bounds for `--strict`.
        strict: Bounds,
        /// The bounds that `generate` keeps to.
        usual: Bounds,
        /// The fields of each game, in order.
        fields: Named<Field>,
    }
}

table! {
    /// A value, a record or a list in the input. Rules read it by its name.
    #[schemars(transform = editable)]
    Field {
        /// What the field is, for messages.
        about: Text,
        /// The type of a value; also `word` and `line`. The default is that of `into` or of the parameter, or else `int`.
        r#type: Text,
        /// Makes it a record of these fields.
        fields: Named<Field>,
        /// How it looks, as in `Team {team} needs: {goal}`: this field and those after it, a record's fields, or `{value}`.
        line: Text,
        /// The text that stands for a player, a square or a member of an enumeration, as in `value.name`.
        called: Text,
        /// The lowest value.
        min: Formula,
        /// The highest value.
        max: Formula,
        /// A list of the values allowed.
        among: Formula,
        /// Where the value goes: state, `dice.NAME`, `choices.NAME`, or `choices` for them all.
        into: Text,
        /// Makes it a list of this length.
        count: Formula,
        /// Makes it a list with one item for each of another, as in `player in players`.
        r#for: Text,
        /// Makes it a list that ends with this text, or at the `end of word`, `end of line`, `end of paragraph` or `end of file`.
        until: Text,
        /// The fewest items of a list with `until`.
        min_count: Formula,
        /// The most items of a list with `until`.
        max_count: Formula,
        /// The field is there only if this holds.
        when: Formula,
        /// Fixed text that stands before the field.
        prefix: Text,
        /// The field is absent when its prefix is, or the text before it in its `line`.
        optional: bool,
        /// A condition on each item, which is called `value`.
        require: Text,
        /// A template that explains a broken `require`.
        message: Text,
        /// What no two items may share: `value`, a field of the record, a pool such as `[a, b]`, or a pair such as `{a} {b}`.
        distinct: Text,
        /// A condition on the whole list.
        whole: Option<Whole>,
        /// The items of a list, or the fields of a record, have no spaces between them.
        joined: bool,
        /// How many items stand on a line. By default values share one line, and each record has its own.
        per_line: Formula,
        /// Whether the field continues the line before it. The default is true only inside a record.
        same_line: Option<bool>,
        /// Tighter bounds and a further condition for `--strict`.
        strict: Strict,
        /// The bounds that `generate` keeps to.
        usual: Bounds,
        /// Moves the field in front of another.
        before: Text,
        /// Moves the field behind another, or behind the `games`.
        after: Text,
    }
}

table! {
    /// Bounds on a value, and on the length of a list.
    Bounds {
        /// The lowest value.
        min: Formula,
        /// The highest value.
        max: Formula,
        /// A list of the values.
        among: Formula,
        /// The fewest items.
        min_count: Formula,
        /// The most items.
        max_count: Formula,
    }
}

table! {
    /// What only `--strict` demands of a field. `generate` keeps to it too.
    Strict {
        /// The lowest value.
        min: Formula,
        /// The highest value.
        max: Formula,
        /// A list of the values.
        among: Formula,
        /// The fewest items.
        min_count: Formula,
        /// The most items.
        max_count: Formula,
        /// A condition on each item, which is called `value`.
        require: Text,
        /// A template that explains a broken `require`.
        message: Text,
    }
}

impl Strict {
    pub fn bounds(&self) -> Bounds {
        let Self { min, max, among, min_count, max_count, .. } = self.clone();
        Bounds { min, max, among, min_count, max_count }
    }
}

impl From<Bounds> for Strict {
    fn from(Bounds { min, max, among, min_count, max_count }: Bounds) -> Self {
        Self { min, max, among, min_count, max_count, require: None, message: None }
    }
}

table! {
    /// A condition that is tested when the whole field has been read.
    Whole {
        /// The condition.
        require: Text,
        /// A template that explains a broken `require`.
        message: Text,
    }
}

table! {
    /// The format of the output.
    #[schemars(transform = editable)]
    Output {
        /// What is printed when a game is over, in order.
        lines: Named<Line>,
        /// A line to print between two games.
        between_games: Option<String>,
    }
}

table! {
    /// A line of output: just its template, or a table.
    #[schemars(transform = editable, transform = with_short_form)]
    Line {
        /// Prints a line for each of a list, as in `player in players`.
        r#for: Text,
        /// The line is printed only if this holds.
        when: Formula,
        /// The template.
        text: Text,
        /// Templates, of which the first that applies is printed.
        cases: Vec<At<Case>>,
        /// Moves the line in front of another.
        before: Text,
        /// Moves the line behind another.
        after: Text,
    }
}

table! {
    /// One form of a line.
    Case {
        /// This form is used if this holds.
        when: Formula,
        /// The template.
        text: Text,
    }
}
