//! Finding one's way on a grid. A straight line of squares is a first one, a stride and a count, so it needs no list.
//!
//! A hexagon is worked on as the whole rhombus around it, and tables lead from the one to the other.

use super::builder::Builder;
use super::constant;
use super::queries::Items;
use crate::lang::ir::{ListId, NONE, Outline, Slot, Stretch, Tiling, Value};
use crate::limits;
use crate::vm::flat::{Bounds, Cause, Cell, Constants, Op, Operand, Pure, Test};

/// The columns and the rows that one step gains: -1, 0 or 1.
type Step = [Operand; 2];

impl Builder<'_, '_> {
    /// The numbers of columns and of rows.
    fn sides(&mut self) -> [Operand; 2] {
        let Some(grid) = self.game.board.as_ref().and_then(|board| board.grid) else { return [constant(1); 2] };
        [(grid.columns, Slot::COLUMNS), (grid.rows, Slot::ROWS)]
            .map(|(side, slot)| self.known(side).unwrap_or_else(|| self.get(Cell::of_slot(slot))))
    }

    fn tiling(&self) -> Tiling {
        self.game.board.as_ref().and_then(|board| board.grid).map_or(Tiling::Squares, |grid| grid.tiling)
    }

    fn hexagon(&self) -> Option<Outline> {
        let grid = self.game.board.as_ref()?.grid.filter(|grid| grid.tiling == Tiling::Hexagon)?;
        let across = self.game.formulas[grid.rows].expr.constant()?;
        Some(Outline { rows: across, columns: across, tiling: grid.tiling })
    }

    /// The number that a square has in one outline, given its number in the other, or `nowhere`.
    fn renumbered(&mut self, square: Operand, from: Outline, to: Outline) -> Operand {
        let first = self.game.board.as_ref().map_or(1, |board| board.first);
        let renumber = |index: Value| {
            let (column, row) = from.place_of(index);
            to.index_of(column, row).map_or(NONE, |index| first + index)
        };
        let side = usize::from(from.tiling == Tiling::Hexagon);
        let table = self.lowering.hexagon_tables[side]
            .get_or_insert_with(|| Constants::new((0..from.count()).map(renumber), NONE))
            .clone();
        let index = self.subtract(square, first);
        self.compute(Op::Lookup(table, Bounds::Checked), &[index])
    }

    fn in_rhombus(&mut self, square: Operand) -> Operand {
        let Some(hexagon) = self.hexagon() else { return square };
        self.renumbered(square, hexagon, Outline { tiling: Tiling::Rhombus, ..hexagon })
    }

    fn on_board(&mut self, square: Operand) -> Operand {
        let Some(hexagon) = self.hexagon() else { return square };
        self.renumbered(square, Outline { tiling: Tiling::Rhombus, ..hexagon }, hexagon)
    }

    /// Its column and its row, from 1.
    pub fn coordinates(&mut self, square: Operand) -> [Operand; 2] {
        let square = self.in_rhombus(square);
        let ([columns, rows], index) = (self.sides(), self.subtract(square, self.first_square()));
        let (before, above) = (self.pure(Pure::Modulo, index, columns), self.pure(Pure::Quotient, index, columns));
        [self.add(before, 1), self.subtract(rows, above)]
    }

    fn square_in(&mut self, [column, row]: [Operand; 2]) -> Operand {
        let [columns, rows] = self.sides();
        let above = self.subtract(rows, row);
        let (start, first) = (self.pure(Pure::Multiply, above, columns), self.subtract(self.first_square(), 1));
        let start = self.add(start, first);
        self.add(start, column)
    }

    /// `nowhere` outside the grid.
    pub fn square_at_place(&mut self, place: [Operand; 2]) -> Operand {
        let (square, outside) = (self.variable(NONE), self.new_block());
        for (number, side) in place.into_iter().zip(self.sides()) {
            self.require(Test::Less, 0, number, outside);
            self.require(Test::AtMost, number, side, outside);
        }
        let found = self.square_in(place);
        let found = self.on_board(found);
        self.assign(square, found);
        self.fall_into(outside);
        square.into()
    }

