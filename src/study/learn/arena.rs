//! Where the games are played: by formulas, by the file's own policies and by agents from outside, on all threads.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Setting;
use super::chooser::Chooser;
use super::formula::Formula;
use super::model::Model;
use super::options::{OptionId, OptionTally};
use super::survey::Survey;
use super::weights::Gradient;
use crate::agents::{Agents, Shared};
use crate::game::{Event, GuidedRunner, LoadedGame, Session, Thinking, Way, payoff};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Column, EndingId, Policy, Table, Value};
use crate::vm::runtime::{Chance, Executable, Fallible, Fault, Machine, Pause, Question};

/// Each has the same games and adds them up in the same order, however many threads there are.
const WORKERS: usize = 16;

/// Work is counted in about nanoseconds: for a plain step of the rules, a question, a game, and a question to another agent.
pub const WORK_OF_A_STEP: f64 = 1.5;
const WORK_OF_A_QUESTION: u64 = 100;
const WORK_OF_A_GAME: u64 = 500;
const WORK_OF_AN_OUTSIDER: u64 = 50_000;
/// The interpreter, which plays with an agent from outside, takes this many times as long.
const INTERPRETED: f64 = 8.0;

/// The blocks and heads that a formula has chosen in decisions.
type Followed = std::collections::HashSet<(usize, usize), FxBuildHasher>;

#[derive(Clone, Copy)]
pub enum Player<'a> {
    Fixed(Policy),
    /// As the formula plays once it is written.
    Best(&'a Formula),
    Exploring(&'a Formula),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Seat(Value),
    Camp(Value),
}

#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub side: Side,
    pub own: Player<'a>,
    pub others: Player<'a>,
    /// Whether the side's options are counted.
    pub is_watched: bool,
    /// An option that a watched side takes only if it has no other.
    pub ban: Option<OptionId>,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The mean of the side's players; `None` if it has none.
    pub payoff: Option<f64>,
    pub has_won: bool,
    pub winners: Vec<Value>,
    pub fault: Option<Box<(Fault, Diagnostic)>>,
    /// By a watched side.
    pub taken: Vec<OptionId>,
    pub work: u64,
}

/// All that the workers share.
pub struct Ground {
    pub executable: Arc<Executable>,
    pub seated: Machine,
    /// That of the strategy with the probes.
    probing: Policy,
    /// A game with more is given up.
    pub most_questions: u64,
    worst_payoff: f64,
    work_of_a_step: f64,
    /// For a question to an agent from outside.
    work_of_an_outsider: u64,
}

pub struct Worker {
    pub runner: GuidedRunner,
    outsiders: Option<Agents>,
    pub chooser: Chooser,
    pub gradient: Gradient,
    pub options: OptionTally,
    pub followed: Followed,
    /// By seat, in the last game.
    pub payoffs: Vec<f64>,
}

pub struct Arena {
    pub ground: Ground,
    pub workers: Vec<Worker>,
}

/// One game as it is played.
struct Referee<'r> {
    ground: &'r Ground,
    model: &'r Model,
    game: &'r Match<'r>,
    chooser: &'r mut Chooser,
    options: &'r mut OptionTally,
    followed: &'r mut Followed,
    taken: Vec<OptionId>,
    questions: u64,
    /// To end a game that has stalled.
    steps_taken_away: u64,
    work: u64,
}

impl Side {
    #[inline]
    fn has(self, m: &Machine, player: Value) -> bool {
        match self {
            Self::Seat(seat) => player == seat,
            Self::Camp(camp) => m.state.field(Table::Players, player, Column::CAMP) == camp,
        }
    }
}

impl<'a> Match<'a> {
    pub fn new(side: Side, own: Player<'a>, others: Player<'a>) -> Self {
        Self { side, own, others, is_watched: false, ban: None }
    }

    #[inline]
    fn player(&self, m: &Machine, seat: Value) -> Player<'a> {
        if self.side.has(m, seat) { self.own } else { self.others }
    }
}

impl Arena {
    /// `work` is what is expected in all.
    pub fn new(
        setting: &Setting<'_>,
        (loaded, seated): (LoadedGame, Machine),
        survey: &Survey,
        work: u64,
    ) -> Result<Self, Diagnostic> {
        let (executable, backend) = (loaded.executable.clone(), setting.settings.backend);
        let work_of_a_step = WORK_OF_A_STEP * survey.weight_of_a_step;
        let runner = GuidedRunner::new(&executable, &seated, backend, (work as f64 / work_of_a_step) as u64);
        let shared = loaded.has_outsiders().then(|| Shared::new(&loaded, &seated, backend)).transpose()?;
        // A program may remember earlier games, so one process meets them all in order.
        let count = if loaded.lineup.has_program() { 1 } else { WORKERS };
        let worker = |_| Worker {
            runner: runner.clone(),
            outsiders: shared.clone().map(|shared| Agents::new(&loaded.lineup, shared, &[])),
            chooser: Chooser::default(),
            gradient: Gradient::default(),
            options: OptionTally::default(),
            followed: Followed::default(),
            payoffs: Vec::new(),
        };
        let thinking = match setting.against.map(|spec| &spec.way) {
            Some(Way::Search(search)) => match search.thinking {
                Thinking::Playouts(count) => {
                    u64::from(count) * (WORK_OF_A_GAME + (work_of_a_step * survey.steps as f64) as u64)
                }
                Thinking::Time(time) => time.as_nanos() as u64,
            },
            _ => 0,
        };
        let ground = Ground {
            probing: Policy::Strategy(executable.game().strategies.len().saturating_sub(1).into()),
            most_questions: u64::MAX,
            worst_payoff: survey.worst_payoff,
            work_of_a_step,
            work_of_an_outsider: WORK_OF_AN_OUTSIDER + thinking,
            executable,
            seated,
        };
        Ok(Self { workers: (0..count).map(worker).collect(), ground })
    }

