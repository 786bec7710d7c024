//! Results go to standard output, and all else to standard error.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

use crate::diagnostics::Diagnostic;

/// Past this, more messages would only bury the first.
const MOST_SHOWN: usize = 50;

/// Returns the error of a closed pipe, where `print!` would panic.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

pub fn print_json(json: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(print(&(serde_json::to_string_pretty(json)? + "\n"))?)
}

/// Whether standard output is a terminal that wants colour.
pub fn prints_in_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// If standard error is closed, there is nowhere left to say so.
pub fn note(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn show(diagnostics: &[Diagnostic]) {
    let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    let mut shown: Vec<String> =
        diagnostics.iter().take(MOST_SHOWN).map(|diagnostic| diagnostic.render(colour) + "\n").collect();
    if diagnostics.len() > MOST_SHOWN {
        shown.push(format!("and {} more\n", diagnostics.len() - MOST_SHOWN));
    }
    let _ = anstream::stderr().write_all(shown.join("\n").as_bytes());
}
