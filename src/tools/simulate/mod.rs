//! Plays many games with random chance, and counts what happened.

mod lengths;
mod tally;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use tally::Tally;

use super::engine::Engine;
use crate::play::Replayer;
use crate::runtime::Machine;

/// The most games that a thread takes at a time.
const BATCH: u64 = 2048;

pub struct Plan<'a> {
    pub games: u64,
    pub seed: u64,
    /// Once this is set, no further game is begun.
    pub stop: &'a AtomicBool,
    /// Told of each batch of games that is finished.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// Uses every thread of rayon's pool. Games are numbered from 1, and only whole numbers are added up,
/// so the tally doesn't depend on which thread played what.
pub fn simulate(engine: &Engine, seated: &Machine, plan: &Plan<'_>) -> Tally {
    let batch = (plan.games / (64 * rayon::current_num_threads() as u64)).clamp(1, BATCH);
    let next_batch = AtomicU64::new(0);
    let tallies = rayon::broadcast(|_| {
        let mut replayer = Replayer::new(&engine.table, seated);
        let mut tally = Tally::new(seated);
        loop {
            let done = next_batch.fetch_add(1, Ordering::Relaxed).saturating_mul(batch);
            if done >= plan.games || plan.stop.load(Ordering::Relaxed) {
                return tally.with_counts_of(&replayer.machine);
            }
            let before = tally.games;
            for game in (done + 1..=plan.games.min(done.saturating_add(batch)))
                .take_while(|_| !plan.stop.load(Ordering::Relaxed))
            {
                let ending = replayer.play(plan.seed, game);
                tally.count(game, ending, &replayer.machine);
            }
            (plan.progress)(tally.games - before);
        }
    });
    tallies.into_iter().fold(Tally::new(seated), Tally::merge)
}
