//! A formula as a strategy of a rule file, and in words.

use indexmap::IndexMap;
use toml_writer::ToTomlKey;

use super::formula::{Formula, Term};
use super::model::{Atom, Feature, Kind, Model, Topic};
use crate::lang::ir::{EnumId, Game, NONE, Type, Value};
use crate::vm::runtime::Machine;

/// The most that is said of one choice, for one camp.
const SAYINGS: usize = 6;

pub struct Writer<'w> {
    pub model: &'w Model,
    pub formula: &'w Formula,
    /// With the board laid.
    pub seated: &'w Machine,
}

pub struct Preference {
    pub choice: String,
    pub camp: Option<String>,
    /// The weightiest first.
    pub sayings: Vec<String>,
}

pub fn quoted(name: &str) -> String {
    if name.contains('\'') { format!("\"{name}\"") } else { format!("'{name}'") }
}

/// Each part begins with a minus sign, or is to be added.
fn sum(parts: impl IntoIterator<Item = String>, between: &str) -> String {
    let mut text = String::new();
    for part in parts {
        text += &match part.strip_prefix('-') {
            _ if text.is_empty() => part,
            Some(size) => format!("{between}- {size}"),
            None => format!("{between}+ {part}"),
        };
    }
    if text.is_empty() { "0".to_owned() } else { text }
}

/// `factor` is a number, or a sum.
fn times(factor: &str, feature: &Feature) -> String {
    match (&feature.of, factor.parse::<Value>()) {
        (Type::Bool, Ok(number)) if number < 0 => format!("-(if {} {{ {} }} else {{ 0 }})", feature.text, -number),
        (Type::Bool, _) => format!("(if {} {{ {factor} }} else {{ 0 }})", feature.text),
        (_, Ok(1)) => feature.text.clone(),
        (_, Ok(_)) => format!("{factor} * {}", feature.text),
        (_, Err(_)) => format!("{} * ({factor})", feature.text),
    }
}

/// The first case whose condition holds, and otherwise 0.
fn cases(cases: Vec<(String, String)>) -> String {
    let is_single = cases.len() == 1 && !cases[0].1.contains('\n');
    let case = |(test, value): (String, String)| match value.contains('\n') {
        true => format!("if {test} {{\n  {}\n}}", value.replace('\n', "\n  ")),
        false => format!("if {test} {{ {value} }}"),
    };
    let parts = Vec::from_iter(cases.into_iter().map(case).chain(["{ 0 }".to_owned()]));
    parts.join(if is_single { " else " } else { "\nelse " })
}

fn as_toml(code: &str) -> String {
    let is_plain = !code.contains("'''") && !code.contains(|c: char| c.is_control() && c != '\n');
    match code.contains('\n') || code.len() > 100 {
        true if is_plain => format!("'''\n{code}\n'''"),
        _ => toml_writer::ToTomlValue::to_toml_value(&toml_writer::TomlStringBuilder::new(code).as_basic()),
    }
}

