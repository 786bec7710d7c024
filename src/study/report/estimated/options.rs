//! What wins: the options of each choice, in each form of the report.

use std::cmp::Reverse;

use serde_json::{Value as Json, json};

use super::charts::called_out;
use crate::draw::board_as_text;
use crate::study::report::charts::{Bar, Chart, Column, Room};
use crate::study::report::csv::Line;
use crate::study::report::heat_map::OptionHeat;
use crate::study::report::numbers::{FEW, counted, grouped, percent};
use crate::study::simulate::{Balance, ChoiceOptions, Figure, OptionFigures, Rate, Row, Section, short_name};
use crate::vm::picture::{Layout, Mark, Shape, Snapshot};

/// From the lowest win rate to the highest.
const SHADES: [char; 4] = ['░', '▒', '▓', '█'];
const WIDEST_DRAWING: usize = 78;
const MOST_LINES: usize = 30;
/// The room for its title and its notes, in bars.
const AROUND_A_CHART: usize = 3;

/// A chart for each choice, from the one that is made most often, in the room that the `other` charts leave.
pub fn charts(balance: &Balance<'_>, room: Room, other: &[Chart]) -> Vec<Chart> {
    let mut choices = Vec::from_iter(balance.options.iter().filter(|choice| choice.taken() > 0));
    choices.sort_by_key(|choice| Reverse(choice.taken()));
    let used: usize = other.iter().map(|chart| chart.bars.len()).sum();
    let mut left = (room.bars * 9 / 2).saturating_sub(used).max(room.bars / 2);
    let (has_wins, mut charts) = (balance.wins() > 0, Vec::new());
    for choice in &choices {
        let most = if left >= room.bars { room.bars } else { room.bars / 2 };
        let chart = if has_wins { wins(balance, choice, most) } else { times_taken(balance, choice, most) };
        if chart.bars.len() > left {
            break;
        }
        left = left.saturating_sub(chart.bars.len() + AROUND_A_CHART);
        charts.push(chart.note(never_taken(choice, most / 2)).note(choice.left_out.map(too_many)));
    }
    let names = choices[charts.len()..].iter().map(|choice| short_name(choice.name));
    if let Some(last) = charts.last_mut() {
        last.notes.extend(called_out("Only in --csv and --json", names, FEW));
        if has_wins {
            last.notes.push(
                "A rate is of the players who took the option in a game. It shows no cause: winning may lead to the \
                 option. `houserules learn` finds what each is worth."
                    .to_owned(),
            );
        }
    }
    charts
}

/// Of too many options, it keeps those that win most and least.
fn wins(balance: &Balance<'_>, choice: &ChoiceOptions<'_>, most: usize) -> Chart {
    let mut taken = Vec::from_iter(choice.options.iter().filter_map(|option| Some((option, option.wins?))));
    let (all, drawing) = (taken.len(), heat_as_text(balance, choice));
    let half = if drawing.is_empty() { most / 2 } else { most / 4 };
    if all > most {
        // Of equal rates, the surer is the further out.
        let order = |wins: &Rate| (wins.value(), wins.interval().iter().sum::<f64>());
        taken.sort_by(|(_, a), (_, b)| order(b).partial_cmp(&order(a)).unwrap_or(std::cmp::Ordering::Equal));
        taken.drain(half..all - half);
    }
    let bars = taken.iter().map(|(option, wins)| Bar::new(option.text.clone(), Figure::Rate(*wins), 0.0));
    let mut chart =
        Chart::new(&format!("Wins by option of {}", short_name(choice.name)), ["rate", "95% interval"], bars.collect());
    let cells = taken.iter().map(|(option, _)| grouped(option.taken));
    chart.columns.push(Column { heading: "taken".to_owned(), cells: cells.collect() });
    let shares = taken.iter().map(|(option, _)| Some(percent(Rate::new(option.taken, option.offered?).value())));
    if let Some(cells) = shares.collect() {
        chart.columns.push(Column { heading: "of offers".to_owned(), cells });
    }
    if taken.len() < all {
        chart
            .notes
            .push(format!("The {half} highest and lowest of {}; --csv and --json have all.", grouped(all as u64)));
    }
    Chart { drawing, ..chart }
}

