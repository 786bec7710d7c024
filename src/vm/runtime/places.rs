//! What the squares of a machine's board are called.

use super::Machine;
use crate::lang::ir::{Outline, Slot, Value, grid_name};

impl Machine {
    pub fn outline(&self) -> Option<Outline> {
        let tiling = self.game.board.as_ref()?.grid?.tiling;
        Some(Outline { rows: self.state.get(Slot::ROWS), columns: self.state.get(Slot::COLUMNS), tiling })
    }

    pub fn grid_name(&self, square: Value) -> Option<String> {
        let (outline, squares) = (self.outline()?, self.squares());
        if !squares.contains(&square) {
            return None;
        }
        let (column, row) = outline.place_of(square - squares.start());
        Some(grid_name(column, row))
    }

    pub fn square_in_grid(&self, column: Value, row: Value) -> Option<Value> {
        Some(self.squares().start() + self.outline()?.index_of(column, row)?)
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
