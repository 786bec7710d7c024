//! The board, as far as one player can see it.

use super::View;
use crate::lang::ir::{Column, Table};
use crate::vm::picture::{Layout, Snapshot};

impl View<'_> {
    /// `None` without a board, and in fog. Only the board is fit to be drawn from it: wiped state looks like blank state.
    pub fn board(&mut self) -> Option<(Layout, Snapshot)> {
        let (game, is_over) = (self.executable.game(), self.player == 0);
        let layout = self.machine.layout().filter(|_| is_over || !game.is_hidden)?;
        let mut snapshot = self.executable.snapshot(&mut self.machine, Some(&layout)).ok()?;
        let is_secret = |column: Column| !is_over && game.columns(Table::Players)[column].is_secret;
        for token in snapshot.tokens.iter_mut().filter(|token| token.owner != Some(self.player)) {
            token.is_out &= !is_secret(Column::ALIVE);
        }
        snapshot.tokens.retain(|token| token.owner == Some(self.player) || !is_secret(Column::SQUARE));
        Some((layout, snapshot))
    }
}
