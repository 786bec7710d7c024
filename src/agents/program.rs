//! What a user's own program is sent, and what it is told when it fails.

use std::time::Duration;

use serde_json::json;

use super::bot::{Bot, Failure};
use crate::JSON_FORMAT;
use crate::game::{Seat, Told};
use crate::lang::diagnostics::{Diagnostic, one_of, printable, shorten};
use crate::vm::runtime::Stream;

/// The agent `program:` in one seat. Its process lasts from game to game.
pub struct Program {
    command: String,
    timeout: Duration,
    bot: Option<Bot>,
    /// How many entries of its seat's record it has been sent in this game.
    pub told: usize,
}

impl Program {
    pub fn new(command: &str, timeout: Duration) -> Self {
        Self { command: command.to_owned(), timeout, bot: None, told: 0 }
    }

    pub fn answer(&mut self, seat: &Seat<'_>, game: u64, mut stream: Stream) -> Result<u64, Diagnostic> {
        let (name, mut view) = (&seat.choice().name, seat.view());
        let texts = view.labels().and_then(|labels| Ok((labels, view.question()?, view.position(false)?)));
        let (labels, question, position) =
            texts.map_err(|fault| view.explain(&fault).note(format!("in game {game}")))?;
        let (options, mut sees) = (view.options(&labels), view.state());
        sees.insert("position".into(), position.into());
        let news = &seat.record()[std::mem::replace(&mut self.told, seat.record().len())..];
        let (story, moves): (Vec<_>, Vec<_>) =
            view.story(news).into_iter().partition(|told| matches!(told, Told::Line(..)));
        let [story, moves] = [story, moves].map(|told| Vec::from_iter(told.into_iter().map(Told::into_text)));
        let message = json!({
            "format": JSON_FORMAT,
            "game": game,
            "seat": seat.number(),
            "choice": name,
            "question": question,
            "values": view.values(),
            "options": options,
            "labels": labels,
            "seed": stream.below(1 << 32),
            "sees": sees,
            "story": story,
            "moves": moves,
        });
        let bot = match &mut self.bot {
            Some(running) => Ok(running),
            none => Bot::start(&self.command).map(|bot| none.insert(bot)).map_err(Failure::NotStarted),
        };
        let failure = match bot.and_then(|bot| bot.ask(&message, &options, &labels, self.timeout)) {
            Ok(index) => return Ok(index as u64),
            Err(failure) => failure,
        };
        let (command, options) =
            (printable(&shorten(&self.command)), Vec::from_iter(options.iter().map(ToString::to_string)));
        let error =
            Diagnostic::error(format!("game {game}: the program `{command}` in seat {} {failure}", seat.number()))
                .note(format!("it was asked `{name}`, and could answer {}", one_of(&options)));
        Err(match failure {
            Failure::Timeout(_) => {
                error.help("see that it flushes its output after each line; `--timeout` gives it longer")
            }
            _ => error,
        })
    }
}
