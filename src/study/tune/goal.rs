//! What `--goal` asks for, and how far a game is from it.

use std::str::FromStr;

use super::Score;
use crate::lang::diagnostics::{Diagnostic, Problem, Sources, Span};
use crate::lang::ir::EnumId;
use crate::study::simulate::{Balance, Figure};

/// A rate meets its goal within this much, and a mean within this share of the goal.
const RATE_TOLERANCE: f64 = 0.01;
const MEAN_TOLERANCE: f64 = 0.025;

#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub text: String,
    objective: Objective<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Objective<S> {
    Fair,
    Near(S, f64),
    /// 1 for the highest, and -1 for the lowest.
    Extreme(S, f64),
}

impl FromStr for Goal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().ok().map(|percent: f64| percent / 100.0),
            None => text.trim().parse().ok(),
        };
        let objective = match (text.trim(), text.split_once(':'), text.rsplit_once('=')) {
            ("fair", ..) => Some(Objective::Fair),
            (_, Some(("max", name)), _) => Some(Objective::Extreme(name.trim().to_owned(), 1.0)),
            (_, Some(("min", name)), _) => Some(Objective::Extreme(name.trim().to_owned(), -1.0)),
            (.., Some((name, value))) => number(value)
                .filter(|value| value.is_finite())
                .map(|value| Objective::Near(name.trim().to_owned(), value)),
            _ => None,
        };
        let objective = objective
            .ok_or("a goal is `fair`, `NAME=NUMBER` as in `turns=40` or `good=50%`, `max:NAME` or `min:NAME`")?;
        Ok(Self { text: text.trim().to_owned(), objective })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Metric {
    Turns,
    Rounds,
    Measure(usize),
    Camp(usize),
    Agent(usize),
}

impl Metric {
    /// A name that stands for several things means the first here, unless it has `measures.`, `camps.` or `agents.` in front.
    fn find(name: &str, balance: &Balance<'_>) -> Result<Self, Diagnostic> {
        let (measures, camps) = (balance.measures.iter(), balance.game.members(EnumId::CAMP).iter().enumerate());
        let mut known = Vec::from_iter(
            measures.enumerate().map(|(index, one)| ("measures.", one.measure.name.as_str(), Self::Measure(index))),
        );
        known.extend([("", "turns", Self::Turns), ("", "rounds", Self::Rounds)]);
        known.extend(camps.clone().map(|(index, camp)| ("camps.", camp.name.as_str(), Self::Camp(index))));
        known.extend(camps.map(|(index, camp)| ("camps.", camp.code(), Self::Camp(index))));
        let agents = if balance.has_agents() { &balance.agents[..] } else { &[] };
        known.extend(
            agents.iter().enumerate().map(|(index, agent)| ("agents.", agent.name.as_str(), Self::Agent(index))),
        );
        let found = known.iter().find(|(group, own, _)| name == *own || name.strip_prefix(group) == Some(own));
        found.map(|(.., subject)| *subject).ok_or_else(|| {
            let names: indexmap::IndexSet<&str> = known.iter().map(|(_, own, _)| *own).collect();
            let kinds = if agents.is_empty() { "measure or camp" } else { "measure, camp or agent" };
            Problem::unknown(Span::default(), kinds, name, names).locate(&Sources::default())
        })
    }

    fn is_a_rate(self, balance: &Balance<'_>) -> bool {
        match self {
            Self::Measure(index) => balance.measures[index].measure.is_rate,
            _ => matches!(self, Self::Camp(_) | Self::Agent(_)),
        }
    }

    fn figure(self, balance: &Balance<'_>) -> (String, Option<Figure>) {
        match self {
            Self::Turns => ("turns".to_owned(), balance.turns.mean().map(Figure::Mean)),
            Self::Rounds => ("rounds".to_owned(), balance.rounds.mean().map(Figure::Mean)),
            Self::Measure(index) => {
                (balance.measures[index].measure.name.clone(), balance.measures[index].whole.figure)
            }
            Self::Camp(index) => {
                (format!("camp {}", balance.camps[index].title), Some(Figure::Rate(balance.camps[index].wins)))
            }
            Self::Agent(index) => {
                let agent = &balance.agents[index];
                (format!("agent {}", agent.name), (agent.wins.of > 0).then_some(Figure::Rate(agent.wins)))
            }
        }
    }
}

/// One figure that a goal is about.
pub struct MetricValue {
    pub name: String,
    /// `None` if no game gave it a value.
    pub figure: Option<Figure>,
    /// The value that is wanted, and by how much it may be missed. `None` for the highest or the lowest.
    pub target: Option<(f64, f64)>,
    direction: f64,
}

impl MetricValue {
    /// In tolerances.
    fn miss(&self, value: f64) -> f64 {
        match self.target {
            Some((wanted, tolerance)) if tolerance > 0.0 => (value - wanted).abs() / tolerance,
            Some(_) => f64::INFINITY,
            None => 0.0,
        }
    }

