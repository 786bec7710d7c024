//! The report for a terminal of 80 columns.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::charts::{Bar, Chart, Column, Room};
use super::side_by_side::{self, Entry};
use super::{Findings, Origin, Report, estimated};
use crate::lang::diagnostics::printable;
use crate::study::simulate::{Compared, Section};

const WIDTH: usize = 80;
const LABEL: usize = 32;
const BAR: usize = 30;
const SHORTEST_BAR: usize = 5;
const ROOM: Room = Room { bars: 16, squares: 8, bins: 12 };
/// With more variants than this, each is a row of the comparison, and no column.
const SIDE_BY_SIDE: usize = 4;
/// A column of the comparison, with its mark.
const CELL: usize = 11;
/// The most agents, camps, seats or measures where each variant is a row.
const FURTHER: usize = 12;

pub fn text(report: &Report<'_>) -> String {
    let mut page = TextPage::default();
    let (origin, first) = (&report.origins[0], report.findings[0]);
    page.paragraph(0, &report.headline());
    if !report.compares() {
        page.paragraph(0, &first.remarks().join(" "));
    }
    page.paragraph(0, &format!("{}: {}", report.title(), report.extent));
    page.paragraph(0, &report.who_played());
    if !report.compares() {
        page.found(origin, first, "");
        first.charts(ROOM).iter().for_each(|chart| page.chart(chart));
        page.replays(origin, first, "");
        return page.text;
    }
    if report.is_exact() {
        page.exact_variants(report);
    } else if report.origins.len() <= SIDE_BY_SIDE {
        page.variants_as_columns(report);
    } else {
        page.variants_as_rows(report);
    }
    report.variants().for_each(|(origin, findings)| page.found(origin, findings, &format!("{}: ", origin.label)));
    page.text
}

#[derive(Default)]
pub(super) struct TextPage {
    pub text: String,
}

