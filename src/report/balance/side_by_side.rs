//! A comparison as a table and as sentences, which the terminal and the page both show.

use std::collections::HashSet;

use serde::Serialize;

use super::Study;
use super::numbers::{figure, grouped, percent, signed};
use super::sentences::{ending_label, listed};
use crate::tools::simulate::{Balance, Cell, Figure, Row, Section};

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
    row.is_always(0.0) && !matches!(row.section, Section::Measures | Section::Groups)
}

pub fn line(row: &Row) -> Line {
    let entry = |cell: &Option<Cell>| Entry {
        figure: cell.map_or("-".to_owned(), |cell| figure(cell.figure)),
        is_beyond_noise: cell.is_some_and(|cell| cell.differs()),
    };
    Line { label: label(row), entries: row.cells.iter().map(entry).collect() }
}

/// Each group has at most `most` figures; of more, those that differ most surely.
pub fn groups(study: &Study<'_>, most: usize) -> Vec<Group> {
    let live_rules: HashSet<&str> =
        study.balances.iter().flat_map(Balance::live_rules).map(|(name, _)| *name).collect();
    let is_telling = |row: &Row| match row.section {
        Section::Rules => live_rules.contains(row.key.as_str()),
        Section::Endings => !(is_blank(row) || (row.is_always(1.0) && row.cells.iter().all(Option::is_some))),
        _ => !is_blank(row),
    };
    let group = |title, sections: &[Section]| {
        let rows = study.comparison.rows.iter().filter(|row| sections.contains(&row.section));
        let mut rows: Vec<&Row> = rows.filter(|row| is_telling(row)).collect();
        if rows.len() > most {
            rows.sort_by(|a, b| interest(b).total_cmp(&interest(a)));
        }
        let lines = rows.iter().take(most).map(|row| line(row)).collect();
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
        group("Measures", &[Section::Measures]),
        group("Measures by group", &[Section::Groups]),
        group("How games end", &[Section::Endings]),
        group("Rules fired a game (not tested)", &[Section::Rules]),
    ];
    groups.into_iter().filter(|group| !group.lines.is_empty()).collect()
}

/// A figure that some variant lacks comes first.
fn interest(row: &Row) -> f64 {
    let of_cell = |cell: Cell| {
        let relative = |change: f64| change.abs() / (2.0 * cell.figure.value() - change).max(f64::MIN_POSITIVE);
        cell.distance.or(cell.change.map(relative)).unwrap_or(0.0)
    };
    row.cells.iter().map(|cell| cell.map_or(f64::INFINITY, of_cell)).fold(0.0, f64::max)
}

fn rows_of<'a>(study: &Study<'a>, section: Section) -> impl Iterator<Item = &'a Row> + use<'a> {
    study.comparison.rows.iter().filter(move |row| row.section == section && !is_blank(row))
}

/// The few figures that say most: who wins, how often nobody does, and the length.
pub fn key_rows<'a>(study: &Study<'a>, most_winners: usize) -> Vec<&'a Row> {
    let of = |section| rows_of(study, section);
    let length = of(Section::Turns).chain(of(Section::Rounds)).take(1);
    of(study.comparison.winners).take(most_winners).chain(of(Section::Games)).chain(length).collect()
}

/// The agents, camps, seats and measures that are not among `shown`, up to `most` of each.
pub fn further_rows<'a>(study: &Study<'a>, shown: &[&Row], most: usize) -> [Vec<&'a Row>; 4] {
    let is_new = |row: &&Row| !shown.iter().any(|other| std::ptr::eq(*other, *row));
    [Section::Agents, Section::Camps, Section::Seats, Section::Measures]
        .map(|section| rows_of(study, section).take(most).filter(is_new).collect())
}

