//! Plays a copy of a game from a question to its end, as a search does again and again.

use std::sync::{Arc, OnceLock};

use super::finish::{entries, entry_of, finish};
use super::{Backend, Event, Series, Session};
use crate::lang::ir::{EndingId, NONE, Policy};
use crate::vm::flat::{Cell, DieCell};
use crate::vm::lower::{Beginning, Run};
use crate::vm::native::{Effort, Guide, Native};
use crate::vm::passes::{Answers, optimise, optimise_with_sets};
use crate::vm::runtime::{
    Audience, Chance, Changing, Executable, Fallible, Machine, Pause, Pauses, Question, Records, State, Stream,
};

/// The first entry of the native code.
const ROUNDS: usize = 0;
/// About what the searches of a game take together.
const STEPS_OF_A_GAME: u64 = 100_000_000;

/// Its code may be fitted to the seated players that it was made for, so it plays only games that began with those.
pub struct Playouts {
    executable: Arc<Executable>,
    seated: Machine,
    backend: Backend,
    /// By choice: whether a guide is asked for advice on it.
    pub takes_advice: Vec<bool>,
    /// Compiled when a search first needs it.
    native: OnceLock<Option<Compiled>>,
}

struct Compiled {
    native: Native,
    /// All that it can change, if it is fitted.
    changing: Option<Changing>,
}

/// How one playout begins.
pub struct Playout<'a> {
    /// It waits at a question, and `Playouts::ready` has seen it.
    pub world: &'a Session,
    pub answer: u64,
    pub luck: Chance,
    pub steps: u64,
    /// By which everyone plays where the guide has no say.
    pub policy: Policy,
}

/// Brings native code from the start of the round to the playout's question, and then makes way for the guide.
struct Approach<'a, G> {
    playout: &'a Playout<'a>,
    /// `None` once the question has been answered.
    real_answers: Option<&'a [u64]>,
    guide: &'a mut G,
}

impl<G: Guide> Guide for Approach<'_, G> {
    fn leads(&self) -> bool {
        self.real_answers.is_some() || self.guide.leads()
    }

    fn answer(&mut self, m: &mut Machine, pause: &Pause) -> u64 {
        let Some(answers) = &mut self.real_answers else { return self.guide.answer(m, pause) };
        if let Some(answer) = answers.split_off_first() {
            return *answer;
        }
        self.real_answers = None;
        self.playout.begin(m);
        self.playout.answer
    }

    fn advise(&mut self, state: &State, question: &Question) -> u64 {
        self.guide.advise(state, question)
    }
}

impl Playouts {
    pub fn new(executable: &Arc<Executable>, seated: &Machine, backend: Backend) -> Self {
        Self {
            executable: executable.clone(),
            seated: seated.copy_for(Audience::Nobody),
            backend,
            takes_advice: executable.program.takes_advice(),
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

    /// A game in which to play out this world, again and again. Only a world in which nothing is hidden knows the way
    /// from the start of its round, and a seat has no other world beside such a one.
    pub fn scratch(&self, world: &Session) -> Session {
        let mut session = world.clone();
        if let Some(round) = session.round.take() {
            round.go_back(&mut session.machine, None);
        }
        session
    }

    /// `session` is the `scratch` of one of the seat's worlds.
    pub fn play(&self, playout: &Playout<'_>, session: &mut Session, guide: &mut impl Guide) -> Fallible<EndingId> {
        if let (Some(round), Some(compiled)) = (&playout.world.round, self.native()) {
            round.go_back(&mut session.machine, compiled.changing.as_ref());
            let mut approach = Approach { playout, real_answers: Some(&round.answers), guide };
            return self.play_natively(&compiled.native, &mut session.machine, &mut approach);
        }

        session.copy_from(playout.world);
        session.machine.observer.records.skips_questions = true;
        playout.begin(&mut session.machine);
        session.machine.draw_all_unseen(&mut Stream(playout.luck.0[1]));
        session.answer(playout.answer);
        session.pauses = Pauses { choices: true, ..Pauses::NEVER };
        loop {
            if !guide.leads() && !session.pauses.boundaries {
                session.pauses = Pauses { choices: self.takes_advice.contains(&true), ..Pauses::BOUNDARIES };
                session.machine.observer.records = Records::default();
            }
            let (event, m) = (session.advance(), &mut session.machine);
            let answer = match event {
                Event::End(result) => return result,
                Event::Choice(choice, player) if guide.leads() => guide.answer(m, &Pause::Policy(choice, player)),
                Event::Question(question) if guide.leads() => guide.answer(m, &Pause::Ask(question)),
                Event::Question(question) if self.takes_advice[question.choice] => guide.advise(&m.state, &question),
                Event::Boundary if session.is_between_rounds() => match self.native() {
                    Some(compiled) => return self.play_natively(&compiled.native, &mut session.machine, guide),
                    None => continue,
                },
                _ => continue,
            };
            session.answer(answer);
        }
    }

    fn play_natively(&self, native: &Native, m: &mut Machine, guide: &mut dyn Guide) -> Fallible<EndingId> {
        let stopped = native.call_guided(&self.executable, m, ROUNDS, guide);
        finish(m, &self.executable, stopped, |m, function| {
            native.call_guided(&self.executable, m, entry_of(&self.executable.program, function), guide)
        })
    }

    fn has_scripts(&self) -> bool {
        let game = self.executable.game();
        (0..game.dice.len())
            .any(|die| self.seated.state.values[Cell::of_die(game, die.into(), DieCell::Script)] != NONE)
    }

    fn native(&self) -> Option<&Compiled> {
        self.native.get_or_init(|| self.compile()).as_ref()
    }

    fn compile(&self) -> Option<Compiled> {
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
                let run = Run {
                    start: &series.start().state,
                    beginning: Beginning::Anywhere,
                    takes_advice: &self.takes_advice,
                    steps: STEPS_OF_A_GAME,
                };
                optimise_with_sets(program, &entries, run, Audience::Nobody, Answers::Open)
            }
            None => optimise(program, &entries, None, Audience::Nobody, Answers::Open),
        }?;
        optimised.count_nothing();
        let native = Native::compile(program, &optimised, Effort::Full)?;
        Some(Compiled { native, changing: optimised.fitted.map(|fitted| fitted.changing) })
    }
}

impl Playout<'_> {
    fn begin(&self, m: &mut Machine) {
        m.agents.iter_mut().for_each(|agent| agent.policy = self.policy.code());
        m.seed(self.luck.clone());
        m.refuel(self.steps);
    }
}
