//! Rows of figures as bar charts, which the terminal and the page both draw.

use serde::Serialize;

use super::numbers::{figure, grouped, range, signed};
use crate::study::simulate::{Bin, Figure, Row, Scope, Section};

/// A longer fraction is left to the JSON and the CSV.
const LONGEST_FRACTION: usize = 24;

#[derive(Clone, PartialEq, Serialize)]
pub struct Chart {
    pub title: String,
    /// What each bar's `figure` and `detail` are.
    pub headings: [&'static str; 2],
    pub bars: Vec<Bar>,
    /// The value of a bar that fills the chart.
    pub full: f64,
    /// A value to mark, such as the fair share.
    pub mark: Option<f64>,
    pub is_histogram: bool,
    /// Further figures, after the details.
    pub columns: Vec<Column>,
    /// Lines that only the terminal shows, below the bars.
    #[serde(skip)]
    pub drawing: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Column {
    pub heading: String,
    /// By bar.
    pub cells: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Bar {
    pub label: String,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub figure: String,
    pub detail: String,
}

/// How much a medium has room for.
#[derive(Clone, Copy)]
pub struct Room {
    pub bars: usize,
    pub squares: usize,
    pub bins: u64,
}

impl Chart {
    pub fn new(title: &str, headings: [&'static str; 2], bars: Vec<Bar>) -> Self {
        let ends = bars.iter().map(|bar| bar.interval.map_or(bar.value, |[_, high]| high));
        let full = ends.fold(f64::MIN_POSITIVE, f64::max);
        Self {
            title: title.to_owned(),
            headings,
            bars,
            full,
            mark: None,
            is_histogram: false,
            columns: Vec::new(),
            drawing: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Of too many rows, it keeps those that matter most for their kind of figure.
    pub fn of_rows(title: &str, mut rows: Vec<Row>, most: usize) -> Self {
        rows.retain(|row| row.scope >= Scope::Scripts);
        Self::of_some_rows(title, rows.len(), rows, most)
    }

    /// `rows` are those among `all` that may be kept.
    pub fn of_some_rows(title: &str, all: usize, mut rows: Vec<Row>, most: usize) -> Self {
        let kind = rows.first().and_then(|row| row.figure);
        let is_of_a_measure =
            rows.first().is_some_and(|row| matches!(row.section, Section::Measures | Section::Groups));
        let by_value = |rows: &mut Vec<Row>| rows.sort_by(|a, b| b.value().total_cmp(&a.value()));
        let kept = match kind {
            // Either end may be what is unfair.
            Some(Figure::Rate(_)) if !is_of_a_measure => {
                if all > 2 * most {
                    by_value(&mut rows);
                    rows.drain(most / 2..all - most / 2);
                }
                format!("The {} highest and lowest", most / 2)
            }
            Some(Figure::Rate(_) | Figure::Mean(_)) => {
                keep_the_extremes(&mut rows, most);
                format!("The {} highest and lowest", most / 2)
            }
            _ => {
                if all > most || rows.iter().any(|row| matches!(row.section, Section::Rules | Section::Choices)) {
                    by_value(&mut rows);
                }
                rows.truncate(most);
                format!("The top {most}")
            }
        };
        // A mean may be below 0, so the bars start from the lowest that any of them may be.
        let lowest = |figure: Figure| figure.interval().map_or(figure.value(), |[low, _]| low);
        let floor = rows.iter().filter_map(|row| row.figure).map(lowest).fold(0.0, f64::min);
        let bars: Vec<Bar> = rows.iter().filter_map(|row| Bar::of_row(row, floor)).collect();
        let mut chart = Self::new(title, headings(&rows, &bars), bars);
        if floor < 0.0 && matches!(kind, Some(Figure::Mean(_))) {
            chart.notes.push(format!("The bars start from {}.", signed(floor)));
        }
        if rows.len() < all {
            chart.notes.push(format!("{kept} of {}; --csv and --json have all.", grouped(all as u64)));
        }
        chart
    }

    /// `joint` stands between the ends of a bin.
    pub fn of_bins(title: &str, headings: [&'static str; 2], bins: &[Bin], joint: &str) -> Self {
        let bar = |bin: &Bin| {
            let label =
                if bin.from == bin.to { bin.from.to_string() } else { format!("{}{joint}{}", bin.from, bin.to) };
            Bar::new(label, bin.share, 0.0)
        };
        Self { is_histogram: true, ..Self::new(title, headings, bins.iter().map(bar).collect()) }
    }

    pub fn note(mut self, note: Option<String>) -> Self {
        self.notes.extend(note);
        self
    }
}

/// They stay in their order, which may be that of rounds.
fn keep_the_extremes(rows: &mut Vec<Row>, most: usize) {
    if rows.len() <= most {
        return;
    }
    let mut numbered = Vec::from_iter(std::mem::take(rows).into_iter().enumerate());
    numbered.sort_by(|(_, a), (_, b)| a.value().total_cmp(&b.value()));
    numbered.drain(most / 2..numbered.len() - most / 2);
    numbered.sort_by_key(|(number, _)| *number);
    rows.extend(numbered.into_iter().map(|(_, row)| row));
}

fn headings(rows: &[Row], bars: &[Bar]) -> [&'static str; 2] {
    let is_chance = |row: &Row| matches!(row.figure, Some(Figure::Exact { is_chance: true, .. }));
    let exactly = if bars.iter().any(|bar| !bar.detail.is_empty()) { "exactly" } else { "" };
    match rows.first().and_then(|row| row.figure) {
        None => ["", ""],
        Some(Figure::Rate(_)) => ["rate", "95% interval"],
        Some(Figure::Mean(_)) => ["mean", "95% interval"],
        Some(Figure::Share { .. }) => ["share", "landings"],
        Some(Figure::PerGame { .. }) => ["a game", "in all"],
        Some(Figure::Exact { .. }) if rows[0].section == Section::Squares => ["share", exactly],
        Some(Figure::Exact { .. }) => [if rows.iter().all(is_chance) { "chance" } else { "mean" }, exactly],
    }
}

impl Bar {
    /// It starts from `floor`.
    pub fn new(label: String, value: Figure, floor: f64) -> Self {
        Self {
            label,
            value: value.value() - floor,
            interval: value.interval().map(|ends| ends.map(|end| end - floor)),
            figure: figure(value),
            detail: match value {
                Figure::Rate(_) | Figure::Mean(_) => range(value),
                _ => value.count().map(grouped).unwrap_or_default(),
            },
        }
    }

    fn of_row(row: &Row, floor: f64) -> Option<Self> {
        let mut bar = Self::new(row.label.clone(), row.figure?, floor);
        if let Some(fraction) = row.fraction.as_ref().filter(|fraction| fraction.len() <= LONGEST_FRACTION) {
            bar.detail.clone_from(fraction);
        }
        Some(bar)
    }
}
