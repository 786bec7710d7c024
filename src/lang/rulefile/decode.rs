//! Fills the model from the merged tree.
//!
//! This is a serde deserializer that never gives up: it notes a misspelt key or a value of the
//! wrong kind, stands something in for it, and goes on, so that one run reports them all.

use std::borrow::Cow;
use std::cell::RefCell;

use serde::Deserialize;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::model::{Pack, RuleFile};
use super::tree::table_in;
use super::{At, Data, Named};
use crate::lang::diagnostics::{Problem, Span, closest};
use crate::limits;

pub fn decode(tree: &Data, problems: &mut Vec<Problem>) -> RuleFile {
    let found = RefCell::new(Vec::new());
    let root = Decoder { data: Cow::Borrowed(tree), span: Span::default(), path: String::new(), problems: &found };
    let mut file = RuleFile::deserialize(root).unwrap_or_else(|error| {
        problems.push(Problem::error(Span::default(), error.to_string()));
        RuleFile::default()
    });
    for (name, pack) in &mut file.packs.0 {
        decode_rules_of_cards(name, pack, &found);
    }
    problems.extend(found.into_inner());
    file
}

/// A card's `rules` that hold no table are a field like any other, such as its printed text.
pub(super) fn are_rules(rules: &Data) -> bool {
    rules.as_table().is_some_and(|rules| {
        rules.is_empty() || rules.contains_key("on") || rules.values().any(|rule| rule.as_table().is_some())
    })
}

/// The author names the other keys of a card, so the rules are taken out of those.
fn decode_rules_of_cards(name: &str, pack: &mut Pack, problems: &RefCell<Vec<Problem>>) {
    let Some(cards) = pack.cards.as_mut().and_then(table_in) else { return };
    for (card, fields) in cards {
        if fields.get("rules").is_some_and(|rules| are_rules(rules))
            && let Some(rules) = table_in(fields).and_then(|fields| fields.shift_remove("rules"))
        {
            let path = format!("packs.{name}.cards.{card}.rules");
            let decoder = Decoder { data: Cow::Borrowed(&rules.value), span: rules.span, path, problems };
            match Named::deserialize(decoder) {
                Ok(rules) => drop(pack.rules_of_cards.0.insert(card.clone(), rules)),
                Err(error) => problems.borrow_mut().push(Problem::error(rules.span, error.to_string())),
            }
        }
    }
}

type Entry<'a> = (At<&'a str>, &'a At<Data>);

struct Decoder<'a> {
    /// Only keys and the ends of spans are its own.
    data: Cow<'a, Data>,
    span: Span,
    path: String,
    problems: &'a RefCell<Vec<Problem>>,
}

impl<'a> Decoder<'a> {
    fn child(&self, item: &'a At<Data>, key: &str) -> Self {
        let dot = if self.path.is_empty() || key.is_empty() { "" } else { "." };
        Self {
            data: Cow::Borrowed(&item.value),
            span: item.span,
            path: [&self.path, dot, key].concat(),
            problems: self.problems,
        }
    }

    /// A key is always text, so no message needs its path.
    fn key(&self, key: &At<&str>) -> Self {
        Self {
            data: Cow::Owned(Data::Text(key.value.to_owned())),
            span: key.span,
            path: String::new(),
            problems: self.problems,
        }
    }

    fn mismatch(&self, wanted: &str, help: Option<String>) {
        let found = match *self.data {
            Data::Number(_) => "a number",
            Data::Bool(_) => "`true` or `false`",
            Data::Text(_) => "text in quotes",
            Data::List(_) => "a list",
            Data::Table(_) => "a table",
        };
        let problem = Problem::error(self.span, format!("`{}` must be {wanted}, but this is {found}", self.path));
        self.problems.borrow_mut().push(Problem { help, ..problem });
    }

    fn entries(&self) -> Vec<Entry<'a>> {
        if let Cow::Borrowed(Data::Table(table)) = self.data {
            return table.iter().map(|(key, item)| (At { value: key.as_str(), span: key.span }, item)).collect();
        }
        let help = match *self.data {
            Data::List(_) => format!("give each one a name and single brackets: `[{}.NAME]`", self.path),
            _ => format!("put its keys under a heading such as `[{}]`", self.path),
        };
        self.mismatch("a table", Some(help));
        Vec::new()
    }

    fn visit_table<'de, V: Visitor<'de>>(&self, entries: &[Entry<'a>], visitor: V) -> Result<V::Value, Error> {
        let entries = entries.iter().map(|(key, item)| (self.key(key), self.child(item, key)));
        visitor.visit_map(MapDeserializer::new(entries))
    }

    fn unknown_key(&self, key: &At<&str>, known: &[&str]) -> Problem {
        let place =
            if self.path.is_empty() { "at the top of a rule file".to_owned() } else { format!("in `[{}]`", self.path) };
        let problem = Problem::error(key.span, format!("`{key}` is not a key {place}"));
        match key.value {
            "extends" | "format" => problem.help(format!("move `{key}` to the top of the file, above every heading")),
            "players" if known.contains(&"params") => problem.help("`players` is a parameter: it goes under `params`"),
            "if" | "condition" if known.contains(&"when") => problem.help("a condition is called `when`"),
            "then" | "action" | "effect" if known.contains(&"do") => problem.help("what a rule does is called `do`"),
            "override" | "remove" => {
                problem.help(format!("`{key}` belongs in an inherited rule, ending or other named table"))
            }
            _ if self.path.is_empty() => {
                problem.suggest(key, known).or_help("if it is a parameter, put it under the heading `[params]`")
            }
            "on" | "do" if known.contains(&"rules") => {
                problem.help(format!("a rule needs a heading of its own: `[{}.rules.NAME]`", self.path))
            }
            _ => problem.suggest(key, known),
        }
    }
}

