//! A game without choices waits for a tap at the start of each person's turn or, if it has no turns, of each round.

use std::collections::HashMap;

use super::sight::Asked;
use super::{Party, Stage};
use crate::game::Event;
use crate::game::saved::Saved;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Game, Slot, Value};

#[derive(Default)]
pub struct Turns {
    /// How many have begun, whoever's they were.
    begun: u32,
    /// The game's own count, when it was last looked at.
    counted: Value,
    /// How many came before the last one that a person took.
    before_the_last_tap: Option<u32>,
    taken: HashMap<Value, u32>,
    /// Those who may take the one that has begun.
    due: Vec<Value>,
}

pub fn has_turns(game: &Game) -> bool {
    game.phases.iter().any(|phase| phase.turns && phase.players.is_some())
}

fn another_game() -> Diagnostic {
    Diagnostic::error("the rules have changed, and the turns so far go otherwise")
        .help("resume it with the rules that it was played by")
}

impl Turns {
    pub fn taken_by(&self, seat: Value) -> u32 {
        self.taken.get(&seat).copied().unwrap_or(0)
    }

    /// Returns whether a person has taken any.
    pub fn take_back(&self, game: &mut Saved) -> bool {
        let Some(turns) = self.before_the_last_tap else { return false };
        game.take_back(0);
        let served = game.served.get_or_insert_default();
        (served.turns, served.digest) = (turns, None);
        true
    }
}

impl Party {
    /// A turn is noticed at its first draw or line.
    pub(super) fn wait_for_a_turn(&mut self, event: &Event) -> Result<(), Diagnostic> {
        let (game, session, turns) = (self.course.loaded.game(), &self.course.session, &mut self.turns);
        let [counted, actor] = [Slot::TURNS, Slot::ACTOR].map(|slot| session.machine.state.get(slot));
        let is_new = if has_turns(game) { counted != turns.counted } else { session.is_between_rounds() };
        if !game.choices.is_empty() || !is_new {
            return Ok(());
        }
        turns.counted = counted;
        turns.due.clone_from(&self.course.game.seats);
        if has_turns(game) {
            // At the end of a round, a turn that showed nothing is over already.
            turns.due.retain(|seat| *seat == actor && *event != Event::Boundary);
        }
        let (played, saved_digest) = self.course.game.served.as_ref().map_or((0, None), |it| (it.turns, it.digest));
        if self.turns.begun == played && saved_digest.is_some_and(|digest| digest != self.course.digest().0) {
            return Err(another_game());
        } else if self.turns.begun < played || self.turns.due.is_empty() || self.course.game.is_over {
            self.take_the_turn();
            return Ok(());
        }
        self.stage = Stage::Waiting;
        self.course.game.served.get_or_insert_default().digest = Some(self.course.digest().0);
        for seat in self.turns.due.clone() {
            self.let_look(!self.has_secrets(), Some(seat));
            self.sights.entry(seat).and_modify(|sight| sight.asked = Some(Asked::Turn));
        }
        Ok(())
    }

    pub(super) fn take_the_turn(&mut self) {
        let (turns, served) = (&mut self.turns, self.course.game.served.get_or_insert_default());
        for seat in turns.due.drain(..) {
            *turns.taken.entry(seat).or_default() += 1;
            turns.before_the_last_tap = Some(turns.begun);
            self.sights.entry(seat).and_modify(|sight| sight.asked = None);
        }
        turns.begun += 1;
        if turns.begun > served.turns {
            (served.turns, served.digest) = (turns.begun, None);
        }
        self.stage = Stage::Running;
    }

    pub(super) fn require_all_turns_played(&self) -> Result<(), Diagnostic> {
        let reached =
            self.course.game.served.as_ref().map_or(0, |it| it.turns.saturating_add(it.digest.is_some().into()));
        if self.turns.begun < reached { Err(another_game()) } else { Ok(()) }
    }
}
