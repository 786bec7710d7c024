//! One variant's figures as a list, from which the charts, the comparison and the CSV are made.

use indexmap::IndexMap;

use super::Solved;
use super::sentences::{chance, mean};
use crate::ir::{EnumId, Expr, Value};
use crate::report::balance::charts::square_name;
use crate::report::balance::sentences::ending_label;
use crate::solve::{Fraction, Shares};
use crate::tools::simulate::{Square, group_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    Agents,
    AgentPayoffs,
    Camps,
    Roles,
    Seats,
    SeatPayoffs,
    Games,
    Faults,
    Turns,
    Rounds,
    Measures,
    Groups,
    Endings,
    Squares,
    Choices,
    Rules,
}

impl Section {
    /// Its name in a CSV file, as `simulate` has it, and its title.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Agents => ("agents", "Wins by agent"),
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
            Self::Rules => ("rules", "Rules fired in a game"),
        }
    }
}

pub struct Row {
    pub section: Section,
    /// These two name it for a script, and for a person.
    pub key: String,
    pub label: String,
    pub value: f64,
    pub is_chance: bool,
    pub fraction: Option<String>,
}

impl Row {
    pub fn figure(&self) -> String {
        if self.is_chance { chance(self.value) } else { mean(self.value) }
    }
}

/// What a game is expected to count: by rule, by choice, and for each square.
type Counts<'s> = (&'s [f64], &'s [f64], Vec<(Square<'s>, f64)>);

struct Rows<'s> {
    solved: &'s Solved<'s>,
    rows: Vec<Row>,
}

impl Rows<'_> {
    fn add(
        &mut self,
        section: Section,
        [key, label]: [&str; 2],
        value: f64,
        exact: impl Fn(&Shares<Fraction>) -> Option<Fraction>,
    ) -> &mut Row {
        use Section::{Agents, Camps, Endings, Faults, Games, Roles, Seats, Squares};
        let is_chance = matches!(section, Agents | Camps | Roles | Seats | Games | Faults | Endings | Squares);
        let (fraction, index) = (self.solved.fraction(exact), self.rows.len());
        self.rows.push(Row { section, key: key.to_owned(), label: label.to_owned(), value, is_chance, fraction });
        &mut self.rows[index]
    }
}

