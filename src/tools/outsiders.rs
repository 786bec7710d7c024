//! The agents that answer from outside the program: best play, searches, and users' own programs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use serde_json::json;

use super::bot::{Bot, Failure};
use crate::agents::{Lineup, Search, View, Way};
use crate::diagnostics::{Diagnostic, one_of, printable, shorten};
use crate::ir::{ChoiceId, Policy, Value};
use crate::play::{Answerer, Moment, Playouts, Unanswered};
use crate::report::JSON_FORMAT;
use crate::runtime::{Fault, Machine, Stream};
use crate::solve::{Budget, Oracle};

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
        }
    }

    /// `first_seat` is where the agent sat in the first game, from 0.
    pub fn answer_as(&mut self, first_seat: usize, moment: &Moment<'_>) -> Result<u64, Diagnostic> {
        let way = &self.lineup.specs[first_seat.min(self.lineup.specs.len() - 1)].way;
        match (way, &self.playouts) {
            _ if moment.count() < 2 => Ok(0),
            (Way::Search(count), Some(playouts)) => {
                Ok(Search::new(playouts).rank(moment, *count, self.stream).first().map_or(0, |(best, _)| *best as u64))
            }
            (Way::Best, _) => self.ask_oracle(moment),
            (Way::Program(command), _) => self.ask_program(&command.clone(), first_seat, moment),
            _ => Ok(moment.question.proposed),
        }
    }

    fn ask_oracle(&mut self, moment: &Moment<'_>) -> Result<u64, Diagnostic> {
        let (Some(oracle), budget) = (&self.oracle, Budget::default()) else { return Ok(moment.question.proposed) };
        let ranked = oracle.rank(moment, &budget).map_err(|refusal| super::solve::worded(&refusal, &budget))?;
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
        if !moment.is_from_outside() {
            return Ok(moment.question.proposed);
        }
        let first_seat = self.lineup.first_seat(moment.question.player, self.game, moment.machine.state.player_count());
        self.answer_as(first_seat, moment).map_err(|failure| {
            self.failure = Some(failure);
            Unanswered
        })
    }
}
