//! One variant's figures as bar charts, which the terminal and the page both draw.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::measures;
use super::numbers::{amount, counted, figure, grouped, interval, percent, range, signed};
use super::sentences::{ending_label, length, listed};
use crate::ir::Expr;
use crate::tools::simulate::{Balance, Figure, Mean, Rate, Side, Square};

#[derive(Clone, PartialEq, Serialize)]
pub struct Chart {
    pub title: String,
    /// What each bar's `figure` and `detail` are.
    pub headings: [&'static str; 2],
    pub bars: Vec<Bar>,
    /// The value of a bar that fills the chart.
    pub full: f64,
    /// A value to mark, such as the fair share.
    pub mark: Option<f64>,
    pub is_histogram: bool,
    pub notes: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Bar {
    pub label: String,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub figure: String,
    pub detail: String,
}

/// How much a medium has room for.
#[derive(Clone, Copy)]
pub struct Room {
    pub bars: usize,
    pub squares: usize,
    pub bins: u64,
}

impl Chart {
    pub fn new(title: &str, headings: [&'static str; 2], bars: Vec<Bar>) -> Self {
        let ends = bars.iter().map(|bar| bar.interval.map_or(bar.value, |[_, high]| high));
        let full = ends.fold(f64::MIN_POSITIVE, f64::max);
        Self { title: title.to_owned(), headings, bars, full, mark: None, is_histogram: false, notes: Vec::new() }
    }

    /// All the items in their order or, if there are too many, those with the highest counts.
    fn of_top<T>(
        title: &str,
        headings: [&'static str; 2],
        mut items: Vec<T>,
        most: usize,
        count: impl Fn(&T) -> u64,
        bar: impl Fn(&T) -> Bar,
    ) -> Self {
        let all = items.len();
        if all > most {
            items.sort_by_key(|item| Reverse(count(item)));
        }
        let chart = Self::new(title, headings, items.iter().take(most).map(bar).collect());
        chart.note(
            (all > most).then(|| format!("The top {most} of {}; --csv and --json have all.", grouped(all as u64))),
        )
    }

    /// Of too many rates, the highest and the lowest are kept, because either may be what is unfair.
    fn of_rates(title: &str, mut rates: Vec<(String, Rate)>, most: usize) -> Self {
        let all = rates.len();
        if all > 2 * most {
            rates.sort_by(|a, b| b.1.value().total_cmp(&a.1.value()));
            rates.drain(most / 2..all - most / 2);
        }
        let bar = |(label, rate): &(String, Rate)| Bar {
            label: label.clone(),
            value: rate.value(),
            interval: Some(rate.interval()),
            figure: percent(rate.value()),
            detail: interval(*rate),
        };
        let cut =
            || format!("The {} highest and lowest of {}; --csv and --json have all.", most / 2, grouped(all as u64));
        Self::new(title, ["rate", "95% interval"], rates.iter().map(bar).collect()).note((rates.len() < all).then(cut))
    }

    /// All rates, or all means. A mean may be below 0, so the bars start from the lowest that any of them may be.
    pub fn of_figures(title: &str, figures: Vec<(String, Figure)>, room: Room) -> Self {
        let shown = &figures[..figures.len().min(room.bars)];
        let lowest = |(_, value): &(String, Figure)| value.interval().map_or(value.value(), |[low, _]| low);
        let floor = shown.iter().map(lowest).fold(0.0, f64::min);
        let bar = |(label, value): &(String, Figure)| Bar {
            label: label.clone(),
            value: value.value() - floor,
            interval: value.interval().map(|ends| ends.map(|end| end - floor)),
            figure: figure(*value),
            detail: range(*value),
        };
        let kind = if matches!(shown.first(), Some((_, Figure::Rate(_)))) { "rate" } else { "mean" };
        let cut =
            || format!("The first {} of {}; --csv and --json have all.", room.bars, grouped(figures.len() as u64));
        Self::new(title, [kind, "95% interval"], shown.iter().map(bar).collect())
            .note((floor < 0.0).then(|| format!("The bars start from {}.", signed(floor))))
            .note((shown.len() < figures.len()).then(cut))
    }

    pub fn note(mut self, note: Option<String>) -> Self {
        self.notes.extend(note);
        self
    }
}

pub fn charts(balance: &Balance<'_>, room: Room) -> Vec<Chart> {
    if balance.games == 0 {
        return Vec::new();
    }
    let mut charts = Vec::new();
    if balance.has_agents() {
        let agents = balance.agents.iter().map(|agent| (agent.name.clone(), agent.wins));
        charts.push(Chart::of_rates("Wins by agent", agents.collect(), room.bars));
    }
    charts.extend(payoff_by_agent(balance, room).into_iter().chain(payoff_by_seat(balance, room)));
    if balance.wins() > 0 {
        charts.push(sides("Wins by camp", &balance.camps, room));
        charts.push(sides("Wins by role", &balance.roles, room));
        charts.push(seats(balance, room));
    }
    charts.extend(balance.measures.iter().map(|measured| measures::chart(measured, room)));
    charts.extend([lengths(balance, room), endings(balance, room)]);
    if balance.has_movement() {
        charts.extend([squares(balance, room), tiles(balance, room)]);
    }
    charts.push(counts("Choices asked", "Never asked", balance.choices.iter(), balance, room));
    charts.push(counts("Rules fired", "Never fired", balance.live_rules(), balance, room));
    charts.retain(|chart| !(chart.bars.is_empty() && chart.notes.is_empty()));
    charts
}

/// Those whose figures are not in the tables of a comparison.
pub fn beyond_the_tables(balance: &Balance<'_>, room: Room) -> Vec<Chart> {
    let measures = balance.measures.iter().map(|measured| measures::chart(measured, room));
    let mut charts = Vec::from_iter(payoff_by_agent(balance, room).into_iter().chain(payoff_by_seat(balance, room)));
    charts.extend(measures.filter(|chart| chart.is_histogram).chain([lengths(balance, room)]));
    charts.extend(balance.has_movement().then(|| tiles(balance, room)));
    charts.push(counts("Choices asked", "Never asked", balance.choices.iter(), balance, room));
    charts.retain(|chart| balance.games > 0 && !chart.bars.is_empty());
    charts
}

fn payoff_by_agent(balance: &Balance<'_>, room: Room) -> Option<Chart> {
    let agents = balance.agents.iter().map(|agent| (agent.name.clone(), agent.payoff));
    balance.has_agents().then(|| payoffs("Payoff by agent", agents.collect(), room))
}

fn payoff_by_seat(balance: &Balance<'_>, room: Room) -> Option<Chart> {
    let seats = (1_u32..).zip(&balance.payoffs).map(|(seat, payoff)| (format!("seat {seat}"), *payoff));
    balance.game.payoff.map(|_| payoffs("Payoff by seat", seats.collect(), room))
}

/// "Never fired: a, b and 3 more."
fn called_out(what: &str, names: Vec<String>, most: usize) -> Option<String> {
    let shown = &names[..names.len().min(most)];
    (!names.is_empty()).then(|| format!("{what}: {}.", listed(shown, (names.len() - shown.len()) as u64)))
}

fn sides(title: &str, sides: &[Side<'_>], room: Room) -> Chart {
    let (dealt, absent): (Vec<&Side<'_>>, Vec<_>) = sides.iter().partition(|side| side.wins.of > 0);
    Chart::of_rates(title, dealt.iter().map(|side| (side.title.to_owned(), side.wins)).collect(), room.bars)
        .note(called_out("In no game", absent.iter().map(|side| side.title.to_owned()).collect(), room.bars))
}

fn payoffs(title: &str, payoffs: Vec<(String, Mean)>, room: Room) -> Chart {
    Chart::of_figures(title, payoffs.into_iter().map(|(label, payoff)| (label, Figure::Mean(payoff))).collect(), room)
}

fn seats(balance: &Balance<'_>, room: Room) -> Chart {
    let rates = (1u32..).zip(&balance.seats).map(|(seat, wins)| (format!("seat {seat}"), *wins));
    let mark = (balance.seats.len() > 1).then(|| balance.fair_share());
    Chart { mark, ..Chart::of_rates("Wins by seat", rates.collect(), room.bars) }
}

fn endings(balance: &Balance<'_>, room: Room) -> Chart {
    // An `error` ending counts as unfinished, so its count of 0 says no more than that of one which is switched off.
    let endings = balance.endings.iter().zip(&balance.game.endings);
    let endings = endings.filter(|(_, ending)| ending.error.is_none() && ending.when != Expr::FALSE);
    let (reached, never): (Vec<_>, Vec<_>) =
        endings.map(|((name, rate), _)| (ending_label(name), *rate)).partition(|(_, rate)| rate.count > 0);
    let unfinished = Some(("(unfinished)".to_owned(), balance.unfinished)).filter(|(_, rate)| rate.count > 0);
    let never = called_out("Never reached", never.into_iter().map(|(name, _)| name).collect(), room.bars);
    if let ([(only, _)], None) = (reached.as_slice(), &unfinished)
        && [balance.draws, balance.losses].iter().all(|rate| rate.count == 0 || rate.count == rate.of)
    {
        let note = never.map(|never| format!("Every game ends with {only}. {never}"));
        return Chart::new("Endings", ["", ""], Vec::new()).note(note);
    }
    let draws = match balance.draws.count {
        0 => "No draws.".to_owned(),
        count => {
            format!("{}: {} ({}).", counted(count, "draw"), percent(balance.draws.value()), interval(balance.draws))
        }
    };
    Chart::of_rates("How games end", reached.into_iter().chain(unfinished).collect(), room.bars)
        .note(Some(draws))
        .note(balance.can_be_lost().then(|| {
            let Rate { count, .. } = balance.losses;
            format!(
                "Everyone lost {}: {} ({}).",
                counted(count, "game"),
                percent(balance.losses.value()),
                interval(balance.losses)
            )
        }))
        .note(never)
}

fn share_bar(label: String, count: u64, of: u64) -> Bar {
    let value = Rate::new(count, of).value();
    Bar { label, value, interval: None, figure: percent(value), detail: grouped(count) }
}

fn lengths(balance: &Balance<'_>, room: Room) -> Chart {
    let (unit, lengths) = length(balance);
    let finished = balance.games - balance.unfinished.count;
    let bars = lengths.histogram(room.bins).into_iter().map(|bin| {
        let label = if bin.from == bin.to { bin.from.to_string() } else { format!("{}-{}", bin.from, bin.to) };
        share_bar(label, bin.games, finished)
    });
    let summary = lengths.mean().map(|mean| {
        let [least, median, most] =
            [lengths.quantile(0.0), lengths.median(), lengths.quantile(1.0)].map(|length| grouped(length.unwrap_or(0)));
        let rounds = balance.rounds.mean().filter(|_| balance.has_turns());
        let rounds = rounds.map_or(String::new(), |rounds| format!("; {} rounds on average", amount(rounds.value)));
        format!("Mean {}, median {median}, from {least} to {most}{rounds}.", amount(mean.value))
    });
    Chart { is_histogram: true, ..Chart::new(&format!("Length in {unit}s"), ["share", "games"], bars.collect()) }
        .note(summary)
}

/// Its title, and else its number.
pub fn square_name(square: &Square<'_>) -> String {
    square.names.as_ref().map_or_else(|| square.number.to_string(), |(_, title)| title.clone())
}

fn squares(balance: &Balance<'_>, room: Room) -> Chart {
    let all = balance.landings();
    let bar = |square: &&Square<'_>| {
        let tile = square.tile.map_or(String::new(), |tile| format!(" ({})", tile.shown()));
        share_bar(square_name(square) + &tile, square.landings, all)
    };
    let (squares, landings) = (balance.squares.iter().collect(), |square: &&Square<'_>| square.landings);
    let never = balance.squares.iter().filter(|square| square.landings == 0).map(square_name);
    Chart::of_top("Landings by square", ["share", "landings"], squares, room.squares, landings, bar).note(called_out(
        "No turn ended on",
        never.collect(),
        room.bars,
    ))
}

fn tiles(balance: &Balance<'_>, room: Room) -> Chart {
    let mut tiles: IndexMap<&str, (u64, u64)> = IndexMap::new();
    let is_telling = balance.squares.iter().any(|square| square.tile.is_some() && square.landings > 0);
    for square in balance.squares.iter().filter(|_| is_telling) {
        let (squares, landings) = tiles.entry(square.tile.map_or("no tile", |tile| tile.shown())).or_default();
        (*squares, *landings) = (*squares + 1, *landings + square.landings);
    }
    let all = balance.landings();
    let bar = |(tile, (squares, landings)): &(&str, (u64, u64))| {
        share_bar(format!("{tile} ({})", counted(*squares, "square")), *landings, all)
    };
    Chart::of_top(
        "Landings by tile",
        ["share", "landings"],
        tiles.into_iter().collect(),
        room.bars,
        |tile| tile.1.1,
        bar,
    )
}

/// Of rules or of choices.
fn counts<'a>(
    title: &str,
    of_none: &str,
    counts: impl Iterator<Item = &'a (&'a str, u64)>,
    balance: &Balance<'_>,
    room: Room,
) -> Chart {
    let (mut fired, never): (Vec<&(&str, u64)>, Vec<_>) = counts.partition(|(_, count)| *count > 0);
    fired.sort_by_key(|(_, count)| Reverse(*count));
    let bar = |(name, count): &&(&str, u64)| {
        let value = balance.per_game(*count);
        Bar { label: (*name).to_owned(), value, interval: None, figure: amount(value), detail: grouped(*count) }
    };
    let never = never.iter().map(|(name, _)| (*name).to_owned()).collect();
    Chart::of_top(title, ["a game", "in all"], fired, room.bars, |(_, count)| *count, bar)
        .note(called_out(of_none, never, room.bars))
}
