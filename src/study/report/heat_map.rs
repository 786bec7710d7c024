//! The board, with each square as dark as it is often landed on, and an arrow for each jump; or as dark as those who
//! choose it win.

use serde::Serialize;

use super::charts::{Bar, Chart, Room};
use super::numbers::{amount, counted, grouped, interval, percent};
use crate::draw::{Heat, Svg};
use crate::lang::ir::{EnumId, Value};
use crate::study::simulate::{Balance, ChoiceOptions, OptionFigures, Rate};
use crate::vm::picture::{Layout, Mark, Snapshot};

#[derive(Serialize)]
pub struct HeatMap<'a> {
    drawing: Svg<'a>,
    /// The share of the darkest cell. `None` if no landings are shown.
    top: Option<String>,
}

impl<'a> HeatMap<'a> {
    /// `None` for a track or a ring on which nobody moves, which would say nothing.
    pub fn of(balance: &Balance<'_>, layout: &'a Layout) -> Option<Self> {
        let has_movement = balance.has_movement();
        if !has_movement && balance.jumps.is_empty() && layout.is_course() {
            return None;
        }
        let (mut marks, mut landings) = (vec![Mark::default(); layout.cells.len()], vec![0; layout.cells.len()]);
        for square in &balance.squares {
            let Some(cell) = layout.cell_of(square.number) else { continue };
            let tile = square.tile.and_then(|tile| balance.game.types.enums[EnumId::TILE].find(&tile.name));
            let tile = if layout.squares_in_a_cell == 1 { tile } else { None };
            marks[cell].tile = tile.and_then(|tile| layout.drawn_tile(tile));
            landings[cell] += square.landings;
        }
        let mut drawing = Svg::new(layout, &Snapshot { marks, ..Snapshot::default() }, false)
            .with_jumps(&balance.jumps, |times| Some(times_a_game(balance.per_game(times))));
        if !balance.jumps.is_empty() {
            drawing.notes.push("The figure on an arrow is how many times a game it is taken.".to_owned());
        }
        if !has_movement {
            return Some(Self { drawing, top: None });
        }
        let (all, top) = (balance.landings(), landings.iter().copied().max()?);
        let share = |landings: u64| percent(Rate::new(landings, all).value());
        let heat = |landings: &u64| Heat {
            level: Rate::new(*landings, top).value(),
            figure: share(*landings),
            detail: counted(*landings, "landing"),
        };
        Some(Self { drawing: drawing.with_heat(landings.iter().map(heat)), top: Some(share(top)) })
    }
}

/// Of a choice among squares.
pub struct OptionHeat<'a> {
    /// By cell, if it was ever taken.
    pub cells: Vec<Option<(&'a OptionFigures, Rate)>>,
    pub lowest: f64,
    pub highest: f64,
}

impl<'a> OptionHeat<'a> {
    /// `None` unless two squares that are drawn were taken.
    pub fn of(choice: &'a ChoiceOptions<'_>, layout: &Layout) -> Option<Self> {
        let mut cells = vec![None; layout.cells.len()];
        for option in &choice.options {
            if let (Some(square), Some(wins)) = (option.square, option.wins)
                && let Some(cell) = layout.cell_of(square)
            {
                cells[cell] = Some((option, wins));
            }
        }
        let rates = Vec::from_iter(cells.iter().flatten().map(|(_, wins)| wins.value()));
        let (lowest, highest) = rates.iter().fold((1.0, 0.0), |(low, high), rate| (rate.min(low), rate.max(high)));
        (rates.len() > 1 && layout.squares_in_a_cell == 1).then_some(Self { cells, lowest, highest })
    }

    /// From 0 to 1. Rates that hardly differ all get a middle one.
    pub fn level(&self, wins: Rate) -> f64 {
        const LEAST_SPAN: f64 = 0.02;
        0.5 + (wins.value() - self.lowest.midpoint(self.highest)) / (self.highest - self.lowest).max(LEAST_SPAN)
    }
}

#[derive(Serialize)]
pub struct OptionMap<'a> {
    choice: String,
    drawing: Svg<'a>,
    /// The win rates of the lightest cell and of the darkest.
    ends: [String; 2],
}

impl<'a> OptionMap<'a> {
    pub fn of(choice: &ChoiceOptions<'_>, layout: &'a Layout) -> Option<Self> {
        /// A square that was never taken has no colour at all.
        const LIGHTEST: f64 = 0.08;
        let all = OptionHeat::of(choice, layout)?;
        let heat = |cell: &Option<(&OptionFigures, Rate)>| match cell {
            Some((option, wins)) => Heat {
                level: LIGHTEST + (1.0 - LIGHTEST) * all.level(*wins),
                figure: percent(wins.value()),
                detail: format!("95% interval {}, taken {}", interval(*wins), counted(option.taken, "time")),
            },
            None => Heat { level: 0.0, figure: "no rate".to_owned(), detail: "never taken".to_owned() },
        };
        let blank = Snapshot { marks: vec![Mark::default(); layout.cells.len()], ..Snapshot::default() };
        let drawing = Svg::new(layout, &blank, false).with_heat(all.cells.iter().map(heat));
        Some(Self { choice: choice.name.to_owned(), drawing, ends: [all.lowest, all.highest].map(percent) })
    }
}

/// The figures of the arrows, which may have no room for them all.
pub fn jumps(balance: &Balance<'_>, layout: &Layout, room: Room) -> Option<Chart> {
    let name = |square| layout.cell_of(square).map_or("off the board", |cell| layout.cells[cell].name());
    let bar = |&(&(from, to), &times): &(&(Value, Value), &u64)| Bar {
        label: format!("{} to {}", name(from), name(to)),
        value: balance.per_game(times),
        interval: None,
        figure: times_a_game(balance.per_game(times)),
        detail: grouped(times),
    };
    let mut jumps: Vec<_> = balance.jumps.iter().collect();
    jumps.sort_by_key(|(_, times)| std::cmp::Reverse(**times));
    let chart = Chart::new("Jumps", ["a game", "in all"], jumps.iter().take(room.bars).map(bar).collect());
    let cut = || format!("The top {} of {}.", room.bars, grouped(jumps.len() as u64));
    (!jumps.is_empty()).then(|| chart.note((jumps.len() > room.bars).then(cut)))
}

/// Short enough to stand on an arrow.
fn times_a_game(times: f64) -> String {
    if (0.01..1.0).contains(&times) { format!("{times:.2}") } else { amount(times) }
}
