//! Finding one's way on a grid. A straight line of squares is a first one, a stride and a count, so it needs no list.

use super::builder::Builder;
use super::constant;
use super::queries::Items;
use crate::lang::ir::{DIRECTIONS, NONE, Slot, Stretch, Value};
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

    /// Its column and its row, from 1.
    pub fn coordinates(&mut self, square: Operand) -> [Operand; 2] {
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
        self.assign(square, found);
        self.fall_into(outside);
        square.into()
    }

    fn step_in(&mut self, direction: Operand) -> Step {
        [DIRECTIONS.map(|(_, across, _)| across), DIRECTIONS.map(|(.., up)| up)].map(|gains| {
            match direction.constant() {
                Some(direction) => constant(gains.get(direction as usize).copied().unwrap_or(0)),
                None => self.compute(Op::Lookup(Constants::new(gains, 0), Bounds::Checked), &[direction]),
            }
        })
    }

    pub fn beside(&mut self, square: Operand, direction: Operand) -> Operand {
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

    /// How many steps there are from a place to the edge.
    fn room(&mut self, place: [Operand; 2], step: Step) -> Operand {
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

    pub fn stretch(&mut self, stretch: Stretch, values: &[Operand]) -> Items {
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
                let (place, step) = (self.coordinates(values[0]), self.step_in(values[1]));
                let (onward, stride) = (self.room(place, step), self.stride_of(step));
                let back = match stretch {
                    Stretch::Ray => constant(-1),
                    _ => {
                        let opposite = step.map(|gain| self.subtract(0 as Value, gain));
                        self.room(place, opposite)
                    }
                };
                let (distance, others) = (self.pure(Pure::Multiply, back, stride), self.add(onward, back));
                (self.subtract(values[0], distance), step, self.add(others, 1))
            }
        };
        let stride = self.stride_of(step);
        self.progression(first, stride, count)
    }
}
