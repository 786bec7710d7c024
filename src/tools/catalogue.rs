//! The bundled games.

use serde::Serialize;

use crate::diagnostics::Diagnostics;
use crate::rulefile::{Location, RuleSet, bundled};

#[derive(Serialize)]
pub struct Listing {
    pub name: String,
    pub title: Option<String>,
    pub about: Option<String>,
    pub variant_of: Option<String>,
}

/// By name, which puts variants behind their parents.
pub fn catalogue() -> Result<Vec<Listing>, Diagnostics> {
    let listing = |game: bundled::Bundled| {
        let name = game.name.clone();
        let set = RuleSet::load(&Location::Bundled(game), &[])?;
        let variant_of = set.parents.into_iter().find_map(|parent| match parent {
            Location::Bundled(parent) if !parent.is_part() => Some(parent.name),
            _ => None,
        });
        let [title, about] = [set.file.game.title, set.file.game.about].map(|text| text.map(|text| text.value));
        Ok(Listing { name, title, about, variant_of })
    };
    bundled::games().into_iter().map(listing).collect()
}
