//! `houserules list`

use std::collections::BTreeMap;

use clap::Args;
use serde_json::json;

use super::{Verdict, streams};
use crate::JSON_FORMAT;
use crate::author::catalogue::{CatalogueEntry, catalogue};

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
        let line = |game: &CatalogueEntry| {
            let parent = game.variant_of.as_ref().map(|parent| format!("(variant of {parent}) ")).unwrap_or_default();
            format!(
                "{:<width$} {} {parent}{}\n",
                game.name,
                if game.has_choices { '*' } else { ' ' },
                game.about.as_ref().or(game.title.as_ref()).map_or("", String::as_str)
            )
        };
        let mut by_kind = BTreeMap::<&str, String>::new();
        for game in &games {
            by_kind.entry(game.kind.as_deref().unwrap_or("other games")).or_default().push_str(&line(game));
        }
        let groups = Vec::from_iter(by_kind.iter().map(|(kind, lines)| format!("# {kind}\n{lines}\n")));
        streams::print(&(groups.concat() + "# * has choices, so you can `play` it\n"))?;
        Ok(Verdict::Good)
    }
}
