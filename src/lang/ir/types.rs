//! The types of the rule language.

use super::{EnumId, ListId, NONE, RecordId, Value};
use crate::lang::diagnostics::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    Text,
    Player,
    Square,
    Piece,
    /// Tiles, camps, roles, maps and kinds of path are enumerations too.
    Enum(EnumId),
    List(Box<Type>),
    Record(RecordId),
}

impl Type {
    pub fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    pub fn item(&self) -> Option<&Type> {
        match self {
            Self::List(item) => Some(item),
            _ => None,
        }
    }

    /// Whether its values are handles of lists.
    pub fn is_compound(&self) -> bool {
        matches!(self, Self::List(_) | Self::Record(_))
    }

    /// What a variable holds before anything is put in it. Text 0 is the empty one.
    pub fn blank(&self) -> Value {
        match self {
            Self::Int | Self::Bool | Self::Text => 0,
            Self::List(_) | Self::Record(_) => ListId::EMPTY.handle(),
            Self::Player | Self::Square | Self::Piece | Self::Enum(_) => NONE,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub span: Span,
    /// How an input may spell it, the usual way first. Without any, it is spelt by its name.
    pub codes: Vec<String>,
    pub title: Option<String>,
}

impl Member {
    pub fn spellings(&self) -> &[String] {
        if self.codes.is_empty() { std::slice::from_ref(&self.name) } else { &self.codes }
    }

    pub fn code(&self) -> &str {
        &self.spellings()[0]
    }

    pub fn shown(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    pub members: Vec<Member>,
    pub fields: Vec<MemberField>,
}

/// A constant that each member of an enumeration has.
#[derive(Clone, Debug)]
pub struct MemberField {
    pub name: String,
    pub of: Type,
    /// By member.
    pub values: std::sync::Arc<[Value]>,
}

impl Enum {
    pub fn field(&self, name: &str) -> Option<&MemberField> {
        self.fields.iter().find(|field| field.name == name)
    }
    pub fn find(&self, name: &str) -> Option<Value> {
        self.members.iter().position(|member| member.name == name).map(|index| index as Value)
    }

    pub fn member(&self, value: Value) -> Option<&Member> {
        self.members.get(value as usize)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| member.name.as_str())
    }
}

/// Fields in order of name, so that two records with the same fields are one type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record(pub Vec<(String, Type)>);

#[derive(Clone, Debug, Default)]
pub struct Types {
    pub enums: Vec<Enum>,
    pub records: Vec<Record>,
}

impl Types {
    pub fn record(&mut self, mut fields: Vec<(String, Type)>) -> RecordId {
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let record = Record(fields);
        match self.records.iter().position(|known| *known == record) {
            Some(index) => index.into(),
            None => super::push(&mut self.records, record),
        }
    }

    /// Whether it is a list or a record with lists or records inside.
    pub fn is_nested(&self, of: &Type) -> bool {
        match of {
            Type::List(item) => item.is_compound(),
            Type::Record(id) => self.records[*id].0.iter().any(|(_, field)| field.is_compound()),
            _ => false,
        }
    }

    pub fn holds_a_piece(&self, of: &Type) -> bool {
        match of {
            Type::List(item) => self.holds_a_piece(item),
            Type::Record(id) => self.records[*id].0.iter().any(|(_, field)| self.holds_a_piece(field)),
            _ => *of == Type::Piece,
        }
    }

    /// The type of an item of a list, or of a field of a record. `None` after the last field.
    pub fn part<'a>(&'a self, whole: &'a Type, index: usize) -> Option<&'a Type> {
        match whole {
            Type::Record(id) => self.records[*id].0.get(index).map(|(_, field)| field),
            _ => whole.item(),
        }
    }

    /// As a rule file spells it.
    pub fn name(&self, of: &Type) -> String {
        match of {
            Type::Int => "int".into(),
            Type::Bool => "bool".into(),
            Type::Text => "text".into(),
            Type::Player => "player".into(),
            Type::Square => "square".into(),
            Type::Piece => "piece".into(),
            Type::Enum(id) => self.enums[*id].name.clone(),
            Type::List(item) => format!("list of {}", self.name(item)),
            Type::Record(id) => {
                let fields: Vec<_> =
                    self.records[*id].0.iter().map(|(name, of)| format!("{name}: {}", self.name(of))).collect();
                format!("{{{}}}", fields.join(", "))
            }
        }
    }

    /// As a message words it: "a number", "a list of players".
    pub fn describe(&self, of: &Type) -> String {
        match of {
            Type::Int => "a number".into(),
            Type::Bool => "a condition (true or false)".into(),
            Type::Text => "text".into(),
            Type::Record(_) => format!("a record {}", self.name(of)),
            Type::List(item) => match **item {
                Type::Int => "a list of numbers".into(),
                Type::Bool => "a list of truth values".into(),
                Type::List(_) => "a list of lists".into(),
                Type::Record(_) => format!("a list of records {}", self.name(item)),
                _ => format!("a list of {}s", self.name(item)),
            },
            _ => {
                let name = self.name(of);
                format!("{} {name}", if name.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
            }
        }
    }
}