    fn step_in(&mut self, direction: Operand) -> Step {
        let directions = self.tiling().directions();
        let across = Vec::from_iter(directions.iter().map(|(_, across, _)| *across));
        [across, directions.iter().map(|(.., up)| *up).collect()].map(|gains| match direction.constant() {
            Some(direction) => constant(gains.get(direction as usize).copied().unwrap_or(0)),
            None => self.compute(Op::Lookup(Constants::new(gains, 0), Bounds::Checked), &[direction]),
        })
    }

    pub fn beside(&mut self, square: Operand, direction: Operand) -> Operand {
        if let Some(next) = self.beside_by_table(square, direction) {
            return next;
        }
        let ([column, row], [across, up]) = (self.coordinates(square), self.step_in(direction));
        let place = [self.add(column, across), self.add(row, up)];
        self.square_at_place(place)
    }

    /// What one step adds to the number of a square.
    fn stride_of(&mut self, [across, up]: Step) -> Operand {
        let [columns, _] = self.sides();
        let rise = self.pure(Pure::Multiply, up, columns);
        self.subtract(across, rise)
    }

    /// How many steps there are from a square to the edge of the rhombus, in a direction or against it.
    fn room(&mut self, square: Operand, direction: Operand, is_back: bool) -> Operand {
        let half_turn = self.tiling().directions().len() as Value / 2;
        let (in_rhombus, turned) =
            (self.in_rhombus(square), if is_back { self.add(direction, half_turn) } else { direction });
        if let Some(room) = self.room_by_table(in_rhombus, turned) {
            return room;
        }
        let (place, mut step) = (self.coordinates(square), self.step_in(direction));
        if is_back {
            step = step.map(|gain| self.subtract(0 as Value, gain));
        }
        let mut room = constant(limits::GRID_SIDE);
        for ((number, gain), side) in place.into_iter().zip(step).zip(self.sides()) {
            let (onward, back) = (self.subtract(side, number), self.subtract(number, 1));
            let is_onward = self.pure(Pure::Test(Test::Less), 0, gain);
            let own = self.compute(Op::Select, &[is_onward, onward, back]);
            let least = self.pure(Pure::Min, room, own);
            room = self.compute(Op::Select, &[gain, least, room]);
        }
        room
    }

    pub fn listed_stretch(&mut self, own: ListId, stretch: Stretch, values: &[Operand]) -> Operand {
        let squares = self.stretch(own, stretch, values);
        if self.hexagon().is_some() { constant(own.handle()) } else { self.list_of(own, squares) }
    }

    /// Only on a hexagon, whose rows differ in length, does it fill its own list.
    pub fn stretch(&mut self, own: ListId, stretch: Stretch, values: &[Operand]) -> Items {
        let squares = self.strides(stretch, values);
        if self.hexagon().is_none() {
            return squares;
        }
        let own = constant(own.handle());
        self.spend(squares.count);
        self.clear(own);
        self.each_item(squares, |b, square, pass| {
            let square = b.on_board(square);
            b.require(Test::NotEqual, square, NONE, pass.next);
            b.push(own, square);
        });
        self.items_of(own)
    }

    fn strides(&mut self, stretch: Stretch, values: &[Operand]) -> Items {
        let [columns, rows] = self.sides();
        let (first, step, count) = match stretch {
            Stretch::Row => {
                self.guard(values[0], 1, rows, Cause::OutOfRange("a row"));
                (self.square_in([constant(1), values[0]]), [1, 0].map(constant), columns)
            }
            Stretch::Column => {
                self.guard(values[0], 1, columns, Cause::OutOfRange("a column"));
                (self.square_in([values[0], constant(1)]), [0, 1].map(constant), rows)
            }
            Stretch::Ray | Stretch::Line => {
                let step = self.step_in(values[1]);
                let (onward, stride) = (self.room(values[0], values[1], false), self.stride_of(step));
                let back = if stretch == Stretch::Ray { constant(-1) } else { self.room(values[0], values[1], true) };
                let (distance, others) = (self.pure(Pure::Multiply, back, stride), self.add(onward, back));
                let square = self.in_rhombus(values[0]);
                (self.subtract(square, distance), step, self.add(others, 1))
            }
        };
        let stride = self.stride_of(step);
        self.progression(first, stride, count)
    }
}
