//! What is said when a command stops before the end of its game, also by a signal.

use std::sync::{Arc, Mutex, PoisonError};

use crate::cli::keeper::thin_out_the_shelf;
use crate::cli::signals;
use crate::cli::streams::Stream;

pub struct Farewell {
    /// The command that resumes the game, while the file holds an unfinished one and that has not been said.
    due: Mutex<Option<String>>,
    is_on_the_shelf: bool,
    stream: Stream,
}

impl Farewell {
    /// A signal that ends the command has it said.
    pub fn new(is_on_the_shelf: bool, stream: Stream) -> std::io::Result<Arc<Self>> {
        let farewell = Arc::new(Self { due: Mutex::new(None), is_on_the_shelf, stream });
        let last_words = farewell.clone();
        signals::on_exit(move || last_words.say())?;
        Ok(farewell)
    }

    pub fn set_due(&self, command: Option<String>) {
        *self.due.lock().unwrap_or_else(PoisonError::into_inner) = command;
    }

    pub fn say(&self) {
        let Some(command) = self.due.lock().unwrap_or_else(PoisonError::into_inner).take() else { return };
        if self.is_on_the_shelf {
            thin_out_the_shelf();
        }
        let _ = self.stream.write(format!("\nThe game is saved. To go on with it:\n  {command}\n").as_bytes());
    }
}
