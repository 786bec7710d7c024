//! Hover. All that an author has written stands in a block of code, so it is never read as Markdown.

use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind};
use toml_writer::ToTomlKey;

use super::analysis::{Analysis, Subject, entry, path_to, subject_at};
use super::manual;
use super::workspace::{Document, Texts, Workspace};
use crate::author::explain::origin;
use crate::lang::diagnostics::{Span, printable};
use crate::lang::rulefile::{At, Comments, Data, Location, RuleSet};
use crate::lang::typecheck::{Symbol, SymbolKind};

/// A longer value is cut short.
const VALUE_CHARACTERS: usize = 600;

#[derive(Default)]
struct Card {
    /// Lines of the author's.
    code: Vec<String>,
    /// The manual's Markdown.
    manual: Option<String>,
}

pub fn at(workspace: &Workspace, document: &Document, offset: usize, format: &MarkupKind) -> Option<Hover> {
    let analysis = Analysis::of(workspace, document);
    let (range, subject) = subject_at(document, analysis.as_ref(), offset)?;
    let card = match (subject, &analysis) {
        (Subject::Key(table, name), _) => Card { manual: manual::key(table, &name), ..Card::default() },
        (Subject::Word(word), _) => Card { manual: manual::word(&word), ..Card::default() },
        (Subject::Parent(name), _) => Card { code: parent(workspace, document, name)?, manual: None },
        (Subject::Entry(path), Some(analysis)) => {
            Card { code: describe(analysis, document, &path, None)?, manual: None }
        }
        (Subject::Symbol(symbol), Some(analysis)) => of_symbol(analysis, document, symbol),
        (_, None) => return None,
    };
    let code = (!card.code.is_empty()).then(|| printable(&card.code.join("\n")));
    let code = code.map(|code| if *format == MarkupKind::Markdown { fenced(&code) } else { code });
    let value = code.into_iter().chain(card.manual).collect::<Vec<_>>().join("\n\n");
    let range = Some(document.lines.range(range));
    (!value.is_empty())
        .then(|| Hover { contents: Contents::MarkupContent(MarkupContent { kind: format.clone(), value }), range })
}

/// The fence is longer than any run of backticks inside it.
fn fenced(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}toml\n{code}\n{fence}")
}

/// `pay(player, amount: int)`, `cash: int`
pub fn signature(symbol: &Symbol) -> String {
    let takes = match &symbol.takes {
        Some(takes) if symbol.kind == SymbolKind::Field => format!("[{takes}]"),
        Some(takes) => format!("({takes})"),
        None => String::new(),
    };
    format!("{}{takes}{}", symbol.name, symbol.of.as_ref().map(|of| format!(": {of}")).unwrap_or_default())
}

fn of_symbol(analysis: &Analysis, document: &Document, symbol: &Symbol) -> Card {
    let path = match symbol.declared {
        Some(span) if symbol.kind != SymbolKind::Variable => path_to(&analysis.set.tree, span),
        _ => None,
    };
    let code = path
        .and_then(|path| describe(analysis, document, &path, Some(symbol)))
        .unwrap_or_else(|| vec![signature(symbol)]);
    Card { code, manual: if symbol.declared.is_none() { manual::built_in(symbol) } else { None } }
}

/// An entry's type, comment and value, and the file that set it.
fn describe(analysis: &Analysis, document: &Document, path: &[String], symbol: Option<&Symbol>) -> Option<Vec<String>> {
    let set = &analysis.set;
    let (key, item) = entry(&set.tree, path)?;
    let value = item.get("value").unwrap_or(item);
    let changed = Some(value.span).filter(|span| set.is_merged_later(*span, key.span));
    let comments = Comments::of(set);

    let declared = analysis.survey.types.get(&key.span).map(|of| format!("{key}: {of}"));
    let mut lines: Vec<String> = symbol.map(signature).or(declared).into_iter().collect();
    lines.extend(
        changed
            .into_iter()
            .chain([key.span])
            .filter_map(|span| comments.on(span))
            .map(|comment| format!("# {comment}")),
    );
    let dotted = path.iter().map(|key| key.to_toml_key()).collect::<Vec<_>>().join(".");
    match value.as_table() {
        Some(table) if item.get("value").is_none() => {
            lines.push(format!("[{dotted}]"));
            let plain = table.iter().filter(|(_, item)| item.as_table().is_none());
            lines.extend(plain.map(|(key, item)| format!("{} = {}", key.value.to_toml_key(), shown(item))));
        }
        _ => lines.push(format!("{dotted} = {}", shown(value))),
    }
    let from = |span| source_of(set, document, span);
    lines.push(match changed {
        Some(changed) => format!("# set in {}, and declared in {}", from(changed), from(key.span)),
        None => format!("# set in {}", from(key.span)),
    });
    Some(lines)
}

fn shown(value: &Data) -> String {
    let text = value.to_string();
    text.char_indices().nth(VALUE_CHARACTERS).map(|(at, _)| format!("{} ...", &text[..at])).unwrap_or(text)
}

/// "file:line", from the document's folder.
fn source_of(set: &RuleSet, document: &Document, span: Span) -> String {
    let (whole, folder) = (origin(set, span), document.path.with_file_name("").display().to_string());
    whole.strip_prefix(&folder).unwrap_or(&whole).to_owned()
}

fn parent(workspace: &Workspace, document: &Document, name: String) -> Option<Vec<String>> {
    let unsaved = workspace.unsaved(Texts::Mended);
    let parent: Location =
        document.location().parent(&At { value: Data::Text(name), span: Span::default() }, &unsaved).ok()?;
    let about = RuleSet::load_unsaved(std::slice::from_ref(&parent), unsaved).ok()?.file.game;
    Some(
        [about.title, about.about]
            .into_iter()
            .flatten()
            .map(|text| text.value)
            .chain([parent.name()])
            .map(|line| format!("# {line}"))
            .collect(),
    )
}
