//! An input's values as a tree, without their spelling. It can be edited and written out again.

use super::domain::Domain;
use super::feed::Step;
use crate::lang::ir::{SiteId, Type, Value};
use crate::vm::runtime::Machine;

#[derive(Clone, Debug)]
pub enum Outline {
    Value(Datum),
    /// Those that are there, of a record, a game or the file.
    Fields(Vec<(SiteId, Outline)>),
    Items(Vec<Outline>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    /// `plainest` is the plainest value that was allowed in its place.
    Number {
        value: Value,
        plainest: Value,
    },
    Member {
        value: Value,
        plainest: Value,
    },
    Text(Box<str>),
}

impl Datum {
    pub(super) fn of(m: &Machine, domain: &Domain, value: Value) -> Self {
        let plainest = || domain.plainest(m).unwrap_or(value);
        match domain.of {
            Type::Text => Self::Text(m.text(value).into()),
            Type::Enum(_) => Self::Member { value, plainest: plainest() },
            _ => Self::Number { value, plainest: plainest() },
        }
    }
}

impl Default for Outline {
    fn default() -> Self {
        Self::Fields(Vec::new())
    }
}

impl Outline {
    pub(super) fn find(&self, path: &[Step<'_>]) -> Option<&Self> {
        path.iter().try_fold(self, |outline, (field, item)| {
            let Self::Fields(fields) = outline else { return None };
            match (&fields.iter().find(|(site, _)| *site == field.site)?.1, item) {
                (whole, None) => Some(whole),
                (Self::Items(items), Some(index)) => items.get(*index),
                _ => None,
            }
        })
    }

    /// The part at the end of the path, which is added if it is new.
    pub(super) fn make(&mut self, path: &[Step<'_>]) -> &mut Self {
        path.iter().fold(self, |outline, (field, item)| {
            let Self::Fields(fields) = outline else { return outline };
            let at = fields.iter().position(|(site, _)| *site == field.site).unwrap_or_else(|| {
                fields
                    .push((field.site, if field.repeat.is_some() { Self::Items(Vec::new()) } else { Self::default() }));
                fields.len() - 1
            });
            match (&mut fields[at].1, item) {
                (Self::Items(items), Some(index)) => {
                    items.resize_with(items.len().max(index + 1), Self::default);
                    &mut items[*index]
                }
                (whole, _) => whole,
            }
        })
    }
}
