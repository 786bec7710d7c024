//! The board, with each square as dark as it is often landed on, and an arrow for each jump.

use serde::Serialize;

use super::charts::{Bar, Chart, Room};
use super::numbers::{amount, counted, grouped, percent};
use crate::draw::{Heat, Svg};
use crate::lang::ir::{EnumId, Value};
use crate::study::simulate::{Balance, Rate};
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
