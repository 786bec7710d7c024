//! What a user's own program is sent, and what it is told when it fails.

use std::time::Duration;

use super::bot::{Bot, Failure};
use crate::game::Seat;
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
        let news = &seat.record()[std::mem::replace(&mut self.told, seat.record().len())..];
        let seed = Some(stream.below(1 << 32));
        let texts = view.labels().and_then(|labels| Ok((labels, view.message(game, seed, news)?.into())));
        let (labels, message) = texts.map_err(|fault| view.explain(&fault).note(format!("in game {game}")))?;
        let options = view.options(&labels);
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
