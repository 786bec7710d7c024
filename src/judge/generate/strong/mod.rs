//! Searches for a small set of inputs that leaves little untested, by editing good inputs as a fuzzer does.
//!
//! Each generation is made from what was known before it and is weighed in order, and the budget is counted in steps.
//! So the threads have no say in the result.

mod breeder;
mod edits;
mod purposes;
mod suite;
mod trials;

use std::cmp::Reverse;

use breeder::{Attempt, Breeder, Parent};
use indexmap::IndexMap;
use rayon::prelude::*;
use suite::{Candidate, Goal, Record, Suite};
use trials::Trials;

use super::{Causes, Example};
use crate::game::formats::Style;
use crate::judge::coverage::{Coverage, Examiner};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Input, Repeat};
use crate::vm::runtime::{Chance, Findings};

const GENERATION: u64 = 96;
/// Of a generation, those with the most promise are tried on all goals.
const FINALISTS: usize = 4;
/// A mutant that few cases catch is tried on this many of each generation.
const HUNTERS: usize = 12;
/// The search ends after this many generations in which the set has got no better.
const PATIENCE: u64 = 40;
/// An edited input is no longer than this, or than twice a typical fresh one.
const SMALL_BYTES: usize = 2_000;
const LARGE_BYTES: usize = 4 << 20;
/// One case in this many is large.
const LARGE_SHARE: usize = 10;
/// An edited input's game may take this many steps, or a few times what a long fresh one does.
const SMALL_STEPS: u64 = 20_000;

pub struct Search<'a> {
    pub examiner: &'a Examiner<'a>,
    pub seed: u64,
    pub count: usize,
    /// In steps.
    pub budget: u64,
    pub max_steps: Option<u64>,
}

pub struct Found<'a> {
    /// Each with what it is there for.
    pub cases: Vec<(Example, Vec<String>)>,
    pub coverage: Coverage<'a>,
}

struct Progress<'a> {
    search: &'a Search<'a>,
    breeder: &'a Breeder<'a>,
    trials: Trials<'a>,
    suite: Suite,
    /// Each of these had something that no input before it had.
    parents: Vec<Parent>,
    /// By mutant that nothing has caught: the latest input that made it go another way.
    near_misses: IndexMap<usize, Parent>,
    /// By spot, of all inputs so far.
    findings: Vec<Findings>,
    /// Such inputs are used only if the first that were valid were all so.
    allows_warnings: bool,
    allows_chance: bool,
    most_bytes: usize,
    most_steps: u64,
    attempts: u64,
    generation: u64,
    work: u64,
    /// The part of that which went on finalists, and on contexts that no answer has depended on.
    work_on_contexts: u64,
}

impl<'a> Search<'a> {
    /// `on_progress` is told how much of the budget is spent.
    pub fn run(&self, on_progress: impl Fn(u64)) -> Result<Found<'a>, Diagnostic> {
        let breeder = Breeder::new(self.examiner, self.max_steps);
        let mut progress = Progress {
            search: self,
            breeder: &breeder,
            trials: Trials::new(&breeder),
            suite: Suite { cases: Vec::new(), room: self.count, records: Default::default() },
            parents: Vec::new(),
            near_misses: IndexMap::new(),
            findings: vec![Findings::default(); self.examiner.catalogue.spots],
            allows_warnings: false,
            allows_chance: false,
            most_bytes: SMALL_BYTES,
            most_steps: SMALL_STEPS,
            attempts: 0,
            generation: 0,
            work: 0,
            work_on_contexts: 0,
        };
        progress.begin()?;
        progress.add_large_inputs();
        let (mut best, mut improved) = (0, 0);
        while progress.work < self.budget && progress.generation < improved + PATIENCE {
            on_progress(progress.work);
            let children = progress.breed();
            progress.weigh(children);
            if progress.suite.worth() > best {
                (best, improved) = (progress.suite.worth(), progress.generation);
            }
        }
        Ok(purposes::explain(self.examiner, progress.suite))
    }
}

