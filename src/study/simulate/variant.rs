//! One game that is ready to be simulated.

use std::sync::{Arc, Mutex, PoisonError};

use super::{Figure, Row, Section, Tally};
use crate::agents::{Agents, Mishaps, Shared};
use crate::game::Lineup;
use crate::game::loaded::{LoadedGame, Settings};
use crate::game::{Backend, Series, Session};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{ChoiceId, Column, EnumId, Game, Member, Policy, Table, Value};
use crate::limits;
use crate::vm::flat::Cause;
use crate::vm::runtime::{Audience, Chance, Executable, Machine};

/// How many games are tried before a run, for their output or for one that gets through set-up.
const TRIALS: u64 = 8;
/// The output of further games is not tried once this part of the step limit is used.
const TRIED_PART: u64 = 100;

pub struct Variant {
    pub(super) executable: Arc<Executable>,
    pub lineup: Lineup,
    pub(super) policies: Vec<Policy>,
    /// Present if some agent answers from outside the program.
    pub(super) shared: Option<Arc<Shared>>,
    pub(super) seated: Machine,
    /// Those that no thread is using. Programs keep running in them.
    pub(super) outsiders: Mutex<Vec<Agents>>,
    may_be_given_up: bool,
    /// So many games reached the step limit that no more are played.
    pub is_given_up: bool,
    pub(super) series: Series,
    backend: Backend,
    /// By square. Empty if tiles differ from game to game, or change in play.
    tiles: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Square<'a> {
    pub number: Value,
    /// Its name and its title, if it has more than a number.
    pub names: Option<(String, String)>,
    pub tile: Option<&'a Member>,
    pub landings: u64,
}

impl Square<'_> {
    pub fn name(&self) -> Option<&str> {
        self.names.as_ref().map(|(name, _)| name.as_str())
    }

    /// Its title, and else its number.
    pub fn title(&self) -> String {
        self.names.as_ref().map_or_else(|| self.number.to_string(), |(_, title)| title.clone())
    }

    pub fn row(&self, share: Option<Figure>) -> Row {
        let key = self.name().map_or_else(|| self.number.to_string(), str::to_owned);
        let mut row = Row::new(Section::Squares, key, share).labelled(self.title());
        if let Some(tile) = self.tile {
            row.label += &format!(" ({})", tile.shown());
        }
        row
    }
}

impl Variant {
    /// Refuses a game whose set-up fails before any chance is drawn, because every game would fail alike.
    pub fn new(loaded: &LoadedGame, seated: &Machine, settings: &Settings<'_>) -> Result<Self, Diagnostic> {
        let (executable, seated) = (loaded.executable.clone(), seated.copy_for(Audience::Nobody));
        let mut series = Series::from_seats(&executable, &seated);
        series.expect(&loaded.policies);
        Ok(Self {
            tiles: fixed_tiles(&executable, &seated)?,
            series,
            lineup: loaded.lineup.clone(),
            policies: loaded.policies.clone(),
            shared: loaded.has_outsiders().then(|| Shared::new(loaded, &seated, settings.backend)).transpose()?,
            seated,
            outsiders: Mutex::default(),
            may_be_given_up: settings.max_steps.is_none(),
            is_given_up: false,
            backend: settings.backend,
            executable,
        })
    }

    pub fn game(&self) -> &Game {
        self.executable.game()
    }

    pub fn players(&self) -> Value {
        self.series.start().state.player_count()
    }

    /// A simulation writes no text, so the first games are played once more with theirs, to see that they could be replayed.
    pub fn try_output(
        loaded: &LoadedGame,
        seated: &Machine,
        settings: &Settings<'_>,
        games: u64,
    ) -> Option<Diagnostic> {
        let play = |audience: Audience, game: u64| {
            let mut m = seated.copy_for(audience);
            // No search or program is started for this.
            m.agents
                .iter_mut()
                .filter(|agent| agent.policy == Policy::Outside.code())
                .for_each(|agent| agent.policy = Policy::Random.code());
            (loaded.play(&mut m, settings, game, None).err(), m)
        };
        let mut steps = 0;
        for game in 1..=games.min(TRIALS) {
            let (fault, m) = play(Audience::Output, game);
            // A game that is out of steps itself fails without its text too.
            if let Some(fault) = fault.filter(|fault| fault.cause != Cause::Steps || m.fuel > 0)
                && play(Audience::Nobody, game).0.is_none()
            {
                let warning =
                    m.diagnostic(&fault).into_warning(&format!("the output of game {game} cannot be written"));
                return Some(warning.help("the report counts such games, but `run` cannot play them"));
            }
            // Long games are not all played twice.
            steps += m.steps_used_with_text();
            if steps > seated.step_limit / TRIED_PART {
                break;
            }
        }
        None
    }