impl IntoDeserializer<'_, Error> for Decoder<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match *self.data {
                Data::Number(number) => match <$type>::try_from(number) {
                    Ok(number) => return visitor.$visit(number),
                    Err(_) => self.problems.borrow_mut().push(Problem::error(self.span, format!("`{}` cannot be {number}", self.path))),
                },
                _ => self.mismatch("a whole number", None),
            }
            visitor.$visit(1)
        }
    )*};
}

impl<'de> Deserializer<'de> for Decoder<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match *self.data {
            Data::Number(number) => visitor.visit_i64(number),
            Data::Bool(truth) => visitor.visit_bool(truth),
            Data::Text(ref text) => visitor.visit_str(text),
            Data::List(_) => self.deserialize_seq(visitor),
            Data::Table(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    /// Only `At` asks for a tuple.
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        let [start, end] = [self.span.start, self.span.end].map(|offset| Decoder {
            data: Cow::Owned(Data::Number(offset as i64)),
            path: String::new(),
            ..self
        });
        visitor.visit_seq(SeqDeserializer::new([start, end, self].into_iter()))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if !matches!(*self.data, Data::Bool(_)) {
            self.mismatch("`true` or `false`, without quotes", None);
        }
        visitor.visit_bool(*self.data == Data::Bool(true))
    }

    whole_numbers! {
        deserialize_i64 visit_i64 i64;
        deserialize_u64 visit_u64 u64;
        deserialize_u32 visit_u32 u32;
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.data {
            Cow::Owned(Data::Text(text)) => return visitor.visit_string(text),
            Cow::Borrowed(Data::Text(text)) => return visitor.visit_str(text),
            _ => {}
        }
        let quoted = matches!(*self.data, Data::Number(_) | Data::Bool(_)).then(|| format!("write \"{}\"", self.data));
        let steps = self
            .path
            .ends_with(".do")
            .then(|| "several statements go on lines of their own, between ''' and '''".to_owned());
        self.mismatch("one piece of text in quotes", quoted.or(steps));
        visitor.visit_str("")
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.data {
            Cow::Borrowed(Data::List(items)) => {
                visitor.visit_seq(SeqDeserializer::new(items.iter().map(|item| self.child(item, ""))))
            }
            // One item may stand for a list of one.
            _ => visitor.visit_seq(SeqDeserializer::new(std::iter::once(self))),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut table = self.entries();
        if let Some((extra, _)) = table.get(limits::TABLE_ENTRIES) {
            let message =
                format!("`[{}]` has more than {} entries, which is the limit", self.path, limits::TABLE_ENTRIES);
            self.problems.borrow_mut().push(Problem::error(extra.span, message));
            table.truncate(limits::TABLE_ENTRIES);
        }
        self.visit_table(&table, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        keys: &'static [&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut table = self.entries();
        let strays: Vec<_> = table.extract_if(.., |(key, _)| !keys.contains(key)).collect();
        for (key, item) in strays {
            let known: Vec<&str> = keys.iter().copied().filter(|key| !key.starts_with('\0')).collect();
            self.problems.borrow_mut().push(self.unknown_key(&key, &known));
            // Reading a slip as what was meant spares the errors that would follow from it.
            let synonym = ["if", "condition"].contains(&key).then_some("when").filter(|when| known.contains(when));
            let meant = if key.value == "players" { None } else { synonym.or(closest(&key, &known)) };
            let unused =
                keys.iter().find(|own| Some(**own) == meant && table.iter().all(|(key, _)| key.value != **own));
            table.extend(unused.map(|meant| (At { value: *meant, span: key.span }, item)));
        }
        self.visit_table(&table, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &'static [&str], visitor: V) -> Result<V::Value, Error> {
        let given = self.data.plain();
        let name = names.iter().copied().find(|name| *name == given).unwrap_or_else(|| {
            let problem = Problem::error(self.span, format!("`{}` cannot be `{given}`", self.path));
            self.problems.borrow_mut().push(problem.suggest(&given, names));
            closest(&given, names).unwrap_or(names[0])
        });
        visitor.visit_enum(name.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple_struct
        identifier ignored_any
    }
}
