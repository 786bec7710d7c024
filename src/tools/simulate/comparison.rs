//! Puts variants side by side, and tests each against the first.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::Balance;
use super::statistics::{Figure, Paired, noise_limit};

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
    Measures,
    /// Of measures.
    Groups,
    Endings,
    Rules,
}

impl Section {
    pub const COUNT: usize = Self::Rules as usize + 1;

    /// The sections whose tests are corrected for together have the same.
    fn family(self) -> Self {
        if self == Self::Rounds { Self::Turns } else { self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub figure: Figure,
    /// From the first variant, if that has the figure too.
    pub change: Option<f64>,
    pub change_interval: Option<[f64; 2]>,
    /// The change in standard errors. This and the next are `None` if it cannot be tested.
    pub distance: Option<f64>,
    pub is_beyond_noise: Option<bool>,
}

impl Cell {
    pub fn differs(&self) -> bool {
        self.is_beyond_noise == Some(true)
    }

    /// Whether the interval of its change leaves out 0.
    pub fn may_differ(&self) -> bool {
        self.change_interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }
}

/// One figure.
#[derive(Clone, Debug)]
pub struct Row {
    pub section: Section,
    pub key: String,
    /// Of a camp or a role.
    pub title: Option<String>,
    /// By variant. `None` where it has no such figure.
    pub cells: Vec<Option<Cell>>,
}

impl Row {
    pub fn is_always(&self, value: f64) -> bool {
        self.cells.iter().flatten().all(|cell| cell.figure.value() == value)
    }

    fn tests(&self) -> usize {
        self.cells.iter().flatten().filter(|cell| cell.distance.is_some()).count()
    }
}

pub struct Comparison {
    pub rows: Vec<Row>,
    pub tests: usize,
    /// Whose wins say most: the agents', the camps' or the seats'.
    pub winners: Section,
}

impl Comparison {
    pub fn of(balances: &[Balance<'_>]) -> Self {
        let mut rows: IndexMap<(Section, String), Row> = IndexMap::new();
        for (index, balance) in balances.iter().enumerate().filter(|(_, balance)| balance.games > 0) {
            each_figure(balance, |section, key, title, figure| {
                let row = rows.entry((section, key.to_owned())).or_insert_with(|| Row {
                    section,
                    key: key.to_owned(),
                    title: title.map(str::to_owned),
                    cells: vec![None; balances.len()],
                });
                let base = row.cells[0].filter(|_| index > 0).map(|cell| cell.figure);
                let paired = base.and_then(|base| paired(balance, row, base, figure));
                row.cells[index] = Some(Cell {
                    figure,
                    change: base.map(|base| figure.value() - base.value()),
                    change_interval: base.and_then(|base| base.interval_of_change(figure, paired)),
                    distance: base.and_then(|base| base.distance(figure, paired)),
                    is_beyond_noise: None,
                });
            });
        }
        let mut rows: Vec<Row> = rows.into_values().collect();
        rows.sort_by_key(|row| row.section);
        let with_wins = |section| rows.iter().filter(|row| row.section == section && !row.is_always(0.0)).count();
        let winners = match (with_wins(Section::Agents), with_wins(Section::Camps)) {
            (2.., _) => Section::Agents,
            (_, 1..) => Section::Camps,
            _ => Section::Seats,
        };
        let mut comparison = Self { tests: rows.iter().map(Row::tests).sum(), rows, winners };
        comparison.mark_differences();
        comparison
    }

    /// Each family is corrected for its own tests. Who wins has an allowance of false alarms to itself, and the other
    /// families share a second one.
    fn mark_differences(&mut self) {
        let mut tests: HashMap<Section, usize> = HashMap::new();
        for row in self.rows.iter().filter(|row| row.tests() > 0 && !row.is_always(0.0) && !row.is_always(1.0)) {
            *tests.entry(row.section.family()).or_default() += row.tests();
        }
        let others = tests.keys().filter(|family| **family != self.winners).count();
        for row in &mut self.rows {
            let own = tests.get(&row.section.family()).copied().unwrap_or(1);
            let limit = noise_limit(if row.section == self.winners { own } else { own * others });
            for cell in row.cells.iter_mut().flatten() {
                cell.is_beyond_noise = cell.distance.map(|distance| distance > limit && cell.may_differ());
            }
        }
    }

    /// The figures in which a variant differs from the first beyond noise.
    pub fn differences(&self, variant: usize) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.cells[variant].is_some_and(|cell| cell.differs()))
    }
}

fn paired(balance: &Balance<'_>, row: &Row, base: Figure, figure: Figure) -> Option<Paired> {
    let joint = balance.with_base.get(&(row.section, row.key.clone()))?;
    let (base, own, games) = (base.yielded(), figure.yielded(), balance.games);
    let covariance = match row.section {
        Section::Roles | Section::Turns | Section::Rounds | Section::Measures => joint.covariance(base, own),
        _ => joint.covariance_of_even(base, own, games),
    };
    Some(Paired { covariance, games })
}

fn each_figure(balance: &Balance<'_>, mut see: impl FnMut(Section, &str, Option<&str>, Figure)) {
    for (seat, wins) in balance.seats.iter().enumerate() {
        see(Section::Seats, &(seat + 1).to_string(), None, Figure::Rate(*wins));
    }
    for (section, sides) in [(Section::Camps, &balance.camps), (Section::Roles, &balance.roles)] {
        for side in sides.iter().filter(|side| side.wins.of > 0) {
            see(section, side.key, Some(side.title), Figure::Rate(side.wins));
        }
    }
    see(Section::Games, "draws", None, Figure::Rate(balance.draws));
    if balance.can_be_lost() {
        see(Section::Games, "losses", None, Figure::Rate(balance.losses));
    }
    for agent in balance.agents.iter().filter(|_| balance.has_agents()) {
        see(Section::Agents, &agent.name, None, Figure::Rate(agent.wins));
    }
    see(Section::Games, "unfinished", None, Figure::Rate(balance.unfinished));
    for (section, lengths) in [(Section::Turns, &balance.turns), (Section::Rounds, &balance.rounds)] {
        if let Some(mean) = lengths.mean() {
            see(section, "mean", None, Figure::Mean(mean));
        }
    }
    for measured in &balance.measures {
        let name = &measured.measure.name;
        measured.whole.figure.into_iter().for_each(|figure| see(Section::Measures, name, None, figure));
        for (group, summary) in &measured.groups {
            summary
                .figure
                .into_iter()
                .for_each(|figure| see(Section::Groups, &format!("{name}[{group}]"), None, figure));
        }
    }
    for (ending, rate) in &balance.endings {
        see(Section::Endings, ending, None, Figure::Rate(*rate));
    }
    for (rule, total) in &balance.rules {
        see(Section::Rules, rule, None, Figure::PerGame { total: *total, mean: balance.per_game(*total) });
    }
}
