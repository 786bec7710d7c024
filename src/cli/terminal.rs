//! Puts the terminal's modes back when a signal finds the line editor at work.

#[cfg(unix)]
pub use unix::{remember, restore, restore_during};

#[cfg(unix)]
mod unix {
    use std::io::stdin;
    use std::sync::OnceLock;

    use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};

    use crate::cli::streams;

    const END_BRACKETED_PASTE: &str = "\x1b[?2004l";

    static ORIGINAL: OnceLock<Termios> = OnceLock::new();

    /// Standard input and output must be a terminal.
    pub fn remember() {
        if let Ok(modes) = tcgetattr(stdin()) {
            let _ = ORIGINAL.set(modes);
        }
    }

    /// In the background the terminal is another's, and touching it would stop this process.
    fn is_ours() -> bool {
        tcgetpgrp(stdin()).ok().is_none_or(|group| group == rustix::process::getpgrp())
    }

    fn set(modes: &Termios) {
        if is_ours() {
            let _ = tcsetattr(stdin(), OptionalActions::Now, modes);
        }
    }

    pub fn restore() {
        if let Some(original) = ORIGINAL.get() {
            set(original);
            let _ = streams::print(END_BRACKETED_PASTE);
        }
    }

    pub fn restore_during(pause: impl FnOnce()) {
        let (Some(original), Ok(present)) = (ORIGINAL.get(), tcgetattr(stdin())) else { return pause() };
        set(original);
        pause();
        set(&present);
    }
}

// On Windows the line editor gets Ctrl-C as a key, and nothing else interrupts it.
#[cfg(windows)]
pub fn remember() {}

#[cfg(windows)]
pub fn restore() {}
