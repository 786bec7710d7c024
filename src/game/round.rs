//! The way from the start of a round to a question. Native code cannot begin at a question, but can get there by this.

use crate::lang::ir::Value;
use crate::vm::runtime::{Agent, Chance, Machine, State};

/// A larger state is not copied each round, because no step pays for that.
const MOST_VALUES: usize = 4_096;
/// Further into a round, playing it again takes longer than interpreting the rest.
const MOST_STEPS: Value = 5_000;

#[derive(Clone)]
pub struct RoundSoFar {
    pub state: State,
    chance: Chance,
    agents: Vec<Agent>,
    fuel: Value,
    /// To each pause at a choice.
    pub answers: Vec<u64>,
}

impl RoundSoFar {
    pub(super) fn begin(m: &Machine) -> Option<Self> {
        let size =
            m.state.values.len() + m.state.lists.iter().take(MOST_VALUES).map(|list| 1 + list.len()).sum::<usize>();
        (size <= MOST_VALUES).then(|| Self {
            state: m.state.clone(),
            chance: m.chance.clone(),
            agents: m.agents.clone(),
            fuel: m.fuel,
            answers: Vec::new(),
        })
    }

    /// `m` is at the question.
    pub(super) fn is_short(&self, m: &Machine) -> bool {
        self.fuel - m.fuel <= MOST_STEPS
    }

    pub fn go_back(&self, m: &mut Machine) {
        m.state.copy_from(&self.state);
        m.agents.copy_from_slice(&self.agents);
        (m.chance, m.fuel) = (self.chance.clone(), self.fuel);
    }
}
