//! Putting a question to a person.

use super::{Stop, Table};
use crate::agents::Hint;
use crate::cli::play::menu::{Command, HELP, Reply, listing, understand};
use crate::cli::sitting::Course;
use crate::draw::board_as_text;
use crate::game::saved::Saved;
use crate::game::{Brief, Seat};
use crate::lang::diagnostics::{one_of, plural, printable, shorten};
use crate::solve::Choice;

const MOST_HINTED: usize = 10;

impl Table<'_> {
    pub(super) fn ask_person(&mut self, course: &Course, seat: &Seat<'_>) -> Result<usize, Stop> {
        let (player, m, labels, mut view) = (seat.number(), &course.session.machine, &course.labels, seat.view());
        self.console.save(&course.game)?;
        self.thinker = None;
        if self.last_asked.replace(player) != Some(player)
            && self.is_private
            && self.game.seats.len() > 1
            && !self.console.hand_over(player)
        {
            return Err(Stop::Quit);
        }
        self.tell_news(m, player);
        let position = view.position(true).unwrap_or_else(|fault| {
            self.console.warn(view.explain(&fault).into_warning("the position cannot be shown"));
            String::new()
        });
        let question = view.question().map_err(|fault| view.explain(&fault))?;
        let board = view.board().map_or(String::new(), |(layout, snapshot)| board_as_text(&layout, &snapshot) + "\n");
        let all = format!("\n{board}{position}{question}\n{}", listing(labels));
        let prompt = format!("{}> ", printable(&view.own_name()));
        let part = Brief::new(self.file, self.loaded.game(), Some((player, m))).own_part();
        if !part.is_empty() && self.briefed.insert((player, part.clone())) {
            self.console.show(&format!("\n{part}"));
        }
        self.console.show(&all);
        loop {
            let line = self.console.read(&prompt).ok_or(Stop::Quit)?;
            let said = match understand(&line, labels) {
                Reply::Option(index) => return Ok(index),
                Reply::Command(Command::Quit) => return Err(Stop::Quit),
                Reply::Command(Command::Undo) => match self.undo(&course.game) {
                    Some(shorter) => return Err(Stop::Undo(Box::new(shorter))),
                    None => "There is no answer to take back.\n".to_owned(),
                },
                Reply::Command(Command::Look) => all.clone(),
                Reply::Command(Command::Help) => format!("{HELP}{part}"),
                Reply::Command(Command::Hint) => self.hint(seat, labels),
                Reply::Unclear(_) if line.trim().is_empty() => String::new(),
                Reply::Unclear(begun) if begun.is_empty() => {
                    format!(
                        "`{}` is none of the options. `help` says what else can be typed.\n{}",
                        shorten(line.trim()),
                        listing(labels)
                    )
                }
                Reply::Unclear(begun) => {
                    format!("That could be {}.\n", one_of(&Vec::from_iter(begun.iter().map(|index| &labels[*index]))))
                }
            };
            self.console.show(&said);
        }
    }

    /// `None` if there is no answer to take back.
    fn undo(&mut self, game: &Saved) -> Option<Saved> {
        let mut shorter = game.clone();
        if !shorter.take_back_the_last_of_a_person() {
            return None;
        }
        self.console.show("The last answer is taken back.\n");
        self.is_repeating = true;
        Some(shorter)
    }

    fn hint(&mut self, seat: &Seat<'_>, labels: &[String]) -> String {
        if self.loaded.lineup.has_best() {
            self.console.show_meanwhile("`best` is thinking...");
        }
        let ranking = match self.agents.hint(self.loaded, seat) {
            Ok(Hint::Exact(options)) => return exact_hint(options, labels),
            Ok(Hint::Searched(ranking)) => ranking,
            Err(refusal) => return format!("There is no hint: {}.\n", refusal.message),
        };
        if ranking.options.is_empty() {
            return "There is no hint: a search has found no game that fits all that you were shown.\n".to_owned();
        } else if let Some(warning) = ranking.mishaps.warning() {
            self.console.warn(warning);
        }
        let lines = ranking.options.iter().take(MOST_HINTED).map(|option| {
            let ground = if option.is_proved { "proved".to_owned() } else { plural(option.playouts, "playout") };
            format!("  {:+.2}  {} ({ground})\n", option.mean, labels[option.index])
        });
        format!("A search ranks the options so, each with its mean payoff:\n{}", lines.collect::<String>())
    }
}

fn exact_hint(options: Vec<Choice>, labels: &[String]) -> String {
    let mut ranked = Vec::from_iter(options.into_iter().zip(labels));
    ranked.sort_by(|(a, _), (b, _)| a.order(b));
    let is_mixed = ranked.iter().any(|(option, _)| option.is_mixed);
    let line = |(option, label): &(Choice, &String)| {
        let mark = match option.chance {
            chance if is_mixed => format!(" ({:.0}%)", 100.0 * chance),
            0.0 => String::new(),
            _ => " (best)".to_owned(),
        };
        format!("  {:+.6}  {label}{mark}\n", (option.payoff * 1e6).round() / 1e6 + 0.0)
    };
    let lines: String = ranked.iter().take(MOST_HINTED).map(line).collect();
    let chances = if is_mixed { ", and best play takes them this often" } else { "" };
    format!("With best play from here on, the options have these payoffs{chances}:\n{lines}")
}
