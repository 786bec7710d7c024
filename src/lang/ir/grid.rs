//! Grids. Their squares are numbered as text is read, from the top left, and rows are counted from the bottom.

use std::ops::RangeInclusive;

use super::{EnumId, FormulaId, Value};

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub rows: FormulaId,
    pub columns: FormulaId,
    /// The enumeration of its tiling's directions.
    pub direction: EnumId,
    pub tiling: Tiling,
}

/// What a grid is made of. In a grid of hexes, each row lies half a hex further to the right than the one above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiling {
    Squares,
    Rhombus,
    /// A rhombus without its two sharp corners.
    Hexagon,
}

/// A name, and the columns and the rows that one step gains.
pub type Direction = (&'static str, Value, Value);

impl Tiling {
    /// Clockwise, so the second half is opposite to the first.
    pub fn directions(self) -> &'static [Direction] {
        if self == Self::Squares { &OF_SQUARES } else { &OF_HEXES }
    }
}

/// Which places of a grid have a square. A place is a column and a row, from 1, and an index counts squares from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    pub rows: Value,
    pub columns: Value,
    pub tiling: Tiling,
}

impl Outline {
    pub fn columns_in(self, row: Value) -> RangeInclusive<Value> {
        let reach = self.rows / 2;
        match self.tiling {
            Tiling::Hexagon => (row - reach).max(1)..=(row + reach).min(self.columns),
            Tiling::Squares | Tiling::Rhombus => 1..=self.columns,
        }
    }

    fn squares_above(self, row: Value) -> Value {
        let length = |columns: RangeInclusive<Value>| columns.end() - columns.start() + 1;
        match self.tiling {
            Tiling::Hexagon => (row + 1..=self.rows).map(|row| length(self.columns_in(row))).sum(),
            Tiling::Squares | Tiling::Rhombus => (self.rows - row) * self.columns,
        }
    }

    pub fn count(self) -> Value {
        self.squares_above(0)
    }

    pub fn index_of(self, column: Value, row: Value) -> Option<Value> {
        if !(1..=self.rows).contains(&row) || !self.columns_in(row).contains(&column) {
            return None;
        }
        Some(self.squares_above(row) + column - self.columns_in(row).start())
    }

    pub fn place_of(self, mut index: Value) -> (Value, Value) {
        if self.tiling != Tiling::Hexagon {
            return (index % self.columns + 1, self.rows - index / self.columns);
        }
        let mut row = self.rows;
        loop {
            let (first, last) = self.columns_in(row).into_inner();
            if first + index <= last || row == 1 {
                return (first + index, row);
            }
            (index, row) = (index - (last - first + 1), row - 1);
        }
    }
}

const OF_HEXES: [Direction; 6] = [
    ("north_east", 1, 1),
    ("east", 1, 0),
    ("south_east", 0, -1),
    ("south_west", -1, -1),
    ("west", -1, 0),
    ("north_west", 0, 1),
];

const OF_SQUARES: [Direction; 8] = [
    ("north", 0, 1),
    ("north_east", 1, 1),
    ("east", 1, 0),
    ("south_east", 1, -1),
    ("south", 0, -1),
    ("south_west", -1, -1),
    ("west", -1, 0),
    ("north_west", -1, 1),
];

/// Squares in a straight line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stretch {
    /// By its number, from the left.
    Row,
    /// By its number, from the bottom.
    Column,
    /// From a square, but without it, in a direction to the edge.
    Ray,
    /// Through a square in a direction, from edge to edge.
    Line,
}

/// From 1: a to z, and then aa, ab and so on.
pub fn column_name(column: Value) -> String {
    let last = char::from(b'a' + (column - 1).rem_euclid(26) as u8);
    if column > 26 { format!("{}{last}", column_name((column - 1) / 26)) } else { last.to_string() }
}

pub fn grid_name(column: Value, row: Value) -> String {
    format!("{}{row}", column_name(column))
}

/// The column and the row of the name that the text starts with, in either letter case, and the name's length.
pub fn grid_place(text: &str) -> Option<(Value, Value, usize)> {
    let letters = text.bytes().take(4).take_while(u8::is_ascii_alphabetic).count();
    let digits = text[letters..].bytes().take(8).take_while(u8::is_ascii_digit).count();
    let add_letter = |column: Value, letter: u8| 26 * column + Value::from(letter.to_ascii_lowercase() - b'a') + 1;
    let (column, row) = (text.bytes().take(letters).fold(0, add_letter), text[letters..][..digits].parse().ok()?);
    (column > 0 && row > 0).then_some((column, row, letters + digits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_read_back() {
        assert_eq!([1, 26, 27, 52, 53, 702, 703].map(column_name), ["a", "z", "aa", "az", "ba", "zz", "aaa"]);
        for column in 1..=1000 {
            let name = grid_name(column, 12);
            assert_eq!(grid_place(&format!("{} ", name.to_uppercase())), Some((column, 12, name.len())));
        }
        assert_eq!(["", "c", "4", "c0", "é4", "c-4"].map(grid_place), [None; 6]);
    }
}
