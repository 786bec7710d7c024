//! The agent `best`. It solves a game when it is first asked, and keeps that for all threads and later games.

use std::sync::{Arc, Mutex, PoisonError};

use super::oracle::Oracle;
use super::solution::{Seated, Strategy};
use super::solve;
use super::{Budget, Refusal, Request};
use crate::game::{Seat, Session};
use crate::lang::ir::Policy;
use crate::lang::secrecy::Hidden;
use crate::vm::runtime::{Audience, Executable, Machine, Stream};

/// One option of a question.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// For the seat that is asked.
    pub payoff: f64,
    /// With which best play takes it.
    pub chance: f64,
    /// The chance keeps others guessing. Otherwise it only shares out what is equally good.
    pub is_mixed: bool,
}

impl Choice {
    /// Those that best play takes most come first, and then those that pay most.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let rank = |option: &Self| (option.chance, if option.chance > 0.0 { 0.0 } else { option.payoff });
        rank(other).partial_cmp(&rank(self)).unwrap_or(std::cmp::Ordering::Equal)
    }

    /// The index of one of the options, by their chances.
    pub fn pick(options: &[Self], stream: &mut Stream) -> u64 {
        let possible = Vec::from_iter((0..).zip(options).filter(|(_, option)| option.chance > 0.0));
        let mut left = stream.fraction();
        for (index, option) in &possible {
            left -= option.chance;
            if left < 0.0 {
                return *index;
            }
        }
        possible.last().map_or(0, |(index, _)| *index)
    }
}

/// `None` where the graph of states has shown that nothing hidden matters.
type Solved = Result<Option<Arc<super::tree::MixedStrategy>>, Refusal>;

pub struct Best {
    executable: Arc<Executable>,
    seated: Machine,
    threads: usize,
    oracle: Oracle,
    /// One for each way in which agents sit, in a game that can hide something.
    solved: Mutex<Vec<(Vec<Policy>, Solved)>>,
}

impl Best {
    pub fn new(executable: &Arc<Executable>, seated: &Machine, threads: usize) -> Self {
        let mut seated = seated.copy_for(Audience::Nobody);
        seated.drop_scripts();
        Self {
            executable: executable.clone(),
            seated,
            threads,
            oracle: Oracle::new(executable),
            solved: Mutex::default(),
        }
    }

    /// Whoever answers from outside the program is taken to play best too. `any_world` gives a game that the seat
    /// cannot tell from its own.
    pub fn rank(
        &self,
        seat: &Seat<'_>,
        any_world: impl FnOnce() -> Option<Session>,
        budget: &Budget<'_>,
    ) -> Result<Vec<Choice>, Refusal> {
        let budget = &Budget { threads: self.threads, ..*budget };
        let world = if self.executable.program.hidden == Hidden::Nothing {
            seat.open_game()
        } else if let Some(strategy) = self.solution(seat.policies(), budget)? {
            return strategy.options(seat).ok_or(Refusal::Unforeseen);
        } else {
            any_world()
        };
        self.oracle.rank(&self.seated, world.ok_or(Refusal::Unforeseen)?.machine, budget)
    }

    fn solution(&self, policies: Vec<Policy>, budget: &Budget<'_>) -> Solved {
        let mut all = self.solved.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, solved)) = all.iter().find(|(known, _)| *known == policies) {
            return solved.clone();
        }
        let game = Seated { executable: &self.executable, machine: &self.seated };
        let request = Request { policies: policies.clone(), ..Request::default() };
        let solved = solve(game.into(), &request, budget).map(|solution| match solution.strategy {
            Some(Strategy::Mixed(strategy)) => Some(Arc::new(strategy)),
            _ => None,
        });
        all.push((policies, solved.clone()));
        solved
    }
}