/// For a game that nobody wins.
fn times_taken(balance: &Balance<'_>, choice: &ChoiceOptions<'_>, most: usize) -> Chart {
    let row = |option: &OptionFigures| {
        Row::new(
            Section::Choices,
            &option.text,
            Figure::PerGame { total: option.taken, mean: balance.per_game(option.taken) },
        )
    };
    let rows = choice.options.iter().filter(|option| option.taken > 0).map(row);
    Chart::of_rows(&format!("Options taken of {}", short_name(choice.name)), rows.collect(), most)
}

fn never_taken(choice: &ChoiceOptions<'_>, most: usize) -> Option<String> {
    let never = Vec::from_iter(choice.options.iter().filter(|option| option.taken == 0));
    called_out("Never taken", never.iter().map(|option| format!("`{}`", option.text)), most)
}

fn too_many(taken: u64) -> String {
    format!("It has too many options to count, or too long. Those left out were taken {}.", counted(taken, "time"))
}

/// A grid with each square's win rate. Empty for any other board or choice, and for a grid that is too large.
fn heat_as_text(balance: &Balance<'_>, choice: &ChoiceOptions<'_>) -> Vec<String> {
    if choice.options.iter().all(|option| option.square.is_none()) {
        return Vec::new();
    }
    let Some(layout) = balance.start.layout() else { return Vec::new() };
    let Some(heat) = OptionHeat::of(choice, &layout) else { return Vec::new() };
    if !matches!(layout.shape, Shape::Grid { .. } | Shape::Hexes) {
        return Vec::new();
    }
    let fits = |lines: &Vec<String>| {
        lines.len() <= MOST_LINES && lines.iter().all(|line| line.chars().count() <= WIDEST_DRAWING)
    };
    [true, false].into_iter().map(|has_figures| draw(&layout, &heat, has_figures)).find(fits).unwrap_or_default()
}

fn draw(layout: &Layout, heat: &OptionHeat<'_>, has_figures: bool) -> Vec<String> {
    let mark = |option: &Option<(&OptionFigures, Rate)>| {
        let Some((_, wins)) = option else { return Mark::default() };
        let shade = SHADES[((heat.level(*wins) * SHADES.len() as f64) as usize).min(SHADES.len() - 1)];
        let text = if has_figures { format!("{shade}{:.0}", 100.0 * wins.value()) } else { shade.to_string() };
        Mark { text, ..Mark::default() }
    };
    let snapshot = Snapshot { marks: heat.cells.iter().map(mark).collect(), ..Snapshot::default() };
    let mut lines: Vec<String> = board_as_text(layout, &snapshot).lines().map(str::to_owned).collect();
    lines.push(format!(
        "Win rates, from {} {} to {} {}.",
        SHADES[0],
        percent(heat.lowest),
        SHADES[3],
        percent(heat.highest)
    ));
    lines
}

pub fn add_json(balance: &Balance<'_>, run: &mut Json) {
    let entry = |option: &OptionFigures| {
        json!({
            "option": option.text,
            "offered": option.offered,
            "taken": option.taken,
            "win_rate": option.wins.map(Rate::value),
            "ci": option.wins.map(Rate::interval),
            "wins": option.wins.map_or(0, |wins| wins.count),
            "of": option.wins.map_or(0, |wins| wins.of),
        })
    };
    let choices = || balance.options.iter();
    run["options"] =
        choices().map(|choice| (choice.name, choice.options.iter().map(entry).collect::<Json>())).collect();
    run["options_left_out"] = choices().filter_map(|choice| Some((choice.name, choice.left_out?))).collect();
}

pub fn csv(balance: &Balance<'_>) -> Vec<Line> {
    let mut lines = Vec::new();
    for choice in &balance.options {
        for option in &choice.options {
            let name = format!("{}[{}]", choice.name, option.text);
            let times = |section, total| Line::new(section, &name, Some(total), Some(balance.per_game(total)));
            lines.extend(option.offered.map(|offered| times("options_offered", offered)));
            lines.push(times("options_taken", option.taken));
            lines.extend(option.wins.map(|wins| Line::of("options", &name, Figure::Rate(wins))));
        }
        lines.extend(choice.left_out.map(|taken| Line::new("options_left_out", choice.name, Some(taken), None)));
    }
    lines
}
