//! Who knows what at one point of a rule.

use std::collections::HashMap;

use crate::lang::ir::Slot;
use crate::lang::secrecy::knowledge::Knowledge;

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: HashMap<Slot, Knowledge>,
    /// The tests that led here, outermost first. The first is whether the event was raised.
    pub tests: Vec<Knowledge>,
    /// That no earlier `stop` of this event was reached.
    pub stops: Knowledge,
}

impl Scope {
    /// Takes in another way to the same point, or to one inside it. Says whether that was news.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut has_grown = self.stops.narrow(&other.stops);
        for (slot, value) in &mut self.variables {
            if let Some(more) = other.variables.get(slot) {
                has_grown |= value.narrow(more);
            }
        }
        for (test, more) in self.tests.iter_mut().zip(&other.tests) {
            has_grown |= test.narrow(more);
        }
        has_grown
    }

    /// The variable gets another value, or goes out of scope.
    pub fn forget(&mut self, slot: Slot) {
        self.variables.remove(&slot);
        self.variables
            .values_mut()
            .chain(&mut self.tests)
            .chain([&mut self.stops])
            .for_each(|value| value.forget(slot));
    }

    /// Forgets the variables that `outer` lacks.
    pub fn leave_for(&mut self, outer: &Self) {
        for inner in Vec::from_iter(self.variables.keys().copied().filter(|slot| !outer.variables.contains_key(slot))) {
            self.forget(inner);
        }
    }

    /// The tests from this depth on.
    pub fn tests_from(&self, depth: usize) -> Knowledge {
        self.tests.iter().skip(depth).fold(Knowledge::default(), Knowledge::and)
    }

    /// That the rules get here at all.
    pub fn control(&self) -> Knowledge {
        self.tests_from(0).and(&self.stops)
    }
}
