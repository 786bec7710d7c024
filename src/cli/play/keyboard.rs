//! The keyboard and the screen of `play`, and its saved game.

use std::io::{self, BufRead, IsTerminal, Read};

use rustyline::DefaultEditor;

use crate::cli::files::{IfExists, Target};
use crate::cli::streams;
use crate::diagnostics::{Diagnostic, printable};
use crate::ir::Value;
use crate::limits;
use crate::tools::sitting::{Console, Saved};

pub struct Keyboard {
    /// `None` unless there is a person at a terminal.
    editor: Option<DefaultEditor>,
    file: Option<Target>,
    /// What the file holds.
    saved: String,
}

impl Keyboard {
    pub fn new(file: Option<Target>) -> anyhow::Result<Self> {
        let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
        Ok(Self { editor: is_terminal.then(DefaultEditor::new).transpose()?, file, saved: String::new() })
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

impl Console for Keyboard {
    fn show(&mut self, text: &str) {
        // With nowhere to show it, the game is still worth saving.
        let _ = streams::print(&printable(text));
    }

    fn warn(&mut self, warning: Diagnostic) {
        streams::show(&[warning]);
    }

    fn read(&mut self, prompt: &str) -> Option<String> {
        let Some(editor) = &mut self.editor else { return self.read_piped(prompt) };
        editor.readline(prompt).ok().inspect(|line| _ = editor.add_history_entry(line))
    }

    fn hand_over(&mut self, to: Value) -> bool {
        let Some(editor) = &mut self.editor else {
            self.show(&format!("\n=== Player {to} ===\n"));
            return true;
        };
        // What the last person typed must not come back with an arrow key either.
        let _ = (editor.clear_history(), editor.clear_screen(), streams::print("\x1b[3J"));
        editor.readline(&format!("Give the keyboard to player {to}, and press Enter. ")).is_ok()
    }

    fn save(&mut self, game: &Saved) -> Result<(), Diagnostic> {
        let Some(file) = &self.file else { return Ok(()) };
        let text = game.text().map_err(|error| Diagnostic::error(error.to_string()))?;
        if text != self.saved {
            file.write(text.as_bytes(), IfExists::Replace)?;
            self.saved = text;
        }
        Ok(())
    }
}
