//! A draw at which the interpreter has paused.

use crate::flat::DrawKind;
use crate::ir::Value;

/// Its outcome is a number below `count`, each as likely as the others; or 0, if `count` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    pub kind: DrawKind,
    pub count: u64,
    pub detail: Value,
}

#[cfg(any(test, fuzzing))]
impl Draw {
    pub fn come_to_the_same(self, state: &super::State, a: u64, b: u64) -> bool {
        match self.kind {
            DrawKind::Side | DrawKind::Number => a == b,
            DrawKind::Odds => ((a as Value) < self.detail) == ((b as Value) < self.detail),
            DrawKind::Face | DrawKind::Item | DrawKind::Choice => {
                state.list(self.detail).get(a as usize) == state.list(self.detail).get(b as usize)
            }
        }
    }

    /// The outcomes that make a difference, each with its weight: how many of all outcomes come to the same.
    pub fn outcomes(self, state: &super::State) -> Box<dyn Iterator<Item = (u64, u64)>> {
        match self.kind {
            _ if self.count == 0 => Box::new([(0, 1)].into_iter()),
            DrawKind::Side | DrawKind::Number => Box::new((0..self.count).map(|outcome| (outcome, 1))),
            DrawKind::Odds => {
                let times = self.detail.clamp(0, self.count as Value) as u64;
                Box::new([(0, times), (times, self.count - times)].into_iter().filter(|(_, weight)| *weight > 0))
            }
            DrawKind::Face | DrawKind::Item | DrawKind::Choice => {
                let mut by_item = indexmap::IndexMap::new();
                for (outcome, item) in (0..).zip(state.list(self.detail)) {
                    by_item.entry(*item).or_insert((outcome, 0)).1 += 1;
                }
                Box::new(by_item.into_values())
            }
        }
    }
}
