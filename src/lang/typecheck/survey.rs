//! What the checker notes for an editor: what each name refers to, and what could stand at the cursor.
//!
//! The checker calls the `note` functions as it works. Without a survey they do nothing.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::checker::{Checked, Checker, Typed};
use super::symbols::{Symbol, SymbolKind};
use super::{Mode, NamedScenario};
use crate::lang::diagnostics::{Problem, Span, Suggestion};
use crate::lang::ir::{EventId, Slot, Stmt, Table, Type};
use crate::lang::rulefile::{At, RuleSet, model};
use crate::lang::syntax::Origin;
use crate::lang::syntax::ast::{Kind, Node, Statement};

#[derive(Default)]
pub struct Survey {
    /// Each name that was understood, by its place.
    pub mentions: BTreeMap<Span, Symbol>,
    /// The strings that hold code, by their place.
    pub strings: BTreeMap<Span, Code>,
    /// The types of parameters, state and functions, by the place of their declaration.
    pub types: HashMap<Span, String>,
    pub offer: Option<Offer>,
    /// The places of the errors. What follows one in its string may not have been looked at.
    mistakes: Vec<Span>,

    cursor: Option<usize>,
    /// The expressions that were checked a second time, on the way to the cursor.
    checked_again: HashSet<Span>,
    /// Where each variable that is in scope was made.
    slots: HashMap<Slot, Span>,
    /// The type of the expression that was checked last, which for `a.b` is `a`.
    latest: Option<Type>,
}

pub struct Code {
    pub text: String,
    pub origin: Origin,
    pub is_template: bool,
}

/// What could stand at the cursor.
pub enum Offer {
    Fields(Vec<Symbol>),
    /// With the type that is wanted, if that is known.
    Values(Vec<Symbol>, Option<String>),
    /// Where a step starts.
    Steps(Vec<Symbol>),
    /// The checker found a wrong name there, and these are the right ones.
    Names(Suggestion),
}

/// At the `cursor`, if there is one, stands an unknown name that is the last thing in its string.
pub fn survey(set: &RuleSet, cursor: Option<usize>) -> Survey {
    // The first scenario's parameters count for all, so it is the one that is being typed, or else an empty one.
    let (no_name, empty) = (At::default(), model::Scenario::default());
    let all = set.file.tests.iter();
    let scenarios: Vec<NamedScenario<'_>> = match cursor {
        Some(cursor) => {
            all.filter(|(name, _)| name.span.start < cursor).max_by_key(|(name, _)| name.span).into_iter().collect()
        }
        None => std::iter::once((&no_name, &empty)).chain(all).collect(),
    };
    let mode = Mode { with_input: set.file.input.is_some(), inspecting: true, ..Mode::default() };
    let (checker, of_scenarios) = Checker::settled(|| {
        let mut checker = Checker::new(set, mode, &scenarios);
        checker.survey = Some(Survey { cursor, ..Survey::default() });
        checker
    });

    let (mut survey, game) = (checker.survey.unwrap_or_default(), checker.game);
    let params = game.params.iter().map(|param| (param.span, &param.of));
    let state = game.globals.iter().chain(game.columns.iter().flatten()).map(|variable| (variable.span, &variable.of));
    survey.types.extend(params.chain(state).map(|(span, of)| (span, game.types.name(of))));
    survey.mention_variables_where_they_are_made(set);
    let problems = Vec::from_iter(checker.problems.into_iter().chain(of_scenarios.into_iter().flatten()));
    survey.mistakes.extend(problems.iter().filter(|problem| problem.is_error()).map(|problem| problem.span));
    survey.offer_known_names(problems.into_iter());
    survey
}

impl Survey {
    fn mention_variables_where_they_are_made(&mut self, set: &RuleSet) {
        let variables = self.mentions.values().filter(|symbol| symbol.kind == SymbolKind::Variable);
        let made = variables.filter_map(|symbol| {
            let start = symbol.declared?.start;
            let span = Span { start, end: start + symbol.name.len() };
            let is_in_code = self.code_at(start).is_some();
            (is_in_code && set.sources.text(span) == symbol.name).then(|| (span, symbol.clone()))
        });
        self.mentions.extend(made.collect::<Vec<_>>());
    }

    fn offer_known_names(&mut self, problems: impl Iterator<Item = Problem>) {
        let Some(cursor) = self.cursor else { return };
        if matches!(self.offer, Some(Offer::Fields(_))) {
            return;
        }
        let suggestions =
            problems.filter(|problem| problem.span.touches(cursor)).filter_map(|problem| problem.suggestion);
        if let Some(suggestion) = suggestions.into_iter().find(|suggestion| !suggestion.known.is_empty()) {
            self.offer = Some(Offer::Names(*suggestion));
        }
    }

    pub fn mention_at(&self, offset: usize) -> Option<(Span, &Symbol)> {
        at(&self.mentions, offset)
    }

    pub fn code_at(&self, offset: usize) -> Option<&Code> {
        at(&self.strings, offset).map(|(_, code)| code)
    }

    /// Whether this word's string has a mistake, other than the word itself.
    pub fn has_mistake_beside(&self, word: Span) -> bool {
        let is_in = |string: Span| self.mistakes.iter().any(|mistake| string.touches(mistake.start));
        !self.mistakes.contains(&word) && at(&self.strings, word.start).is_some_and(|(string, _)| is_in(string))
    }

    pub(super) fn declaration_of(&self, slot: Slot) -> Span {
        self.slots.get(&slot).copied().unwrap_or_default()
    }
}

fn at<T>(placed: &BTreeMap<Span, T>, offset: usize) -> Option<(Span, &T)> {
    let (span, found) = placed.range(..Span { start: offset + 1, end: 0 }).next_back()?;
    span.touches(offset).then_some((*span, found))
}

