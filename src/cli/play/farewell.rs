//! What is said when `play` stops before the end of the game, also by a signal.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::cli::keeper::thin_out_the_shelf;
use crate::cli::streams;

pub struct Farewell {
    /// The command that resumes the game. `None` if it is saved to a stream or a special file.
    command: Option<String>,
    is_on_the_shelf: bool,
    /// The file holds an unfinished game, and that has not been said.
    is_due: AtomicBool,
}

impl Farewell {
    pub fn new(command: Option<String>, is_on_the_shelf: bool) -> Self {
        Self { command, is_on_the_shelf, is_due: AtomicBool::new(false) }
    }

    pub fn set_due(&self, is_due: bool) {
        self.is_due.store(is_due, Ordering::Relaxed);
    }

    pub fn say(&self) {
        let (Some(command), true) = (&self.command, self.is_due.swap(false, Ordering::Relaxed)) else { return };
        if self.is_on_the_shelf {
            thin_out_the_shelf();
        }
        let _ = streams::print(&format!("\nThe game is saved. To go on with it:\n  {command}\n"));
    }
}
