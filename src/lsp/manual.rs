//! The manual's line for a key or a built-in, taken from the tables of its reference pages.

use std::sync::LazyLock;

use super::schema::Shape;
use crate::typecheck::{Symbol, SymbolKind};

const PAGES: [&str; 3] = [
    include_str!("../../docs/reference.md"),
    include_str!("../../docs/formats.md"),
    include_str!("../../docs/expressions.md"),
];

static TABLES: LazyLock<Vec<Table>> =
    LazyLock::new(|| PAGES.iter().flat_map(|page| page.split("\n\n")).filter_map(Table::parse).collect());

struct Table {
    /// Of the first column.
    heading: &'static str,
    rows: Vec<Row>,
}

/// The first cell, and the last that is not a cost.
struct Row {
    subject: &'static str,
    meaning: &'static str,
}

impl Table {
    fn parse(paragraph: &'static str) -> Option<Self> {
        let costs = usize::from(paragraph.lines().next()?.ends_with("| cost |"));
        let mut rows = paragraph.lines().filter_map(|line| {
            let cells = line.strip_prefix('|')?.strip_suffix('|')?;
            Some(Row { subject: cells.split('|').next()?.trim(), meaning: cells.rsplit('|').nth(costs)?.trim() })
        });
        Some(Self { heading: rows.next()?.subject, rows: rows.skip(1).collect() })
    }
}

impl Row {
    fn terms(&self) -> impl Iterator<Item = &'static str> {
        code_in(self.subject)
    }

    fn starts_with(&self, word: &str) -> bool {
        self.terms().any(|term| term.split(['(', ' ']).next() == Some(word))
    }

    fn line(&self) -> String {
        without_links(&format!("{}: {}", self.subject, self.meaning))
    }
}

fn code_in(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

/// They lead to other pages, which an editor doesn't have.
fn without_links(line: &str) -> String {
    let link =
        line.split_once("](").and_then(|(before, after)| Some((before.rsplit_once('[')?, after.split_once(')')?.1)));
    link.map_or_else(|| line.to_owned(), |((before, words), after)| format!("{before}{words}{}", without_links(after)))
}

/// Many tables have a `when`. The line comes from the manual's table that has the most keys in common with this one,
/// and from the schema if the manual describes the key in its prose.
pub fn key(table: Shape, name: &str) -> Option<String> {
    let keys: Vec<&str> = table.keys().into_iter().map(|(key, _)| key).collect();
    let row_in = |table: &'static Table| {
        let row = table.rows.iter().find(|row| row.terms().any(|term| term == name))?;
        let (shared, foreign): (Vec<_>, Vec<_>) =
            table.rows.iter().flat_map(Row::terms).partition(|term| keys.contains(term));
        (shared.len() > foreign.len()).then_some((shared.len(), row))
    };
    let description = table.key(name)?.description().map(|description| format!("`{name}`: {description}"));
    TABLES.iter().filter_map(row_in).max_by_key(|(shared, _)| *shared).map(|(_, row)| row.line()).or(description)
}

/// `headings` are words of which one must be in the heading of the table.
fn lines(headings: &[&str], fits: impl Fn(&Row) -> bool) -> Option<String> {
    let tables = TABLES.iter().filter(|table| table.heading.split(' ').any(|word| headings.contains(&word)));
    let found: Vec<String> = tables
        .flat_map(|table| &table.rows)
        .filter(|row| !row.meaning.is_empty() && fits(row))
        .map(Row::line)
        .collect();
    (!found.is_empty()).then(|| found.join("\n\n"))
}

/// A function, a step, a keyword or a type.
pub fn word(word: &str) -> Option<String> {
    lines(&["call", "step", "template", "operators", "type"], |row| row.starts_with(word))
}

pub fn is_step(word: &str) -> bool {
    lines(&["step"], |row| row.starts_with(word)).is_some()
}

pub fn built_in(symbol: &Symbol) -> Option<String> {
    let is_named = |row: &Row| row.terms().any(|term| term == symbol.name);
    match symbol.kind {
        SymbolKind::Event => lines(&["event"], is_named),
        SymbolKind::Global => lines(&["name"], is_named),
        SymbolKind::Function | SymbolKind::Action => word(&symbol.name),
        SymbolKind::Field => {
            // The fields of a record are the author's, and those of an enumeration are in the row of its members.
            let holder = symbol.holder.as_deref().filter(|holder| !holder.starts_with('{'))?;
            let of = |holder| {
                lines(&["of"], |row| {
                    row.subject.contains(holder) && code_in(row.meaning).any(|field| field == symbol.name)
                })
            };
            of(holder).or_else(|| of("member")).map(|line| format!("Fields of {line}"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::typecheck::builtins;

    #[test]
    fn every_built_in_has_its_line() {
        let has_line = |kind, holder: Option<&str>, name: &str| {
            let symbol = Symbol {
                name: name.into(),
                kind,
                of: None,
                takes: None,
                holder: holder.map(str::to_owned),
                declared: None,
            };
            assert!(built_in(&symbol).is_some(), "no table of the manual has a row for `{name}`");
        };
        builtins::NAMES.iter().for_each(|name| has_line(SymbolKind::Global, None, name));
        builtins::EVENTS.iter().for_each(|(name, _)| has_line(SymbolKind::Event, None, name));
        for (name, _) in [builtins::FUNCTIONS, builtins::ACTIONS, builtins::STYLES].concat() {
            has_line(SymbolKind::Function, None, name);
        }
        for (holder, fields) in [
            ("player", builtins::PLAYER_FIELDS),
            ("square", builtins::SQUARE_FIELDS),
            ("suit", builtins::MEMBER_FIELDS),
        ] {
            fields.iter().for_each(|name| has_line(SymbolKind::Field, Some(holder), name));
        }
    }

    #[test]
    fn a_key_gets_the_line_of_its_own_table() {
        let line = |table: &str, name| {
            key(Shape::at(&table.split('.').map(str::to_owned).collect::<Vec<_>>()).unwrap(), name).unwrap()
        };
        assert!(line("tiles.a.rules.b", "when").contains("the rule applies"));
        assert!(line("phases.a", "when").contains("before each step"));
        assert!(line("input.fields.a.fields.b", "when").contains("the field is absent"));
        assert_eq!(line("functions.a", "is"), "`is`: The expression.");
        assert!(!line("rules.a", "do").contains("]("));
    }
}
