//! Why an input is not accepted, and how that is worded.

use std::ops::Range;

use super::domain::{Domain, spell};
use super::feed::Feed;
use super::fields::Walk;
use crate::diagnostics::{Diagnostic, closest, shorten};
use crate::ir::{Field, Repeat, Type, Until};
use crate::runtime::Fault;

#[derive(Debug)]
pub enum Refusal {
    /// The input is over, at this offset.
    Ended(usize),
    /// The list's closing words never came.
    Unclosed(usize),
    /// These characters are no value of the field.
    Unfit(Range<usize>),
    /// Something else is wrong with these characters.
    Because(Range<usize>, String),
    /// A fault in the rule file's own expressions.
    Fault(Box<Fault>),
    /// One of the above, worded for its field.
    Worded(Box<Diagnostic>),
}

impl From<Box<Fault>> for Refusal {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}

impl<F: Feed> Walk<'_, F> {
    /// What is being read, in words: "`to` of item 2 of `links`".
    pub(super) fn subject(&self) -> String {
        let step = |(field, index): &(&Field, Option<usize>)| match (&field.repeat, index) {
            (Some(Repeat::Each(slot, of @ (Type::Player | Type::Square), _)), Some(_)) => {
                format!(
                    "`{}` for {} {}",
                    field.name,
                    self.executable.game().types.name(of),
                    spell(self.m, of, self.m.state.get(*slot))
                )
            }
            (_, Some(index)) => format!("item {} of `{}`", index + 1, field.name),
            (_, None) => format!("`{}`", field.name),
        };
        self.path.iter().rev().map(step).collect::<Vec<_>>().join(" of ")
    }

    pub(super) fn word(&self, refusal: Refusal, domain: Option<&Domain>) -> Refusal {
        Refusal::Worded(self.diagnostic(refusal, domain).into())
    }

    /// Words a refusal while the field that it is about is still on the path.
    pub(super) fn diagnostic(&self, refusal: Refusal, domain: Option<&Domain>) -> Diagnostic {
        let (subject, field) = (self.subject(), self.path.last().map(|(field, _)| *field));
        let expected = domain.map(|domain| domain.describe(self.m)).unwrap_or_default();
        let place = |range: Range<usize>| self.feed.place(range);
        let mut diagnostic = match refusal {
            Refusal::Worded(diagnostic) => return *diagnostic,
            Refusal::Fault(fault) => self
                .m
                .diagnostic(&fault)
                .related(place(self.feed.position()..self.feed.position()), "while reading the input, here"),
            Refusal::Ended(0) => {
                Diagnostic::error(format!("the input is empty, but should start with {subject}")).at(place(0..0))
            }
            Refusal::Ended(at) if domain.is_none() => {
                Diagnostic::error(format!("the input ends before {subject}")).at(place(at..at))
            }
            Refusal::Ended(at) => Diagnostic::error(format!("the input ends before {subject}"))
                .at(place(at..at))
                .note(format!("expected {expected}")),
            Refusal::Unclosed(at) => {
                let words = match field.and_then(|field| field.repeat.as_ref()) {
                    Some(Repeat::Until(Until::Words(words))) => words.join(" "),
                    _ => String::new(),
                };
                Diagnostic::error(format!("the input ends before the `{words}` that closes {subject}"))
                    .at(place(at..at))
            }
            Refusal::Unfit(range) => {
                let found = place(range.clone()).map(|place| shorten(place.text())).unwrap_or_default();
                let is = if found.is_empty() { "missing".to_owned() } else { format!("`{found}`") };
                let diagnostic =
                    Diagnostic::error(format!("{subject} must be {expected}, but is {is}")).at(place(range));
                let named = domain.and_then(|domain| Some((domain, domain.named(self.m)?)));
                let names: Vec<String> = named
                    .iter()
                    .flat_map(|(domain, values)| {
                        values
                            .iter()
                            .filter(|value| domain.allows(self.m, **value))
                            .map(|value| spell(self.m, &domain.of, *value))
                    })
                    .collect();
                closest(&found, &names)
                    .filter(|_| found.len() > 3)
                    .into_iter()
                    .fold(diagnostic, |diagnostic, name| diagnostic.help(format!("did you mean `{name}`?")))
            }
            Refusal::Because(range, message)
                if field.is_none() || message.contains(&format!("`{}`", field.map_or("", |field| &field.name))) =>
            {
                Diagnostic::error(message).at(place(range))
            }
            Refusal::Because(range, message) => {
                Diagnostic::error(message).at(place(range)).note(format!("in {subject}"))
            }
        };
        for (name, about) in
            self.path.iter().rev().filter_map(|(field, _)| Some((&field.name, field.about.as_ref()?))).take(1)
        {
            diagnostic = diagnostic.note(format!("`{name}` is {about}"));
        }
        let diagnostic =
            self.game.into_iter().fold(diagnostic, |diagnostic, game| diagnostic.note(format!("in game {game}")));
        self.feed.explain(diagnostic)
    }
}