impl Solved<'_> {
    /// Each with the mean chance to win and the mean payoff of its seats.
    pub(super) fn agents(&self) -> IndexMap<&str, [f64; 2]> {
        let (mut seats, shares) = (IndexMap::<&str, Vec<usize>>::new(), self.shares());
        for seat in 1..=self.problem.players() {
            let name = &self.problem.engine.lineup.specs[self.problem.agent_of(seat)].text;
            seats.entry(name).or_default().push(seat as usize - 1);
        }
        let mean = |of: &[f64], seats: &[usize]| seats.iter().map(|seat| of[*seat]).sum::<f64>() / seats.len() as f64;
        seats.into_iter().map(|(name, own)| (name, [mean(&shares.wins, &own), mean(&shares.payoffs, &own)])).collect()
    }

    pub(super) fn group_name(&self, measure: usize, key: Value) -> String {
        let by = self.problem.game().measures[measure].by.as_ref();
        by.map(|by| group_name(&self.problem.seated, key, &by.of)).unwrap_or_default()
    }

    pub(super) fn counts(&self) -> Option<Counts<'_>> {
        let (counts, game) = (self.solution.details.as_ref()?.counts.as_ref()?, self.problem.game());
        let blank = self.problem.seated.observer.landings();
        let landings = &counts[counts.len() - blank.len()..];
        let squares = self.problem.variant.squares(blank).into_iter().map(|square| {
            let landings = landings[square.number as usize];
            (square, landings)
        });
        Some((&counts[..game.rules.len()], &counts[game.rules.len()..game.counted()], squares.collect()))
    }

    /// In the order of their sections.
    pub(super) fn rows(&self) -> Vec<Row> {
        let (mut rows, shares, game) = (Rows { solved: self, rows: Vec::new() }, self.shares(), self.problem.game());
        let agents = self.agents();
        for (name, [wins, payoff]) in agents.iter().filter(|_| agents.len() > 1) {
            rows.add(Section::Agents, [name, name], *wins, |_| None);
            rows.add(Section::AgentPayoffs, [name, name], *payoff, |_| None);
        }
        for (index, (camp, wins)) in game.members(EnumId::CAMP).iter().zip(&shares.camps).enumerate() {
            rows.add(Section::Camps, [camp.code(), camp.shown()], *wins, |exact| Some(exact.camps[index].clone()));
        }
        for (index, (role, wins)) in game.members(EnumId::ROLE).iter().zip(&shares.roles).enumerate() {
            let Some(wins) = wins.value() else { continue };
            rows.add(Section::Roles, [&role.name, role.shown()], wins, |exact| exact.roles[index].value());
        }
        for (index, (wins, payoff)) in shares.wins.iter().zip(&shares.payoffs).enumerate() {
            let (key, label) = ((index + 1).to_string(), format!("seat {}", index + 1));
            rows.add(Section::Seats, [&key, &label], *wins, |exact| Some(exact.wins[index].clone()));
            rows.add(Section::SeatPayoffs, [&key, &label], *payoff, |exact| Some(exact.payoffs[index].clone()));
        }
        rows.add(Section::Games, ["draws", "a draw"], shares.draws, |exact| Some(exact.draws.clone()));
        rows.add(Section::Games, ["losses", "everyone loses"], shares.losses, |exact| Some(exact.losses.clone()));
        rows.add(Section::Games, ["endless", "play never ends"], shares.endless.unwrap_or(0.0), |exact| {
            exact.endless.clone()
        });
        rows.add(Section::Games, ["faults", "a fault"], self.fault_rate(), |exact| Some(exact.faults.values().sum()));
        for (cause, rate) in &shares.faults {
            rows.add(Section::Faults, [cause, cause], *rate, |exact| exact.faults.get(cause).cloned());
        }
        for (unit, length) in shares.length.into_iter().flatten().enumerate() {
            let section = [Section::Turns, Section::Rounds][unit];
            rows.add(section, ["mean", "mean"], length, |exact| Some(exact.length.as_ref()?[unit].clone()));
        }
        self.add_measures(&mut rows);
        for (index, rate) in shares.endings.iter().enumerate() {
            let (ending, name) = (&game.endings[index], game.ending_name(index.into()));
            if ending.error.is_none() && ending.when != Expr::FALSE {
                rows.add(Section::Endings, [name, &ending_label(name)], *rate, |exact| {
                    Some(exact.endings[index].clone())
                });
            }
        }
        self.add_counts(&mut rows);
        rows.rows.sort_by_key(|row| row.section);
        rows.rows
    }

    pub(super) fn fault_rate(&self) -> f64 {
        self.shares().faults.values().fold(0.0, |all, own| all + own)
    }

    fn add_measures(&self, rows: &mut Rows<'_>) {
        for (index, (measure, measured)) in self.problem.game().measures.iter().zip(&self.shares().measures).enumerate()
        {
            let (Some(mean), name) = (measured.whole.value(), &measure.name) else { continue };
            rows.add(Section::Measures, [name, name], mean, |exact| exact.measures[index].whole.value()).is_chance =
                measure.is_rate;
            for (key, mean) in measured.groups.iter().filter_map(|(key, group)| Some((key, group.value()?))) {
                let name = format!("{name}: {}", self.group_name(index, *key));
                let exact = |exact: &Shares<Fraction>| exact.measures[index].groups.get(key)?.value();
                rows.add(Section::Groups, [&name, &name], mean, exact).is_chance = measure.is_rate;
            }
        }
    }

    fn add_counts(&self, rows: &mut Rows<'_>) {
        let (Some((fired, asked, squares)), game) = (self.counts(), self.problem.game()) else { return };
        for (index, times) in
            fired.iter().enumerate().filter(|(index, times)| **times > 0.0 || game.rules[*index].when != Expr::FALSE)
        {
            rows.add(Section::Rules, [game.rule_name(index.into()); 2], *times, |_| None);
        }
        for (choice, times) in game.choices.iter().zip(asked) {
            rows.add(Section::Choices, [&choice.name, &choice.name], *times, |_| None);
        }
        let all: f64 = squares.iter().map(|(_, landings)| landings).sum();
        for (square, landings) in squares.iter().filter(|_| all > 0.0) {
            let key = square.key();
            let tile = square.tile.map_or(String::new(), |tile| format!(" ({})", tile.shown()));
            rows.add(Section::Squares, [&key, &(square_name(square) + &tile)], landings / all, |_| None);
        }
    }

    /// The rows that tell a person something.
    pub(super) fn telling_rows(&self) -> Vec<Row> {
        let (mut rows, shares, game) = (self.rows(), self.shares(), self.problem.game());
        let endings = rows.iter().filter(|row| row.section == Section::Endings).count();
        rows.retain(|row| match row.section {
            Section::Seats | Section::Agents => shares.wins.iter().any(|wins| *wins > 0.0),
            Section::SeatPayoffs | Section::AgentPayoffs => game.payoff.is_some() || self.first_choice.is_some(),
            Section::Games | Section::Turns => row.value > 0.0,
            Section::Endings => endings > 1,
            _ => true,
        });
        rows
    }
}

