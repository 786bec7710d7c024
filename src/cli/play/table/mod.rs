//! People at a keyboard play a game. It is always played from its start, through the answers so far, which is how it
//! is resumed and how an answer is taken back.

mod asking;
mod telling;

use std::collections::HashMap;
use std::sync::Arc;

use telling::Telling;

use crate::agents::seated::Outsiders;
use crate::draw::board_as_text;
use crate::draw::story;
use crate::game::loaded::{Engine, Settings};
use crate::game::saved::{Answer, Point, Saved, Witness};
use crate::game::{Answerer, Moment, Playouts, Unanswered};
use crate::game::{View, names_give_secrets_away};
use crate::lang::diagnostics::{Diagnostic, one_of, plural};
use crate::lang::ir::{Choice, ChoiceId, Policy, Value};
use crate::vm::flat::Cause;
use crate::vm::runtime::{Fallible, Machine, Stream, Trace};

/// Writing a longer game after every answer of an agent would take longer than playing it.
const ALWAYS_SAVED: usize = 1_000;

pub trait Console {
    fn show(&mut self, text: &str);
    /// A line that need stay only until something else is shown.
    fn show_meanwhile(&mut self, line: &str);
    fn warn(&mut self, warning: Diagnostic);
    /// `None` at the end of the input.
    fn read(&mut self, prompt: &str) -> Option<String>;
    /// Another person's secrets are on the screen. False if the input has ended.
    fn hand_over(&mut self, to: Value) -> bool;
    fn save(&mut self, game: &Saved) -> Result<(), Diagnostic>;
}

/// Why play has stopped before the end.
enum Stop {
    Quit,
    Undo,
    Error(Diagnostic),
}

pub struct Sitting<'a> {
    engine: &'a Engine,
    settings: Settings<'a>,
    console: &'a mut dyn Console,
    game: Saved,
    outsiders: Outsiders,
    playouts: Option<Arc<Playouts>>,
    /// Some of what one person sees is not for another.
    is_private: bool,
    /// Whose lines are on the screen.
    last_asked: Option<Value>,
    /// Who was last said to be thinking.
    thinker: Option<Value>,
    has_warned_of_playouts: bool,

    /// How many of the answers have been played, in all and by seat.
    played: usize,
    played_by: HashMap<Value, u64>,
    telling: Telling,
    witness: Option<Witness>,
    /// The story so far has been told already.
    is_repeating: bool,
    stop: Option<Stop>,
}

impl<'a> Sitting<'a> {
    /// The engine must be lowered for agents and for a story.
    pub fn new(engine: &'a Engine, settings: Settings<'a>, game: Saved, console: &'a mut dyn Console) -> Self {
        Self {
            engine,
            settings,
            console,
            game,
            outsiders: Outsiders::new(&engine.lineup, engine.oracle.clone()),
            playouts: None,
            is_private: engine.game().has_secrets() || engine.game().choices.iter().any(Choice::is_sealed),
            last_asked: None,
            thinker: None,
            has_warned_of_playouts: false,
            witness: None,
            played: 0,
            played_by: HashMap::new(),
            telling: Telling::default(),
            is_repeating: false,
            stop: None,
        }
    }

    /// Gives the trace of the game, if it was played to its end.
    pub fn play(&mut self, seated: &Machine) -> Result<Option<Trace>, Diagnostic> {
        let has_plain_names = names_give_secrets_away(self.engine.game());
        self.say_that_others_think();
        loop {
            let (m, played) = self.play_from_the_start(seated, has_plain_names);
            let is_out_of_steps = played.as_ref().is_err_and(|fault| fault.cause == Cause::Steps);
            let error = match (self.stop.take(), played) {
                (Some(Stop::Undo), _) => continue,
                (Some(Stop::Quit), _) => return Ok(None),
                (Some(Stop::Error(error)), _) => return Err(error),
                (None, played) => played.err().map(|fault| m.diagnostic(&fault)),
            };
            if self.played < self.game.answers.len() {
                return Err(match error {
                    Some(error) if is_out_of_steps => error,
                    Some(error) => self.misfit(&format!("before it, {}", error.message)),
                    None => self.misfit("the game is over before it"),
                });
            }
            if error.is_none() {
                self.check(&m, Point::End)?;
                self.game.is_over = true;
            }
            self.console.save(&self.game)?;
            if self.game.seats.len() == 1 || !self.is_private {
                self.tell_news(&m, self.game.seats[0], false);
            }
            if let Some(error) = error {
                return Err(error);
            }
            let mut m = if has_plain_names { self.play_from_the_start(seated, false).0 } else { m };
            self.reveal(&mut m);
            return Ok(Some(m.observer.trace));
        }
    }

