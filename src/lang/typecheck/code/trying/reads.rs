//! Finding the reads of state in an expression, and naming their rows.

use crate::lang::ir::{Column, Expr, Op, Place, Slot, Table, Type};
use crate::lang::typecheck::declare::state::present;

/// Room for the row of whatever is being read.
#[derive(Clone, Copy)]
pub struct Rows {
    pub parts: [Slot; 2],
    /// The player or the piece whose way is asked about.
    pub mover: Slot,
}

impl Rows {
    /// Leaves only constants and variables in the place, and gives what those must be set to.
    pub fn name(&self, place: &mut Place) -> Vec<(Slot, Expr)> {
        let parts = row_parts(place).iter_mut().zip(self.parts);
        let worked_out = parts.filter(|(part, _)| !matches!(part, Expr::Const(_) | Expr::Get(Place::Slot(_))));
        worked_out.map(|(part, slot)| (slot, std::mem::replace(part, Expr::slot(slot)))).collect()
    }

    /// `progress` and `ahead` read their mover's square, unless they are given one.
    pub fn spell_out_squares(&self, expr: &mut Expr) {
        expr.parts_mut().into_iter().for_each(|part| self.spell_out_squares(part));
        let (table, operands) = match expr {
            Expr::Op(Op::Progress(table), operands, _) if operands.len() == 1 => (*table, operands),
            Expr::Op(Op::Further(table), operands, _) if operands.len() == 2 => (*table, operands),
            _ => return,
        };
        let mover = std::mem::replace(&mut operands[0], Expr::slot(self.mover));
        operands.push(Expr::slot(self.mover).field(table, Column::SQUARE));
        *expr = Expr::op(Op::Let(self.mover), [mover, taken(expr)]);
    }
}

pub fn taken(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::FALSE)
}

/// What the expression itself reads. The test that a player sees it belongs to the read.
pub fn place_read(expr: &mut Expr) -> Option<&mut Place> {
    match expr {
        Expr::Get(place) => Some(place),
        Expr::Op(Op::Seen, operands, _) => place_read(&mut operands[0]),
        _ => None,
    }
}

/// What picks the row: nothing for the game's state, two players for pair state, and otherwise one value.
pub fn row_parts(place: &mut Place) -> &mut [Expr] {
    let Place::Field(_, _, row, _) = place else { return &mut [] };
    match &mut **row {
        Expr::Op(Op::PairRow, seats, _) => seats,
        row => std::slice::from_mut(row),
    }
}

/// Assigning to the state of `nobody` is a fault, also where it is only tried.
pub fn require_row(place: &mut Place) {
    let Place::Field(table, .., at) = *place else { return };
    let holder = match table {
        Table::Squares => Type::Square,
        Table::Pieces => Type::Piece,
        Table::Players | Table::Pairs => Type::Player,
    };
    for part in row_parts(place) {
        *part = present(taken(part), holder.clone()).written_at(at.0);
    }
}

pub fn is_same_state(a: &Place, b: &Place) -> bool {
    match (a, b) {
        (Place::Field(table, column, ..), Place::Field(other_table, other_column, ..)) => {
            (table, column) == (other_table, other_column)
        }
        _ => a == b,
    }
}

pub fn with_variables(variables: Vec<(Slot, Expr)>, value: Expr) -> Expr {
    variables.into_iter().rfold(value, |inner, (slot, value)| Expr::op(Op::Let(slot), [value, inner]))
}
