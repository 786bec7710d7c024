//! People at a keyboard play a game. It is always played from its start, through the answers so far, which is how it
//! is resumed and how an answer is taken back.

mod asking;

use std::collections::HashMap;
use std::sync::Arc;

use crate::agents::{Agents, Shared};
use crate::draw::board_as_text;
use crate::draw::story::{self, Narrator};
use crate::game::saved::{Answer, Point, Saved, Witness};
use crate::game::{Event, LoadedGame, Seat, Session, Told, View};
use crate::lang::diagnostics::{Diagnostic, one_of, plural};
use crate::lang::ir::{Choice, ChoiceId, Policy, Value};
use crate::solve::Budget;
use crate::vm::flat::Cause;
use crate::vm::runtime::{Chance, Fallible, Machine, Question, Stream, Trace};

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

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

#[derive(Default)]
struct Reader {
    narrator: Narrator,
    /// How many entries of the record it has been told.
    told: usize,
}

pub struct Table<'a> {
    loaded: &'a LoadedGame,
    console: &'a mut dyn Console,
    game: Saved,
    agents: Agents,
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
    /// By seat.
    readers: HashMap<Value, Reader>,
    witness: Option<Witness>,
    /// The story so far has been told already.
    is_repeating: bool,
}

impl<'a> Table<'a> {
    /// The game must be lowered for agents, for their records and for a story.
    pub fn new(loaded: &'a LoadedGame, shared: Arc<Shared>, game: Saved, console: &'a mut dyn Console) -> Self {
        let rules = loaded.game();
        Self {
            loaded,
            console,
            agents: Agents::new(&loaded.lineup, shared, &game.seats),
            game,
            is_private: rules.has_secrets() || rules.choices.iter().any(Choice::is_sealed),
            last_asked: None,
            thinker: None,
            has_warned_of_playouts: false,
            witness: None,
            played: 0,
            played_by: HashMap::new(),
            readers: HashMap::new(),
            is_repeating: false,
        }
    }

