//! A trace as a story or as JSON Lines, and a forecast's shares.

use std::fmt::Write;

use super::{board_as_text, state_as_text};
use crate::game::forecast::Forecast;
use crate::lang::ir::Value;
use crate::study::simulate::Rate;
use crate::vm::picture::Beat;
use crate::vm::runtime::{Entry, Trace};

/// Puts a heading above the first line of each round.
#[derive(Default)]
pub struct Narrator {
    round: Option<Value>,
}

impl Narrator {
    pub fn tell(&mut self, entry: &Entry, story: &mut String) {
        let Some(say) = &entry.say else { return };
        let _ = match self.round.replace(entry.round) {
            Some(last) if last == entry.round => Ok(()),
            _ if entry.round == 0 => writeln!(story, "Before play"),
            _ => writeln!(story, "Round {}", entry.round),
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
            if frame.beat == Beat::Step {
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
            self.narrator.tell(entry, story);
        }
    }
}

pub fn json_lines(trace: &Trace) -> String {
    trace.entries.iter().map(|entry| format!("{}\n", serde_json::json!(entry))).collect()
}

/// One line, so that nobody takes a prediction for a fact.
pub fn shares(forecast: &Forecast) -> String {
    const SHOWN: usize = 8;
    let mut counts: Vec<_> = forecast.counts.iter().collect();
    if counts.len() > SHOWN {
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    }
    let share = |(output, count): &(&String, &u64)| {
        format!("{} {:.1}%", output.replace('\n', " / "), 100.0 * **count as f64 / forecast.playouts as f64)
    };
    let shares: Vec<String> = counts.iter().take(SHOWN).map(share).collect();
    format!(
        "forecast from {} playouts, as the input leaves the game open: {} (margin {:.1} points){}",
        forecast.playouts,
        shares.join(", "),
        100.0 * margin(forecast),
        if is_too_close(forecast) { "; too close to call" } else { "" }
    )
}

/// Each output, with its share of the playouts.
pub fn rates(forecast: &Forecast) -> impl Iterator<Item = (&String, Rate)> {
    forecast.counts.iter().map(|(output, count)| (output, Rate::new(*count, forecast.playouts)))
}

/// The furthest that any share's interval reaches from it.
fn margin(forecast: &Forecast) -> f64 {
    let reaches = rates(forecast).flat_map(|(_, rate)| rate.interval().map(|end| (end - rate.value()).abs()));
    reaches.fold(0.0, f64::max)
}

/// The two best shares come from one sample, so the test is whether the playouts that gave either could be an even split.
pub fn is_too_close(forecast: &Forecast) -> bool {
    let mut counts: Vec<u64> = forecast.counts.values().copied().collect();
    counts.sort_unstable();
    let [best, second] = [counts.pop(), counts.pop()].map(Option::unwrap_or_default);
    let [lowest, _] = Rate::new(best, best + second).interval();
    lowest <= 0.5
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(counts: [u64; 3]) -> String {
        let outputs = ["a", "b", "c"].map(str::to_owned);
        shares(&Forecast { playouts: counts.iter().sum(), counts: outputs.into_iter().zip(counts).collect(), steps: 0 })
    }

    #[test]
    fn the_margin_is_that_of_the_widest_interval() {
        assert!(line([50, 25, 25]).ends_with("a 50.0%, b 25.0%, c 25.0% (margin 9.6 points)"));
    }

    /// A lead is noise up to 1.96 times the root of the two counts together, which is 58.8 here.
    #[test]
    fn a_lead_within_noise_is_too_close_to_call() {
        assert!(line([421, 100, 479]).ends_with("; too close to call"));
        assert!(line([420, 100, 480]).ends_with("points)"));
        assert!(line([100, 800, 100]).ends_with("points)"));
    }
}
