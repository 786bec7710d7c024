//! The agent `search` in one seat of one game.

use super::search::{Effort, Ranking, Search};
use super::worlds::{Fit, Worlds};
use super::{Mishaps, exhaustive};
use crate::game::{Playouts, Seat};
use crate::lang::secrecy::Hidden;
use crate::vm::runtime::Stream;

/// After this many searches in a row without an ending, the game is taken for endless, and most questions are not searched.
const FRUITLESS_SEARCHES: u64 = 32;

pub struct Searcher {
    playouts: u32,
    /// For its worlds, which last from question to question.
    stream: Stream,
    worlds: Option<Worlds>,
    /// The questions since one of its playouts last came to an ending.
    pub fruitless: u64,
}

impl Searcher {
    pub fn new(playouts: u32, stream: Stream) -> Self {
        Self { playouts, stream, worlds: None, fruitless: 0 }
    }

    /// In fog, a seat that has lost track of the game never finds it again.
    pub fn has_given_up(&self) -> bool {
        self.worlds.as_ref().is_some_and(Worlds::is_lost_for_good)
    }

    /// Brings its worlds up to the seat's question.
    pub fn follow(&mut self, seat: &Seat<'_>) {
        // Where only sealed answers are hidden, the worlds begin afresh before each of those.
        if self.worlds.is_none() || seat.rules().program.hidden == Hidden::SealedAnswers {
            self.worlds = Worlds::new(seat, self.playouts, self.stream);
        }
        if let Some(worlds) = &mut self.worlds {
            worlds.follow(seat);
        }
    }

    /// An endless game may ask millions of questions, so where no playout ends, searches get briefer and then rarer.
    pub fn answer(&mut self, seat: &Seat<'_>, playouts: &Playouts, mut stream: Stream, mishaps: &mut Mishaps) -> u64 {
        self.fruitless += 1;
        let is_patient = self.fruitless.is_power_of_two() && self.fruitless.ilog2().is_multiple_of(3);
        if self.fruitless > FRUITLESS_SEARCHES && !is_patient {
            return stream.below(seat.options() as u64);
        }
        let ranking = self.rank(seat, playouts, stream, is_patient);
        if !ranking.mishaps.are_all_cut_off() {
            self.fruitless = 0;
        }
        mishaps.add(ranking.mishaps);
        ranking.options.first().map_or(seat.proposed(), |best| best.index as u64)
    }

    /// It depends only on the streams, and on what the seat has been shown. Without a world, no option is ranked.
    pub fn rank(&mut self, seat: &Seat<'_>, playouts: &Playouts, stream: Stream, is_patient: bool) -> Ranking {
        let open = seat.open_game();
        let is_open = open.is_some();
        let (worlds, fit) = match open {
            Some(game) => (vec![(game, 1.0)], Fit::All),
            None => {
                self.follow(seat);
                let sessions = self.worlds.iter().flat_map(Worlds::sessions);
                let fit = self.worlds.as_ref().map_or(Fit::Lost, Worlds::fit);
                (sessions.map(|(session, weight)| (session.clone(), weight)).collect(), fit)
            }
        };
        let mut ranking = if worlds.is_empty() {
            Ranking { options: Vec::new(), mishaps: Mishaps::default() }
        } else if !is_open
            && fit == Fit::All
            && let Some(options) = exhaustive::rank(seat.number(), &worlds, self.playouts, stream)
        {
            Ranking { options, mishaps: Mishaps::default() }
        } else {
            Search::new(seat, stream).rank(seat, worlds, playouts, Effort { playouts: self.playouts, is_patient })
        };
        ranking.mishaps.count_question(fit);
        ranking
    }
}