    /// Readies the code for `games` more, by what those in the tally took.
    pub(super) fn prepare(&mut self, tally: &Tally, games: u64) {
        // The rest could take hours. A lower limit would make long games count as endless, so fewer are played.
        let most = if tally.stuck == tally.games { limits::STUCK_FIRST_GAMES } else { limits::STUCK_GAMES };
        if self.may_be_given_up && tally.stuck >= most {
            self.is_given_up = true;
            return;
        }
        // The first games show how long the rest will take.
        let steps_each =
            tally.steps.checked_div(tally.games).map_or(0, |steps| self.series.cost_of_a_copy() + 1 + steps);
        self.series.prepare(self.backend, steps_each.saturating_mul(games));
    }

    /// Each choice that some agent makes evenly at random for want of a usual play, with that agent.
    pub fn unguided_choices(&self) -> Vec<(&str, ChoiceId)> {
        let (game, mut found) = (self.game(), Vec::new());
        for (spec, policy) in self.lineup.specs.iter().zip(&self.policies) {
            for (id, choice) in (0_usize..).map(ChoiceId::from).zip(&game.choices) {
                let goes_by_usual = match policy {
                    Policy::Usual => true,
                    Policy::Strategy(strategy) => !game.strategies[*strategy].ways.contains_key(&id),
                    Policy::Random | Policy::Outside => false,
                };
                if goes_by_usual && choice.called().is_some_and(|called| called.usual.is_none()) {
                    found.push((spec.text.as_str(), id));
                }
            }
        }
        found
    }

    /// Of the searches in all its games.
    pub fn mishaps(&self) -> Mishaps {
        let mut all = Mishaps::default();
        for outsiders in self.outsiders.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            all.add(outsiders.mishaps.clone());
        }
        all
    }

    /// `landings` are by the square's number.
    pub fn squares(&self, landings: &[u64]) -> Vec<Square<'_>> {
        let (m, tiles) = (self.series.start(), &self.game().types.enums[EnumId::TILE]);
        let square = |number: Value| Square {
            number,
            names: m.square_name(number).zip(m.square_title(number)),
            tile: self.tiles.get(number as usize).and_then(|tile| tiles.member(*tile)),
            landings: landings[number as usize],
        };
        m.squares().map(square).collect()
    }
}

fn fixed_tiles(executable: &Arc<Executable>, seated: &Machine) -> Result<Vec<Value>, Diagnostic> {
    let game = executable.game();
    for trial in 1..=TRIALS {
        let mut m = seated.clone();
        m.seed(Chance::new(0, trial));
        let stages = &executable.program.set_up;
        let set_up = Session::around(executable, &mut m, stages, |session| session.play_stages(0));
        let is_certain = m.chance == Chance::new(0, trial) && m.observer.asked().iter().all(|times| *times == 0);
        let are_fixed = if is_certain {
            !game.changes_in_play(Table::Squares, Column::TILE)
        } else {
            game.has_tiles_without_chance()
        };
        match set_up {
            Some(Err(fault)) if is_certain && fault.cause != Cause::Steps => {
                return Err(m.diagnostic(&fault).note("the set-up fails in every game, so none was played"));
            }
            None if are_fixed => {
                let tile = |square| m.state.field(Table::Squares, square, Column::TILE);
                return Ok((0..=m.state.last_square()).map(tile).collect());
            }
            _ if is_certain || !are_fixed => break,
            _ => {}
        }
    }
    Ok(Vec::new())
}
