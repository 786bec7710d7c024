//! `houserules explain`

use clap::Args;
use serde_json::json;

use super::arguments::Params;
use super::{Verdict, streams};
use crate::JSON_FORMAT;
use crate::author::changes::changes;
use crate::author::explain::{Explanation, explain, explain_only, text};
use crate::game::loaded::LoadedGame;
use crate::lang::diagnostics::printable;
use crate::lang::rulefile::Location;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules explain estates
  houserules explain eggy --only sheriff
  houserules explain parts/eggy/maps --source
  houserules explain mine.toml --diff")]
pub struct Explain {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// Shows only what a variant changes
    #[arg(long)]
    diff: bool,
    /// Shows only what concerns this role, tile, card, event or other name, or the `input` or `output`
    #[arg(long, value_name = "NAME", conflicts_with = "diff")]
    only: Option<String>,
    /// Prints the file as it is written. RULES may also be a bundled part
    #[arg(long, conflicts_with_all = ["diff", "only", "json", "settings"])]
    source: bool,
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
        if self.source {
            streams::print(&printable(&Location::parse_any(&self.rules)?.read(true)?.text))?;
            return Ok(Verdict::Good);
        }
        let set = self.params.load(&self.rules)?;
        let loaded = LoadedGame::for_inspection(&set)?;
        streams::show(&loaded.warnings);
        if self.diff {
            let (parents, changes) = changes(&set)?;
            match self.json {
                true => streams::print_json(&json!({ "format": JSON_FORMAT, "parents": parents, "changes": changes }))?,
                false => streams::print(&printable(&text::changes(&parents, &changes)?))?,
            }
            return Ok(Verdict::Good);
        }
        let explanation = match &self.only {
            Some(name) if self.json => explain_only(&set, &loaded, name)?,
            // Each entry names its own file.
            Some(name) => Explanation { files: Vec::new(), ..explain_only(&set, &loaded, name)? },
            None => explain(&set, &loaded),
        };
        match self.json {
            true => streams::print_json(&Versioned { format: JSON_FORMAT, explanation })?,
            false => streams::print(&printable(&text::text(&explanation)?))?,
        }
        Ok(Verdict::Good)
    }
}
