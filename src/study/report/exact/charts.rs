//! The charts of a solution.

use super::Solved;
use crate::solve::Choice;
use crate::study::report::charts::{Bar, Chart, Room};
use crate::study::report::numbers::{exact_chance, exact_mean};
use crate::study::simulate::{Scope, Section, Table};

/// An option that is taken less often would be shown as 0%.
const RARE: f64 = 0.005;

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
    let (first, mut options) = (solved.first_choices.first()?, Vec::from_iter(solved.first_options()));
    let (is_mixed, are_several) = (options.iter().any(|(_, choice)| choice.is_mixed), solved.first_choices.len() > 1);
    if are_several {
        options.retain(|(_, choice)| choice.chance >= RARE);
    }
    let shown = &options[..options.len().min(room.bars)];
    let floor = shown.iter().map(|(_, choice)| choice.payoff).fold(0.0, f64::min);
    let bar = |(label, Choice { payoff, chance, .. }): &(String, Choice)| {
        let (value, figure, detail) = if is_mixed {
            (*chance, format!("{:.0}%", 100.0 * chance), format!("{payoff:+.3}"))
        } else {
            (payoff - floor, exact_mean(*payoff), if *chance > 0.0 { "best" } else { "" }.to_owned())
        };
        Bar { label: label.clone(), value: if value > 1e-9 { value } else { 0.0 }, interval: None, figure, detail }
    };
    let cut = match (shown.len(), options.len()) {
        (some, all) if some == all => None,
        _ if are_several => Some("`--policy` writes the rest.".to_owned()),
        (some, all) => Some(format!("The best {some} of {all} options.")),
    };
    let heads = if is_mixed { ["chance", "payoff"] } else { ["payoff", ""] };
    let chart = Chart::new(Section::FirstChoice.names().1, heads, shown.iter().map(bar).collect());
    let is_alike = solved.first_choices.iter().all(|other| other.question == first.question);
    let asked = if is_alike { format!(": {}", first.question) } else { format!(" `{}`.", first.choice) };
    Some(chart.note(Some(format!("Seat {} is asked{asked}", first.seat))).note(cut))
}
