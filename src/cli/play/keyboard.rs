//! The keyboard and the screen of `play`, and its saved game.

use std::io::{self, BufRead, ErrorKind, IsTerminal, Read};
use std::sync::Arc;

use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};
use unicode_width::UnicodeWidthStr;

use crate::cli::keeper::Keeper;
use crate::cli::play::table::Console;
use crate::cli::sitting::Farewell;
use crate::cli::{streams, terminal};
use crate::game::saved::Saved;
use crate::lang::diagnostics::{Diagnostic, printable};
use crate::lang::ir::Value;
use crate::limits;

pub struct Keyboard<'a> {
    /// `None` unless there is a person at a terminal.
    editor: Option<DefaultEditor>,
    /// The width of a passing line that is on the screen.
    passing: usize,
    keeper: &'a mut Keeper,
    farewell: Arc<Farewell>,
    /// The command that goes on with the game.
    resuming: Option<String>,
}

impl<'a> Keyboard<'a> {
    pub fn new(
        keeper: &'a mut Keeper,
        farewell: Arc<Farewell>,
        resuming: Option<String>,
        has_program: bool,
    ) -> anyhow::Result<Self> {
        let mut editor = None;
        if io::stdin().is_terminal() && io::stdout().is_terminal() {
            terminal::remember();
            // Ctrl-Z must stop the programs first. The editor would not wait for that, so it is left to the terminal.
            editor = Some(DefaultEditor::with_config(Config::builder().enable_signals(has_program).build())?);
        }
        Ok(Self { editor, passing: 0, keeper, farewell, resuming })
    }

    fn wipe_passing_line(&mut self) {
        if self.passing > 0 {
            let _ = streams::print(&format!("\r{}\r", " ".repeat(std::mem::take(&mut self.passing))));
        }
    }

    /// A line from a pipe is shown after its prompt, as one that is typed would be.
    fn read_piped(&mut self, prompt: &str) -> Option<String> {
        self.show(prompt);
        let mut bytes = Vec::new();
        let length =
            io::stdin().lock().take(limits::ANSWER_BYTES as u64 + 2).read_until(b'\n', &mut bytes).unwrap_or(0);
        let line = String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned();
        if line.len() > limits::ANSWER_BYTES {
            self.warn(Diagnostic::warning(format!(
                "this line passes the limit of {} MiB, so the input ends here",
                limits::ANSWER_BYTES >> 20
            )));
            return None;
        }
        self.show(&format!("{line}\n"));
        (length > 0).then_some(line)
    }
}

/// `None` for Ctrl-C, and at the end of the input.
fn read_typed(editor: &mut DefaultEditor, prompt: &str) -> Option<String> {
    loop {
        match editor.readline(prompt) {
            Err(ReadlineError::Io(cause)) if cause.kind() == ErrorKind::InvalidData => {
                let _ = streams::print("That was not UTF-8. Type it again.\n");
            }
            read => return read.ok(),
        }
    }
}

impl Drop for Keyboard<'_> {
    fn drop(&mut self) {
        self.wipe_passing_line();
    }
}

impl Console for Keyboard<'_> {
    fn show(&mut self, text: &str) {
        self.wipe_passing_line();
        // With nowhere to show it, the game is still worth saving.
        let _ = streams::print(&printable(text));
    }

    fn show_meanwhile(&mut self, line: &str) {
        if self.editor.is_none() {
            return self.show(&format!("{line}\n"));
        }
        self.show(line);
        self.passing = printable(line).width();
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.wipe_passing_line();
        streams::show(&[warning]);
    }

    fn read(&mut self, prompt: &str) -> Option<String> {
        let Some(editor) = &mut self.editor else { return self.read_piped(prompt) };
        read_typed(editor, prompt).inspect(|line| _ = editor.add_history_entry(line))
    }

    fn hand_over(&mut self, to: Value) -> bool {
        let Some(editor) = &mut self.editor else {
            self.show(&format!("\n=== Player {to} ===\n"));
            return true;
        };
        // What the last person typed must not come back with an arrow key either.
        let _ = (editor.clear_history(), editor.clear_screen(), streams::print("\x1b[3J"));
        read_typed(editor, &format!("Give the keyboard to player {to}, and press Enter. ")).is_some()
    }

    fn save(&mut self, game: &Saved) -> Result<(), Diagnostic> {
        self.keeper.keep(game)?;
        self.farewell.set_due(if game.is_over { None } else { self.resuming.clone() });
        Ok(())
    }
}
