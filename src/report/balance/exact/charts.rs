//! One variant's figures as bar charts, which the terminal and the page both draw.

use super::Solved;
use super::rows::{Row, Section, histogram, quantile};
use super::sentences::{chance, mean};
use crate::report::balance::charts::{Bar, Chart, Room};
use crate::report::balance::numbers::grouped;

/// A longer fraction is left to the JSON and the CSV.
const LONGEST_FRACTION: usize = 24;

pub fn charts(solved: &Solved<'_>, room: Room) -> Vec<Chart> {
    let rows = solved.telling_rows();
    let is_charted = |rows: &&[Row]| !matches!(rows[0].section, Section::Turns | Section::Rounds | Section::Faults);
    let sections = rows.chunk_by(|a, b| a.section == b.section).filter(is_charted);
    let mut charts: Vec<Chart> = sections.map(|rows| chart(rows, room)).collect();
    charts.extend(lengths(solved, room).into_iter().chain(first_choice(solved, room)));
    charts
}

fn chart(rows: &[Row], room: Room) -> Chart {
    let (section, mut shown) = (rows[0].section, Vec::from_iter(rows));
    let most = if section == Section::Squares { room.squares } else { room.bars };
    if rows.len() > most || matches!(section, Section::Rules | Section::Choices) {
        shown.sort_by(|a, b| b.value.total_cmp(&a.value));
        shown.truncate(most);
    }
    let floor = shown.iter().map(|row| row.value).fold(0.0, f64::min);
    let bar = |row: &&Row| Bar {
        label: row.label.clone(),
        // Measures have no scale in common.
        value: if section == Section::Measures { 0.0 } else { row.value - floor },
        interval: None,
        figure: row.figure(),
        detail: row.fraction.clone().filter(|fraction| fraction.len() <= LONGEST_FRACTION).unwrap_or_default(),
    };
    let bars: Vec<Bar> = shown.iter().map(bar).collect();
    let kind = match section {
        Section::Squares => "share",
        _ if rows.iter().all(|row| row.is_chance) => "chance",
        _ => "mean",
    };
    let detail = if bars.iter().any(|bar| !bar.detail.is_empty()) { "exactly" } else { "" };
    let cut = || format!("The top {most} of {}; --csv and --json have all.", grouped(rows.len() as u64));
    Chart::new(section.names().1, [kind, detail], bars).note((shown.len() < rows.len()).then(cut))
}

fn lengths(solved: &Solved<'_>, room: Room) -> Option<Chart> {
    let details = solved.solution.details.as_ref()?;
    let bar = |(from, to, share): (usize, usize, f64)| Bar {
        label: if from == to { from.to_string() } else { format!("{from}-{to}") },
        value: share,
        interval: None,
        figure: chance(share),
        detail: String::new(),
    };
    let bars = histogram(&details.lengths, room.bins as usize).into_iter().map(bar).collect();
    let [least, median] = [quantile(&details.lengths, 0.0)?, quantile(&details.lengths, 0.5)?];
    let title = if details.is_in_turns { "Length in turns" } else { "Length in rounds" };
    let left = solved.shares().finished() - details.lengths.iter().sum::<f64>();
    let chart = Chart::new(title, ["chance", ""], bars).note(Some(format!("Median {median}, and at least {least}.")));
    let longer = || format!("Longer games were not followed: {} of all.", chance(left));
    Some(Chart { is_histogram: true, ..chart.note((left > 1e-6).then(longer)) })
}

fn first_choice(solved: &Solved<'_>, room: Room) -> Option<Chart> {
    let decision = solved.first_choice.as_ref()?;
    let shown = &decision.options[..decision.options.len().min(room.bars)];
    let floor = shown.iter().map(|option| option.payoff).fold(0.0, f64::min);
    let bar = |option: &crate::solve::Ranked| Bar {
        label: option.label.clone(),
        value: Some(option.payoff - floor).filter(|value| *value > 1e-9).unwrap_or(0.0),
        interval: None,
        figure: mean(option.payoff),
        detail: if option.chance > 0.0 { "best" } else { "" }.to_owned(),
    };
    let cut = || format!("The best {} of {} options.", shown.len(), decision.options.len());
    let chart = Chart::new("The first choice", ["payoff", ""], shown.iter().map(bar).collect());
    let asked = format!("Seat {} is asked: {}", decision.seat, decision.question);
    Some(chart.note(Some(asked)).note((shown.len() < decision.options.len()).then(cut)))
}
