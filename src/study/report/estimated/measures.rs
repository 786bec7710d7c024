//! Measures and found games, as charts and in words.

use crate::lang::diagnostics::Diagnostic;
use crate::study::report::Origin;
use crate::study::report::charts::{Chart, Room};
use crate::study::report::numbers::{amount, counted, figure, grouped, percent, range, signed};
use crate::study::simulate::{Balance, Figure, Measured, Row, Section};

pub fn chart(measured: &Measured<'_>, room: Room) -> Chart {
    let (name, whole) = (&measured.measure.name, &measured.whole);
    let title = format!("Measure {name}");
    let chart = match (whole.figure, &measured.measure.by) {
        (None, _) => Chart::new(&title, ["", ""], Vec::new()),
        (Some(_), Some(by)) => {
            let groups = measured.groups.iter().map(|(name, group)| Row::new(Section::Groups, name, group.figure));
            Chart::of_rows(&format!("{title} by {}", by.text), groups.collect(), room.bars)
        }
        (Some(rate @ Figure::Rate(_)), None) => {
            Chart::of_rows(&title, vec![Row::new(Section::Measures, "true", rate)], 1)
        }
        (Some(_), None) => Chart::of_bins(&title, ["share", "values"], &whole.histogram(room.bins), " to "),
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
pub fn warnings(balance: &Balance<'_>, origin: &Origin, whose: &str) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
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
    warnings
}
