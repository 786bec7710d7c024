//! A shrunk input, with both outputs and the command that replays it.

use std::path::Path;

use serde_json::{Value, json};

use super::{Report, wording};
use crate::judge::check::{Failure, Shrunk};
use crate::lang::diagnostics::{plural, printable};

/// The file has the rest of a text that stayed large.
const LINES_SHOWN: usize = 30;
const COLUMNS_SHOWN: usize = 200;

pub struct Shrinking<'a> {
    pub from: &'a Path,
    pub file: &'a Path,
    pub shrunk: Shrunk,
}

impl Report<'_> {
    pub fn shrunk_text(&self, Shrinking { from, file, shrunk }: &Shrinking<'_>) -> String {
        let mut details = format!("from {}, in {} of the program\n", wording::name(from), plural(shrunk.runs, "run"));
        if !shrunk.is_complete {
            details += "the search reached its limit; check this file with `--shrink` to go on\n";
        }
        details += &(block("input", &shrunk.input) + &block("expected", &shrunk.expected));
        details += &shrunk.found.as_ref().map(|found| block("found", found)).unwrap_or_default();
        // Two short outputs show their difference themselves, unless it cannot be seen.
        let is_plain = |text: &str| text.lines().count() <= LINES_SHOWN && text.lines().all(is_plain_line);
        let is_evident = matches!(shrunk.failure, Failure::Differs(_))
            && shrunk.found.as_ref().is_some_and(|found| {
                is_plain(found) && is_plain(&shrunk.expected) && found.trim() != shrunk.expected.trim()
            });
        if !is_evident {
            details += &format!("{}\n{}", wording::headline(None, &shrunk.failure), wording::evidence(&shrunk.failure));
        }
        details += &format!("replay: {}", self.replay.of_case(file));
        wording::entry("shrunk", &wording::name(file), &details)
    }

    pub fn shrunk_json(&self, Shrinking { from, file, shrunk }: &Shrinking<'_>) -> Value {
        json!({
            "from": from.to_string_lossy(), "input": file.to_string_lossy(), "text": shrunk.input,
            "expected": shrunk.expected, "found": shrunk.found, "reason": wording::reason(&shrunk.failure),
            "message": wording::headline(None, &shrunk.failure), "replay": self.replay.of_case(file),
            "runs": shrunk.runs, "complete": shrunk.is_complete,
        })
    }
}

fn is_plain_line(line: &str) -> bool {
    line.len() <= COLUMNS_SHOWN && !line.ends_with(' ') && line.chars().all(|c| c == ' ' || c.is_ascii_graphic())
}

fn block(heading: &str, text: &str) -> String {
    let shown = text.lines().take(LINES_SHOWN).map(|line| match line.char_indices().nth(COLUMNS_SHOWN) {
        Some((at, _)) => format!("| {}...\n", printable(&line[..at])),
        None => format!("| {}\n", printable(line)),
    });
    let more = text.lines().count().saturating_sub(LINES_SHOWN);
    let rest = (more > 0).then(|| format!("and {}\n", plural(more, "more line")));
    format!("{heading}:{}\n{}", if text.is_empty() { " (nothing)" } else { "" }, shown.chain(rest).collect::<String>())
}