    /// Mostly that of compiling.
    pub fn work_of_making(&self) -> u64 {
        const WORK_OF_AN_INSTRUCTION: u64 = 20_000;
        WORK_OF_AN_INSTRUCTION * self.ground.executable.size
    }

    pub fn players(&self) -> Value {
        self.ground.seated.state.player_count()
    }

    /// Game after game, the side moves on by one seat.
    pub fn seat_in(&self, game: u64) -> Side {
        Side::Seat((game % self.players() as u64) as Value + 1)
    }

    /// Calls `play` for each of these games, and gives what it does in their order.
    pub fn each<T: Send>(
        &mut self,
        games: &[u64],
        play: impl Fn(&mut Worker, &Ground, u64) -> Result<T, Diagnostic> + Sync,
    ) -> Result<Vec<T>, Diagnostic> {
        let (share, ground) = (games.len().div_ceil(self.workers.len()).max(1), &self.ground);
        let shares = self.workers.par_iter_mut().zip(games.par_chunks(share)).with_max_len(1);
        let played: Vec<Vec<Result<T, Diagnostic>>> = shares
            .map(|(worker, games)| {
                let mut played = Vec::new();
                for game in games {
                    played.push(play(worker, ground, *game));
                    if played.last().is_some_and(Result::is_err) {
                        break;
                    }
                }
                played
            })
            .collect();
        played.into_iter().flatten().collect()
    }
}

impl Worker {
    /// The error is that of an agent from outside.
    pub fn play(
        &mut self,
        ground: &Ground,
        model: &Model,
        game: &Match<'_>,
        seed: u64,
        number: u64,
    ) -> Result<Outcome, Diagnostic> {
        self.chooser.trace.clear();
        self.chooser.operations = 0;
        let (chooser, options, followed) = (&mut self.chooser, &mut self.options, &mut self.followed);
        let mut referee = Referee {
            ground,
            model,
            game,
            chooser,
            options,
            followed,
            taken: Vec::new(),
            questions: 0,
            steps_taken_away: 0,
            work: 0,
        };
        let is_outside = |player| matches!(player, Player::Fixed(Policy::Outside));
        let session;
        let (ending, m) = match &mut self.outsiders {
            Some(agents) if is_outside(game.own) || is_outside(game.others) => {
                let ending;
                (ending, session) = referee.play_with(agents, Chance::new(seed, number), number)?;
                (ending, &session.machine)
            }
            _ => (
                self.runner.play(Chance::new(seed, number), |m, pause| referee.answer(m, pause)),
                self.runner.machine(),
            ),
        };

        let seats = 1..=m.state.player_count();
        self.payoffs.clear();
        self.payoffs.extend(seats.clone().map(|seat| match ending {
            Ok(ending) => payoff(m, &ground.executable, ending, seat) as f64,
            Err(_) => ground.worst_payoff,
        }));
        let (mut sum, mut members) = (0.0, 0.0);
        for seat in seats.filter(|seat| game.side.has(m, *seat)) {
            sum += self.payoffs[seat as usize - 1];
            members += 1.0;
        }
        let winners = if ending.is_ok() { m.state.winners().to_vec() } else { Vec::new() };
        let own_work = referee.work + WORK_OF_A_QUESTION * referee.questions + referee.chooser.operations;
        let copied = (m.state.values.len() + self.payoffs.len()) as u64;
        Ok(Outcome {
            payoff: (members > 0.0).then(|| sum / members),
            has_won: winners.iter().any(|winner| game.side.has(m, *winner)),
            winners,
            fault: ending.err().map(|fault| Box::new((Fault::clone(&fault), m.diagnostic(&fault)))),
            taken: referee.taken,
            work: WORK_OF_A_GAME
                + copied
                + (ground.work_of_a_step * (m.steps_used() - referee.steps_taken_away) as f64) as u64
                + own_work,
        })
    }
}

