//! The one interface through which anyone outside the program makes a choice.

use std::sync::Arc;

use super::sealed::Rewind;
use super::{Playouts, RoundSoFar};
use crate::lang::ir::{ChoiceId, Policy, Value};
use crate::vm::flat::FunctionId;
use crate::vm::runtime::{Executable, Machine, Question};

/// It has stopped the game, and keeps the reason.
#[derive(Clone, Copy, Debug)]
pub struct Unanswered;

pub trait Answerer {
    /// Before the game with this number. A search may play on from it with these.
    fn begin(&mut self, _: &Arc<Playouts>, _game: u64) {}
    /// Whether it may search, and so has a use for [`Moment::round`].
    fn may_search(&self) -> bool {
        false
    }

    /// How the program is to answer, before the question is put. `None` is as the machine has it for that seat.
    fn policy(&mut self, _: &mut Machine, _: ChoiceId, _player: Value) -> Option<Policy> {
        None
    }

    /// The index of an option. This is asked of every seat, and may just give what the program proposes.
    fn answer(&mut self, moment: &Moment<'_>) -> Result<u64, Unanswered>;
}

/// A game that has paused at a question.
pub struct Moment<'a> {
    pub executable: &'a Executable,
    pub machine: &'a Machine,
    pub question: &'a Question,
    pub rest: Rest<'a>,
    /// The way here from before the first sealed answer, while that is still sealed.
    pub rewind: Option<&'a Rewind>,
    /// The way here from the start of the round, where that is kept.
    pub round: Option<&'a RoundSoFar>,
}

/// What follows when the running function returns.
#[derive(Clone, Copy)]
pub enum Rest<'a> {
    /// These stages, and then rounds.
    Stages(&'a [FunctionId]),
    /// The game is over already.
    Nothing,
}

impl Moment<'_> {
    pub fn count(&self) -> usize {
        self.machine.state.list(self.question.options).len()
            / self.executable.game().choices[self.question.choice].width()
    }

    pub fn is_from_outside(&self) -> bool {
        self.machine.agents[self.question.player as usize].policy == Policy::Outside.code()
    }
}