    pub fn is_met(&self) -> bool {
        self.figure.is_some_and(|figure| self.miss(figure.value()) <= 1.0)
    }

    /// Whether some of its interval meets the goal.
    pub fn is_possible(&self) -> bool {
        let (Some([low, high]), Some((wanted, _))) = (self.figure.and_then(Figure::interval), self.target) else {
            return false;
        };
        self.miss(wanted.max(low).min(high)) <= 1.0
    }

    /// Whether its whole interval meets the goal.
    pub fn is_sure(&self) -> bool {
        self.figure.and_then(Figure::interval).is_some_and(|ends| ends.iter().all(|end| self.miss(*end) <= 1.0))
    }
}

pub struct Goals(Vec<Objective<Metric>>);

impl Goals {
    /// The balance is only for the game's names, and needn't have games.
    pub fn of(goals: &[Goal], balance: &Balance<'_>) -> Result<Self, Diagnostic> {
        let objective = |goal: &Goal| match &goal.objective {
            Objective::Fair if balance.seats.len() < 2 => Err(Diagnostic::error("`fair` needs at least two seats")),
            Objective::Fair => Ok(Objective::Fair),
            Objective::Extreme(name, direction) => Ok(Objective::Extreme(Metric::find(name, balance)?, *direction)),
            Objective::Near(name, wanted) => match Metric::find(name, balance)? {
                subject if subject.is_a_rate(balance) && !(0.0..=1.0).contains(wanted) => {
                    Err(Diagnostic::error(format!("`{name}` is a rate, so it cannot be {wanted}"))
                        .help(format!("write it as in `{name}=0.5` or `{name}=50%`")))
                }
                subject => Ok(Objective::Near(subject, *wanted)),
            },
        };
        goals.iter().map(objective).collect::<Result<_, _>>().map(Self)
    }

    /// For each goal.
    pub fn standings(&self, balance: &Balance<'_>) -> Vec<Vec<MetricValue>> {
        let of_subject = |subject: &Metric, target, direction| {
            let (name, figure) = subject.figure(balance);
            vec![MetricValue { name, figure, target, direction }]
        };
        let standings = |objective: &Objective<Metric>| match objective {
            Objective::Fair => equal_shares(balance),
            Objective::Extreme(subject, direction) => of_subject(subject, None, *direction),
            Objective::Near(subject, wanted) => {
                let scale = if *wanted == 0.0 { 1.0 } else { wanted.abs() };
                let tolerance = if subject.is_a_rate(balance) { RATE_TOLERANCE } else { MEAN_TOLERANCE * scale };
                of_subject(subject, Some((*wanted, tolerance)), 0.0)
            }
        };
        self.0.iter().map(standings).collect()
    }

    /// Lower is better: the sum of the squared misses. Goals with a value come first, so the highest or lowest of
    /// something decides only among games that meet those well. Unfinished games count as a miss.
    pub fn score(&self, balance: &Balance<'_>) -> Score {
        let has_extremes = self.0.iter().any(|objective| matches!(objective, Objective::Extreme(..)));
        let (mut misses, mut gain) = ((balance.unfinished.value() / RATE_TOLERANCE).powi(2), 0.0);
        let mut signed = Vec::new();
        for standing in self.standings(balance).iter().flatten() {
            let Some(value) = standing.figure.map(Figure::value) else { return Score::WORST };
            misses += (standing.miss(value) - if has_extremes { 0.5 } else { 0.0 }).max(0.0).powi(2);
            signed.extend(standing.target.map(|(wanted, _)| standing.miss(value).copysign(value - wanted)));
            // A logarithm, but for the smallest values, so that no goal drowns the others by its unit.
            gain += standing.direction * (value / RATE_TOLERANCE).asinh();
        }
        if misses.is_finite() { Score { loss: misses - gain / 1000.0, misses: signed } } else { Score::WORST }
    }
}

fn equal_shares(balance: &Balance<'_>) -> Vec<MetricValue> {
    let sides: Vec<_> = match balance.camps.as_slice() {
        [] | [_] => (1_u32..).zip(&balance.seats).map(|(seat, wins)| (format!("seat {seat}"), *wins)).collect(),
        camps => camps.iter().map(|camp| (format!("camp {}", camp.title), camp.wins)).collect(),
    };
    let all: f64 = sides.iter().map(|(_, wins)| wins.value()).sum();
    // The tolerance is of the games that are won, or else a game that nobody wins would be fair.
    let target = Some((all / sides.len() as f64, RATE_TOLERANCE * all.min(1.0)));
    let standing = |(name, wins)| MetricValue { name, figure: Some(Figure::Rate(wins)), target, direction: 0.0 };
    sides.into_iter().map(standing).collect()
}
