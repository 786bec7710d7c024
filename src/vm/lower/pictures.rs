//! What a program notes so that its games can be drawn.

use super::builder::Builder;
use super::events::Watch;
use crate::lang::ir::EventId;
use crate::vm::flat::{Drawing, Note, Routine, Test};
use crate::vm::picture::Beat;

impl Builder<'_, '_> {
    pub fn take_frame(&mut self, beat: Beat) {
        let is_wanted =
            beat != Beat::Round || !self.game.phases.iter().any(|phase| phase.turns && phase.players.is_some());
        if self.lowering.purpose.drawing == Drawing::Frames && is_wanted {
            self.routine(Routine::Trace(Note::Frame(beat)), &[]);
        }
    }

    /// Follows the rules of an event. It is a jump if those of `land` have left the mover on another square.
    pub fn count_jump(&mut self, event: EventId, watch: Watch) {
        if let (EventId::LAND, Watch::Mover(mover, from)) = (event, watch)
            && self.lowering.purpose.drawing != Drawing::Nothing
        {
            let to = self.square_of(mover);
            self.when(Test::NotEqual, to, from, |b| b.routine(Routine::Jump, &[from, to]));
        }
    }
}
