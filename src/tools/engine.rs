//! Rules, compiled once, and the playing of an input with them.

use std::sync::Arc;

use super::forecast::{Forecast, forecast};
use crate::diagnostics::{Diagnostic, Diagnostics, Source, plural};
use crate::effects::{EffectTable, Options};
use crate::formats::{GameStart, Reader, read_games, write_output};
use crate::ir::{EventId, Game, Value};
use crate::limits;
use crate::play::{conclude, play_once_phases, play_rounds, set_up};
use crate::rulefile::RuleSet;
use crate::runtime::{Fault, Halt, Machine};
use crate::typecheck::{self, Mode};

pub struct Engine {
    pub table: EffectTable,
    /// About the rule files.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    pub seed: u64,
    pub strict: bool,
    pub max_steps: Option<u64>,
    /// Plays just this game of a simulation: the input's first set-up, with random chance.
    pub random_game: Option<u64>,
    /// A scenario's outcomes for `pick`.
    pub picks: &'a [u64],
    /// A scenario's last round.
    pub rounds: Option<u32>,
}

pub struct Played {
    /// As the last game left it, with the output, the trace and the counts of all.
    pub machine: Box<Machine>,
    pub warnings: Vec<Diagnostic>,
    pub forecasts: Vec<Forecast>,
    /// If there is one, the output is not whole.
    pub error: Option<Diagnostic>,
}

impl Played {
    pub fn into_output(self) -> Result<String, Diagnostic> {
        self.error.map_or(Ok(self.machine.output), Err)
    }
}

impl Engine {
    pub fn new(set: &RuleSet, with_input: bool, options: Options) -> Result<Self, Diagnostics> {
        let (game, warnings) = typecheck::check(set, Mode { with_input, ..Mode::default() }).into_result()?;
        Ok(Self { warnings, ..Self::of(game, options) })
    }

    /// For looking at the rules: with the game's own set-up if it has one, and otherwise as for an input.
    pub fn for_inspection(set: &RuleSet) -> Result<Self, Diagnostics> {
        let check = |with_input| typecheck::check(set, Mode { with_input, inspecting: true, ..Mode::default() });
        let alone = check(false);
        let (game, warnings) = if alone.needs_input.is_some() { check(true) } else { alone }.into_result()?;
        Ok(Self { warnings, ..Self::of(game, Options::default()) })
    }

    /// The game's own set-up just after `setup`; `None` if it was compiled for an input.
    pub fn opening(&self) -> Option<Result<Box<Machine>, Diagnostic>> {
        self.game().input.is_none().then(|| {
            let (mut m, _) = self.seat(None, &Settings::default())?;
            if set_up(&mut m, &self.table).is_err() && m.fault.is_some() { Err(m.diagnostic()) } else { Ok(m) }
        })
    }

    pub fn of(game: Game, options: Options) -> Self {
        Self { table: EffectTable::compile(Arc::new(game), options), warnings: Vec::new() }
    }

    pub fn game(&self) -> &Game {
        &self.table.game
    }

    /// Plays every game of an input. Without one, plays the game's own set-up.
    pub fn run(&self, input: Option<&Arc<Source>>, settings: &Settings<'_>) -> Played {
        let machine = Machine::new(&self.table.game, settings.max_steps.unwrap_or(0).max(limits::STEPS));
        let mut played = Played { machine, warnings: Vec::new(), forecasts: Vec::new(), error: None };
        let result = match settings.random_game {
            Some(number) => self.run_random(input, settings, number, &mut played),
            None => self.run_all(input, settings, &mut played),
        };
        played.error = result.err();
        played
    }

    /// The input's first game, ready to be set up and played with random chance, and any warning about that.
    pub fn seat(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
    ) -> Result<(Box<Machine>, Option<Diagnostic>), Diagnostic> {
        let (mut first, mut games) = (None, 0);
        self.read(&mut Machine::new(&self.table.game, limits::STEPS), input, settings, &mut |m, start| {
            games = start.number;
            first.get_or_insert_with(|| Box::new(m.clone()));
            Ok(())
        })?;
        let name = input.map_or("", |input| &input.name);
        let mut seated = first.ok_or_else(|| Diagnostic::error(format!("{name} holds no game")))?;
        seated.drop_scripts();
        seated.step_limit = settings.max_steps.unwrap_or(limits::RANDOM_STEPS);
        seated.steps_left = seated.step_limit;
        let warning = format!("{name} holds {}; only the set-up of the first is played", plural(games, "game"));
        Ok((seated, (games > 1).then(|| Diagnostic::warning(warning))))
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
        read_games(m, &self.table, &mut Reader::new(input.unwrap_or(&nothing), layout, settings.strict), on_game)
    }

