//! The board, as far as one player can see it.

use super::View;
use crate::lang::ir::{Column, NONE, Table};
use crate::vm::flat::Place;
use crate::vm::picture::{Layout, Mark, Snapshot, Token};
use crate::vm::runtime::ONLOOKER;

impl View<'_> {
    /// `None` without a board, and in a fog that hides it. Only the board is fit to be drawn from it: masked state looks like blank state.
    pub fn board(&mut self) -> Option<(Layout, Snapshot)> {
        if self.executable.game().is_hidden && self.player != 0 {
            return self.board_in_fog();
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

    /// Its plan, the tiles that every game has, and the player's own token.
    fn board_in_fog(&self) -> Option<(Layout, Snapshot)> {
        let (game, state) = (self.executable.game(), &self.machine.state);
        if !game.shows_board_in_fog {
            return None;
        }
        let (mut layout, mut snapshot) = (self.machine.layout()?, Snapshot::default());
        snapshot.marks = vec![Mark::default(); layout.cells.len()];
        if game.has_tiles_without_chance() && layout.squares_in_a_cell == 1 {
            for (cell, mark) in layout.cells.iter().zip(&mut snapshot.marks) {
                mark.tile = layout.drawn_tile(state.field(Table::Squares, cell.square, Column::TILE));
            }
        } else {
            layout.background = None;
        }
        if self.player != ONLOOKER && game.players_stand_on_squares() {
            let square = Some(state.field(Table::Players, self.player, Column::SQUARE)).filter(|it| *it != NONE);
            snapshot.tokens.push(Token { owner: Some(self.player), square, ..Token::default() });
        }
        Some((layout, snapshot))
    }
}
