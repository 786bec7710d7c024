//! The report as one page, with no script and nothing to fetch.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::charts::{Bar, Chart, Room, charts};
use super::heat_map::HeatMap;
use super::numbers::{figure, short_percent, signed};
use super::side_by_side::{self, Group};
use super::{Study, measures, sentences};
use crate::tools::simulate::{Figure, Row, Section};

const ROOM: Room = Room { bars: 60, squares: 10, bins: 30 };
/// The most seats or camps that get a chart across the variants.
const WINNERS: usize = 6;
/// The most charts of each further kind.
const FURTHER: usize = 12;

#[derive(Serialize)]
struct Page<'a> {
    title: String,
    headline: String,
    extent: String,
    comparison: Option<Comparison<'a>>,
    variants: Vec<Variant<'a>>,
}

#[derive(Serialize)]
struct Comparison<'a> {
    /// The swept parameter, if the variants differ in nothing else.
    parameter: Option<&'a str>,
    headings: Vec<&'a str>,
    trends: Vec<Trend>,
    groups: Vec<Group>,
    method: String,
}

/// One figure across the variants.
#[derive(Serialize)]
struct Trend {
    /// With a bar for each variant that has the figure.
    chart: Chart,
    /// The number of each bar's variant, from 0.
    variants: Vec<usize>,
    /// The figures at the top of the chart, half way up and at the bottom.
    ticks: [String; 3],
}

#[derive(Serialize)]
struct Variant<'a> {
    label: &'a str,
    headline: String,
    remarks: Vec<String>,
    differences: Option<String>,
    charts: Vec<Chart>,
    board: Option<HeatMap>,
    replays: Vec<(String, String)>,
    found: Option<(String, Vec<(String, String)>)>,
}

pub fn html(study: &Study<'_>) -> Result<String, minijinja::Error> {
    let variants = study.variants().enumerate().map(|(index, (origin, balance))| Variant {
        label: &origin.label,
        headline: sentences::headline(balance),
        remarks: sentences::remarks(balance),
        differences: (index > 0).then(|| side_by_side::differences(study, index)),
        charts: charts(balance, ROOM),
        board: HeatMap::of(balance),
        replays: sentences::replays(origin, balance),
        found: measures::found(origin, balance),
    });
    let page = Page {
        title: sentences::title(study),
        headline: if study.compares() { side_by_side::verdict(study) } else { sentences::headline(&study.balances[0]) },
        extent: sentences::extent(study),
        comparison: study.compares().then(|| comparison(study)),
        variants: variants.collect(),
    };
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_template("page.css", include_str!("page.css"))?;
    // The name's ending turns on the escaping of every value.
    environment.render_named_str("page.html", include_str!("page.html"), Serde(&page))
}

fn comparison<'a>(study: &Study<'a>) -> Comparison<'a> {
    let headings = study.headings();
    let mut rows = side_by_side::key_rows(study, WINNERS);
    let further = side_by_side::further_rows(study, &rows, FURTHER);
    rows.extend(further.concat());
    let trends = rows.iter().map(|row| trend(row, &rows, &headings)).collect();
    Comparison {
        parameter: study.plain_sweep().map(|sweep| sweep.parameter.as_str()),
        headings,
        trends,
        groups: side_by_side::groups(study, ROOM.bars),
        method: side_by_side::method(study),
    }
}

/// `rows` are all that get a chart. Those of a section share a scale, so that they can be read together, but each
/// measure has its own.
fn trend(row: &Row, rows: &[&Row], headings: &[&str]) -> Trend {
    let is_alike =
        |other: &&&Row| other.section == row.section && (row.section != Section::Measures || other.key == row.key);
    let alike = rows.iter().filter(is_alike).flat_map(|other| other.cells.iter().flatten());
    let ends = alike.flat_map(|cell| cell.figure.interval().unwrap_or([cell.figure.value(); 2]));
    let (floor, top) = (-rounded_up(-ends.clone().fold(0.0, f64::min)), rounded_up(ends.fold(0.0, f64::max)));
    let top = if top == floor { 1.0 } else { top };
    let cells = || row.cells.iter().enumerate().filter_map(|(variant, cell)| Some((variant, (*cell)?)));
    let bars = cells().map(|(variant, cell)| Bar {
        label: headings[variant].to_owned(),
        value: cell.figure.value() - floor,
        interval: cell.figure.interval().map(|ends| ends.map(|end| end - floor)),
        figure: figure(cell.figure),
        detail: if cell.differs() { "*" } else { "" }.to_owned(),
    });
    let name = side_by_side::full_label(row);
    let title = match row.section {
        Section::Turns | Section::Rounds => format!("Mean length in {name}"),
        Section::Games => format!("No winner: {name}"),
        Section::Measures => format!("Measure {name}"),
        _ => format!("Wins of {name}"),
    };
    let is_rate = cells().all(|(_, cell)| matches!(cell.figure, Figure::Rate(_)));
    Trend {
        chart: Chart { full: top - floor, ..Chart::new(&title, ["", ""], bars.collect()) },
        variants: cells().map(|(variant, _)| variant).collect(),
        ticks: [top, top.midpoint(floor), floor].map(if is_rate { short_percent } else { signed }),
    }
}

/// To one digit that counts.
fn rounded_up(value: f64) -> f64 {
    let unit = 10f64.powf(value.log10().floor());
    if value > 0.0 { (value / unit).ceil() * unit } else { 0.0 }
}
