//! Plays some games for a figure, and sets two such runs beside each other.

use super::Setting;
use super::arena::{Arena, Match, Outcome};
use super::model::Model;
use crate::lang::diagnostics::Diagnostic;

const FIRST_GAMES: usize = 4;
const FEWEST_GAMES: u64 = 200;
const MOST_GAMES: u64 = 20_000;
/// However short the training was, the trials may take their share of this.
const LEAST_WORK: u64 = 10_000_000_000;
/// For one trial, once the user has asked to stop.
const WORK_WHEN_STOPPED: u64 = 50_000_000;

/// It ends with whichever comes first.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub games: u64,
    pub work: u64,
}

/// By how much one run leads another, over the same games.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lead {
    pub mean: f64,
    /// The standard error.
    pub error: f64,
}

impl Allowance {
    pub fn times(self, share: f64) -> Self {
        Self { games: (self.games as f64 * share) as u64, work: (self.work as f64 * share) as u64 }
    }

    pub fn add(&mut self, played: &[Outcome]) {
        self.games += played.len() as u64;
        self.work += played.iter().map(|outcome| outcome.work).sum::<u64>();
    }

    /// How much of the whole is used up, once this is spent.
    pub fn share_of(self, whole: Self) -> f64 {
        f64::max(self.games as f64 / whole.games as f64, self.work as f64 / whole.work as f64)
    }

    /// For each of so many trials, which together have this share of what the training took.
    pub fn part(self, share: f64, trials: usize) -> Self {
        let part = Self { work: self.work.max(LEAST_WORK), ..self }.times(share / trials.max(1) as f64);
        Self { games: part.games.clamp(FEWEST_GAMES, MOST_GAMES), ..part }
    }
}

impl Lead {
    pub fn of(differences: impl Iterator<Item = f64>) -> Self {
        let (mut count, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for difference in differences {
            (count, sum, squares) = (count + 1.0, sum + difference, squares + difference * difference);
        }
        if count < 2.0 {
            return Self { mean: sum, error: f64::INFINITY };
        }
        let mean = sum / count;
        Self { mean, error: ((squares - sum * mean).max(0.0) / (count - 1.0) / count).sqrt() }
    }

    pub fn in_payoff(own: &[Outcome], other: &[Outcome]) -> Self {
        Self::of(own.iter().zip(other).filter_map(|(own, other)| Some(own.payoff? - other.payoff?)))
    }

    pub fn is_above(self, errors: f64) -> bool {
        self.mean > errors * self.error
    }

    pub fn is_below(self, errors: f64) -> bool {
        -self.mean > errors * self.error
    }
}

/// Plays the first of these games, as many as the work allows.
pub fn play<'a>(
    setting: &Setting<'_>,
    (arena, model): (&mut Arena, &Model),
    (seed, mut games): (u64, &[u64]),
    most_work: u64,
    match_of: impl Fn(u64) -> Match<'a> + Sync,
) -> Result<Vec<Outcome>, Diagnostic> {
    let (mut outcomes, mut work) = (Vec::<Outcome>::new(), 0);
    while !games.is_empty() && work < if setting.is_stopped() { most_work.min(WORK_WHEN_STOPPED) } else { most_work } {
        let affordable = ((most_work - work) as f64 / work.max(1) as f64 * outcomes.len() as f64) as usize;
        let count = affordable.min(outcomes.len()).clamp(FIRST_GAMES, 1_024).min(games.len());
        let now;
        (now, games) = games.split_at(count);
        let played = arena.each(now, |worker, ground, game| worker.play(ground, model, &match_of(game), seed, game))?;
        work += played.iter().map(|outcome| outcome.work).sum::<u64>();
        outcomes.extend(played);
    }
    Ok(outcomes)
}
