//! What the games were worth to each agent and seat. Only whole numbers are added up, in any order.

use super::statistics::Mean;
use crate::agents::Lineup;
use crate::ir::{EndingId, Value};
use crate::play::payoff;
use crate::runtime::{Executable, Machine};

/// Of one number for each game. An unfinished game has 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sums {
    pub total: i128,
    pub squares: u128,
}

impl Sums {
    #[inline]
    fn add(&mut self, value: i128) {
        self.merge(Self { total: value, squares: value.unsigned_abs().saturating_pow(2) });
    }

    #[inline]
    fn merge(&mut self, other: Self) {
        (self.total, self.squares) =
            (self.total.saturating_add(other.total), self.squares.saturating_add(other.squares));
    }

    /// For each of the players whose payoffs were added together.
    pub fn mean(self, games: u64, players: u64) -> Mean {
        let (count, total) = (games.max(1) as f64, self.total as f64);
        let variance = (self.squares as f64 - total * total / count).max(0.0) / (count - 1.0).max(1.0);
        Mean::of_games(total / count / players as f64, variance.sqrt() / players as f64, games)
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
            let is_draw = winners.is_empty() && !m.game.endings[ending].is_lost;
            only.wins += winners.len() as u64;
            return only.payoffs.add(if is_draw { 0 } else { 2 * winners.len() as Value - players }.into());
        }
        let team_of = |seat| self.team_of[self.lineup.place(seat, game, players)];
        winners.iter().for_each(|seat| self.teams[team_of(*seat)].wins += 1);
        for seat in 1..=players {
            let paid = payoff(m, executable, ending, seat).into();
            self.teams[team_of(seat)].in_this_game += paid;
            self.seats.get_mut(seat as usize - 1).into_iter().for_each(|sums| sums.add(paid));
        }
        self.teams.iter_mut().for_each(|team| team.payoffs.add(std::mem::take(&mut team.in_this_game)));
    }

    /// The index of the team that has this seat in this game.
    #[inline]
    pub(super) fn team_at(&self, seat: Value, game: u64, players: Value) -> usize {
        self.team_of[self.lineup.place(seat, game, players)]
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (team, other) in self.teams.iter_mut().zip(&other.teams) {
            team.wins += other.wins;
            team.payoffs.merge(other.payoffs);
        }
        self.seats.iter_mut().zip(&other.seats).for_each(|(sums, other)| sums.merge(*other));
    }
}
