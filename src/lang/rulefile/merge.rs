//! Lays one file over those that it extends.

use std::collections::HashSet;

use super::model::ORIGINAL_KEY;
use super::names::Names;
use super::pattern::{Pattern, pattern};
use super::removal::Removal;
use super::tree::{Table, table_in, table_with_room};
use super::{At, Data, Named};
use crate::lang::diagnostics::{Problem, candidates};
use crate::lang::syntax::words;

/// Tables that are replaced whole, because half of one rule and half of another is neither.
const WHOLE: &[Pattern] = &[
    pattern("rules|endings|measures|tests.*"),
    pattern("tiles|camps|roles.*.rules|endings.*"),
    pattern("packs.*.cards.*.rules.*"),
];

/// Tables that merge by key, unless they say `override` or `remove`.
const EDITABLE: &[Pattern] = &[
    pattern("board|forecast|input|output|position"),
    pattern("dice|functions|events|phases|tiles|camps|roles|choices|strategies|pieces|packs.*"),
    pattern("board.maps.*"),
    pattern("input.games"),
    pattern("output|position.lines.*"),
];

pub fn is_replaced_whole(path: &[String]) -> bool {
    WHOLE.iter().any(|pattern| pattern.fits(path))
}

fn is_input_field(path: &[String]) -> bool {
    let fields = match path {
        [input, games, fields @ ..] if input == "input" && games == "games" => fields,
        [input, fields @ ..] if input == "input" => fields,
        _ => return false,
    };
    !fields.is_empty() && fields.chunks(2).all(|pair| pair.len() == 2 && pair[0] == "fields")
}

#[derive(Default)]
pub struct Merger {
    pub merged: Table,
    pub problems: Vec<Problem>,
    /// The words of everything that a later file replaced: what it read was no typo.
    pub replaced_words: HashSet<String>,
    pub removals: Vec<Removal>,
    pub names: Names,
    path: Vec<String>,
    /// The full name of every rule and ending so far.
    full_names: Vec<String>,
}

impl Merger {
    pub fn add(&mut self, mut file: Table) {
        self.hoist_params(&mut file);
        let mut merged = std::mem::take(&mut self.merged);
        self.names.add_file(&file);
        self.table(&mut merged, file);
        self.merged = merged;
    }

    /// Parameters have one set of names, wherever they are declared.
    fn hoist_params(&mut self, file: &mut Table) {
        let mut hoisted = Vec::new();
        for (_, group) in file.iter_mut().filter(|(key, _)| ["tiles", "camps", "roles"].contains(&key.as_str())) {
            for owner in table_in(group).into_iter().flat_map(|group| group.values_mut()).filter_map(table_in) {
                hoisted.extend(owner.get_mut("params").and_then(table_in).map(std::mem::take).unwrap_or_default());
            }
        }
        for (name, param) in hoisted {
            let key = At { value: "params".to_owned(), span: name.span };
            let params = file.entry(key).or_insert(At { value: Data::Table(Named::default()), span: name.span });
            let Some(params) = table_in(params) else { return };
            if let Some((first, _)) = params.get_key_value(&name) {
                let problem = Problem::error(name.span, format!("this file has two parameters called `{name}`"));
                self.problems.push(problem.related(first.span, "the other one"));
            }
            params.insert(name, param);
        }
    }

    fn table(&mut self, base: &mut Table, over: Table) {
        // These are two ways to say one thing, so either replaces the other.
        let is_a_way = |key: &At<String>| matches!(key.as_str(), "usual" | "prefer");
        if (const { pattern("choices.*") }.fits(&self.path)
            || const { pattern("strategies.*.choices.*") }.fits(&self.path))
            && over.keys().any(is_a_way)
        {
            ["usual", "prefer"].into_iter().for_each(|key| self.forget(base.shift_remove(key)));
        }
        for (key, item) in over {
            self.path.push(key.value.clone());
            self.entry(base, key, item);
            self.path.pop();
        }
    }

