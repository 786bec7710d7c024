//! The one way to step through a game. The caller pulls: `advance` plays on until there is something to decide.

use std::sync::Arc;

use super::finish::unwind;
use super::round::RoundSoFar;
use super::view;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{ChoiceId, EndingId, ListId, NONE, Policy, Slot, Value};
use crate::lang::secrecy::Hidden;
use crate::vm::flat::{Cause, FunctionId};
use crate::vm::runtime::{
    Audience, Draw, Executable, Fallible, Fault, Flow, Machine, Pause, Pauses, Progress, Question, Shown,
};

/// Why `advance` has returned. Whatever the caller leaves unanswered, the game answers by itself.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Draw(Draw),
    /// This choice is about to be made for this player. `follow` says by which policy, if not by the seat's own.
    Choice(ChoiceId, Value),
    /// It has two options or more.
    Question(Question),
    /// A seat whose record is kept has been shown something.
    Shown,
    /// A stage of the set-up has ended, or a round.
    Boundary,
    End(Fallible<EndingId>),
}

/// Whoever answers from outside the program in a game that is played through for them.
pub trait Responder {
    /// The session has its chance, and has not begun.
    fn begin(&mut self, session: &mut Session, game: u64) -> Result<(), Diagnostic>;
    fn respond(&mut self, session: &mut Session, event: &Event) -> Result<(), Diagnostic>;
}

#[derive(Clone, Debug)]
enum Phase {
    /// Before a stage or a round.
    Between,
    Playing,
    /// The rules on `out_of_dice` are running. This is the fault, unless they end the game.
    OutOfDice(Box<Fault>),
    /// The rules on `end` are running.
    Closing(EndingId),
    Over(Fallible<EndingId>),
}

/// A game on its way. It prints nothing, and can be copied and sent to another thread.
#[derive(Clone)]
pub struct Session {
    executable: Arc<Executable>,
    pub machine: Machine,
    /// Where `advance` returns, besides the end.
    pub pauses: Pauses,
    /// A choice that the input scripts is a question even if it has just one option.
    pub follows_scripts: bool,
    /// What comes before the first round, and how many of those have begun.
    stages: Arc<[FunctionId]>,
    begun: usize,
    phase: Phase,
    pending: Option<Pause>,
    /// A scenario's outcomes for `pick`, counted from 1, round and round; and how many have been used.
    picks: Option<(Arc<[u64]>, usize)>,
    /// The last moment at which nothing was hidden from anyone, if something may be hidden now.
    pub(super) last_open: Option<Arc<Session>>,
    /// The way here from the start of the round, if that is wanted and short.
    pub(super) round: Option<RoundSoFar>,
    keeps_rounds: bool,
    /// Every answer so far, where a seat answers from outside and nothing is hidden. `None` stands for a decision that
    /// may have been made without a question.
    pub(super) open_answers: Vec<Option<u32>>,
}

impl Session {
    /// A whole game, for players who are seated.
    pub fn new(executable: &Arc<Executable>, machine: Machine) -> Self {
        Self::with_stages(executable, machine, &executable.program.stages())
    }

    /// `stages` are those that the machine has still to play before its first round.
    pub fn with_stages(executable: &Arc<Executable>, machine: Machine, stages: &[FunctionId]) -> Self {
        Self {
            executable: executable.clone(),
            machine,
            pauses: Pauses::NEVER,
            follows_scripts: false,
            stages: stages.into(),
            begun: 0,
            phase: Phase::Between,
            pending: None,
            picks: None,
            last_open: None,
            round: None,
            keeps_rounds: false,
            open_answers: Vec::new(),
        }
    }

    /// Lends the machine to a session for as long as `work` takes.
    pub fn around<T>(
        executable: &Arc<Executable>,
        m: &mut Machine,
        stages: &[FunctionId],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut session = Self::with_stages(executable, m.take(), stages);
        let result = work(&mut session);
        *m = session.machine;
        result
    }

    pub fn follow_picks(&mut self, picks: &[u64]) {
        self.picks = if picks.is_empty() { None } else { Some((picks.into(), 0)) };
    }

    /// From now on it pauses at choices, and keeps what these seats are shown. This comes before the first `advance`.
    pub fn seat_from_outside(&mut self, seats: impl IntoIterator<Item = Value>) {
        self.pauses.choices = true;
        let program = &self.executable.program;
        if program.keeps_records {
            seats.into_iter().for_each(|seat| self.machine.observer.records.keep(seat));
        }
        self.machine.observer.has_plain_records = view::names_give_secrets_away(&program.game);
        if program.hidden == Hidden::More {
            self.remember_as_open();
        } else {
            self.keeps_rounds = self.picks.is_none();
        }
    }

