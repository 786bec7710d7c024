//! The way from the start of a round to a question. Native code cannot begin at a question, but can get there by this.

use crate::lang::ir::Value;
use crate::vm::runtime::{Agent, Chance, Changing, Machine, State};

/// A larger state is not copied each round, because no step pays for that.
const MOST_VALUES: usize = 4_096;
/// Further into a round, playing it again takes longer than interpreting the rest.
const MOST_STEPS: Value = 5_000;

#[derive(Clone)]
pub struct RoundSoFar {
    state: State,
    chance: Chance,
    agents: Vec<Agent>,
    fuel: Value,
    /// To each pause at a choice.
    pub answers: Vec<u64>,
}

impl RoundSoFar {
    pub fn begin(m: &Machine) -> Option<Self> {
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
    pub fn is_short(&self, m: &Machine) -> bool {
        self.fuel - m.fuel <= MOST_STEPS
    }

    /// Makes its state like those that native code is fitted to. `m` is of the same game, and is left as it was.
    pub fn fill_unused_rows(&mut self, m: &mut Machine) {
        std::mem::swap(&mut self.state, &mut m.state);
        m.fill_unused_rows();
        std::mem::swap(&mut self.state, &mut m.state);
    }

    /// With `changed`, the machine must have come from here, by changes to those parts alone.
    pub fn go_back(&self, m: &mut Machine, changed: Option<&Changing>) {
        match changed {
            Some(parts) => m.state.restore(&self.state, parts),
            None => m.state.copy_from(&self.state),
        }
        m.agents.copy_from_slice(&self.agents);
        (m.chance, m.fuel) = (self.chance.clone(), self.fuel);
    }
}
