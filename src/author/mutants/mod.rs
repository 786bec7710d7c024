//! Mutants: the rules with one small, likely slip. Tests that pass a mutant would pass a solution with that slip.

mod catalogue;
mod code;
mod edit;
mod order;
mod survey;

pub use catalogue::{Catalogue, Part, Reach};
pub use edit::Edit;
use serde_json::{Value as Json, json};
pub use survey::Survey;

use crate::lang::diagnostics::{Sources, Span, printable};

/// The most telling first: a survivor of a later kind is more often the same game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A whole rule or ending is left out.
    Rule,
    Switch,
    Parameter,
    Comparison,
    Condition,
    Statement,
    /// A name, an operator or an event is taken for a similar one.
    Word,
    Number,
    /// An ending is tested at another time.
    Timing,
    Order,
}

pub struct Mutant {
    pub kind: Kind,
    pub span: Span,
    /// The text as it is and as it becomes, in a line.
    pub change: String,
    pub edit: Edit,
    /// A game that doesn't reach this is played alike with the mutant.
    pub trigger: Reach,
    /// Unless all of these are reached, it is its place that lacks a test.
    pub within: Vec<Reach>,
}

/// A report lists no more survivors than this, except as JSON.
const SURVIVORS_SHOWN: usize = 30;

impl Mutant {
    pub fn place(&self, sources: &Sources) -> String {
        sources.place(self.span).map(|place| place.to_string()).unwrap_or_default()
    }

    pub fn summary(&self, sources: &Sources) -> String {
        format!("{}: {}", self.place(sources), printable(&self.change))
    }

    pub fn json(&self, sources: &Sources) -> Json {
        json!({ "place": self.place(sources), "kind": self.kind, "change": self.change })
    }
}

pub fn survivors_text(survivors: &[&Mutant], sources: &Sources) -> String {
    let line = |mutant: &&Mutant| format!("survives   {}\n", mutant.summary(sources));
    let mut text: String = survivors.iter().take(SURVIVORS_SHOWN).map(line).collect();
    if survivors.len() > SURVIVORS_SHOWN {
        text += &format!("           and {} more, which `--json` lists\n", survivors.len() - SURVIVORS_SHOWN);
    }
    text
}

/// The steps that a mutant may take where the rules themselves take so many. One that needs more is taken to be endless.
pub fn step_limit(steps: u64) -> u64 {
    steps.saturating_mul(10).saturating_add(crate::limits::MUTANT_STEPS)
}
