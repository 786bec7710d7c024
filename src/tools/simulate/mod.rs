//! Plays many games with random chance, and counts what happened.

mod balance;
mod comparison;
mod lengths;
mod scores;
mod statistics;
mod sweep;
mod tally;
mod variant;

use std::ops::Range;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use balance::{Balance, Example, Side};
pub use comparison::{Cell, Comparison, Measure, Row, Section};
pub use lengths::Lengths;
pub use statistics::{Mean, Rate};
pub use sweep::Sweep;
pub use tally::Tally;
pub use variant::{Square, Variant};

use super::outsiders::Outsiders;
use crate::diagnostics::Diagnostic;
use crate::play::Answerer;
use crate::runtime::Chance;

/// The most games that a thread takes at a time.
const BATCH: u64 = 2048;
/// The most games in a slice. Slices start with two games and grow, so that a short run can be judged early.
const LARGEST_SLICE: u64 = 1 << 17;

pub struct Plan<'a> {
    pub games: u64,
    pub seed: u64,
    /// Once this is set, no further game is begun.
    pub stop: &'a AtomicBool,
    /// Told how many more games were played, and how many of those are unfinished.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

/// Uses every thread of rayon's pool. Games are numbered from 1, and only whole numbers are added up,
/// so a tally doesn't depend on which thread played what.
///
/// The games are played in slices, whose ends depend on nothing. Between two, a variant may get faster code or a lower
/// step limit, and the others have their go, so that a run that is stopped early has games of each.
///
/// The error is that of a user's program, which ends the run.
pub fn simulate(variants: &mut [Variant], plan: &Plan<'_>) -> Result<Vec<Tally>, Diagnostic> {
    let mut tallies: Vec<Tally> = variants.iter().map(Tally::new).collect();
    let mut done = 0;
    while done < plan.games && !plan.stop.load(Ordering::Relaxed) {
        let end = plan.games.min(done.saturating_add((3 * done.min(LARGEST_SLICE)).clamp(2, LARGEST_SLICE)));
        for (variant, tally) in variants.iter_mut().zip(&mut tallies) {
            variant.prepare(tally, plan.games - done);
            play(variant, plan, done..end).try_for_each(|more| more.map(|more| tally.merge(more)))?;
        }
        done = end;
    }
    Ok(tallies)
}

/// `games` are counted from 0 here. Gives a tally for each thread that played any.
fn play(
    variant: &Variant,
    plan: &Plan<'_>,
    games: Range<u64>,
) -> impl Iterator<Item = Result<Tally, Diagnostic>> + use<> {
    let batch = ((games.end - games.start) / (64 * rayon::current_num_threads() as u64)).clamp(1, BATCH);
    let next_batch = AtomicU64::new(0);
    let take_batch = || {
        let done = next_batch.fetch_add(1, Ordering::Relaxed).saturating_mul(batch).saturating_add(games.start);
        (done < games.end && !plan.stop.load(Ordering::Relaxed))
            .then(|| done..games.end.min(done.saturating_add(batch)))
    };
    let (lineup, players) = (&variant.lineup, variant.players());
    let idle = || variant.outsiders.lock().unwrap_or_else(PoisonError::into_inner);
    let tallies = rayon::broadcast(|thread| {
        // A program may remember earlier games, so it must meet them in order, whatever the threads.
        if lineup.has_program() && thread.index() > 0 {
            return None;
        }
        let mut batch = take_batch()?;
        let (mut runner, mut tally, mut told) = (variant.series.runner(&[]), Tally::new(variant), 0);
        let mut outsiders = variant
            .playouts
            .as_ref()
            .map(|playouts| (playouts, idle().pop().unwrap_or_else(|| Outsiders::new(lineup))));
        loop {
            for game in batch.map(|done| done + 1).take_while(|_| !plan.stop.load(Ordering::Relaxed)) {
                if lineup.rotates {
                    runner.seat(|seat| variant.policies[lineup.place(seat, game, players)]);
                }
                let ending = match &mut outsiders {
                    None => runner.play(Chance::new(plan.seed, game)),
                    Some((playouts, outsiders)) => {
                        outsiders.begin(playouts, game);
                        let ending = runner.play_with(Chance::new(plan.seed, game), Some(outsiders));
                        if let Some(failure) = outsiders.failure.take() {
                            return Some(Err(failure));
                        }
                        (plan.progress)(tally.games - std::mem::replace(&mut told, tally.games), 0);
                        ending
                    }
                };
                tally.count(game, &ending, runner.machine(), &variant.executable);
                // Told at once, because a batch of games that each run to the step limit is slow.
                if ending.is_err() {
                    (plan.progress)(tally.games - std::mem::replace(&mut told, tally.games), 1);
                }
            }
            (plan.progress)(tally.games - std::mem::replace(&mut told, tally.games), 0);
            match take_batch() {
                Some(next) => batch = next,
                None => break,
            }
        }
        idle().extend(outsiders.map(|(_, outsiders)| outsiders));
        Some(Ok(tally.with_counts_of(&runner.into_machine())))
    });
    tallies.into_iter().flatten()
}