impl Referee<'_> {
    /// The side must be a seat.
    fn play_with(
        &mut self,
        agents: &mut Agents,
        chance: Chance,
        number: u64,
    ) -> Result<(Fallible<EndingId>, Session), Diagnostic> {
        let mut m = self.ground.seated.clone();
        m.seed(chance);
        for seat in 1..m.agents.len() {
            let policy =
                if let Player::Fixed(policy) = self.game.player(&m, seat as Value) { policy } else { Policy::Usual };
            m.agents[seat].policy = policy.code();
        }
        let mut session = Session::new(&self.ground.executable, m);
        agents.begin(&mut session, number);
        let ending = loop {
            let event = session.advance();
            let (seat, pause) = match &event {
                Event::End(ending) => break ending.clone(),
                Event::Choice(choice, player) => (*player, Pause::Policy(*choice, *player)),
                Event::Question(question) => (question.player, Pause::Ask(question.clone())),
                _ => continue,
            };
            if session.machine.agents[seat as usize].policy == Policy::Outside.code() {
                self.work += if matches!(pause, Pause::Ask(_)) { self.ground.work_of_an_outsider } else { 0 };
                agents.respond(&mut session, &event, &AtomicBool::new(false))?;
                continue;
            }
            let answer = self.answer(&mut session.machine, &pause);
            session.answer(answer);
        };
        let steps = session.machine.steps_used() - self.steps_taken_away;
        self.work += (INTERPRETED * self.ground.work_of_a_step * steps as f64) as u64;
        Ok((ending, session))
    }

    #[inline]
    fn answer(&mut self, m: &mut Machine, pause: &Pause) -> u64 {
        match pause {
            Pause::Policy(choice, seat) => {
                self.questions += 1;
                if self.questions > self.ground.most_questions {
                    self.steps_taken_away += std::mem::take(&mut m.fuel) as u64;
                }
                let is_probed = match (self.game.player(m, *seat), self.model.topic_of(*choice)) {
                    (Player::Fixed(policy), _) => return policy.code() as u64,
                    (_, None) => false,
                    (Player::Exploring(_), Some(_)) => true,
                    (Player::Best(formula), Some(topic)) => {
                        // Usual play asks nothing in a decision.
                        let is_decision = m.game.choices[*choice].called().is_none();
                        formula.covers(self.model, topic) || (is_decision && self.is_watched(m, *seat))
                    }
                };
                let policy = if is_probed { self.ground.probing } else { Policy::Usual };
                policy.code() as u64
            }
            Pause::Ask(question) => self.choose(m, question) as u64,
            Pause::Draw(_) | Pause::Shown => m.own_answer(pause),
        }
    }

    fn is_watched(&self, m: &Machine, seat: Value) -> bool {
        self.game.is_watched && self.game.side.has(m, seat)
    }

    fn choose(&mut self, m: &mut Machine, question: &Question) -> usize {
        let (choice, seat) = (&self.ground.executable.game().choices[question.choice], question.player);
        let (Some(features), Some(topic)) =
            (question.values.get(choice.values.len()), self.model.topic_of(question.choice))
        else {
            return if choice.called().is_some() && self.is_watched(m, seat) {
                self.watch(m, question)
            } else {
                question.proposed as usize
            };
        };
        if question.count(m) == 0 {
            return 0;
        }
        let mut stream = m.agents[seat as usize].stream;
        let chosen = match self.game.player(m, seat) {
            Player::Fixed(_) => question.proposed as usize,
            Player::Exploring(formula) => {
                self.chooser.weigh(self.model, &self.model.topics[topic], formula, m, question, *features);
                let chosen = self.chooser.explore(seat, &mut stream);
                if choice.called().is_none() {
                    self.followed.extend(self.chooser.place_of(chosen));
                }
                chosen
            }
            Player::Best(formula) => {
                self.chooser.weigh(self.model, &self.model.topics[topic], formula, m, question, *features);
                let ids = if self.is_watched(m, seat) { self.options.ids(m, question) } else { Vec::new() };
                let is_banned = |index: usize| self.game.ban.is_some() && ids.get(index) == Some(&self.game.ban);
                let chosen = self.chooser.best(formula.noise[topic], &mut stream, is_banned);
                if choice.called().is_none() {
                    self.followed.extend(self.chooser.place_of(chosen));
                    self.count(&ids, question.count(m), chosen);
                }
                chosen
            }
        };
        m.agents[seat as usize].stream = stream;
        chosen
    }

    /// The answer to a choice that is called, however it was found.
    fn watch(&mut self, m: &mut Machine, question: &Question) -> usize {
        let (ids, mut chosen) = (self.options.ids(m, question), question.proposed as usize);
        if self.game.ban.is_some() && ids[chosen] == self.game.ban {
            let step = 1 + m.agents[question.player as usize].stream.below(ids.len() as u64 - 1);
            chosen = (chosen + step as usize) % ids.len();
        }
        self.count(&ids, ids.len(), chosen);
        chosen
    }

    fn count(&mut self, ids: &[Option<OptionId>], offered: usize, chosen: usize) {
        /// For telling an option from the others.
        const WORK_OF_AN_ID: u64 = 100;
        self.work += WORK_OF_AN_ID * ids.len() as u64;
        let Some(taken) = ids.get(chosen) else { return };
        let taken = taken.filter(|taken| ids[..offered].contains(&Some(*taken)));
        self.options.count(&ids[..offered], taken);
        if let Some(taken) = taken
            && !self.taken.contains(&taken)
        {
            self.taken.push(taken);
        }
    }
}
