//! Pieces. They are kept in order, so that positions which differ only in which of two like pieces is where are one state.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Column, NONE, Slot, Table, Type};
use crate::vm::flat::{Cell, Operand, Routine, Test};

impl Builder<'_, '_> {
    pub fn piece_count(&mut self) -> Operand {
        self.get(Cell::of_slot(Slot::PIECE_COUNT))
    }

    /// Between steps, when no variable can hold a piece.
    pub fn keep_pieces_in_order(&mut self) {
        if self.game.pieces_are_interchangeable() {
            self.call(super::Shared::SortPieces, &[]);
        }
    }

    /// By owner, kind, square and state. Few have moved since the last time, so each is just carried to its place.
    pub fn sort_pieces(&mut self) {
        let own = (Column::KIND.index() + 1..self.game.columns(Table::Pieces).len()).map(Column::from);
        let columns = Vec::from_iter([Column::OWNER, Column::KIND, Column::SQUARE].into_iter().chain(own));
        let count = self.piece_count();
        self.spend_on_many(count, 8);
        self.repeat(count, |b, pass| {
            let (earlier, [again, swap]) = (b.variable(pass.index), [(); 2].map(|()| b.new_block()));
            b.fall_into(again);
            b.require(Test::Less, 0, earlier, pass.next);
            let rows = [earlier.into(), b.add(earlier, 1)];
            for column in &columns {
                let [first, second] = rows.map(|row| b.load(Table::Pieces, *column, row));
                b.require(Test::AtMost, first, second, swap);
                b.require(Test::Equal, first, second, pass.next);
            }
            b.jump(pass.next);
            b.resume_at(swap);
            b.spend(constant(1));
            for column in &columns {
                let [first, second] = rows.map(|row| b.load(Table::Pieces, *column, row));
                b.store(Table::Pieces, *column, rows[0], second);
                b.store(Table::Pieces, *column, rows[1], first);
            }
            b.increase(earlier, -1);
            b.jump(again);
        });
    }

    /// As an option: "pawn on c2".
    pub fn word_piece(&mut self, piece: Operand) {
        let write = |b: &mut Self, of: Type, value| b.routine(Routine::WriteValue(of, Default::default()), &[value]);
        let (text, done) =
            (|b: &mut Self, text: &str| b.routine(Routine::WriteText(text.into()), &[]), self.new_block());
        self.when(Test::Equal, piece, NONE, |b| {
            text(b, "none");
            b.jump(done);
        });
        let [kind, square] = [Column::KIND, Column::SQUARE].map(|column| self.load(Table::Pieces, column, piece));
        write(self, Type::Enum(self.game.piece_kind.unwrap_or_default()), kind);
        self.when(Test::Equal, square, NONE, |b| {
            text(b, " off the board");
            b.jump(done);
        });
        text(self, " on ");
        write(self, Type::Square, square);
        self.fall_into(done);
    }
}
