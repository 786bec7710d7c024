//! The figures for scripts. Seats and squares can be a million, so they are written without a tree of values.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{Origin, Study, sentences};
use crate::report::JSON_FORMAT;
use crate::tools::simulate::{Balance, Example, Lengths, Mean, Rate, Row, Section, Side};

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
    #[serde(skip_serializing_if = "Option::is_none")]
    variants: Option<Vec<Figures<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison<'a>>,
}

#[derive(Serialize)]
struct Figures<'a> {
    variant: &'a str,
    summary: String,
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
    payoff_ci: [f64; 2],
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
    beyond_noise: Option<bool>,
}

pub fn json<'a>(study: &Study<'a>) -> impl Serialize + use<'a> {
    let all = || study.variants().map(|(origin, balance)| figures(origin, balance)).collect();
    let is_several = study.compares() || study.sweep.is_some();
    Report {
        format: JSON_FORMAT,
        seed: study.seed,
        games_asked: study.games_asked,
        interrupted: study.is_interrupted(),
        first: figures(&study.origins[0], &study.balances[0]),
        sweep: study.sweep.map(|sweep| json!({ "parameter": sweep.parameter, "values": sweep.values })),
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
        Section::Endings => "endings",
        Section::Rules => "rules",
    }
}

fn figures<'a>(origin: &'a Origin, balance: &'a Balance<'a>) -> Figures<'a> {
    let wins = |rate: Rate| Wins { win_rate: rate.value(), ci: rate.interval(), wins: rate.count, of: rate.of };
    let score = |rate: Rate, payoff: Mean| Score {
        wins: wins(rate),
        payoff: payoff.value,
        payoff_ci: payoff.signed_interval(),
    };
    let seats = (1..).zip(balance.seats.iter().zip(&balance.payoffs));
    let sides = |sides: &[Side<'a>]| sides.iter().map(|side| (side.key, wins(side.wins))).collect();
    let example = |Example { game, turns, rounds }| json!({ "game": game, "turns": turns, "rounds": rounds, "replay": origin.replay(game) });
    let unfinished = balance.first_unfinished.iter();
    let squares = balance.squares.iter().map(|square| Square {
        square: square.number,
        landings: square.landings,
        name: square.names.map(|(name, _)| name),
        tile: square.tile.map(|tile| tile.name.as_str()),
    });
    Figures {
        variant: &origin.label,
        summary: sentences::headline(balance),
        games: balance.games,
        draws: balance.draws.count,
        draw_rate: balance.draws.value(),
        draw_ci: balance.draws.interval(),
        losses: balance.losses.count,
        loss_rate: balance.losses.value(),
        loss_ci: balance.losses.interval(),
        unfinished: balance.unfinished.count,
        unfinished_games: unfinished
            .map(|(game, cause)| json!({ "game": game, "cause": cause.summary(), "replay": origin.replay(*game) }))
            .collect(),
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
    }
}

fn lengths(lengths: &Lengths) -> Json {
    let mean = lengths.mean();
    let bins = lengths.histogram(BINS).into_iter();
    json!({
        "mean": mean.map(|mean| mean.value),
        "median": lengths.quantile(0.5),
        "min": lengths.quantile(0.0),
        "max": lengths.quantile(1.0),
        "sd": mean.map(|mean| mean.deviation),
        "ci": mean.map(|mean| mean.interval()),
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
            base: base.measure.value(),
            value: cell.measure.value(),
            change: cell.change?,
            beyond_noise: study.comparison.is_beyond_noise(&cell),
        })
    };
    let rows = &study.comparison.rows;
    let differences =
        (1..study.origins.len()).flat_map(|index| rows.iter().filter_map(move |row| difference(index, row)));
    Comparison { tests: study.comparison.tests, differences: differences.collect() }
}
