//! Starts threads, and says what to do when the system gives none.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread::{Builder, JoinHandle};

use rayon::{ThreadBuilder, ThreadPoolBuilder};

use crate::limits;

/// The address space that a thread takes: its stack, and the heap that glibc reserves for it.
const THREAD_BYTES: u64 = (limits::STACK_BYTES + (64 << 20)) as u64;
/// By default, a pool takes one part in this many of what is scarce. The work and users' programs need the rest.
const SHARE: usize = 4;

/// For a thread that only waits, reads or writes.
pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    Builder::new().spawn(work).map_err(refusal)
}

/// With a stack that is deep enough for any rule file.
pub fn spawn_deep<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    Builder::new().stack_size(limits::STACK_BYTES).spawn(work).map_err(refusal)
}

fn refusal(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!(
        "cannot start a thread: {cause}; ask for fewer with `--jobs`, or raise the limit on memory or processes"
    ))
}

/// Starts rayon's pool. Without `jobs` it has a thread for each core, or fewer where the system has no room for those.
pub fn start_pool(jobs: Option<usize>) -> io::Result<()> {
    let room = room_for_threads();
    // Threads that only just fit would start, and the first allocation after that would abort.
    let most = room.saturating_sub(2).max(1);
    let wanted = match jobs {
        Some(jobs) if jobs > most => return Err(refusal(format!("the memory limit has room for {most}, not {jobs}"))),
        Some(jobs) => jobs,
        None => std::thread::available_parallelism().map_or(1, usize::from).min(room / SHARE).max(1),
    };
    // Rayon allows one try at its pool, so the threads are started before it is told their number.
    let mut workers = Vec::new();
    while workers.len() < wanted {
        match Worker::start() {
            Ok(worker) => workers.push(worker),
            Err(refusal) if jobs.is_some() || workers.is_empty() => return Err(refusal),
            Err(_) => {
                workers.drain(workers.len().div_ceil(SHARE)..).for_each(Worker::dismiss);
                break;
            }
        }
    }
    let employ = |job: ThreadBuilder| workers[job.index()].employ.send(job).map_err(refusal);
    ThreadPoolBuilder::new().num_threads(workers.len()).spawn_handler(employ).build_global().map_err(io::Error::other)
}

/// A thread that waits for its place in the pool.
struct Worker {
    employ: Sender<ThreadBuilder>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let (employ, offer) = mpsc::channel();
        Ok(Self { employ, thread: spawn_deep(move || offer.recv().into_iter().for_each(ThreadBuilder::run))? })
    }

    fn dismiss(self) {
        drop(self.employ);
        let _ = self.thread.join();
    }
}

/// How many threads would fill the memory that `ulimit -v` or `ulimit -d` allows.
fn room_for_threads() -> usize {
    #[cfg(unix)]
    let limit = {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
    };
    #[cfg(not(unix))]
    let limit = None;
    usize::try_from(limit.unwrap_or(u64::MAX) / THREAD_BYTES).unwrap_or(usize::MAX)
}
