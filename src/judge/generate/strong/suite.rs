//! The cases that are kept, and what each is worth.

use rustc_hash::FxHashMap;

use crate::judge::coverage::Specimen;
use crate::vm::runtime::Feature;

/// Something that a set of cases should do. The numbers are positions in the examiner's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Catch(usize),
    Reach(usize),
    Touch(usize),
    /// The answer changes if a condition comes out the other way in this context. That stands for all the slips that
    /// no mutant is, where a solution gets a special case wrong.
    DependOn(Feature),
    Have(Feature),
}

impl Goal {
    /// A slip is seldom exactly a mutant, so a second and a third case that catch it are worth something too.
    pub const ENOUGH: usize = 3;

    /// What one more case that meets it is worth, where so many do already.
    pub fn worth(self, cases: usize) -> u64 {
        let by_cases: [u64; Self::ENOUGH] = match self {
            Self::Catch(_) => [100_000, 200, 60],
            Self::Reach(_) | Self::Touch(_) => [100_000, 0, 0],
            Self::DependOn(_) => [20, 6, 2],
            Self::Have(_) => [5, 0, 0],
        };
        by_cases.get(cases).copied().unwrap_or(0)
    }
}

pub struct Candidate {
    pub specimen: Specimen,
    pub ignores_usual: bool,
    pub is_large: bool,
    /// Of one run, in steps.
    pub cost: u64,
    pub met: Vec<Goal>,
    /// It may meet these, but only playing it again can tell.
    pub untried: Vec<Goal>,
}

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub tries: u32,
    pub hits: u32,
    /// How many of the suite are known to meet it.
    pub cases: usize,
}

pub struct Suite {
    pub cases: Vec<Candidate>,
    pub room: usize,
    /// Of each goal that any input has met, or might have.
    pub records: FxHashMap<Goal, Record>,
}

impl Suite {
    pub fn record(&self, goal: Goal) -> Record {
        self.records.get(&goal).copied().unwrap_or_default()
    }

    /// What the candidate can be expected to add.
    pub fn promise(&self, candidate: &Candidate) -> u64 {
        let expected = |goal: &Goal| {
            let Record { tries, hits, cases } = self.record(*goal);
            // A mutant that nothing has caught is hunted by other means.
            let worth = if hits == 0 { goal.worth(cases).min(goal.worth(1) * 4) } else { goal.worth(cases) };
            worth * (2 * u64::from(hits) + 1) * 8 / (u64::from(tries) + 1)
        };
        let certain = candidate.met.iter().map(|goal| 16 * goal.worth(self.record(*goal).cases));
        certain.chain(candidate.untried.iter().map(expected)).sum()
    }

    /// What the suite would lose without this case of its own.
    fn loss(&self, case: &Candidate) -> u64 {
        case.met.iter().map(|goal| goal.worth(self.record(*goal).cases - 1)).sum()
    }

    pub fn worth(&self) -> u64 {
        self.records
            .iter()
            .flat_map(|(goal, record)| (0..record.cases.min(Goal::ENOUGH)).map(|cases| goal.worth(cases)))
            .sum()
    }

    /// Then the case that is worth least goes, if there is no room for it or it is worth nothing.
    pub fn add(&mut self, candidate: Candidate) {
        if self.cases.iter().any(|case| case.specimen.input.text == candidate.specimen.input.text) {
            return;
        }
        candidate.met.iter().for_each(|goal| self.records.entry(*goal).or_default().cases += 1);
        self.cases.push(candidate);
        loop {
            let small = self.cases.iter().enumerate().filter(|(_, case)| !case.is_large);
            let least = small.map(|(index, case)| (self.loss(case), std::cmp::Reverse(case.cost), index)).min();
            match least {
                Some((loss, _, index)) if self.cases.len() > self.room || (loss == 0 && self.cases.len() > 1) => self
                    .cases
                    .remove(index)
                    .met
                    .iter()
                    .for_each(|goal| self.records.entry(*goal).or_default().cases -= 1),
                _ => return,
            }
        }
    }
}
