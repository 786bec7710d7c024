//! The whole state from which a game is explored.

use super::Refusal;
use super::model::Model;
use super::walker::{Control, Halt, Kind, Walker};
use crate::lang::ir::{Slot, Value};
use crate::vm::runtime::State;

/// Where play has paused, with the registers that are live there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    pub control: Control,
    pub registers: Vec<Value>,
}

pub struct Start {
    pub state: State,
    pub kind: Kind,
    pub spot: Spot,
    /// For one player alone: the handover that must come next. Play goes on from there as from `spot`.
    pub next_handover: Option<Spot>,
}

impl Start {
    pub fn of_game(model: &Model) -> Self {
        let state = model.base.state.clone();
        let control = Control { position: model.start(), actor: state.get(Slot::ACTOR), ..Control::default() };
        Self { state, kind: Kind::Rest, spot: Spot { control, registers: Vec::new() }, next_handover: None }
    }
}

impl Walker<'_> {
    pub fn spot(&self) -> Spot {
        let live = self.model.listing.live[self.control.position as usize].iter();
        Spot { control: self.control.clone(), registers: live.map(|own| self.registers[*own as usize]).collect() }
    }

    fn go_to(&mut self, spot: &Spot) {
        self.control.clone_from(&spot.control);
        let live = self.model.listing.live[spot.control.position as usize].iter();
        live.zip(&spot.registers).for_each(|(own, value)| self.registers[*own as usize] = *value);
    }

    /// From here on it plays on a whole state.
    pub fn begin(&mut self, start: &Start) {
        self.memory.is_whole = true;
        self.memory.machine.state.copy_from(&start.state);
        self.work += (start.state.values.len() / 8 + start.state.lists.len()) as u64;
        self.unseen.clear();
        self.go_to(&start.spot);
    }

    /// As `resume`. `None` if a part was missed.
    #[inline]
    pub fn step(&mut self, start: &Start, answer: Option<u64>) -> Result<Option<Kind>, Refusal> {
        match (self.resume(answer), &start.next_handover) {
            (Ok(Kind::Handover), Some(next)) if self.spot() != *next => Err(Refusal::Entangled),
            (Ok(Kind::Handover), Some(_)) => {
                self.memory.hand_over(&start.state);
                self.go_to(&start.spot);
                Ok(Some(Kind::Handover))
            }
            (Ok(kind), _) => Ok(Some(kind)),
            (Err(Halt::Missed), _) => Ok(None),
            (Err(Halt::Spinning), _) => Err(Refusal::Spinning(None)),
            (Err(Halt::LargeSum), _) => Err(Refusal::LargeSum),
            (Err(Halt::Reserved(number)), _) => Err(Refusal::Reserved(number)),
        }
    }

    /// Goes on from a pause of this kind, by chance or with any option. The state must be whole.
    pub fn step_at_random(
        &mut self,
        start: &Start,
        kind: Kind,
        stream: &mut crate::vm::runtime::Stream,
    ) -> Result<Kind, Refusal> {
        let answer = match kind {
            Kind::Draw | Kind::Choice => self.outcomes.get(self.outcomes.index_at(stream.below(self.outcomes.total))).0,
            _ => 0,
        };
        Ok(self.step(start, Some(answer))?.unwrap_or(Kind::End))
    }

    /// Whether the state at which it has just paused is stored, wherever that is. The others are inside a turn.
    #[inline]
    pub fn is_between_turns(&self, from: Kind, kind: Kind) -> bool {
        from != Kind::Draw || kind != Kind::Draw || self.turns > 0 || self.rounds > 0
    }
}