    fn play_from_the_start(&mut self, seated: &Machine, has_plain_names: bool) -> (Machine, Fallible<()>) {
        (self.played, self.played_by, self.telling) = Default::default();
        let (mut m, engine, settings) = (seated.clone(), self.engine, self.settings);
        m.observer.has_plain_names = has_plain_names;
        self.witness = Some(Witness::new(engine.before_any_rule(seated, self.game.seed)));
        for (seat, agent) in (0..).zip(&mut m.agents).skip(1) {
            let of_agent = |place: usize| engine.policies[place.min(engine.policies.len() - 1)];
            agent.policy = self.place_of_agent(seat).map_or(Policy::Outside, of_agent).code();
        }
        let played = engine.play(&mut m, &settings, 1, Some(self), None).map(drop);
        (m, played)
    }

    /// Its place among the seats that no person has, from 0. `None` for a person's.
    fn place_of_agent(&self, seat: Value) -> Option<usize> {
        let people_before = self.game.seats.iter().filter(|person| **person < seat).count();
        (!self.game.seats.contains(&seat)).then(|| seat as usize - 1 - people_before)
    }

    fn tell_news(&mut self, m: &Machine, seat: Value, is_sealed: bool) {
        let news = self.telling.news(&m.observer.trace.entries, if self.is_private { seat } else { 0 }, is_sealed);
        if !std::mem::take(&mut self.is_repeating) {
            self.console.show(&news);
        }
    }

    fn reveal(&mut self, m: &mut Machine) {
        let has_secrets = self.engine.game().has_secrets();
        if has_secrets || (self.is_private && self.game.seats.len() > 1) {
            self.console.show(&format!("\nThis is all that happened.\n{}", story::text(&m.observer.trace)));
        }
        let mut view = View::of_everything(&self.engine.executable, m);
        if let Some((layout, snapshot)) = view.board() {
            self.console.show(&format!("\n{}", board_as_text(&layout, &snapshot)));
        }
        match view.secrets() {
            Ok(secrets) if has_secrets && !secrets.is_empty() => {
                self.console.show(&format!("\nThe secrets at the end:\n{secrets}"))
            }
            Ok(_) => {}
            Err(fault) => self.console.warn(m.diagnostic(&fault).into_warning("the secrets cannot be shown")),
        }
        let of_rules = Vec::from_iter(m.observer.warnings.drain(..).map(Diagnostic::warning));
        of_rules.into_iter().chain(m.observer.trace.warnings()).for_each(|warning| self.console.warn(warning));
        self.console.show(&format!("\n{}", m.observer.output));
    }

    /// About the next answer to be played.
    fn misfit(&self, cause: &str) -> Diagnostic {
        self.game.misfit(self.played, cause)
    }

    fn check(&mut self, m: &Machine, point: Point<'_>) -> Result<(), Diagnostic> {
        self.game.check(self.witness.as_mut().expect("play has begun"), m, point)
    }

    /// Who is asked can be a secret, and even whether anyone is, so this is said in any case.
    fn say_that_others_think(&mut self) {
        if self.engine.game().has_secrets() && self.engine.has_outsiders() {
            self.console.show_meanwhile("The others are thinking...");
        }
    }

    fn ask_agent(&mut self, place: usize, moment: &Moment<'_>, view: &mut View<'_>) -> Result<usize, Diagnostic> {
        // The program's own agents answer at once, so theirs can wait for the next save.
        if !moment.is_from_outside() {
            return Ok(moment.question.proposed as usize);
        }
        if self.played < ALWAYS_SAVED || self.played.is_multiple_of(self.played / 100) {
            self.console.save(&self.game)?;
        }
        let (player, has_secrets) = (moment.question.player, self.engine.game().has_secrets());
        if !has_secrets && self.thinker != Some(player) {
            self.thinker = Some(player);
            self.console.show_meanwhile(&format!("{} is thinking...", view.own_name()));
        }
        let index = self.outsiders.answer_as(place, moment)?;
        let mishaps = &self.outsiders.mishaps;
        if !self.has_warned_of_playouts
            && let Some(warning) = if has_secrets { mishaps.discreet_warning() } else { mishaps.warning() }
        {
            self.has_warned_of_playouts = true;
            self.thinker = None;
            self.console.warn(warning);
        }
        Ok(index as usize)
    }

