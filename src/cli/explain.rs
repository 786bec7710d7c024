//! `houserules explain`

use clap::Args;
use serde_json::json;

use super::arguments::Params;
use super::{Verdict, streams};
use crate::JSON_FORMAT;
use crate::author::changes::changes;
use crate::author::explain::{Explanation, explain};
use crate::author::explanation;
use crate::game::loaded::LoadedGame;
use crate::lang::diagnostics::printable;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules explain estates
  houserules explain mine.toml --diff")]
pub struct Explain {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// Shows only what a variant changes
    #[arg(long)]
    diff: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params: Params,
}

#[derive(serde::Serialize)]
struct Versioned {
    format: u32,
    #[serde(flatten)]
    explanation: Explanation,
}

impl Explain {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        let set = self.params.load(&self.rules)?;
        let loaded = LoadedGame::for_inspection(&set)?;
        streams::show(&loaded.warnings);
        match (self.diff.then(|| changes(&set)).transpose()?, self.json) {
            (Some((parents, changes)), true) => {
                streams::print_json(&json!({ "format": JSON_FORMAT, "parents": parents, "changes": changes }))?
            }
            (Some((parents, changes)), false) => {
                streams::print(&printable(&explanation::changes(&parents, &changes)?))?
            }
            (None, true) => {
                streams::print_json(&Versioned { format: JSON_FORMAT, explanation: explain(&set, &loaded) })?
            }
            (None, false) => streams::print(&printable(&explanation::text(&explain(&set, &loaded))?))?,
        }
        Ok(Verdict::Good)
    }
}
