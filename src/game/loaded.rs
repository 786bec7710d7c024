//! Rules, compiled once, and the playing of an input with them.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use super::forecast::{Forecast, Start, forecast};
use super::moves::Moves;
use crate::game::Lineup;
use crate::game::formats::{GameStart, Reader, read_games, write_output};
use crate::game::{Backend, Event, LongRuns, Responder, Session};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source, plural};
use crate::lang::ir::{self, Column, EndingId, Game, Policy, ScenarioId, Slot, Table, Value};
use crate::lang::rulefile::RuleSet;
use crate::lang::typecheck::{self, Mode};
use crate::limits;
use crate::vm::flat::{Cause, Drawing, FunctionId, Purpose, Tracing};
use crate::vm::lower::lower;
use crate::vm::picture::Beat;
use crate::vm::runtime::{Audience, Chance, Executable, Fallible, Fault, Feature, Machine};

pub struct LoadedGame {
    pub executable: Arc<Executable>,
    long_runs: LongRuns,
    pub lineup: Lineup,
    /// One for each of the line-up's agents.
    pub policies: Vec<Policy>,
    /// About the rule files.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    pub seed: u64,
    pub strict: bool,
    pub max_steps: Option<u64>,
    pub backend: Backend,
    /// Plays just this game of a simulation: the input's first set-up, with random chance.
    pub random_game: Option<u64>,
    pub scenario: Option<ScenarioId>,
    /// A scenario's outcomes for `pick`.
    pub picks: &'a [u64],
    /// A scenario's last round.
    pub rounds: Option<u32>,
    /// What the game's probes see is kept.
    pub keeps_sightings: bool,
    /// A probe's condition comes out the other way in this context.
    pub flipped: Option<Feature>,
    /// A game that needs a forecast stops there, with an empty one and without its output.
    pub skips_forecasts: bool,
}

pub struct Played {
    /// As the last game left it, with the output, the trace and the counts of all.
    pub machine: Machine,
    pub warnings: Vec<Diagnostic>,
    pub forecasts: Vec<Forecast>,
    /// Those that any game of an input reached.
    pub endings: HashSet<EndingId>,
    /// What all games of an input took together.
    pub steps: u64,
    /// If there is one, the output is not whole.
    pub error: Option<Diagnostic>,
    /// Behind the error, if it came in play.
    pub fault: Option<Box<Fault>>,
}

/// The fault, if it came in play, and the message.
pub type FailedOpening = (Option<Box<Fault>>, Diagnostic);

impl Played {
    pub fn into_output(self) -> Result<String, Diagnostic> {
        self.error.map_or(Ok(self.machine.observer.output), Err)
    }
}

impl LoadedGame {
    pub fn new(set: &RuleSet, with_input: bool, tracing: Tracing) -> Result<Self, Diagnostics> {
        Self::checked(set, with_input, tracing.into())
    }

    pub fn checked(set: &RuleSet, with_input: bool, purpose: Purpose) -> Result<Self, Diagnostics> {
        let (game, warnings) = typecheck::check(set, Mode { with_input, ..Mode::default() }).into_result()?;
        Ok(Self { warnings, ..Self::of(game, purpose) })
    }

    pub fn with_agents(
        set: &mut RuleSet,
        with_input: bool,
        purpose: impl Into<Purpose>,
        lineup: Lineup,
    ) -> Result<Self, Diagnostics> {
        Self::lined_up(set, with_input, purpose.into(), lineup)
    }

    /// As `with_agents`, for play that takes the game's measures and counts its options.
    pub fn measuring(
        set: &mut RuleSet,
        with_input: bool,
        drawing: Drawing,
        lineup: Lineup,
    ) -> Result<Self, Diagnostics> {
        Self::lined_up(
            set,
            with_input,
            Purpose { takes_measures: true, counts_options: true, drawing, ..Purpose::default() },
            lineup,
        )
    }

    fn lined_up(set: &mut RuleSet, with_input: bool, purpose: Purpose, lineup: Lineup) -> Result<Self, Diagnostics> {
        lineup.put_to(set)?;
        let recording = lineup.recording();
        let mut loaded =
            Self::checked(set, with_input, Purpose { has_agents: !lineup.is_usual(), recording, ..purpose })?;
        loaded.line_up(lineup);
        Ok(loaded)
    }

    /// Its strategies must have been put to the rules.
    pub fn line_up(&mut self, lineup: Lineup) {
        (self.policies, self.lineup) = (lineup.policies(self.game()), lineup);
    }

