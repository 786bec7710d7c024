//! The figures for scripts. Seats and squares can be a million, so they are written without a tree of values.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{Origin, Study, sentences};
use crate::diagnostics::Diagnostic;
use crate::report::JSON_FORMAT;
use crate::tools::simulate::{
    Balance, Example, Figure, Lengths, Mean, Measured, Rate, Row, Section, Side, Summary, Sweep,
};

/// The most bins of a histogram, before its tail.
pub const BINS: u64 = 40;

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    seed: u64,
    games_asked: u64,
    interrupted: bool,
    #[serde(flatten)]
    first: Figures<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sweep: Option<Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sweeps: Vec<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    variants: Option<Vec<Figures<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison<'a>>,
}

#[derive(Serialize)]
struct Figures<'a> {
    variant: &'a str,
    summary: String,
    played_by: String,
    at_random: indexmap::IndexSet<&'a str>,
    games: u64,
    draws: u64,
    draw_rate: f64,
    draw_ci: [f64; 2],
    losses: u64,
    loss_rate: f64,
    loss_ci: [f64; 2],
    unfinished: u64,
    unfinished_games: Vec<Json>,
    turns: Json,
    rounds: Json,
    shortest: Option<Json>,
    longest: Option<Json>,
    fair_share: f64,
    seats: Vec<Seat>,
    agents: IndexMap<&'a str, Score>,
    camps: IndexMap<&'a str, Wins>,
    roles: IndexMap<&'a str, Wins>,
    squares: Vec<Square<'a>>,
    endings: IndexMap<&'a str, u64>,
    rules: IndexMap<&'a str, u64>,
    choices: IndexMap<&'a str, u64>,
    measures: IndexMap<&'a str, Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    found: Option<Json>,
}

#[derive(Serialize)]
struct Wins {
    win_rate: f64,
    ci: [f64; 2],
    wins: u64,
    of: u64,
}

#[derive(Serialize)]
struct Seat {
    seat: u32,
    #[serde(flatten)]
    score: Score,
}

#[derive(Serialize)]
struct Score {
    #[serde(flatten)]
    wins: Wins,
    payoff: f64,
    payoff_ci: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct Square<'a> {
    square: i64,
    landings: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tile: Option<&'a str>,
}

#[derive(Serialize)]
struct Comparison<'a> {
    tests: usize,
    differences: Vec<Difference<'a>>,
}

#[derive(Serialize)]
struct Difference<'a> {
    variant: &'a str,
    section: &'static str,
    name: &'a str,
    base: f64,
    value: f64,
    change: f64,
    change_ci: Option<[f64; 2]>,
    beyond_noise: Option<bool>,
}

pub fn json<'a>(study: &Study<'a>) -> impl Serialize + use<'a> {
    let all = || study.variants().map(|(origin, balance)| figures(origin, balance)).collect();
    let is_several = study.compares() || !study.sweeps.is_empty();
    let sweep = |sweep: &Sweep| json!({ "parameter": sweep.parameter, "values": sweep.values });
    Report {
        format: JSON_FORMAT,
        seed: study.seed,
        games_asked: study.games_asked,
        interrupted: study.is_interrupted(),
        first: figures(&study.origins[0], &study.balances[0]),
        sweep: study.sweeps.first().map(sweep),
        sweeps: study.sweeps.iter().map(sweep).collect(),
        variants: is_several.then(all),
        comparison: is_several.then(|| comparison(study)),
    }
}

/// The key that holds a section's figures.
pub fn section_name(section: Section) -> &'static str {
    match section {
        Section::Agents => "agents",
        Section::Camps => "camps",
        Section::Seats => "seats",
        Section::Roles => "roles",
        Section::Games => "games",
        Section::Turns => "turns",
        Section::Rounds => "rounds",
        Section::Measures => "measures",
        Section::Groups => "measure_groups",
        Section::Endings => "endings",
        Section::Rules => "rules",
    }
}

