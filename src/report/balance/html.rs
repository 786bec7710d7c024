//! The report as one page, with no script and nothing to fetch.

use serde::Serialize;

use super::charts::{Bar, Chart, Room, beyond_the_tables, charts};
use super::differences::{self, Differences};
use super::heat_map::{HeatMap, jumps};
use super::numbers::{figure, short_percent, signed};
use super::side_by_side::{self, Group};
use super::{Study, measures, sentences};
use crate::report::picture::render_page;
use crate::tools::simulate::{Balance, Figure, Row, Section, Square};

const ROOM: Room = Room { bars: 60, squares: 10, bins: 30 };
/// The most seats or camps that get a chart across the variants.
const WINNERS: usize = 6;
/// The most charts of each further kind.
const FURTHER: usize = 12;
/// The most variants whose boards are drawn.
const BOARDS: usize = 12;

#[derive(Serialize)]
struct Page<'a> {
    title: String,
    headline: String,
    extent: String,
    who_played: String,
    comparison: Option<Comparison<'a>>,
    variants: Vec<Variant<'a>>,
    styles: &'static str,
}

#[derive(Serialize)]
struct Comparison<'a> {
    /// The swept parameter, if the variants differ in nothing else.
    parameter: Option<&'a str>,
    headings: Vec<&'a str>,
    /// Of that sweep.
    trends: Vec<Trend>,
    /// Whether its values are numbers, which a line can join.
    is_numeric: bool,
    differences: Option<Differences>,
    /// The figures that are not among those.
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
    remarks: Vec<String>,
    charts: Vec<Chart>,
    board: Option<HeatMap<'a>>,
    /// The charts that are left out, because they are the first variant's.
    as_in_the_first: Vec<String>,
    replays: Vec<(String, String)>,
    found: Option<(String, Vec<(String, String)>)>,
}

pub fn html(study: &Study<'_>) -> Result<String, minijinja::Error> {
    let layouts: Vec<_> = study.balances.iter().take(BOARDS).map(|balance| balance.start.layout()).collect();
    let charts_of = |balance| if study.compares() { beyond_the_tables(balance, ROOM) } else { charts(balance, ROOM) };
    let first_charts = charts_of(&study.balances[0]);
    let variants = study.variants().enumerate().map(|(index, (origin, balance))| {
        let (same, mut charts): (Vec<_>, Vec<_>) =
            charts_of(balance).into_iter().partition(|chart| index > 0 && first_charts.contains(chart));
        let mut as_in_the_first: Vec<String> = same.into_iter().map(|chart| chart.title).collect();
        let layout = layouts.get(index).and_then(Option::as_ref);
        let mut board = layout.and_then(|layout| HeatMap::of(balance, layout));
        let repeated = board.take_if(|_| {
            index > 0 && layout == layouts[0].as_ref() && is_alike_on_the_board(balance, &study.balances[0])
        });
        as_in_the_first.extend(repeated.map(|_| "The board".to_owned()));
        let before_the_rules = charts.len().saturating_sub(1);
        let of_jumps = layout.filter(|_| board.is_some()).and_then(|layout| jumps(balance, layout, ROOM));
        charts.splice(before_the_rules..before_the_rules, of_jumps);
        Variant {
            label: &origin.label,
            remarks: sentences::remarks(balance),
            charts,
            board,
            as_in_the_first,
            replays: sentences::replays(origin, balance),
            found: measures::found(origin, balance),
        }
    });
    let page = Page {
        title: sentences::title(study),
        headline: if study.compares() { side_by_side::verdict(study) } else { sentences::headline(&study.balances[0]) },
        extent: sentences::extent(study),
        who_played: study.who_played(),
        comparison: study.compares().then(|| comparison(study)),
        variants: variants.collect(),
        styles: include_str!("page.css"),
    };
    render_page(include_str!("page.html"), &page)
}

fn is_alike_on_the_board<'a>(one: &Balance<'a>, other: &Balance<'a>) -> bool {
    let drawn = |square: &Square<'a>| (square.tile.map(|tile| &tile.name), square.landings);
    one.jumps == other.jumps && one.squares.iter().map(drawn).eq(other.squares.iter().map(drawn))
}

fn comparison<'a>(study: &Study<'a>) -> Comparison<'a> {
    let headings = study.headings();
    let mut rows = side_by_side::key_rows(study, WINNERS);
    let further = side_by_side::further_rows(study, &rows, FURTHER);
    rows.extend(further.concat());
    rows.retain(|_| study.plain_sweep().is_some());
    rows.sort_by_key(|row| !differences::differs(row));
    let is_numeric = headings.iter().all(|value| value.parse::<i64>().is_ok());
    let trends = rows.iter().map(|row| trend(row, &rows, &headings)).collect();
    let mut groups = side_by_side::groups(study, ROOM.bars);
    for group in &mut groups {
        group.lines.retain(|line| line.entries.iter().all(|entry| !entry.is_beyond_noise));
    }
    groups.retain(|group| !group.lines.is_empty());
    Comparison {
        parameter: study.plain_sweep().map(|sweep| sweep.parameter.as_str()),
        headings,
        is_numeric,
        trends,
        differences: Differences::of(study, ROOM.bars),
        groups,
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
    // Adding 0 turns -0 into 0.
    let (floor, top) = (floor + 0.0, if top == floor { 1.0 } else { top });
    let cells = || row.cells.iter().enumerate().filter_map(|(variant, cell)| Some((variant, (*cell)?)));
    let bars = cells().map(|(variant, cell)| Bar {
        label: headings[variant].to_owned(),
        value: cell.figure.value() - floor,
        interval: cell.figure.interval().map(|ends| ends.map(|end| end - floor)),
        figure: figure(cell.figure),
        detail: if cell.differs() { "*" } else { "" }.to_owned(),
    });
    let is_rate = cells().all(|(_, cell)| matches!(cell.figure, Figure::Rate(_)));
    Trend {
        chart: Chart { full: top - floor, ..Chart::new(&differences::title(row), ["", ""], bars.collect()) }
            .note((floor < 0.0).then(|| format!("The bars start from {}.", signed(floor)))),
        variants: cells().map(|(variant, _)| variant).collect(),
        ticks: [top, top.midpoint(floor), floor].map(if is_rate { short_percent } else { signed }),
    }
}

/// To one digit that counts.
fn rounded_up(value: f64) -> f64 {
    let unit = 10f64.powf(value.log10().floor());
    if value > 0.0 { (value / unit).ceil() * unit } else { 0.0 }
}
