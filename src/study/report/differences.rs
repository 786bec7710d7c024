//! The figures of a comparison that differ beyond noise, each with its change. The page shows them first.

use serde::Serialize;

use super::Report;
use super::numbers::{figure, grouped, range, signed};
use super::side_by_side::full_label;
use crate::study::simulate::{Cell, Compared, Figure, Section};

#[derive(Serialize)]
pub struct Differences {
    lines: Vec<Line>,
    left_out: Option<String>,
}

#[derive(Serialize)]
struct Line {
    label: String,
    /// By variant.
    entries: Vec<Option<Entry>>,
}

#[derive(Serialize)]
struct Entry {
    figure: String,
    interval: String,
    /// From the first variant, and the interval of that. Only where it is beyond noise.
    change: Option<[String; 2]>,
}

pub fn differs(row: &Compared) -> bool {
    row.cells.iter().flatten().any(|cell| cell.differs())
}

/// The name of a figure by itself, as a heading.
pub fn title(row: &Compared) -> String {
    let name = full_label(row);
    match row.section {
        Section::Turns | Section::Rounds => format!("Mean length in {name}"),
        Section::Games => format!("No winner: {name}"),
        Section::Measures | Section::Groups => format!("Measure {name}"),
        Section::Endings => format!("Games with {name}"),
        _ => format!("Wins of {name}"),
    }
}

impl Differences {
    /// Who wins comes first. Seats and groups can be many, so they are otherwise last.
    pub fn of(report: &Report<'_>, most: usize) -> Option<Self> {
        let mut rows: Vec<&Compared> = report.comparison.rows.iter().filter(|row| differs(row)).collect();
        rows.sort_by_key(|row| {
            (row.section != report.comparison.winners, matches!(row.section, Section::Seats | Section::Groups))
        });
        let line = |row: &&Compared| Line {
            label: title(row),
            entries: row.cells.iter().map(|cell| cell.map(entry)).collect(),
        };
        let more = || format!("and {} more; --csv and --json have all", grouped((rows.len() - most) as u64));
        let lines = rows.iter().take(most).map(line).collect();
        (!rows.is_empty()).then(|| Self { lines, left_out: (rows.len() > most).then(more) })
    }
}

fn entry(cell: Cell) -> Entry {
    let is_rate = matches!(cell.figure, Figure::Rate(_));
    let size = |change: f64| match (is_rate, change > 0.0) {
        (true, _) => format!("{:+.1}", 100.0 * change),
        (false, true) => format!("+{}", signed(change)),
        (false, false) => signed(change),
    };
    let worded = |(change, [low, high]): (f64, [f64; 2])| {
        [size(change) + if is_rate { " points" } else { "" }, format!("{} to {}", size(low), size(high))]
    };
    let change = if cell.differs() { cell.change.zip(cell.change_interval).map(worded) } else { None };
    Entry { figure: figure(cell.figure), interval: range(cell.figure), change }
}
