//! The charts of a solution.

use super::Solved;
use crate::study::report::charts::{Bar, Chart, Room};
use crate::study::report::numbers::{exact_chance, exact_mean};
use crate::study::simulate::{Scope, Section, Table};

pub fn charts(solved: &Solved<'_>, room: Room) -> Vec<Chart> {
    let mut charts = Vec::new();
    for &section in solved.compared() {
        let mut rows = solved.rows(section);
        rows.retain(|row| row.scope == Scope::People);
        if rows.is_empty() || matches!(section, Section::Turns | Section::Rounds | Section::Faults) {
            continue;
        }
        let most = if section == Section::Squares { room.squares } else { room.bars };
        let mut chart = Chart::of_rows(section.names().1, rows, most);
        // Measures have no scale in common.
        if section == Section::Measures {
            chart.bars.iter_mut().for_each(|bar| bar.value = 0.0);
        }
        charts.push(chart);
    }
    charts.extend(lengths(solved, room).into_iter().chain(first_choice(solved, room)));
    charts
}

fn lengths(solved: &Solved<'_>, room: Room) -> Option<Chart> {
    let details = solved.solution.details.as_ref()?;
    let least = details.quantile(0.0)?;
    let summary = match details.quantile(0.5) {
        Some(median) => format!("Median {median}, and at least {least}."),
        None => format!("At least {least}."),
    };
    let title = if details.is_in_turns { "Length in turns" } else { "Length in rounds" };
    let chart = Chart::of_bins(title, ["chance", ""], &solved.bins(details, room.bins), "-").note(Some(summary));
    let longer = || format!("Longer games were not followed: {} of all.", exact_chance(details.longer));
    Some(chart.note((details.longer > 1e-6).then(longer)))
}

fn first_choice(solved: &Solved<'_>, room: Room) -> Option<Chart> {
    let decision = solved.first_choice.as_ref()?;
    let shown = &decision.options[..decision.options.len().min(room.bars)];
    let floor = shown.iter().map(|option| option.payoff).fold(0.0, f64::min);
    let bar = |option: &crate::solve::Ranked| Bar {
        label: option.label.clone(),
        value: Some(option.payoff - floor).filter(|value| *value > 1e-9).unwrap_or(0.0),
        interval: None,
        figure: exact_mean(option.payoff),
        detail: if option.chance > 0.0 { "best" } else { "" }.to_owned(),
    };
    let cut = || format!("The best {} of {} options.", shown.len(), decision.options.len());
    let chart = Chart::new(Section::FirstChoice.names().1, ["payoff", ""], shown.iter().map(bar).collect());
    let asked = format!("Seat {} is asked: {}", decision.seat, decision.question);
    Some(chart.note(Some(asked)).note((shown.len() < decision.options.len()).then(cut)))
}
