//! The agent `search` in one seat of one game.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use rayon::prelude::*;

use super::search::{Findings, Goal, Limit, Memory, Ranking, Task, has_first_guess};
use super::worlds::{Fit, Worlds};
use super::{Mishaps, exhaustive};
use crate::game::{Playouts, Seat, Session, Thinking};
use crate::lang::ir::Policy;
use crate::lang::secrecy::Hidden;
use crate::solve::Budget;
use crate::vm::runtime::Stream;

/// After this many searches in a row without an ending, the game is taken for endless, and most questions are not searched.
const FRUITLESS_SEARCHES: u64 = 32;
/// A search by the clock spends as much on its worlds as one with this many playouts for each second.
const PLAYOUTS_OF_A_SECOND: f64 = 2_000.0;

pub struct Searcher {
    playouts: Arc<Playouts>,
    thinking: Thinking,
    /// Usual play, or the strategy that takes its place.
    policy: Policy,
    /// For its worlds, which last from question to question.
    stream: Stream,
    worlds: Option<Worlds>,
    /// What its last search has left, one for each thread; and how many answers had been given by then.
    memories: Vec<Memory>,
    answers_then: usize,
    /// The questions since one of its playouts last came to an ending.
    fruitless: u64,
}

impl Searcher {
    pub fn new(playouts: Arc<Playouts>, thinking: Thinking, policy: Policy, stream: Stream) -> Self {
        Self { playouts, thinking, policy, stream, worlds: None, memories: Vec::new(), answers_then: 0, fruitless: 0 }
    }

    pub fn policy(&self) -> Policy {
        self.policy
    }

    /// In fog, a seat that has lost track of the game never finds it again.
    pub fn has_given_up(&self) -> bool {
        self.worlds.as_ref().is_some_and(Worlds::is_lost_for_good)
    }

    /// A game that is resumed must go on as it would have, and resuming searches nothing. One by the clock never would.
    pub fn forget_its_searches(&mut self) {
        self.fruitless = 0;
        if let Thinking::Playouts(_) = self.thinking {
            self.memories.clear();
        }
    }

    /// What all work but the playouts themselves is measured by.
    fn size(&self) -> u32 {
        match self.thinking {
            Thinking::Playouts(count) => count,
            Thinking::Time(time) => (time.as_secs_f64() * PLAYOUTS_OF_A_SECOND) as u32,
        }
    }

    /// Brings its worlds up to the seat's question.
    pub fn follow(&mut self, seat: &Seat<'_>) {
        // Where only sealed answers are hidden, the worlds begin afresh before each of those.
        if self.worlds.is_none() || seat.rules().program.hidden == Hidden::SealedAnswers {
            self.worlds = Worlds::new(seat, self.size(), self.stream);
        }
        if let Some(worlds) = &mut self.worlds {
            worlds.follow(seat);
        }
    }

    /// An endless game may ask millions of questions, so where no playout ends, searches get briefer and then rarer.
    pub fn answer(&mut self, seat: &Seat<'_>, mut stream: Stream, stop: &AtomicBool) -> (u64, Mishaps) {
        self.fruitless += 1;
        let is_patient = self.fruitless.is_power_of_two() && self.fruitless.ilog2().is_multiple_of(3);
        if self.fruitless > FRUITLESS_SEARCHES && !is_patient {
            return (stream.below(seat.options() as u64), Mishaps::default());
        }
        let is_proposed = has_first_guess(seat.rules().game(), self.policy, seat.choice_id());
        let goal = Goal::Answer { usual: is_proposed.then_some(seat.proposed() as usize), is_patient };
        let ranking = self.rank(seat, goal, stream, stop);
        if !ranking.mishaps.are_all_cut_off() {
            self.fruitless = 0;
        }
        (ranking.options.first().map_or(seat.proposed(), |best| best.index as u64), ranking.mishaps)
    }

    /// It is the same however often it is asked for.
    pub fn hint(&mut self, seat: &Seat<'_>, stream: Stream) -> Ranking {
        self.forget_its_searches();
        self.rank(seat, Goal::Ranking, stream, Budget::default().stop)
    }

    /// It depends only on the streams, and on what the seat has been shown. Without a world, no option is ranked.
    fn rank(&mut self, seat: &Seat<'_>, goal: Goal, stream: Stream, stop: &AtomicBool) -> Ranking {
        let limit = match self.thinking {
            Thinking::Playouts(count) => Limit::Playouts(count),
            Thinking::Time(time) => Limit::Deadline(Instant::now() + time),
        };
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
            && let Some(options) = exhaustive::rank(seat.number(), &worlds, self.size(), stream)
        {
            Ranking { options, mishaps: Mishaps::default() }
        } else {
            self.search(seat, worlds, goal, limit, stream, stop)
        };
        ranking.mishaps.count_question(fit);
        ranking
    }

    /// By the clock, each thread grows a tree of its own, and what they have found is added up.
    fn search(
        &mut self,
        seat: &Seat<'_>,
        worlds: Vec<(Session, f64)>,
        goal: Goal,
        limit: Limit,
        stream: Stream,
        stop: &AtomicBool,
    ) -> Ranking {
        let task = Task::new(seat, worlds, &self.playouts, self.policy, goal, limit, stop);
        let threads = if let Limit::Deadline(_) = limit { rayon::current_num_threads() } else { 1 };
        let answers_then = std::mem::replace(&mut self.answers_then, seat.open_answers().len());
        let answers = seat.open_answers().get(answers_then..).unwrap_or_default();
        if answers.is_empty() {
            self.memories.clear();
        }
        self.memories.resize_with(threads, || Memory::new(threads));
        let search = |(thread, memory): (usize, &mut Memory)| {
            memory.move_on(answers);
            task.search(memory, stream.branch(thread as u64), thread == 0)
        };
        let findings: Vec<Findings> = match self.memories.as_mut_slice() {
            [only] => vec![search((0, only))],
            all => all.par_iter_mut().enumerate().with_max_len(1).map(search).collect(),
        };
        Findings::rank(findings, goal.usual(), stream)
    }
}
