//! Where the interpreter can pause, and what it then waits for.

use smallvec::SmallVec;

use crate::lang::ir::{ChoiceId, Value};
use crate::vm::flat::{BlockId, DrawKind, FunctionId};

/// Where to pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pauses {
    /// At the draws that a scenario's `picks` decide.
    pub picks: bool,
    pub draws: bool,
    pub choices: bool,
    /// Once something has been added to a seat's record.
    pub shown: bool,
    /// After each stage and round. The interpreter stops there in any case.
    pub boundaries: bool,
}

impl Pauses {
    pub const NEVER: Self = Self { picks: false, draws: false, choices: false, shown: false, boundaries: false };
    pub const ALWAYS: Self = Self { picks: true, draws: true, choices: true, ..Self::NEVER };
    pub const BOUNDARIES: Self = Self { boundaries: true, ..Self::NEVER };

    #[inline(always)]
    pub(super) fn at(self, kind: DrawKind) -> bool {
        self.draws || (self.picks && kind.is_pick())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pause {
    Draw(Draw),
    /// Waits for the code of the policy by which the program is to answer this choice for this player.
    Policy(ChoiceId, Value),
    /// Waits for the index of an option.
    Ask(Question),
    /// Waits for nothing.
    Shown,
}

/// A function that waits at a call or a question, in the terms of the flat program.
pub struct PausedCall {
    pub function: FunctionId,
    pub block: BlockId,
    /// Which of the block's calls and questions it is.
    pub stop: usize,
    /// Only those that are live mean anything.
    pub registers: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub choice: ChoiceId,
    pub player: Value,
    /// A list, with as many values for each option as the choice's width. A decision may have none.
    pub options: Value,
    /// The option that the policy has chosen.
    pub proposed: u64,
    pub values: SmallVec<[Value; 4]>,
}

impl Question {
    /// Of its options.
    #[inline]
    pub fn count(&self, m: &super::Machine) -> usize {
        m.state.list(self.options).len() / m.game.choices[self.choice].width()
    }
}

/// Its outcome is a number below `count`, each as likely as the others; or 0, if `count` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    pub kind: DrawKind,
    pub count: u64,
    pub detail: Value,
    /// The player from whose agent's stream it comes; 0 for the game's chance.
    pub agent: Value,
}

#[cfg(any(test, fuzzing))]
impl Draw {
    pub fn come_to_the_same(self, state: &super::State, a: u64, b: u64) -> bool {
        match self.kind {
            DrawKind::Side | DrawKind::Swap | DrawKind::Number => a == b,
            DrawKind::Odds => ((a as Value) < self.detail) == ((b as Value) < self.detail),
            DrawKind::Face | DrawKind::Item => {
                state.list(self.detail).get(a as usize) == state.list(self.detail).get(b as usize)
            }
        }
    }

    /// The outcomes that make a difference, each with its weight: how many of all outcomes come to the same.
    pub fn outcomes(self, state: &super::State) -> Box<dyn Iterator<Item = (u64, u64)>> {
        match self.kind {
            _ if self.count == 0 => Box::new([(0, 1)].into_iter()),
            DrawKind::Side | DrawKind::Swap | DrawKind::Number => Box::new((0..self.count).map(|outcome| (outcome, 1))),
            DrawKind::Odds => {
                let times = self.detail.clamp(0, self.count as Value) as u64;
                Box::new([(0, times), (times, self.count - times)].into_iter().filter(|(_, weight)| *weight > 0))
            }
            DrawKind::Face | DrawKind::Item => {
                let mut by_item = indexmap::IndexMap::new();
                for (outcome, item) in (0..).zip(state.list(self.detail)) {
                    by_item.entry(*item).or_insert((outcome, 0)).1 += 1;
                }
                Box::new(by_item.into_values())
            }
        }
    }
}
