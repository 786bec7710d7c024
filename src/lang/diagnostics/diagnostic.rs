//! A finished message, which holds all that is needed to show it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Source, Suggestion, printable};

/// Longer lines are shown only around the place.
const LONGEST_LINE: usize = 400;

#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Place {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let start = boundary(&source.text, range.start);
        let end = boundary(&source.text, range.end).max(start);
        Self { source: source.clone(), range: start..end }
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub fn line(&self) -> usize {
        self.source.text[..self.range.start].matches('\n').count() + 1
    }

    pub fn column(&self) -> usize {
        self.source.text[self.line_range().start..self.range.start].chars().count() + 1
    }

    /// The line on which the place starts, without its line end.
    pub fn line_range(&self) -> Range<usize> {
        let (before, after) = self.source.text.split_at(self.range.start);
        before.rfind('\n').map_or(0, |at| at + 1)..before.len() + after.find('\n').unwrap_or(after.len())
    }

    fn show<'a>(&'a self, group: Group<'a>, kind: AnnotationKind, label: Option<String>) -> Group<'a> {
        let (text, name) = (&self.source.text, printable(&self.source.name));
        let mut shown = self.line_range();
        let long = shown.len() > LONGEST_LINE;
        if long {
            shown.start = shown.start.max(boundary(text, self.range.start.saturating_sub(40)));
            shown.end = shown.end.min(boundary(text, self.range.start + 60));
        }
        let marked = self.range.start - shown.start..self.range.end.min(shown.end) - shown.start;
        // The same length in bytes, so that the marks stay in place.
        let visible: String =
            text[shown].chars().map(|c| if c.is_control() && !c.is_ascii() { '¿' } else { c }).collect();
        let snippet = Snippet::source(visible).line_start(self.line()).annotation(kind.span(marked).label(label));
        if long {
            group.element(Origin::path(name).line(self.line()).char_column(self.column())).element(snippet)
        } else {
            group.element(snippet.path(name))
        }
    }
}

fn boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.source.name).replace('\n', "\\n"), self.line(), self.column())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub place: Option<Place>,
    /// Further places, each with what it has to do with the message.
    pub related: Vec<(Place, String)>,
    pub hints: Vec<Hint>,
    pub suggestion: Option<Box<Suggestion>>,
}

#[derive(Clone, Debug)]
pub enum Hint {
    Note(String),
    Help(String),
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            place: None,
            related: Vec::new(),
            hints: Vec::new(),
            suggestion: None,
        }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// A warning of what this error has led to.
    pub fn into_warning(self, outcome: &str) -> Self {
        Self { severity: Severity::Warning, message: format!("{outcome}: {}", self.message), ..self }
    }

    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.place = place.into();
        self
    }

    pub fn related(mut self, place: impl Into<Option<Place>>, label: impl Into<String>) -> Self {
        self.related.extend(place.into().map(|place| (place, label.into())));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.hints.push(Hint::Note(note.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.hints.push(Hint::Help(help.into()));
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// One line: the place and the cause.
    pub fn summary(&self) -> String {
        match &self.place {
            Some(place) => format!("{place}: {}", printable(&self.message)),
            None => printable(&self.message),
        }
    }

    pub fn render(&self, colour: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        if let Some(place) = &self.place {
            group = place.show(group, AnnotationKind::Primary, None);
        }
        for (place, label) in &self.related {
            group = place.show(group, AnnotationKind::Context, Some(printable(label)));
        }
        for hint in &self.hints {
            group = group.element(match hint {
                Hint::Note(text) => Level::NOTE.message(printable(text)),
                Hint::Help(text) => Level::HELP.message(printable(text)),
            });
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

/// Several messages, of which at least one is an error.
#[derive(Clone, Debug)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(only: Diagnostic) -> Self {
        Self(vec![only])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}
