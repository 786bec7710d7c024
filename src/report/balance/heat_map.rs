//! The board as a grid of cells, each as dark as it is often landed on.

use serde::Serialize;

use super::charts::square_name;
use super::numbers::{counted, percent};
use crate::ir::BoardShape;
use crate::tools::simulate::{Balance, Rate, Square};

/// On a longer board, a cell stands for several squares.
const MOST_CELLS: usize = 400;
/// Of a board that is no ring, and no smaller square.
const COLUMNS: usize = 10;
/// The rings that are drawn as one. The cells of a longer one would be too small to read.
const RING_CELLS: std::ops::RangeInclusive<usize> = 8..=48;

#[derive(Serialize)]
pub struct HeatMap {
    cells: Vec<Cell>,
    columns: usize,
    /// Whether the cells go round the edge of a rectangle, or fill it row by row.
    is_ring: bool,
    /// Whether the labels are too long for a small cell.
    is_wordy: bool,
    /// The share of the darkest cell.
    top: String,
}

#[derive(Serialize)]
struct Cell {
    label: String,
    tile: Option<String>,
    share: String,
    landings: String,
    /// From 0 to 1.
    heat: f64,
    /// Its row and column on a ring, from 1.
    place: Option<[usize; 2]>,
}

impl HeatMap {
    pub fn of(balance: &Balance<'_>) -> Option<Self> {
        let all = balance.has_movement().then(|| balance.landings())?;
        let groups = balance.squares.chunks(balance.squares.len().div_ceil(MOST_CELLS));
        let landings = |group: &[Square<'_>]| group.iter().map(|square| square.landings).sum::<u64>();
        let (count, top) = (groups.len(), groups.clone().map(landings).max()?);
        let is_ring = balance.game.board.as_ref()?.shape == BoardShape::Ring && RING_CELLS.contains(&count);
        let ring = is_ring.then(|| edge(count));
        let cell = |(index, group): (usize, &[Square<'_>])| Cell {
            label: match group {
                [first, .., last] => format!("{}-{}", square_name(first), square_name(last)),
                _ => square_name(&group[0]),
            },
            tile: group[0].tile.filter(|_| group.len() == 1).map(|tile| tile.shown().to_owned()),
            share: percent(Rate::new(landings(group), all).value()),
            landings: counted(landings(group), "landing"),
            heat: Rate::new(landings(group), top).value(),
            place: ring.as_ref().map(|places| places[index]),
        };
        let cells: Vec<Cell> = groups.enumerate().map(cell).collect();
        Some(Self {
            columns: match ring {
                Some(places) => places.iter().map(|[_, column]| *column).max()?,
                None => (6..COLUMNS).find(|side| side * side == count).unwrap_or(COLUMNS),
            },
            is_ring,
            is_wordy: cells.iter().any(|cell| cell.label.len() > 4),
            top: percent(Rate::new(top, all).value()),
            cells,
        })
    }
}

/// At least `count` places round a rectangle that is nearly a square, clockwise from the top left.
fn edge(count: usize) -> Vec<[usize; 2]> {
    let across = count.div_ceil(4);
    let down = count.div_ceil(2) - across;
    let top = (0..across).map(|step| [1, 1 + step]);
    let right = (0..down).map(|step| [1 + step, 1 + across]);
    let bottom = (0..across).map(|step| [1 + down, 1 + across - step]);
    let left = (0..down).map(|step| [1 + down - step, 1]);
    top.chain(right).chain(bottom).chain(left).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_square_of_a_ring_has_its_own_place_beside_the_last() {
        for count in RING_CELLS {
            let places = &edge(count)[..count];
            assert_eq!(places.iter().collect::<std::collections::HashSet<_>>().len(), count);
            assert!(
                places.windows(2).all(|pair| pair[0][0].abs_diff(pair[1][0]) + pair[0][1].abs_diff(pair[1][1]) == 1)
            );
        }
    }
}
