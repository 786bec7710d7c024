//! A quick fix for each "did you mean".

use std::ops::Range;

use gen_lsp_types::{CodeAction, CodeActionKind, TextEdit, WorkspaceEdit};
use toml_writer::ToTomlKey;

use super::diagnostics::Found;
use super::statements::{self, Key};
use super::workspace::Document;
use crate::lang::syntax::in_word;

/// For the diagnostics on these lines.
pub fn within(document: &Document, found: &[Found], lines: gen_lsp_types::Range) -> Vec<CodeAction> {
    let action = |Found { diagnostic, slip }: &Found| {
        if diagnostic.range.start.line > lines.end.line || lines.start.line > diagnostic.range.end.line {
            return None;
        }
        let (range, suggestion) = slip.as_ref()?;
        let meant = suggestion.meant.as_ref()?;
        let edits = edits(document.text(), range.clone(), &suggestion.wrong, meant);
        let edits: Vec<TextEdit> = edits
            .into_iter()
            .map(|(range, new_text)| TextEdit { range: document.lines.range(range), new_text })
            .collect();
        (!edits.is_empty()).then(|| CodeAction {
            title: format!("Change to `{meant}`"),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic.clone()]),
            is_preferred: Some(true),
            edit: Some(WorkspaceEdit { changes: Some([(document.uri.clone(), edits)].into()), ..Default::default() }),
            ..Default::default()
        })
    };
    found.iter().filter_map(action).collect()
}

type Edit = (Range<usize>, String);

fn edits(text: &str, range: Range<usize>, wrong: &str, meant: &str) -> Vec<Edit> {
    let statements = statements::split(text);
    let keys = || statements.iter().flat_map(|statement| statement.keys.iter().map(move |key| (statement, key)));
    if let Some((_, slip)) = keys().find(|(_, key)| key.range == range) {
        // A table's name stands in the heading of each table inside it too.
        let mentions = keys().filter(|(_, key)| key.path == slip.path);
        return mentions
            .map(|(statement, key)| rename(&statement.keys, key, meant))
            .collect::<Option<_>>()
            .unwrap_or_default();
    }
    // The quotes around a name stay.
    let name =
        text[range.clone()].find(wrong).map_or(range.clone(), |at| range.start + at..range.start + at + wrong.len());
    let holder = if meant.contains('.') { text[..name.start].strip_suffix('.') } else { None };
    vec![(holder.map_or(name.start, start_of_value)..name.end, meant.to_owned())]
}

/// `meant` may be a whole path, and then takes the place of the keys that lead to this one.
fn rename(statement: &[Key], key: &Key, meant: &str) -> Option<Edit> {
    if !meant.contains('.') {
        return Some((key.range.clone(), meant.to_toml_key()));
    }
    let dotted = statement.iter().filter(|outer| outer.value == outer.range && key.path.starts_with(&outer.path));
    let first = dotted.chain([key]).next()?;
    let path: Vec<String> = meant.split('.').map(str::to_owned).collect();
    let rest = path.strip_prefix(&first.path[..first.path.len() - 1])?;
    Some((first.range.start..key.range.end, rest.iter().map(|key| key.to_toml_key()).collect::<Vec<_>>().join(".")))
}

/// Where the value starts that `text` ends with, as `players[1]` or `next(p).square`.
fn start_of_value(text: &str) -> usize {
    let mut depth = 0;
    let outside = text.char_indices().rev().find(|(_, c)| {
        depth += i32::from(matches!(c, ')' | ']')) - i32::from(matches!(c, '(' | '['));
        depth < 0 || (depth == 0 && !in_word(*c) && !matches!(c, '.' | '(' | '['))
    });
    match outside {
        // The letter of an escape such as `\n` is no part of the value.
        Some((at, '\\')) => text.ceil_char_boundary(at + 2),
        Some((at, c)) => at + c.len_utf8(),
        None => 0,
    }
}
