//! A balance as a table of estimates.

use std::collections::HashSet;

use super::balance::Agent;
use super::statistics::Paired;
use super::{Balance, Bin, Figure, Landings, Lengths, Measured, Rate, Row, Section, Side, Summary, Table};

impl Table for Balance<'_> {
    fn sections(&self) -> Vec<Section> {
        [self.compared(), &[Section::AgentPayoffs, Section::SeatPayoffs, Section::Choices, Section::Squares]].concat()
    }

    fn compared(&self) -> &'static [Section] {
        use Section::*;
        &[Agents, Camps, Seats, Roles, Games, Turns, Rounds, Measures, Groups, Endings, Rules]
    }

    fn rows(&self, section: Section) -> Vec<Row> {
        let rate = |key: &str, rate: Rate| Row::new(section, key, Figure::Rate(rate)).shown_if(rate.count > 0);
        let side = |side: &Side<'_>| rate(side.key, side.wins).labelled(side.title).listed_if(side.wins.of > 0);
        let count = |&(name, total): &(&str, u64)| {
            Row::new(section, name, Figure::PerGame { total, mean: self.per_game(total) })
        };
        let (agents, seats) = (self.agents.iter(), 1_usize..);
        let is_listed = |agent: &Agent| self.has_agents() && agent.wins.of > 0;
        let rows: Vec<Row> = match section {
            Section::Agents => agents.map(|agent| rate(&agent.name, agent.wins).listed_if(is_listed(agent))).collect(),
            Section::AgentPayoffs => agents
                .map(|agent| Row::new(section, &agent.name, Figure::Mean(agent.payoff)).listed_if(is_listed(agent)))
                .collect(),
            Section::Camps => self.camps.iter().map(side).collect(),
            Section::Roles => self.roles.iter().map(side).collect(),
            Section::Seats => seats.zip(&self.seats).map(|(seat, wins)| rate(&seat.to_string(), *wins)).collect(),
            Section::SeatPayoffs => seats
                .zip(&self.payoffs)
                .map(|(seat, mean)| Row::new(section, seat, Figure::Mean(*mean)).listed_if(self.game.payoff.is_some()))
                .collect(),
            Section::Games => vec![
                rate("draws", self.draws),
                rate("losses", self.losses).listed_if(self.can_be_lost()),
                rate("unfinished", self.unfinished),
            ],
            Section::Turns => vec![length(section, &self.turns)],
            Section::Rounds => vec![length(section, &self.rounds)],
            Section::Measures => self.measures.iter().map(measure).collect(),
            Section::Groups => Row::groups_of(self.rows(Section::Measures)),
            Section::Endings => self.endings.iter().map(|(name, share)| rate(name, *share)).collect(),
            Section::Squares => self.landings_by_square().map(Landings::row).collect(),
            Section::Choices => self.choices.iter().map(count).collect(),
            Section::Rules => {
                let live: HashSet<&str> = self.live_rules().map(|(name, _)| *name).collect();
                self.rules.iter().map(|rule| count(rule).shown_if(live.contains(rule.0))).collect()
            }
            Section::Faults | Section::FirstChoice | Section::League => Vec::new(),
        };
        rows.into_iter().map(|row| row.listed_if(self.games > 0)).collect()
    }

    fn landings_by_square(&self) -> Box<dyn Iterator<Item = Landings<'_>> + '_> {
        let all = self.landings();
        Box::new(self.squares.iter().map(move |square| Landings {
            square: square.clone(),
            amount: square.landings.into(),
            share: (self.games > 0).then(|| Figure::share(square.landings, all)),
        }))
    }

    fn paired(&self, row: &Row, base: Figure) -> Option<Paired> {
        let is_of_league = row.section == Section::Agents && self.variant.lineup.is_league(self.variant.players());
        let section = if is_of_league { Section::League } else { row.section };
        let joint = self.with_base.get(&(section, row.key.clone()))?;
        let (base, own, games) = (base.yielded(), row.figure?.yielded(), self.games);
        let covariance = match section {
            Section::League | Section::Roles | Section::Turns | Section::Rounds | Section::Measures => {
                joint.covariance(base, own)
            }
            _ => joint.covariance_of_even(base, own, games),
        };
        Some(Paired { covariance, games })
    }
}

fn length(section: Section, lengths: &Lengths) -> Row {
    let mean = lengths.mean();
    let row = Row::new(section, "mean", mean.map(Figure::Mean))
        .labelled(section.names().0)
        .shown_if(mean.is_some_and(|mean| mean.value > 0.0))
        .with("median", lengths.median())
        .with("min", lengths.quantile(0.0))
        .with("max", lengths.quantile(1.0))
        .with("sd", mean.map(|mean| mean.deviation));
    Row { histogram: Some(lengths.histogram(Bin::MOST)), ..row }
}

fn measure(measured: &Measured<'_>) -> Row {
    let row = Row::new(Section::Measures, &measured.measure.name, measured.whole.figure);
    let mut row = with_spread(row, &measured.whole).with("failures", measured.failures);
    if measured.measure.by.is_some() {
        let groups = measured.groups.iter().map(|(name, group)| with_spread(row.group(name, group.figure), group));
        row.groups = Some(groups.collect());
        row = row.with("ungrouped", measured.ungrouped());
    }
    row
}

fn with_spread(row: Row, summary: &Summary) -> Row {
    let ends = summary.spread.ends();
    Row { histogram: Some(summary.histogram(Bin::MOST)), ..row }
        .with("count", summary.count)
        .with("sd", summary.deviation)
        .with("min", ends.map(|[least, _]| least))
        .with("max", ends.map(|[_, most]| most))
}
