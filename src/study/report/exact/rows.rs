//! A solution as a table of exact values.

use indexmap::IndexMap;

use super::{Solved, WANTED_ERROR};
use crate::lang::ir::{EnumId, Expr};
use crate::solve::{Details, Fraction, Shares};
use crate::study::simulate::{Bin, Figure, Landings, Row, Section, Table, group_name};

impl Table for Solved<'_> {
    fn sections(&self) -> Vec<Section> {
        let mut sections = [self.compared(), &[Section::FirstChoice]].concat();
        if self.counts().is_none() {
            sections.retain(|section| !matches!(section, Section::Squares | Section::Choices | Section::Rules));
        }
        sections
    }

    fn landings_by_square(&self) -> Box<dyn Iterator<Item = Landings<'_>> + '_> {
        let Some(counts) = self.counts() else { return Box::new(std::iter::empty()) };
        let blank = self.problem.seated.observer.landings();
        let (squares, by_number) = (self.problem.variant.squares(blank), &counts[counts.len() - blank.len()..]);
        let all: f64 = squares.iter().map(|square| by_number[square.number as usize]).sum();
        Box::new(squares.into_iter().map(move |square| {
            let mean = by_number[square.number as usize];
            Landings { square, amount: mean.into(), share: (all > 0.0).then(|| self.figure(mean / all, true)) }
        }))
    }

    fn compared(&self) -> &'static [Section] {
        use Section::*;
        &[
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
        ]
    }

    fn rows(&self, section: Section) -> Vec<Row> {
        let (shares, exact, game) = (self.shares(), self.solution.fractions.as_ref(), self.problem.game());
        let has_wins = shares.wins.iter().any(|wins| *wins > 0.0);
        let has_payoffs = game.payoff.is_some() || !self.first_choices.is_empty();
        let row =
            |key: &str, value: f64, fraction: Option<&Fraction>| self.row(section, key, Some(value), fraction.cloned());
        let seats = || (0..shares.wins.len()).map(|index| ((index + 1).to_string(), index));
        let mut rows = Vec::new();
        match section {
            Section::Agents => return self.agents(section, &shares.wins, has_wins),
            Section::League => return rows,
            Section::AgentPayoffs => return self.agents(section, &shares.payoffs, has_payoffs),
            Section::Camps => {
                for (index, camp) in game.members(EnumId::CAMP).iter().enumerate() {
                    rows.push(
                        row(camp.code(), shares.camps[index], exact.map(|all| &all.camps[index]))
                            .labelled(camp.shown()),
                    );
                }
            }
            Section::Roles => {
                for (index, role) in game.members(EnumId::ROLE).iter().enumerate() {
                    let fraction = exact.and_then(|all| all.roles[index].value());
                    rows.push(
                        self.row(section, &role.name, shares.roles[index].value(), fraction).labelled(role.shown()),
                    );
                }
            }
            Section::Seats => {
                for (seat, index) in seats() {
                    rows.push(row(&seat, shares.wins[index], exact.map(|all| &all.wins[index])).shown_if(has_wins));
                }
            }
            Section::SeatPayoffs => {
                for (seat, index) in seats() {
                    rows.push(
                        row(&seat, shares.payoffs[index], exact.map(|all| &all.payoffs[index])).shown_if(has_payoffs),
                    );
                }
            }
            Section::Games => return self.without_winner(),
            Section::Faults => {
                for (cause, rate) in &shares.faults {
                    rows.push(row(cause, *rate, exact.and_then(|all| all.faults.get(cause))));
                }
            }
            Section::Turns | Section::Rounds => rows.push(self.length(section)),
            Section::Measures => rows.extend((0..game.measures.len()).map(|index| self.measure(index))),
            Section::Groups => return Row::groups_of(self.rows(Section::Measures)),
            Section::Endings => {
                let is_possible =
                    |index: usize| game.endings[index].error.is_none() && game.endings[index].when != Expr::FALSE;
                let are_several = (0..game.endings.len()).filter(|index| is_possible(*index)).count() > 1;
                for (index, rate) in shares.endings.iter().enumerate() {
                    let ending = row(game.ending_name(index.into()), *rate, exact.map(|all| &all.endings[index]));
                    rows.push(ending.listed_if(is_possible(index)).shown_if(are_several));
                }
            }
            Section::Squares => return self.landings_by_square().map(Landings::row).collect(),
            Section::Choices => {
                let asked = self.counts().unwrap_or_default().iter().skip(game.rules.len());
                rows.extend(game.choices.iter().zip(asked).map(|(choice, times)| row(&choice.name, *times, None)));
            }
            Section::FirstChoice => {
                rows.extend(self.first_options().map(|(label, choice)| row(&label, choice.payoff, None)));
            }
            Section::Rules => {
                for (index, (rule, times)) in game.rules.iter().zip(self.counts().unwrap_or_default()).enumerate() {
                    rows.push(
                        row(game.rule_name(index.into()), *times, None)
                            .listed_if(*times > 0.0 || rule.when != Expr::FALSE),
                    );
                }
            }
        }
        rows
    }
}

