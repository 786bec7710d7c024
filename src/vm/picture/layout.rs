//! The parts of a board that never change: its shape, its squares and the paths between them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::lang::ir::{Member, Outline, Tiling, Topology, Value, grid_name, grid_place};
use crate::limits;

/// A track or a ring that is too long to draw is cut into this many stretches.
const STRETCHES: usize = 100;

/// How often a rule on landing took a piece from one square to another.
pub type Jumps = BTreeMap<(Value, Value), u64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Track,
    Ring,
    /// As many rows and columns as are drawn.
    Grid {
        rows: usize,
        columns: usize,
    },
    /// Each lies where its label says.
    Hexes,
    Graph,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub shape: Shape,
    /// In the order of their squares. On a grid that is row by row, from the top left.
    pub cells: Vec<Cell>,
    pub paths: Vec<Path>,
    pub path_kinds: Vec<String>,
    pub tiles: Vec<Tile>,
    /// The tile that is drawn as none.
    pub background: Option<usize>,
    /// 1, unless a track or a ring is too long to draw.
    pub squares_in_a_cell: usize,
    /// Says how the drawing falls short of the board.
    pub caveat: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// The first, if it stands for several.
    pub square: Value,
    /// A number, or a short name such as `c4`.
    pub label: String,
    pub title: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Path {
    pub kind: usize,
    /// Two cells.
    pub ends: [usize; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub name: String,
    /// No two tiles have the same, while letters last.
    pub letter: char,
}

impl Layout {
    /// A grid needs its outline.
    pub fn of(topology: Topology, outline: Option<Outline>, squares: RangeInclusive<Value>) -> Option<Self> {
        let first = *squares.start();
        Some(match topology {
            Topology::Course { is_ring } => Self::numbered(if is_ring { Shape::Ring } else { Shape::Track }, squares),
            Topology::Grid(Tiling::Squares) => Self::grid(first, outline?.rows as usize, outline?.columns as usize),
            Topology::Grid(Tiling::Rhombus | Tiling::Hexagon) => Self::hexes(first, outline?),
            Topology::Graph => Self::numbered(Shape::Graph, squares),
        })
    }

    pub fn is_grid(&self) -> bool {
        matches!(self.shape, Shape::Grid { .. } | Shape::Hexes)
    }

    /// Whether its cells stand in one line, in the order of their numbers.
    pub fn is_course(&self) -> bool {
        matches!(self.shape, Shape::Track | Shape::Ring)
    }

    /// With a cell for each square, which is called by its number.
    pub fn numbered(shape: Shape, squares: RangeInclusive<Value>) -> Self {
        let count = (squares.end() - squares.start() + 1) as usize;
        let each = if count > limits::DRAWN_SQUARES { count.div_ceil(STRETCHES) } else { 1 };
        let cell = |square: Value| Cell { square, label: square.to_string(), title: None };
        Self {
            shape,
            cells: squares.step_by(each).map(cell).collect(),
            paths: Vec::new(),
            path_kinds: Vec::new(),
            tiles: Vec::new(),
            background: None,
            squares_in_a_cell: each,
            caveat: (each > 1).then(|| format!("Each cell stands for {each} squares, from the one that it names.")),
        }
    }

    /// The squares are numbered from `first`. Of too large a grid, the corner of a1 is drawn.
    pub fn grid(first: Value, all_rows: usize, all_columns: usize) -> Self {
        let columns = all_columns.min(limits::DRAWN_SQUARES.isqrt().max(limits::DRAWN_SQUARES / all_rows));
        let rows = all_rows.min(limits::DRAWN_SQUARES / columns);
        let cell = |(row, column): (usize, usize)| Cell {
            square: first + ((all_rows - rows + row) * all_columns + column) as Value,
            label: grid_name(column as Value + 1, (rows - row) as Value),
            title: None,
        };
        let cells: Vec<Cell> = (0..rows * columns).map(|index| (index / columns, index % columns)).map(cell).collect();
        let corner = if cells.len() < all_rows * all_columns { cells.get(columns - 1) } else { None };
        let caveat = corner.map(|corner| format!("Only the squares from a1 to {} are drawn.", corner.label));
        Self { cells, caveat, ..Self::numbered(Shape::Grid { rows, columns }, first..=first) }
    }

    /// As `grid`.
    pub fn hexes(first: Value, outline: Outline) -> Self {
        let corner = Self::grid(first, outline.rows as usize, outline.columns as usize);
        let on_board = |cell: Cell| {
            let (column, row, _) = grid_place(&cell.label)?;
            Some(Cell { square: first + outline.index_of(column, row)?, ..cell })
        };
        Self { shape: Shape::Hexes, cells: corner.cells.into_iter().filter_map(on_board).collect(), ..corner }
    }

    pub fn with_tiles(mut self, tiles: &[Member]) -> Self {
        for tile in tiles {
            let own = tile.codes.concat() + &tile.name.to_ascii_uppercase();
            // Beside a square's number, only a letter stands out.
            let is_grid = self.is_grid();
            let is_fit = |letter: &char| letter.is_ascii_alphabetic() || (is_grid && letter.is_ascii_punctuation());
            let is_free = |letter: &char| is_fit(letter) && self.tiles.iter().all(|t| t.letter != *letter);
            let letter = own.chars().chain('A'..='z').find(is_free).unwrap_or('?');
            self.tiles.push(Tile { name: tile.shown().to_owned(), letter });
        }
        self
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(self.cells.as_slice()) + size_of_val(self.paths.as_slice()) + size_of_val(self.tiles.as_slice())
    }

    pub fn drawn_tile(&self, tile: Value) -> Option<usize> {
        usize::try_from(tile).ok().filter(|tile| self.background != Some(*tile))
    }

    /// `None` for a square that isn't drawn, and for `nowhere`.
    pub fn cell_of(&self, square: Value) -> Option<usize> {
        let index = self.cells.partition_point(|cell| cell.square <= square).checked_sub(1)?;
        (((square - self.cells[index].square) as usize) < self.squares_in_a_cell).then_some(index)
    }
}

impl Cell {
    pub fn name(&self) -> &str {
        self.title.as_ref().unwrap_or(&self.label)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_is_named_from_its_bottom_left() {
        let grid = Layout::grid(1, 6, 7);
        let name = |square| grid.cell_of(square).map(|cell| grid.cells[cell].name());
        assert_eq!([1, 7, 24, 42].map(name), ["a6", "g6", "c3", "g1"].map(Some));
        assert_eq!([-1, 0, 43].map(name), [None; 3]);
    }

    #[test]
    fn of_too_large_a_grid_the_corner_is_drawn() {
        assert_eq!(Layout::grid(1, 32, 32).caveat, None);
        assert_eq!(Layout::grid(1, 2, 512).caveat, None);
        let grid = Layout::grid(1, 1000, 1000);
        assert_eq!(grid.caveat.as_deref(), Some("Only the squares from a1 to af32 are drawn."));
        assert_eq!(
            [32, 968_032, 968_033, 969_001].map(|square| grid.cell_of(square)),
            [None, Some(31), None, Some(32)]
        );
    }

    #[test]
    fn too_long_a_track_is_cut_into_stretches() {
        assert_eq!(Layout::numbered(Shape::Track, 1..=1024).cells.len(), 1024);
        let track = Layout::numbered(Shape::Track, 0..=1024);
        assert_eq!((track.cells.len(), track.squares_in_a_cell), (94, 11));
        assert_eq!([10, 11, 1024].map(|square| track.cell_of(square)), [Some(0), Some(1), Some(93)]);
    }
}