    /// Whether its seed would tell a player what they are meant not to know.
    pub fn keeps_secrets(&self) -> bool {
        let game = self.game();
        game.has_secrets()
            || game.choices.iter().any(ir::Choice::is_sealed)
            || game.variables().any(|list| list.hides_order)
    }

    /// Whether some agent answers from outside the program.
    pub fn has_outsiders(&self) -> bool {
        self.policies.contains(&Policy::Outside)
    }

    /// For looking at the rules: with the game's own set-up if it has one, and otherwise as for an input.
    pub fn for_inspection(set: &RuleSet) -> Result<Self, Diagnostics> {
        let check = |with_input| typecheck::check(set, Mode { with_input, inspecting: true, ..Mode::default() });
        let alone = check(false);
        let (game, warnings) = if alone.needs_input.is_some() { check(true) } else { alone }.into_result()?;
        Ok(Self { warnings, ..Self::of(game, Purpose::default()) })
    }

    /// The game's own set-up just after `setup`; `None` if it was compiled for an input.
    pub fn opening(&self) -> Option<Result<Machine, FailedOpening>> {
        self.game().input.is_none().then(|| {
            let (mut m, _) = self.seat(None, &Settings::default()).map_err(|error| (None, error))?;
            match self.play_stages(&mut m, &self.executable.program.set_up, &[]) {
                Some(Err(fault)) => Err((Some(fault.clone()), m.diagnostic(&fault))),
                _ => Ok(m),
            }
        })
    }

    /// The first game of this seed once all state has its starting value, and before any rule has fired.
    pub fn before_any_rule(&self, seated: &Machine, seed: u64) -> Machine {
        let (mut m, stages) = (seated.clone(), &self.executable.program.set_up);
        m.seed(Chance::new(seed, 1));
        // The game itself meets any fault again.
        self.play_stages(&mut m, &stages[..stages.len() - 1], &[]);
        m
    }

    pub fn of(game: Game, purpose: Purpose) -> Self {
        let purpose = Purpose { has_agents: purpose.has_agents || !game.scripts().is_empty(), ..purpose };
        let executable = Arc::new(Executable::new(lower(Arc::new(game), purpose)));
        let (lineup, policies) = (Lineup::default(), vec![Policy::Usual]);
        Self { executable, long_runs: LongRuns::default(), lineup, policies, warnings: Vec::new() }
    }

    pub fn game(&self) -> &Game {
        self.executable.game()
    }

    /// Lets it compile early, if that will pay.
    pub fn expect_inputs(&self, count: usize) {
        self.long_runs.expect_inputs(count as u64);
    }

    /// Plays every game of an input. Without one, plays the game's own set-up.
    pub fn run(&self, input: Option<&Arc<Source>>, settings: &Settings<'_>) -> Played {
        self.run_with(input, settings, None)
    }

    pub fn run_with(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        responder: Option<&mut dyn Responder>,
    ) -> Played {
        self.long_runs.begin_input();
        let mut machine = Machine::new(&self.executable.program, settings.max_steps.unwrap_or(0).max(limits::STEPS));
        if settings.keeps_sightings {
            machine.observer.sightings.insert(Box::default()).flipped = settings.flipped;
        }
        let mut played = Played {
            machine,
            warnings: Vec::new(),
            forecasts: Vec::new(),
            endings: HashSet::new(),
            steps: 0,
            error: None,
            fault: None,
        };
        let result = match settings.random_game {
            Some(number) => self.run_random(input, settings, number, responder, &mut played),
            None => self.run_all(input, settings, responder, &mut played),
        };
        played.error = result.err();
        played.warnings.extend(played.machine.observer.trace.warnings());
        played
    }

    /// The input's first game, ready to be set up and played with random chance, and any warning about that.
    pub fn seat(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
    ) -> Result<(Machine, Option<Diagnostic>), Diagnostic> {
        let (mut first, mut games) = (None, 0);
        self.read(&mut Machine::new(&self.executable.program, limits::STEPS), input, settings, &mut |m, start| {
            games = start.number;
            first.get_or_insert_with(|| m.clone());
            Ok(())
        })?;
        let name = input.map_or("", |input| &input.name);
        let mut seated = first.ok_or_else(|| Diagnostic::error(format!("{name} holds no game")))?;
        self.seat_agents(&mut seated, settings)?;
        seated.drop_scripts();
        seated.refuel(settings.max_steps.unwrap_or(limits::RANDOM_STEPS));
        seated.give_lists_room().map_err(|fault| seated.diagnostic(&fault))?;
        let warning = format!("{name} holds {}; only the set-up of the first is played", plural(games, "game"));
        Ok((seated, (games > 1).then(|| Diagnostic::warning(warning))))
    }

