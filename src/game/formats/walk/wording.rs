//! Words a refusal for the field that it is about.

use std::ops::Range;

use super::Walk;
use crate::game::formats::domain::{Domain, spell};
use crate::game::formats::feed::{Feed, Step};
use crate::game::formats::refusal::Refusal;
use crate::lang::diagnostics::{Diagnostic, closest, shorten};
use crate::lang::ir::{Field, ItemForm, Repeat, Type, Until};

fn closing(field: &Field) -> Option<String> {
    if let Some(Repeat::Until(until)) = &field.repeat { Until::closing(until) } else { None }
}

/// Whether some of its words are `*`, and others are not.
fn has_stars(closing: &str) -> bool {
    closing.split(' ').any(|word| word == "*") && closing.split(' ').any(|word| word != "*")
}

/// For a closing text that was probably meant as more than itself.
fn help_with_closing(diagnostic: Diagnostic, closing: &str) -> Diagnostic {
    let helps = [
        (has_stars(closing), "in `until`, `*` is itself; write `{}` for any word"),
        (["empty line", "blank line"].contains(&closing), "an empty line is written `until = \"end of paragraph\"`"),
    ];
    helps.into_iter().filter(|(applies, _)| *applies).fold(diagnostic, |diagnostic, (_, help)| diagnostic.help(help))
}

impl<'a, F: Feed> Walk<'a, F> {
    /// The path within the game, which has a note of its own.
    fn steps(&self) -> &[Step<'a>] {
        &self.path[usize::from(self.game.is_some())..]
    }

    /// An item that fails on its first line, and starts as the list's closing text does, may be meant as that.
    pub(super) fn mention_closing(&self, refusal: Refusal, list: &Field, item_start: usize) -> Refusal {
        let (Some(closing), Some(start)) = (closing(list), self.feed.place(item_start..usize::MAX)) else {
            return refusal;
        };
        let diagnostic = self.diagnostic(refusal, None);
        let first_word = |text: &str| text.split_whitespace().next().map(str::to_lowercase);
        let is_on_first_line = diagnostic
            .place
            .as_ref()
            .is_some_and(|place| place.source.name == start.source.name && place.line() == start.line());
        if !is_on_first_line || (first_word(start.text()) != first_word(&closing) && !closing.starts_with("* ")) {
            return diagnostic.into();
        }
        let note = format!("this line was read as one more of `{}`, because only `{closing}` closes them", list.name);
        help_with_closing(diagnostic.note(note), &closing).into()
    }

    /// What is being read, in words: "`to` of item 2 of `links`".
    pub(super) fn subject(&self) -> String {
        let step = |(field, index): &Step<'_>| match (&field.repeat, index) {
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
        self.steps().iter().rev().map(step).collect::<Vec<_>>().join(" of ")
    }

    pub(super) fn word(&self, refusal: Refusal, domain: Option<&Domain>) -> Refusal {
        Refusal::Worded(self.diagnostic(refusal, domain).into())
    }

    /// Words a refusal while the field that it is about is still on the path.
    pub(super) fn diagnostic(&self, refusal: Refusal, domain: Option<&Domain>) -> Diagnostic {
        let (subject, field) = (self.subject(), self.steps().last().map(|(field, _)| *field));
        let is_phrase =
            field.is_some_and(|field| matches!(field.shape, ItemForm::RestOfLine) && field.bounds.among.is_none());
        let describe = |domain: &Domain| if is_phrase { "some text".to_owned() } else { domain.describe(self.m) };
        let expected = domain.map(describe).unwrap_or_default();
        let is_of_layout = !matches!(refusal, Refusal::Fault(_) | Refusal::Because(..));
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
                let words = field.and_then(closing).unwrap_or_default();
                let message = format!("the input ends before the `{words}` that closes {subject}");
                help_with_closing(Diagnostic::error(message).at(place(at..at)), &words)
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
                            .map(|value| domain.spell(self.m, *value))
                    })
                    .collect();
                match closest(&found, &names) {
                    Some(name) if found.len() > 3 => diagnostic.help(format!("did you mean `{name}`?")),
                    _ => diagnostic,
                }
            }
            Refusal::Lacks(range, text) => {
                let found = place(range.clone()).map(|place| shorten(place.text())).unwrap_or_default();
                let instead = if found.is_empty() { "the line ends".to_owned() } else { format!("found `{found}`") };
                Diagnostic::error(format!("expected `{text}`, but {instead}"))
                    .at(place(range))
                    .note(format!("in {subject}"))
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
        if let Some((name, about)) =
            self.steps().iter().rev().find_map(|(field, _)| Some((&field.name, field.about.as_ref()?)))
        {
            diagnostic = diagnostic.note(format!("`{name}` is {about}"));
        }
        if let Some(line) = self.steps().iter().rev().find_map(|(field, _)| field.look.line.as_ref())
            && is_of_layout
        {
            diagnostic = diagnostic.note(format!("the line should look like `{}`", line.trim().replace('\n', "\\n")));
        }
        if let Some(game) = self.game {
            diagnostic = diagnostic.note(format!("in game {game}"));
        }
        self.feed.explain(diagnostic)
    }
}
