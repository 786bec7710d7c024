//! Times a user's program, leaving out the time for which this process is stopped, as by Ctrl-Z.

use std::time::{Duration, Instant};

/// Whoever waits must look at the stopwatch at least this often.
pub const LONGEST_WAIT: Duration = Duration::from_millis(20);
/// A longer gap between two looks is a stop. No handler could tell of SIGSTOP, but this does.
const LONGEST_GAP: Duration = Duration::from_millis(200);

pub struct Stopwatch {
    last_look: Instant,
    elapsed: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last_look: Instant::now(), elapsed: Duration::ZERO }
    }

    pub fn look(&mut self) -> Duration {
        let now = Instant::now();
        let gap = now - self.last_look;
        self.last_look = now;
        self.elapsed += if gap > LONGEST_GAP { LONGEST_WAIT } else { gap };
        self.elapsed
    }
}
