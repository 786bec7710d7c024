//! Measures and found games, as charts and in words.

use super::charts::{Bar, Chart, Room};
use super::numbers::{amount, counted, figure, grouped, percent, range, signed};
use super::{Origin, Study};
use crate::diagnostics::{Diagnostic, shorten};
use crate::tools::simulate::{Balance, Figure, Measured, Rate};

pub fn chart(measured: &Measured<'_>, room: Room) -> Chart {
    let (name, whole) = (&measured.measure.name, &measured.whole);
    let title = format!("Measure {name}");
    let chart = match (whole.figure, &measured.measure.by) {
        (None, _) => Chart::new(&title, ["", ""], Vec::new()),
        (Some(_), Some(by)) => {
            let groups = measured.groups.iter().filter_map(|(name, group)| Some((name.clone(), group.figure?)));
            Chart::of_figures(&format!("{title} by {}", by.text), groups.collect(), room)
        }
        (Some(rate @ Figure::Rate(_)), None) => Chart::of_figures(&title, vec![("true".to_owned(), rate)], room),
        (Some(_), None) => {
            let bars = whole.spread.histogram(room.bins).into_iter().map(|band| {
                let label =
                    if band.from == band.to { band.to.to_string() } else { format!("{} to {}", band.from, band.to) };
                let value = Rate::new(band.count, whole.count).value();
                Bar { label, value, interval: None, figure: percent(value), detail: grouped(band.count) }
            });
            Chart { is_histogram: true, ..Chart::new(&title, ["share", "values"], bars.collect()) }
        }
    };
    let failures = (measured.failures > 0).then(|| format!("It failed in {}.", counted(measured.failures, "game")));
    chart.note(Some(summary(measured))).note(failures)
}

fn summary(measured: &Measured<'_>) -> String {
    let (whole, values) = (&measured.whole, counted(measured.whole.count, "value"));
    let (Some(mean), Some([least, most])) = (whole.figure, whole.spread.ends()) else {
        return "It has no values.".to_owned();
    };
    let interval = mean.interval().map_or(String::new(), |_| format!(" ({})", range(mean)));
    match mean {
        Figure::Rate(_) => format!("True for {}{interval} of {values}.", figure(mean)),
        _ => {
            let deviation = amount(whole.deviation.unwrap_or_default());
            format!("Mean {}{interval}, sd {deviation}, from {least} to {most}; {values}.", signed(mean.value()))
        }
    }
}

/// What `--find` or `--find-max` came to, and each game with the command that plays it again.
pub fn found(origin: &Origin, balance: &Balance<'_>) -> Option<(String, Vec<(String, String)>)> {
    let found = balance.found.as_ref()?;
    let (count, shown) = (found.whole.count, found.best.len());
    let which = match (found.measure.is_rate, shown) {
        (_, 0) => String::new(),
        (true, _) if shown as u64 == count => ":".to_owned(),
        (true, _) => format!("; the first {shown}:"),
        (false, _) => format!("; the highest {shown}:"),
    };
    let share = percent(balance.per_game(count));
    let game = |(game, value): &(u64, i64)| {
        let value = if found.measure.is_rate { String::new() } else { format!(": {value}") };
        (format!("Game {game}{value}"), origin.replay(*game))
    };
    let heading = format!("Found {} of {} ({share}){which}", grouped(count), counted(balance.games, "game"));
    Some((heading, found.best.iter().map(game).collect()))
}

/// For each measure that failed, or had too many groups.
pub fn measure_warnings(study: &Study<'_>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (origin, balance) in study.variants() {
        let whose = if study.compares() { format!("{}: ", shorten(&origin.label)) } else { String::new() };
        for measured in balance.measures.iter().chain(&balance.found) {
            let name = &measured.measure.name;
            if let Some((game, cause)) = &measured.first_failure {
                let (failures, games) = (grouped(measured.failures), counted(balance.games, "game"));
                let warning = cause.clone().into_warning(&format!("{whose}`{name}` failed in {failures} of {games}"));
                let warning = warning.note("such a game gives it no values, and counts as usual for all else");
                warnings.push(warning.help(format!("to watch the first: {}", origin.replay(*game))));
            }
            if measured.ungrouped() > 0 {
                let (limit, left) = (crate::limits::MEASURE_GROUPS, counted(measured.ungrouped(), "value"));
                let warning =
                    Diagnostic::warning(format!("{whose}`{name}` has more than {limit} groups, which is the limit"));
                warnings.push(warning.note(format!("the lowest are kept, and the groups leave out {left}")));
            }
        }
    }
    warnings
}
