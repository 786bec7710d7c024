//! Puts variants side by side, and tests each against the first.

use indexmap::IndexMap;

use super::Balance;
use super::statistics::{Mean, Rate, noise_limit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    Agents,
    Camps,
    Seats,
    Roles,
    /// Draws, losses and unfinished games.
    Games,
    Turns,
    Rounds,
    Endings,
    Rules,
}

#[derive(Clone, Copy, Debug)]
pub enum Measure {
    Rate(Rate),
    Mean(Mean),
    /// Only the total is kept, so its noise is not known.
    PerGame {
        total: u64,
        mean: f64,
    },
}

impl Measure {
    pub fn value(self) -> f64 {
        match self {
            Self::Rate(rate) => rate.value(),
            Self::Mean(Mean { value, .. }) | Self::PerGame { mean: value, .. } => value,
        }
    }

    pub fn interval(self) -> Option<[f64; 2]> {
        match self {
            Self::Rate(rate) => Some(rate.interval()),
            Self::Mean(mean) => Some(mean.interval()),
            Self::PerGame { .. } => None,
        }
    }

    fn distance(self, other: Self) -> Option<f64> {
        match (self, other) {
            (Self::Rate(a), Self::Rate(b)) => a.distance(b),
            (Self::Mean(a), Self::Mean(b)) => a.distance(b),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub measure: Measure,
    /// From the first variant, if that has the figure too.
    pub change: Option<f64>,
    /// The same in standard errors, if it can be tested.
    pub distance: Option<f64>,
}

/// One figure.
#[derive(Clone, Debug)]
pub struct Row {
    pub section: Section,
    pub key: String,
    /// Of a camp or a role.
    pub title: Option<String>,
    /// By variant. `None` where it has no such seat, camp, role, ending or rule.
    pub cells: Vec<Option<Cell>>,
}

pub struct Comparison {
    pub rows: Vec<Row>,
    pub tests: usize,
    /// In standard errors.
    pub noise_limit: f64,
}

impl Comparison {
    pub fn of(balances: &[Balance<'_>]) -> Self {
        let mut rows: IndexMap<(Section, String), Row> = IndexMap::new();
        for (index, balance) in balances.iter().enumerate().filter(|(_, balance)| balance.games > 0) {
            each_figure(balance, |section, key, title, measure| {
                let row = rows.entry((section, key.to_owned())).or_insert_with(|| Row {
                    section,
                    key: key.to_owned(),
                    title: title.map(str::to_owned),
                    cells: vec![None; balances.len()],
                });
                let base = row.cells[0].map(|cell| cell.measure);
                let change = base.map(|base| measure.value() - base.value());
                row.cells[index] =
                    Some(Cell { measure, change, distance: base.and_then(|base| base.distance(measure)) });
            });
        }
        let mut rows: Vec<Row> = rows.into_values().collect();
        rows.sort_by_key(|row| row.section);
        let tests = rows.iter().flat_map(|row| row.cells.iter().flatten()).filter_map(|cell| cell.distance).count();
        Self { rows, tests, noise_limit: noise_limit(tests) }
    }

    /// `None` if the cell was not tested.
    pub fn is_beyond_noise(&self, cell: &Cell) -> Option<bool> {
        cell.distance.map(|distance| distance > self.noise_limit)
    }

    /// The figures in which a variant differs from the first beyond noise.
    pub fn differences(&self, variant: usize) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(move |row| row.cells[variant].is_some_and(|cell| self.is_beyond_noise(&cell) == Some(true)))
    }
}

fn each_figure(balance: &Balance<'_>, mut see: impl FnMut(Section, &str, Option<&str>, Measure)) {
    for (seat, wins) in balance.seats.iter().enumerate() {
        see(Section::Seats, &(seat + 1).to_string(), None, Measure::Rate(*wins));
    }
    for (section, sides) in [(Section::Camps, &balance.camps), (Section::Roles, &balance.roles)] {
        for side in sides.iter().filter(|side| side.wins.of > 0) {
            see(section, side.key, Some(side.title), Measure::Rate(side.wins));
        }
    }
    see(Section::Games, "draws", None, Measure::Rate(balance.draws));
    if balance.can_be_lost() {
        see(Section::Games, "losses", None, Measure::Rate(balance.losses));
    }
    for agent in balance.agents.iter().filter(|_| balance.has_agents()) {
        see(Section::Agents, &agent.name, None, Measure::Rate(agent.wins));
    }
    see(Section::Games, "unfinished", None, Measure::Rate(balance.unfinished));
    for (section, lengths) in [(Section::Turns, &balance.turns), (Section::Rounds, &balance.rounds)] {
        if let Some(mean) = lengths.mean() {
            see(section, "mean", None, Measure::Mean(mean));
        }
    }
    for (ending, rate) in &balance.endings {
        see(Section::Endings, ending, None, Measure::Rate(*rate));
    }
    for (rule, total) in &balance.rules {
        see(Section::Rules, rule, None, Measure::PerGame { total: *total, mean: balance.per_game(*total) });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use super::*;
    use crate::flat::Tracing;
    use crate::rulefile::{Location, RuleSet};
    use crate::tools::engine::{Engine, Settings};
    use crate::tools::simulate::{Plan, Variant, simulate};

    fn chutes(settings: &[String]) -> Variant {
        let set = RuleSet::load(&Location::parse("chutes").unwrap(), settings).unwrap();
        let engine = Engine::new(&set, false, Tracing::Off).unwrap();
        let (seated, _) = engine.seat(None, &Settings::default()).unwrap();
        Variant::new(&engine, &seated, &Settings::default()).unwrap()
    }

    /// Of so many reports, each on two samples with seeds of their own, those that find any difference.
    fn reports_with_a_difference(mut variants: [Variant; 2], reports: u64) -> usize {
        let differs = |report: &u64| {
            let tallies = [0, 1].map(|index| {
                let seed = 2 * report + index as u64;
                let plan = Plan { games: 250, seed, stop: &AtomicBool::new(false), progress: &|_, _| {} };
                simulate(&mut variants[index..=index], &plan).unwrap().remove(0)
            });
            let balances: Vec<_> =
                variants.iter().zip(tallies).map(|(variant, tally)| Balance::new(variant, tally)).collect();
            Comparison::of(&balances).differences(1).next().is_some()
        };
        (0..reports).filter(differs).count()
    }

    #[test]
    fn two_samples_of_one_game_differ_in_at_most_one_report_in_twenty() {
        let alarms = reports_with_a_difference([chutes(&[]), chutes(&[])], 400);
        assert!(alarms <= 20, "{alarms} false alarms in 400 reports");
    }

    #[test]
    fn samples_of_two_games_differ_in_every_report() {
        assert_eq!(reports_with_a_difference([chutes(&[]), chutes(&["players=2".to_owned()])], 20), 20);
    }
}
