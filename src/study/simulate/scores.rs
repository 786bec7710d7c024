//! What the games were worth to each agent and seat. Only whole numbers are added up, in any order.

use super::statistics::Mean;
use super::sums::{Products, Yield};
use crate::game::Lineup;
use crate::game::{payoff, usual_payoff_of_all};
use crate::lang::ir::{EndingId, Value};
use crate::vm::runtime::{Executable, Machine};

/// Of one number for each game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sums {
    total: i128,
    squares: Products,
}

impl Sums {
    /// Of 1 for each win, and -1 for each other game that was decided.
    pub fn of_wins(wins: u64, decided: u64) -> Self {
        let mut sums = Self { total: 2 * i128::from(wins) - i128::from(decided), ..Self::default() };
        sums.squares.add(decided.into(), 1);
        sums
    }

    #[inline]
    fn add(&mut self, value: i128) {
        self.total += value;
        self.squares.add(value, value);
    }

    fn merge(&mut self, other: Self) {
        self.total += other.total;
        self.squares.merge(&other.squares);
    }

    /// With so many more games of this value.
    pub fn with(mut self, games: u64, value: i128) -> Self {
        self.total += i128::from(games) * value;
        self.squares.add(i128::from(games) * value, value);
        self
    }

    /// For each of the players whose payoffs were added together.
    pub fn mean(self, games: u64, players: u64) -> Mean {
        let all = Yield { count: games, total: self.total };
        Mean::of_games(all.mean() / players as f64, all.deviation(&self.squares) / players as f64, games)
    }
}

/// All seats that have the same `--agent`. Their players win or lose together, so a game is one observation.
#[derive(Clone, Debug, Default)]
pub struct Team {
    pub name: String,
    pub seats: u64,
    pub wins: u64,
    pub payoffs: Sums,
    in_this_game: i128,
}

#[derive(Clone, Debug, Default)]
pub struct Scores {
    lineup: Lineup,
    pub teams: Vec<Team>,
    /// For each of the line-up's agents.
    team_of: Vec<usize>,
    /// From seat 1. Empty unless the game has a `payoff` of its own; the usual one follows from the wins.
    pub seats: Vec<Sums>,
    /// The lowest and the highest of those.
    range: Option<[Value; 2]>,
}

impl Scores {
    pub(super) fn new(lineup: &Lineup, executable: &Executable, players: Value) -> Self {
        let mut scores = Self { lineup: lineup.clone(), ..Self::default() };
        for spec in &lineup.specs {
            let known = scores.teams.iter().position(|team| team.name == spec.text);
            scores.team_of.push(known.unwrap_or(scores.teams.len()));
            scores.teams.extend(known.is_none().then(|| Team { name: spec.text.clone(), ..Team::default() }));
        }
        (1..=players).for_each(|seat| scores.teams[scores.team_of[lineup.place(seat, 1, players)]].seats += 1);
        scores.seats.resize(if executable.program.payoffs.is_some() { players as usize } else { 0 }, Sums::default());
        scores
    }

    #[inline]
    pub(super) fn count(&mut self, game: u64, ending: EndingId, m: &Machine, executable: &Executable) {
        let (players, winners) = (m.state.player_count(), m.state.winners());
        if let ([only], []) = (self.teams.as_mut_slice(), self.seats.as_slice()) {
            only.wins += winners.len() as u64;
            return only.payoffs.add(usual_payoff_of_all(m, ending).into());
        }
        let team_of = |seat| self.team_of[self.lineup.place(seat, game, players)];
        winners.iter().for_each(|seat| self.teams[team_of(*seat)].wins += 1);
        for seat in 1..=players {
            let paid = payoff(m, executable, ending, seat);
            self.range = widened(self.range, [paid; 2]);
            let paid = paid.into();
            self.teams[team_of(seat)].in_this_game += paid;
            self.seats.get_mut(seat as usize - 1).into_iter().for_each(|sums| sums.add(paid));
        }
        self.teams.iter_mut().for_each(|team| team.payoffs.add(std::mem::take(&mut team.in_this_game)));
    }

    /// What an unfinished game pays. Where every payoff is below 0, it must not pay to stall.
    pub(super) fn of_unfinished(&self) -> i128 {
        match self.range {
            Some([lowest, ..0]) if !self.seats.is_empty() => lowest.into(),
            _ => 0,
        }
    }

    /// The index of the team that has this seat in this game.
    #[inline]
    pub(super) fn team_at(&self, seat: Value, game: u64, players: Value) -> usize {
        self.team_of[self.lineup.place(seat, game, players)]
    }

    pub(super) fn merge(&mut self, other: &Self) {
        if let Some(range) = other.range {
            self.range = widened(self.range, range);
        }
        for (team, other) in self.teams.iter_mut().zip(&other.teams) {
            team.wins += other.wins;
            team.payoffs.merge(other.payoffs);
        }
        self.seats.iter_mut().zip(&other.seats).for_each(|(sums, other)| sums.merge(*other));
    }
}

#[inline]
fn widened(range: Option<[Value; 2]>, [low, high]: [Value; 2]) -> Option<[Value; 2]> {
    let [lowest, highest] = range.unwrap_or([low, high]);
    Some([lowest.min(low), highest.max(high)])
}
