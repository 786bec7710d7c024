//! Plays many games with random chance, and counts what happened.

mod balance;
mod comparison;
mod lengths;
mod statistics;
mod sweep;
mod tally;
mod variant;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use balance::{Balance, Example, Side};
pub use comparison::{Cell, Comparison, Measure, Row, Section};
pub use lengths::Lengths;
pub use statistics::Rate;
pub use sweep::Sweep;
pub use tally::Tally;
pub use variant::{Square, Variant};

use super::engine::Engine;
use crate::play::Replayer;
use crate::runtime::Machine;

/// The most games that a thread takes at a time.
const BATCH: u64 = 2048;
/// The fewest and the most games that one variant plays before the next has its go.
const SLICE: Range<u64> = 256..65_536;

pub struct Plan<'a> {
    pub games: u64,
    pub seed: u64,
    /// Once this is set, no further game is begun.
    pub stop: &'a AtomicBool,
    /// Told how many more games were played, and how many of those are unfinished.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

/// Uses every thread of rayon's pool. Games are numbered from 1, and only whole numbers are added up,
/// so the tally doesn't depend on which thread played what.
pub fn simulate(engine: &Engine, seated: &Machine, plan: &Plan<'_>) -> Tally {
    play(engine, seated, plan, 0..plan.games)
}

/// The variants take turns, so that a run that is stopped early has games of each.
pub fn simulate_all(variants: &[Variant], plan: &Plan<'_>) -> Vec<Tally> {
    if let [only] = variants {
        return vec![simulate(&only.engine, &only.seated, plan)];
    }
    let mut tallies: Vec<Tally> = variants.iter().map(|variant| Tally::new(&variant.seated)).collect();
    let mut done = 0;
    while done < plan.games && !plan.stop.load(Ordering::Relaxed) {
        let end = plan.games.min(done.saturating_add(done.clamp(SLICE.start, SLICE.end)));
        for (variant, tally) in variants.iter().zip(&mut tallies) {
            *tally = std::mem::take(tally).merge(play(&variant.engine, &variant.seated, plan, done..end));
        }
        done = end;
    }
    tallies
}

/// `games` are counted from 0 here.
fn play(engine: &Engine, seated: &Machine, plan: &Plan<'_>, games: Range<u64>) -> Tally {
    let batch = ((games.end - games.start) / (64 * rayon::current_num_threads() as u64)).clamp(1, BATCH);
    let next_batch = AtomicU64::new(0);
    let tallies = rayon::broadcast(|_| {
        let mut replayer = Replayer::new(&engine.table, seated);
        let mut tally = Tally::new(seated);
        let mut told = 0;
        loop {
            let done = next_batch.fetch_add(1, Ordering::Relaxed).saturating_mul(batch).saturating_add(games.start);
            if done >= games.end || plan.stop.load(Ordering::Relaxed) {
                return tally.with_counts_of(replayer.counted());
            }
            for game in (done + 1..=games.end.min(done.saturating_add(batch)))
                .take_while(|_| !plan.stop.load(Ordering::Relaxed))
            {
                let ending = replayer.play(plan.seed, game);
                tally.count(game, ending, &replayer.machine);
                // Told at once, because a batch of games that each run to the step limit is slow.
                if ending.is_err() {
                    (plan.progress)(tally.games - std::mem::replace(&mut told, tally.games), 1);
                }
            }
            (plan.progress)(tally.games - std::mem::replace(&mut told, tally.games), 0);
        }
    });
    tallies.into_iter().fold(Tally::new(seated), Tally::merge)
}
