//! The agents that answer from outside the program: best play, searches, and users' own programs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::json;

use super::bot::{Bot, Failure};
use crate::JSON_FORMAT;
use crate::agents::{Mishaps, Search};
use crate::game::{Answerer, Moment, Playouts, Unanswered};
use crate::game::{Lineup, View, Way};
use crate::lang::diagnostics::{Diagnostic, one_of, printable, shorten};
use crate::lang::ir::{ChoiceId, Policy, Value};
use crate::solve::{Budget, Oracle};
use crate::vm::runtime::{Fault, Machine, Stream};

/// After this many searches in a row without an ending, the game is taken for endless, and most questions are not searched.
const FRUITLESS_SEARCHES: u64 = 32;

/// One for each thread.
pub struct Outsiders {
    lineup: Lineup,
    playouts: Option<Arc<Playouts>>,
    oracle: Option<Arc<Oracle>>,
    game: u64,
    /// For the question that is about to be put.
    stream: Stream,
    /// By the seat that each had in the first game, so that none hears another's secrets. They last from game to game.
    bots: HashMap<usize, Bot>,
    /// Why a game was stopped.
    pub failure: Option<Diagnostic>,
    /// Of all its searches.
    pub mishaps: Mishaps,
    /// The questions for `search` since one of its playouts last came to an ending, by seat.
    fruitless: HashMap<Value, u64>,
}

impl Outsiders {
    pub fn new(lineup: &Lineup, oracle: Option<Arc<Oracle>>) -> Self {
        Self {
            lineup: lineup.clone(),
            oracle,
            playouts: None,
            game: 1,
            stream: Stream(0),
            bots: HashMap::new(),
            failure: None,
            mishaps: Mishaps::default(),
            fruitless: HashMap::new(),
        }
    }

    /// As an answerer for which `best` gives up once `stop` is set.
    pub fn until<'a>(&'a mut self, stop: &'a AtomicBool) -> impl Answerer {
        Until { outsiders: self, stop }
    }

    /// `first_seat` is where the agent sat in the first game, from 0. A search's answer depends on no earlier one.
    pub fn answer_as(&mut self, first_seat: usize, moment: &Moment<'_>) -> Result<u64, Diagnostic> {
        self.fruitless.clear();
        self.answer_within(first_seat, moment, &Budget::default())
    }

    fn answer_within(
        &mut self,
        first_seat: usize,
        moment: &Moment<'_>,
        budget: &Budget<'_>,
    ) -> Result<u64, Diagnostic> {
        match &self.lineup.specs[first_seat.min(self.lineup.specs.len() - 1)].way {
            _ if moment.count() < 2 => Ok(0),
            Way::Search(count) => Ok(self.search(*count, moment)),
            Way::Best => self.ask_oracle(moment, budget),
            Way::Program(command) => self.ask_program(&command.clone(), first_seat, moment),
            _ => Ok(moment.question.proposed),
        }
    }

    /// An endless game may ask millions of questions, so where no playout ends, searches get briefer and then rarer.
    fn search(&mut self, count: u32, moment: &Moment<'_>) -> u64 {
        let Some(playouts) = &self.playouts else { return moment.question.proposed };
        let fruitless = self.fruitless.entry(moment.question.player).or_default();
        *fruitless += 1;
        let is_patient = fruitless.is_power_of_two() && fruitless.ilog2().is_multiple_of(3);
        if *fruitless > FRUITLESS_SEARCHES && !is_patient {
            return self.stream.below(moment.count() as u64);
        }
        let ranking = Search::new(playouts).with_patience(is_patient).rank(moment, count, self.stream);
        if !ranking.mishaps.are_all_cut_off() {
            *fruitless = 0;
        }
        self.mishaps.add(ranking.mishaps.in_game(self.game));
        ranking.options.first().map_or(0, |best| best.index as u64)
    }

    fn ask_oracle(&mut self, moment: &Moment<'_>, budget: &Budget<'_>) -> Result<u64, Diagnostic> {
        let (Some(oracle), Some(playouts)) = (&self.oracle, &self.playouts) else {
            return Ok(moment.question.proposed);
        };
        let ranked = oracle
            .rank(playouts.seated(), moment, budget)
            .map_err(|refusal| crate::study::problem::worded(&refusal, budget))?;
        let best: Vec<u64> = (0..).zip(ranked).filter(|(_, (_, is_best))| *is_best).map(|(index, _)| index).collect();
        Ok(best[self.stream.below(best.len() as u64) as usize])
    }

    fn ask_program(&mut self, command: &str, first_seat: usize, moment: &Moment<'_>) -> Result<u64, Diagnostic> {
        let (question, game) = (moment.question, self.game);
        let (name, mut view) = (
            &moment.executable.game().choices[question.choice].name,
            View::new(moment.executable, moment.machine, question.player),
        );
        let unworded = |fault: Box<Fault>| moment.machine.diagnostic(&fault).note(format!("in game {game}"));
        let labels = view.labels(question).map_err(unworded)?;
        let options = view.options(question, &labels);
        let mut sees = view.state();
        sees.insert("position".into(), view.position(false).map_err(unworded)?.into());
        let message = json!({
            "format": JSON_FORMAT,
            "game": game,
            "seat": question.player,
            "choice": name,
            "question": view.question(question).map_err(unworded)?,
            "values": view.values(question),
            "options": options,
            "labels": labels,
            "seed": self.stream.below(1 << 32),
            "sees": sees,
        });
        let bot = match self.bots.entry(first_seat) {
            Entry::Occupied(running) => Ok(running.into_mut()),
            Entry::Vacant(room) => Bot::start(command).map(|bot| room.insert(bot)).map_err(Failure::NotStarted),
        };
        bot.and_then(|bot| bot.ask(&message, &options, &labels, self.lineup.timeout)).map(|index| index as u64).map_err(
            |failure| {
                let (command, options) =
                    (printable(&shorten(command)), Vec::from_iter(options.iter().map(ToString::to_string)));
                let error = Diagnostic::error(format!(
                    "game {game}: the program `{command}` in seat {} {failure}",
                    question.player
                ));
                let error = error.note(format!("it was asked `{name}`, and could answer {}", one_of(&options)));
                match failure {
                    Failure::Timeout(_) => {
                        error.help("see that it flushes its output after each line; `--timeout` gives it longer")
                    }
                    _ => error,
                }
            },
        )
    }
}

