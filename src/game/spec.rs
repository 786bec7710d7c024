//! An agent as `--agent` names it.

use std::str::FromStr;

use crate::limits;

const USUAL_PLAYOUTS: u32 = 1_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// As it was written. Reports go by this.
    pub text: String,
    pub way: Way,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Way {
    Usual,
    Random,
    /// Perfect play, by solving the game.
    Best,
    /// With its own settings, each `NAME=VALUE`.
    Strategy(String, Vec<String>),
    /// With the playouts for each choice.
    Search(u32),
    /// With its shell command.
    Program(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SpecError {
    Empty,
    Playouts,
    NoCommand,
    TakesNothing(String),
}

impl std::fmt::Display for SpecError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Empty => write!(f, "name `usual`, `random`, `search`, `best`, `program:COMMAND` or a strategy"),
            Self::Playouts => write!(f, "a search takes 1 to {} playouts, as in `search:500`", limits::SEARCH_PLAYOUTS),
            Self::NoCommand => write!(f, "give the command that starts it, as in `program:./bot`"),
            Self::TakesNothing(name) => write!(f, "`{name}` takes nothing after a `:`"),
        }
    }
}

impl std::error::Error for SpecError {}

impl FromStr for Spec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let text = text.trim();
        let (name, rest) = text.split_once(':').map_or((text, None), |(name, rest)| (name.trim(), Some(rest.trim())));
        let way = match (name, rest) {
            ("", _) => return Err(SpecError::Empty),
            ("usual", None) => Way::Usual,
            ("random", None) => Way::Random,
            ("best", None) => Way::Best,
            ("usual" | "random" | "best", Some(_)) => return Err(SpecError::TakesNothing(name.to_owned())),
            ("search", None) => Way::Search(USUAL_PLAYOUTS),
            ("search", Some(count)) => {
                let count = count.parse().ok().filter(|count| (1..=limits::SEARCH_PLAYOUTS).contains(count));
                Way::Search(count.ok_or(SpecError::Playouts)?)
            }
            ("program", None | Some("")) => return Err(SpecError::NoCommand),
            ("program", Some(command)) => Way::Program(command.to_owned()),
            (_, settings) => Way::Strategy(
                name.to_owned(),
                settings.into_iter().flat_map(split_at_commas).map(str::to_owned).collect(),
            ),
        };
        Ok(Self { text: text.to_owned(), way })
    }
}

impl Spec {
    pub fn usual() -> Self {
        Self { text: "usual".to_owned(), way: Way::Usual }
    }

    pub fn search() -> Self {
        Self { text: "search".to_owned(), way: Way::Search(USUAL_PLAYOUTS) }
    }
}

/// Splits at the commas that are outside brackets and quotes, so that a value can be a list.
pub fn split_at_commas(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote) = (0, None);
    list.split(move |c| {
        match (quote, c) {
            (Some(open), _) => quote = Some(open).filter(|open| *open != c),
            (None, '"' | '\'') => quote = Some(c),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && quote.is_none()
    })
}
