//! Every table and key of a rule file. The doc comments are the descriptions in `houserules schema`.
//!
//! Keys that are needed are optional here all the same: the type checker reports them, beside
//! all other mistakes and in better words than serde has.

mod board;
mod choices;
mod components;
mod formats;
mod measures;
mod rules;
mod scenario;

pub use board::{Board, BoardShape, Die, Map, PastEnd};
pub use choices::{Choice, Position, Strategy};
pub use components::{Pack, Piece};
pub use formats::{Bounds, Field, Games, Input, Line, Output};
pub use measures::Measure;
pub use rules::{Camp, Ending, Event, Function, Phase, Role, Rule, Tile};
pub use scenario::Scenario;

use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::json;

use super::{At, Data, Named};

pub type Text = Option<At<String>>;
/// A value, or an expression in a string.
pub type Formula = Option<At<Data>>;

/// Declares a table of the rule file: every key may be left out, and no other key is allowed.
macro_rules! table {
    ($(#[$about:meta])* $name:ident { $($(#[$key_about:meta])* $key:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        #[schemars(!default)]
        $(#[$about])*
        pub struct $name {
            $($(#[$key_about])* #[schemars(default)] pub $key: $type,)*
        }
    };
}
use table;

/// Adds the keys that merging consumes, so that editors know them.
fn editable(schema: &mut Schema) {
    if let Some(properties) = schema.get_mut("properties").and_then(|properties| properties.as_object_mut()) {
        let flag = |about| json!({ "type": "boolean", "description": about });
        properties.insert("override".into(), flag("Replaces the whole inherited table of this name."));
        properties.insert("remove".into(), flag("Takes the inherited table of this name out of the game."));
    }
}

/// Allows the main key's value in place of the table, which loading expands.
fn with_short_form(schema: &mut Schema) {
    schema.insert("type".into(), json!(["object", "integer", "boolean", "string", "array"]));
}

table! {
    /// A houserules rule file.
    RuleFile {
        /// The version of the rule language: 1, which is also what a missing one means.
        format: Option<i64>,
        /// What this file builds on: a bundled name, a path that ends in `.toml`, or a list of them.
        extends: Formula,
        /// What the game is called, and settings for the whole of it.
        game: About,
        /// The numbers and switches that a variant, `--set` or the input may change.
        params: Named<Param>,
        /// Types of your own, each a list of names, or a table from each name to its fields.
        enums: Named<At<Data>>,
        /// The squares.
        board: Option<At<Board>>,
        /// The kinds of piece that players have.
        pieces: Named<Piece>,
        /// Packs of cards.
        packs: Named<Pack>,
        /// Dice and decks.
        dice: Named<Die>,
        /// What the game remembers.
        state: State,
        /// Countdowns. Each is also an event, raised when it reaches 0.
        timers: Timers,
        /// Named expressions.
        functions: Named<Function>,
        /// Events of your own, each with the values that it takes.
        events: Named<Event>,
        /// The parts of a round, in order.
        phases: Named<Phase>,
        /// What players decide.
        choices: Named<Choice>,
        /// Other ways to decide it.
        strategies: Named<Strategy>,
        /// How `play` shows the game.
        position: Option<Position>,
        /// Kinds of square.
        tiles: Named<Tile>,
        /// The sides that players are on.
        camps: Named<Camp>,
        /// The parts that players play.
        roles: Named<Role>,
        /// Rules for everyone.
        rules: Named<Rule>,
        /// Ways for the game to end. The first that holds ends it.
        endings: Named<Ending>,
        /// Figures for `simulate` to report.
        measures: Named<Measure>,
        /// Predicts the output when the input leaves the game open.
        forecast: Option<At<Forecast>>,
        /// The format of the input.
        input: Option<Input>,
        /// The format of the output.
        output: Option<Output>,
        /// Scenarios, which `houserules test` runs.
        tests: Named<Scenario>,
    }
}

table! {
    /// What the game is called, and settings for the whole of it.
    About {
        /// The game's name, for people.
        title: Text,
        /// One sentence on the game.
        about: Text,
        /// The kind of game, such as `card games`, under which `list` shows a bundled one.
        kind: Text,
        /// Credit for the game, where it is someone else's.
        source: Text,
        /// A template for how `{player}` is shown. The default is `Player {player.seat}`.
        player_name: Text,
        /// What each round takes off every timer. The default is 1.
        tick: Formula,
        /// State that a player who is choosing may read only about themselves.
        secret: Vec<At<String>>,
        /// People and agents see no state as it stands: only the story, the position and their options.
        hidden: bool,
        /// Statements by which `search` guesses at the secrets that `player` cannot see.
        redeal: Text,
        /// What the game was worth to `player`. The default is 1 for a win, 0 for a draw and otherwise -1.
        payoff: Formula,
    }
}

table! {
    /// A parameter: just its value, or a table.
    #[schemars(transform = with_short_form)]
    Param {
        /// The value.
        value: Option<At<Data>>,
        /// The type, where the value doesn't show it.
        r#type: Text,
        /// The lowest value allowed.
        min: Option<i64>,
        /// The highest value allowed.
        max: Option<i64>,
        #[serde(rename = "\0original")]
        #[schemars(skip)]
        original: Option<At<Data>>,
    }
}

/// Where merging keeps a changed parameter's first value, which fixes its type. No file can spell it.
pub(super) const ORIGINAL_KEY: &str = "\0original";

table! {
    /// A piece of state: just its starting value, or a table.
    #[schemars(transform = with_short_form)]
    Variable {
        /// The starting value.
        value: Formula,
        /// The type, where no starting value shows it.
        r#type: Text,
        /// As if it were listed in `game.secret`.
        secret: bool,
        /// Who sees it: `nobody`, `players`, or any player or list of them. `players` also lays a shuffled order open.
        seen_by: Text,
    }
}

table! {
    /// What the game remembers.
    State {
        /// One value for the whole game, read as `game.NAME`.
        game: Named<Variable>,
        /// One value for each player, read as `player.NAME`.
        player: Named<Variable>,
        /// One value for each square, read as `square.NAME`.
        square: Named<Variable>,
        /// What one player holds about another, read as `player.NAME[other]`.
        pair: Named<Variable>,
        /// One value for each camp, read as `player.camp.NAME`.
        camp: Named<Variable>,
        /// One value for each piece, read as `piece.NAME`.
        piece: Named<Variable>,
    }
}

table! {
    /// Countdowns, each with its starting value.
    Timers {
        /// Timers of the game. Each raises `game.NAME`.
        game: Named<At<Data>>,
        /// Timers of each player. Each raises `player.NAME`.
        player: Named<At<Data>>,
    }
}

table! {
    /// Predicts the output when the input leaves the game open.
    #[schemars(transform = editable)]
    Forecast {
        /// The `once` phase after which an open game is predicted.
        after: Text,
        /// How many random games to play from there.
        playouts: Formula,
        /// The possible outputs. Of two that are equally common, the earlier is printed.
        ties: Vec<String>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Each field has its line.
    #[default]
    Lines,
    /// Line breaks carry no meaning.
    Free,
}

impl RuleFile {
    /// Those of roles, camps, tiles, cards and the game.
    pub fn all_rules(&self) -> impl Iterator<Item = (&At<String>, &Rule)> {
        let of_players = self.roles.values().map(|role| &role.rules).chain(self.camps.values().map(|camp| &camp.rules));
        let of_tiles = self.tiles.values().map(|tile| &tile.rules);
        let of_cards = self.packs.values().flat_map(|pack| pack.rules_of_cards.values());
        of_players.chain(of_tiles).chain(of_cards).chain([&self.rules]).flat_map(|rules| rules.iter())
    }

    pub fn all_endings(&self) -> impl Iterator<Item = &Ending> {
        let of_roles = self.roles.values().map(|role| &role.endings);
        let of_camps = self.camps.values().map(|camp| &camp.endings);
        of_roles.chain(of_camps).chain([&self.endings]).flat_map(|endings| endings.values())
    }
}
