//! The board, as far as one player can see it.

use super::View;
use crate::lang::ir::{Column, Table};
use crate::vm::flat::Place;
use crate::vm::picture::{Layout, Snapshot};

impl View<'_> {
    /// `None` without a board, and in fog. Only the board is fit to be drawn from it: masked state looks like blank state.
    pub fn board(&mut self) -> Option<(Layout, Snapshot)> {
        if self.executable.game().is_hidden && self.player != 0 {
            return None;
        }
        let layout = self.machine.layout()?;
        let mut snapshot = self.executable.snapshot(&mut self.machine, Some(&layout)).ok()?;
        let is_unseen = |column: Column, owner: Option<i64>| {
            let part = self.parts.iter().find(|part| part.place == Place::Column(Table::Players, column));
            part.zip(owner).is_some_and(|(part, owner)| part.values[owner as usize].is_none())
        };
        snapshot.tokens.retain(|token| !is_unseen(Column::SQUARE, token.owner));
        snapshot.tokens.iter_mut().for_each(|token| token.is_out &= !is_unseen(Column::ALIVE, token.owner));
        Some((layout, snapshot))
    }
}
