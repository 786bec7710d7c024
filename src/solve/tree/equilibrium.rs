//! An equilibrium of two sides, by CFR+ on the sequence form (Tammelin, 2014), and by its predictive form (Farina, Kroer
//! and Sandholm, 2021). Each is far the quicker in some games, so both run, and the one that is ahead gets more rounds.
//!
//! No claim rests on how that goes. The error is what best replies to the two strategies would gain.

use super::sets::{Sequence, Sets};
use crate::solve::{Budget, Refusal, Stage};

/// A unit of work pays for this many entries of the matrix, or sequences.
const ENTRIES_PER_UNIT: u64 = 3;
/// Best replies are worked out after each such part of the rounds so far, and after at least this many.
const PART_BETWEEN_CHECKS: u64 = 12;
const FEWEST_BETWEEN_CHECKS: u64 = 8;
/// The method that is ahead gets this many times the rounds of the other.
const LEAD: u64 = 5;
/// The part of the last regret that is predicted to come again. All of it makes strategies swing.
const PREDICTED: f64 = 0.5;

/// What the games that end at each pair of sequences pay one side, times their chances. It is kept by the other side's
/// sequence, because most of those are never played.
pub struct Matrix {
    /// Where the entries of each begin, and where the last end.
    starts: Vec<usize>,
    entries: Vec<(Sequence, f64)>,
}

impl Matrix {
    /// Each entry is the other side's sequence, this side's, and the payoff.
    pub fn new(others: usize, mut entries: Vec<(Sequence, Sequence, f64)>) -> Self {
        entries.sort_by_key(|(other, own, _)| (*other, *own));
        let (mut starts, mut sums) = (vec![0; others + 1], Vec::new());
        for alike in entries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            sums.push((alike[0].1, alike.iter().map(|(.., payoff)| payoff).sum()));
            starts[alike[0].0 as usize + 1] += 1;
        }
        (1..=others).for_each(|other| starts[other] += starts[other - 1]);
        Self { starts, entries: sums }
    }

    /// What each sequence gains by itself against this plan. Gives the work.
    fn gains(&self, against: &[f64], gains: &mut [f64]) -> u64 {
        let mut entries = 0;
        gains.fill(0.0);
        for (range, chance) in self.starts.windows(2).zip(against).filter(|(_, chance)| **chance > 0.0) {
            entries += (range[1] - range[0]) as u64;
            self.entries[range[0]..range[1]].iter().for_each(|(own, payoff)| gains[*own as usize] += payoff * chance);
        }
        4 + (entries + gains.len() as u64) / ENTRIES_PER_UNIT
    }
}

pub struct Equilibrium {
    /// By side and sequence: the chance of each option in its set.
    pub chances: [Vec<f64>; 2],
    /// What the two sides could gain together by playing otherwise.
    pub gap: f64,
}

/// All its lists are by sequence.
struct Learner<'s> {
    sets: &'s Sets,
    regrets: Vec<f64>,
    chances: Vec<f64>,
    plan: Vec<f64>,
    /// Of its plans, the later ones weighing more.
    sum: Vec<f64>,
    gains: Vec<f64>,
}

impl<'s> Learner<'s> {
    fn new(sets: &'s Sets) -> Self {
        let (chances, zeros) = (sets.even_chances(), vec![0.0; sets.sequences()]);
        Self { sets, regrets: zeros.clone(), plan: sets.plan(&chances), chances, sum: zeros.clone(), gains: zeros }
    }

    /// Its gains are those against the other side's latest plan.
    fn learn(&mut self, weight: f64, predicted: f64) {
        let Self { sets, regrets, chances, gains, .. } = self;
        sets.add_up(gains, |options, gains| {
            if gains.iter().all(|gain| *gain == 0.0) {
                return 0.0;
            }
            let (regrets, chances) = (&mut regrets[options.clone()], &mut chances[options]);
            let worth: f64 = gains.iter().zip(&*chances).map(|(gain, chance)| gain * chance).sum();
            let share = |regret: f64, gain: f64| (regret + predicted * (gain - worth)).max(0.0);
            let mut total = 0.0;
            for (regret, gain) in regrets.iter_mut().zip(gains) {
                *regret = (*regret + (gain - worth)).max(0.0);
                total += share(*regret, *gain);
            }
            if total > 0.0 {
                for ((chance, regret), gain) in chances.iter_mut().zip(&*regrets).zip(gains) {
                    *chance = share(*regret, *gain) / total;
                }
            }
            worth
        });
        sets.fill_plan(&self.chances, &mut self.plan);
        self.sum.iter_mut().zip(&self.plan).for_each(|(sum, plan)| *sum += weight * plan);
    }

