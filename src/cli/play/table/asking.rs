//! Putting a question to a person.

use std::cmp::Ordering::Equal;

use super::{Sitting, Stop};
use crate::agents::Search;
use crate::cli::play::menu::{Command, HELP, Reply, listing, understand};
use crate::draw::board_as_text;
use crate::game::Moment;
use crate::game::View;
use crate::lang::diagnostics::{one_of, plural, printable, shorten};
use crate::solve::Budget;
use crate::study::problem::worded;
use crate::vm::runtime::Stream;

const HINT_PLAYOUTS: u32 = 2_000;
const MOST_HINTED: usize = 10;

impl Sitting<'_> {
    pub(super) fn ask_person(
        &mut self,
        moment: &Moment<'_>,
        view: &mut View<'_>,
        labels: &[String],
    ) -> Result<usize, Stop> {
        let (m, player) = (moment.machine, moment.question.player);
        self.console.save(&self.game).map_err(Stop::Error)?;
        self.thinker = None;
        if self.last_asked.replace(player) != Some(player)
            && self.is_private
            && self.game.seats.len() > 1
            && !self.console.hand_over(player)
        {
            return Err(Stop::Quit);
        }
        self.tell_news(m, player, m.state.is_sealed());
        let position = view.position(true).unwrap_or_else(|fault| {
            self.console.warn(m.diagnostic(&fault).into_warning("the position cannot be shown"));
            String::new()
        });
        let question = view.question(moment.question).map_err(|fault| Stop::Error(m.diagnostic(&fault)))?;
        let board = view.board().map_or(String::new(), |(layout, snapshot)| board_as_text(&layout, &snapshot) + "\n");
        let all = format!("\n{board}{position}{question}\n{}", listing(labels));
        let prompt = format!("{}> ", printable(&view.own_name()));
        self.console.show(&all);
        loop {
            let line = self.console.read(&prompt).ok_or(Stop::Quit)?;
            let said = match understand(&line, labels) {
                Reply::Option(index) => return Ok(index),
                Reply::Command(Command::Quit) => return Err(Stop::Quit),
                Reply::Command(Command::Undo) if self.undo() => return Err(Stop::Undo),
                Reply::Command(Command::Undo) => "There is no answer to take back.\n".to_owned(),
                Reply::Command(Command::Look) => all.clone(),
                Reply::Command(Command::Help) => HELP.to_owned(),
                Reply::Command(Command::Hint) => self.hint(moment, labels),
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

    /// Returns whether there was an answer to take back.
    fn undo(&mut self) -> bool {
        let Some(last) = self
            .game
            .answers
            .iter()
            .rposition(|answer| self.game.seats.contains(&answer.seat) && answer.text.is_some())
        else {
            return false;
        };
        self.game.take_back(last);
        self.console.show("The last answer is taken back.\n");
        self.is_repeating = true;
        true
    }

    fn hint(&mut self, moment: &Moment<'_>, labels: &[String]) -> String {
        if self.engine.oracle.is_some() {
            self.console.show_meanwhile("`best` is thinking...");
        }
        let oracle = self.engine.oracle.as_ref().zip(self.playouts.as_ref());
        match oracle.map(|(oracle, playouts)| oracle.rank(playouts.seated(), moment, &Budget::default())) {
            Some(Ok(payoffs)) => {
                let mut ranked = Vec::from_iter(payoffs.into_iter().zip(labels));
                ranked.sort_by(|(a, _), (b, _)| b.1.cmp(&a.1).then(if a.1 { Equal } else { b.0.total_cmp(&a.0) }));
                let line = |((payoff, is_best), label): &((f64, bool), &String)| {
                    format!(
                        "  {:+.6}  {label}{}\n",
                        (payoff * 1e6).round() / 1e6 + 0.0,
                        if *is_best { " (best)" } else { "" }
                    )
                };
                let lines: String = ranked.iter().take(MOST_HINTED).map(line).collect();
                format!("With best play from here on, the options have these payoffs:\n{lines}")
            }
            Some(Err(refusal)) => format!("There is no hint: {}.\n", worded(&refusal, &Budget::default()).message),
            None => self.hint_of_a_search(moment, labels),
        }
    }

    fn hint_of_a_search(&mut self, moment: &Moment<'_>, labels: &[String]) -> String {
        let playouts = match (self.engine.refusal_to_search(), &self.playouts) {
            (None, Some(playouts)) => playouts,
            (refusal, _) => {
                return format!("There is no hint. {}.\n", refusal.map(|refusal| refusal.message).unwrap_or_default());
            }
        };
        let stream =
            Stream(self.game.seed).branch(0).branch(self.played_by.get(&moment.question.player).copied().unwrap_or(0));
        let ranking = Search::new(playouts).rank(moment, HINT_PLAYOUTS, stream);
        if let Some(warning) = ranking.mishaps.warning() {
            self.console.warn(warning);
        }
        let lines = ranking.options.iter().take(MOST_HINTED).map(|option| {
            format!("  {:+.2}  {} ({})\n", option.mean, labels[option.index], plural(option.playouts, "playout"))
        });
        format!("A search ranks the options so, each with its mean payoff:\n{}", lines.collect::<String>())
    }
}
