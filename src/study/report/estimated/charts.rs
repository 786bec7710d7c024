//! The charts of a simulation.

use indexmap::IndexMap;

use super::sentences::length;
use super::{league, measures, options};
use crate::lang::ir::Expr;
use crate::study::report::charts::{Chart, Room};
use crate::study::report::numbers::{amount, counted, grouped, interval, listed, percent};
use crate::study::simulate::{Balance, Figure, Rate, Row, Scope, Section, Square, Table};

pub fn charts(balance: &Balance<'_>, room: Room) -> Vec<Chart> {
    let of = |section| plain(balance, section, room);
    let mut charts = league::charts(balance);
    if charts.is_empty() {
        charts.push(of(Section::Agents));
    }
    charts.extend([of(Section::AgentPayoffs), of(Section::SeatPayoffs)]);
    if balance.wins() > 0 {
        let mark = (balance.seats.len() > 1).then(|| balance.fair_share());
        charts.extend([Section::Camps, Section::Roles].map(|section| sides(balance, section, room)));
        charts.push(Chart { mark, ..of(Section::Seats) });
    }
    charts.extend(balance.measures.iter().map(|measured| measures::chart(measured, room)));
    charts.extend([lengths(balance, room), endings(balance, room)]);
    if balance.has_movement() {
        charts.extend([squares(balance, room), tiles(balance, room)]);
    }
    charts.push(choices(balance, room));
    let before_the_rules = charts.len();
    charts.push(counts("Rules fired", "Never fired", balance.rows(Section::Rules), room));
    charts.splice(before_the_rules..before_the_rules, options::charts(balance, room, &charts));
    charts.retain(|chart| balance.games > 0 && !(chart.bars.is_empty() && chart.notes.is_empty()));
    charts
}

/// Those whose figures are not in the tables of a comparison.
pub fn beyond_the_tables(balance: &Balance<'_>, room: Room) -> Vec<Chart> {
    let measures = balance.measures.iter().map(|measured| measures::chart(measured, room));
    let mut charts = Vec::from([Section::AgentPayoffs, Section::SeatPayoffs].map(|of| plain(balance, of, room)));
    charts.extend(measures.filter(|chart| chart.is_histogram).chain([lengths(balance, room)]));
    charts.extend(balance.has_movement().then(|| tiles(balance, room)));
    charts.push(choices(balance, room));
    charts.extend(league::charts(balance).into_iter().chain(options::charts(balance, room, &charts)));
    charts.retain(|chart| balance.games > 0 && !chart.bars.is_empty());
    charts
}

fn plain(balance: &Balance<'_>, section: Section, room: Room) -> Chart {
    Chart::of_rows(section.names().1, balance.rows(section), room.bars)
}

/// "Never fired: a, b and 3 more."
pub fn called_out(what: &str, names: impl ExactSizeIterator<Item = String>, most: usize) -> Option<String> {
    let (all, shown) = (names.len(), Vec::from_iter(names.take(most)));
    (all > 0).then(|| format!("{what}: {}.", listed(&shown, (all - shown.len()) as u64)))
}

fn labels(rows: Vec<Row>) -> impl ExactSizeIterator<Item = String> {
    rows.into_iter().map(|row| row.label)
}

fn sides(balance: &Balance<'_>, section: Section, room: Room) -> Chart {
    let (dealt, absent) = balance.rows(section).into_iter().partition(|row| row.scope >= Scope::Scripts);
    Chart::of_rows(section.names().1, dealt, room.bars).note(called_out("In no game", labels(absent), room.bars))
}

