//! When each open document is linted. The work comes in short steps, so that a new edit never waits for long.

use gen_lsp_types::{PublishDiagnosticsParams, Uri};
use indexmap::IndexMap;

use super::diagnostics::{self, Found};
use super::workspace::{Document, Texts, Workspace};
use crate::author::lint::Lints;
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Span};
use crate::lang::rulefile::{At, Data, RuleSet};

/// Each scenario may need the whole game checked again. One step checks about this many bytes of rules.
const BYTES_IN_A_STEP: usize = 160_000;

/// The document that was edited last comes first.
#[derive(Default)]
pub struct Reviews(IndexMap<Uri, Review>);

#[derive(Default)]
struct Review {
    progress: Progress,
    /// What the editor has been told; `None` if it has heard nothing since the last edit.
    shown: Option<Vec<Found>>,
    /// The names of the files of its game; `None` if they are not known.
    files: Option<Vec<String>>,
    /// The scenarios that had mistakes. They are checked first, so that their marks don't come and go.
    suspects: Vec<String>,
}

#[derive(Default)]
enum Progress {
    #[default]
    Due,
    Scenarios(Box<Pass>),
    Done,
}

struct Pass {
    set: RuleSet,
    findings: Lints,
    /// Positions of the scenarios that are left.
    waiting: Vec<usize>,
}

impl Reviews {
    pub fn after_edit(&mut self, document: &Document) {
        let own = self.0.shift_remove(&document.uri).unwrap_or_default();
        for review in self.0.values_mut() {
            if review.files.as_ref().is_none_or(|files| files.iter().any(|file| file == document.name())) {
                review.progress = Progress::Due;
            }
        }
        self.0.shift_insert(0, document.uri.clone(), Review { suspects: own.suspects, ..Review::default() });
    }

    pub fn after_change_on_disk(&mut self) {
        self.0.values_mut().for_each(|review| review.progress = Progress::Due);
    }

    pub fn forget(&mut self, uri: &Uri) {
        self.0.shift_remove(uri);
    }

    pub fn is_idle(&self) -> bool {
        self.0.values().all(|review| matches!(review.progress, Progress::Done))
    }

    pub fn has_unseen_text(&self) -> bool {
        self.0.values().any(|review| matches!(review.progress, Progress::Due))
    }

    pub fn found_in(&self, document: &Document) -> &[Found] {
        self.0.get(&document.uri).and_then(|review| review.shown.as_deref()).unwrap_or_default()
    }

    /// Every document gets its first step before any gets its second. Returns what is new to the editor.
    pub fn step(&mut self, workspace: &Workspace) -> Option<PublishDiagnosticsParams> {
        let (uri, review) = self.0.iter_mut().min_by_key(|(_, review)| match review.progress {
            Progress::Due => 0,
            Progress::Scenarios(_) => 1,
            Progress::Done => 2,
        })?;
        let progress = std::mem::replace(&mut review.progress, Progress::Done);
        let document = workspace.get(uri)?;
        let found = diagnostics::for_editor(workspace, document, review.advance(progress, workspace, document)?);
        let is_new = review.shown.as_ref() != Some(&found);
        let diagnostics = review.shown.insert(found).iter().map(|found| found.diagnostic.clone()).collect();
        is_new.then(|| PublishDiagnosticsParams { uri: uri.clone(), version: Some(document.version), diagnostics })
    }
}

impl Review {
    /// Returns all that has been found, after the first step and after the last.
    fn advance(&mut self, progress: Progress, workspace: &Workspace, document: &Document) -> Option<Vec<Diagnostic>> {
        let is_first = matches!(progress, Progress::Due);
        let mut pass = match progress {
            Progress::Done => return None,
            Progress::Scenarios(pass) => pass,
            Progress::Due => match self.begin(workspace, document) {
                Ok(pass) => pass,
                Err(Diagnostics(mistakes)) => return Some(mistakes),
            },
        };
        let Pass { set, findings, waiting } = &mut *pass;
        let bytes: usize = set.files.iter().map(|(file, _)| file.end - file.start).sum();
        let batch = waiting.drain(..waiting.len().min(1 + BYTES_IN_A_STEP / (bytes + 1)));
        findings.add_scenarios(set, batch.filter_map(|index| set.file.tests.get_index(index)));
        let found = (is_first || waiting.is_empty()).then(|| findings.diagnostics(set));
        if waiting.is_empty() {
            let scenarios =
                set.tree.get("tests").and_then(|tests| tests.as_table()).into_iter().flat_map(|tests| tests.iter());
            let suspects = scenarios
                .filter(|(name, spec)| findings.has_any_in(Span { start: name.span.start, end: end_of(spec) }));
            self.suspects = suspects.map(|(name, _)| name.value.clone()).collect();
        } else {
            self.progress = Progress::Scenarios(pass);
        }
        found
    }

    fn begin(&mut self, workspace: &Workspace, document: &Document) -> Result<Box<Pass>, Diagnostics> {
        self.files = None;
        let set = workspace.load(document, document.lines.source.clone(), Texts::AsTyped)?;

        // An edit to any game may make a part its own.
        self.files = if document.location().is_part() { None } else { Some(set.files_read().collect()) };
        let mut waiting: Vec<usize> = (0..set.file.tests.len()).collect();
        waiting.sort_by_cached_key(|index| {
            let name = set.file.tests.get_index(*index).map(|(name, _)| name);
            let is_own = name.and_then(|name| set.sources.place(name.span)).is_some_and(|place| document.has(&place));
            (!name.is_some_and(|name| self.suspects.contains(name)), !is_own)
        });
        Ok(Box::new(Pass { findings: Lints::of_game(&set), set, waiting }))
    }
}

/// Where the last thing in a table ends.
fn end_of(item: &At<Data>) -> usize {
    item.as_table().into_iter().flat_map(|table| table.values()).map(end_of).fold(item.span.end, usize::max)
}
