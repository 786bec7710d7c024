//! Seats the players and lays the board and the pieces, as soon as the input has said how large they are.

use crate::lang::ir::{Column, NONE, PieceKind, Slot, Table, Value};
use crate::limits;
use crate::vm::flat::{Cause, Place};
use crate::vm::runtime::{Executable, Fallible, Fault, Machine};

pub fn seat_players(m: &mut Machine, executable: &Executable) -> Fallible<()> {
    let game = executable.game();
    let count = executable.work_out(m, game.player_count)?;
    m.seat_players(count).map_err(|fault| fault.in_site(game.formulas[game.player_count].site))
}

pub fn lay_board(m: &mut Machine, executable: &Executable) -> Fallible<()> {
    let game = executable.game();
    let Some(board) = &game.board else { return Ok(()) };
    for (slot, side, what) in board.grid.iter().flat_map(|grid| {
        [(Slot::ROWS, grid.rows, "the number of rows"), (Slot::COLUMNS, grid.columns, "the number of columns")]
    }) {
        let size = executable.work_out(m, side)?;
        Fault::unless_within(what, size, 1, limits::GRID_SIDE).map_err(|fault| fault.in_site(board.site))?;
        m.state.set(slot, size);
    }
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

/// Comes last, once all of a game's input is read.
pub fn lay_pieces(m: &mut Machine, executable: &Executable) -> Fallible<()> {
    let game = executable.game();
    if game.pieces.is_empty() {
        return Ok(());
    }
    let mut pieces = Vec::new();
    for owner in 1..=m.state.player_count() {
        m.state.set(game.row_slots[0], owner);
        for (number, kind) in (0..).zip(&game.pieces) {
            let squares = starts(m, executable, kind, pieces.len()).map_err(|fault| fault.in_site(kind.site))?;
            pieces.extend(squares.into_iter().map(|square| [owner, square, number]));
        }
    }
    m.lay_pieces(&pieces)
}

/// The square of each piece of this kind that one player has.
fn starts(m: &mut Machine, executable: &Executable, kind: &PieceKind, so_far: usize) -> Fallible<Vec<Value>> {
    let start = executable.work_out(m, kind.start)?;
    let mut squares = m.state.list(start).to_vec();
    let placed = squares.len() as Value;
    let count = kind.each.map_or(Ok(placed), |each| executable.work_out(m, each))?;
    Fault::unless_within("the number of pieces", count, 0, limits::PIECES)?;
    Fault::unless_within("the number of all pieces", so_far as Value + count, 0, limits::PIECES)?;
    if placed > count {
        return Err(Fault::with(Cause::TooFewPieces, &[placed, 0, count]));
    }
    m.spend(1 + count)?;
    squares.resize(count as usize, NONE);
    Ok(squares)
}
