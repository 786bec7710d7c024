//! The figures of `simulate` and `solve`, for a terminal, a script, a spreadsheet and a browser.

mod cast;
mod charts;
mod csv;
mod differences;
mod each_game;
mod estimated;
pub mod exact;
mod heat_map;
mod html;
mod json;
mod learning;
mod numbers;
mod side_by_side;
#[cfg(test)]
mod tests;
mod text;
mod tuning;

use std::path::PathBuf;

pub use self::csv::csv;
use cast::Cast;
use charts::{Chart, Room};
pub use each_game::EachGame;
pub use html::html;
pub use json::json;
pub use learning::{Learning, learnt_variant};
use serde_json::Value as Json;
pub use text::text;
pub use tuning::{Checked, Tuning, settings_as_tables};

use crate::game::commands::Replay;
use crate::lang::diagnostics::{Diagnostic, shorten};
use crate::study::simulate::{Balance, Comparison, Sweep, Table, Variant};

/// All that one command found.
pub struct Report<'a> {
    /// `None` if the figures are exact.
    sample: Option<Sample>,
    /// What was played or solved.
    extent: String,
    /// Several make a grid, in which the last changes fastest.
    sweeps: &'a [Sweep],
    /// At least one, and one for each of `findings`. The others are compared with the first.
    origins: &'a [Origin],
    findings: Vec<&'a dyn Findings>,
    comparison: Comparison,
}

#[derive(Clone, Copy, serde::Serialize)]
struct Sample {
    seed: u64,
    /// Of each variant.
    games_asked: u64,
    interrupted: bool,
}

/// What a report says of one variant, besides its table.
trait Findings: Table {
    fn variant(&self) -> &Variant;

    fn headline(&self) -> String;

    /// What a reader needs to take the headline rightly.
    fn remarks(&self) -> Vec<String>;

    fn cast(&self) -> Cast<'_>;

    fn charts(&self, room: Room) -> Vec<Chart>;

    /// Of all that the figures leave out. Each message starts with `whose`.
    fn warnings(&self, origin: &Origin, whose: &str) -> Vec<Diagnostic>;

    /// The keys of its JSON that are not in the table.
    fn json_of_run(&self, origin: &Origin) -> Json;

    /// Likewise, the lines of its CSV.
    fn csv_of_run(&self) -> Vec<self::csv::Line>;

    /// `None` if no games were played, and so none can be shown.
    fn games(&self) -> Option<&Balance<'_>> {
        None
    }
}

/// How the command line asked for a variant.
pub struct Origin {
    /// No two are alike.
    pub label: String,
    pub replay: Replay,
    pub input: Option<PathBuf>,
}

impl Origin {
    fn replay(&self, game: u64) -> String {
        self.replay.of_random_game(self.input.as_deref(), game)
    }
}

impl<'a> Report<'a> {
    fn new<F: Findings>(
        sample: Option<Sample>,
        extent: String,
        sweeps: &'a [Sweep],
        origins: &'a [Origin],
        all: &'a [F],
    ) -> Self {
        let comparison = Comparison::of(if all.len() > 1 { all } else { &[] });
        Self {
            sample,
            extent,
            sweeps,
            origins,
            findings: all.iter().map(|one| one as &dyn Findings).collect(),
            comparison,
        }
    }

    fn variants(&self) -> impl Iterator<Item = (&'a Origin, &'a dyn Findings)> {
        self.origins.iter().zip(self.findings.iter().copied())
    }

    fn compares(&self) -> bool {
        self.origins.len() > 1
    }

    fn is_exact(&self) -> bool {
        self.sample.is_none()
    }

    pub fn is_interrupted(&self) -> bool {
        self.sample.is_some_and(|sample| sample.interrupted)
    }

    fn title(&self) -> &str {
        self.findings[0].variant().game().title.as_ref().unwrap_or(&self.origins[0].label)
    }

    fn headline(&self) -> String {
        match (self.compares(), self.is_exact()) {
            (false, _) => self.findings[0].headline(),
            (true, false) => side_by_side::verdict(self),
            (true, true) => exact::verdict(self),
        }
    }

    fn who_played(&self) -> String {
        Cast::of_all(self.variants().map(|(origin, findings)| (origin.label.as_str(), findings.cast().sentence)))
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let whose =
            |origin: &Origin| if self.compares() { format!("{}: ", shorten(&origin.label)) } else { String::new() };
        self.variants().flat_map(|(origin, findings)| findings.warnings(origin, &whose(origin))).collect()
    }

    /// Short names for the variants, where the context says what is swept.
    fn headings(&self) -> Vec<&'a str> {
        match self.plain_sweep() {
            Some(sweep) => sweep.values.iter().map(String::as_str).collect(),
            None => self.origins.iter().map(|origin| origin.label.as_str()).collect(),
        }
    }

    /// A heading, and a short name for each variant. In a grid, that is its values.
    fn row_names(&self) -> (String, Vec<String>) {
        let cells = Sweep::grid(self.sweeps);
        if self.sweeps.is_empty() || cells.len() != self.origins.len() {
            return ("variant".to_owned(), self.origins.iter().map(|origin| origin.label.clone()).collect());
        }
        let parameters: Vec<&str> = self.sweeps.iter().map(|sweep| sweep.parameter.as_str()).collect();
        (parameters.join(", "), cells.iter().map(|values| values.join(", ")).collect())
    }

    /// The sweep, if the variants differ in nothing else.
    fn plain_sweep(&self) -> Option<&'a Sweep> {
        self.sweeps.first().filter(|sweep| self.sweeps.len() == 1 && sweep.values.len() == self.origins.len())
    }
}
