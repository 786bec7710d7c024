//! What the games were worth to each agent and seat. Only whole numbers are added up, in any order.

use std::collections::{BTreeMap, HashSet};

use super::league::League;
use super::statistics::Mean;
use super::sums::{Products, Yield};
use crate::game::Lineup;
use crate::game::{payoff, usual_payoff_of_all};
use crate::lang::ir::{EndingId, Value};
use crate::vm::runtime::{Chance, Executable, Machine};

/// Of one number for each game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sums {
    total: i128,
    squares: Products,
}

impl Sums {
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
    fn with(mut self, games: u64, value: i128) -> Self {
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
    pub seats: Vec<Seat>,
    /// By how many seats the agents had moved on in them.
    unfinished: BTreeMap<u64, u64>,
    /// With more agents than seats, this has their wins and payoffs.
    pub league: Option<League>,
}

/// What the games that ended have paid one seat.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    sums: Sums,
    lowest: Value,
    highest: Value,
    /// The sum of its payoffs, each times a hash of its game. That of a seat which always gets the opposite is the negative.
    fingerprint: i128,
}

impl Default for Seat {
    fn default() -> Self {
        Self { sums: Sums::default(), lowest: Value::MAX, highest: Value::MIN, fingerprint: 0 }
    }
}

impl Seat {
    /// In a game with the usual payoffs. `decided` of the games that `ended` were no draw.
    pub fn of_wins(wins: u64, decided: u64, ended: u64) -> Self {
        let mut sums = Sums { total: 2 * i128::from(wins) - i128::from(decided), ..Sums::default() };
        sums.squares.add(decided.into(), 1);
        let always_loses = ended > 0 && wins == 0 && decided == ended;
        // The total tells a seat that always wins from any other, and only that is the opposite of one that always loses.
        Self { sums, lowest: -1, highest: if always_loses { -1 } else { 1 }, fingerprint: sums.total }
    }

    #[inline]
    fn add(&mut self, paid: Value, hash_of_game: u64) {
        self.sums.add(paid.into());
        (self.lowest, self.highest) = (self.lowest.min(paid), self.highest.max(paid));
        self.fingerprint = self.fingerprint.wrapping_add(i128::from(paid) * i128::from(hash_of_game));
    }

    fn merge(&mut self, other: Self) {
        self.sums.merge(other.sums);
        (self.lowest, self.highest) = (self.lowest.min(other.lowest), self.highest.max(other.highest));
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
    }

    /// What an unfinished game pays each of them, by the rule of `solve`: 0, unless that is better than every ending.
    /// Then it is the worst ending, except where another seat wins just what this one loses.
    pub fn of_unfinished(seats: &[Self]) -> Vec<i128> {
        let fingerprints: HashSet<i128> = seats.iter().map(|seat| seat.fingerprint).collect();
        let paid = |seat: &Self| {
            let always_loses = seat.lowest <= seat.highest && seat.highest < 0;
            if always_loses && !fingerprints.contains(&seat.fingerprint.wrapping_neg()) {
                seat.lowest.into()
            } else {
                0
            }
        };
        seats.iter().map(paid).collect()
    }

    /// With so many unfinished games, which pay this much.
    pub fn mean(&self, games: u64, unfinished: u64, paid: i128) -> Mean {
        self.sums.with(unfinished, paid).mean(games, 1)
    }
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
        scores.league = lineup.is_league(players).then(|| League::new(scores.teams.len()));
        scores.seats.resize(if executable.program.payoffs.is_some() { players as usize } else { 0 }, Seat::default());
        scores
    }

    #[inline]
    pub(super) fn count(&mut self, game: u64, ending: EndingId, m: &Machine, executable: &Executable) {
        let (players, winners) = (m.state.player_count(), m.state.winners());
        if self.league.is_some() {
            return self.count_in_league(game, players, winners, |seat| Some(payoff(m, executable, ending, seat)));
        }
        if let ([only], []) = (self.teams.as_mut_slice(), self.seats.as_slice()) {
            only.wins += winners.len() as u64;
            return only.payoffs.add(usual_payoff_of_all(m, ending).into());
        }
        let team_of = |seat| self.team_of[self.lineup.place(seat, game, players)];
        winners.iter().for_each(|seat| self.teams[team_of(*seat)].wins += 1);
        let hash_of_game = Chance::new(0, game).0[0];
        for seat in 1..=players {
            let paid = payoff(m, executable, ending, seat);
            self.teams[team_of(seat)].in_this_game += i128::from(paid);
            if let Some(own) = self.seats.get_mut(seat as usize - 1) {
                own.add(paid, hash_of_game);
            }
        }
        self.teams.iter_mut().for_each(|team| team.payoffs.add(std::mem::take(&mut team.in_this_game)));
    }

    #[inline(never)]
    fn count_in_league(&mut self, game: u64, players: Value, winners: &[Value], paid: impl Fn(Value) -> Option<Value>) {
        let Some(league) = &mut self.league else { return };
        let places = self.lineup.places_in_league(game, players);
        league.count(places.iter().map(|place| self.team_of[*place]), winners, &paid);
        for (seat, own) in (1..).zip(&mut self.seats) {
            paid(seat).into_iter().for_each(|paid| own.add(paid, Chance::new(0, game).0[0]));
        }
    }

    pub(super) fn count_unfinished(&mut self, game: u64, players: Value) {
        if self.league.is_some() {
            return self.count_in_league(game, players, &[], |_| None);
        }
        let moved = if self.lineup.rotates { (game - 1) % players as u64 } else { 0 };
        *self.unfinished.entry(moved).or_default() += 1;
    }

    /// Those of a team in all games. An unfinished one pays each seat as in `of_unfinished`.
    pub(super) fn payoffs_of(&self, team: usize, of_unfinished: &[i128]) -> Sums {
        let (mut sums, players) = (self.teams[team].payoffs, of_unfinished.len() as Value);
        for (moved, games) in &self.unfinished {
            let own = (1..).zip(of_unfinished).filter(|(seat, _)| self.team_at(*seat, moved + 1, players) == team);
            sums = sums.with(*games, own.map(|(_, paid)| paid).sum());
        }
        sums
    }

    /// The index of the team that has this seat in this game.
    #[inline]
    pub(super) fn team_at(&self, seat: Value, game: u64, players: Value) -> usize {
        self.team_of[self.lineup.place(seat, game, players)]
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.league.iter_mut().zip(&other.league).for_each(|(league, other)| league.merge(other));
        for (moved, games) in &other.unfinished {
            *self.unfinished.entry(*moved).or_default() += games;
        }
        for (team, other) in self.teams.iter_mut().zip(&other.teams) {
            team.wins += other.wins;
            team.payoffs.merge(other.payoffs);
        }
        self.seats.iter_mut().zip(&other.seats).for_each(|(seat, other)| seat.merge(*other));
    }
}
