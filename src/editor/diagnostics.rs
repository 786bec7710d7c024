//! The messages of `lint`, as an editor shows them.

use std::ops::Range;

use gen_lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Message};

use super::statements;
use super::workspace::{Document, Workspace};
use crate::lang::diagnostics::{Diagnostic, Hint, Suggestion, printable};

#[derive(PartialEq)]
pub struct Found {
    pub diagnostic: gen_lsp_types::Diagnostic,
    /// Where a name is wrong in the document itself.
    pub slip: Option<(Range<usize>, Suggestion)>,
}

pub fn for_editor(workspace: &Workspace, document: &Document, found: Vec<Diagnostic>) -> Vec<Found> {
    let extends = std::cell::LazyCell::new(|| {
        let names_a_file = |path: &[String]| {
            path == ["extends"] || matches!(path, [packs, _, from] if packs == "packs" && from == "from")
        };
        statements::keys(document.text()).find(|key| names_a_file(&key.path)).map(|key| key.value)
    });
    let convert = |diagnostic: Diagnostic| {
        let own = diagnostic.place.as_ref().filter(|place| document.has(place)).map(|place| place.range.clone());
        let elsewhere =
            diagnostic.place.iter().filter(|place| !document.has(place)).map(|place| (place, "the mistake shows here"));
        let related: Vec<_> =
            elsewhere.chain(diagnostic.related.iter().map(|(place, label)| (place, label.as_str()))).collect();
        // What is wrong in another file is marked where this one has to do with it, or else where it names one.
        let cause = related.iter().find(|(place, _)| document.has(place)).map(|(place, _)| place.range.clone());
        let range = own
            .clone()
            .or(cause)
            .or_else(|| diagnostic.place.as_ref().and_then(|_| extends.clone()))
            .unwrap_or_default();

        let headline = if own.is_some() { printable(&diagnostic.message) } else { diagnostic.summary() };
        let hints = diagnostic.hints.iter().map(|hint| match hint {
            Hint::Note(note) => format!("\nnote: {}", printable(note)),
            Hint::Help(help) => format!("\nhelp: {}", printable(help)),
        });
        let related = related.into_iter().filter_map(|(place, label)| {
            Some(DiagnosticRelatedInformation { location: workspace.locate(place)?, message: printable(label) })
        });
        let shown = gen_lsp_types::Diagnostic {
            range: document.lines.range(range),
            severity: Some(if diagnostic.is_error() { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning }),
            source: Some("houserules".to_owned()),
            message: Message::String(std::iter::once(headline).chain(hints).collect()),
            related_information: Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty()),
            ..Default::default()
        };
        Found { diagnostic: shown, slip: own.zip(diagnostic.suggestion.map(|suggestion| *suggestion)) }
    };
    found.into_iter().take(crate::limits::EDITOR_DIAGNOSTICS).map(convert).collect()
}