impl Progress<'_> {
    fn attempt(&mut self, count: u64, make: impl Fn(&Self, u64, Chance) -> Attempt + Sync) -> Vec<Attempt> {
        // Counted down, so that an input doesn't share its draws with the games that are played on it.
        let one = |index: u64| make(self, index, Chance::new(self.search.seed, u64::MAX - self.attempts - index));
        let attempts: Vec<_> = (0..count).into_par_iter().map(one).collect();
        self.attempts += count;
        self.work += attempts.iter().map(|attempt| attempt.work).sum::<u64>();
        attempts
    }

    fn valid(&self, attempts: Vec<Attempt>) -> Vec<Candidate> {
        let allowed = attempts.into_iter().filter(|attempt| self.allows_warnings || !attempt.has_warning);
        allowed.filter_map(|attempt| attempt.outcome.ok()).collect()
    }

    /// The first inputs are drawn as `generate` draws them, a few at a time because they may be costly.
    fn begin(&mut self) -> Result<(), Diagnostic> {
        let (mut causes, mut valid) = (Causes::default(), Vec::new());
        let is_worth_more = |progress: &Self, valid: usize| match valid {
            0 => progress.work < progress.search.budget,
            _ => valid < GENERATION as usize && progress.work < progress.search.budget / 16,
        };
        while self.attempts < super::PATIENCE && is_worth_more(self, valid.len()) {
            for attempt in
                self.attempt(8, |progress, _, chance| progress.breeder.fresh(chance, Style::default(), u64::MAX))
            {
                match attempt.outcome {
                    Ok(_) => valid.push(attempt),
                    Err(cause) => causes.add(cause),
                }
            }
        }
        if valid.is_empty() {
            return Err(causes.explain(0, self.search.count, self.attempts));
        }
        self.allows_warnings = valid.iter().all(|attempt| attempt.has_warning);
        let mut first = self.valid(valid);
        first.sort_by_key(|candidate| candidate.specimen.input.text.len());
        self.most_bytes = SMALL_BYTES.max(2 * first[first.len() / 2].specimen.input.text.len());
        first.sort_by_key(|candidate| candidate.specimen.steps);
        self.most_steps = SMALL_STEPS.max(4 * first[first.len() * 19 / 20].specimen.steps);
        self.allows_chance = first.iter().all(|candidate| self.breeder.rests_on_the_seed(&candidate.specimen));
        first.retain(|candidate| self.is_settled(candidate));
        self.weigh(first);
        Ok(())
    }

    fn is_settled(&self, candidate: &Candidate) -> bool {
        self.allows_chance || !self.breeder.rests_on_the_seed(&candidate.specimen)
    }

    /// Each size is stretched to its bound in turn. Of what comes of that, those that touch new bounds are kept, and
    /// then those that take most work.
    fn add_large_inputs(&mut self) {
        let fields = self.search.examiner.loaded.game().input.iter().flat_map(Input::all_fields);
        let sizes = fields.filter(|field| field.is_size || matches!(field.repeat, Some(Repeat::Until(_))));
        let sizes: Vec<_> = sizes.map(|field| Some(field.site)).chain([None]).collect();
        let places = if self.search.count < 4 { 0 } else { self.search.count.div_ceil(LARGE_SHARE).min(8) };
        let (most_work, mut done, mut large) = (self.work + self.search.budget / 10, 0, Vec::new());
        while places > 0 && done < 4 * places.max(sizes.len()) && self.work < most_work {
            let attempts = self.attempt(2, |progress, index, chance| {
                let stretched = sizes[(done + index as usize) % sizes.len()];
                let style = Style { is_large: true, most_bytes: Some(LARGE_BYTES), stretched, ..Style::default() };
                progress.breeder.fresh(chance, style, u64::MAX)
            });
            large.extend(self.valid(attempts));
            done += 2;
        }
        let (small, mut large): (Vec<_>, Vec<_>) =
            large.into_iter().partition(|candidate| candidate.specimen.input.text.len() < self.most_bytes / 2);
        self.weigh(small);
        let mut kept = 0;
        while kept < places && !large.is_empty() {
            let is_new =
                |goal: &&Goal| matches!(goal, Goal::Touch(_) | Goal::Reach(_)) && self.suite.record(**goal).cases == 0;
            large.sort_by_cached_key(|candidate| (candidate.met.iter().filter(is_new).count(), candidate.cost));
            if let Some(best) = large.pop().filter(|best| self.is_settled(best)) {
                self.suite.add(Candidate { is_large: true, untried: Vec::new(), ..best });
                kept += 1;
            }
        }
    }

    fn breed(&mut self) -> Vec<Candidate> {
        let kept: Vec<_> = self.suite.cases.iter().filter(|case| !case.is_large).map(Parent::of).collect();
        let near_misses: Vec<_> = self.near_misses.values().cloned().collect();
        let (most_work, mut children) = (self.work + self.search.budget / 20, Vec::new());
        for _ in 0..GENERATION / 16 {
            let attempts = self.attempt(16, |progress, _, mut chance| {
                let parents = &progress.parents[..];
                let stock = match chance.below(32) {
                    draw @ (0 | 1) => {
                        let style = Style {
                            ignores_usual: draw == 0,
                            most_bytes: Some(progress.most_bytes),
                            ..Style::default()
                        };
                        return progress.breeder.fresh(chance, style, progress.most_steps);
                    }
                    2..=13 if !kept.is_empty() => &kept,
                    14..=20 if !near_misses.is_empty() => &near_misses,
                    21..=25 => &parents[parents.len() * 7 / 8..],
                    _ => parents,
                };
                let pair = [stock, parents].map(|stock| &stock[chance.below(stock.len() as u64) as usize]);
                progress.breeder.child(pair, progress.most_bytes, progress.most_steps, chance)
            });
            children.extend(self.valid(attempts));
            if self.work > most_work {
                break;
            }
        }
        children
    }

    fn note_what_is_new(&mut self, child: &Candidate) {
        let known = self.suite.records.len();
        for goal in child.met.iter().chain(&child.untried) {
            let record = self.suite.records.entry(*goal).or_default();
            if let (Goal::Catch(mutant), 0) = (*goal, record.hits)
                && record.tries < 64 * HUNTERS as u32
                && !self.trials.quarries[mutant].is_invalid
            {
                self.near_misses.insert(mutant, Parent::of(child));
            }
        }
        if self.suite.records.len() > known || self.parents.is_empty() {
            self.parents.push(Parent::of(child));
        }
        self.findings.iter_mut().zip(&child.specimen.findings).for_each(|(all, own)| all.0 |= own.0);
    }

    fn weigh(&mut self, mut children: Vec<Candidate>) {
        self.generation += 1;
        children.iter().for_each(|child| self.note_what_is_new(child));
        let rank = |suite: &Suite, child: &Candidate| Reverse(1_000 * suite.promise(child) / child.cost.isqrt());
        children.sort_by_cached_key(|child| rank(&self.suite, child));
        self.hunt(&mut children);
        if self.work_on_contexts <= self.work / 3 && self.generation > 1 {
            let is_hunted = |suite: &Suite, _: &Trials<'_>, goal| {
                let Record { tries, cases, .. } = suite.record(goal);
                matches!(goal, Goal::DependOn(_)) && cases == 0 && tries >= FINALISTS as u32
            };
            let work = self.trials.run(&mut self.suite, &mut children, HUNTERS, is_hunted);
            (self.work, self.work_on_contexts) = (self.work + work, self.work_on_contexts + work);
        }

        children.sort_by_cached_key(|child| rank(&self.suite, child));
        let is_needed = |goal: &Goal| !matches!(goal, Goal::Have(_)) && self.suite.record(*goal).cases == 0;
        // Trying a finalist takes as long as making hundreds of inputs, so that gets only a share of the work.
        let is_affordable = self.work_on_contexts <= self.work * 9 / 20;
        let places = if is_affordable { FINALISTS } else { 0 };
        let mut finalists = Vec::new();
        for (index, child) in children.into_iter().enumerate() {
            if (index < places || (index < 4 * FINALISTS && child.met.iter().any(is_needed))) && self.is_settled(&child)
            {
                self.work += 6 * child.specimen.steps;
                finalists.push(child);
            }
        }
        if is_affordable {
            let generation = self.generation;
            let work = self.trials.run(&mut self.suite, &mut finalists, FINALISTS, |suite, trials, goal| {
                let record = suite.record(goal);
                let is_due =
                    record.tries < 8 * (record.hits + 1) || generation.is_multiple_of(u64::from(record.tries / 4));
                let is_dear =
                    matches!(goal, Goal::Catch(mutant) if record.hits == 0 || trials.quarries[mutant].is_endless);
                record.cases <= Goal::ENOUGH && is_due && !is_dear
            });
            (self.work, self.work_on_contexts) = (self.work + work, self.work_on_contexts + work);
        }
        finalists.into_iter().for_each(|finalist| self.suite.add(finalist));
    }

    /// Tries the mutants that hardly any case catches. They share a part of the work evenly.
    fn hunt(&mut self, children: &mut [Candidate]) {
        let mutants = &self.search.examiner.catalogue.mutants;
        let is_hunted = |mutant: usize| {
            self.suite.record(Goal::Catch(mutant)).cases < if self.trials.quarries[mutant].is_endless { 1 } else { 2 }
                && !self.trials.quarries[mutant].is_invalid
                && mutants[mutant].within.iter().all(|reach| reach.is_met(&self.findings))
        };
        let hunted: Vec<bool> = (0..mutants.len()).map(is_hunted).collect();
        let share = self.work / 3 / (1 + hunted.iter().filter(|is_hunted| **is_hunted).count() as u64);
        self.work += self.trials.run(&mut self.suite, children, HUNTERS, |_, trials, goal| {
            matches!(goal, Goal::Catch(mutant) if hunted[mutant] && trials.quarries[mutant].work <= share)
        });
        self.near_misses.retain(|mutant, _| hunted[*mutant] && self.suite.record(Goal::Catch(*mutant)).hits == 0);
    }
}
