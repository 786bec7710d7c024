//! Plays a copy of a game from a question to its end, as a search does again and again.

use std::sync::{Arc, OnceLock};

use super::finish::{entries, entry_of, finish};
use super::{Backend, Event, Series, Session};
use crate::lang::ir::{EndingId, NONE, Policy};
use crate::vm::flat::{Cell, DieCell};
use crate::vm::lower::{Beginning, Run};
use crate::vm::native::{Effort, Native, Reply};
use crate::vm::passes::{Answers, optimise, optimise_with_sets};
use crate::vm::runtime::{Audience, Chance, Executable, Fallible, Flow, Machine, Pause, Pauses, Records, Stream};

/// The first entry of the native code.
const ROUNDS: usize = 0;
/// About what the searches of a game take together.
const STEPS_OF_A_GAME: u64 = 100_000_000;

/// Its code may be fitted to the seated players that it was made for, so it plays only games that began with those.
pub struct Playouts {
    executable: Arc<Executable>,
    seated: Machine,
    backend: Backend,
    /// Compiled when a search first needs it.
    native: OnceLock<Option<Native>>,
}

/// How one playout begins.
pub struct Playout<'a> {
    /// It waits at a question, and `Playouts::ready` has seen it.
    pub world: &'a Session,
    pub answer: u64,
    pub luck: Chance,
    pub steps: u64,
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

    /// Comes once before a game is played out.
    pub fn ready(&self, world: &mut Session) {
        world.machine.fill_unused_rows();
        // A script would have to be followed up to the question, and dropped there.
        if self.has_scripts() || self.native().is_none() {
            world.round = None;
        }
        if let Some(round) = &mut world.round {
            round.fill_unused_rows(&mut world.machine);
        }
    }

    /// Plays in `session`, which is a copy of some world. `guide` answers at each choice until it says that it has
    /// done so for the last time. From there on everyone plays as usual.
    pub fn play(
        &self,
        playout: &Playout<'_>,
        session: &mut Session,
        mut guide: impl FnMut(&mut Machine, &Pause) -> Reply,
    ) -> Fallible<EndingId> {
        if let (Some(round), Some(native)) = (&playout.world.round, self.native()) {
            let mut real_answers = Some(round.answers.iter());
            let mut answer = |m: &mut Machine, pause: &Pause| {
                let Some(answers) = &mut real_answers else { return Ok(guide(m, pause)) };
                if let Some(answer) = answers.next() {
                    return Ok(Reply { answer: *answer, is_last: false });
                }
                real_answers = None;
                playout.begin(m);
                Ok(Reply { answer: playout.answer, is_last: false })
            };
            round.go_back(&mut session.machine);
            let stopped = native.call_guided(&self.executable, &mut session.machine, ROUNDS, &mut answer);
            return self.finish(native, &mut session.machine, stopped);
        }

        session.copy_from(playout.world);
        session.round = None;
        session.machine.observer.records.skips_questions = true;
        playout.begin(&mut session.machine);
        session.machine.draw_all_unseen(&mut Stream(playout.luck.0[1]));
        session.pauses = Pauses { choices: true, ..Pauses::NEVER };
        session.answer(playout.answer);
        loop {
            let pause = match session.advance() {
                Event::End(result) => return result,
                Event::Choice(choice, player) => Pause::Policy(choice, player),
                Event::Question(question) => Pause::Ask(question),
                _ => {
                    if let Some(native) = self.native()
                        && session.is_between_rounds()
                    {
                        let stopped = native.call(&self.executable, &mut session.machine, ROUNDS);
                        return self.finish(native, &mut session.machine, stopped);
                    }
                    continue;
                }
            };
            let reply = guide(&mut session.machine, &pause);
            session.answer(reply.answer);
            if reply.is_last {
                session.pauses = Pauses::BOUNDARIES;
                session.machine.observer.records = Records::default();
            }
        }
    }

    fn finish(&self, native: &Native, m: &mut Machine, stopped: Fallible<Flow>) -> Fallible<EndingId> {
        finish(m, &self.executable, stopped, |m, function| {
            native.call(&self.executable, m, entry_of(&self.executable.program, function))
        })
    }

    fn has_scripts(&self) -> bool {
        let game = self.executable.game();
        (0..game.dice.len())
            .any(|die| self.seated.state.values[Cell::of_die(game, die.into(), DieCell::Script)] != NONE)
    }

    fn native(&self) -> Option<&Native> {
        self.native.get_or_init(|| self.compile()).as_ref()
    }

    fn compile(&self) -> Option<Native> {
        if self.backend == Backend::Interpreter {
            return None;
        }
        let program = &self.executable.program;
        let mut entries = entries(program, std::slice::from_ref(&program.rounds));
        // A script may give a roll that the die has not, and a secret of the input is another in each world.
        let may_fit = !self.has_scripts() && (self.seated.given.is_empty() || !program.game.has_secrets());
        let series = may_fit.then(|| Series::from_seats(&self.executable, &self.seated));
        if let Some(series) = &series {
            // These are never called from here, but what they may do to the state must be allowed for.
            entries.extend([series.stages(), program.redeal.as_slice(), program.recount.as_slice()]);
        }
        let mut optimised = match &series {
            Some(series) => {
                let run = Run { start: &series.start().state, beginning: Beginning::Anywhere, steps: STEPS_OF_A_GAME };
                optimise_with_sets(program, &entries, run, Audience::Nobody, Answers::Open)
            }
            None => optimise(program, &entries, None, Audience::Nobody, Answers::Open),
        }?;
        optimised.count_nothing();
        Native::compile(program, &optimised, Effort::Full)
    }
}

impl Playout<'_> {
    fn begin(&self, m: &mut Machine) {
        m.agents.iter_mut().for_each(|agent| agent.policy = Policy::Usual.code());
        m.seed(self.luck.clone());
        m.refuel(self.steps);
    }
}
