//! Seats the players and lays the board, as soon as the input has said how large they are.

use crate::flat::Place;
use crate::ir::{Column, Table};
use crate::runtime::{Executable, Fallible, Machine};

pub fn seat_players(m: &mut Machine, executable: &Executable) -> Fallible<()> {
    let game = executable.game();
    let count = executable.work_out(m, game.player_count)?;
    m.seat_players(count).map_err(|fault| fault.in_site(game.formulas[game.player_count].site))
}

pub fn lay_board(m: &mut Machine, executable: &Executable) -> Fallible<()> {
    let game = executable.game();
    let Some(board) = &game.board else { return Ok(()) };
    let extent = executable.work_out(m, board.extent)?;
    m.lay_board(extent).map_err(|fault| fault.in_site(board.site))?;
    // The input may ask about these tiles, so they are placed now as well as in their turn.
    for (tile, squares) in &board.placed {
        let Some(squares) = game.formulas[*squares].expr.constant() else { continue };
        for square in m.state.list(squares).to_vec() {
            if !m.is_given(Place::Column(Table::Squares, Column::TILE), square) {
                m.state.set_field(Table::Squares, square, Column::TILE, *tile);
            }
        }
    }
    Ok(())
}