    fn run_random(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        number: u64,
        played: &mut Played,
    ) -> Result<(), Diagnostic> {
        let warning;
        (played.machine, warning) = self.seat(input, settings)?;
        let m = &mut *played.machine;
        m.chance.reseed(settings.seed, number);
        let result = self.play(m, settings, None).map_err(|Halt| m.diagnostic());
        played.warnings.extend(warning.into_iter().chain(m.warnings.drain(..).map(Diagnostic::warning)));
        result.map(drop)
    }

    fn run_all(
        &self,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        played: &mut Played,
    ) -> Result<(), Diagnostic> {
        let Played { machine, warnings, forecasts, .. } = played;
        let (reading_limit, game_limit) = (machine.step_limit, settings.max_steps.unwrap_or(limits::STEPS));
        let total_limit = game_limit.saturating_mul(limits::INPUT_STEP_FACTOR);
        let mut steps_left = total_limit;
        let may_forecast = input.is_some() && settings.rounds.is_none();
        self.read(machine, input, settings, &mut |m, start| {
            let place = start.place.filter(|_| input.is_some());
            let of_game = |text: &str| {
                if start.is_one_of_several { format!("game {}: {text}", start.number) } else { text.to_owned() }
            };
            m.chance.reseed(settings.seed, start.number);
            let reading = reading_limit - m.steps_left;
            (m.step_limit, m.steps_left) = (game_limit, game_limit);
            let between = self.game().output.between_games.as_ref().filter(|_| start.number > 1);
            let result = between
                .map_or(Ok(()), |line| m.print(line))
                .and_then(|()| self.play(m, settings, self.game().forecast.as_ref().filter(|_| may_forecast)));
            let room = limits::WARNINGS.saturating_sub(warnings.len());
            warnings.extend(
                m.warnings.drain(..).take(room).map(|warning| Diagnostic::warning(of_game(&warning)).at(place.clone())),
            );
            let Ok(predicted) = result else {
                let mut error = m.diagnostic();
                error.message = of_game(&error.message);
                // What the rules themselves refuse is the input's fault, and anything else the rules'.
                return Err(match (&m.fault, error.place.clone()) {
                    (Some(Fault::Declared(_) | Fault::OutOfDice(_)), rule) if place.is_some() => {
                        error.at(place).related(rule, "found by this")
                    }
                    (_, None) => error.at(place),
                    _ => error.related(place, "while playing this"),
                });
            };
            let used =
                reading + m.step_limit - m.steps_left + predicted.as_ref().map_or(0, |predicted| predicted.steps);
            forecasts.extend(predicted);
            steps_left = steps_left.checked_sub(used + 1).or((start.number == 1).then_some(0)).ok_or_else(|| {
                Diagnostic::error(format!("the games of this input together pass the limit of {total_limit} steps"))
                    .at(place)
                    .help("split the input, or raise `--max-steps`")
            })?;
            Ok(())
        })
    }

    /// One game, from set-up to output. A scenario may stop before the game is over.
    fn play(
        &self,
        m: &mut Machine,
        settings: &Settings<'_>,
        plan: Option<&crate::ir::Forecast>,
    ) -> Result<Option<Forecast>, Halt> {
        let (table, scenario) = (&self.table, self.game().scenario.as_ref());
        m.chance.script_picks(settings.picks);
        for (die, script) in scenario.iter().flat_map(|scenario| &scenario.scripts) {
            m.dice[*die].script = Some(*script);
        }
        let is_set_up = set_up(m, table);
        let open = if scenario.is_some_and(|scenario| scenario.play.is_some()) {
            is_set_up
                .and_then(|()| table.run_play(m))
                .and_then(|()| table.events[EventId::SETUP].test_endings_of_step(m, table))
        } else {
            let opened = is_set_up.and_then(|()| play_once_phases(m, table, None, plan.map(|plan| plan.after)));
            if let (Ok(()), Some(plan)) = (opened, plan) {
                return forecast(m, table, plan, settings).map(Some);
            }
            opened.and_then(|()| play_rounds(m, table, settings.rounds.map_or(Value::MAX, Value::from)))
        };

        if open.is_err() {
            conclude(m, table)?;
            write_output(m, table)?;
        }
        Ok(None)
    }
}
