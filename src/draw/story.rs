//! A trace as a story or as JSON Lines.

use std::fmt::Write;

use super::{board_as_text, state_as_text};
use crate::lang::ir::Value;
use crate::vm::picture::Beat;
use crate::vm::runtime::{Entry, Trace};

/// Puts a heading above the first line of each round.
#[derive(Default)]
pub struct Narrator {
    round: Option<Value>,
}

impl Narrator {
    pub fn tell(&mut self, round: Value, say: &str, story: &mut String) {
        let _ = match self.round.replace(round) {
            Some(last) if last == round => Ok(()),
            _ if round == 0 => writeln!(story, "Before play"),
            _ => writeln!(story, "Round {round}"),
        };
        let _ = writeln!(story, "  {say}");
    }
}

pub fn text(trace: &Trace) -> String {
    let mut story = String::new();
    Teller::new(trace).tell_up_to(trace.entries.len(), &mut story);
    story
}

/// Gives the story part by part, with a drawing at the start of each game and after each turn.
pub fn with_drawings(trace: &Trace, mut give: impl FnMut(&str)) {
    let mut teller = Teller::new(trace);
    for reel in &trace.film.reels {
        let mut last = String::new();
        reel.each_frame(|frame, snapshot| {
            if matches!(frame.beat, Beat::Step | Beat::Choice) {
                return;
            }
            let drawing =
                reel.layout.as_ref().map_or_else(|| state_as_text(snapshot), |it| board_as_text(it, snapshot));
            let mut part = String::new();
            teller.tell_up_to(frame.told, &mut part);
            if !drawing.is_empty() && (frame.beat == Beat::Turn || drawing != last) {
                teller.begin(reel.game, &mut part);
                let indented: String = drawing.lines().map(|line| format!("    {line}\n")).collect();
                let _ = write!(part, "\n{indented}\n");
            }
            give(&part);
            last = drawing;
        });
    }
    let mut rest = String::new();
    teller.tell_up_to(trace.entries.len(), &mut rest);
    give(&rest);
}

/// Tells all games of a trace.
struct Teller<'a> {
    entries: &'a [Entry],
    has_several_games: bool,
    told: usize,
    game: Option<Value>,
    narrator: Narrator,
}

impl<'a> Teller<'a> {
    fn new(trace: &'a Trace) -> Self {
        let has_several_games = trace.entries.last().is_some_and(|last| last.game > 1) || trace.film.reels.len() > 1;
        Self { entries: &trace.entries, has_several_games, told: 0, game: None, narrator: Narrator::default() }
    }

    fn begin(&mut self, game: Value, story: &mut String) {
        let before = self.game.replace(game);
        if before != Some(game) && self.has_several_games {
            let _ = writeln!(story, "{}=== Game {game} ===", if before.is_none() { "" } else { "\n" });
            self.narrator = Narrator::default();
        }
    }

    fn tell_up_to(&mut self, end: usize, story: &mut String) {
        let new = &self.entries[std::mem::replace(&mut self.told, end)..end];
        for entry in new.iter().filter(|entry| entry.say.is_some()) {
            self.begin(entry.game, story);
            entry.say.iter().for_each(|say| self.narrator.tell(entry.round, say, story));
        }
    }
}

pub fn json_lines(trace: &Trace) -> String {
    trace.entries.iter().map(|entry| format!("{}\n", serde_json::json!(entry))).collect()
}
