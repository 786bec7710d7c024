//! What is counted where there are more agents than seats, so that each plays only some of the games.

use std::collections::BTreeMap;

use super::statistics::{Mean, Rate};
use super::sums::{GameSums, Products, Yield};
use crate::lang::ir::Value;

/// Agents with the same `--agent` are one team, whose seats in a game are one observation.
#[derive(Clone, Debug, Default)]
pub struct League {
    /// By team.
    teams: Vec<Record>,
    /// By team, and by a bit for each of its seats.
    unfinished: BTreeMap<(usize, u64), u64>,
    /// The teams of the game that is being counted.
    at_table: Vec<Seated>,
}

#[derive(Clone, Debug, Default)]
struct Record {
    wins: GameSums,
    /// By the team that it met.
    wins_against: Vec<GameSums>,
    /// In the games that ended.
    payoffs: GameSums,
    squared_payoffs: Products,
}

#[derive(Clone, Copy, Debug, Default)]
struct Seated {
    team: usize,
    seats: u64,
    wins: Yield,
    payoffs: Yield,
}

/// An agent's wins in the games that it played with another.
pub struct Meeting {
    pub agent: usize,
    pub against: usize,
    pub games: u64,
    pub wins: Rate,
}

impl League {
    pub(super) fn new(teams: usize) -> Self {
        let record = Record { wins_against: vec![GameSums::default(); teams], ..Record::default() };
        Self { teams: vec![record; teams], ..Self::default() }
    }

    /// `teams` are by seat, from the first. An unfinished game has no winners and no payoffs.
    pub(super) fn count(
        &mut self,
        teams: impl Iterator<Item = usize>,
        winners: &[Value],
        payoff: impl Fn(Value) -> Option<Value>,
    ) {
        self.at_table.clear();
        for (seat, team) in (1..).zip(teams) {
            let index = self.at_table.iter().position(|seated| seated.team == team).unwrap_or(self.at_table.len());
            if index == self.at_table.len() {
                self.at_table.push(Seated { team, ..Seated::default() });
            }
            let seated = &mut self.at_table[index];
            seated.seats |= 1 << (seat - 1);
            seated.wins.add(Yield::one(winners.contains(&seat).into()));
            if let Some(paid) = payoff(seat) {
                seated.payoffs.add(Yield::one(paid));
                self.teams[team].squared_payoffs.add(paid.into(), paid.into());
            }
        }
        for seated in &self.at_table {
            let record = &mut self.teams[seated.team];
            record.wins.add(seated.wins);
            record.payoffs.add(seated.payoffs);
            for other in self.at_table.iter().filter(|other| other.team != seated.team) {
                record.wins_against[other.team].add(seated.wins);
            }
            if seated.payoffs.count == 0 {
                *self.unfinished.entry((seated.team, seated.seats)).or_default() += 1;
            }
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (own, other) in self.teams.iter_mut().zip(&other.teams) {
            own.wins.merge(&other.wins);
            own.wins_against.iter_mut().zip(&other.wins_against).for_each(|(sums, other)| sums.merge(other));
            own.payoffs.merge(&other.payoffs);
            own.squared_payoffs.merge(&other.squared_payoffs);
        }
        other.unfinished.iter().for_each(|(seating, games)| *self.unfinished.entry(*seating).or_default() += games);
    }

    pub(super) fn wins(&self, team: usize) -> Rate {
        let sums = &self.teams[team].wins;
        Rate::over_games(sums, sums.games)
    }

    /// An unfinished game pays each seat as in `of_unfinished`.
    pub(super) fn payoff(&self, team: usize, of_unfinished: &[i128]) -> Mean {
        let (mut sums, mut squares) = (self.teams[team].payoffs, self.teams[team].squared_payoffs);
        for ((_, seats), games) in self.unfinished.range((team, 0)..(team + 1, 0)) {
            let mut game = Yield::default();
            for (_, paid) in of_unfinished.iter().enumerate().filter(|(seat, _)| seats >> seat & 1 != 0) {
                game.add(Yield { count: 1, total: *paid });
                squares.add(i128::from(*games) * paid, *paid);
            }
            (0..*games).for_each(|_| sums.add(game));
        }
        Mean::over_games(&sums, sums.all.deviation(&squares))
    }

    /// Of each two teams that have met, both ways round.
    pub(super) fn meetings(&self) -> Vec<Meeting> {
        let mut meetings = Vec::new();
        for (agent, record) in self.teams.iter().enumerate() {
            for (against, sums) in record.wins_against.iter().enumerate().filter(|(_, sums)| sums.games > 0) {
                meetings.push(Meeting { agent, against, games: sums.games, wins: Rate::over_games(sums, sums.games) });
            }
        }
        meetings
    }
}