    /// As they sit in the first game.
    fn seat_agents(&self, m: &mut Machine, settings: &Settings<'_>) -> Result<(), Diagnostic> {
        self.lineup.require_seats(m.state.player_count())?;
        let of_scenario = settings.scenario.map(|scenario| &self.game().scenarios[scenario].agents);
        let policies = of_scenario.filter(|policies| !policies.is_empty()).unwrap_or(&self.policies);
        for (index, agent) in m.agents.iter_mut().skip(1).enumerate() {
            agent.policy = policies[index.min(policies.len() - 1)].code();
        }
        Ok(())
    }

    fn read(
        &self,
        m: &mut Machine,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        on_game: &mut dyn FnMut(&mut Machine, GameStart) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let nothing = Source::new("", "");
        if let (Some(input), None) = (input.filter(|input| !input.text.trim().is_empty()), &self.game().input) {
            return Err(Diagnostic::error(format!("this game takes no input, so it cannot play {}", input.name))
                .help("its rule file has no `[input]`"));
        }
        let layout = self.game().input.as_ref().map(|input| input.layout).unwrap_or_default();
        read_games(m, &self.executable, &mut Reader::new(input.unwrap_or(&nothing), layout, settings.strict), on_game)
    }

    fn run_random(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        number: u64,
        responder: Option<&mut dyn Responder>,
        played: &mut Played,
    ) -> Result<(), Diagnostic> {
        let warning;
        (played.machine, warning) = self.seat(input, settings)?;
        let m = &mut played.machine;
        let result = match responder {
            Some(responder) => self.play_for(responder, m, settings, number),
            None => Ok(self.play(m, settings, number, None).map(drop)),
        };
        played.warnings.extend(warning.into_iter().chain(m.observer.warnings.drain(..).map(Diagnostic::warning)));
        played.fault = result?.err();
        played.fault.as_ref().map_or(Ok(()), |fault| Err(m.diagnostic(fault)))
    }

    fn run_all(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        mut responder: Option<&mut dyn Responder>,
        played: &mut Played,
    ) -> Result<(), Diagnostic> {
        let Played { machine, warnings, forecasts, endings, steps, fault: last_fault, .. } = played;
        let has_scripts = !self.game().scripts().is_empty();
        if has_scripts && self.has_outsiders() {
            return Err(Diagnostic::error("the input lists the moves, so no search or program can take a seat")
                .help("to play on from its set-up alone, add `--random`"));
        }
        let (reading_fuel, game_limit) = (machine.fuel, settings.max_steps.unwrap_or(limits::STEPS));
        let total_limit = game_limit.saturating_mul(limits::INPUT_STEP_FACTOR);
        let mut steps_left = total_limit;
        let plan = self.game().forecast.as_ref().filter(|_| input.is_some() && settings.rounds.is_none());
        self.read(machine, input, settings, &mut |m, start| {
            let place = start.place.filter(|_| input.is_some());
            let of_game = |text: &str| {
                if start.is_one_of_several { format!("game {}: {text}", start.number) } else { text.to_owned() }
            };
            self.seat_agents(m, settings)?;
            let reading = (reading_fuel - m.fuel) as u64;
            m.refuel(game_limit);
            let between = self.game().output.between_games.as_ref().filter(|_| start.number > 1);
            let ready = between.map_or(Ok(()), |line| m.observer.print(line)).and_then(|()| m.give_lists_room());
            let result = match (ready, responder.as_deref_mut()) {
                (Err(fault), _) => Err(fault),
                (Ok(()), others) if has_scripts => {
                    let mut moves = Moves::new(&start.moves, others);
                    let end = self.play_for(&mut moves, m, settings, start.number)?;
                    if end.is_ok() && m.state.ending().is_some() {
                        moves.require_all_used(m)?;
                    }
                    end.map(|()| None)
                }
                (Ok(()), Some(responder)) => self.play_for(responder, m, settings, start.number)?.map(|()| None),
                (Ok(()), None) => self.play(m, settings, start.number, plan),
            };
            endings.extend(m.state.ending());
            *steps += reading + m.steps_used_with_text();
            let room = limits::WARNINGS.saturating_sub(warnings.len());
            warnings.extend(
                m.observer
                    .warnings
                    .drain(..)
                    .take(room)
                    .map(|warning| Diagnostic::warning(of_game(&warning)).at(place.clone())),
            );
            let predicted = result.map_err(|fault| {
                let mut error = m.diagnostic(&fault);
                error.message = of_game(&error.message);
                // What the rules themselves refuse is the input's fault, and anything else the rules'.
                match (&last_fault.insert(fault).cause, error.place.clone()) {
                    (Cause::Declared(_) | Cause::OutOfDice(_) | Cause::OutOfMoves(_), rule) if place.is_some() => {
                        error.at(place.clone()).related(rule, "found by this")
                    }
                    (_, None) => error.at(place.clone()),
                    _ => error.related(place.clone(), "while playing this"),
                }
            })?;
            let used = reading + m.steps_used_with_text() + predicted.as_ref().map_or(0, |predicted| predicted.steps);
            forecasts.extend(predicted);
            steps_left = steps_left.checked_sub(used + 1).or((start.number == 1).then_some(0)).ok_or_else(|| {
                Diagnostic::error(format!("the games of this input together pass the limit of {total_limit} steps"))
                    .at(place)
                    .help("split the input, or raise `--max-steps`")
            })?;
            Ok(())
        })
    }

