//! The building blocks of the model: values that remember where they were written.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use crate::lang::diagnostics::Span;

/// A value with its place. The place plays no part in comparisons.
#[derive(Clone, Debug, Default)]
pub struct At<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for At<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for At<T> {}

impl<T: Hash> Hash for At<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl Borrow<str> for At<String> {
    fn borrow(&self) -> &str {
        &self.value
    }
}

impl AsRef<str> for At<String> {
    fn as_ref(&self) -> &str {
        &self.value
    }
}

impl<T: fmt::Display> fmt::Display for At<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The decoder answers a request for a tuple with the span and then the value.
        let (start, end, value) = Deserialize::deserialize(deserializer)?;
        Ok(Self { value, span: Span { start, end } })
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// A table whose keys the author chooses, in file order.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(transparent)]
pub struct Named<T>(pub IndexMap<At<String>, T, RandomState>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<T> Named<T> {
    pub fn keep_only(&mut self, name: &str) {
        self.0.retain(|key, _| key.value == name);
    }
}

impl<T> Deref for Named<T> {
    type Target = IndexMap<At<String>, T, RandomState>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: JsonSchema> JsonSchema for Named<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Named{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() })
    }
}

/// Any value that a rule file may hold. Where a setting is worked out, a string is an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Number(i64),
    Bool(bool),
    Text(String),
    List(Vec<At<Data>>),
    Table(Named<At<Data>>),
}

impl At<Data> {
    /// The items of a list, or else the value as the only item.
    pub fn items(&self) -> &[At<Data>] {
        match &self.value {
            Data::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Data {
    pub fn as_table(&self) -> Option<&Named<At<Data>>> {
        match self {
            Self::Table(table) => Some(table),
            _ => None,
        }
    }

    /// An entry, if this is a table.
    pub fn get(&self, key: &str) -> Option<&At<Data>> {
        self.as_table()?.get(key)
    }

    /// A string without its quotes, and anything else as in TOML.
    pub fn plain(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            other => other.to_string(),
        }
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => number.serialize(serializer),
            Self::Bool(truth) => truth.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => serializer.collect_seq(items.iter().map(|item| &item.value)),
            Self::Table(table) => serializer.collect_map(table.iter().map(|(key, item)| (&key.value, &item.value))),
        }
    }
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        toml::Value::try_from(self).map_err(|_| fmt::Error)?.fmt(f)
    }
}

// By hand, because `#[serde(untagged)]` would lose the places of the items.
impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Data, E> {
        Ok(Data::Number(number))
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<Data, E> {
        Ok(Data::Bool(truth))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Data, E> {
        Ok(Data::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Data, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Data::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Data, A::Error> {
        Named::deserialize(de::value::MapAccessDeserializer::new(entries)).map(Data::Table)
    }
}

impl JsonSchema for Data {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Data".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        // Some editors allow only the keys that a schema lists, unless it says this.
        json_schema!({ "type": ["integer", "boolean", "string", "array", "object"], "additionalProperties": true })
    }
}
