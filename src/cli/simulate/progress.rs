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
    pub fn start(games: u64) -> anyhow::Result<Self> {
        signals::on_stop(|_| STOP.store(true, Ordering::Relaxed))?;
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} games, {eta} left{msg}")?;
        let bar = ProgressBar::new(games).with_style(style).with_finish(ProgressFinish::AndClear);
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
