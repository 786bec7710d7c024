//! Which agent sits in which seat.

use std::time::Duration;

use smallvec::SmallVec;

use super::{Spec, Thinking, Way};
use crate::lang::diagnostics::{Diagnostic, plural};
use crate::lang::ir::{Game, Policy, Value};
use crate::lang::rulefile::RuleSet;
use crate::limits;
use crate::vm::flat::Recording;

#[derive(Clone, Debug)]
pub struct Lineup {
    /// In seat order; the last fills the remaining seats. There is at least one.
    pub specs: Vec<Spec>,
    /// The agents move on by one seat from each game to the next. More agents than seats take turns to play.
    pub rotates: bool,
    /// For one answer of a program.
    pub timeout: Duration,
}

impl Default for Lineup {
    fn default() -> Self {
        Self::new(&[], Duration::MAX)
    }
}

impl Lineup {
    pub fn new(specs: &[Spec], timeout: Duration) -> Self {
        Self { specs: if specs.is_empty() { vec![Spec::usual()] } else { specs.to_vec() }, rotates: false, timeout }
    }

    pub fn is_usual(&self) -> bool {
        self.specs.iter().all(|spec| spec.way == Way::Usual)
    }

    pub fn has_search(&self) -> bool {
        self.specs.iter().any(|spec| matches!(spec.way, Way::Search(_)))
    }

    pub fn has_best(&self) -> bool {
        self.specs.iter().any(|spec| spec.way == Way::Best)
    }

    pub fn has_program(&self) -> bool {
        self.specs.iter().any(|spec| matches!(spec.way, Way::Program(_)))
    }

    /// In which games its agents need the seats' records.
    pub fn recording(&self) -> Recording {
        match self {
            _ if self.has_program() => Recording::Always,
            _ if self.has_search() || self.has_best() => Recording::WhereHidden,
            _ => Recording::Never,
        }
    }

    /// Has the rules check each strategy with the parameters that it is given here.
    pub fn put_to(&self, set: &mut RuleSet) -> Result<(), Diagnostic> {
        self.specs.iter().filter_map(Spec::strategy).try_for_each(|(name, settings)| set.use_strategy(name, settings))
    }

    /// For each of `specs`: its strategy, or else usual play. The game's rules must have had these put to them.
    pub fn strategies(&self, game: &Game) -> Vec<Policy> {
        let uses = self.specs.iter().filter_map(Spec::strategy).count();
        let mut strategies = (game.strategies.len() - uses..).map(|index| Policy::Strategy(index.into()));
        let policy = |spec: &Spec| match spec.strategy() {
            Some(_) => strategies.next().unwrap_or_default(),
            None => Policy::Usual,
        };
        self.specs.iter().map(policy).collect()
    }

    /// One for each of `specs`.
    pub fn policies(&self, game: &Game) -> Vec<Policy> {
        let policy = |(spec, strategy): (&Spec, Policy)| match spec.way {
            _ if game.choices.is_empty() => Policy::Usual,
            Way::Usual | Way::Strategy(..) => strategy,
            Way::Random => Policy::Random,
            Way::Best | Way::Search(_) | Way::Program(_) => Policy::Outside,
        };
        self.specs.iter().zip(self.strategies(game)).map(policy).collect()
    }

    pub fn thinks_by_the_clock(&self) -> bool {
        let is_timed =
            |spec: &Spec| matches!(&spec.way, Way::Search(search) if matches!(search.thinking, Thinking::Time(_)));
        self.specs.iter().any(is_timed)
    }

