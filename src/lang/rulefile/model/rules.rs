//! Rules and endings, the events that they answer, and the tiles, camps and roles that own them.

use super::{Formula, Param, Text, Variable, editable, table, with_short_form};
use crate::lang::rulefile::{At, Data, Named};

table! {
    /// What happens on an event.
    #[schemars(transform = editable)]
    Rule {
        /// The event, or a list of events.
        on: Option<At<Data>>,
        /// For a card's rule: the pile in which the card must lie, such as `player.hand`.
        r#in: Text,
        /// Runs the rule once for each of a list, as in `p in living`.
        r#for: Text,
        /// The rule applies only if this holds.
        when: Formula,
        /// Draws one of a list at random, as in `p in living`. With nothing to draw, the rule doesn't apply.
        pick: Text,
        /// A template for the story that `--trace` tells.
        say: Text,
        /// A template for a warning on standard error.
        warn: Text,
        /// A template for a line of the game's output.
        print: Text,
        /// What the rule does.
        r#do: Text,
        /// Moves the rule in front of another, or of a group such as `roles`.
        before: Text,
        /// Moves the rule behind another, or behind a group.
        after: Text,
        /// This choice may read secret state.
        sees_all: bool,
        /// Who is told its story in `play`: a player or a list of them.
        seen_by: Text,
        /// A template for a question, which makes this rule a decision by itself.
        ask: Text,
        /// In such a decision, the text of the option to do nothing.
        pass: Text,
        /// In a decision, when the rule is offered: a condition in place of `when`, or a list in place of `pick` too.
        allowed: Formula,
        /// In a decision, a template for how the rule is offered.
        label: Text,
        /// In a decision, nobody is asked if this is the first rule that applies.
        forced: bool,
    }
}

table! {
    /// A way for the game to end.
    #[schemars(transform = editable)]
    Ending {
        /// When it comes and who wins, in a sentence for those who play.
        about: Text,
        /// Tests the ending only after this event, or each in a list. The default is after every beat.
        on: Option<At<Data>>,
        /// The game ends when this has a value that it has had before, as in `p in players: p.square`.
        repeated: Text,
        /// How often `repeated` must have had the same value. The default is 2.
        times: Formula,
        /// The game ends if this holds.
        when: Formula,
        /// A player or a list of players. With none, the game is a draw.
        winners: Text,
        /// Everyone has lost, so it is no draw.
        lost: bool,
        /// The text of `{result}`. The default is the camp's code, or else the ending's name.
        result: Text,
        /// A template: the game ends as an error with this message.
        error: Text,
        /// A template for the story that `--trace` tells.
        say: Text,
        /// Moves the ending in front of another, or of a group such as `roles`.
        before: Text,
        /// Moves the ending behind another, or behind a group.
        after: Text,
    }
}

table! {
    /// A named expression: just the expression, or a table.
    #[schemars(transform = editable, transform = with_short_form)]
    Function {
        /// The values that it takes, as in `player, limit: int`.
        of: Text,
        /// The expression.
        is: Formula,
    }
}

table! {
    /// An event of your own: just the values that it takes, or a table.
    #[schemars(transform = editable, transform = with_short_form)]
    Event {
        /// The values that it takes, as in `player, to: player, amount: int`.
        takes: Text,
        /// Only the first rule that applies is followed.
        choose: bool,
        /// With `choose`, a template for a question: the event is then a decision among its rules.
        ask: Text,
        /// In a decision, the text of the option to do nothing.
        pass: Text,
    }
}

table! {
    /// A part of a round. It is also an event.
    #[schemars(transform = editable)]
    Phase {
        /// Who acts, in order, as in `player in living`. Without it the phase is one beat.
        r#for: Text,
        /// Tested before each beat of the phase.
        when: Formula,
        /// The player who starts. The others follow round the table.
        first: Text,
        /// The phase goes round and round until this holds. It is tested before each beat.
        until: Formula,
        /// Played once, after `setup`, and not in each round.
        once: bool,
        /// Only the first rule that applies is followed.
        choose: bool,
        /// With `choose`, a template for a question: each beat is then a decision among the phase's rules.
        ask: Text,
        /// In a decision, the text of the option to do nothing.
        pass: Text,
        /// Its beats are turns: counted, missed and repeated. That is the default for `turn`, and for a game's only phase that needs it.
        turns: Option<bool>,
        /// Moves the phase in front of another.
        before: Text,
        /// Moves the phase behind another.
        after: Text,
    }
}

table! {
    /// A kind of square.
    #[schemars(transform = editable)]
    Tile {
        /// How a layout or an input names this tile. In a list, the first is the usual one.
        code: Option<At<Data>>,
        /// The tile's name, for people.
        title: Text,
        /// The squares that have this tile.
        at: Formula,
        /// Parameters, as in `[params]`.
        params: Named<Param>,
        /// State of squares, with its starting value on this tile.
        state: Named<Variable>,
        /// Rules for squares with this tile.
        rules: Named<Rule>,
    }
}

table! {
    /// A side that players are on.
    #[schemars(transform = editable)]
    Camp {
        /// How an input names this camp. In a list, the first is the usual one.
        code: Option<At<Data>>,
        /// The camp's name, for people.
        title: Text,
        /// How many players are dealt into it. One camp may leave this out, and takes the rest.
        seats: Formula,
        /// Parameters, as in `[params]`.
        params: Named<Param>,
        /// State of players, with its starting value in this camp.
        state: Named<Variable>,
        /// Timers of players, with their starting value in this camp.
        timers: Named<At<Data>>,
        /// Rules for players in this camp.
        rules: Named<Rule>,
        /// Ways for this camp to win.
        endings: Named<Ending>,
    }
}

table! {
    /// A part that a player plays.
    #[schemars(transform = editable)]
    Role {
        /// How an input names this role. In a list, the first is the usual one.
        code: Option<At<Data>>,
        /// The role's name, for people.
        title: Text,
        /// What it does, in a sentence or two for whoever is dealt it.
        about: Text,
        /// The camp that it belongs to.
        camp: Text,
        /// How many players are dealt this role. Roles without it fill the remaining seats at random.
        seats: Formula,
        /// Parameters, as in `[params]`.
        params: Named<Param>,
        /// State of players, with its starting value for this role.
        state: Named<Variable>,
        /// Timers of players, with their starting value for this role.
        timers: Named<At<Data>>,
        /// Rules for players with this role.
        rules: Named<Rule>,
        /// Ways for a player with this role to win.
        endings: Named<Ending>,
    }
}