impl Writer<'_> {
    fn game(&self) -> &Game {
        &self.seated.game
    }

    /// Its tables, under this name.
    pub fn strategy(&self, name: &str) -> String {
        let mut text = String::new();
        for (index, topic) in self.model.topics.iter().enumerate() {
            if !self.formula.covers(self.model, index) {
                continue;
            }
            let key = self.game().choices[topic.choice].name.to_toml_key();
            if topic.kind == Kind::Decision {
                text +=
                    "\n# The rule that is worth most is followed, if that is more than 0. Otherwise play is as usual.";
                text += &format!("\n[strategies.{name}.decisions.{key}]\n");
                for (number, head) in topic.heads.iter().enumerate() {
                    let path = head.rule.map_or("pass", |rule| self.game().rule_name(rule));
                    let path = path.split(" on ").next().unwrap_or(path).to_toml_key();
                    text.extend(self.worth(topic, number).map(|worth| format!("{path} = {}\n", as_toml(&worth))));
                }
                continue;
            }
            let mut worth = self.worth(topic, 0).unwrap_or_default();
            let noise = self.formula.noise[index];
            if noise > 0 {
                worth += &format!("\n+ random(-{noise}..{noise})  # so that it doesn't always play alike");
            }
            let (about, way) = match topic.kind {
                Kind::YesOrNo if worth.contains('\n') => ("Yes, if this holds.", ("usual", worth + "\n> 0")),
                Kind::YesOrNo => ("Yes, if this holds.", ("usual", worth + " > 0")),
                Kind::OptionsOrPass => {
                    ("The option that is worth most is taken. Passing is worth 0.", ("prefer", worth))
                }
                _ => ("The option that is worth most is taken.", ("prefer", worth)),
            };
            text += &format!("\n# {about}\n[strategies.{name}.choices.{key}]\n{} = {}\n", way.0, as_toml(&way.1));
        }
        text
    }

    /// `None` if no camp has a term for this head.
    fn worth(&self, topic: &Topic, head: usize) -> Option<String> {
        let mut by_camp = Vec::new();
        for block in topic.blocks.clone() {
            let terms = self.formula.terms[block].iter().filter(|term| topic.atoms[term.atom].head == head);
            let terms = Vec::from_iter(terms.copied());
            if terms.is_empty() {
                continue;
            }
            let worth = self.sum_of(topic, head, &terms);
            let Some(camp) = self.model.blocks[block].camp else { return Some(worth) };
            by_camp.push((format!("player.camp == {}", self.literal(&Type::Enum(EnumId::CAMP), camp)), worth));
        }
        (!by_camp.is_empty()).then(|| cases(by_camp))
    }

    fn sum_of(&self, topic: &Topic, head: usize, terms: &[Term]) -> String {
        let features = &topic.heads[head].features;
        let mut plain = Vec::new();
        let mut by_key: IndexMap<usize, IndexMap<Value, Vec<String>>> = IndexMap::new();
        for terms in terms.chunk_by(|a, b| a.atom == b.atom) {
            let Atom { key, number, .. } = &topic.atoms[terms[0].atom];
            let parts = terms.iter().map(|term| match term.context {
                0 => (term.weight as Value).to_string(),
                context => times(&(term.weight as Value).to_string(), &topic.context[context - 1]),
            });
            let parts = match number {
                Some(number) => vec![times(&sum(parts, " "), &features[*number])],
                None => parts.collect(),
            };
            match key {
                Some((key, value)) => by_key.entry(*key).or_default().entry(*value).or_default().extend(parts),
                None => plain.extend(parts),
            }
        }
        let tables = by_key.into_iter().map(|(key, values)| {
            let Feature { text, of, .. } = &features[key];
            let case = |(value, parts): (Value, Vec<String>)| {
                let is_long = parts.iter().map(String::len).sum::<usize>() > 90;
                (format!("{text} == {}", self.literal(of, value)), sum(parts, if is_long { "\n" } else { " " }))
            };
            format!("({})", cases(values.into_iter().map(case).collect()).replace('\n', "\n  "))
        });
        sum(tables.chain(plain), "\n")
    }

    fn literal(&self, of: &Type, value: Value) -> String {
        let has_names = self.game().board.as_ref().is_some_and(|board| board.grid.is_some() || board.maps.len() == 1);
        match of {
            Type::Enum(id) => {
                self.game().types.enums[*id].member(value).map_or("none".to_owned(), |own| quoted(&own.name))
            }
            Type::Square if value == NONE => "nowhere".to_owned(),
            Type::Square if has_names && let Some(name) = self.seated.square_name(value) => quoted(&name),
            _ => value.to_string(),
        }
    }

    pub fn preferences(&self) -> Vec<Preference> {
        let mut preferences = Vec::new();
        for (block, terms) in self.model.blocks.iter().zip(&self.formula.terms).filter(|(_, terms)| !terms.is_empty()) {
            let topic = &self.model.topics[block.topic];
            let mut terms = Vec::from_iter(terms.iter().filter(|term| term.pull != 0.0));
            terms.sort_by(|a, b| b.pull.abs().total_cmp(&a.pull.abs()));
            let camps = &self.game().types.enums[EnumId::CAMP];
            preferences.push(Preference {
                choice: self.game().choices[topic.choice].name.clone(),
                camp: block.camp.and_then(|camp| camps.member(camp)).map(|camp| camp.name.clone()),
                sayings: terms.into_iter().take(SAYINGS).map(|term| self.saying(topic, term)).collect(),
            });
        }
        preferences
    }

    fn saying(&self, topic: &Topic, term: &Term) -> String {
        let atom = &topic.atoms[term.atom];
        let (head, is_for) = (&topic.heads[atom.head], term.pull > 0.0);
        let mut what = match (topic.kind, head.rule) {
            (Kind::YesOrNo, _) => "saying yes".to_owned(),
            (Kind::Decision, None) => "passing".to_owned(),
            (Kind::Decision, Some(rule)) => {
                format!("`{}`", self.game().rule_name(rule).rsplit('.').next().unwrap_or_default())
            }
            _ if atom.key.is_none() && atom.number.is_none() => "taking something".to_owned(),
            _ => "options".to_owned(),
        };
        if let Some((key, value)) = atom.key {
            what = match &head.features[key] {
                Feature { text, of: Type::Enum(id), .. } if text == "option" && value != NONE => {
                    self.game().members(*id)[value as usize].shown().to_owned()
                }
                Feature { text, of, .. } if text == "option" => {
                    format!("`{}`", self.literal(of, value).replace('\'', ""))
                }
                Feature { text, of, .. } => format!("{what} with `{text} == {}`", self.literal(of, value)),
            };
        }
        let grows = |feature: &Feature| match feature.of {
            Type::Bool => format!("when `{}`", feature.text),
            _ => format!("as `{}` grows", feature.text),
        };
        let (number, context) = (atom.number.map(|number| &head.features[number]), term.context.checked_sub(1));
        if let Some(feature) = number.filter(|_| atom.key.is_none()) {
            what += &format!(" with {}`{}`", if feature.of == Type::Bool { "" } else { "a high " }, feature.text);
        }
        match context.map(|context| &topic.context[context]).or(number.filter(|_| atom.key.is_some())) {
            Some(feature) => format!("likes {what} {} {}", if is_for { "more" } else { "less" }, grows(feature)),
            None => format!("{} {what}", if is_for { "likes" } else { "avoids" }),
        }
    }
}