    fn remember_as_open(&mut self) {
        let mut open = self.copy_for_nobody();
        open.machine.observer.records = self.machine.observer.records.bookmark();
        self.last_open = Some(Arc::new(open));
    }

    pub fn executable(&self) -> &Arc<Executable> {
        &self.executable
    }

    /// Those that have not begun yet.
    pub fn stages_left(&self) -> &[FunctionId] {
        &self.stages[self.begun..]
    }

    pub fn is_between_rounds(&self) -> bool {
        matches!(self.phase, Phase::Between) && self.stages_left().is_empty()
    }

    pub fn has_picks(&self) -> bool {
        self.picks.is_some()
    }

    /// The one at which it has paused.
    pub fn question(&self) -> Option<&Question> {
        if let Some(Pause::Ask(question)) = &self.pending { Some(question) } else { None }
    }

    /// Without its text, its trace, or anything that looks back.
    pub(super) fn copy_for_nobody(&self) -> Self {
        Self {
            executable: self.executable.clone(),
            machine: self.machine.copy_for(Audience::Nobody),
            stages: self.stages.clone(),
            phase: self.phase.clone(),
            pending: self.pending.clone(),
            picks: None,
            last_open: None,
            round: None,
            keeps_rounds: false,
            open_answers: Vec::new(),
            follows_scripts: false,
            ..*self
        }
    }

