//! The figures for a spreadsheet: one figure of one variant on each line.

use std::collections::HashMap;

use super::{Findings, Report};
use crate::lang::diagnostics::printable;
use crate::study::simulate::{Figure, Landings, Row, Scope, Section};

const OF_ESTIMATES: [&str; 9] =
    ["variant", "section", "name", "count", "value", "ci_low", "ci_high", "change", "beyond_noise"];
const OF_EXACT_VALUES: [&str; 6] = ["variant", "section", "name", "value", "change", "fraction"];

#[derive(Default)]
pub struct Line {
    section: &'static str,
    name: String,
    count: Option<u64>,
    value: Option<f64>,
    interval: Option<[f64; 2]>,
    fraction: Option<String>,
}

impl Line {
    pub fn new(section: &'static str, name: impl ToString, count: Option<u64>, value: Option<f64>) -> Self {
        Self { section, name: name.to_string(), count, value, ..Self::default() }
    }

    pub fn of(section: &'static str, name: impl ToString, figure: Figure) -> Self {
        Self { interval: figure.interval(), ..Self::new(section, name, figure.count(), Some(figure.value())) }
    }
}

pub fn csv(report: &Report<'_>) -> Result<Vec<u8>, csv::Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(if report.is_exact() { &OF_EXACT_VALUES[..] } else { &OF_ESTIMATES })?;
    let compared: HashMap<_, _> =
        report.comparison.rows.iter().map(|row| ((row.section.names().0, row.key.as_str()), row)).collect();
    for (index, (origin, findings)) in report.variants().enumerate() {
        let variant = inert(&origin.label);
        let rows = findings.sections().into_iter().flat_map(|section| -> Box<dyn Iterator<Item = Row>> {
            match section {
                Section::Squares => Box::new(findings.landings_by_square().map(Landings::row)),
                _ => Box::new(findings.rows(section).into_iter()),
            }
        });
        for line in head(report, findings).into_iter().chain(rows.flat_map(lines)) {
            let cell = compared.get(&(line.section, line.name.as_str())).and_then(|row| row.cells[index]);
            let (start, change) = ((&variant, line.section, inert(&line.name)), cell.and_then(|cell| cell.change));
            if report.is_exact() {
                // A spreadsheet would read "3/8" as a date.
                let fraction = line.fraction.map(|fraction| format!("'{fraction}"));
                writer.serialize((start, line.value.or(line.count.map(|count| count as f64)), change, fraction))?;
            } else {
                let ends = line.interval.map_or([None; 2], |ends| ends.map(Some));
                writer.serialize((
                    start,
                    line.count,
                    line.value,
                    ends,
                    change,
                    cell.and_then(|cell| cell.is_beyond_noise),
                ))?;
            }
        }
    }
    Ok(writer.into_inner().map_err(|error| error.into_error())?)
}

/// A spreadsheet takes a cell that starts like a formula for one, unless an apostrophe comes first.
pub fn inert(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn head(report: &Report<'_>, findings: &dyn Findings) -> Vec<Line> {
    let (mut lines, cast) = (Vec::new(), findings.cast());
    if let (Some(sample), Some(balance)) = (report.sample, findings.games()) {
        let run = [
            ("seed", sample.seed),
            ("games_asked", sample.games_asked),
            ("games", balance.games),
            ("interrupted", sample.interrupted.into()),
        ];
        lines.extend(run.map(|(name, count)| Line::new("run", name, Some(count), None)));
    }
    lines.extend(findings.csv_of_run());
    lines.extend(cast.agents.iter().map(|(agent, seats)| Line::new("played_by", agent, Some(*seats), None)));
    lines.extend(cast.at_random.iter().map(|choice| Line::new("at_random", choice, Some(1), None)));
    lines
}

/// Its figure, and then its details and its histogram.
fn lines(row: Row) -> Vec<Line> {
    let (mut lines, section) = (Vec::new(), row.section.names().0);
    if let Some(figure) = row.figure
        && row.scope >= Scope::Scripts
    {
        lines.push(Line { fraction: row.fraction, ..Line::of(section, &row.key, figure) });
    }
    let (of_details, of_bins, whose) = match row.section {
        Section::Turns => (section, "turns_histogram", String::new()),
        Section::Rounds => (section, "rounds_histogram", String::new()),
        Section::Measures => ("measure_details", "measure_histograms", row.key + " "),
        _ => return lines,
    };
    for (name, fact) in &row.facts {
        let line = |count, value| Line::new(of_details, format!("{whose}{name}"), count, value);
        match *name {
            "count" | "failures" => lines.push(line(fact.as_u64(), None)),
            "median" | "min" | "max" | "sd" if fact.is_number() || row.section == Section::Measures => {
                lines.push(line(None, fact.as_f64()));
            }
            _ => {}
        }
    }
    // "1-5" would be read as a date.
    let bins = row.histogram.iter().flatten();
    lines.extend(bins.map(|bin| Line::of(of_bins, format!("{whose}{} to {}", bin.from, bin.to), bin.share)));
    lines
}