/// A figure with its row in each variant that has it.
pub struct Line {
    pub section: Section,
    pub label: String,
    pub rows: Vec<Option<Row>>,
}

/// The figures that are telling in some variant, without the details.
pub fn side_by_side(variants: &[Solved<'_>]) -> Vec<Line> {
    let mut lines = IndexMap::<(Section, String), Line>::new();
    for row in variants.iter().flat_map(Solved::telling_rows).filter(|row| row.section != Section::Squares) {
        let rows = variants.iter().map(|_| None).collect();
        lines.entry((row.section, row.key)).or_insert(Line { section: row.section, label: row.label, rows });
    }
    for (index, row) in
        variants.iter().enumerate().flat_map(|(index, own)| own.rows().into_iter().map(move |row| (index, row)))
    {
        if let Some(line) = lines.get_mut(&(row.section, row.key.clone())) {
            line.rows[index] = Some(row);
        }
    }
    let mut lines: Vec<Line> = lines.into_values().collect();
    lines.sort_by_key(|line| line.section);
    lines
}

impl Solved<'_> {
    /// Whether a figure of this variant is proved to differ from the same of another.
    pub(super) fn differs(&self, own: &Row, other: &Self, of_other: &Row) -> bool {
        let size = own.value.abs().max(of_other.value.abs());
        // Only the errors of chances are proved, so means get a wide margin.
        let margin = if own.is_chance { 0.0 } else { super::WANTED_ERROR * size.max(1.0) };
        (own.value - of_other.value).abs() > self.solution.error + other.solution.error + margin
    }
}

/// Of the lengths: from, to and the chance.
pub fn histogram(lengths: &[f64], most: usize) -> Vec<(usize, usize, f64)> {
    let (all, first) =
        (lengths.iter().sum::<f64>(), lengths.iter().position(|chance| *chance > 0.0).unwrap_or(lengths.len()));
    let last = quantile(lengths, 0.995).unwrap_or(0).max(first);
    let width = (last + 1 - first).div_ceil(most);
    let starts = (first..=last).step_by(width).filter(|_| all > 0.0);
    let bin = |from: usize| {
        let end = lengths.iter().rposition(|chance| *chance > 0.0).unwrap_or(from);
        let to = if from + width > last { end } else { from + width - 1 };
        (from, to, lengths[from..=to].iter().sum())
    };
    starts.map(bin).collect()
}

/// The shortest length by which this share of the games that end has ended.
pub fn quantile(lengths: &[f64], share: f64) -> Option<usize> {
    let (all, mut so_far) = (lengths.iter().sum::<f64>(), 0.0);
    lengths.iter().position(|chance| {
        so_far += chance;
        *chance > 0.0 && so_far >= all * share
    })
}
