//! Finds rules of decisions that pay to follow whenever they are offered.
//!
//! One step away from usual play changes a long game too little for the gradient to notice, but a habit shows in the wins.
//! So each rule is tried as a habit, and the worse half is dropped again and again.

use std::collections::BTreeSet;

use super::Study;
use super::arena::{Arena, Match, Outcome, Player, Side};
use super::formula::{Formula, Term};
use super::model::Kind;
use super::trials::{self, Allowance, Lead};
use super::weights::Weights;
use crate::lang::diagnostics::Diagnostic;

/// The most of the training that this may take, and the most games for each rule.
const SHARE: f64 = 0.4;
const GAMES_FOR_A_RULE: u64 = 2_000;
/// In which it is seen who is offered what.
const FIRST_GAMES: u64 = 200;
/// These are tried one on top of another.
const FINALISTS: usize = 6;
/// By how many standard errors a habit must lead.
const PROOF: f64 = 1.5;

/// A block, and the constant atom of one of its heads.
pub type Habit = (usize, usize);

pub struct Habits {
    pub found: Vec<Habit>,
    pub spent: Allowance,
}

impl Study<'_> {
    pub fn formula_of(&self, habits: &[Habit]) -> Formula {
        let mut formula = Formula::usual(&self.model);
        for (rank, &(block, atom)) in habits.iter().rev().enumerate() {
            let weight = 100 * (rank + 1);
            formula.terms[block].push(Term { atom, context: 0, weight: weight as f64, pull: weight as f32 });
        }
        formula
    }

    pub fn find_habits(&self, arena: &mut Arena, whole: Allowance) -> Result<Habits, Diagnostic> {
        let mut habits = Habits { found: Vec::new(), spent: Allowance { games: 0, work: 0 } };
        if self.model.topics.iter().all(|topic| topic.kind != Kind::Decision) {
            return Ok(habits);
        }
        let share = whole.times(SHARE);
        let mut candidates = self.offered_rules(arena, share.times(0.1), &mut habits.spent)?;
        let rounds = 2 + (candidates.len() / FINALISTS).max(1).ilog2() as usize;
        let share = Allowance { games: share.games.min(GAMES_FOR_A_RULE * candidates.len() as u64), ..share };
        for round in 1.. {
            let camps = BTreeSet::from_iter(candidates.iter().map(|(block, _)| self.model.blocks[*block].camp));
            let each = share.times(0.9 / (rounds * (candidates.len() + camps.len()).max(1)) as f64);
            if each.games == 0 || self.setting.is_stopped() {
                break;
            }
            let is_final = candidates.len() <= FINALISTS;
            let mut leads = Vec::new();
            for camp in camps {
                let mut play = |all: &[Habit], spent: &mut Allowance| {
                    let (formula, sides) = (self.formula_of(all), self.sides_of(arena, camp));
                    let own = Player::Best(&formula);
                    let match_of =
                        |game| Match::new(sides[game as usize % sides.len()], own, Player::Fixed(self.opponent));
                    let (seed, games) = (self.seed_for(Self::HABITS + round), Vec::from_iter(0..each.games));
                    let played = trials::play(self.setting, (arena, &self.model), (seed, &games), each.work, match_of)?;
                    spent.add(&played);
                    Ok::<Vec<Outcome>, Diagnostic>(played)
                };
                let mut without = play(&habits.found, &mut habits.spent)?;
                for habit in candidates.iter().filter(|(block, _)| self.model.blocks[*block].camp == camp) {
                    let with = play(&[habits.found.as_slice(), &[*habit]].concat(), &mut habits.spent)?;
                    let lead = Lead::in_payoff(&with, &without);
                    // One that changes no game is what usual play does.
                    if lead.error > 0.0 || lead.mean > 0.0 {
                        leads.push((lead.mean, *habit));
                    }
                    if is_final && lead.is_above(PROOF) {
                        habits.found.push(*habit);
                        without = with;
                    }
                }
            }
            self.setting.advance(Self::TRAINING_SHARE * habits.spent.share_of(whole));
            if is_final {
                break;
            }
            leads.sort_by(|a, b| b.0.total_cmp(&a.0));
            candidates = leads.iter().take(FINALISTS.max(candidates.len() / 2)).map(|(_, habit)| *habit).collect();
        }
        Ok(habits)
    }

    /// Those that a player who has learnt nothing happens to follow.
    fn offered_rules(
        &self,
        arena: &mut Arena,
        allowance: Allowance,
        spent: &mut Allowance,
    ) -> Result<Vec<Habit>, Diagnostic> {
        let formula = Weights::new(&self.model, &[]).formula(&self.model);
        let games = Vec::from_iter(0..FIRST_GAMES.min(allowance.games));
        let match_of = |_| Match::new(Side::Seat(1), Player::Exploring(&formula), Player::Exploring(&formula));
        let seed = self.seed_for(Self::HABITS);
        spent.add(&trials::play(self.setting, (arena, &self.model), (seed, &games), allowance.work, match_of)?);
        let followed = BTreeSet::from_iter(arena.workers.iter_mut().flat_map(|worker| worker.followed.drain()));
        let habit = |(block, head): (usize, usize)| {
            Some((block, self.model.topics[self.model.blocks[block].topic].heads[head].constant?))
        };
        Ok(followed.into_iter().filter_map(habit).collect())
    }
}
