//! The report for a terminal of 80 columns.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::charts::{Bar, Chart, Room, charts};
use super::side_by_side::{self, Entry, Line};
use super::{Origin, Study, sentences};
use crate::diagnostics::printable;
use crate::tools::simulate::{Balance, Section};

const WIDTH: usize = 80;
const LABEL: usize = 32;
const BAR: usize = 30;
const ROOM: Room = Room { bars: 16, squares: 8, bins: 12 };
/// With more variants than this, each is a row of the comparison, and no column.
const SIDE_BY_SIDE: usize = 4;
/// A column of the comparison, with its mark.
const CELL: usize = 11;

pub fn text(study: &Study<'_>) -> String {
    let mut page = Page::default();
    let (origin, balance) = (&study.origins[0], &study.balances[0]);
    page.paragraph(0, &if study.compares() { side_by_side::verdict(study) } else { sentences::headline(balance) });
    if !study.compares() {
        page.paragraph(0, &sentences::remarks(balance).join(" "));
    }
    page.paragraph(0, &format!("{}: {}", sentences::title(study), sentences::extent(study)));
    if !study.compares() {
        charts(balance, ROOM).iter().for_each(|chart| page.chart(chart));
        page.replays(origin, balance, "");
    } else if study.balances.len() <= SIDE_BY_SIDE {
        page.variants_as_columns(study);
    } else {
        page.variants_as_rows(study);
    }
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
}

impl Page {
    fn line(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    fn paragraph(&mut self, indent: usize, text: &str) {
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
        let label = widest(chart.title.width() - 2, |bar| &bar.label).clamp(18, LABEL);
        let (figure, detail) = (widest(7, |bar| &bar.figure), widest(12, |bar| &bar.detail));
        let room = WIDTH.saturating_sub(label + figure + detail + 7).min(BAR);
        let [figures, details] = if chart.bars.is_empty() { ["", ""] } else { chart.headings };
        self.line("");
        self.line(&format!("{} {figures:>figure$}  {details:>detail$}", padded(&chart.title, label + 2)));
        for bar in &chart.bars {
            let (name, drawn) = (padded(&bar.label, label), drawn(bar.value / chart.full, room));
            self.line(&format!("  {name} {:>figure$}  {:>detail$}  {drawn}", bar.figure, bar.detail));
        }
        chart.notes.iter().for_each(|note| self.paragraph(2, note));
    }

    /// A command is never wrapped, so that it can be copied.
    fn replays(&mut self, origin: &Origin, balance: &Balance<'_>, whose: &str) {
        for (index, (what, command)) in sentences::replays(origin, balance).iter().enumerate() {
            if index == 0 {
                self.line("");
            }
            self.paragraph(0, &format!("{whose}{what}"));
            self.line(&format!("  {}", printable(command)));
        }
    }

    fn table_row(&mut self, label: &str, width: usize, cells: impl Iterator<Item = String>) {
        let cells = cells.map(|cell| " ".repeat(CELL.saturating_sub(cell.width())) + &cell);
        self.line(&(padded(label, width) + &cells.collect::<String>()));
    }

    fn variants_as_columns(&mut self, study: &Study<'_>) {
        let letters = || ('A'..).take(study.balances.len());
        for (index, (letter, (origin, balance))) in letters().zip(study.variants()).enumerate() {
            self.line("");
            self.line(&format!("{letter}  {}", fitted(&origin.label, WIDTH - 3)));
            self.paragraph(3, &sentences::headline(balance));
            if index > 0 {
                self.paragraph(3, &side_by_side::differences(study, index));
            }
        }
        for group in side_by_side::groups(study, ROOM.bars) {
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
        self.paragraph(0, &side_by_side::method(study));
        for (letter, (origin, balance)) in letters().zip(study.variants()) {
            self.replays(origin, balance, &format!("{letter}  "));
        }
    }

    fn variants_as_rows(&mut self, study: &Study<'_>) {
        let others = side_by_side::key_rows(study, 0).len();
        let rows = side_by_side::key_rows(study, 5 - others);
        let lines: Vec<Line> = rows.iter().map(|row| side_by_side::line(study, row)).collect();
        let width = WIDTH - 6 - CELL * lines.len();
        let sweep = study.plain_sweep();
        let names = study.headings();
        let heading = sweep.map_or("variant", |sweep| &sweep.parameter);
        let width = names.iter().map(|name| name.width() + 2).fold(heading.width(), usize::max).min(width);
        self.line("");
        let headings = lines.iter().map(|line| fitted(&line.label, CELL - 1) + " ");
        self.table_row(heading, width, headings);
        for (index, name) in names.iter().enumerate() {
            let shown = lines.iter().filter(|line| line.entries[index].is_beyond_noise).count();
            // Rounds go with turns, and would add one to every row.
            let differences = study.comparison.differences(index);
            let hidden = differences.filter(|row| row.section != Section::Rounds).count().saturating_sub(shown);
            self.table_row(
                &format!("  {}", fitted(name, width - 2)),
                width,
                lines.iter().map(|line| marked(&line.entries[index])),
            );
            if hidden > 0 {
                self.text.pop();
                let end = if lines.last().is_some_and(|line| line.entries[index].is_beyond_noise) { "" } else { " " };
                self.line(&format!("{end}  +{}", hidden.min(999)));
            }
        }
        self.line("");
        self.paragraph(0, &side_by_side::method(study));
        self.paragraph(0, "These are the main figures, and +N counts such differences in others. --csv, --json and --html have the rest.");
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
    let text = one_line(text);
    if text.width() <= width {
        return text;
    }
    let fits =
        |mut room: usize| move |c: &char| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some();
    let start: String = text.chars().take_while(fits(width / 3)).collect();
    let end: Vec<char> = text.chars().rev().take_while(fits(width.saturating_sub(start.width() + 1))).collect();
    start + "…" + &end.iter().rev().collect::<String>()
}

fn padded(text: &str, width: usize) -> String {
    let text = fitted(text, width);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// A bar in eighths of a column. Whatever is above 0 shows.
fn drawn(share: f64, columns: usize) -> String {
    let eighths = ((share * columns as f64 * 8.0).round() as usize).max(usize::from(share > 0.0));
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
