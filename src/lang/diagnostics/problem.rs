//! Something wrong in a rule file, placed by a span.

use super::{Diagnostic, Severity, Sources, Span, closest, one_of};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pub related: Option<(Span, &'static str)>,
    pub suggestion: Option<Box<Suggestion>>,
}

/// What could stand in place of a wrong name. An editor makes quick fixes and completions of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Suggestion {
    pub wrong: String,
    /// What the help asks about with "did you mean".
    pub meant: Option<String>,
    pub known: Vec<String>,
}

impl Problem {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), help: None, related: None, suggestion: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// "There is no `what` called `name`", with the nearest of the `known` names.
    pub fn unknown<S: AsRef<str>>(span: Span, what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        Self::error(span, format!("there is no {what} called `{name}`")).suggest(name, known)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds help unless there is some already.
    pub fn or_help(self, help: impl Into<String>) -> Self {
        if self.help.is_some() { self } else { self.help(help) }
    }

    pub fn related(mut self, span: Span, label: &'static str) -> Self {
        self.related = Some((span, label));
        self
    }

    /// Offers the nearest name or, if none is near and there are few, all of them.
    pub fn suggest<S: AsRef<str>>(self, wrong: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        let mut problem = match closest(wrong, &known) {
            Some(name) => self.did_you_mean(wrong, name),
            None if (1..=16).contains(&known.len()) => self.help(format!("it can be {}", one_of(&known))),
            None => self,
        };
        problem.suggestion_for(wrong).known = known.iter().map(|name| name.as_ref().to_owned()).collect();
        problem
    }

    pub fn did_you_mean(mut self, wrong: &str, meant: &str) -> Self {
        self.suggestion_for(wrong).meant = Some(meant.to_owned());
        self.help(format!("did you mean `{meant}`?"))
    }

    fn suggestion_for(&mut self, wrong: &str) -> &mut Suggestion {
        self.suggestion.get_or_insert_with(|| Suggestion { wrong: wrong.to_owned(), ..Suggestion::default() }.into())
    }

    pub fn locate(self, sources: &Sources) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(self.message).at(sources.place(self.span));
        (diagnostic.severity, diagnostic.suggestion) = (self.severity, self.suggestion);
        if let Some((span, label)) = self.related {
            diagnostic = diagnostic.related(sources.place(span), label);
        }
        self.help.into_iter().fold(diagnostic, Diagnostic::help)
    }
}
