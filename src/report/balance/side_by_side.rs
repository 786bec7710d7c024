//! A comparison as a table and as sentences, which the terminal and the page both show.

use serde::Serialize;

use super::Study;
use super::numbers::{counted, grouped, measure, percent};
use super::sentences::{ending_label, listed};
use crate::tools::simulate::{Cell, Row, Section};

/// The most differences of one variant that are spelt out.
const DIFFERENCES: usize = 6;

#[derive(Serialize)]
pub struct Group {
    pub title: &'static str,
    pub lines: Vec<Line>,
    pub left_out: Option<String>,
}

#[derive(Serialize)]
pub struct Line {
    pub label: String,
    /// By variant.
    pub entries: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Entry {
    pub figure: String,
    pub is_beyond_noise: bool,
}

/// The name of a figure among others of its section.
fn label(row: &Row) -> String {
    match row.section {
        Section::Seats => format!("seat {}", row.key),
        Section::Endings => ending_label(&row.key),
        Section::Turns => "turns".to_owned(),
        Section::Rounds => "rounds".to_owned(),
        _ => row.title.as_ref().unwrap_or(&row.key).clone(),
    }
}

/// The name of a figure by itself.
pub fn full_label(row: &Row) -> String {
    match row.section {
        Section::Agents => format!("agent {}", label(row)),
        Section::Camps => format!("camp {}", label(row)),
        Section::Roles => format!("role {}", label(row)),
        Section::Endings => format!("ending {}", label(row)),
        _ => label(row),
    }
}

fn is_blank(row: &Row) -> bool {
    row.cells.iter().flatten().all(|cell| cell.measure.value() == 0.0)
}

pub fn line(study: &Study<'_>, row: &Row) -> Line {
    let entry = |cell: &Option<Cell>| Entry {
        figure: cell.map_or("-".to_owned(), |cell| measure(cell.measure)),
        is_beyond_noise: cell.is_some_and(|cell| study.comparison.is_beyond_noise(&cell) == Some(true)),
    };
    Line { label: label(row), entries: row.cells.iter().map(entry).collect() }
}

/// Each group has at most `most` figures; of more, those that differ most surely.
pub fn groups(study: &Study<'_>, most: usize) -> Vec<Group> {
    let group = |title, sections: &[Section]| {
        let rows = study.comparison.rows.iter().filter(|row| sections.contains(&row.section));
        let mut rows: Vec<&Row> = rows.filter(|row| row.section == Section::Rules || !is_blank(row)).collect();
        if rows.len() > most {
            rows.sort_by(|a, b| interest(b).total_cmp(&interest(a)));
        }
        let lines = rows.iter().take(most).map(|row| line(study, row)).collect();
        let left_out = (rows.len() > most)
            .then(|| format!("and {} more; --csv and --json have all", grouped((rows.len() - most) as u64)));
        Group { title, lines, left_out }
    };
    let mut seats = group("Wins by seat", &[Section::Seats]);
    if !seats.lines.is_empty() {
        let shares = study
            .balances
            .iter()
            .map(|balance| Entry { figure: percent(balance.fair_share()), is_beyond_noise: false });
        seats.lines.push(Line { label: "a fair share".to_owned(), entries: shares.collect() });
    }
    let groups = [
        group("Wins by agent", &[Section::Agents]),
        group("Wins by camp", &[Section::Camps]),
        group("Wins by role", &[Section::Roles]),
        seats,
        group("No winner", &[Section::Games]),
        group("Mean length", &[Section::Turns, Section::Rounds]),
        group("How games end", &[Section::Endings]),
        group("Rules fired a game (not tested)", &[Section::Rules]),
    ];
    groups.into_iter().filter(|group| !group.lines.is_empty()).collect()
}

/// A figure that some variant lacks comes first.
fn interest(row: &Row) -> f64 {
    let of_cell = |cell: Cell| {
        let relative = |change: f64| change.abs() / (2.0 * cell.measure.value() - change).max(f64::MIN_POSITIVE);
        cell.distance.or(cell.change.map(relative)).unwrap_or(0.0)
    };
    row.cells.iter().map(|cell| cell.map_or(f64::INFINITY, of_cell)).fold(0.0, f64::max)
}

/// The few figures that say most: who wins, how often nobody does, and the length.
pub fn key_rows<'a>(study: &Study<'a>, most_winners: usize) -> Vec<&'a Row> {
    let of = |section| study.comparison.rows.iter().filter(move |row| row.section == section && !is_blank(row));
    let winners = match (of(Section::Agents).nth(1), of(Section::Camps).next()) {
        (Some(_), _) => Section::Agents,
        (_, Some(_)) => Section::Camps,
        _ => Section::Seats,
    };
    let length = of(Section::Turns).chain(of(Section::Rounds)).take(1);
    of(winners).take(most_winners).chain(of(Section::Games)).chain(length).collect()
}

pub fn verdict(study: &Study<'_>) -> String {
    let (base, others) = (&study.origins[0].label, study.origins.len() - 1);
    let differing = (1..=others).filter(|variant| study.comparison.differences(*variant).next().is_some()).count();
    match (others, differing) {
        (1, 0) => format!("{} does not differ from {base} beyond noise", study.origins[1].label),
        (1, _) => format!("{} differs from {base} beyond noise", study.origins[1].label),
        (_, 0) => format!("no variant differs from {base} beyond noise"),
        (_, 1) => format!("1 of {others} variants differs from {base} beyond noise"),
        _ => format!("{differing} of {others} variants differ from {base} beyond noise"),
    }
}

/// What is beyond noise in a variant other than the first.
pub fn differences(study: &Study<'_>, variant: usize) -> String {
    let mut rows: Vec<&Row> = study.comparison.differences(variant).collect();
    // Seats can be many, and would crowd out the rest.
    if rows.len() > DIFFERENCES {
        rows.sort_by_key(|row| !matches!(row.section, Section::Camps | Section::Games | Section::Turns));
    }
    let shown = |row: &&Row| {
        let [from, to] =
            [0, variant].map(|index| row.cells[index].map(|cell| measure(cell.measure)).unwrap_or_default());
        format!("{} ({from} to {to})", full_label(row))
    };
    let named: Vec<String> = rows.iter().take(DIFFERENCES).map(shown).collect();
    match rows.len() {
        0 => "Nothing is beyond noise.".to_owned(),
        all => format!("Beyond noise: {}.", listed(&named, (all - named.len()) as u64)),
    }
}

pub fn method(study: &Study<'_>) -> String {
    format!(
        "* differs from {} by more than {:.1} standard errors. In {}, noise alone does that in at most 1 report in 20.",
        study.origins[0].label,
        study.comparison.noise_limit,
        counted(study.comparison.tests as u64, "test"),
    )
}