    /// Gives the trace of the game, if it was played to its end.
    pub fn play(&mut self, seated: &Machine) -> Result<Option<Trace>, Diagnostic> {
        self.say_that_others_think();
        let (mut m, played) = loop {
            match self.play_from_the_start(seated) {
                Ok(end) => break end,
                Err(Stop::Undo) => {}
                Err(Stop::Quit) => return Ok(None),
                Err(Stop::Error(error)) => return Err(error),
            }
        };
        let is_out_of_steps = played.as_ref().is_err_and(|fault| fault.cause == Cause::Steps);
        let error = played.err().map(|fault| m.diagnostic(&fault));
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
            self.tell_news(&m, self.game.seats[0]);
        }
        if let Some(error) = error {
            return Err(error);
        }
        self.reveal(&mut m);
        Ok(Some(m.observer.trace))
    }

    fn play_from_the_start(&mut self, seated: &Machine) -> Result<(Machine, Fallible<()>), Stop> {
        (self.played, self.played_by, self.readers) = Default::default();
        let (mut m, loaded) = (seated.clone(), self.loaded);
        self.witness = Some(Witness::new(loaded.before_any_rule(seated, self.game.seed)));
        for (seat, agent) in (0..).zip(&mut m.agents).skip(1) {
            let of_agent = |place: usize| loaded.policies[place.min(loaded.policies.len() - 1)];
            agent.policy = self.agents.place(seat).map_or(Policy::Outside, of_agent).code();
        }
        m.seed(Chance::new(self.game.seed, 1));
        let mut session = Session::new(&loaded.executable, m);
        self.agents.begin(&mut session, 1);
        loop {
            match session.advance() {
                Event::End(ending) => {
                    let played = ending.and_then(|_| loaded.conclude(&mut session.machine));
                    return Ok((session.machine, played));
                }
                Event::Choice(choice, player) => {
                    let policy = self.policy(&mut session, choice, player)?;
                    session.follow(policy);
                }
                Event::Question(question) => {
                    let answer = self.find_answer(&session, &question)?;
                    session.answer(answer);
                }
                _ => {}
            }
        }
    }

    /// Where nothing is private, the people at a keyboard are one reader.
    fn tell_news(&mut self, m: &Machine, seat: Value) {
        let seat = if self.is_private { seat } else { self.game.seats[0] };
        let Some(record) = m.observer.records.of(seat) else { return };
        let reader = self.readers.entry(seat).or_default();
        let (news, mut text) =
            (&record.shown[std::mem::replace(&mut reader.told, record.shown.len())..], String::new());
        for told in View::of_player(&self.loaded.executable, m, seat).story(news) {
            match told {
                Told::Line(round, line) => reader.narrator.tell(round, line, &mut text),
                Told::Move(sentence) => text += &format!("  ({sentence})\n"),
            }
        }
        if !std::mem::take(&mut self.is_repeating) {
            self.console.show(&text);
        }
    }

    fn reveal(&mut self, m: &mut Machine) {
        let has_secrets = self.loaded.game().has_secrets();
        if has_secrets || (self.is_private && self.game.seats.len() > 1) {
            self.console.show(&format!("\nThis is all that happened.\n{}", story::text(&m.observer.trace)));
        }
        let mut view = View::of_everything(&self.loaded.executable, m);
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
        if self.loaded.keeps_secrets() {
            self.console.show(&format!("\nThe seed was {}.\n", self.game.seed));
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
        if self.loaded.game().has_secrets() && self.loaded.has_outsiders() {
            self.console.show_meanwhile("The others are thinking...");
        }
    }

    fn ask_agent(&mut self, seat: &Seat<'_>, view: &mut View<'_>) -> Result<usize, Diagnostic> {
        // The program's own agents answer at once, so theirs can wait for the next save.
        if seat.policies()[seat.number() as usize - 1] != Policy::Outside {
            return Ok(seat.proposed() as usize);
        }
        if self.played < ALWAYS_SAVED || self.played.is_multiple_of(self.played / 100) {
            self.console.save(&self.game)?;
        }
        let (player, has_secrets) = (seat.number(), self.loaded.game().has_secrets());
        if !has_secrets && self.thinker != Some(player) {
            self.thinker = Some(player);
            self.console.show_meanwhile(&format!("{} is thinking...", view.own_name()));
        }
        let index = self.agents.answer(seat, Budget::default().stop)?;
        let mishaps = &self.agents.mishaps;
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

    fn find_answer(&mut self, session: &Session, question: &Question) -> Result<u64, Stop> {
        let Some(seat) = session.seat() else { return Ok(question.proposed) };
        let (player, name, mut view) = (seat.number(), &seat.choice().name, seat.view());
        let labels = view.labels().map_err(|fault| view.explain(&fault))?;
        let (is_new, is_a_person) = (self.played == self.game.answers.len(), self.game.seats.contains(&player));
        self.check(&session.machine, Point::Question(question))?;
        let index = match (is_new, is_a_person) {
            (false, _) => {
                self.agents.look_on(&seat);
                self.replay(player, name, &labels)?
            }
            (true, false) => self.ask_agent(&seat, &mut view)?,
            (true, true) => self.ask_person(&session.machine, &seat, &mut view, &labels)?,
        };
        self.note_answer(player, name, Some(labels[index].clone()));
        if is_new && is_a_person {
            self.console.save(&self.game)?;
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

    fn policy(&mut self, session: &mut Session, id: ChoiceId, player: Value) -> Result<Policy, Diagnostic> {
        // No agent is asked when answers are replayed, so a stream goes by their number, and not by what it has drawn.
        let answers = self.played_by.get(&player).copied().unwrap_or(0);
        session.machine.agents[player as usize].stream = Stream(self.game.seed).branch(player as u64).branch(answers);
        let policy = self.agents.prepare(session, id, player);

        let (choice, next) = (&self.loaded.game().choices[id], self.game.answers.get(self.played));
        let is_as_usual = match next {
            Some(next) => next.text.is_none() && next.seat == player && next.choice == choice.name,
            None => ![Policy::Random, Policy::Outside].contains(&policy),
        };
        let has_next = next.is_some();
        if choice.called().is_some() || !is_as_usual {
            return Ok(if has_next { Policy::Outside } else { policy });
        } else if !has_next && self.game.is_reseated && !self.game.is_over {
            // The open question may be this decision, which is no longer put to anyone.
            self.game.fingerprints.each.truncate(self.played);
        }
        self.check(&session.machine, Point::UsualDecision)?;
        self.note_answer(player, &choice.name, None);
        Ok(Policy::Usual)
    }
}
