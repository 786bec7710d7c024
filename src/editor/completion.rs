//! Completion.

use std::ops::Range;

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionItemTextEdit, Documentation, TextEdit};
use toml_writer::{ToTomlKey, ToTomlValue};

use super::analysis::{entry, home_of};
use super::cursor::{self, Cursor, CursorContext, MARK};
use super::schema::SchemaNode;
use super::workspace::{Document, Texts, Workspace, rule_files_in};
use super::{hover, manual, statements};
use crate::lang::diagnostics::{Source, shorten};
use crate::lang::rulefile::{At, Comments, Data, RuleSet, bundled};
use crate::lang::typecheck::builtins::{self, Class};
use crate::lang::typecheck::{Offer, Survey, Symbol, SymbolKind, survey};

struct Completer<'a> {
    workspace: &'a Workspace,
    document: &'a Document,
    cursor: Cursor,
}

/// The best come first.
pub fn at(workspace: &Workspace, document: &Document, offset: usize) -> Vec<CompletionItem> {
    let Some(cursor) = cursor::at(document.text(), offset) else { return Vec::new() };
    let completer = Completer { workspace, document, cursor };
    let mut items = match completer.cursor.spot {
        CursorContext::Heading | CursorContext::Key => completer.keys(),
        _ if completer.cursor.path == ["extends"] => completer.parents(),
        CursorContext::Value | CursorContext::InString(_) => completer.values(),
    };
    for (rank, item) in items.iter_mut().enumerate() {
        item.sort_text = Some(format!("{rank:05}"));
    }
    items
}

