//! Plays a paused copy of a game to its end, as a search does again and again.

use std::sync::{Arc, OnceLock};

use super::answering::Rest;
use super::finish::finish;
use super::{Backend, Series};
use crate::lang::ir::{EndingId, NONE};
use crate::vm::flat::{Cell, DieCell};
use crate::vm::native::{Effort, Guide, Native};
use crate::vm::passes::{Answers, optimise};
use crate::vm::runtime::{Audience, Executable, Fallible, Flow, Machine, Pause, Pauses, Progress};

/// The entries of the native code.
const ROUNDS: usize = 0;
const END: usize = 1;

/// Its code may be fitted to the seated players that it was made for, so it plays only games that began with those.
pub struct Playouts {
    executable: Arc<Executable>,
    seated: Machine,
    backend: Backend,
    /// Compiled when a search first needs it.
    native: OnceLock<Option<Native>>,
}

impl Playouts {
    pub fn new(executable: &Arc<Executable>, seated: &Machine, backend: Backend) -> Self {
        Self {
            executable: executable.clone(),
            seated: seated.copy_for(Audience::Nobody),
            backend,
            native: OnceLock::new(),
        }
    }

    pub fn seated(&self) -> &Machine {
        &self.seated
    }

    pub fn executable(&self) -> &Executable {
        &self.executable
    }

    /// Whether `play_rounds` can be used. A script would have to be followed up to the question, and dropped there.
    pub fn can_be_guided(&self) -> bool {
        !self.has_scripts() && self.native().is_some()
    }

    /// Plays from the start of a round to the end of the game, all in native code.
    pub fn play_rounds(&self, m: &mut Machine, guide: &mut Guide<'_>) -> Fallible<EndingId> {
        let (executable, native) = (&*self.executable, self.native().expect("it can be guided"));
        let stopped = native.call_guided(executable, m, ROUNDS, guide);
        finish(m, executable, stopped, |m, _| native.call(executable, m, END))
    }

    fn has_scripts(&self) -> bool {
        let game = self.executable.game();
        (0..game.dice.len())
            .any(|die| self.seated.state.values[Cell::of_die(game, die.into(), DieCell::Script)] != NONE)
    }

    fn native(&self) -> Option<&Native> {
        self.native.get_or_init(|| (self.backend != Backend::Interpreter).then(|| self.compile()).flatten()).as_ref()
    }

    fn compile(&self) -> Option<Native> {
        let program = &self.executable.program;
        // A script may give a roll that the die has not, and so a state that no random game has.
        let series = (!self.has_scripts()).then(|| Series::from_seats(&self.executable, &self.seated));
        let mut entries = vec![std::slice::from_ref(&program.rounds), program.end.as_slice()];
        // These are never called from here, but what they may do to the state must be allowed for.
        entries.extend(series.iter().flat_map(|series| [series.stages(), program.redeal.as_slice()]));
        let start = series.as_ref().map(|series| &series.start().state);
        let mut optimised = optimise(program, &entries, start, Audience::Nobody, Answers::Open)?;
        optimised.count_nothing();
        Native::compile(program, &optimised, Effort::Full)
    }
}

pub enum Stop {
    Paused(Pause),
    Over(EndingId),
}

/// Where one playout is, besides the stack of its machine.
pub struct Playout<'a> {
    pub playouts: &'a Playouts,
    pub rest: Rest<'a>,
}

impl Playout<'_> {
    /// Where no pause is wanted, native code takes over with the next round.
    pub fn go_on(&mut self, m: &mut Machine, pauses: Pauses) -> Fallible<Stop> {
        let (executable, native) = (self.playouts.executable(), self.playouts.native());
        let stopped = loop {
            let flow = match executable.resume(&executable.code, m, pauses)? {
                Progress::Paused(pause) => return Ok(Stop::Paused(pause)),
                Progress::Stopped(flow) => flow,
            };
            let Rest::Stages(stages) = &mut self.rest else {
                return Ok(Stop::Over(m.state.ending().unwrap_or_default()));
            };
            match (flow, stages.split_off_first(), native) {
                (Flow::GameOver, ..) => break Ok(flow),
                (_, Some(stage), _) => m.state.stack.begin(&executable.code, *stage, &[]),
                (_, None, Some(native)) if pauses == Pauses::NEVER => break native.call(executable, m, ROUNDS),
                (_, None, _) => m.state.stack.begin(&executable.code, executable.program.round, &[]),
            }
        };
        // No die has a script here, so all that can follow play is `end`.
        let end = |m: &mut Machine, end| match native {
            Some(native) => native.call(executable, m, END),
            None => executable.call(m, end, &[]),
        };
        finish(m, executable, stopped, end).map(Stop::Over)
    }
}
