//! A document as the checker sees it, and what stands at an offset in it.

use std::ops::Range;

use super::schema::SchemaNode;
use super::statements::{self, Key};
use super::workspace::{Document, Texts, Workspace};
use crate::lang::diagnostics::Span;
use crate::lang::rulefile::{At, Data, RuleSet, declares_a_name};
use crate::lang::syntax::{Lexeme, lexemes};
use crate::lang::typecheck::{Survey, Symbol, survey};

pub struct Analysis {
    pub set: RuleSet,
    pub survey: Survey,
    /// Where the document starts among the set's sources.
    pub base: usize,
}

/// What a user can point at.
pub enum Subject<'a> {
    /// A key of the language, with the table that it is in.
    Key(SchemaNode, String),
    /// An entry that the author has named, by its path.
    Entry(Vec<String>),
    Symbol(&'a Symbol),
    /// A word in code that the checker has no symbol for, such as a keyword.
    Word(String),
    /// An item of `extends`.
    Parent(String),
}

impl Analysis {
    /// `None` if even the mended text cannot be loaded, as when a parent is missing.
    pub fn of(workspace: &Workspace, document: &Document) -> Option<Self> {
        let set = workspace.load(document, document.mended.clone(), Texts::Mended).ok()?;
        Some(Self { base: document.base_in(&set)?, survey: survey(&set, None), set })
    }

    pub fn in_document(&self, span: Span) -> Range<usize> {
        span.start - self.base..span.end - self.base
    }

    fn subject_in_string(&self, offset: usize, range: Range<usize>, text: &str) -> Option<Pointed<'_>> {
        let at = self.base + offset;
        if let Some((span, symbol)) = self.survey.mention_at(at) {
            return Some((self.in_document(span), Subject::Symbol(symbol)));
        }
        let Some(code) = self.survey.code_at(at) else {
            // Keys such as `before` and `fired` name an entry by its path, or by the end of it.
            let end: Vec<String> = text.split('.').map(str::to_owned).collect();
            let is_named = |path: &[String], _: &_| path.ends_with(&end) && SchemaNode::ends_in_a_name(path);
            return Some((range, Subject::Entry(find(&self.set.tree, &mut Vec::new(), &is_named)?)));
        };
        let words = lexemes(&code.text, code.is_template).into_iter().filter(|(_, lexeme)| *lexeme != Lexeme::Symbol);
        let (span, place) =
            words.map(|(word, _)| (code.origin.span(word.start, word.end), word)).find(|(span, _)| span.touches(at))?;
        let (before, word) = (&code.text[..place.start], &code.text[place]);
        // A mistake keeps the checker from the names beside it, so those are looked up by their declarations.
        let (is_unchecked, is_field) =
            (self.survey.has_mistake_beside(span), before.ends_with('.') && !before.ends_with(".."));
        let declares = |path: &[String]| match path {
            [table, _] if !is_unchecked => table == "enums",
            [table, holder, _] if is_unchecked && is_field => {
                (table == "state" || table == "timers") && (holder == "game") == before.ends_with("game.")
            }
            _ => is_unchecked && !is_field && declares_a_name(path),
        };
        let declared = find(&self.set.tree, &mut Vec::new(), &|path, key| key.as_str() == word && declares(path));
        Some((self.in_document(span), declared.map_or_else(|| Subject::Word(word.to_owned()), Subject::Entry)))
    }
}

/// A subject with its place in the document.
type Pointed<'a> = (Range<usize>, Subject<'a>);

pub fn subject_at<'a>(document: &Document, analysis: Option<&'a Analysis>, offset: usize) -> Option<Pointed<'a>> {
    let touches = |range: &Range<usize>| (range.start..=range.end).contains(&offset);
    statements::keys(document.text()).find_map(|Key { mut path, range, strings, .. }| {
        if touches(&range) {
            return Some((range, subject_of_key(&mut path)?));
        }
        let (range, text) = strings.into_iter().find(|(range, _)| touches(range))?;
        if path == ["extends"] {
            Some((range, Subject::Parent(text)))
        } else {
            analysis?.subject_in_string(offset, range, &text)
        }
    })
}

fn subject_of_key(path: &mut Vec<String>) -> Option<Subject<'static>> {
    if !SchemaNode::ends_in_a_name(path) {
        let name = path.pop()?;
        return Some(Subject::Key(SchemaNode::at(path)?, name));
    }
    let (name, table) = path.split_last()?;
    Some(Subject::Entry([home_of(table), std::slice::from_ref(name)].concat()))
}

/// The table whose names the keys of this one are. A tile's or a scenario's `params` are those of `[params]`.
pub fn home_of(table: &[String]) -> &[String] {
    match table {
        [_, _, last] if last == "params" || last == "dice" => &table[2..],
        [.., last] if last == "tiles" => &table[table.len() - 1..],
        _ => table,
    }
}

pub fn entry<'a>(tree: &'a Data, path: &[String]) -> Option<(&'a At<String>, &'a At<Data>)> {
    let (name, outer) = path.split_last()?;
    let table = outer.iter().try_fold(tree, |table, key| Some(&table.get(key)?.value))?;
    table.as_table()?.get_key_value(name.as_str())
}

/// The path of the entry whose key stands at `span`.
pub fn path_to(tree: &Data, span: Span) -> Option<Vec<String>> {
    // A table that merging has made up, such as `[params]` for a tile's, has the place of its first entry.
    find(tree, &mut Vec::new(), &|path, key| key.span == span && path.len() > 1)
}

fn find(
    table: &Data,
    path: &mut Vec<String>,
    is_wanted: &impl Fn(&[String], &At<String>) -> bool,
) -> Option<Vec<String>> {
    table.as_table()?.iter().find_map(|(key, item)| {
        path.push(key.value.clone());
        let found = if is_wanted(path, key) { Some(path.clone()) } else { find(item, path, is_wanted) };
        path.pop();
        found
    })
}
