//! Finding one's way in the schema.

use std::sync::LazyLock;

use serde_json::Value;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| crate::lang::rulefile::schema().to_value());

/// What may stand at one path of a rule file.
#[derive(Clone, Copy)]
pub struct SchemaNode(&'static Value);

impl SchemaNode {
    pub fn at(path: &[String]) -> Option<Self> {
        path.iter().try_fold(Self(&SCHEMA), |shape, key| shape.key(key).or_else(|| shape.named_entry()))
    }

    /// Whether the last key of the path is a name of the author's, and no key of the language.
    pub fn ends_in_a_name(path: &[String]) -> bool {
        path.split_last().is_some_and(|(_, table)| Self::at(table).and_then(Self::named_entry).is_some())
    }

    /// Itself, and all that it refers to or offers as alternatives. A list counts as its items.
    fn forms(self) -> Vec<&'static Value> {
        let referred = self.0["$ref"].as_str().and_then(|path| SCHEMA.pointer(path.trim_start_matches('#')));
        let listed = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|keyword| self.0[keyword].as_array()).flatten();
        let inner = listed.chain(referred).chain(self.0.get("items")).flat_map(|inner| Self(inner).forms());
        std::iter::once(self.0).chain(inner).collect()
    }

    pub fn keys(self) -> Vec<(&'static str, Self)> {
        let keys = self.forms().into_iter().find_map(|form| form["properties"].as_object());
        keys.into_iter().flatten().map(|(name, shape)| (name.as_str(), Self(shape))).collect()
    }

    pub fn key(self, name: &str) -> Option<Self> {
        self.keys().into_iter().find(|(key, _)| *key == name).map(|(_, shape)| shape)
    }

    /// The shape of each entry, if the author chooses the keys.
    pub fn named_entry(self) -> Option<Self> {
        self.forms().into_iter().map(|form| &form["additionalProperties"]).find(|entry| entry.is_object()).map(Self)
    }

    pub fn is_table(self) -> bool {
        !self.keys().is_empty() || self.named_entry().is_some()
    }

    pub fn is_list(self) -> bool {
        self.forms().iter().any(|form| form.get("items").is_some())
    }

    pub fn is_switch(self) -> bool {
        self.0["type"] == "boolean" || self.0["type"] == serde_json::json!(["boolean", "null"])
    }

    /// The fixed words that it can be.
    pub fn words(self) -> Vec<(&'static str, Self)> {
        self.forms().into_iter().filter_map(|form| Some((form["const"].as_str()?, Self(form)))).collect()
    }

    pub fn description(self) -> Option<&'static str> {
        self.forms().into_iter().find_map(|form| form["description"].as_str())
    }
}