fn endings(balance: &Balance<'_>, room: Room) -> Chart {
    // An `error` ending counts as unfinished, so its count of 0 says no more than that of one which is switched off.
    let endings = balance.rows(Section::Endings).into_iter().zip(&balance.game.endings);
    let endings = endings.filter(|(_, ending)| ending.error.is_none() && ending.when != Expr::FALSE);
    let (mut reached, never): (Vec<Row>, _) = endings.map(|(row, _)| row).partition(|row| row.value() > 0.0);
    let never = called_out("Never reached", labels(never), room.bars);
    if balance.unfinished.count > 0 {
        reached.push(Row::new(Section::Endings, "(unfinished)", Figure::Rate(balance.unfinished)));
    } else if let [only] = reached.as_slice()
        && [balance.draws, balance.losses].iter().all(|rate| rate.count == 0 || rate.count == rate.of)
    {
        let note = never.map(|never| format!("Every game ends with {}. {never}", only.label));
        return Chart::new("Endings", ["", ""], Vec::new()).note(note);
    }
    let told =
        |rate: Rate, noun| format!("{}: {} ({}).", counted(rate.count, noun), percent(rate.value()), interval(rate));
    Chart::of_rows(Section::Endings.names().1, reached, room.bars)
        .note(Some(if balance.draws.count == 0 { "No draws.".to_owned() } else { told(balance.draws, "draw") }))
        .note(balance.can_be_lost().then(|| format!("Everyone lost {}", told(balance.losses, "game"))))
        .note(never)
}

fn lengths(balance: &Balance<'_>, room: Room) -> Chart {
    let (unit, lengths) = length(balance);
    let summary = lengths.mean().map(|mean| {
        let [least, median, most] =
            [lengths.quantile(0.0), lengths.median(), lengths.quantile(1.0)].map(|length| grouped(length.unwrap_or(0)));
        let rounds = if balance.has_turns() { balance.rounds.mean() } else { None };
        let rounds = rounds.map_or(String::new(), |rounds| format!("; {} rounds on average", amount(rounds.value)));
        format!("Mean {}, median {median}, from {least} to {most}{rounds}.", amount(mean.value))
    });
    Chart::of_bins(&format!("Length in {unit}s"), ["share", "games"], &lengths.histogram(room.bins), "-").note(summary)
}

fn squares(balance: &Balance<'_>, room: Room) -> Chart {
    let (mut top, all) = (Vec::from_iter(&balance.squares), balance.landings());
    if top.len() > room.squares {
        top.sort_by_key(|square| std::cmp::Reverse(square.landings));
        top.truncate(room.squares);
    }
    let rows = top.iter().map(|square| square.row(Some(Figure::share(square.landings, all)))).collect();
    let never: Vec<&Square<'_>> = balance.squares.iter().filter(|square| square.landings == 0).collect();
    Chart::of_some_rows(Section::Squares.names().1, balance.squares.len(), rows, room.squares).note(called_out(
        "No turn ended on",
        never.into_iter().map(Square::title),
        room.bars,
    ))
}

fn tiles(balance: &Balance<'_>, room: Room) -> Chart {
    let mut tiles: IndexMap<&str, (u64, u64)> = IndexMap::new();
    if balance.squares.iter().any(|square| square.tile.is_some() && square.landings > 0) {
        for square in &balance.squares {
            let (squares, landings) = tiles.entry(square.tile.map_or("no tile", |tile| tile.shown())).or_default();
            (*squares, *landings) = (*squares + 1, *landings + square.landings);
        }
    }
    let all = balance.landings();
    let row = |(tile, (squares, landings))| {
        Row::new(Section::Squares, format!("{tile} ({})", counted(squares, "square")), Figure::share(landings, all))
    };
    Chart::of_rows("Landings by tile", tiles.into_iter().map(row).collect(), room.bars)
}

fn choices(balance: &Balance<'_>, room: Room) -> Chart {
    counts("Choices asked", "Never asked", balance.rows(Section::Choices), room)
}

fn counts(title: &str, of_none: &str, rows: Vec<Row>, room: Room) -> Chart {
    let (some, never) = rows.into_iter().filter(|row| row.scope == Scope::People).partition(|row| row.value() > 0.0);
    Chart::of_rows(title, some, room.bars).note(called_out(of_none, labels(never), room.bars))
}