    fn note_answer(&mut self, seat: Value, choice: &str, text: Option<String>) {
        if self.played == self.game.answers.len() {
            self.game.answers.push(Answer { seat, choice: choice.to_owned(), text, place: None });
        }
        self.played += 1;
        *self.played_by.entry(seat).or_default() += 1;
    }

    fn find_answer(&mut self, moment: &Moment<'_>) -> Result<u64, Stop> {
        let (question, player) = (moment.question, moment.question.player);
        let (name, mut view) =
            (&self.engine.game().choices[question.choice].name, View::new(moment.executable, moment.machine, player));
        let labels = view.labels(question).map_err(|fault| Stop::Error(moment.machine.diagnostic(&fault)))?;
        let is_new = self.played == self.game.answers.len();
        self.check(moment.machine, Point::Question(question)).map_err(Stop::Error)?;
        let place = self.place_of_agent(player);
        let index = match place {
            _ if !is_new => self.replay(player, name, &labels).map_err(Stop::Error)?,
            Some(place) => self.ask_agent(place, moment, &mut view).map_err(Stop::Error)?,
            None => self.ask_person(moment, &mut view, &labels)?,
        };
        self.note_answer(player, name, Some(labels[index].clone()));
        if is_new && place.is_none() {
            self.console.save(&self.game).map_err(Stop::Error)?;
            self.say_that_others_think();
        }
        Ok(index as u64)
    }

    fn replay(&self, player: Value, choice: &str, labels: &[String]) -> Result<usize, Diagnostic> {
        let answer = &self.game.answers[self.played];
        if (answer.seat, answer.choice.as_str()) != (player, choice) {
            return Err(self.misfit(&format!("now player {player} is asked `{choice}` there")));
        }
        let is_meant =
            |label: &String| answer.text.as_ref().is_some_and(|text| text.to_lowercase() == label.to_lowercase());
        let cause = || format!("now there are {}: {}", plural(labels.len(), "option"), one_of(labels));
        labels.iter().position(is_meant).ok_or_else(|| self.misfit(&cause()))
    }
}

impl Answerer for Sitting<'_> {
    fn begin(&mut self, playouts: &Arc<Playouts>, game: u64) {
        self.outsiders.begin(self.playouts.get_or_insert_with(|| playouts.clone()), game);
    }

    /// A person may ask for a hint, whoever else plays.
    fn may_search(&self) -> bool {
        true
    }

    fn policy(&mut self, m: &mut Machine, id: ChoiceId, player: Value) -> Option<Policy> {
        if !m.state.is_sealed() {
            self.telling.sealed_from = m.observer.trace.entries.len();
        }
        // No agent is asked when answers are replayed, so a stream goes by their number, and not by what it has drawn.
        let answers = self.played_by.get(&player).copied().unwrap_or(0);
        m.agents[player as usize].stream = Stream(self.game.seed).branch(player as u64).branch(answers);
        self.outsiders.policy(m, id, player);

        let (choice, next) = (&self.engine.game().choices[id], self.game.answers.get(self.played));
        let is_as_usual = match next {
            Some(next) => next.text.is_none() && next.seat == player && next.choice == choice.name,
            None => ![Policy::Random, Policy::Outside].map(Policy::code).contains(&m.agents[player as usize].policy),
        };
        let has_next = next.is_some();
        if choice.called().is_none() && is_as_usual && self.stop.is_none() {
            if !has_next && self.game.is_reseated && !self.game.is_over {
                // The open question may be this decision, which is no longer put to anyone.
                self.game.fingerprints.each.truncate(self.played);
            }
            if let Err(error) = self.check(m, Point::UsualDecision) {
                self.stop = Some(Stop::Error(error));
                return None;
            }
            self.note_answer(player, &choice.name, None);
            return Some(Policy::Usual);
        }
        has_next.then_some(Policy::Outside)
    }

    fn answer(&mut self, moment: &Moment<'_>) -> Result<u64, Unanswered> {
        if self.stop.is_some() {
            return Err(Unanswered);
        } else if moment.count() < 2 {
            return Ok(0);
        }
        self.find_answer(moment).map_err(|stop| {
            self.stop = Some(stop);
            Unanswered
        })
    }
}
