//! The table of one variant's figures, whether they are estimated or exact. Every form of a report is written from it.

use serde_json::Value as Json;

use super::Square;
use super::statistics::{Figure, Paired};

pub trait Table {
    /// The sections that it has.
    fn sections(&self) -> Vec<Section>;

    /// Those in which variants are compared, in the order in which differences are named.
    fn compared(&self) -> &'static [Section];

    fn rows(&self, section: Section) -> Vec<Row>;

    /// What the rows of `Section::Squares` are made of. A board may have a million, so they come one by one.
    fn landings_by_square(&self) -> Box<dyn Iterator<Item = Landings<'_>> + '_>;

    /// How a row went with the first variant's figure, if they come from the same games.
    fn paired(&self, _row: &Row, _base: Figure) -> Option<Paired> {
        None
    }
}

pub struct Landings<'a> {
    pub square: Square<'a>,
    /// A count, or the mean of a game.
    pub amount: Json,
    /// `None` if it doesn't apply.
    pub share: Option<Figure>,
}

impl Landings<'_> {
    pub fn row(self) -> Row {
        self.square.row(self.share)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    Agents,
    /// Stands for `Agents` while games are paired, where each agent plays only some of them.
    League,
    AgentPayoffs,
    Camps,
    Roles,
    Seats,
    SeatPayoffs,
    /// Games without a winner.
    Games,
    Faults,
    Turns,
    Rounds,
    Measures,
    /// Of measures.
    Groups,
    Endings,
    Squares,
    Choices,
    FirstChoice,
    Rules,
}

impl Section {
    pub const COUNT: usize = Self::Rules as usize + 1;

    /// Its name for a script, and its title.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Agents => ("agents", "Wins by agent"),
            Self::League => ("league", "League"),
            Self::AgentPayoffs => ("agent_payoffs", "Payoff by agent"),
            Self::Camps => ("camps", "Wins by camp"),
            Self::Roles => ("roles", "Wins by role"),
            Self::Seats => ("seats", "Wins by seat"),
            Self::SeatPayoffs => ("seat_payoffs", "Payoff by seat"),
            Self::Games => ("games", "No winner"),
            Self::Faults => ("faults", "Faults"),
            Self::Turns => ("turns", "Turns"),
            Self::Rounds => ("rounds", "Rounds"),
            Self::Measures => ("measures", "Measures"),
            Self::Groups => ("measure_groups", "Measures by group"),
            Self::Endings => ("endings", "How games end"),
            Self::Squares => ("squares", "Landings by square"),
            Self::Choices => ("choices", "Choices asked in a game"),
            Self::FirstChoice => ("first_choice", "The first choice"),
            Self::Rules => ("rules", "Rules fired in a game"),
        }
    }
}

/// Where a row is shown. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// It doesn't apply, but a script needn't look whether its key is there.
    Json,
    /// Also in the CSV and among the differences.
    Scripts,
    /// It tells a person something.
    People,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub section: Section,
    /// These two name it for a script, and for a person.
    pub key: String,
    pub label: String,
    /// `None` if no game gives it a value.
    pub figure: Option<Figure>,
    pub fraction: Option<String>,
    pub scope: Scope,
    /// What else is known of it, such as a median, by JSON key.
    pub facts: Vec<(&'static str, Json)>,
    pub histogram: Option<Vec<Bin>>,
    /// Of a measure with `by`.
    pub groups: Option<Vec<Row>>,
}

/// The share of the values from `from` to `to`, both included.
#[derive(Clone, Copy, Debug)]
pub struct Bin {
    pub from: i64,
    pub to: i64,
    pub share: Figure,
}

impl Bin {
    /// The most of a row's histogram, before its tail.
    pub const MOST: u64 = 40;
}

impl Row {
    pub fn new(section: Section, key: impl ToString, figure: impl Into<Option<Figure>>) -> Self {
        let (key, figure) = (key.to_string(), figure.into());
        let label = match section {
            Section::Seats | Section::SeatPayoffs => format!("seat {key}"),
            // "fool: exiled" for `roles.fool.endings.exiled`.
            Section::Endings => {
                let owned = key.strip_prefix("roles.").or_else(|| key.strip_prefix("camps."));
                owned.unwrap_or(&key).replacen(".endings.", ": ", 1)
            }
            _ => key.clone(),
        };
        let scope = if figure.is_some() { Scope::People } else { Scope::Json };
        Self { section, key, label, figure, fraction: None, scope, facts: Vec::new(), histogram: None, groups: None }
    }

    pub fn labelled(self, label: impl ToString) -> Self {
        Self { label: label.to_string(), ..self }
    }

    pub fn exactly(self, fraction: Option<impl ToString>) -> Self {
        Self { fraction: fraction.map(|fraction| fraction.to_string()), ..self }
    }

    pub fn with(mut self, key: &'static str, fact: impl Into<Json>) -> Self {
        self.facts.push((key, fact.into()));
        self
    }

    pub fn listed_if(self, applies: bool) -> Self {
        if applies { self } else { Self { scope: Scope::Json, ..self } }
    }

    pub fn shown_if(self, is_telling: bool) -> Self {
        if is_telling { self } else { Self { scope: self.scope.min(Scope::Scripts), ..self } }
    }

    /// 0 if it has none.
    pub fn value(&self) -> f64 {
        self.figure.map_or(0.0, Figure::value)
    }

    /// The row of one of this measure's groups.
    pub fn group(&self, name: &str, figure: Option<Figure>) -> Self {
        Self::new(Section::Groups, format!("{}[{name}]", self.key), figure).with("name", name)
    }

    pub fn groups_of(measures: Vec<Self>) -> Vec<Self> {
        measures.into_iter().filter_map(|measure| measure.groups).flatten().collect()
    }
}