impl Solved<'_> {
    fn figure(&self, value: f64, is_chance: bool) -> Figure {
        // Only the errors of chances are proved, so means get a wide margin.
        let margin = if is_chance { 0.0 } else { WANTED_ERROR * value.abs().max(1.0) / 2.0 };
        Figure::Exact { value, is_chance, error: self.solution.error + margin }
    }

    fn row(&self, section: Section, key: &str, value: Option<f64>, fraction: Option<Fraction>) -> Row {
        use Section::{Agents, Camps, Endings, Faults, Games, Roles, Seats};
        let is_chance = matches!(section, Agents | Camps | Roles | Seats | Games | Faults | Endings);
        Row::new(section, key, value.map(|value| self.figure(value, is_chance))).exactly(fraction)
    }

    /// Each agent gets the mean of its seats' values.
    fn agents(&self, section: Section, by_seat: &[f64], is_telling: bool) -> Vec<Row> {
        let mut agents = IndexMap::<&str, Vec<f64>>::new();
        for (seat, value) in (1..).zip(by_seat) {
            agents.entry(&self.problem.loaded.lineup.specs[self.problem.agent_of(seat)].text).or_default().push(*value);
        }
        let row = |(name, values): (&&str, &Vec<f64>)| {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            self.row(section, name, Some(mean), None).listed_if(agents.len() > 1).shown_if(is_telling)
        };
        agents.iter().map(row).collect()
    }

    fn without_winner(&self) -> Vec<Row> {
        let row = |key, label, value: f64, of: fn(&Shares<Fraction>) -> Fraction| {
            let fraction = self.solution.fractions.as_ref().map(of);
            self.row(Section::Games, key, Some(value), fraction).labelled(label).shown_if(value > 0.0)
        };
        let shares = self.shares();
        vec![
            row("draws", "a draw", shares.draws, |all| all.draws.clone()),
            row("losses", "everyone loses", shares.losses, |all| all.losses.clone()),
            row("endless", "play never ends", shares.endless.unwrap_or(0.0), |all| all.endless.iter().sum()),
            row("faults", "a fault", shares.faults.values().fold(0.0, |all, own| all + own), |all| {
                all.faults.values().sum()
            }),
        ]
    }

    fn length(&self, section: Section) -> Row {
        let (unit, exact) = (usize::from(section == Section::Rounds), self.solution.fractions.as_ref());
        let mean = self.shares().length.map(|length| length[unit]);
        let fraction = exact.and_then(|all| all.length.as_ref()).map(|length| length[unit].clone());
        let row = self.row(section, "mean", mean, fraction).shown_if(section == Section::Rounds || mean > Some(0.0));
        match &self.solution.details {
            Some(details) if details.is_in_turns == (section == Section::Turns) => {
                Row { histogram: Some(self.bins(details, Bin::MOST)), ..row }
                    .with("median", details.quantile(0.5))
                    .with("min", details.quantile(0.0))
                    .with("distribution", details.lengths.as_slice())
            }
            _ => row,
        }
    }

    pub(super) fn bins(&self, details: &Details, most: u64) -> Vec<Bin> {
        let bin = |(from, to, chance)| Bin { from: from as i64, to: to as i64, share: self.figure(chance, true) };
        histogram(details, most as usize).into_iter().map(bin).collect()
    }

    fn measure(&self, index: usize) -> Row {
        let (measure, measured) = (&self.problem.game().measures[index], &self.shares().measures[index]);
        let exact = self.solution.fractions.as_ref().map(|all| &all.measures[index]);
        let figure = |mean: Option<f64>| mean.map(|mean| self.figure(mean, measure.is_rate));
        let mut row = Row::new(Section::Measures, &measure.name, figure(measured.whole.value()))
            .exactly(exact.and_then(|exact| exact.whole.value()))
            .with("failure_rate", measured.failures);
        if let Some(by) = &measure.by {
            let groups = measured.groups.iter().map(|(key, group)| {
                let fraction = exact.and_then(|exact| exact.groups.get(key)?.value());
                row.group(&group_name(&self.problem.seated, *key, &by.of), figure(group.value())).exactly(fraction)
            });
            row.groups = Some(groups.collect());
        }
        row
    }

    /// What a game is expected to count: by rule, by choice, and last by square.
    fn counts(&self) -> Option<&[f64]> {
        self.solution.details.as_ref()?.counts.as_deref()
    }
}

/// Of the lengths: from, to and the chance.
fn histogram(details: &Details, most: usize) -> Vec<(usize, usize, f64)> {
    let lengths = &details.lengths;
    let (all, first) =
        (lengths.iter().sum::<f64>(), lengths.iter().position(|chance| *chance > 0.0).unwrap_or(lengths.len()));
    let last = details.quantile(0.995).unwrap_or(lengths.len().saturating_sub(1)).max(first);
    let width = (last + 1 - first).div_ceil(most);

    let bin = |from: usize| {
        let end = lengths.iter().rposition(|chance| *chance > 0.0).unwrap_or(from);
        let to = if from + width > last { end } else { from + width - 1 };
        (from, to, lengths[from..=to].iter().sum())
    };
    if all > 0.0 { (first..=last).step_by(width).map(bin).collect() } else { Vec::new() }
}