impl TextPage {
    pub fn line(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    pub fn paragraph(&mut self, indent: usize, text: &str) {
        let mut line = String::new();
        for word in one_line(text).split_whitespace().map(|word| fitted(word, WIDTH - indent)) {
            if !line.is_empty() && indent + line.width() + word.width() > WIDTH {
                self.line(&format!("{:indent$}{}", "", std::mem::take(&mut line)));
            }
            line += &(word + " ");
        }
        if !line.is_empty() {
            self.line(&format!("{:indent$}{line}", ""));
        }
    }

    fn chart(&mut self, chart: &Chart) {
        let widest = |least: usize, of: fn(&Bar) -> &String| {
            chart.bars.iter().map(|bar| one_line(of(bar)).width()).fold(least, usize::max)
        };
        let width_of = |column: &Column| {
            column.cells.iter().map(|cell| cell.width()).fold(column.heading.width(), usize::max).max(6) + 1
        };
        let widths: Vec<usize> = chart.columns.iter().map(width_of).collect();
        let further = |cell: &dyn Fn(&Column) -> &String| -> String {
            chart.columns.iter().zip(&widths).map(|(column, width)| format!("{:>width$}", cell(column))).collect()
        };
        let (figure, detail) = (widest(7, |bar| &bar.figure), widest(12, |bar| &bar.detail));
        let left = WIDTH.saturating_sub(figure + detail + widths.iter().sum::<usize>() + 7);
        let longest = if chart.columns.is_empty() { LABEL } else { left.clamp(18, LABEL) };
        let label = widest(chart.title.width() - 2, |bar| &bar.label).clamp(18, longest);
        let room = left.saturating_sub(label).min(BAR);
        let [figures, details] = if chart.bars.is_empty() { ["", ""] } else { chart.headings };
        self.line("");
        let (title, headings) = (padded(&chart.title, label + 2), further(&|column| &column.heading));
        self.line(&format!("{title} {figures:>figure$}  {details:>detail$}{headings}"));
        for (index, bar) in chart.bars.iter().enumerate() {
            // An option's name comes before what it does.
            let kept = if chart.columns.is_empty() { label / 3 } else { label * 2 / 3 };
            let (name, cells) =
                (padded(&cut_after(&bar.label, kept, label), label), further(&|column| &column.cells[index]));
            // A short bar would only mislead.
            let drawn = if room < SHORTEST_BAR && !cells.is_empty() {
                String::new()
            } else {
                drawn(bar.value / chart.full, room)
            };
            self.line(&format!("  {name} {:>figure$}  {:>detail$}{cells}  {drawn}", bar.figure, bar.detail));
        }
        chart.drawing.iter().for_each(|line| self.line(&format!("  {line}")));
        chart.notes.iter().for_each(|note| self.paragraph(2, note));
    }

    /// A command is never wrapped, so that it can be copied.
    fn commands(&mut self, commands: &[(String, String)], whose: &str) {
        for (what, command) in commands {
            self.paragraph(0, &format!("{whose}{what}"));
            self.line(&format!("  {}", printable(command)));
        }
    }

    fn replays(&mut self, origin: &Origin, findings: &dyn Findings, whose: &str) {
        let replays = findings.games().map(|games| estimated::replays(origin, games)).unwrap_or_default();
        if !replays.is_empty() {
            self.line("");
        }
        self.commands(&replays, whose);
    }

    fn found(&mut self, origin: &Origin, findings: &dyn Findings, whose: &str) {
        if let Some((heading, games)) = findings.games().and_then(|games| estimated::found(origin, games)) {
            self.line("");
            self.paragraph(0, &format!("{whose}{heading}"));
            self.commands(&games, "");
        }
    }

    fn table_row(&mut self, label: &str, width: usize, cells: impl Iterator<Item = String>) {
        let cells = cells.map(|cell| " ".repeat(CELL.saturating_sub(cell.width())) + &cell);
        self.line(&(padded(label, width) + &cells.collect::<String>()));
    }

    fn variants_as_columns(&mut self, report: &Report<'_>) {
        let letters = || ('A'..).take(report.origins.len());
        for (index, (letter, (origin, findings))) in letters().zip(report.variants()).enumerate() {
            self.line("");
            self.line(&format!("{letter}  {}", fitted(&origin.label, WIDTH - 3)));
            self.paragraph(3, &findings.headline());
            if index > 0 {
                self.paragraph(3, &side_by_side::differences(report, index));
            }
        }
        for group in side_by_side::groups(report, ROOM.bars) {
            self.line("");
            self.table_row(group.title, LABEL + 2, letters().map(|letter| format!("{letter} ")));
            for line in &group.lines {
                self.table_row(
                    &format!("  {}", fitted(&line.label, LABEL)),
                    LABEL + 2,
                    line.entries.iter().map(marked),
                );
            }
            self.paragraph(2, group.left_out.as_deref().unwrap_or_default());
        }
        self.line("");
        self.paragraph(0, &side_by_side::method(report));
        for (letter, (origin, findings)) in letters().zip(report.variants()) {
            self.replays(origin, findings, &format!("{letter}  "));
        }
    }

    /// They are numbered, and come in tables of a few each. No figure is marked, as every digit counts.
    fn exact_variants(&mut self, report: &Report<'_>) {
        let groups = side_by_side::groups(report, ROOM.bars);
        for start in (0..report.origins.len()).step_by(SIDE_BY_SIDE) {
            let shown = start..report.origins.len().min(start + SIDE_BY_SIDE);
            self.line("");
            for index in shown.clone() {
                let findings = report.findings[index];
                self.paragraph(0, &format!("{}. {}", index + 1, report.origins[index].label));
                self.paragraph(3, &format!("{}. {}", findings.headline(), findings.remarks().join(" ")));
            }
            for group in &groups {
                self.line("");
                self.table_row(group.title, LABEL, shown.clone().map(|index| format!(" {:>CELL$}", index + 1)));
                for line in &group.lines {
                    let entries = &line.entries[shown.clone()];
                    if entries.iter().any(|entry| entry.figure != "-") {
                        let cells = entries.iter().map(|entry| format!(" {:>CELL$}", entry.figure));
                        self.table_row(&format!("  {}", fitted(&line.label, LABEL - 2)), LABEL, cells);
                    }
                }
                self.paragraph(2, group.left_out.as_deref().unwrap_or_default());
            }
        }
    }

    fn variants_as_rows(&mut self, report: &Report<'_>) {
        let others = side_by_side::key_rows(report, 0).len();
        let main = side_by_side::key_rows(report, 5 - others);
        let further = side_by_side::further_rows(report, &main, FURTHER);
        let shown = [main.clone(), further.concat()].concat();
        // Rounds go with turns, and would add one to every row.
        let is_hidden =
            |row: &&Compared| row.section != Section::Rounds && !shown.iter().any(|other| std::ptr::eq(*other, *row));
        let hidden: Vec<usize> = (0..report.origins.len())
            .map(|index| report.comparison.differences(index).filter(is_hidden).count())
            .collect();
        self.tables_of_variants(report, &main, &hidden);
        further.iter().for_each(|rows| self.tables_of_variants(report, rows, &[]));
        self.line("");
        self.paragraph(0, &side_by_side::method(report));
        self.paragraph(0, "These are the main figures, and +N counts such differences in others. --csv, --json and --html have the rest.");
    }

    /// A column for each figure, in as many tables as that takes. The first ends with the `hidden` differences.
    fn tables_of_variants(&mut self, report: &Report<'_>, mut figures: &[&Compared], mut hidden: &[usize]) {
        let (heading, names) = report.row_names();
        let width = names.iter().map(|name| name.width() + 2).fold(heading.width(), usize::max).min(LABEL);
        while !figures.is_empty() {
            let mut columns: Vec<Vec<String>> = Vec::new();
            let mut room = WIDTH - 6 - width;
            for row in figures {
                let label = fitted(&side_by_side::full_label(row), LABEL - 2) + " ";
                let cells: Vec<String> =
                    [label].into_iter().chain(side_by_side::line(row).entries.iter().map(marked)).collect();
                let wide = cells.iter().map(|cell| cell.width() + 1).fold(CELL, usize::max);
                let Some(left) = room.checked_sub(wide) else { break };
                room = left;
                columns.push(cells.iter().map(|cell| " ".repeat(wide - cell.width()) + cell).collect());
            }
            figures = &figures[columns.len().max(1)..];
            self.line("");
            self.table_row(&heading, width, columns.iter().map(|column| column[0].clone()));
            for (index, name) in names.iter().enumerate() {
                let more = hidden.get(index).filter(|more| **more > 0).map(|more| format!("  +{}", more.min(&999)));
                let cells: String = columns.iter().map(|column| column[index + 1].clone()).chain(more).collect();
                self.line(&(padded(&format!("  {}", fitted(name, width - 2)), width) + &cells));
            }
            hidden = &[];
        }
    }
}

fn marked(entry: &Entry) -> String {
    format!("{}{}", entry.figure, if entry.is_beyond_noise { '*' } else { ' ' })
}

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// Cuts out the middle of what is too wide, because paths differ at either end.
fn fitted(text: &str, width: usize) -> String {
    cut_after(text, width / 3, width)
}

/// If it is too wide, so many columns of its start are kept, and its end gets the rest.
fn cut_after(text: &str, kept: usize, width: usize) -> String {
    let text = one_line(text);
    if text.width() <= width {
        return text;
    }
    let start: String = within(text.chars(), kept).into_iter().collect();
    let end = within(text.chars().rev(), width.saturating_sub(start.width() + 1));
    start + "…" + &end.iter().rev().collect::<String>()
}

/// As many as fit in so many columns.
fn within(characters: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
    let mut kept = Vec::new();
    for character in characters {
        let Some(left) = room.checked_sub(character.width().unwrap_or(0)) else { break };
        room = left;
        kept.push(character);
    }
    kept
}

pub(super) fn padded(text: &str, width: usize) -> String {
    let text = fitted(text, width);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// A bar in eighths of a column. Whatever is above 0 shows.
fn drawn(share: f64, columns: usize) -> String {
    let eighths = ((share * columns as f64 * 8.0).round() as usize).max(usize::from(share > 0.0));
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