    fn entry(&mut self, base: &mut Table, key: At<String>, item: At<Data>) {
        let Data::Table(Named(mut over)) = item.value else {
            return self.set(base, key, item);
        };
        let whole = is_replaced_whole(&self.path);
        let editable = whole || is_input_field(&self.path) || EDITABLE.iter().any(|pattern| pattern.fits(&self.path));
        let [removes, overrides] = ["remove", "override"].map(|flag| editable && self.take_flag(&mut over, flag));
        if (removes || overrides) && !base.contains_key(&key) {
            self.problems.push(self.unmatched(base, &key, if removes { "remove" } else { "override" }));
        }
        if removes {
            if let Some((other, _)) = over.first() {
                self.problems.push(Problem::error(other.span, format!("`{other}` has no use beside `remove = true`")));
            }
            let removed = base.shift_remove(&key);
            self.removals.extend(removed.iter().map(|removed| Removal::new(&self.path, &key, removed)));
            return self.forget(removed);
        }
        // The faces of a die and the squares of a map are one value, though they may be a table.
        let is_value = const { pattern("dice.*.faces") }.fits(&self.path)
            || const { pattern("board.maps.*.squares") }.fits(&self.path);
        if !(whole || overrides || is_value)
            && let Some(inherited) = base.get_mut(&key).and_then(table_in)
        {
            return self.table(inherited, over);
        }
        if whole
            && !overrides
            && let Some((inherited, _)) = base.get_key_value(&key)
        {
            let message = format!("`{}` replaces an inherited one of the same name", self.path.join("."));
            let help = "add `override = true` if that is meant, or else choose another name";
            self.problems
                .push(Problem::warning(key.span, message).related(inherited.span, "the inherited one").help(help));
        }
        self.full_names.extend(whole.then(|| self.path.join(".")));
        let mut fresh = table_with_room(over.len());
        self.table(&mut fresh, over);
        self.set(base, key, At { value: Data::Table(Named(fresh)), span: item.span });
    }

    /// A replaced entry keeps its position, and takes the place of its new key.
    fn set(&mut self, base: &mut Table, key: At<String>, item: At<Data>) {
        let Some((index, _, old)) = base.shift_remove_full(&key) else {
            base.insert(key, item);
            return;
        };
        if const { pattern("params.*.value") }.fits(&self.path)
            || const { pattern("strategies.*.params.*.value") }.fits(&self.path)
        {
            base.entry(At { value: ORIGINAL_KEY.to_owned(), span: key.span }).or_insert_with(|| old.clone());
        }
        base.shift_insert(index, key, item);
        self.forget(Some(old));
    }

    fn take_flag(&mut self, table: &mut Table, flag: &str) -> bool {
        match table.shift_remove(flag) {
            None => false,
            Some(At { value: Data::Bool(set), .. }) => set,
            Some(other) => {
                self.problems
                    .push(Problem::error(other.span, format!("`{flag}` must be `true` or `false`, without quotes")));
                true
            }
        }
    }

    fn unmatched(&self, base: &Table, key: &At<String>, verb: &str) -> Problem {
        let problem = Problem::error(key.span, format!("there is no inherited `{}` to {verb}", self.path.join(".")));
        let elsewhere = |name: &&String| name.ends_with(&format!(".{key}")) && **name != self.path.join(".");
        if let Some(name) = self.full_names.iter().find(elsewhere) {
            return problem.did_you_mean(key, name);
        }
        problem
            .suggest(key, candidates(self.problems.len(), base.keys()))
            .or_help("`houserules explain` on the parent shows the full name of each rule")
    }

    fn forget(&mut self, old: Option<At<Data>>) {
        let mut pending: Vec<At<Data>> = old.into_iter().collect();
        while let Some(item) = pending.pop() {
            match item.value {
                Data::Text(text) => self.replaced_words.extend(words(&text).map(str::to_owned)),
                Data::List(items) => pending.extend(items),
                Data::Table(table) => pending.extend(table.0.into_values()),
                Data::Number(_) | Data::Bool(_) => {}
            }
        }
    }
}
