//! What the editor says of a key or a built-in.

use super::schema::SchemaNode;
use crate::lang::typecheck::builtins::{self, Class, Holder};
use crate::lang::typecheck::{Symbol, SymbolKind};

pub fn key(table: SchemaNode, name: &str) -> Option<String> {
    Some(format!("`{name}`: {}", table.key(name)?.description()?))
}

/// A function, a step, a keyword or a type.
pub fn word(word: &str) -> Option<String> {
    line(&[Class::Function, Class::Action, Class::Style, Class::Step, Class::Operator, Class::Type], word)
}

pub fn built_in(symbol: &Symbol) -> Option<String> {
    let holder = match (symbol.kind, symbol.holder.as_deref()) {
        (SymbolKind::Event, _) => return line(&[Class::Event, Class::OptionalEvent], &symbol.name),
        (SymbolKind::Global, _) => return line(&[Class::Value], &symbol.name),
        (SymbolKind::Function | SymbolKind::Action, _) => return word(&symbol.name),
        (SymbolKind::Field, None) => Holder::Move,
        (SymbolKind::Field, Some("player")) => Holder::Player,
        (SymbolKind::Field, Some("square")) => Holder::Square,
        (SymbolKind::Field, Some("piece")) => Holder::Piece,
        // The fields of a record are the author's.
        (SymbolKind::Field, Some(holder)) if !holder.starts_with('{') => Holder::Member,
        _ => return None,
    };
    line(&[Class::Field(holder), Class::OptionalField(holder)], &symbol.name)
}

fn line(classes: &[Class], name: &str) -> Option<String> {
    let built_in = classes.iter().find_map(|class| builtins::find(*class, name))?;
    let calls: Vec<String> = built_in.forms.iter().map(|form| format!("`{name}({form})`")).collect();
    let subject = if calls.is_empty() { format!("`{name}`") } else { calls.join(", ") };
    Some(format!("{subject}: {}", built_in.about))
}
