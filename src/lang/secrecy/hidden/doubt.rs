//! What a player would have to be shown in order to know a value, or to know how the rules got where they are.

use std::collections::{HashMap, HashSet};

use crate::lang::ir::Slot;
use crate::lang::ir::cells;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The value of this variable, which may yet be said.
    Variable(Slot),
    /// State that chance has decided. Whoever is asked sees it, so long as it isn't changed before.
    State(cells::Place),
    /// To be the player in this slot.
    Being(Slot),
    /// A draw that nothing can show any more.
    Lost,
}

/// Empty for what everyone knows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Doubt(HashSet<Need>);

impl Doubt {
    pub fn of(need: Need) -> Self {
        Self(HashSet::from([need]))
    }

    pub fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, need: Need) -> bool {
        self.0.contains(&need)
    }

    /// Says whether that was news.
    pub fn add(&mut self, other: &Self) -> bool {
        let before = self.0.len();
        self.0.extend(&other.0);
        self.0.len() > before
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }

    pub fn replace(&mut self, need: Need, by: &Self) {
        if self.0.remove(&need) {
            self.add(by);
        }
    }

    pub fn is_settled_for(&self, asked: Option<Slot>) -> bool {
        self.0.iter().all(|need| matches!(need, Need::State(_)) || Some(*need) == asked.map(Need::Being))
    }

    /// As an event sees it. `renamed` gives the event's slot for one of the rule that raises it.
    pub fn passed_on(&self, renamed: impl Fn(Slot) -> Option<Slot>) -> Self {
        let passed = |need: &Need| match *need {
            Need::Variable(slot) => renamed(slot).map_or(Need::Lost, Need::Variable),
            Need::Being(slot) => renamed(slot).map_or(Need::Lost, Need::Being),
            other => other,
        };
        Self(self.0.iter().map(passed).collect())
    }
}

/// All doubts at one point of a rule.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Doubts {
    pub variables: HashMap<Slot, Doubt>,
    /// Of the tests that led here, outermost first.
    pub tests: Vec<Doubt>,
    /// Of what loops and unfinished expressions hold, outermost first.
    pub held: Vec<Doubt>,
    /// Whether an earlier `stop` of this event was reached.
    pub stops: Doubt,
}

impl Doubts {
    /// Takes in another way to the same point, or to one inside it. Says whether that was news.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut has_grown = self.stops.add(&other.stops);
        for (slot, doubt) in &mut self.variables {
            if let Some(more) = other.variables.get(slot) {
                has_grown |= doubt.add(more);
            }
        }
        for (doubt, more) in self.tests.iter_mut().zip(&other.tests).chain(self.held.iter_mut().zip(&other.held)) {
            has_grown |= doubt.add(more);
        }
        has_grown
    }

    pub fn replace(&mut self, need: Need, by: &Doubt) {
        let all = self.variables.values_mut().chain(&mut self.tests).chain(&mut self.held).chain([&mut self.stops]);
        all.for_each(|doubt| doubt.replace(need, by));
    }

    /// The variable gets another value, or goes out of scope.
    pub fn forget(&mut self, slot: Slot) {
        self.variables.remove(&slot);
        self.replace(Need::Variable(slot), &Doubt::of(Need::Lost));
        self.replace(Need::Being(slot), &Doubt::of(Need::Lost));
    }

    pub fn bind(&mut self, slot: Slot, value: Doubt) {
        self.forget(slot);
        let is_new = [Need::Lost, Need::Variable(slot), Need::Being(slot)].into_iter().any(|need| value.has(need));
        self.variables.insert(slot, if is_new { Doubt::of(Need::Variable(slot)) } else { value });
    }

    /// From here on, it takes only `rest` to know the variable.
    pub fn show(&mut self, slot: Slot, rest: &Doubt) {
        if let Some(doubt) = self.variables.get_mut(&slot)
            && (rest.is_none() || !doubt.is_settled_for(None))
        {
            *doubt = rest.clone();
            self.replace(Need::Variable(slot), rest);
        }
    }

    /// Of the tests from this depth on.
    pub fn tests_from(&self, depth: usize) -> Doubt {
        self.tests.iter().skip(depth).fold(Doubt::default(), Doubt::and)
    }

    /// Whether the rules get here at all.
    pub fn control(&self) -> Doubt {
        self.tests_from(0).and(&self.stops)
    }
}
