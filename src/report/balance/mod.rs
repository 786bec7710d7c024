//! A simulation's figures, for a terminal, a script, a spreadsheet and a browser.

mod cast;
mod charts;
mod csv;
mod differences;
mod each_game;
pub mod exact;
mod heat_map;
mod html;
mod json;
mod measures;
mod numbers;
mod sentences;
mod side_by_side;
#[cfg(test)]
mod tests;
mod text;
mod tuning;

use std::path::PathBuf;

pub use self::csv::csv;
use cast::Cast;
pub use each_game::EachGame;
pub use html::html;
pub use json::json;
use measures::measure_warnings;
use sentences::unfinished_warnings;
pub use text::text;
pub use tuning::{Checked, Tuning};

use super::replay::Replay;
use crate::diagnostics::Diagnostic;
use crate::tools::simulate::{Balance, Comparison, Sweep};

/// All that one `simulate` found.
pub struct Study<'a> {
    pub seed: u64,
    /// Of each variant.
    pub games_asked: u64,
    /// Several make a grid, in which the last changes fastest.
    pub sweeps: &'a [Sweep],
    /// At least one, and one for each balance. The others are compared with the first.
    pub origins: &'a [Origin],
    pub balances: &'a [Balance<'a>],
    pub comparison: &'a Comparison,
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

fn cast<'a>(balance: &Balance<'a>) -> Cast<'a> {
    Cast::of(balance.variant, |choice| balance.choices[choice.index()].1 > 0)
}

impl<'a> Study<'a> {
    fn variants(&self) -> impl Iterator<Item = (&'a Origin, &'a Balance<'a>)> + use<'a> {
        self.origins.iter().zip(self.balances)
    }

    fn compares(&self) -> bool {
        self.balances.len() > 1
    }

    pub fn is_interrupted(&self) -> bool {
        self.balances.iter().any(|balance| balance.games < self.games_asked && !balance.variant.is_given_up)
    }

    fn who_played(&self) -> String {
        Cast::of_all(self.variants().map(|(origin, balance)| (origin.label.as_str(), cast(balance).sentence)))
    }

    /// Of all that the figures leave out.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        [unfinished_warnings(self), measure_warnings(self), self.playout_warnings()].concat()
    }

    fn playout_warnings(&self) -> Vec<Diagnostic> {
        let of_variant = |(origin, balance): (&Origin, &Balance<'_>)| {
            let warning = balance.variant.mishaps().warning()?;
            Some(if self.origins.len() > 1 { warning.note(format!("with {}", origin.label)) } else { warning })
        };
        self.origins.iter().zip(self.balances).filter_map(of_variant).collect()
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