impl Answerer for Outsiders {
    fn begin(&mut self, playouts: &Arc<Playouts>, game: u64) {
        (self.playouts, self.game) = (Some(playouts.clone()), game);
        self.fruitless.clear();
    }

    fn may_search(&self) -> bool {
        self.lineup.has_search()
    }

    fn policy(&mut self, m: &mut Machine, _: ChoiceId, player: Value) -> Option<Policy> {
        let agent = &mut m.agents[player as usize];
        if agent.policy == Policy::Outside.code() {
            self.stream = Stream(agent.stream.below(u64::MAX));
        }
        None
    }

    fn answer(&mut self, moment: &Moment<'_>) -> Result<u64, Unanswered> {
        self.until(Budget::default().stop).answer(moment)
    }
}

struct Until<'a> {
    outsiders: &'a mut Outsiders,
    stop: &'a AtomicBool,
}

impl Answerer for Until<'_> {
    fn begin(&mut self, playouts: &Arc<Playouts>, game: u64) {
        self.outsiders.begin(playouts, game);
    }

    fn may_search(&self) -> bool {
        self.outsiders.may_search()
    }

    fn policy(&mut self, m: &mut Machine, choice: ChoiceId, player: Value) -> Option<Policy> {
        self.outsiders.policy(m, choice, player)
    }

    fn answer(&mut self, moment: &Moment<'_>) -> Result<u64, Unanswered> {
        if !moment.is_from_outside() {
            return Ok(moment.question.proposed);
        }
        let (outsiders, players) = (&mut *self.outsiders, moment.machine.state.player_count());
        let first_seat = outsiders.lineup.first_seat(moment.question.player, outsiders.game, players);
        let budget = Budget { stop: self.stop, ..Budget::default() };
        outsiders.answer_within(first_seat, moment, &budget).map_err(|failure| {
            outsiders.failure = Some(failure);
            Unanswered
        })
    }
}
