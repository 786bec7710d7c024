//! The raw counts of a simulation.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Variant;
use super::lengths::Lengths;
use super::pairing::{Key, Pairs};
use super::readings::Readings;
use super::roles::Roles;
use super::scores::Scores;
use super::sums::CrossSums;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Column, EndingId, EnumId, Slot, Table};
use crate::vm::flat::Cause;
use crate::vm::picture::Jumps;
use crate::vm::runtime::{Executable, Fallible, Fault, Machine, OptionTally};

/// How many games of a kind are kept by number.
pub const NAMED: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub games: u64,
    /// Also those that everyone lost.
    pub without_winner: u64,
    /// Games that hit a limit, a fault or an `error` ending. They have no length and no winner.
    pub unfinished: u64,
    /// The first of those, by number, each with its cause.
    pub first_unfinished: Vec<(u64, Diagnostic)>,
    /// Of those, the ones that reached the step limit.
    pub stuck: u64,
    /// Of all games together.
    pub steps: u64,
    pub turns: Lengths,
    pub rounds: Lengths,
    /// Turns, rounds and the game's number. Of equal games, the first.
    pub shortest: Option<(u64, u64, u64)>,
    pub longest: Option<(u64, u64, Reverse<u64>)>,
    /// From seat 1.
    pub seat_wins: Vec<u64>,
    /// Games in which a player of the camp won.
    pub camp_wins: Vec<u64>,
    pub roles: Roles,
    pub endings: Vec<u64>,
    pub fired: Vec<u64>,
    /// By choice.
    pub asked: Vec<u64>,
    pub options: OptionTally,
    pub scores: Scores,
    /// By the square's number.
    pub landings: Vec<u64>,
    pub jumps: Jumps,
    pub measures: Vec<Readings>,
    pub(super) pairs: Pairs,
    /// The same by name, once the run is over. Empty unless this and the first variant played the same games.
    pub with_base: HashMap<Key, CrossSums>,
}

fn add_one(counts: &mut [u64], index: i64) {
    if let Some(count) = counts.get_mut(index as usize) {
        *count += 1;
    }
}

fn add_all(counts: &mut [u64], others: &[u64]) {
    counts.iter_mut().zip(others).for_each(|(count, other)| *count += other);
}

fn add_jumps(jumps: &mut Jumps, others: &Jumps) {
    others.iter().for_each(|(squares, times)| *jumps.entry(*squares).or_default() += times);
}

impl Tally {
    pub fn new(variant: &Variant) -> Self {
        let (seated, game) = (variant.series.start(), variant.game());
        Self {
            seat_wins: vec![0; seated.state.player_count() as usize],
            camp_wins: vec![0; game.members(EnumId::CAMP).len()],
            roles: Roles::new(game.members(EnumId::ROLE).len()),
            endings: vec![0; game.endings.len()],
            fired: vec![0; game.rules.len()],
            asked: vec![0; game.choices.len()],
            scores: Scores::new(&variant.lineup, &variant.executable, variant.players()),
            landings: vec![0; seated.observer.landings().len()],
            measures: game.measures.iter().take(variant.executable.program.readings.len()).map(Readings::new).collect(),
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn count(&mut self, game: u64, ending: &Fallible<EndingId>, m: &Machine, executable: &Executable) {
        self.games += 1;
        self.steps = self.steps.saturating_add(m.steps_used());
        let own = |player, column| m.state.field(Table::Players, player, column);
        if !self.roles.sums.is_empty() {
            self.roles.count(m, if ending.is_ok() { m.state.winners() } else { &[] });
        }
        match ending {
            Ok(ending) => {
                self.endings[*ending] += 1;
                self.scores.count(game, *ending, m, executable);
            }
            Err(fault) => return self.count_unfinished(game, fault, m),
        }
        for (index, measure) in self.measures.iter_mut().enumerate() {
            measure.count(game, executable.readings(m, index.into()));
        }
        let (turns, rounds) = (m.state.get(Slot::TURNS) as u64, m.state.get(Slot::ROUND) as u64);
        self.turns.add(turns, 1);
        self.rounds.add(rounds, 1);
        if self.shortest.zip(self.longest).is_none_or(|(shortest, longest)| turns <= shortest.0 || turns >= longest.0) {
            self.note_extreme(turns, rounds, game);
        }
        let winners = m.state.winners();
        self.without_winner += u64::from(winners.is_empty());
        for winner in winners {
            add_one(&mut self.seat_wins, winner - 1);
        }
        for (camp, wins) in (0..).zip(&mut self.camp_wins) {
            *wins += u64::from(winners.iter().any(|winner| own(*winner, Column::CAMP) == camp));
        }
    }

    #[inline(never)]
    fn note_extreme(&mut self, turns: u64, rounds: u64, game: u64) {
        self.shortest = Some(self.shortest.map_or((turns, rounds, game), |other| other.min((turns, rounds, game))));
        self.longest = self.longest.max(Some((turns, rounds, Reverse(game))));
    }

    #[cold]
    fn count_unfinished(&mut self, game: u64, fault: &Fault, m: &Machine) {
        self.unfinished += 1;
        self.scores.count_unfinished(game, m.state.player_count());
        self.stuck += u64::from(fault.cause == Cause::Steps);
        if self.first_unfinished.len() < NAMED {
            self.first_unfinished.push((game, m.diagnostic(fault)));
        }
    }

    /// Adds what the machine counted by itself, over all its games.
    pub(super) fn with_counts_of(mut self, mut m: Machine) -> Self {
        self.options.merge(m.take_option_tally());
        add_all(&mut self.fired, m.observer.fired());
        add_all(&mut self.asked, m.observer.asked());
        add_all(&mut self.landings, m.observer.landings());
        add_jumps(&mut self.jumps, &m.observer.jumps);
        self
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.stuck += other.stuck;
        self.steps = self.steps.saturating_add(other.steps);
        self.games += other.games;
        self.without_winner += other.without_winner;
        self.scores.merge(&other.scores);
        add_all(&mut self.asked, &other.asked);
        self.options.merge(other.options);
        self.unfinished += other.unfinished;
        self.first_unfinished.extend(other.first_unfinished);
        self.first_unfinished.sort_by_key(|(game, _)| *game);
        self.first_unfinished.truncate(NAMED);
        self.turns.merge(&other.turns);
        self.rounds.merge(&other.rounds);
        self.shortest = self.shortest.into_iter().chain(other.shortest).min();
        self.longest = self.longest.max(other.longest);
        add_all(&mut self.seat_wins, &other.seat_wins);
        add_all(&mut self.camp_wins, &other.camp_wins);
        self.roles.merge(&other.roles);
        self.pairs.merge(other.pairs);
        self.measures.iter_mut().zip(other.measures).for_each(|(measure, other)| measure.merge(other));
        add_all(&mut self.endings, &other.endings);
        add_all(&mut self.fired, &other.fired);
        add_all(&mut self.landings, &other.landings);
        add_jumps(&mut self.jumps, &other.jumps);
    }
}
