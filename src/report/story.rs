//! A trace as a story or as JSON Lines, and a forecast's shares.

use std::fmt::Write;

use crate::runtime::Trace;
use crate::tools::forecast::Forecast;

pub fn text(trace: &Trace) -> String {
    let has_several_games = trace.entries.last().is_some_and(|last| last.game > 1);
    let (mut story, mut game, mut round) = (String::new(), None, None);
    for (entry, say) in trace.entries.iter().filter_map(|entry| Some((entry, entry.say.as_ref()?))) {
        if game.replace(entry.game) != Some(entry.game) && has_several_games {
            let _ = writeln!(story, "{}=== Game {} ===", if story.is_empty() { "" } else { "\n" }, entry.game);
            round = None;
        }
        let _ = match round.replace(entry.round) {
            Some(last) if last == entry.round => Ok(()),
            _ if entry.round == 0 => writeln!(story, "Before play"),
            _ => writeln!(story, "Round {}", entry.round),
        };
        let _ = writeln!(story, "  {say}");
    }
    story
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
    format!("forecast from {} playouts, as the input leaves the game open: {}", forecast.playouts, shares.join(", "))
}
