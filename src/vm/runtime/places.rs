//! What the squares of a machine's board are called.

use super::Machine;
use crate::lang::ir::{Slot, Value, grid_name};

impl Machine {
    /// Its rows and its columns.
    pub fn grid_size(&self) -> Option<(Value, Value)> {
        self.game.board.as_ref()?.grid.map(|_| (self.state.get(Slot::ROWS), self.state.get(Slot::COLUMNS)))
    }

    pub fn grid_name(&self, square: Value) -> Option<String> {
        let ((rows, columns), squares) = (self.grid_size()?, self.squares());
        let index = squares.contains(&square).then(|| square - squares.start())?;
        Some(grid_name(index % columns + 1, rows - index / columns))
    }

    pub fn square_in_grid(&self, column: Value, row: Value) -> Option<Value> {
        let (rows, columns) = self.grid_size().filter(|(rows, columns)| row <= *rows && column <= *columns)?;
        Some(self.squares().start() + (rows - row) * columns + column - 1)
    }

    /// As a rule file would write it, if that is not just its number.
    pub fn square_name(&self, square: Value) -> Option<String> {
        self.grid_name(square).or_else(|| Some(self.text(self.square_names(square)?.0).to_owned()))
    }

    /// As people are shown it, if that is not just its number.
    pub fn square_title(&self, square: Value) -> Option<String> {
        self.grid_name(square).or_else(|| Some(self.text(self.square_names(square)?.1).to_owned()))
    }
}