    /// One game that nobody answers for from outside, from seated players to the output.
    pub fn play(
        &self,
        m: &mut Machine,
        settings: &Settings<'_>,
        number: u64,
        plan: Option<&ir::Forecast>,
    ) -> Fallible<Option<Forecast>> {
        let stages = self.begin_game(m, settings, number);
        match (self.last_round(settings), plan) {
            (Some(last), _) => {
                let end = self.in_session(m, &stages, settings.picks, |session| {
                    play_up_to(session, last, |_, _| Ok::<_, Infallible>(()))
                });
                let Ok(end) = end;
                self.conclude_if_over(m, end).map(|()| None)
            }
            (None, Some(plan)) => self.play_with_a_forecast(m, &stages, plan, settings),
            (None, None) => self.play_to_the_output(m, &stages, settings).map(|()| None),
        }
    }

    /// As `play`. The outer error is the responder's.
    pub fn play_for(
        &self,
        responder: &mut dyn Responder,
        m: &mut Machine,
        settings: &Settings<'_>,
        number: u64,
    ) -> Result<Fallible<()>, Diagnostic> {
        let (stages, last) = (self.begin_game(m, settings, number), self.last_round(settings).unwrap_or(Value::MAX));
        let end = self.in_session(m, &stages, settings.picks, |session| {
            responder.begin(session, number)?;
            play_up_to(session, last, |session, event| responder.respond(session, event))
        })?;
        Ok(self.conclude_if_over(m, end))
    }

    /// Gives all that comes before the first round.
    fn begin_game(&self, m: &mut Machine, settings: &Settings<'_>, number: u64) -> Vec<FunctionId> {
        m.seed(Chance::new(settings.seed, number));
        settings.scenario.into_iter().for_each(|scenario| self.follow_scenario(m, scenario));
        self.stages(settings.scenario)
    }

    /// A scenario may stop before the game is over.
    fn last_round(&self, settings: &Settings<'_>) -> Option<Value> {
        let has_own_steps = settings.scenario.is_some_and(|id| self.executable.program.scenarios[id].play.is_some());
        if has_own_steps { Some(0) } else { settings.rounds.map(Value::from) }
    }

    fn in_session<T>(
        &self,
        m: &mut Machine,
        stages: &[FunctionId],
        picks: &[u64],
        work: impl FnOnce(&mut Session) -> T,
    ) -> T {
        Session::around(&self.executable, m, stages, |session| {
            session.follow_picks(picks);
            work(session)
        })
    }

    /// Gives the end, if that comes before they are all played.
    fn play_stages(&self, m: &mut Machine, stages: &[FunctionId], picks: &[u64]) -> Option<Fallible<EndingId>> {
        self.in_session(m, stages, picks, |session| session.play_stages(0))
    }

    fn play_to_the_output(&self, m: &mut Machine, stages: &[FunctionId], settings: &Settings<'_>) -> Fallible<()> {
        self.in_session(m, stages, settings.picks, |session| self.long_runs.play(session, settings.backend))?;
        self.conclude(m)
    }

