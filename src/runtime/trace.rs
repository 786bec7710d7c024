//! The record of a game: which rules fired, what they said, and what they changed.

use serde::Serialize;

use super::Machine;
use crate::ir::{NONE, Slot, Value};
use crate::limits;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub entries: Vec<Entry>,
    /// The trace reached its limit, and stops short of the game's end.
    pub is_cut: bool,
    /// The event and the name of each rule that is running, innermost last.
    running: Vec<(String, Option<String>)>,
    /// The last entry belongs to the innermost of those.
    is_open: bool,
    size: usize,
}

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

impl Machine {
    pub fn trace_begin(&mut self, event: &str, rule: Option<&str>) {
        self.trace.running.push((event.to_owned(), rule.map(str::to_owned)));
        self.trace.is_open = false;
        self.trace_entry();
    }

    pub fn trace_end(&mut self) {
        self.trace.running.pop();
        self.trace.is_open = false;
    }

    pub fn trace_say(&mut self, text: String) {
        self.trace.size += text.len() / 100;
        self.trace.is_open &= self.trace.entries.last().is_some_and(|last| last.say.is_none());
        if let Some(entry) = self.trace_entry() {
            entry.say = Some(text);
        }
    }

    pub fn trace_change(&mut self, change: Change) {
        self.trace.size += change.to.as_array().map_or(1, Vec::len);
        if let Some(entry) = self.trace_entry() {
            entry.changes.push(change);
        }
    }

    /// The entry to add to. A rule gets another when it goes on after an event that it raised.
    fn trace_entry(&mut self) -> Option<&mut Entry> {
        let [game, round, actor] = [Slot::GAME_NUMBER, Slot::ROUND, Slot::ACTOR].map(|slot| self.get(slot));
        let trace = &mut self.trace;
        trace.is_cut |= trace.size >= limits::TRACE_ENTRIES;
        let (event, rule) = trace.running.last().filter(|_| !trace.is_cut)?;
        if !std::mem::replace(&mut trace.is_open, true) {
            let player = (actor != NONE).then_some(actor);
            trace.entries.push(Entry {
                game,
                round,
                player,
                event: event.clone(),
                rule: rule.clone(),
                say: None,
                changes: Vec::new(),
            });
            trace.size += 1;
        }
        trace.entries.last_mut()
    }
}