impl Completer<'_> {
    fn item(&self, label: &str, kind: Kind, replaced: Range<usize>, new_text: String) -> CompletionItem {
        let edit = TextEdit { range: self.document.lines.range(replaced), new_text };
        CompletionItem {
            label: label.to_owned(),
            kind: Some(kind),
            text_edit: Some(CompletionItemTextEdit::TextEdit(edit)),
            ..Default::default()
        }
    }

    fn word(&self, word: &str, kind: Kind, about: Option<String>) -> CompletionItem {
        CompletionItem {
            documentation: about.map(Documentation::String),
            ..self.item(word, kind, self.cursor.word.clone(), word.to_owned())
        }
    }

    /// A name that is all or part of a string. What has been typed of it may be more than a word, as in `parts/li`.
    fn name(&self, name: &str, kind: Kind, start: usize) -> CompletionItem {
        // The protocol allows a completion to replace only text on the cursor's line.
        let line_start = self.document.text()[..self.cursor.word.start].rfind('\n').map_or(0, |at| at + 1);
        match self.cursor.spot {
            CursorContext::Value => self.item(name, kind, self.cursor.word.clone(), name.to_toml_value()),
            _ => self.item(
                name,
                kind,
                start.clamp(line_start, self.cursor.word.start)..self.cursor.word.end,
                name.to_owned(),
            ),
        }
    }

    /// The language's keys for this table that it doesn't have yet, or else the names that are in it.
    fn keys(&self) -> Vec<CompletionItem> {
        let Cursor { spot, path, word, .. } = &self.cursor;
        let Some(table) = SchemaNode::at(path) else { return Vec::new() };
        let others = statements::keys(self.document.text()).filter(|key| key.range.start != word.start);
        let given: Vec<String> = others
            .filter_map(|key| if let [name] = key.path.strip_prefix(&path[..])? { Some(name.clone()) } else { None })
            .collect();
        if table.named_entry().is_some() {
            return self.entries(if *spot == CursorContext::Heading { &[] } else { &given });
        }
        // The records of a list each have their own keys, but one path.
        let is_fresh = |key: &str| table.is_list() || !given.iter().any(|given| given == key);
        let keys = table
            .keys()
            .into_iter()
            .filter(|(key, shape)| shape.is_table() || (*spot == CursorContext::Key && is_fresh(key)));
        keys.map(|(key, shape)| {
            self.word(key, if shape.is_table() { Kind::Module } else { Kind::Property }, manual::key(table, key))
        })
        .collect()
    }

    /// A value can be `given` only once, but a table may get more keys.
    fn entries(&self, given: &[String]) -> Vec<CompletionItem> {
        let Ok(set) = self.workspace.load(self.document, self.document.mended.clone(), Texts::Mended) else {
            return Vec::new();
        };
        let being_typed = self.document.base_in(&set).map(|base| base + self.cursor.word.start);
        let comments = Comments::of(&set);
        let table = entry(&set.tree, home_of(&self.cursor.path)).and_then(|(_, table)| table.as_table());
        let entries = table.into_iter().flat_map(|table| table.iter());
        let wanted = entries.filter(|(name, item)| {
            Some(name.span.start) != being_typed && !(given.contains(name) && item.get("value").is_some())
        });
        let item = |(name, item): (&At<String>, &At<Data>)| CompletionItem {
            detail: item.get("value").map(|value| format!("= {}", shorten(&value.to_string()))),
            documentation: comments.on(name.span).map(Documentation::String),
            ..self.item(name, Kind::Field, self.cursor.word.clone(), name.value.to_toml_key())
        };
        wanted.map(item).collect()
    }

    fn parents(&self) -> Vec<CompletionItem> {
        let start = self.cursor.string_start;
        let (games, parts): (Vec<_>, Vec<_>) = bundled::all().iter().partition(|file| !file.is_part());
        let bundled = games.into_iter().chain(parts).map(|file| self.name(&file.name, Kind::Module, start));
        let folder = self.document.path.with_file_name("");
        let files = rule_files_in(&folder).into_iter().chain(rule_files_in(&folder.join("parts")));
        let own = files.filter(|path| *path != self.document.path).filter_map(|path| {
            let name = path.strip_prefix(&folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
            Some(self.name(&name, Kind::File, start))
        });
        bundled.chain(own).collect()
    }

    fn values(&self) -> Vec<CompletionItem> {
        let Cursor { spot, path, word, string_start, .. } = &self.cursor;
        let switch = || ["true", "false"].map(|truth| self.word(truth, Kind::Keyword, None)).to_vec();
        let shape = SchemaNode::at(path);
        let words = shape.map(SchemaNode::words).unwrap_or_default();
        if *spot == CursorContext::Value && shape.is_some_and(SchemaNode::is_switch) {
            return switch();
        } else if !words.is_empty() {
            let about = |shape: SchemaNode| shape.description().map(|about| Documentation::String(about.to_owned()));
            let item = |(word, shape)| CompletionItem {
                documentation: about(shape),
                ..self.name(word, Kind::EnumMember, *string_start)
            };
            return words.into_iter().map(item).collect();
        }
        let Some((set, mut survey)) = self.survey() else { return Vec::new() };
        let keywords = |words: &[&str]| {
            words.iter().map(|word| self.word(word, Kind::Keyword, manual::word(word))).collect::<Vec<_>>()
        };
        match survey.offer.take() {
            Some(Offer::Names(names)) => {
                let start = word.start.saturating_sub(names.wrong.len().saturating_sub(MARK.len())).max(*string_start);
                let start = self.document.text().floor_char_boundary(start);
                let known: indexmap::IndexSet<&String> = names.known.iter().collect();
                known.into_iter().map(|name| self.name(name, Kind::EnumMember, start)).collect()
            }
            _ if *spot == CursorContext::Value && is_inherited_switch(&set, path) => switch(),
            _ if *spot == CursorContext::Value => Vec::new(),
            Some(Offer::Fields(fields)) => self.symbols(&set, &survey, fields, None),
            Some(Offer::Values(values, wanted)) => {
                let is_template = self
                    .document
                    .base_in(&set)
                    .and_then(|base| survey.code_at(base + word.start))
                    .is_some_and(|code| code.is_template);
                let styles = if is_template { builtins::names(Class::Style).collect() } else { Vec::new() };
                let styles = styles.into_iter().map(|name| self.word(name, Kind::Function, manual::word(name)));
                [
                    self.symbols(&set, &survey, values, wanted),
                    styles.collect(),
                    keywords(&["true", "false", "not", "if"]),
                ]
                .concat()
            }
            Some(Offer::Steps(steps)) => {
                [self.symbols(&set, &survey, steps, None), keywords(&Vec::from_iter(builtins::names(Class::Step)))]
                    .concat()
            }
            None => Vec::new(),
        }
    }

    /// If a mistake in an earlier line of the string keeps the checker from the cursor, those lines are left out.
    fn survey(&self) -> Option<(RuleSet, Survey)> {
        let Cursor { finished, mark, string_start, .. } = &self.cursor;
        let survey_of = |text: &str| {
            let source = Source::new(self.document.name(), &statements::mend(text));
            let set = self.workspace.load(self.document, source, Texts::Mended).ok()?;
            let survey = survey(&set, Some(self.document.base_in(&set)? + mark));
            Some((set, survey))
        };
        let whole = survey_of(finished)?;
        match finished[*string_start..*mark].rfind(['\n', ';']) {
            Some(length) if whole.1.offer.is_none() => survey_of(
                &[&finished[..*string_start], &" ".repeat(length + 1), &finished[string_start + length + 1..]].concat(),
            ),
            _ => Some(whole),
        }
    }

    /// Those of the type that is `wanted` come first.
    fn symbols(
        &self,
        set: &RuleSet,
        survey: &Survey,
        mut symbols: Vec<Symbol>,
        wanted: Option<String>,
    ) -> Vec<CompletionItem> {
        for symbol in symbols.iter_mut().filter(|symbol| symbol.of.is_none()) {
            symbol.of = symbol.declared.and_then(|span| survey.types.get(&span).cloned());
        }
        symbols.sort_by_key(|symbol| (wanted.is_some() && symbol.of != wanted, symbol.kind != SymbolKind::Member));
        let comments = Comments::of(set);
        let quote = if self.cursor.spot == CursorContext::InString("'") { '"' } else { '\'' };
        let item = |symbol: &Symbol| {
            let about = match symbol.declared {
                _ if symbol.kind == SymbolKind::Variable => None,
                Some(span) => comments.on(span),
                None => manual::built_in(symbol),
            };
            let text = if symbol.kind == SymbolKind::Member {
                format!("{quote}{}{quote}", symbol.name)
            } else {
                symbol.name.clone()
            };
            let item = self.word(&text, kind_of(symbol), about);
            CompletionItem { detail: Some(hover::signature(symbol)), filter_text: Some(symbol.name.clone()), ..item }
        };
        symbols.iter().map(item).collect()
    }
}

fn is_inherited_switch(set: &RuleSet, path: &[String]) -> bool {
    let param = path
        .split_last()
        .filter(|(_, table)| home_of(table) == ["params"])
        .and_then(|(name, _)| set.file.params.get(name.as_str()));
    param
        .and_then(|param| param.original.as_ref().or(param.value.as_ref()))
        .is_some_and(|first| matches!(first.value, Data::Bool(_)))
}

fn kind_of(symbol: &Symbol) -> Kind {
    match symbol.kind {
        SymbolKind::Variable | SymbolKind::Global => Kind::Variable,
        SymbolKind::Parameter | SymbolKind::InputField | SymbolKind::Die => Kind::Constant,
        SymbolKind::Field => Kind::Field,
        SymbolKind::Member => Kind::EnumMember,
        SymbolKind::Function | SymbolKind::Action => Kind::Function,
        SymbolKind::Event => Kind::Event,
    }
}
