//! The story, as far as each person may be told it.

use std::collections::{HashMap, HashSet};

use crate::draw::story::Narrator;
use crate::lang::ir::Value;
use crate::vm::runtime::Entry;

/// What one reader has been told.
#[derive(Default)]
struct Reader {
    narrator: Narrator,
    /// All before this, and some that came later.
    up_to: usize,
    ahead: HashSet<usize>,
}

#[derive(Default)]
pub struct Telling {
    /// By seat. Where nothing is secret, the people at a keyboard are one reader, under 0.
    readers: HashMap<Value, Reader>,
    /// The entries from here on may follow from a sealed answer.
    pub sealed_from: usize,
}

impl Telling {
    /// What is new to this reader. While something is sealed, that is of the later entries only their own step.
    pub fn news(&mut self, entries: &[Entry], seat: Value, is_sealed: bool) -> String {
        let (reader, mut news) = (self.readers.entry(seat).or_default(), String::new());
        let open = if is_sealed { self.sealed_from } else { entries.len() };
        for (index, entry) in entries.iter().enumerate().skip(reader.up_to) {
            let may_know = entry.listeners.as_ref().is_none_or(|listeners| seat == 0 || listeners.contains(&seat));
            let is_due = if index < open {
                !reader.ahead.remove(&index)
            } else {
                entry.player == Some(seat) && reader.ahead.insert(index)
            };
            if may_know && is_due {
                reader.narrator.tell(entry, &mut news);
            }
        }
        reader.up_to = reader.up_to.max(open);
        news
    }
}
