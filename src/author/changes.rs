//! What a variant changes in its parents.

use serde::Serialize;

use super::explain::origin;
use crate::lang::diagnostics::{Diagnostic, Diagnostics};
use crate::lang::rulefile::{At, Data, Location, Named, RuleSet, is_replaced_whole};

#[derive(Serialize)]
pub struct Change {
    pub name: String,
    /// `None` for what the variant adds.
    pub old: Option<Data>,
    /// `None` for what it removes.
    pub new: Option<Data>,
    pub from: String,
}

/// The parents' names, and the changes.
pub fn changes(variant: &RuleSet) -> Result<(Vec<String>, Vec<Change>), Diagnostics> {
    let mut parents: Vec<Location> = variant.parents.clone();
    if parents.iter().any(|parent| !parent.is_part()) {
        parents.retain(|parent| !parent.is_part());
    }
    if parents.is_empty() && variant.settings.is_empty() {
        return Err(Diagnostic::error("this game extends nothing, so there is nothing to compare it with").into());
    }
    let base = if parents.is_empty() { variant.clone() } else { RuleSet::load_all(&parents, &[])? };
    let mut comparison = Differ { base: &base, variant, path: Vec::new(), changes: Vec::new() };
    if let (Data::Table(old), Data::Table(new)) = (&base.tree, &variant.tree) {
        comparison.tables(old, new);
    }
    let mut changes = comparison.changes;
    for setting in &variant.settings {
        let (name, old) = match base.member_field(&setting.name) {
            Some(field) => (format!("{}.{}", field.keys.join("."), field.path[2]), Some(field.value)),
            None => {
                let old = base.file.params.get(&setting.name).and_then(|param| param.value.as_ref());
                (format!("params.{}", setting.name), old.map(|old| old.value.clone()))
            }
        };
        changes.retain(|change| change.name != name);
        changes.push(Change {
            name,
            old,
            new: Some(setting.value.value.clone()),
            from: origin(variant, setting.name.span),
        });
    }
    Ok((parents.iter().map(Location::name).collect(), changes))
}

struct Differ<'a> {
    base: &'a RuleSet,
    variant: &'a RuleSet,
    path: Vec<String>,
    changes: Vec<Change>,
}

impl Differ<'_> {
    fn tables(&mut self, old: &Named<At<Data>>, new: &Named<At<Data>>) {
        let removed = old.keys().filter(|key| !new.contains_key(*key));
        for key in new.keys().chain(removed) {
            // Scenarios and titles are no part of the play, and merging keeps notes of its own.
            let path: Vec<&str> = self.path.iter().map(String::as_str).chain([key.as_str()]).collect();
            if matches!(path[..], ["tests" | "format"] | ["game", "title" | "about" | "source"])
                || key.starts_with('\0')
            {
                continue;
            }
            self.path.push(key.value.clone());
            self.entry(key, old.get(key).map(|old| &old.value), new.get(key).map(|new| &new.value));
            self.path.pop();
        }
    }

    fn entry(&mut self, key: &At<String>, old: Option<&Data>, new: Option<&Data>) {
        let nothing = Named::default();
        let [old_table, new_table] = [old, new].map(|data| match data {
            Some(Data::Table(table)) => Some(table),
            None => Some(&nothing),
            Some(_) => None,
        });
        match (old_table, new_table) {
            _ if old == new => {}
            (Some(old), Some(new))
                if !is_replaced_whole(&self.path)
                    && (!old.is_empty() && !new.is_empty() || self.holds_entries(old, new)) =>
            {
                self.tables(old, new)
            }
            _ => {
                let name = self.path.join(".");
                let name = name.strip_suffix(".value").unwrap_or(&name).to_owned();
                let from = origin(if new.is_some() { self.variant } else { self.base }, key.span);
                self.changes.push(Change { name, old: old.cloned(), new: new.cloned(), from });
            }
        }
    }

    /// A table that is added or removed is shown whole, unless it is only a heading for others.
    fn holds_entries(&self, old: &Named<At<Data>>, new: &Named<At<Data>>) -> bool {
        let is_inner =
            |(key, item): (&At<String>, &At<Data>)| key.as_str() == "value" || matches!(item.value, Data::Table(_));
        self.path.len() == 1 || (old.is_empty() && new.is_empty()) || old.iter().chain(new.iter()).any(is_inner)
    }
}
