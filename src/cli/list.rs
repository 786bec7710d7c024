//! `houserules list`

use clap::Args;
use serde_json::json;

use super::{Verdict, streams};
use crate::report::JSON_FORMAT;
use crate::tools::catalogue::{Listing, catalogue};

/// Lists the bundled games and their variants
#[derive(Args)]
#[command(after_help = "Example:\n  houserules list")]
pub struct List {
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        let games = catalogue()?;
        if self.json {
            streams::print_json(&json!({ "format": JSON_FORMAT, "games": games }))?;
            return Ok(Verdict::Good);
        }
        let width = games.iter().map(|game| game.name.len()).max().unwrap_or_default();
        let line = |game: &Listing| {
            let parent = game.variant_of.as_ref().map(|parent| format!("(variant of {parent}) ")).unwrap_or_default();
            format!(
                "{:<width$}  {parent}{}\n",
                game.name,
                game.about.as_ref().or(game.title.as_ref()).map_or("", String::as_str)
            )
        };
        streams::print(&games.iter().map(line).collect::<String>())?;
        Ok(Verdict::Good)
    }
}
