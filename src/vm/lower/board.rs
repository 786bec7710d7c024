//! Finding one's way on the board, and round the table.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Arithmetic, Board, Column, Map, NONE, Slot, Table, Value};
use crate::limits;
use crate::vm::flat::{Bounds, Cause, Cell, Constants, DrawKind, Op, Operand, Pure, Test};

impl<'g> Builder<'_, 'g> {
    pub fn first_square(&self) -> Operand {
        constant(self.game.board.as_ref().map_or(0, |board| board.first))
    }

    pub fn last_square(&mut self) -> Operand {
        let numbered = self.game.board.as_ref().filter(|board| board.maps.is_empty());
        match numbered.and_then(|board| Some((board.first, self.known(board.extent)?))) {
            Some((first, count)) => self.add(count, first - 1),
            None => self.get(Cell::LAST_SQUARE),
        }
    }

    pub fn square_count(&mut self) -> Operand {
        let (last, before_first) = (self.last_square(), self.subtract(self.first_square(), 1));
        self.subtract(last, before_first)
    }

    pub fn square_at(&mut self, number: Operand) -> Operand {
        let last = self.last_square();
        self.guard(number, self.first_square(), last, Cause::NoSquare);
        number
    }

    /// Whether a player can be off the board.
    pub fn has_outside(&self) -> bool {
        self.game.board.as_ref().is_some_and(|board| board.has_outside)
    }

    fn wraps(&self) -> bool {
        self.game.board.as_ref().is_some_and(Board::wraps)
    }

    /// On a track, more steps than this lead no further, even if they bounce. Sums with the result cannot overflow.
    pub fn within_any_board(&mut self, steps: Operand) -> Operand {
        let steps = self.pure(Pure::Min, steps, 2 * limits::SQUARES);
        self.pure(Pure::Max, steps, -2 * limits::SQUARES)
    }

    /// Round a ring, or as far as a track goes.
    pub fn ahead(&mut self, square: Operand, steps: Operand) -> Operand {
        let first = self.first_square();
        if self.wraps() {
            let count = self.square_count();
            let steps = self.compute(Op::Checked(Arithmetic::Remainder), &[steps, count]);
            let offset = self.subtract(square, first);
            let offset = self.add(offset, steps);
            let offset = self.compute(Op::Checked(Arithmetic::Remainder), &[offset, count]);
            return self.add(offset, first);
        }
        let (steps, last) = (self.within_any_board(steps), self.last_square());
        let number = self.add(square, steps);
        let number = self.pure(Pure::Max, number, first);
        self.pure(Pure::Min, number, last)
    }

    pub fn next_tile(&mut self, square: Operand, tile: Operand) -> Operand {
        let (first, last) = (self.first_square(), self.last_square());
        let reach = if self.wraps() { self.square_count() } else { self.subtract(last, square) };
        let (candidate, found) = (self.variable(square), self.new_block());
        self.repeat(reach, |b, _| {
            b.spend(1);
            b.increase(candidate, 1);
            b.when(Test::Less, last, candidate, |b| b.assign(candidate, first));
            let own = b.load(Table::Squares, Column::TILE, candidate);
            b.require(Test::NotEqual, own, tile, found);
        });
        self.fail(Cause::NoSuchTile, &[]);
        self.resume_at(found);
        candidate.into()
    }

    /// The nearest living player in one direction round the table; the player themself if there is no other.
    pub fn neighbour(&mut self, player: Operand, direction: Value) -> Operand {
        let seat = self.variable(player);
        let [again, found] = [(); 2].map(|()| self.new_block());
        self.fall_into(again);
        let next = self.seat_beside(seat.into(), direction);
        self.assign(seat, next);
        let alive = self.load(Table::Players, Column::ALIVE, next);
        self.require(Test::Equal, alive, 0, found);
        self.require(Test::NotEqual, next, player, found);
        self.spend(1);
        self.jump(again);
        self.resume_at(found);
        seat.into()
    }

    fn maps(&self) -> &'g [Map] {
        self.game.board.as_ref().map_or(&[], |board| &board.maps)
    }

    /// Where the present map's part starts, in a table that has `size` entries for each map.
    fn start_of_map(&mut self, size: impl Fn(&Map) -> usize) -> Operand {
        let starts =
            self.maps().iter().scan(0, |start, map| Some(std::mem::replace(start, *start + size(map) as Value)));
        let (starts, map) = (Constants::new(starts, 0), self.get(Cell::of_slot(Slot::MAP)));
        self.compute(Op::Lookup(starts, Bounds::Checked), &[map])
    }

    /// The index of a square, in rows that each have an entry for every square.
    fn in_row(&mut self, row: Operand, square: Operand) -> Operand {
        let count = self.square_count();
        let (start, offset) = (self.pure(Pure::Multiply, row, count), self.subtract(square, self.first_square()));
        self.add(start, offset)
    }

    pub fn square_name(&mut self, square: Operand) -> Operand {
        if self.game.board.as_ref().is_some_and(|board| board.grid.is_some()) {
            self.spend(1);
            return self.compute(Op::routine(crate::vm::flat::Routine::GridName), &[square]);
        }
        if let Some(board) = self.game.board.as_ref().filter(|board| !board.names.is_empty()) {
            let index = self.subtract(square, board.first);
            return self.compute(Op::Lookup(Constants::new(board.names.iter().copied(), 0), Bounds::Checked), &[index]);
        }
        let names = Constants::new(self.maps().iter().flat_map(|map| &map.squares).map(|(name, _)| *name), 0);
        let (start, offset) = (self.start_of_map(|map| map.squares.len()), self.subtract(square, self.first_square()));
        let (is_nowhere, index) = (self.pure(Pure::Test(Test::Equal), square, NONE), self.add(start, offset));
        let index = self.compute(Op::Select, &[is_nowhere, constant(NONE), index]);
        self.compute(Op::Lookup(names, Bounds::Checked), &[index])
    }

    pub fn distance(&mut self, from: Operand, to: Operand, path: Operand) -> Operand {
        let all = self.maps().iter().flat_map(|map| &map.distances).flatten().flatten().copied().map(Value::from);
        let distances = self.lowering.distances.get_or_insert_with(|| Constants::new(all, 0)).clone();
        let start = self.start_of_map(|map| map.distances.len() * map.squares.len().pow(2));
        let row = self.in_row(path, from);
        let offset = self.in_row(row, to);
        let index = self.add(start, offset);
        self.compute(Op::Lookup(distances, Bounds::Checked), &[index])
    }

    /// A constant list.
    pub fn neighbours(&mut self, square: Operand, path: Operand) -> Operand {
        let first = self.game.board.as_ref().map_or(0, |board| board.first);
        if self.lowering.neighbours.is_none() {
            for squares in self.maps().iter().flat_map(|map| &map.neighbours).flatten() {
                let list = self.lowering.new_list(squares.iter().map(|square| first + *square as Value).collect());
                self.lowering.neighbours.get_or_insert(list);
            }
        }
        let (start, offset) =
            (self.start_of_map(|map| map.neighbours.len() * map.squares.len()), self.in_row(path, square));
        let start = self.add(start, self.lowering.neighbours.unwrap_or_default().handle());
        self.add(start, offset)
    }

    /// One square along a shortest way, drawn among those that are as good; `from` if there is none.
    pub fn toward(&mut self, from: Operand, to: Operand, path: Operand) -> Operand {
        let (nearer, left) = (self.new_list(), self.distance(from, to, path));
        let neighbours = self.neighbours(from, path);
        let neighbours = self.items_of(neighbours);
        self.clear(nearer);
        self.each_item(neighbours, |b, square, _| {
            let distance = b.distance(square, to, path);
            b.when(Test::Less, distance, left, |b| b.push(nearer, square));
        });
        let (count, next) = (self.length(nearer), self.variable(from));
        // Chance is drawn even when there is no way.
        let index = self.draw(DrawKind::Number, count, constant(0));
        self.when(Test::NotEqual, count, 0, |b| {
            let square = b.item(nearer, index);
            b.assign(next, square);
        });
        self.spend_on_many(neighbours.count, 4);
        next.into()
    }
}
