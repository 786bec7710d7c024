//! What is known at one point of a function. Only the latest few facts are kept, so that the work stays linear.

use smallvec::SmallVec;

use super::range::Range;
use crate::lang::ir::Arithmetic;
use crate::vm::flat::{Operand, Place, Pure, Register};

const MOST_RANGES: usize = 12;
const MOST_RESULTS: usize = 16;

/// A computation whose result may be at hand already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Pure(Pure, Operand, Operand),
    Checked(Arithmetic, Operand, Operand),
    /// By the table's address, and the index.
    Lookup(usize, Operand),
    /// With the row.
    Read(Place, Operand),
    Length(Operand),
    /// With the index.
    Item(Operand, Operand),
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Narrower than where the registers were defined, because of the tests on the way here.
    ranges: SmallVec<[(Register, Range); 4]>,
    results: Vec<(Key, Operand)>,
}

impl Facts {
    pub fn range(&self, register: Register) -> Option<Range> {
        self.ranges.iter().find(|(known, _)| *known == register).map(|(_, range)| *range)
    }

    pub fn narrow(&mut self, register: Register, range: Range) {
        self.ranges.retain(|(known, _)| *known != register);
        if self.ranges.len() == MOST_RANGES {
            self.ranges.remove(0);
        }
        self.ranges.push((register, range));
    }

    pub fn result(&self, key: Key) -> Option<Operand> {
        self.results.iter().rfind(|(known, _)| *known == key).map(|(_, result)| *result)
    }

    pub fn remember(&mut self, key: Key, result: Operand) {
        if self.results.len() == MOST_RESULTS {
            self.results.remove(0);
        }
        self.results.push((key, result));
    }

    pub fn forget(&mut self, is_outdated: impl Fn(&Key) -> bool) {
        self.results.retain(|(key, _)| !is_outdated(key));
    }

    pub fn forget_the_state(&mut self) {
        self.forget(|key| matches!(key, Key::Read(..) | Key::Length(_) | Key::Item(..)));
    }

    /// Keeps what is known on another way here too.
    pub fn meet(&mut self, other: &Self) {
        self.ranges
            .retain(|(register, range)| other.range(*register).map(|theirs| *range = range.union(theirs)).is_some());
        self.results.retain(|known| other.results.contains(known));
    }
}
