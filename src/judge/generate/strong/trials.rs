//! Finds out which goals a candidate meets, by playing it again: with a mutant, or with a condition turned round.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::breeder::Breeder;
use super::suite::{Candidate, Goal, Suite};
use crate::game::LoadedGame;
use crate::game::loaded::Settings;
use crate::limits;
use crate::vm::runtime::Feature;

/// What loading a mutant is counted as, for each instruction of the game.
const STEPS_TO_LOAD: u64 = 20;
/// What a child may take for its contexts, the rarest first. A case of the suite gets a little more each time.
const STEPS_FOR_CONTEXTS: u64 = 1_000_000;

#[derive(Default)]
pub struct Quarry {
    game: Option<LoadedGame>,
    pub is_invalid: bool,
    /// It takes all its steps each time, so one case that catches it must do.
    pub is_endless: bool,
    pub work: u64,
}

pub struct Trials<'a> {
    breeder: &'a Breeder<'a>,
    /// By mutant.
    pub quarries: Vec<Quarry>,
}

/// One goal, with the candidates that it is to be tried on.
struct Job {
    goal: Goal,
    candidates: Vec<usize>,
    quarry: Quarry,
    keeps_game: bool,
    /// For the first so many candidates.
    hits: Vec<bool>,
    work: u64,
}

impl<'a> Trials<'a> {
    pub fn new(breeder: &'a Breeder<'a>) -> Self {
        Self { breeder, quarries: breeder.examiner.catalogue.mutants.iter().map(|_| Quarry::default()).collect() }
    }

    /// Tries each goal that is `wanted` on at most `most` of the suite and the children, until enough meet it. Gives
    /// the work that this took.
    pub fn run(
        &mut self,
        suite: &mut Suite,
        children: &mut [Candidate],
        most: usize,
        wanted: impl Fn(&Suite, &Self, Goal) -> bool,
    ) -> u64 {
        let mut by_goal = IndexMap::<Goal, Vec<usize>, FxBuildHasher>::default();
        let all: Vec<&Candidate> = suite.cases.iter().chain(&*children).collect();
        for (index, candidate) in all.iter().enumerate() {
            let has_room = |goal: &Goal| by_goal.get(goal).is_none_or(|chosen| chosen.len() < most);
            let goals = candidate.untried.iter().copied().filter(|goal| wanted(suite, self, *goal) && has_room(goal));
            let (mut contexts, mutants): (Vec<_>, Vec<_>) = goals.partition(|goal| matches!(goal, Goal::DependOn(_)));
            contexts.sort_by_cached_key(|goal| (suite.record(*goal).cases, suite.record(*goal).tries));
            let steps = if index < suite.cases.len() { STEPS_FOR_CONTEXTS / 16 } else { STEPS_FOR_CONTEXTS };
            contexts.truncate((steps / candidate.cost) as usize);
            mutants.into_iter().chain(contexts).for_each(|goal| by_goal.entry(goal).or_default().push(index));
        }
        let mut jobs = self.jobs(suite, by_goal.into_iter());
        jobs.par_iter_mut().with_max_len(4).for_each(|job| {
            let needed = (Goal::ENOUGH + 1).saturating_sub(suite.record(job.goal).cases).max(Goal::ENOUGH);
            self.work_on(job, &all, needed)
        });

        let (members, work) = (suite.cases.len(), jobs.iter().map(|job| job.work).sum());
        let mut tried = vec![FxHashSet::default(); all.len()];
        for Job { goal, candidates, quarry, hits, .. } in jobs {
            let record = suite.records.entry(goal).or_default();
            for (index, is_hit) in candidates.into_iter().zip(hits) {
                tried[index].insert(goal);
                record.tries += 1;
                if is_hit {
                    record.hits += 1;
                    record.cases += usize::from(index < members);
                    if index < members { &mut suite.cases[index] } else { &mut children[index - members] }
                        .met
                        .push(goal);
                }
            }
            if let Goal::Catch(mutant) = goal {
                self.quarries[mutant] = quarry;
            }
        }
        for (candidate, tried) in
            suite.cases.iter_mut().chain(children).zip(tried).filter(|(_, tried)| !tried.is_empty())
        {
            candidate.untried.retain(|goal| !tried.contains(goal));
        }
        work
    }

    /// Only so many mutants are kept loaded. That is settled here, so that the threads have no say in the work.
    fn jobs(&mut self, suite: &Suite, goals: impl Iterator<Item = (Goal, Vec<usize>)>) -> Vec<Job> {
        let mut room = limits::MUTANT_CODE / self.breeder.examiner.loaded.executable.size.max(1_000);
        for (mutant, quarry) in self.quarries.iter_mut().enumerate() {
            if suite.record(Goal::Catch(mutant)).cases > Goal::ENOUGH {
                quarry.game = None;
            }
            room = room.saturating_sub(quarry.game.is_some().into());
        }
        let mut jobs = Vec::new();
        for (goal, candidates) in goals {
            let mut job =
                Job { goal, candidates, quarry: Quarry::default(), keeps_game: false, hits: Vec::new(), work: 0 };
            if let Goal::Catch(mutant) = goal {
                job.quarry = std::mem::take(&mut self.quarries[mutant]);
                job.keeps_game = job.quarry.game.is_some() || room > 0;
                room = room.saturating_sub(job.quarry.game.is_none().into());
            }
            jobs.push(job);
        }
        jobs
    }

    fn work_on(&self, job: &mut Job, all: &[&Candidate], mut needed: usize) {
        let examiner = self.breeder.examiner;
        if let (Goal::Catch(mutant), None) = (job.goal, &job.quarry.game) {
            job.quarry.game = examiner.load(&examiner.catalogue.mutants[mutant]);
            job.quarry.is_invalid = job.quarry.game.is_none();
            job.work += STEPS_TO_LOAD * examiner.loaded.executable.size;
        }
        for candidate in job.candidates.iter().map(|index| all[*index]) {
            let (is_hit, work) = match (job.goal, &job.quarry.game) {
                (Goal::DependOn(context), _) => self.depends_on(candidate, context),
                (_, Some(game)) => {
                    let (is_caught, steps) = examiner.catches(&candidate.specimen, game);
                    (is_caught, steps + self.breeder.overhead(&candidate.specimen.input))
                }
                _ => break,
            };
            job.hits.push(is_hit);
            job.work += work;
            needed -= usize::from(is_hit);
            job.quarry.is_endless |= is_hit && work > limits::MUTANT_STEPS + candidate.cost;
            if needed == 0 || (is_hit && job.quarry.is_endless) {
                break;
            }
        }
        job.quarry.work += job.work;
        if !job.keeps_game {
            job.quarry.game = None;
        }
    }

    fn depends_on(&self, candidate: &Candidate, context: Feature) -> (bool, u64) {
        let specimen = &candidate.specimen;
        let max_steps = Some(2 * specimen.steps + 2_000);
        let played = self.breeder.examiner.probe(
            &specimen.input,
            Settings { strict: true, flipped: Some(context), max_steps, ..Settings::default() },
        );
        (
            played.error.is_some() || played.machine.observer.output != specimen.answer,
            self.breeder.work_of(&specimen.input, &played),
        )
    }
}
