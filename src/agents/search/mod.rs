//! Monte Carlo tree search, for any number of players, with chance and secrets.
//!
//! Each playout starts in one of the worlds that the seat may be in. A node of the tree stands for what one player has
//! seen and answered, so no player in a playout uses what they couldn't know.

mod advice;
mod allowance;
mod averages;
mod descent;
mod findings;
mod node_keys;
mod pace;
mod payoffs;
mod proofs;
mod tree;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use advice::Advice;
use allowance::Allowance;
use descent::Descent;
use findings::Finding;
pub use findings::{Findings, Ranked, Ranking};
use payoffs::Payoffs;
use tree::{NodeId, Tree};

use super::Mishaps;
use crate::game::{Playout, Playouts, Seat, Session};
use crate::lang::ir::{ChoiceId, Game, Policy};
use crate::vm::flat::Cause;
use crate::vm::runtime::{Chance, Executable, Stream};

/// Its multiples spread evenly between whole numbers, however many are taken.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
/// Only so many playouts are compared with those of the usual option, one by one.
const MOST_COMPARED: u32 = 2_000_000;
/// The counts of a tree stay far from overflowing.
const MOST_TRIES: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub enum Goal {
    /// The best option. The usual one has to be beaten. If it is patient, some playouts may run to the game's own limit.
    Answer { usual: Option<usize>, is_patient: bool },
    /// What each option is worth.
    Ranking,
}

impl Goal {
    pub fn usual(self) -> Option<usize> {
        if let Self::Answer { usual, .. } = self { usual } else { None }
    }
}

#[derive(Clone, Copy)]
pub enum Limit {
    Playouts(u32),
    Deadline(Instant),
}

/// Whether this policy answers a choice otherwise than at random.
pub fn has_first_guess(game: &Game, policy: Policy, choice: ChoiceId) -> bool {
    let by_strategy = matches!(policy, Policy::Strategy(id) if game.strategies[id].ways.contains_key(&choice));
    by_strategy || game.choices[choice].called().is_none_or(|called| called.usual.is_some())
}

/// What one thread's search leaves to the next in the same game.
pub struct Memory {
    tree: Tree,
    advice: Advice,
    payoffs: Payoffs,
}

impl Memory {
    /// The trees of all threads share their room.
    pub fn new(threads: usize) -> Self {
        Self { tree: Tree::new(threads), advice: Advice::default(), payoffs: Payoffs::default() }
    }

    /// Keeps what still holds after these answers, of which the first is to the question that was searched last.
    pub fn move_on(&mut self, answers: &[Option<u32>]) {
        self.tree.move_on(answers, |node, arm| {
            if node.shares {
                self.advice.note_real_answer(arm.code, node.player);
            }
        });
    }
}

/// One question, as all threads that search it have it.
pub struct Task<'a> {
    executable: &'a Executable,
    playouts: &'a Playouts,
    /// Each waits at the question, and comes with the sum of the weights up to its own.
    worlds: Vec<(Session, f64)>,
    options: usize,
    step_limit: u64,
    policy: Policy,
    goal: Goal,
    limit: Limit,
    stop: &'a AtomicBool,
    /// One thread has proved all that is wanted.
    is_settled: AtomicBool,
}

impl<'a> Task<'a> {
    /// Each world comes with its weight. There is at least one.
    pub fn new(
        seat: &Seat<'a>,
        mut worlds: Vec<(Session, f64)>,
        playouts: &'a Playouts,
        policy: Policy,
        goal: Goal,
        limit: Limit,
        stop: &'a AtomicBool,
    ) -> Self {
        let mut total = 0.0;
        for (world, weight) in &mut worlds {
            playouts.ready(world);
            total += *weight;
            *weight = total;
        }
        let (options, step_limit) = (seat.options(), seat.step_limit());
        let is_settled = AtomicBool::new(false);
        let executable = seat.rules();
        Self { executable, playouts, worlds, options, step_limit, policy, goal, limit, stop, is_settled }
    }

    /// The first thread tries each option even if the time is up.
    pub fn search(&self, memory: &mut Memory, stream: Stream, is_first: bool) -> Findings {
        let (mut mishaps, mut allowance) = (Mishaps::default(), self.allowance());
        let mut descent = Descent::new(self, memory, stream);
        let mut session = self.playouts.scratch(&self.worlds[0].0);
        let (seed, first_world) = (stream.branch(1).0, stream.branch(2).fraction());
        // By option, in this search.
        let (mut tries, mut paid) = (vec![0_u32; self.options], vec![Vec::new(); self.options]);
        for played in 0..MOST_TRIES.saturating_sub(descent.tree().node(NodeId::ROOT).tries) {
            let has_tried_all = played as usize >= self.options;
            let is_over = match self.limit {
                Limit::Playouts(most) => played >= most || (has_tried_all && allowance.is_spent()),
                Limit::Deadline(end) => (has_tried_all || !is_first) && Instant::now() >= end,
            };
            if is_over || self.stop.load(Ordering::Relaxed) || self.is_settled.load(Ordering::Relaxed) {
                break;
            }
            let Some(option) = self.next_option(&mut descent, &tries) else {
                self.is_settled.store(true, Ordering::Relaxed);
                break;
            };
            // Every option meets the same worlds and luck, in the same order, so that less of a difference is noise.
            let world = self.world((first_world + f64::from(tries[option]) * GOLDEN_RATIO).fract());
            let luck = Chance::new(seed, tries[option].into());
            tries[option] += 1;
            descent.begin(option, &luck);
            let steps = allowance.limit(option);
            let playout = Playout { world, answer: option as u64, luck, steps, policy: self.policy };
            let ending = self.playouts.play(&playout, &mut session, &mut descent);
            match &ending {
                Err(fault) if fault.cause == Cause::Steps => allowance.note_cut_off(option),
                _ => allowance.note_end(session.machine.steps_used()),
            }
            mishaps.count_playout();
            if let Err(fault) = &ending {
                mishaps.count(&session.machine, fault);
            }
            let payoff = descent.learn(&session.machine, ending.ok());
            if self.goal.usual().is_some() && played < MOST_COMPARED {
                paid[option].push(payoff);
            }
        }
        let options = (0..self.options).map(|option| Finding::of(memory, option, &paid, self.goal.usual()));
        Findings { options: options.collect(), mishaps }
    }

    fn allowance(&self) -> Allowance {
        let playouts = if let Limit::Playouts(count) = self.limit { count } else { MOST_TRIES };
        let mut allowance = Allowance::new(self.step_limit, self.options, playouts);
        if let Goal::Answer { is_patient: false, .. } = self.goal {
            allowance.lose_patience();
        }
        allowance
    }

    /// `None` if there is nothing more to find out.
    fn next_option(&self, descent: &mut Descent<'_>, tries: &[u32]) -> Option<usize> {
        let option = descent.first_option(matches!(self.goal, Goal::Ranking))?;
        // Each playout of another option is compared with one of the usual option.
        match self.goal.usual() {
            Some(usual)
                if tries[usual] <= tries[option] && descent.tree().arms(NodeId::ROOT)[usual].proof.is_none() =>
            {
                Some(usual)
            }
            _ => Some(option),
        }
    }

    /// `place` is from 0 up to 1.
    fn world(&self, place: f64) -> &Session {
        let last = self.worlds.len() - 1;
        let place = place * self.worlds[last].1;
        &self.worlds[self.worlds.partition_point(|(_, up_to)| *up_to <= place).min(last)].0
    }
}
