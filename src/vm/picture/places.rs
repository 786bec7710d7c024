//! Where the cells of each shape go. A place is a column and a row, from the top left.

use std::f64::consts::TAU;

use petgraph::algo::{connected_components, dijkstra};
use petgraph::graph::{NodeIndex, UnGraph};

use super::{Layout, Path};

use crate::lang::ir::{Value, column_name, grid_place};

/// About how many pairs of cells are looked at to spread a map.
const SPREADING_WORK: usize = 10_000_000;
const MOST_PASSES: usize = 300;

/// To and fro, from the bottom left upwards. A square 0 has a row to itself, so that the others are full and round.
pub fn winding(layout: &Layout, columns: usize) -> Vec<[usize; 2]> {
    let count = layout.cells.len();
    let starts = usize::from(count > columns && layout.cells[0].square == 0 && layout.squares_in_a_cell == 1);
    let rows = (count - starts).div_ceil(columns);
    let place = |index: usize| {
        let (row, along) = (index / columns, index % columns);
        [if row % 2 == 0 { along } else { columns - 1 - along }, rows - 1 - row]
    };
    std::iter::repeat_n([0, rows], starts).chain((0..count - starts).map(place)).collect()
}

/// Clockwise round a rectangle, from its top left.
pub fn round_the_edge(count: usize, most_columns: usize) -> Vec<[usize; 2]> {
    let across = (count / 3).clamp(1, most_columns - 1);
    let down = count.div_ceil(2).saturating_sub(across).max(1);
    let top = (0..across).map(|step| [step, 0]);
    let right = (0..down).map(|step| [across, step]);
    let bottom = (0..across).map(|step| [across - step, down]);
    let left = (0..down).map(|step| [0, down - step]);
    top.chain(right).chain(bottom).chain(left).take(count).collect()
}

/// Hexes, and the names of their rows and columns. Places across are counted in half hexes.
pub struct Honeycomb {
    pub cells: Vec<[usize; 2]>,
    pub headings: Vec<(String, [usize; 2])>,
}

/// A row is named before its first hex, and a column after its lowest.
pub fn honeycomb(layout: &Layout) -> Honeycomb {
    let named = layout.cells.iter().filter_map(|cell| grid_place(&cell.label));
    let hexes: Vec<(Value, Value)> = named.map(|(column, row, _)| (column, row)).collect();
    let mut headings = Vec::new();
    for &(column, row) in &hexes {
        if !hexes.contains(&(column - 1, row)) {
            headings.push((row.to_string(), (column - 1, row)));
        }
        if !hexes.contains(&(column, row - 1)) {
            headings.push((column_name(column), (column, row - 1)));
        }
    }
    let top = hexes.first().map_or(0, |(_, row)| *row);
    let left = headings.iter().map(|(_, (column, row))| 2 * column - row).min().unwrap_or(0);
    let place = |(column, row): (Value, Value)| [(2 * column - row - left) as usize, (top - row) as usize];
    Honeycomb {
        cells: hexes.into_iter().map(place).collect(),
        headings: headings.into_iter().map(|(text, at)| (text, place(at))).collect(),
    }
}

/// Points that are about as far apart as the cells are by path, found by stress majorisation.
pub fn spread(count: usize, paths: &[Path]) -> Vec<[f64; 2]> {
    let distances = distances(count, paths);
    let on_a_circle = |index: usize| (TAU * index as f64 / count as f64).sin_cos();
    let radius = count as f64 / TAU;
    let mut points: Vec<[f64; 2]> = (0..count).map(on_a_circle).map(|(x, y)| [radius * x, -radius * y]).collect();
    let passes = if count > 1 { MOST_PASSES.min(SPREADING_WORK / (count * count)) } else { 0 };
    for _ in 0..passes {
        for cell in 0..count {
            let (mut sum, mut weights) = ([0.0; 2], 0.0);
            for other in (0..count).filter(|other| *other != cell) {
                let (wanted, away) =
                    (distances[cell][other], [0, 1].map(|axis| points[cell][axis] - points[other][axis]));
                let (stretch, weight) = (wanted / away[0].hypot(away[1]).max(1e-6), 1.0 / (wanted * wanted));
                sum = [0, 1].map(|axis| sum[axis] + weight * (points[other][axis] + stretch * away[axis]));
                weights += weight;
            }
            points[cell] = sum.map(|sum| sum / weights);
        }
    }
    points
}

/// By the first kind of path if that leads everywhere, because short cuts would fold the map up.
fn distances(count: usize, paths: &[Path]) -> Vec<Vec<f64>> {
    let graph_of = |last_kind: usize| {
        let mut graph = UnGraph::<(), ()>::default();
        (0..count).for_each(|_| _ = graph.add_node(()));
        let wanted = paths.iter().filter(|path| path.kind <= last_kind);
        graph.extend_with_edges(wanted.map(|path| (path.ends[0] as u32, path.ends[1] as u32)));
        graph
    };
    let graph =
        Some(graph_of(0)).filter(|graph| connected_components(graph) == 1).unwrap_or_else(|| graph_of(usize::MAX));
    let no_way = (count as f64).sqrt().max(2.0);
    let row = |from: NodeIndex| {
        let found = dijkstra(&graph, from, None, |_| 1.0);
        graph.node_indices().map(|to| found.get(&to).copied().unwrap_or(no_way)).collect()
    };
    graph.node_indices().map(row).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::vm::picture::Shape;

    #[test]
    fn each_square_of_a_track_or_a_ring_has_its_own_place_beside_the_last() {
        for count in 1..=130 {
            let track = |first| winding(&Layout::numbered(Shape::Track, first..=first + count as i64 - 1), 10);
            for places in [track(0), track(1), round_the_edge(count, 12)] {
                assert_eq!(places.iter().collect::<HashSet<_>>().len(), count);
                let is_beside =
                    |pair: &[[usize; 2]]| pair[0][0].abs_diff(pair[1][0]) + pair[0][1].abs_diff(pair[1][1]) == 1;
                assert!(places.windows(2).all(is_beside));
            }
        }
    }

    #[test]
    fn neighbours_on_a_map_are_nearer_than_others() {
        let order = [0, 3, 1, 4, 2];
        let paths: Vec<Path> = order.windows(2).map(|ends| Path { kind: 0, ends: [ends[0], ends[1]] }).collect();
        let points = spread(5, &paths);
        let apart = |a: usize, b: usize| (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]);
        assert!(paths.iter().all(|path| (apart(path.ends[0], path.ends[1]) - 1.0).abs() < 0.1));
        assert!(apart(0, 2) > 3.5);
    }
}