    fn mean_chances(&self) -> Vec<f64> {
        let mut chances = self.chances.clone();
        for set in &self.sets.all {
            let total: f64 = self.sum[set.options.clone()].iter().sum();
            if total > 0.0 {
                set.options.clone().for_each(|option| chances[option] = self.sum[option] / total);
            }
        }
        chances
    }
}

/// One method, with a learner for each side.
struct Run<'s> {
    learners: [Learner<'s>; 2],
    predicted: f64,
    rounds: u64,
    /// By side: the chances that have given the least away so far, and what the other side's best reply got.
    safest: [(Vec<f64>, f64); 2],
}

impl<'s> Run<'s> {
    fn new(sides: [&'s Sets; 2], predicted: f64) -> Self {
        let safest = sides.map(|sets| (sets.even_chances(), f64::INFINITY));
        Self { learners: sides.map(Learner::new), predicted, rounds: 0, safest }
    }

    fn gap(&self) -> f64 {
        self.safest[0].1 + self.safest[1].1
    }

    /// Gives the work.
    fn play_a_round(&mut self, matrices: &[Matrix; 2]) -> u64 {
        let mut work = 0;
        self.rounds += 1;
        for (side, matrix) in matrices.iter().enumerate() {
            let [own, other] = self.learners.get_disjoint_mut([side, 1 - side]).expect("they are two");
            work += matrix.gains(&other.plan, &mut own.gains);
            own.learn((self.rounds as f64).powi(2), self.predicted);
        }
        work
    }

    /// Holds each side's mean strategy and its latest against a best reply.
    fn check(&mut self, matrices: &[Matrix; 2]) {
        for (side, safest) in self.safest.iter_mut().enumerate() {
            let [own, other] = self.learners.get_disjoint_mut([side, 1 - side]).expect("they are two");
            for chances in [own.mean_chances(), own.chances.clone()] {
                matrices[1 - side].gains(&own.sets.plan(&chances), &mut other.gains);
                other.sets.add_up(&mut other.gains, |_, gains| gains.iter().copied().fold(f64::MIN, f64::max));
                if other.gains[0] < safest.1 {
                    *safest = (chances, other.gains[0]);
                }
            }
        }
    }
}

/// The two matrices add up to nothing. `rounding` is the error that a gap of 0 would still have, and `work_left` what
/// remains of the limit.
pub fn find(
    sides: [&Sets; 2],
    matrices: &[Matrix; 2],
    [precision, rounding]: [f64; 2],
    mut work_left: u64,
    budget: &Budget<'_>,
) -> Result<Equilibrium, Refusal> {
    let (mut runs, mut first_gap) = ([0.0, PREDICTED].map(|predicted| Run::new(sides, predicted)), None);
    loop {
        let ahead = usize::from(runs[1].gap() < runs[0].gap());
        let run = &mut runs[if runs[ahead].rounds > LEAD * runs[1 - ahead].rounds { 1 - ahead } else { ahead }];
        let next_check = run.rounds + FEWEST_BETWEEN_CHECKS.max(run.rounds / PART_BETWEEN_CHECKS);
        while run.rounds < next_check && work_left > 0 && budget.go_on().is_ok() {
            work_left = work_left.saturating_sub(run.play_a_round(matrices));
        }
        run.check(matrices);
        let safest = [0, 1].map(|side| {
            let [plain, predictive] = runs.each_ref().map(|run| &run.safest[side]);
            if predictive.1 < plain.1 { predictive } else { plain }
        });
        let (gap, is_interrupted) = ((safest[0].1 + safest[1].1).max(0.0) + rounding, budget.go_on().is_err());
        if gap <= precision {
            return Ok(Equilibrium { chances: safest.map(|(chances, _)| chances.clone()), gap });
        } else if is_interrupted || work_left == 0 {
            return Err(Refusal::Unsettled { error: gap, precision, is_interrupted });
        }
        let first: f64 = *first_gap.get_or_insert(gap);
        (budget.progress)(Stage::Settling { part: (first / gap).ln() / (first / precision).ln(), error: gap });
    }
}