impl Checker<'_> {
    pub fn is_being_typed(&self, span: Span) -> bool {
        self.survey.as_ref().and_then(|survey| survey.cursor).is_some_and(|cursor| span.touches(cursor))
    }

    /// A rule may be typed before its `on`. This event has both a player and a square.
    pub fn stand_in_event(&self) -> Option<EventId> {
        self.survey.as_ref().map(|_| EventId::LAND)
    }

    /// A function's body is checked again at each call, so the first note on a place is kept.
    pub fn note(&mut self, span: Span, symbol: impl FnOnce(&Self) -> Option<Symbol>) {
        let is_new =
            self.survey.as_ref().is_some_and(|survey| span != Span::default() && !survey.mentions.contains_key(&span));
        if is_new
            && let Some(symbol) = symbol(self)
            && let Some(survey) = &mut self.survey
        {
            survey.mentions.insert(span, symbol);
        }
    }

    pub fn note_slot(&mut self, slot: Slot, span: Span) {
        if let Some(survey) = &mut self.survey {
            survey.slots.insert(slot, span);
        }
    }

    pub fn note_function(&mut self, span: Span, checked: Checked<Typed>) {
        if let (Some(survey), Ok(typed)) = (&mut self.survey, checked) {
            survey.types.insert(span, self.game.types.name(&typed.of));
        }
    }

    /// Parses the string if it is the one that is being typed, and so may lack its end.
    pub fn note_string<T>(
        &mut self,
        text: &str,
        span: Span,
        origin: &Origin,
        parser: fn(&str, &Origin) -> Result<T, Problem>,
    ) -> Option<T> {
        let code = || Code { text: text.to_owned(), origin: origin.clone(), is_template: false };
        self.survey.as_mut()?.strings.entry(span).or_insert_with(code);
        if !self.is_being_typed(span) {
            return None;
        }
        let mut origin = origin.clone();
        origin.is_cut_short = true;
        ["", "'", "\"", "\"'", "'\""].iter().find_map(|quotes| parser(&format!("{text}{quotes}"), &origin).ok())
    }

    pub fn note_template(&mut self, span: Span) {
        if let Some(code) = self.survey.as_mut().and_then(|survey| survey.strings.get_mut(&span)) {
            code.is_template = true;
        }
    }

    pub fn note_expression(&mut self, node: &Node, hint: Option<&Type>, checked: &Checked<Typed>) {
        let Some(survey) = &mut self.survey else { return };
        let of = checked.as_ref().ok().map(|typed| &typed.of);
        let object_type = std::mem::replace(&mut survey.latest, of.cloned());
        let reaches_cursor = survey.offer.is_none() && self.is_being_typed(node.span);
        let typed = |checker: &Self, symbol: Option<Symbol>| Some(checker.with_type(symbol?, of));
        match &node.kind {
            Kind::Name(name) => self.note(node.span, |checker| checker.name_symbol(name, of)),
            Kind::Call(name, _) => self.note(name.span, |checker| typed(checker, checker.call_symbol(&name.text))),
            Kind::Field(object, name) if of.is_some() => self.note(name.span, |checker| {
                let holder = if checker.is_the_game(object) { None } else { object_type.as_ref() };
                typed(checker, Some(checker.field_symbol(holder, &name.text)))
            }),
            // `players[1]` and `player.trust[other]` are checked whole.
            Kind::Index(object, _) => match &object.kind {
                Kind::Name(name) => self.note(object.span, |checker| checker.name_symbol(name, None)),
                Kind::Field(_, name) => {
                    self.note(name.span, |checker| checker.state_symbol(Some(Table::Pairs), &name.text))
                }
                _ => {}
            },
            _ => {}
        }
        match &node.kind {
            _ if !reaches_cursor => {}
            Kind::Name(_) => {
                let wanted = hint.map(|hint| self.game.types.name(hint));
                self.offer(|checker| Offer::Values(checker.values_in_scope(hint), wanted));
            }
            Kind::Field(object, name) if self.is_being_typed(name.span) => {
                self.offer(|checker| Offer::Fields(checker.fields_of(object)))
            }
            _ => self.check_up_to_cursor(node.parts()),
        }
    }

    pub fn noted_statement(&mut self, statement: &Statement) -> Checked<Vec<Stmt>> {
        let checked = self.statement(statement);
        match statement {
            _ if self.survey.is_none() => {}
            Statement::Assign(target, ..) if target.as_name().is_some() && self.is_being_typed(target.span) => {
                self.offer(|checker| Offer::Steps(checker.steps_in_scope()));
            }
            Statement::Assign(_, _, value) | Statement::Let(.., value) => self.check_up_to_cursor([value]),
            Statement::Call(name, arguments, _) => {
                self.note(name.span, |checker| checker.step_symbol(&name.text));
                self.check_up_to_cursor(arguments);
            }
            _ => {}
        }
        checked
    }

    /// A mistake, such as a value too few, may have kept the checker from the part that is being typed.
    fn check_up_to_cursor<'n>(&mut self, parts: impl IntoIterator<Item = &'n Node>) {
        let part = parts.into_iter().find(|part| self.is_being_typed(part.span));
        if let (Some(part), Some(survey @ Survey { offer: None, .. })) = (part, &mut self.survey)
            && survey.checked_again.insert(part.span)
        {
            let _ = self.expr(part, None);
        }
    }

    /// Names are tried out on the checker itself, and that must leave no trace.
    fn offer(&mut self, find: impl FnOnce(&mut Self) -> Offer) {
        let (Some(mut survey), earlier) = (self.survey.take(), self.problems.len()) else { return };
        survey.offer = Some(find(self));
        self.problems.truncate(earlier);
        self.survey = Some(survey);
    }
}