    fn play_with_a_forecast(
        &self,
        m: &mut Machine,
        stages: &[FunctionId],
        plan: &ir::Forecast,
        settings: &Settings<'_>,
    ) -> Fallible<Option<Forecast>> {
        let executable = &self.executable;
        let later = executable.program.opening.iter().rev().take_while(|(event, _)| *event != plan.after).count();
        let (early, open) = stages.split_at(stages.len() - later);
        if let Some(mut set_up) = self.after_chance_in(early, m, settings) {
            if settings.skips_forecasts {
                return Ok(Some(Forecast::default()));
            }
            let play = |m: &mut Machine| self.play_out(m, early, open, settings);
            let playouts = executable.work_out(&mut set_up, plan.playouts)?;
            let predicted = forecast(m, executable, plan, playouts, Start::Seating(&play), settings)?;
            return play(m).map(|()| Some(predicted));
        } else if let Some(end) = self.play_stages(m, early, settings.picks) {
            return self.conclude_if_over(m, Some(end)).map(|()| None);
        } else if settings.skips_forecasts {
            return Ok(Some(Forecast::default()));
        }
        let (facts, playouts) = (m.observer.warnings.len(), executable.work_out(m, plan.playouts)?);
        let predicted = forecast(m, executable, plan, playouts, Start::After(open), settings)?;
        self.play_to_the_output(m, open, settings)?;
        // What a playout warns of is no fact about the input.
        m.observer.warnings.truncate(facts);
        Ok(Some(predicted))
    }

    fn conclude_if_over(&self, m: &mut Machine, end: Option<Fallible<EndingId>>) -> Fallible<()> {
        end.map_or(Ok(()), |end| end.and_then(|_| self.conclude(m)))
    }

    /// Writes the output of a game that is over.
    pub fn conclude(&self, m: &mut Machine) -> Fallible<()> {
        if self.executable.program.drawing == Drawing::Frames {
            self.executable.take_frame(m, Beat::Game);
        }
        write_output(m, &self.executable)
    }

    /// A copy that has played these stages, if they draw chance. Playouts from there would all share that one draw.
    fn after_chance_in(&self, stages: &[FunctionId], m: &Machine, settings: &Settings<'_>) -> Option<Machine> {
        let mut copy = m.copy_for(Audience::Nobody);
        self.play_stages(&mut copy, stages, settings.picks).transpose().ok()?;
        let agents_drew = copy.agents.iter().zip(&m.agents).any(|(after, before)| after.stream.0 != before.stream.0);
        (agents_drew || copy.chance != m.chance).then_some(copy)
    }

    /// One playout of a forecast, from the seating on. The input's dice last through the `early` stages.
    fn play_out(
        &self,
        m: &mut Machine,
        early: &[FunctionId],
        open: &[FunctionId],
        settings: &Settings<'_>,
    ) -> Fallible<()> {
        if let Some(end) = self.play_stages(m, early, settings.picks) {
            return self.conclude_if_over(m, Some(end));
        }
        let facts = m.observer.warnings.len();
        m.drop_scripts();
        self.play_to_the_output(m, open, settings)?;
        m.observer.warnings.truncate(facts);
        Ok(())
    }

    /// All that comes before the first round.
    fn stages(&self, scenario: Option<ScenarioId>) -> Vec<FunctionId> {
        let program = &self.executable.program;
        let Some(scenario) = scenario.map(|scenario| program.scenarios[scenario]) else { return program.stages() };
        // With steps of its own to play, only the endings of `setup` follow.
        let opening = program.opening.iter().take(if scenario.play.is_some() { 1 } else { usize::MAX });
        let own = std::iter::once(scenario.given).chain(scenario.play);
        program.set_up.iter().copied().chain(own).chain(opening.map(|(_, stage)| *stage)).collect()
    }

    fn follow_scenario(&self, m: &mut Machine, scenario: ScenarioId) {
        let scenario = &self.game().scenarios[scenario];
        scenario.scripts.iter().for_each(|(die, script)| *m.script(*die) = *script);
        for (seat, (role, camp)) in (1..).zip(&scenario.seats) {
            m.state.set_field(Table::Players, seat, Column::ROLE, *role);
            m.state.set_field(Table::Players, seat, Column::CAMP, *camp);
        }
    }
}

/// `None` if the game goes on after round `last`.
fn play_up_to<E>(
    session: &mut Session,
    last: Value,
    mut respond: impl FnMut(&mut Session, &Event) -> Result<(), E>,
) -> Result<Option<Fallible<EndingId>>, E> {
    session.pauses.boundaries = true;
    while !session.is_between_rounds() || session.machine.state.get(Slot::ROUND) < last {
        match session.advance() {
            Event::End(end) => return Ok(Some(end)),
            event => respond(session, &event)?,
        }
    }
    Ok(None)
}
