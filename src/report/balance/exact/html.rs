//! The report as one page, with no script and nothing to fetch.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::charts::charts;
use super::rows::{Line, side_by_side};
use super::{Answers, sentences};
use crate::report::balance::charts::{Chart, Room};

const ROOM: Room = Room { bars: 60, squares: 20, bins: 30 };

#[derive(Serialize)]
struct Page<'a> {
    title: String,
    headline: String,
    extent: String,
    who_played: String,
    /// Of the comparison, each with its title.
    groups: Vec<(&'static str, Vec<TableRow>)>,
    variants: Vec<Variant<'a>>,
}

#[derive(Serialize)]
struct TableRow {
    label: String,
    /// Each with whether it differs from the first.
    cells: Vec<(String, bool)>,
}

#[derive(Serialize)]
struct Variant<'a> {
    label: &'a str,
    headline: String,
    remarks: String,
    charts: Vec<Chart>,
}

pub fn html(answers: &Answers<'_>) -> Result<String, minijinja::Error> {
    let (first, lines) =
        (&answers.variants[0], if answers.compares() { side_by_side(&answers.variants) } else { Vec::new() });
    let table_row = |line: &Line| {
        let cells = line.rows.iter().zip(&answers.variants).map(|(row, solved)| match (row, &line.rows[0]) {
            (Some(row), base) => (row.figure(), base.as_ref().is_some_and(|base| solved.differs(row, first, base))),
            (None, _) => ("-".to_owned(), false),
        });
        TableRow { label: line.label.clone(), cells: cells.collect() }
    };
    let groups = lines.chunk_by(|a, b| a.section == b.section);
    let variants = answers.variants.iter().map(|solved| Variant {
        label: &solved.origin.label,
        headline: sentences::headline(solved),
        remarks: sentences::remarks(solved).join(" "),
        charts: charts(solved, ROOM),
    });
    let page = Page {
        title: sentences::title(answers),
        headline: if answers.compares() { sentences::verdict(answers) } else { sentences::headline(first) },
        extent: sentences::extent(answers),
        who_played: answers.who_played(),
        groups: groups.map(|lines| (lines[0].section.names().1, lines.iter().map(table_row).collect())).collect(),
        variants: variants.collect(),
    };
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_template("page.css", include_str!("../page.css"))?;
    // The name's ending turns on the escaping of every value.
    environment.render_named_str("page.html", include_str!("page.html"), Serde(&page))
}
