//! The record of a game: which rules fired, what they said, and what they changed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::State;
use super::facts::Facts;
use super::filming::Film;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{NONE, Slot, Value};
use crate::limits;
use crate::vm::flat::Location;

#[derive(Clone, Debug)]
pub struct Trace {
    pub entries: Vec<Entry>,
    /// Empty unless the program takes frames.
    pub film: Film,
    /// Empty unless the program notes them.
    pub facts: Facts,
    /// The limit at which the trace stopped, short of the game's end.
    pub(super) cut: Option<Cut>,
    /// A warning for each place where a line of the story had a fault.
    pub(super) failures: Vec<Diagnostic>,
    failed_at: Vec<Option<Location>>,
    /// The steps that are left for telling, in all games of an input together.
    pub(super) fuel: Value,
    /// By watch and row: the game in which it was last seen, and its text then.
    pub(super) watched: BTreeMap<(usize, Value), (Value, String)>,
    /// The event and the name of each rule that is running, innermost last.
    running: Vec<(String, Option<String>)>,
    /// The last entry belongs to the innermost of those.
    is_open: bool,
    size: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Cut {
    Size,
    Work,
}

/// In a trace that is only a story, each has just its game, its round and its line.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub game: Value,
    pub round: Value,
    /// Whose step it is.
    pub player: Option<Value>,
    pub event: String,
    /// The rule or ending. None for what the engine does by itself.
    pub rule: Option<String>,
    pub say: Option<String>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// Such as `player.cash`.
    pub state: String,
    /// The seat or the square; two seats for pair state, and none for the game's.
    pub of: Vec<Value>,
    /// Null for a list.
    pub from: serde_json::Value,
    pub to: serde_json::Value,
}

impl Default for Trace {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            film: Film::default(),
            facts: Facts::default(),
            cut: None,
            failures: Vec::new(),
            failed_at: Vec::new(),
            fuel: limits::STORY_STEPS as Value,
            watched: BTreeMap::new(),
            running: Vec::new(),
            is_open: false,
            size: 0,
        }
    }
}

impl Trace {
    /// What is missing from it.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let cut = self.cut.map(|cut| match cut {
            Cut::Size => format!("the trace stops at its limit of {} entries", limits::TRACE_ENTRIES),
            Cut::Work => format!("the trace stops at its limit of {} steps for telling the story", limits::STORY_STEPS),
        });
        self.failures.iter().cloned().chain(cut.into_iter().chain(self.film.shortfall()).map(Diagnostic::warning))
    }

    pub(super) fn is_first_failure_at(&mut self, location: Option<Location>) -> bool {
        let is_first = self.failed_at.len() < limits::WARNINGS && !self.failed_at.contains(&location);
        self.failed_at.extend(is_first.then_some(location));
        is_first
    }

    pub(super) fn begin(&mut self, state: &State, event: &str, rule: Option<&str>) {
        if self.cut.is_none() {
            self.running.push((event.to_owned(), rule.map(str::to_owned)));
            self.is_open = false;
            self.entry(state);
        }
    }

    pub(super) fn end(&mut self) {
        self.running.pop();
        self.is_open = false;
    }

    /// Once play has stopped, no rule is running.
    #[inline]
    pub fn end_all(&mut self) {
        self.running.clear();
        self.is_open = false;
    }

    pub(super) fn say(&mut self, state: &State, text: String) {
        self.size += text.len() / 100;
        self.is_open &= self.entries.last().is_some_and(|last| last.say.is_none());
        if let Some(entry) = self.entry(state) {
            entry.say = Some(text);
        }
    }

    pub(super) fn change(&mut self, state: &State, change: Change) {
        self.size += change.to.as_array().map_or(1, Vec::len);
        if let Some(entry) = self.entry(state) {
            entry.changes.push(change);
        }
    }

    /// The entry to add to. A rule gets another when it goes on after an event that it raised.
    fn entry(&mut self, state: &State) -> Option<&mut Entry> {
        if self.size >= limits::TRACE_ENTRIES {
            self.cut = Some(Cut::Size);
            return None;
        }
        if !std::mem::replace(&mut self.is_open, true) {
            let [game, round, actor] = [Slot::GAME_NUMBER, Slot::ROUND, Slot::ACTOR].map(|slot| state.get(slot));
            let (event, rule) = self.running.last().cloned().unwrap_or_default();
            let player = (actor != NONE).then_some(actor);
            self.entries.push(Entry { game, round, player, event, rule, say: None, changes: Vec::new() });
            self.size += 1;
        }
        self.entries.last_mut()
    }
}