fn figures<'a>(origin: &'a Origin, balance: &'a Balance<'a>) -> Figures<'a> {
    let wins = |rate: Rate| Wins { win_rate: rate.value(), ci: rate.interval(), wins: rate.count, of: rate.of };
    let score =
        |rate: Rate, payoff: Mean| Score { wins: wins(rate), payoff: payoff.value, payoff_ci: payoff.interval() };
    let seats = (1..).zip(balance.seats.iter().zip(&balance.payoffs));
    let sides = |sides: &[Side<'a>]| sides.iter().map(|side| (side.key, wins(side.wins))).collect();
    let example = |Example { game, turns, rounds }| json!({ "game": game, "turns": turns, "rounds": rounds, "replay": origin.replay(game) });
    let unfinished = balance.first_unfinished.iter();
    let squares = balance.squares.iter().map(|square| Square {
        square: square.number,
        landings: square.landings,
        name: square.name(),
        tile: square.tile.map(|tile| tile.name.as_str()),
    });
    let cast = super::cast(balance);
    Figures {
        variant: &origin.label,
        summary: sentences::headline(balance),
        played_by: cast.sentence,
        at_random: cast.at_random,
        games: balance.games,
        draws: balance.draws.count,
        draw_rate: balance.draws.value(),
        draw_ci: balance.draws.interval(),
        losses: balance.losses.count,
        loss_rate: balance.losses.value(),
        loss_ci: balance.losses.interval(),
        unfinished: balance.unfinished.count,
        unfinished_games: unfinished.map(|(game, cause)| failure(origin, *game, cause)).collect(),
        turns: lengths(&balance.turns),
        rounds: lengths(&balance.rounds),
        shortest: balance.shortest.map(example),
        longest: balance.longest.map(example),
        fair_share: balance.fair_share(),
        seats: seats.map(|(seat, (rate, payoff))| Seat { seat, score: score(*rate, *payoff) }).collect(),
        agents: balance.agents.iter().map(|agent| (agent.name.as_str(), score(agent.wins, agent.payoff))).collect(),
        choices: balance.choices.iter().copied().collect(),
        camps: sides(&balance.camps),
        roles: sides(&balance.roles),
        squares: squares.collect(),
        endings: balance.endings.iter().map(|(name, rate)| (*name, rate.count)).collect(),
        rules: balance.rules.iter().copied().collect(),
        measures: balance.measures.iter().map(|one| (one.measure.name.as_str(), measured(origin, one))).collect(),
        found: balance.found.as_ref().map(|games| found(origin, games)),
    }
}

fn measured(origin: &Origin, measured: &Measured<'_>) -> Json {
    let mut whole = summary(&measured.whole);
    if measured.measure.by.is_some() {
        let group = |(name, group): &(String, Summary)| {
            let mut group = summary(group);
            group["name"] = json!(name);
            group
        };
        whole["groups"] = measured.groups.iter().map(group).collect();
        whole["ungrouped"] = json!(measured.ungrouped());
    }
    whole["failures"] = json!(measured.failures);
    whole["first_failure"] = json!(measured.first_failure.as_ref().map(|(game, cause)| failure(origin, *game, cause)));
    whole
}

fn summary(summary: &Summary) -> Json {
    let (ends, bands) = (summary.spread.ends(), summary.spread.histogram(BINS).into_iter());
    json!({
        "count": summary.count,
        "mean": summary.figure.map(Figure::value),
        "ci": summary.figure.and_then(Figure::interval),
        "sd": summary.deviation,
        "min": ends.map(|[least, _]| least),
        "max": ends.map(|[_, most]| most),
        "histogram": bands.map(|band| json!({ "from": band.from, "to": band.to, "count": band.count })).collect::<Json>(),
    })
}

fn found(origin: &Origin, found: &Measured<'_>) -> Json {
    let game = |(game, value): &(u64, i64)| match found.measure.is_rate {
        true => json!({ "game": game, "replay": origin.replay(*game) }),
        false => json!({ "game": game, "value": value, "replay": origin.replay(*game) }),
    };
    json!({ "count": found.whole.count, "games": found.best.iter().map(game).collect::<Json>(), "failures": found.failures })
}

fn failure(origin: &Origin, game: u64, cause: &Diagnostic) -> Json {
    json!({ "game": game, "cause": cause.summary(), "replay": origin.replay(game) })
}

fn lengths(lengths: &Lengths) -> Json {
    let mean = lengths.mean();
    let bins = lengths.histogram(BINS).into_iter();
    json!({
        "mean": mean.map(|mean| mean.value),
        "median": lengths.median(),
        "min": lengths.quantile(0.0),
        "max": lengths.quantile(1.0),
        "sd": mean.map(|mean| mean.deviation),
        "ci": mean.and_then(Mean::interval),
        "histogram": bins.map(|bin| json!({ "from": bin.from, "to": bin.to, "games": bin.games })).collect::<Json>(),
    })
}

fn comparison<'a>(study: &Study<'a>) -> Comparison<'a> {
    let difference = |index: usize, row: &'a Row| {
        let (base, cell) = (row.cells[0]?, row.cells[index]?);
        Some(Difference {
            variant: &study.origins[index].label,
            section: section_name(row.section),
            name: &row.key,
            base: base.figure.value(),
            value: cell.figure.value(),
            change: cell.change?,
            change_ci: cell.change_interval,
            beyond_noise: cell.is_beyond_noise,
        })
    };
    let rows = &study.comparison.rows;
    let differences =
        (1..study.origins.len()).flat_map(|index| rows.iter().filter_map(move |row| difference(index, row)));
    Comparison { tests: study.comparison.tests, differences: differences.collect() }
}
