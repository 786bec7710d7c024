//! Shares numbered jobs among threads.
//!
//! These are not rayon's, because `best` solves under a lock while rayon's threads play games. One of them that waited
//! for its own jobs would take up another game, and come to the same lock.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Room for the templates and measures that a routine has the interpreter run.
const STACK_BYTES: usize = 16 << 20;

/// Each worker has a thread. The results are in the order of the jobs.
pub fn share<W: Send, T: Send>(workers: &mut [W], jobs: usize, work: impl Fn(&mut W, usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_jobs = |worker: &mut W| {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|job| *job < jobs);
        taken.map(|job| (job, work(worker, job))).collect::<Vec<_>>()
    };
    let Some((own, others)) = workers.split_first_mut() else { return Vec::new() };
    let mut results = std::thread::scope(|scope| {
        let spawn =
            |worker| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || take_jobs(worker));
        // The jobs of a thread that cannot be started fall to the others.
        let threads: Vec<_> = others.iter_mut().take(jobs.saturating_sub(1)).flat_map(spawn).collect();
        let mut results = take_jobs(own);
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(job, _)| *job);
    results.into_iter().map(|(_, result)| result).collect()
}
