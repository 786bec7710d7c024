//! People at a keyboard play a game.

mod asking;

use std::collections::{HashMap, HashSet};

use crate::agents::Agents;
use crate::cli::sitting::{Course, Ready, Step};
use crate::draw::board_as_text;
use crate::draw::story::{self, Narrator};
use crate::game::saved::Saved;
use crate::game::{LoadedGame, Seat, Told, View};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Choice, Value};
use crate::lang::rulefile::model::RuleFile;
use crate::solve::Budget;
use crate::vm::runtime::{Machine, Trace};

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
    /// With the game that is left.
    Undo(Box<Saved>),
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
    ready: &'a Ready,
    loaded: &'a LoadedGame,
    file: &'a RuleFile,
    console: &'a mut dyn Console,
    /// As it was when play last began from the start.
    game: Saved,
    agents: Agents,
    /// Some of what one person sees is not for another.
    is_private: bool,
    /// Whose lines are on the screen.
    last_asked: Option<Value>,
    /// Who was last said to be thinking.
    thinker: Option<Value>,
    has_warned_of_playouts: bool,
    /// Each seat with what it has been told of its role.
    briefed: HashSet<(Value, String)>,

    /// By seat.
    readers: HashMap<Value, Reader>,
    /// The story so far has been told already.
    is_repeating: bool,
}

impl<'a> Table<'a> {
    pub fn new(ready: &'a Ready, file: &'a RuleFile, game: Saved, console: &'a mut dyn Console) -> Self {
        let rules = ready.loaded.game();
        Self {
            ready,
            loaded: &ready.loaded,
            file,
            console,
            agents: ready.agents(&game.seats),
            game,
            is_private: rules.has_secrets() || rules.choices.iter().any(Choice::is_sealed),
            last_asked: None,
            thinker: None,
            has_warned_of_playouts: false,
            briefed: HashSet::new(),
            readers: HashMap::new(),
            is_repeating: false,
        }
    }

    /// Gives the trace of the game, if it was played to its end.
    pub fn play(&mut self) -> Result<Option<Trace>, Diagnostic> {
        self.say_that_others_think();
        let (course, error) = loop {
            let mut course = Course::begin(self.ready, self.game.clone(), &mut self.agents);
            self.readers.clear();
            match self.play_on(&mut course) {
                Ok(error) => break (course, error),
                Err(Stop::Undo(shorter)) => self.game = *shorter,
                Err(Stop::Quit) => return Ok(None),
                Err(Stop::Error(error)) => return Err(error),
            }
        };
        self.console.save(&course.game)?;
        let mut m = course.session.machine;
        if self.game.seats.len() == 1 || !self.is_private {
            self.tell_news(&m, self.game.seats[0]);
        }
        if let Some(error) = error {
            return Err(error);
        }
        self.reveal(&mut m);
        Ok(Some(m.observer.trace))
    }

    /// Gives the game's fault, if it ends in one.
    fn play_on(&mut self, course: &mut Course) -> Result<Option<Diagnostic>, Stop> {
        loop {
            if let Step::End(error) = course.advance(&mut self.agents)? {
                return Ok(error);
            }
            let Some(seat) = course.open_seat() else { continue };
            if course.is_a_person(seat.number()) {
                let index = self.ask_person(course, &seat)?;
                course.answer(index);
                self.console.save(&course.game)?;
                self.say_that_others_think();
            } else {
                let index = self.ask_agent(course, &seat)?;
                course.answer(index);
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

    /// Who is asked can be a secret, and even whether anyone is, so this is said in any case.
    fn say_that_others_think(&mut self) {
        if self.loaded.game().has_secrets() && self.loaded.has_outsiders() {
            self.console.show_meanwhile("The others are thinking...");
        }
    }

    fn ask_agent(&mut self, course: &Course, seat: &Seat<'_>) -> Result<usize, Diagnostic> {
        if course.is_worth_saving() {
            self.console.save(&course.game)?;
        }
        let (player, has_secrets) = (seat.number(), self.loaded.game().has_secrets());
        if !has_secrets && self.thinker != Some(player) {
            self.thinker = Some(player);
            self.console.show_meanwhile(&format!("{} is thinking...", seat.view().own_name()));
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
}
