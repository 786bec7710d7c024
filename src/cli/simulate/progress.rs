//! The progress bar, and Ctrl-C.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::signals;

static STOP: AtomicBool = AtomicBool::new(false);

/// The bar is on standard error, if that is a terminal, and is wiped when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    unfinished: AtomicU64,
}

impl Progress {
    const PARTS: u64 = 1_000;

    pub fn start(games: u64) -> anyhow::Result<Self> {
        Self::styled(games, "{wide_bar} {human_pos}/{human_len} games, {eta} left{msg}")
    }

    /// For work whose games are not known beforehand.
    pub fn of_work() -> anyhow::Result<Self> {
        Self::styled(Self::PARTS, "{wide_bar} {percent}%, {eta} left")
    }

    /// `done` is from 0 to 1.
    pub fn reach(&self, done: f64) {
        self.bar.set_position((done * Self::PARTS as f64) as u64);
    }

    fn styled(length: u64, template: &str) -> anyhow::Result<Self> {
        signals::on_stop(|_| STOP.store(true, Ordering::Relaxed))?;
        let style = ProgressStyle::with_template(template)?;
        let bar = ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Self { bar, unfinished: AtomicU64::new(0) })
    }

    pub fn above_bar(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    pub fn stop(&self) -> &'static AtomicBool {
        &STOP
    }

    pub fn advance(&self, games: u64, unfinished: u64) {
        if unfinished > 0 && !self.bar.is_hidden() {
            let all = self.unfinished.fetch_add(unfinished, Ordering::Relaxed) + unfinished;
            self.bar.set_message(format!(", {all} unfinished"));
        }
        self.bar.inc(games);
    }
}
