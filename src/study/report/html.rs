//! The report as one page, with no script and nothing to fetch.

use serde::Serialize;

use super::charts::{Bar, Chart, Room};
use super::differences::{self, Differences};
use super::heat_map::{HeatMap, OptionMap, jumps};
use super::numbers::{short_percent, signed};
use super::side_by_side::{self, Group};
use super::{Findings, Report, estimated};
use crate::draw::render_page;
use crate::study::simulate::{Balance, Compared, Figure, Section, Square};

const ROOM: Room = Room { bars: 60, squares: 10, bins: 30 };
/// The most seats or camps that get a chart across the variants.
const WINNERS: usize = 6;
/// The most charts of each further kind.
const FURTHER: usize = 12;
/// The most variants whose boards are drawn, and the most choices of one.
const BOARDS: usize = 12;

#[derive(Serialize)]
struct Page<'a> {
    is_exact: bool,
    title: &'a str,
    headline: String,
    extent: &'a str,
    who_played: String,
    comparison: Option<ComparisonView<'a>>,
    variants: Vec<VariantView<'a>>,
    styles: &'static str,
}

#[derive(Default, Serialize)]
struct ComparisonView<'a> {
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

#[derive(Default, Serialize)]
struct VariantView<'a> {
    label: &'a str,
    headline: String,
    remarks: Vec<String>,
    charts: Vec<Chart>,
    board: Option<HeatMap<'a>>,
    option_maps: Vec<OptionMap<'a>>,
    /// The charts that are left out, because they are the first variant's.
    as_in_the_first: Vec<String>,
    replays: Vec<(String, String)>,
    found: Option<(String, Vec<(String, String)>)>,
}

pub fn html(report: &Report<'_>) -> Result<String, minijinja::Error> {
    let room = if report.is_exact() { Room { squares: 20, ..ROOM } } else { ROOM };
    let charts_of = |findings: &dyn Findings| match findings.games() {
        Some(balance) if report.compares() => estimated::beyond_the_tables(balance, room),
        _ => findings.charts(room),
    };
    let balances: Vec<_> = report.findings.iter().filter_map(|findings| findings.games()).collect();
    let layouts: Vec<_> = balances.iter().take(BOARDS).map(|balance| balance.start.layout()).collect();
    let first_charts = charts_of(report.findings[0]);
    let variants = report.variants().enumerate().map(|(index, (origin, findings))| {
        let mut variant = VariantView {
            label: &origin.label,
            headline: findings.headline(),
            remarks: findings.remarks(),
            charts: charts_of(findings),
            ..VariantView::default()
        };
        let Some(balance) = findings.games() else { return variant };
        let same = variant.charts.extract_if(.., |chart| index > 0 && first_charts.contains(chart));
        variant.as_in_the_first = same.map(|chart| chart.title).collect();
        if let Some(Some(layout)) = layouts.get(index)
            && balance.wins() > 0
        {
            let maps = balance.options.iter().filter_map(|choice| OptionMap::of(choice, layout));
            variant.option_maps = maps.take(BOARDS).collect();
        }
        if let Some(Some(layout)) = layouts.get(index)
            && let Some(board) = HeatMap::of(balance, layout)
        {
            if index > 0 && layouts[index] == layouts[0] && is_alike_on_the_board(balance, balances[0]) {
                variant.as_in_the_first.push("The board".to_owned());
            } else {
                let before_the_rules = variant.charts.len().saturating_sub(1);
                variant.charts.splice(before_the_rules..before_the_rules, jumps(balance, layout, room));
                variant.board = Some(board);
            }
        }
        VariantView {
            replays: estimated::replays(origin, balance),
            found: estimated::found(origin, balance),
            ..variant
        }
    });
    let page = Page {
        is_exact: report.is_exact(),
        title: report.title(),
        headline: report.headline(),
        extent: &report.extent,
        who_played: report.who_played(),
        comparison: report.compares().then(|| comparison(report)),
        variants: variants.collect(),
        styles: include_str!("page.css"),
    };
    render_page(include_str!("page.html"), &page)
}

fn is_alike_on_the_board<'a>(one: &Balance<'a>, other: &Balance<'a>) -> bool {
    let drawn = |square: &Square<'a>| (square.tile.map(|tile| &tile.name), square.landings);
    one.jumps == other.jumps && one.squares.iter().map(drawn).eq(other.squares.iter().map(drawn))
}

fn comparison<'a>(report: &'a Report<'_>) -> ComparisonView<'a> {
    let (mut headings, method) = (report.headings(), side_by_side::method(report));
    if report.is_exact() {
        headings = report.origins.iter().map(|origin| origin.label.as_str()).collect();
        let groups = side_by_side::groups(report, usize::MAX);
        return ComparisonView { headings, groups, method, ..ComparisonView::default() };
    }
    let mut rows = Vec::new();
    if report.plain_sweep().is_some() {
        rows = side_by_side::key_rows(report, WINNERS);
        rows.extend(side_by_side::further_rows(report, &rows, FURTHER).concat());
    }
    rows.sort_by_key(|row| !differences::differs(row));
    let is_numeric = headings.iter().all(|value| value.parse::<i64>().is_ok());
    let trends = rows.iter().map(|row| trend(row, &rows, &headings)).collect();
    let mut groups = side_by_side::groups(report, ROOM.bars);
    for group in &mut groups {
        group.lines.retain(|line| line.entries.iter().all(|entry| !entry.is_beyond_noise));
    }
    groups.retain(|group| !group.lines.is_empty());
    ComparisonView {
        parameter: report.plain_sweep().map(|sweep| sweep.parameter.as_str()),
        headings,
        is_numeric,
        trends,
        differences: Differences::of(report, ROOM.bars),
        groups,
        method,
    }
}

/// `rows` are all that get a chart. Those of a section share a scale, so that they can be read together, but each
/// measure has its own.
fn trend(row: &Compared, rows: &[&Compared], headings: &[&str]) -> Trend {
    let is_alike =
        |other: &&&Compared| other.section == row.section && (row.section != Section::Measures || other.key == row.key);
    let alike = rows.iter().filter(is_alike).flat_map(|other| other.cells.iter().flatten());
    let ends = alike.flat_map(|cell| cell.figure.interval().unwrap_or([cell.figure.value(); 2]));
    let (floor, top) = (-rounded_up(-ends.clone().fold(0.0, f64::min)), rounded_up(ends.fold(0.0, f64::max)));
    // Adding 0 turns -0 into 0.
    let (floor, top) = (floor + 0.0, if top == floor { 1.0 } else { top });
    let cells = || row.cells.iter().enumerate().filter_map(|(variant, cell)| Some((variant, (*cell)?)));
    let bars = cells().map(|(variant, cell)| Bar {
        detail: if cell.differs() { "*" } else { "" }.to_owned(),
        ..Bar::new(headings[variant].to_owned(), cell.figure, floor)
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
