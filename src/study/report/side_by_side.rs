//! A comparison as a table and as sentences, which the terminal and the page both show.

use serde::Serialize;

use super::Report;
use super::numbers::{figure, grouped, listed, percent, signed};
use crate::study::simulate::{Cell, Compared, Figure, Section};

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

/// The name of a figure by itself.
pub fn full_label(row: &Compared) -> String {
    match row.section {
        Section::Agents => format!("agent {}", row.label),
        Section::Camps => format!("camp {}", row.label),
        Section::Roles => format!("role {}", row.label),
        Section::Endings => format!("ending {}", row.label),
        _ => row.label.clone(),
    }
}

pub fn line(row: &Compared) -> Line {
    let entry = |cell: &Option<Cell>| Entry {
        figure: cell.map_or("-".to_owned(), |cell| figure(cell.figure)),
        is_beyond_noise: cell.is_some_and(|cell| cell.differs()),
    };
    Line { label: row.label.clone(), entries: row.cells.iter().map(entry).collect() }
}

/// Each group has at most `most` figures; of more estimates, those that differ most surely.
pub fn groups(report: &Report<'_>, most: usize) -> Vec<Group> {
    let is_only_ending =
        |row: &Compared| row.section == Section::Endings && row.is_always(1.0) && row.cells.iter().all(Option::is_some);
    let rows = report.comparison.rows.iter().filter(|row| row.is_telling && row.section != Section::Squares);
    let mut rows: Vec<&Compared> = rows.filter(|row| report.is_exact() || !is_only_ending(row)).collect();
    rows.sort_by_key(|row| row.section);
    let title = |row: &Compared| match row.section {
        Section::Turns | Section::Rounds if !report.is_exact() => "Mean length",
        Section::Rules if !report.is_exact() => "Rules fired a game (not tested)",
        section => section.names().1,
    };
    let group = |rows: &mut [&Compared]| {
        let mut left_out = None;
        if rows.len() > most && report.is_exact() {
            left_out = Some(format!("The first {most} of {}; --csv and --json have all.", rows.len()));
        } else if rows.len() > most {
            rows.sort_by(|a, b| interest(b).total_cmp(&interest(a)));
            left_out = Some(format!("and {} more; --csv and --json have all", grouped((rows.len() - most) as u64)));
        }
        let mut lines: Vec<Line> = rows.iter().take(most).map(|row| line(row)).collect();
        if rows[0].section == Section::Seats && !report.is_exact() {
            let balances = report.findings.iter().filter_map(|findings| findings.games());
            let shares =
                balances.map(|balance| Entry { figure: percent(balance.fair_share()), is_beyond_noise: false });
            lines.push(Line { label: "a fair share".to_owned(), entries: shares.collect() });
        }
        Group { title: title(rows[0]), lines, left_out }
    };
    rows.chunk_by_mut(|a, b| title(a) == title(b)).map(group).collect()
}

/// A figure that some variant lacks comes first.
fn interest(row: &Compared) -> f64 {
    let of_cell = |cell: Cell| {
        let relative = |change: f64| change.abs() / (2.0 * cell.figure.value() - change).max(f64::MIN_POSITIVE);
        cell.distance.or(cell.change.map(relative)).unwrap_or(0.0)
    };
    row.cells.iter().map(|cell| cell.map_or(f64::INFINITY, of_cell)).fold(0.0, f64::max)
}

fn rows_of<'a>(report: &'a Report<'_>, section: Section) -> impl Iterator<Item = &'a Compared> {
    report.comparison.rows.iter().filter(move |row| row.section == section && row.is_telling)
}

/// The few figures that say most: who wins, how often nobody does, and the length.
pub fn key_rows<'a>(report: &'a Report<'_>, most_winners: usize) -> Vec<&'a Compared> {
    let of = |section| rows_of(report, section);
    let length = of(Section::Turns).chain(of(Section::Rounds)).take(1);
    of(report.comparison.winners).take(most_winners).chain(of(Section::Games)).chain(length).collect()
}

