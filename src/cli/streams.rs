//! Results go to standard output, and all else to standard error.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use file_id::get_file_id;

use crate::lang::diagnostics::Diagnostic;
use crate::lang::diagnostics::json::as_json;

/// Past this, more messages would only bury the first.
const MOST_SHOWN: usize = 50;

static SHOWS_JSON_LINES: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

impl Stream {
    /// The stream that goes to this file, unless both are thrown away.
    pub fn at(path: &Path) -> Option<Self> {
        let id = get_file_id(path).ok()?;
        let is = |device: &str| get_file_id(device).is_ok_and(|other| other == id);
        let streams = [(Self::Output, "/dev/stdout"), (Self::Error, "/dev/stderr")];
        streams.into_iter().find(|(_, device)| is(device) && !is("/dev/null")).map(|(stream, _)| stream)
    }

    pub fn write(self, bytes: &[u8]) -> io::Result<()> {
        let written = match self {
            Self::Output => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Self::Error => io::stderr().write_all(bytes),
        };
        // Whoever closed the pipe has read all that they wanted, and the command's verdict stands.
        written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
    }

    pub fn print_json(self, json: &impl serde::Serialize) -> anyhow::Result<()> {
        Ok(self.write((serde_json::to_string_pretty(json)? + "\n").as_bytes())?)
    }
}

pub fn print(text: &str) -> io::Result<()> {
    Stream::Output.write(text.as_bytes())
}

pub fn print_json(json: &impl serde::Serialize) -> anyhow::Result<()> {
    Stream::Output.print_json(json)
}

/// Whether standard output is a terminal that wants colour.
pub fn prints_in_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// If standard error is closed, there is nowhere left to say so.
pub fn note(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// For a command whose trace makes standard error a stream of JSON Lines.
pub fn show_as_json_lines() {
    SHOWS_JSON_LINES.store(true, Ordering::Relaxed);
}

pub fn show(diagnostics: &[Diagnostic]) {
    if SHOWS_JSON_LINES.load(Ordering::Relaxed) {
        return diagnostics.iter().for_each(|diagnostic| note(&format!("{}\n", as_json(diagnostic))));
    }
    let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    let mut shown: Vec<String> =
        diagnostics.iter().take(MOST_SHOWN).map(|diagnostic| diagnostic.render(colour) + "\n").collect();
    if diagnostics.len() > MOST_SHOWN {
        shown.push(format!("and {} more\n", diagnostics.len() - MOST_SHOWN));
    }
    let _ = anstream::stderr().write_all(shown.join("\n").as_bytes());
}
