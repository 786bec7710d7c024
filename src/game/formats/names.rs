//! What the values of a field with `called` are called.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::lang::ir::Value;

#[derive(Default)]
pub struct Names {
    by_value: BTreeMap<Value, String>,
    by_plain_name: HashMap<String, Vec<Value>>,
    /// In characters that are no space. Trying each is quicker than trying each name.
    lengths: BTreeSet<usize>,
}

impl Names {
    /// A value without a name cannot be called.
    pub fn add(&mut self, value: Value, name: &str) {
        if !name.trim().is_empty() {
            self.by_value.insert(value, name.to_owned());
            self.by_plain_name.entry(plain(name)).or_default().push(value);
            self.lengths.insert(name.chars().filter(|c| !c.is_whitespace()).count());
        }
    }

    pub fn of(&self, value: Value) -> Option<&str> {
        self.by_value.get(&value).map(String::as_str)
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.by_value.keys().copied()
    }

    /// The starts of `text` that are names, in any case and spacing, the longest first. Each comes with its values.
    pub fn at_start_of<'t>(&self, text: &'t str) -> impl Iterator<Item = (&'t str, &[Value])> {
        let visible = text.char_indices().take_while(|(_, c)| *c != '\n').filter(|(_, c)| !c.is_whitespace());
        let longest = self.lengths.last().copied().unwrap_or(0);
        let ends: Vec<usize> = visible.take(longest).map(|(at, c)| at + c.len_utf8()).collect();
        self.lengths.range(..=ends.len()).rev().filter_map(move |length| {
            let written = &text[..ends[length - 1]];
            Some((written, self.by_plain_name.get(&plain(written))?.as_slice()))
        })
    }
}

fn plain(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