/// The agents, camps, seats and measures that are not among `shown`, up to `most` of each.
pub fn further_rows<'a>(report: &'a Report<'_>, shown: &[&Compared], most: usize) -> [Vec<&'a Compared>; 4] {
    let is_new = |row: &&Compared| !shown.iter().any(|other| std::ptr::eq(*other, *row));
    [Section::Agents, Section::Camps, Section::Seats, Section::Measures]
        .map(|section| rows_of(report, section).take(most).filter(is_new).collect())
}

/// Says what changed most surely: who wins if that changed at all, and otherwise any other figure.
pub fn verdict(report: &Report<'_>) -> String {
    let (base, others, comparison) = (&report.origins[0].label, report.origins.len() - 1, &report.comparison);
    let differing = (1..=others).filter(|variant| comparison.differences(*variant).next().is_some()).count();
    // If nothing is beyond noise, an interval may still show a change.
    let counts = |cell: Cell| if differing > 0 { cell.differs() } else { cell.may_differ() };
    let all = (1..=others).flat_map(|variant| comparison.rows.iter().map(move |row| (variant, row)));
    let all = all.filter(|(variant, row)| row.cells[*variant].is_some_and(counts));
    let weight = |(variant, row): &(usize, &Compared)| {
        let rank = [Section::Groups, Section::Rounds].iter().all(|minor| row.section != *minor);
        (row.section == comparison.winners, rank, row.cells[*variant].and_then(|cell| cell.distance))
    };
    let surest = all.reduce(|best, next| if weight(&next) > weight(&best) { next } else { best });
    match surest.and_then(|(variant, row)| Some((&report.origins[variant].label, change(row, variant)?))) {
        None if others == 1 => format!("{} does not differ from {base} beyond noise", report.origins[1].label),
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
fn change(row: &Compared, variant: usize) -> Option<String> {
    let (base, cell) = (row.cells[0]?, row.cells[variant]?);
    let (change, [low, high]) = (cell.change?, cell.change_interval?);
    let (way, sizes) = if change < 0.0 { ("down", [-change, -high, -low]) } else { ("up", [change, low, high]) };
    let ([size, least, most], unit) = match cell.figure {
        Figure::Rate(_) => (sizes.map(|size| format!("{:.1}", 100.0 * size)), " points"),
        _ => (sizes.map(signed), ""),
    };
    let name = match row.section {
        Section::Turns | Section::Rounds => format!("the length in {}", row.label),
        Section::Games => format!("the share of {}", row.key.replace("unfinished", "unfinished games")),
        _ => full_label(row),
    };
    let (from, to) = (figure(base.figure), figure(cell.figure));
    Some(format!("{name} goes from {from} to {to}, {way} {size}{unit} (95% interval {least} to {most})"))
}

/// What is beyond noise in a variant other than the first.
pub fn differences(report: &Report<'_>, variant: usize) -> String {
    let mut rows: Vec<&Compared> = report.comparison.differences(variant).collect();
    // Seats can be many, and would crowd out the rest.
    if rows.len() > DIFFERENCES {
        rows.sort_by_key(|row| {
            !matches!(row.section, Section::Camps | Section::Games | Section::Turns | Section::Measures)
        });
    }
    let shown = |row: &&Compared| {
        let [from, to] = [0, variant].map(|index| row.cells[index].map(|cell| figure(cell.figure)).unwrap_or_default());
        format!("{} ({from} to {to})", full_label(row))
    };
    let named: Vec<String> = rows.iter().take(DIFFERENCES).map(shown).collect();
    match rows.len() {
        0 => "Nothing is beyond noise.".to_owned(),
        all => format!("Beyond noise: {}.", listed(&named, (all - named.len()) as u64)),
    }
}

pub fn method(report: &Report<'_>) -> String {
    if report.is_exact() {
        return "A figure with * differs from that of the first variant.".to_owned();
    }
    let winners = match report.comparison.winners {
        Section::Agents => "an agent's",
        Section::Camps => "a camp's",
        _ => "a seat's",
    };
    format!(
        "* differs from {} beyond noise. Noise alone marks {winners} wins in at most 1 report in 20, and any other \
         figure in 1 in 20.",
        report.origins[0].label,
    )
}