    pub fn require_seats(&self, players: Value) -> Result<(), Diagnostic> {
        let (agents, seats) = (plural(self.specs.len(), "agent"), plural(players, "seat"));
        if self.is_league(players) {
            if self.specs.len() <= limits::LEAGUE_AGENTS {
                return Ok(());
            }
            let limit = limits::LEAGUE_AGENTS;
            return Err(Diagnostic::error(format!("`--agent` names {agents}, but the limit for a league is {limit}")));
        }
        let programs =
            (1..=players).filter(|seat| matches!(self.specs[self.place(*seat, 1, players)].way, Way::Program(_)));
        if self.specs.len() as Value > players {
            let error =
                Diagnostic::error(format!("`--agent` names {agents}, but there is room for them in only {seats}"));
            Err(error.help("`simulate --rotate` has them play a league"))
        } else if programs.count() > limits::PROGRAMS {
            Err(Diagnostic::error(format!(
                "programs would take more than {} seats, which is the limit",
                limits::PROGRAMS
            )))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn is_league(&self, players: Value) -> bool {
        self.rotates && self.specs.len() as Value > players
    }

    /// The games in which each set of a league's agents goes round the table once.
    pub fn games_in_a_season(&self, players: Value) -> u64 {
        combinations(self.specs.len(), players as usize) * players as u64
    }

    /// The index of each seat's agent. A set of agents goes round the table, and then the next set does. Each season has
    /// them in another order round the table, so that in the end every line-up has played.
    pub fn places_in_league(&self, game: u64, players: Value) -> SmallVec<[usize; 8]> {
        let (seats, season) = (players as usize, self.games_in_a_season(players));
        let (mut order, in_season) = ((game - 1) / season, (game - 1) % season);
        let (mut set, mut places) = (in_season / seats as u64, SmallVec::<[usize; 8]>::new());
        for agent in 0..self.specs.len() {
            let sets_with_it = combinations(self.specs.len() - 1 - agent, seats - 1 - places.len());
            if set >= sets_with_it {
                set -= sets_with_it;
                continue;
            }
            places.push(agent);
            if places.len() == seats {
                break;
            }
        }
        for first in 1..seats {
            let left = (seats - first) as u64;
            places.swap(first, first + (order % left) as usize);
            order /= left;
        }
        places.rotate_right((in_season % seats as u64) as usize);
        places
    }

    /// Where this seat's agent sat in the first game, from 0. In a league, it is the agent's index.
    #[inline]
    pub fn first_seat(&self, seat: Value, game: u64, players: Value) -> usize {
        if self.is_league(players) {
            return self.places_in_league(game, players)[seat as usize - 1];
        }
        let moved = if self.rotates { ((game - 1) % players as u64) as Value } else { 0 };
        (if seat > moved { seat - 1 - moved } else { seat - 1 - moved + players }) as usize
    }

    /// The index of this seat's agent among `specs`.
    #[inline]
    pub fn place(&self, seat: Value, game: u64, players: Value) -> usize {
        self.first_seat(seat, game, players).min(self.specs.len() - 1)
    }

    /// What `--agent` must say to seat the agents as in this game.
    pub fn in_game(&self, game: u64, players: Value) -> Vec<&str> {
        let seats = 1..=if self.rotates { players } else { self.specs.len() as Value };
        let mut texts: Vec<&str> =
            seats.map(|seat| self.specs[self.place(seat, game, players)].text.as_str()).collect();
        while texts.len() > 1 && texts[texts.len() - 2] == texts[texts.len() - 1] {
            texts.pop();
        }
        if texts == ["usual"] { Vec::new() } else { texts }
    }
}

/// The ways to pick so many of `all`, which is at most the agents of a league.
fn combinations(all: usize, picked: usize) -> u64 {
    const SIZE: usize = limits::LEAGUE_AGENTS + 1;
    static PASCAL: [[u32; SIZE]; SIZE] = {
        let (mut rows, mut cell) = ([[0; SIZE]; SIZE], 0);
        while cell < SIZE * SIZE {
            let (row, column) = (cell / SIZE, cell % SIZE);
            rows[row][column] = match (row, column) {
                (_, 0) => 1,
                (0, _) => 0,
                _ => rows[row - 1][column - 1] + rows[row - 1][column],
            };
            cell += 1;
        }
        rows
    };
    PASCAL[all][picked].into()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_league_plays_every_line_up_before_any_twice() {
        for (agents, seats, line_ups) in [(2, 1, 2), (3, 2, 6), (5, 3, 60), (6, 4, 360), (6, 5, 720)] {
            let lineup = Lineup { rotates: true, ..Lineup::new(&vec![Spec::usual(); agents], Duration::MAX) };
            let played: HashSet<_> = (1..=line_ups).map(|game| lineup.places_in_league(game, seats)).collect();
            assert_eq!(played.len() as u64, line_ups);
            assert!(played.iter().all(|places| HashSet::<&usize>::from_iter(places).len() == seats as usize));

            let (season, mut times) = (lineup.games_in_a_season(seats), vec![vec![0; seats as usize]; agents]);
            for game in 1..=season {
                (1..=seats).for_each(|seat| times[lineup.place(seat, game, seats)][seat as usize - 1] += 1);
            }
            assert!(times.concat().iter().all(|times| *times == season / agents as u64), "{times:?}");
        }
    }
}