/// Says what changed most surely: who wins if that changed at all, and otherwise any other figure.
pub fn verdict(study: &Study<'_>) -> String {
    let (base, others, comparison) = (&study.origins[0].label, study.origins.len() - 1, study.comparison);
    let differing = (1..=others).filter(|variant| comparison.differences(*variant).next().is_some()).count();
    // If nothing is beyond noise, an interval may still show a change.
    let counts = |cell: Cell| if differing > 0 { cell.differs() } else { cell.may_differ() };
    let all = (1..=others).flat_map(|variant| comparison.rows.iter().map(move |row| (variant, row)));
    let all = all.filter(|(variant, row)| row.cells[*variant].is_some_and(counts));
    let weight = |(variant, row): &(usize, &Row)| {
        let rank = [Section::Groups, Section::Rounds].iter().all(|minor| row.section != *minor);
        (row.section == comparison.winners, rank, row.cells[*variant].and_then(|cell| cell.distance))
    };
    let surest = all.reduce(|best, next| if weight(&next) > weight(&best) { next } else { best });
    match surest.and_then(|(variant, row)| Some((&study.origins[variant].label, change(row, variant)?))) {
        None if others == 1 => format!("{} does not differ from {base} beyond noise", study.origins[1].label),
        None => format!("no variant differs from {base} beyond noise"),
        Some((label, change)) if differing == 0 => {
            format!("{label} may differ from {base}, and more games would tell: {change}")
        }
        Some((label, change)) if others == 1 => format!("{label} differs from {base}: {change}"),
        Some((label, change)) => {
            let verb = if differing == 1 { "differs" } else { "differ" };
            format!("{differing} of {others} variants {verb} from {base}; with {label}, {change}")
        }
    }
}

/// "seat 1 goes from 39.6% to 32.1%, down 7.5 points (95% interval 6.5 to 8.5)"
fn change(row: &Row, variant: usize) -> Option<String> {
    let (base, cell) = (row.cells[0]?, row.cells[variant]?);
    let (change, [low, high]) = (cell.change?, cell.change_interval?);
    let (way, sizes) = if change < 0.0 { ("down", [-change, -high, -low]) } else { ("up", [change, low, high]) };
    let ([size, least, most], unit) = match cell.figure {
        Figure::Rate(_) => (sizes.map(|size| format!("{:.1}", 100.0 * size)), " points"),
        _ => (sizes.map(signed), ""),
    };
    let name = match row.section {
        Section::Turns | Section::Rounds => format!("the length in {}", label(row)),
        Section::Games => format!("the share of {}", row.key.replace("unfinished", "unfinished games")),
        _ => full_label(row),
    };
    let (from, to) = (figure(base.figure), figure(cell.figure));
    Some(format!("{name} goes from {from} to {to}, {way} {size}{unit} (95% interval {least} to {most})"))
}

/// What is beyond noise in a variant other than the first.
pub fn differences(study: &Study<'_>, variant: usize) -> String {
    let mut rows: Vec<&Row> = study.comparison.differences(variant).collect();
    // Seats can be many, and would crowd out the rest.
    if rows.len() > DIFFERENCES {
        rows.sort_by_key(|row| {
            !matches!(row.section, Section::Camps | Section::Games | Section::Turns | Section::Measures)
        });
    }
    let shown = |row: &&Row| {
        let [from, to] = [0, variant].map(|index| row.cells[index].map(|cell| figure(cell.figure)).unwrap_or_default());
        format!("{} ({from} to {to})", full_label(row))
    };
    let named: Vec<String> = rows.iter().take(DIFFERENCES).map(shown).collect();
    match rows.len() {
        0 => "Nothing is beyond noise.".to_owned(),
        all => format!("Beyond noise: {}.", listed(&named, (all - named.len()) as u64)),
    }
}

pub fn method(study: &Study<'_>) -> String {
    let winners = match study.comparison.winners {
        Section::Agents => "an agent's",
        Section::Camps => "a camp's",
        _ => "a seat's",
    };
    format!(
        "* differs from {} beyond noise. Noise alone marks {winners} wins in at most 1 report in 20, and any other \
         figure in 1 in 20.",
        study.origins[0].label,
    )
}
