//! Rules, compiled once, and the playing of an input with them.

use std::collections::HashSet;
use std::sync::Arc;

use super::forecast::{Forecast, Start, forecast};
use crate::agents::seated::Outsiders;
use crate::game::Lineup;
use crate::game::formats::{GameStart, Reader, read_games, write_output};
use crate::game::{Answerer, Backend, LongRuns, Outside, Playouts, Single};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source, plural};
use crate::lang::ir::{self, Column, EndingId, Game, Policy, ScenarioId, Table, Value};
use crate::lang::rulefile::RuleSet;
use crate::lang::secrecy::obstacle_to_search;
use crate::lang::typecheck::{self, Mode};
use crate::limits;
use crate::solve::Oracle;
use crate::vm::flat::{Cause, Drawing, FunctionId, Purpose, Tracing};
use crate::vm::lower::lower;
use crate::vm::picture::Beat;
use crate::vm::runtime::{Audience, Chance, Executable, Fallible, Fault, Flow, Machine};

pub struct Engine {
    pub executable: Arc<Executable>,
    long_runs: LongRuns,
    pub lineup: Lineup,
    /// One for each of the line-up's agents.
    pub policies: Vec<Policy>,
    /// Present if some agent plays best.
    pub oracle: Option<Arc<Oracle>>,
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
}

pub struct Played {
    /// As the last game left it, with the output, the trace and the counts of all.
    pub machine: Machine,
    pub warnings: Vec<Diagnostic>,
    pub forecasts: Vec<Forecast>,
    /// Those that any game of an input reached.
    pub endings: HashSet<EndingId>,
    /// If there is one, the output is not whole.
    pub error: Option<Diagnostic>,
    /// Behind the error, if it came in play.
    pub fault: Option<Box<Fault>>,
}

impl Played {
    pub fn into_output(self) -> Result<String, Diagnostic> {
        self.error.map_or(Ok(self.machine.observer.output), Err)
    }
}

impl Engine {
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

    /// As `with_agents`, for play that takes the game's measures.
    pub fn measuring(
        set: &mut RuleSet,
        with_input: bool,
        drawing: Drawing,
        lineup: Lineup,
    ) -> Result<Self, Diagnostics> {
        Self::lined_up(set, with_input, Purpose { takes_measures: true, drawing, ..Purpose::default() }, lineup)
    }

    fn lined_up(set: &mut RuleSet, with_input: bool, purpose: Purpose, lineup: Lineup) -> Result<Self, Diagnostics> {
        lineup.put_to(set)?;
        let mut engine = Self::checked(set, with_input, Purpose { has_agents: !lineup.is_usual(), ..purpose })?;
        engine.line_up(lineup)?;
        Ok(engine)
    }

    /// Its strategies must have been put to the rules.
    pub fn line_up(&mut self, lineup: Lineup) -> Result<(), Diagnostic> {
        if let Some(refusal) = lineup.has_search().then(|| self.refusal_to_search()).flatten() {
            return Err(refusal);
        }
        if lineup.has_best() {
            crate::study::problem::refuse_hidden_play(self.game())?;
            self.oracle = Some(Arc::new(Oracle::new(&self.executable, rayon::current_num_threads())));
        }
        (self.policies, self.lineup) = (lineup.policies(self.game()), lineup);
        Ok(())
    }