    /// As `clone_from`, in the room that this has. Both must be copies for nobody, of one game.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.machine.copy_from(&other.machine);
        (self.begun, self.phase, self.pending) = (other.begun, other.phase.clone(), other.pending.clone());
    }

    pub fn advance(&mut self) -> Event {
        loop {
            if let Some(pause) = &self.pending {
                let answer = self.machine.own_answer(pause);
                self.answer(answer);
            }
            match &self.phase {
                Phase::Over(result) => return Event::End(result.clone()),
                Phase::Between => self.begin_stage(),
                _ => {}
            }
            let pauses = Pauses { picks: self.picks.is_some(), ..self.pauses };
            let event = match self.executable.resume(&self.executable.code, &mut self.machine, pauses) {
                Ok(Progress::Paused(pause)) => self.pause(pause),
                Ok(Progress::Stopped(flow)) => self.stop(Ok(flow)),
                Err(fault) => self.stop(Err(fault)),
            };
            if let Some(event) = event {
                return event;
            }
        }
    }

    /// The outcome of the draw, or the index of an option.
    #[inline]
    pub fn answer(&mut self, outcome: u64) {
        match self.pending.take() {
            None => return,
            Some(Pause::Draw(_) | Pause::Shown) => {}
            Some(pause) => {
                if let Some(round) = &mut self.round {
                    round.answers.push(outcome);
                }
                if self.keeps_rounds && self.executable.program.hidden == Hidden::Nothing {
                    self.note_open_answer(&pause, outcome);
                }
                if let Pause::Ask(question) = pause
                    && self.is_recorded(&question)
                {
                    self.machine.observer.records.add(question.player, Shown::Answer(outcome));
                }
            }
        }
        self.machine.state.stack.answer(outcome);
    }

    fn note_open_answer(&mut self, pause: &Pause, outcome: u64) {
        let is_listed = [Policy::Random, Policy::Outside].iter().any(|policy| policy.code() as u64 == outcome);
        match pause {
            Pause::Ask(question) if question.count(&self.machine) >= 2 => self.open_answers.push(Some(outcome as u32)),
            Pause::Policy(choice, _) if !is_listed && self.executable.game().choices[*choice].called().is_none() => {
                self.open_answers.push(None)
            }
            _ => {}
        }
    }

    pub fn follow(&mut self, policy: Policy) {
        self.answer(policy.code() as u64);
    }

    /// In place of an answer: the script of this choice is used up.
    pub fn run_out_of_moves(&mut self, choice: ChoiceId) {
        self.pending = None;
        self.stop(Err(Fault::of(Cause::OutOfMoves(choice)).in_site(self.executable.game().choices[choice].site)));
    }

    /// Plays on by itself, until this many stages are left. Gives the end, if that comes first.
    pub fn play_stages(&mut self, left: usize) -> Option<Fallible<EndingId>> {
        let pauses = std::mem::replace(&mut self.pauses, Pauses::BOUNDARIES);
        let mut end = None;
        while end.is_none() && self.stages_left().len() > left {
            if let Event::End(result) = self.advance() {
                end = Some(result);
            }
        }
        self.pauses = pauses;
        end
    }

    /// Settles whatever is still unseen in the result of a game that was only imagined.
    pub fn look_at_results(&mut self) {
        let program = &self.executable.program;
        let lists = std::iter::once(ListId::WINNERS).chain(program.payoffs).chain(program.readings.iter().copied());
        lists.for_each(|list| self.machine.look_at_list(list.handle()));
    }

    /// Plays on by itself.
    pub fn play_to_the_end(&mut self) -> Fallible<EndingId> {
        self.pauses = Pauses::NEVER;
        loop {
            if let Event::End(result) = self.advance() {
                return result;
            }
        }
    }

    /// Native code has played on from between two rounds, and has stopped so.
    pub fn take_over(&mut self, stopped: Fallible<Flow>) {
        self.phase = Phase::Playing;
        self.stop(stopped);
    }

    fn begin(&mut self, function: FunctionId, phase: Phase) {
        self.machine.state.stack.begin(&self.executable.code, function, &[]);
        self.phase = phase;
    }

    fn begin_stage(&mut self) {
        if let Some(&stage) = self.stages_left().first() {
            self.begun += 1;
            return self.begin(stage, Phase::Playing);
        }
        if self.keeps_rounds {
            self.round = RoundSoFar::begin(&self.machine);
        }
        self.begin(self.executable.program.round, Phase::Playing);
    }

    /// `None` if the caller has no say in it.
    #[inline]
    fn pause(&mut self, pause: Pause) -> Option<Event> {
        self.pending = Some(pause.clone());
        match pause {
            Pause::Draw(draw) => match &mut self.picks {
                Some((picks, used)) if draw.kind.is_pick() => {
                    let pick = picks[*used % picks.len()];
                    *used += 1;
                    self.answer(draw.count.min(pick).saturating_sub(1));
                    None
                }
                _ => Some(Event::Draw(draw)),
            },
            Pause::Shown => Some(Event::Shown),
            Pause::Policy(choice, player) => {
                if self.keeps_rounds
                    && self.executable.game().choices[choice].is_sealed()
                    && !self.machine.state.is_sealed()
                {
                    self.remember_as_open();
                }
                Some(Event::Choice(choice, player))
            }
            Pause::Ask(question) if question.count(&self.machine) < self.fewest_options(question.choice) => None,
            Pause::Ask(question) => {
                let (executable, m) = (&self.executable, &mut self.machine);
                if m.observer.records.are_kept() {
                    executable.record_taken_card(m);
                    m.look_at_list(question.options);
                }
                if self.is_recorded(&question) {
                    let asked = view::asked(&self.executable, &mut self.machine, &question);
                    self.machine.observer.records.add(question.player, Shown::Question(Arc::new(asked)));
                }
                Some(Event::Question(question))
            }
        }
    }

    #[inline]
    fn fewest_options(&self, choice: ChoiceId) -> usize {
        if self.follows_scripts && self.executable.game().script_of(choice).is_some() { 1 } else { 2 }
    }

    /// Where nothing can be hidden, the state says all that the questions would.
    #[inline]
    fn is_recorded(&self, question: &Question) -> bool {
        let records = &self.machine.observer.records;
        records.notes_questions(question.player)
            && self.executable.program.hidden != Hidden::Nothing
            && question.count(&self.machine) >= 2
    }

    /// The running function has ended so.
    fn stop(&mut self, stopped: Fallible<Flow>) -> Option<Event> {
        self.round = None;
        match (std::mem::replace(&mut self.phase, Phase::Between), stopped) {
            (Phase::Playing, Ok(Flow::Returned(_))) => return self.pauses.boundaries.then_some(Event::Boundary),
            (Phase::Playing, Err(fault)) => {
                unwind(&mut self.machine);
                match fault.cause {
                    Cause::OutOfDice(_) | Cause::OutOfMoves(_) => {
                        self.begin(self.executable.program.out_of_dice, Phase::OutOfDice(fault))
                    }
                    _ => self.close(Err(fault)),
                }
            }
            (Phase::OutOfDice(fault), Ok(Flow::Returned(_))) | (_, Err(fault)) => self.close(Err(fault)),
            (Phase::Closing(ending), Ok(_)) => self.close(Ok(ending)),
            (_, Ok(_)) => {
                unwind(&mut self.machine);
                let ending = self.machine.state.ending().unwrap_or_default();
                match self.executable.program.end {
                    Some(end) => self.begin(end, Phase::Closing(ending)),
                    None => {
                        self.machine.state.set(Slot::ACTOR, NONE);
                        self.close(Ok(ending));
                    }
                }
            }
        }
        None
    }

    fn close(&mut self, result: Fallible<EndingId>) {
        if self.machine.observer.records.are_kept() {
            self.executable.unseal_records(&mut self.machine);
        }
        self.phase = Phase::Over(result);
    }
}
