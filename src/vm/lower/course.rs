//! The way that a player or a piece walks along: its route if the board has routes, and otherwise the board itself.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Column, NONE, PastEnd, Table, Value};
use crate::vm::flat::{Bounds, Cause, Constants, Op, Operand, Pure, Test};

/// A player, or a piece.
#[derive(Clone, Copy)]
pub struct Mover {
    pub table: Table,
    pub row: Operand,
    /// The player themself, or the piece's owner.
    pub player: Operand,
}

/// Its places are numbered from `first` to `last`. Without a route, a place is the square of that number.
#[derive(Clone, Copy)]
pub struct Course {
    pub first: Operand,
    pub last: Operand,
    route: Option<Operand>,
}

impl<'g> Builder<'_, 'g> {
    pub fn mover(&mut self, table: Table, row: Operand) -> Mover {
        let player = if table == Table::Pieces { self.load(table, Column::OWNER, row) } else { row };
        Mover { table, row, player }
    }

    pub fn square_of(&mut self, mover: Mover) -> Operand {
        self.load(mover.table, Column::SQUARE, mover.row)
    }

    pub fn may_be_outside(&self, mover: Mover) -> bool {
        mover.table == Table::Pieces || self.has_outside()
    }

    pub fn routes(&self) -> &'g [Vec<Value>] {
        self.game.board.as_ref().map_or(&[], |board| &board.routes)
    }

    /// `None` on a ring without routes.
    pub fn past_end(&self) -> Option<PastEnd> {
        self.game.board.as_ref()?.past_end
    }

    pub fn course(&mut self, mover: Mover) -> Course {
        let routes = self.routes();
        if routes.is_empty() {
            return Course { first: self.first_square(), last: self.last_square(), route: None };
        }
        let index = self.subtract(mover.player, 1);
        let route = self.pure(Pure::Modulo, index, routes.len() as Value);
        let lengths = Constants::new(routes.iter().map(|route| route.len() as Value), 1);
        Course {
            first: constant(1),
            last: self.compute(Op::Lookup(lengths, Bounds::Checked), &[route]),
            route: Some(route),
        }
    }

    /// One who is off the board is just before the first.
    pub fn place_on(&mut self, course: Course, square: Operand) -> Operand {
        let Some(route) = course.route else {
            let before_first = self.subtract(course.first, 1);
            return self.pure(Pure::Max, square, before_first);
        };
        let (routes, width) = (self.routes(), self.last_square().constant().unwrap_or(0) + 2);
        let places = self.lowering.places_on_routes.get_or_insert_with(|| {
            let mut places = vec![NONE; routes.len() * width as usize];
            for (route, places) in routes.iter().zip(places.chunks_mut(width as usize)) {
                (0..)
                    .zip([&NONE].into_iter().chain(route))
                    .for_each(|(place, square)| places[(square + 1) as usize] = place);
            }
            Constants::new(places, NONE)
        });
        let (places, start) = (places.clone(), self.pure(Pure::Multiply, route, width));
        let start = self.add(start, 1);
        let index = self.add(start, square);
        let place = self.compute(Op::Lookup(places, Bounds::Checked), &[index]);
        self.guard(place, 0, Value::MAX, Cause::OffRoute);
        place
    }

    pub fn square_on(&mut self, course: Course, place: Operand) -> Operand {
        let Some(route) = course.route else { return place };
        let (routes, width) = (self.routes(), self.routes().iter().map(Vec::len).max().unwrap_or(0) + 1);
        let squares = self.lowering.squares_of_routes.get_or_insert_with(|| {
            // No walk looks before the first place or beyond the last, so any square will do there.
            let row = |route: &'g Vec<Value>| (0..width).map(|place| route[place.clamp(1, route.len()) - 1]);
            Constants::new(routes.iter().flat_map(row), routes[0][0])
        });
        let (squares, start) = (squares.clone(), self.pure(Pure::Multiply, route, width as Value));
        let index = self.add(start, place);
        self.compute(Op::Lookup(squares, Bounds::Checked), &[index])
    }

    /// From 1 on the first place, and 0 off the board.
    pub fn progress(&mut self, table: Table, row: Operand, square: Option<&Operand>) -> Operand {
        let mover = self.mover(table, row);
        let (course, square) = (self.course(mover), square.copied().unwrap_or_else(|| self.square_of(mover)));
        let (place, before_first) = (self.place_on(course, square), self.subtract(course.first, 1));
        self.subtract(place, before_first)
    }

    /// `nowhere` if that is beyond either end.
    pub fn further(&mut self, table: Table, row: Operand, steps: Operand, square: Option<&Operand>) -> Operand {
        let mover = self.mover(table, row);
        let (course, square) = (self.course(mover), square.copied().unwrap_or_else(|| self.square_of(mover)));
        let (from, found, done) = (self.place_on(course, square), self.variable(NONE), self.new_block());
        let place = if self.past_end().is_none() {
            self.when(Test::Equal, square, NONE, |b| b.require(Test::Less, 0, steps, done));
            self.ahead(from, steps)
        } else {
            let steps = self.within_any_board(steps);
            let place = self.add(from, steps);
            self.require(Test::AtMost, course.first, place, done);
            self.require(Test::AtMost, place, course.last, done);
            place
        };
        let square = self.square_on(course, place);
        self.assign(found, square);
        self.fall_into(done);
        found.into()
    }
}