    pub fn refusal_to_search(&self) -> Option<Diagnostic> {
        let mut refusal = obstacle_to_search(self.game())?.locate(&self.game().sources);
        refusal.message = format!("`search` cannot play this game without cheating: {}", refusal.message);
        Some(refusal)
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
    pub fn opening(&self) -> Option<Result<Machine, Diagnostic>> {
        self.game().input.is_none().then(|| {
            let (mut m, _) = self.seat(None, &Settings::default())?;
            let stages = &self.executable.program.set_up;
            let set_up = Single::new(&self.executable, &mut m, Outside::default()).play_stages(stages, stages.len());
            set_up.map_err(|fault| m.diagnostic(&fault)).map(|_| m)
        })
    }

    /// The first game of this seed once all state has its starting value, and before any rule has fired.
    pub fn before_any_rule(&self, seated: &Machine, seed: u64) -> Machine {
        let (mut m, stages) = (seated.clone(), &self.executable.program.set_up);
        m.seed(Chance::new(seed, 1));
        // The game itself meets any fault again.
        let _ = Single::new(&self.executable, &mut m, Outside::default()).play_stages(stages, stages.len() - 1);
        m
    }

    pub fn of(game: Game, purpose: Purpose) -> Self {
        let executable = Arc::new(Executable::new(lower(Arc::new(game), purpose)));
        let (lineup, policies) = (Lineup::default(), vec![Policy::Usual]);
        Self { executable, long_runs: LongRuns::default(), lineup, policies, oracle: None, warnings: Vec::new() }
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
        let mut outsiders = self.has_outsiders().then(|| Outsiders::new(&self.lineup, self.oracle.clone()));
        let mut played = self.run_with(input, settings, outsiders.as_mut().map(|outsiders| outsiders as _));
        played.warnings.extend(outsiders.as_ref().and_then(|outsiders| outsiders.mishaps.warning()));
        Played { error: outsiders.and_then(|outsiders| outsiders.failure).or(played.error), ..played }
    }

    pub fn run_with(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        answerer: Option<&mut dyn Answerer>,
    ) -> Played {
        self.long_runs.begin_input();
        let machine = Machine::new(&self.executable.program, settings.max_steps.unwrap_or(0).max(limits::STEPS));
        let mut played = Played {
            machine,
            warnings: Vec::new(),
            forecasts: Vec::new(),
            endings: HashSet::new(),
            error: None,
            fault: None,
        };
        let result = match settings.random_game {
            Some(number) => self.run_random(input, settings, number, answerer, &mut played),
            None => self.run_all(input, settings, answerer, &mut played),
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
        answerer: Option<&mut dyn Answerer>,
        played: &mut Played,
    ) -> Result<(), Diagnostic> {
        let warning;
        (played.machine, warning) = self.seat(input, settings)?;
        let m = &mut played.machine;
        played.fault = self.play(m, settings, number, answerer, None).err();
        played.warnings.extend(warning.into_iter().chain(m.observer.warnings.drain(..).map(Diagnostic::warning)));
        played.fault.as_ref().map_or(Ok(()), |fault| Err(m.diagnostic(fault)))
    }

    fn run_all(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        mut answerer: Option<&mut dyn Answerer>,
        played: &mut Played,
    ) -> Result<(), Diagnostic> {
        let Played { machine, warnings, forecasts, endings, fault: last_fault, .. } = played;
        let (reading_fuel, game_limit) = (machine.fuel, settings.max_steps.unwrap_or(limits::STEPS));
        let total_limit = game_limit.saturating_mul(limits::INPUT_STEP_FACTOR);
        let mut steps_left = total_limit;
        let may_forecast = input.is_some() && settings.rounds.is_none() && answerer.is_none();
        self.read(machine, input, settings, &mut |m, start| {
            let place = start.place.filter(|_| input.is_some());
            let of_game = |text: &str| {
                if start.is_one_of_several { format!("game {}: {text}", start.number) } else { text.to_owned() }
            };
            self.seat_agents(m, settings)?;
            let reading = (reading_fuel - m.fuel) as u64;
            m.refuel(game_limit);
            let between = self.game().output.between_games.as_ref().filter(|_| start.number > 1);
            let result = between
                .map_or(Ok(()), |line| m.observer.print(line))
                .and_then(|()| m.give_lists_room())
                .and_then(|()| {
                    let plan = self.game().forecast.as_ref().filter(|_| may_forecast);
                    self.play(m, settings, start.number, answerer.as_deref_mut().map(|answerer| answerer as _), plan)
                });
            endings.extend(m.state.ending());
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
                    (Cause::Declared(_) | Cause::OutOfDice(_), rule) if place.is_some() => {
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

    /// One game, from seated players to the output. A scenario may stop before the game is over.
    pub fn play(
        &self,
        m: &mut Machine,
        settings: &Settings<'_>,
        number: u64,
        mut answerer: Option<&mut dyn Answerer>,
        plan: Option<&ir::Forecast>,
    ) -> Fallible<Option<Forecast>> {
        let executable = &self.executable;
        m.seed(Chance::new(settings.seed, number));
        answerer
            .iter_mut()
            .for_each(|answerer| answerer.begin(&Arc::new(Playouts::new(executable, m, settings.backend)), number));
        settings.scenario.into_iter().for_each(|scenario| self.follow_scenario(m, scenario));
        let stages = self.stages(settings.scenario);
        let has_rounds = settings.scenario.is_none_or(|scenario| executable.program.scenarios[scenario].play.is_none());
        let later = plan.filter(|_| has_rounds).map_or(0, |plan| {
            executable.program.opening.iter().rev().take_while(|(event, _)| *event != plan.after).count()
        });
        let (early, open) = stages.split_at(stages.len() - later);
        if let Some(plan) = plan
            && has_rounds
            && let Some(mut set_up) = self.after_chance_in(early, m, settings)
        {
            let play = |m: &mut Machine| self.play_out(m, early, open, settings);
            let playouts = executable.work_out(&mut set_up, plan.playouts)?;
            let predicted = forecast(m, executable, plan, playouts, Start::Seating(&play), settings)?;
            return play(m).map(|()| Some(predicted));
        }
        let mut game = Single::new(executable, m, Outside::new(settings.picks, answerer));
        let mut flow = game.play_stages(&stages, stages.len() - later);
        let (mut predicted, facts) = (None, game.machine.observer.warnings.len());
        if matches!(flow, Ok(Flow::Returned(_))) && has_rounds {
            if let Some(plan) = plan {
                let playouts = executable.work_out(m, plan.playouts)?;
                predicted = Some(forecast(m, executable, plan, playouts, Start::After(open), settings)?);
                game = Single::new(executable, m, Outside::new(settings.picks, None));
                flow = game.play_stages(open, open.len());
            }
            if matches!(flow, Ok(Flow::Returned(_))) {
                flow = game.play_rounds(settings.rounds.map(Value::from), settings.backend, &self.long_runs);
            }
        }
        if !matches!(flow, Ok(Flow::Returned(_))) {
            game.finish(flow)?;
            self.conclude(m)?;
        }
        // What a playout warns of is no fact about the input.
        if predicted.is_some() {
            m.observer.warnings.truncate(facts);
        }
        Ok(predicted)
    }

    fn conclude(&self, m: &mut Machine) -> Fallible<()> {
        if self.executable.program.drawing == Drawing::Frames {
            self.executable.take_frame(m, Beat::Game);
        }
        write_output(m, &self.executable)
    }

    /// A copy that has played these stages, if they draw chance. Playouts from there would all share that one draw.
    fn after_chance_in(&self, stages: &[FunctionId], m: &Machine, settings: &Settings<'_>) -> Option<Machine> {
        let mut copy = m.copy_for(Audience::Nobody);
        let outside = Outside::new(settings.picks, None);
        Single::new(&self.executable, &mut copy, outside).play_stages(stages, stages.len()).ok()?;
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
        let mut game = Single::new(&self.executable, m, Outside::new(settings.picks, None));
        let mut flow = game.play_stages(early, early.len());
        let facts = game.machine.observer.warnings.len();
        if matches!(flow, Ok(Flow::Returned(_))) {
            game.machine.drop_scripts();
            flow = game.play_stages(open, open.len());
        }
        if matches!(flow, Ok(Flow::Returned(_))) {
            flow = game.play_rounds(None, settings.backend, &self.long_runs);
        }
        game.finish(flow)?;
        self.conclude(m)?;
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
