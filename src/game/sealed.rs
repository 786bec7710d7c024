//! Keeps the way back to before a sealed answer, so that a search can play that part again without knowing it.

use crate::lang::ir::{Slot, Value};
use crate::vm::runtime::{Machine, Pause, State};

pub struct Rewind {
    /// Paused where the first sealed choice of the phase was about to be asked.
    pub state: State,
    pub pause: Pause,
    /// Since then.
    pub answers: Vec<Answer>,
    pub draws: Vec<Drawn>,
}

pub struct Answer {
    pub player: Value,
    pub index: u64,
}

pub struct Drawn {
    /// Whose step it was.
    pub actor: Value,
    pub count: u64,
    pub outcome: u64,
}

impl Rewind {
    /// Called at each pause, before it is answered.
    pub fn keep_up(rewind: &mut Option<Self>, m: &Machine, pause: &Pause) {
        if let Pause::Policy(choice, _) = pause
            && !m.state.is_sealed()
        {
            let start =
                || Self { state: m.state.clone(), pause: pause.clone(), answers: Vec::new(), draws: Vec::new() };
            *rewind = m.game.choices[*choice].is_sealed().then(start);
        }
    }

    pub fn note(&mut self, m: &Machine, pause: &Pause, answer: u64) {
        match pause {
            Pause::Ask(question) => self.answers.push(Answer { player: question.player, index: answer }),
            Pause::Draw(draw) if draw.agent == 0 && m.state.is_sealed() => {
                self.draws.push(Drawn { actor: m.state.get(Slot::ACTOR), count: draw.count, outcome: answer })
            }
            _ => {}
        }
    }
}
