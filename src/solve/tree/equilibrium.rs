//! An equilibrium of two sides, by predictive CFR+ on the sequence form (Farina, Kroer and Sandholm, 2021).
//!
//! No claim rests on how that goes. The error is what best replies to the two strategies would gain.

use super::sets::{Sequence, Sets};
use crate::solve::{Budget, Refusal, Stage};

/// A unit of work pays for this many entries of the matrix.
const ENTRIES_PER_UNIT: u64 = 3;
/// Best replies are worked out after each such part of the rounds so far, and after at least this many.
const PART_BETWEEN_CHECKS: u64 = 12;
const FEWEST_BETWEEN_CHECKS: u64 = 8;

/// For each pair of sequences: what the games that end there pay the first side, times their chances.
pub struct Matrix(pub Vec<([Sequence; 2], f64)>);

impl Matrix {
    /// What each sequence of a side gains by itself against this plan of the other.
    fn gains(&self, side: usize, against: &[f64], gains: &mut [f64]) {
        gains.fill(0.0);
        if side == 0 {
            self.0.iter().for_each(|([own, other], payoff)| gains[*own as usize] += payoff * against[*other as usize]);
        } else {
            self.0.iter().for_each(|([other, own], payoff)| gains[*own as usize] -= payoff * against[*other as usize]);
        }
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
    /// The chances that have given the least away so far, and what the other side's best reply got against them.
    safest: (Vec<f64>, f64),
}

impl<'s> Learner<'s> {
    fn new(sets: &'s Sets) -> Self {
        let (chances, zeros) = (sets.even_chances(), vec![0.0; sets.sequences()]);
        let (plan, safest) = (sets.plan(&chances), (chances.clone(), f64::INFINITY));
        Self { sets, regrets: zeros.clone(), chances, plan, sum: zeros.clone(), gains: zeros, safest }
    }

    /// Its gains are those against the other side's latest plan.
    fn learn(&mut self, weight: f64) {
        let Self { sets, regrets, chances, gains, .. } = self;
        sets.add_up(gains, |options, gains| {
            let (regrets, chances) = (&mut regrets[options.clone()], &mut chances[options]);
            let worth: f64 = gains.iter().zip(&*chances).map(|(gain, chance)| gain * chance).sum();
            let mut total = 0.0;
            for (regret, gain) in regrets.iter_mut().zip(gains) {
                *regret = (*regret + (gain - worth)).max(0.0);
                // The next regret is predicted to be like the last.
                total += (*regret + (gain - worth)).max(0.0);
            }
            if total > 0.0 {
                for ((chance, regret), gain) in chances.iter_mut().zip(&*regrets).zip(gains) {
                    *chance = (regret + (gain - worth)).max(0.0) / total;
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

/// `rounding` is the error that a gap of 0 would still have, and `work_left` what remains of the limit.
pub fn find(
    sides: [&Sets; 2],
    matrix: &Matrix,
    [precision, rounding]: [f64; 2],
    work_left: u64,
    budget: &Budget<'_>,
) -> Result<Equilibrium, Refusal> {
    let (mut learners, mut next_check, mut first_gap) = (sides.map(Learner::new), 1, None);
    let size = 2 * matrix.0.len() + 6 * (sides[0].sequences() + sides[1].sequences());
    let most_rounds = work_left / (size as u64 / ENTRIES_PER_UNIT + 1);
    let mut round = 0;
    loop {
        round += 1;
        for side in 0..2 {
            let [own, other] = learners.get_disjoint_mut([side, 1 - side]).expect("they are two");
            matrix.gains(side, &other.plan, &mut own.gains);
            own.learn((round as f64).powi(2));
        }
        let is_stopped = budget.go_on().is_err();
        if round < next_check && round < most_rounds && !is_stopped {
            continue;
        }
        next_check = round + FEWEST_BETWEEN_CHECKS.max(round / PART_BETWEEN_CHECKS);
        let gap = check(&mut learners, matrix).max(0.0) + rounding;
        if gap <= precision {
            return Ok(Equilibrium { chances: learners.map(|learner| learner.safest.0), gap });
        } else if is_stopped || round >= most_rounds || rounding >= precision {
            return Err(Refusal::Unsettled { error: gap, precision, is_interrupted: is_stopped });
        }
        let first: f64 = *first_gap.get_or_insert(gap);
        (budget.progress)(Stage::Settling { part: (first / gap).ln() / (first / precision).ln(), error: gap });
    }
}

/// Holds each side's mean strategy and its latest against a best reply, and gives the gap between the safest so far.
fn check(learners: &mut [Learner<'_>; 2], matrix: &Matrix) -> f64 {
    for side in 0..2 {
        let [own, other] = learners.get_disjoint_mut([side, 1 - side]).expect("they are two");
        for chances in [own.mean_chances(), own.chances.clone()] {
            matrix.gains(1 - side, &own.sets.plan(&chances), &mut other.gains);
            other.sets.add_up(&mut other.gains, |_, gains| gains.iter().copied().fold(f64::MIN, f64::max));
            if other.gains[0] < own.safest.1 {
                own.safest = (chances, other.gains[0]);
            }
        }
    }
    learners[0].safest.1 + learners[1].safest.1
}
