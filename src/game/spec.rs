//! An agent as `--agent` names it.

use std::str::FromStr;
use std::time::Duration;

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
    Search(SearchSpec),
    /// With its shell command.
    Program(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchSpec {
    pub thinking: Thinking,
    /// The strategy that takes the place of usual play, with its own settings.
    pub strategy: Option<(String, Vec<String>)>,
}

/// What a search has for each choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thinking {
    Playouts(u32),
    Time(Duration),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SpecError {
    Empty,
    Playouts,
    Time,
    SearchStrategy,
    NoCommand,
    TakesNothing(String),
}

impl std::fmt::Display for SpecError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Empty => write!(f, "name `usual`, `random`, `search`, `best`, `program:COMMAND` or a strategy"),
            Self::Playouts => write!(
                f,
                "a search takes 1 to {} playouts, as in `search:500`, or a time, as in `search:2s`",
                limits::SEARCH_PLAYOUTS
            ),
            Self::Time => {
                write!(f, "a search takes 1ms to {}s, as in `search:2s` or `search:500ms`", limits::SEARCH_SECONDS)
            }
            Self::SearchStrategy => {
                write!(f, "name a strategy of the game after the comma, as in `search:1000,learnt`")
            }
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
        let (name, rest) = split_at(text, ':');
        let way = match (name, rest) {
            ("", _) => return Err(SpecError::Empty),
            ("usual", None) => Way::Usual,
            ("random", None) => Way::Random,
            ("best", None) => Way::Best,
            ("usual" | "random" | "best", Some(_)) => return Err(SpecError::TakesNothing(name.to_owned())),
            ("search", rest) => Way::Search(rest.map_or(Ok(SearchSpec::USUAL), str::parse)?),
            ("program", None | Some("")) => return Err(SpecError::NoCommand),
            ("program", Some(command)) => Way::Program(command.to_owned()),
            (_, settings) => Way::Strategy(name.to_owned(), settings_of(settings)),
        };
        Ok(Self { text: text.to_owned(), way })
    }
}

impl SearchSpec {
    const USUAL: Self = Self { thinking: Thinking::Playouts(USUAL_PLAYOUTS), strategy: None };
}

/// From what follows `search:`.
impl FromStr for SearchSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let (thinking, strategy) = split_at(text, ',');
        let strategy = match strategy.map(|strategy| split_at(strategy, ':')) {
            None | Some(("usual", None)) => None,
            Some(("" | "usual" | "random" | "best" | "search" | "program", _)) => {
                return Err(SpecError::SearchStrategy);
            }
            Some((name, settings)) => Some((name.to_owned(), settings_of(settings))),
        };
        Ok(Self { thinking: thinking.parse()?, strategy })
    }
}

impl FromStr for Thinking {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let text = text.to_ascii_lowercase();
        let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let per_second = match &text[number.len()..] {
            _ if number.is_empty() => return Err(SpecError::Playouts),
            "s" => 1.0,
            "ms" => 1_000.0,
            _ => {
                return match text.parse() {
                    Ok(count @ 1..=limits::SEARCH_PLAYOUTS) => Ok(Self::Playouts(count)),
                    _ => Err(SpecError::Playouts),
                };
            }
        };
        let seconds = number.trim().parse::<f64>().map_err(|_| SpecError::Time)? / per_second;
        if !(0.001..=f64::from(limits::SEARCH_SECONDS)).contains(&seconds) {
            return Err(SpecError::Time);
        }
        Ok(Self::Time(Duration::from_secs_f64(seconds)))
    }
}

fn split_at(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(first, rest)| (first.trim(), Some(rest.trim())))
}

fn settings_of(list: Option<&str>) -> Vec<String> {
    list.into_iter().flat_map(split_at_commas).map(str::to_owned).collect()
}

impl Spec {
    /// The strategy that it plays by or searches with, and its own settings for that.
    pub fn strategy(&self) -> Option<(&str, &[String])> {
        match &self.way {
            Way::Strategy(name, settings) | Way::Search(SearchSpec { strategy: Some((name, settings)), .. }) => {
                Some((name, settings))
            }
            _ => None,
        }
    }

    pub fn usual() -> Self {
        Self { text: "usual".to_owned(), way: Way::Usual }
    }

    pub fn search() -> Self {
        Self { text: "search".to_owned(), way: Way::Search(SearchSpec::USUAL) }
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
