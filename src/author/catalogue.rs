//! The bundled games.

use serde::Serialize;

use crate::lang::diagnostics::Diagnostics;
use crate::lang::rulefile::{Location, RuleSet, bundled, model};

#[derive(Serialize)]
pub struct CatalogueEntry {
    pub name: String,
    pub title: Option<String>,
    pub about: Option<String>,
    pub variant_of: Option<String>,
    pub kind: Option<String>,
    pub has_choices: bool,
}

/// By name, which puts variants behind their parents.
pub fn catalogue() -> Result<Vec<CatalogueEntry>, Diagnostics> {
    let listing = |game: bundled::Bundled| {
        let name = game.name.clone();
        let set = RuleSet::load(&Location::Bundled(game), &[])?;
        let has_choices = has_choices(&set.file);
        let variant_of = set.parents.into_iter().find_map(|parent| match parent {
            Location::Bundled(parent) if !parent.is_part() => Some(parent.name),
            _ => None,
        });
        let game = set.file.game;
        let [title, about, kind] = [game.title, game.about, game.kind].map(|text| text.map(|text| text.value));
        Ok(CatalogueEntry { name, title, about, variant_of, kind, has_choices })
    };
    bundled::games().into_iter().map(listing).collect()
}

fn has_choices(file: &model::RuleFile) -> bool {
    let of_events = file.events.values().map(|event| &event.ask).chain(file.phases.values().map(|phase| &phase.ask));
    !file.choices.is_empty() || file.all_rules().map(|(_, rule)| &rule.ask).chain(of_events).any(Option::is_some)
}
