//! Walking along a track or a route, or round a ring.

use std::sync::Arc;

use super::builder::Builder;
use super::constant;
use super::course::{Course, Mover};
use super::events::{Occasion, Watch};
use crate::lang::ir::{Column, EnumId, EventId, NONE, PastEnd, Slot, Table, Value};
use crate::vm::flat::{BlockId, Bounds, Cell, Note, Op, Operand, Pure, Register, Test};

#[derive(Clone, Copy)]
struct Walk {
    mover: Mover,
    course: Course,
    /// The place on the course that it counts from.
    from: Operand,
    steps: Operand,
}

impl Builder<'_, '_> {
    /// Raises `enter` on each square and `land` on the last.
    pub fn walk(&mut self, table: Table) {
        let (row, steps, done) = (self.parameter(), self.parameter(), self.new_block());
        let mover = self.mover(table, row);
        self.require_alive(mover.player, done);
        let (start, course) = (self.square_of(mover), self.course(mover));
        let is_plain = !self.may_be_outside(mover) && self.routes().is_empty();
        let walk = Walk { mover, course, from: if is_plain { start } else { self.place_on(course, start) }, steps };
        if self.may_be_outside(mover) {
            // One who is off the board cannot go back.
            self.when(Test::Equal, start, NONE, |b| b.when(Test::AtMost, steps, 0, |b| b.go_nowhere(walk, done)));
        }
        let (walked, end) = self.plan_walk(walk, done);
        let to = self.square_on(course, end);
        if self.is_traced() {
            let room = if self.past_end().is_some() { self.subtract(course.last, walk.from) } else { walked };
            self.note(Note::Walk(table), &[row, steps, walked, to, room]);
        }
        let outer = self.begin_move(mover, start, steps);
        let stopped = if outer.is_empty() { done } else { self.new_block() };
        if self.lowering.effects.events[EventId::ENTER].is_idle() {
            self.spend(1);
            if self.is_measured(EventId::ENTER) {
                self.enter_each_square(walk, walked, stopped);
            }
        } else {
            self.spend(walked);
            self.enter_each_square(walk, walked, stopped);
        }
        if self.game.reads_move && self.past_end() == Some(PastEnd::Bounce) {
            let room = self.subtract(course.last, walk.from);
            self.when(Test::Less, room, steps, |b| b.set(Cell::of_slot(Slot::MOVE_DIRECTION), -1));
        }
        // In a game with pieces it is each walk's landing that is counted, and not each turn's.
        if !self.game.pieces.is_empty() {
            let counter = self.add(to, self.lowering.option_layout.first_landing() as Value);
            self.perform(Op::Count(Bounds::Checked), &[counter]);
        }
        self.visit(EventId::LAND, mover, to);
        if !outer.is_empty() {
            self.fall_into(stopped);
            self.end_move(outer);
        }
        self.fall_into(done);
    }

    fn go_nowhere(&mut self, Walk { mover, steps, .. }: Walk, done: BlockId) {
        self.note(Note::Walk(mover.table), &[mover.row, steps, constant(0), constant(NONE), constant(0)]);
        self.jump(done);
    }

    /// Sets the fields of `move`, if anything reads them. Gives those of the move that this one is inside.
    fn begin_move(&mut self, mover: Mover, from: Operand, steps: Operand) -> Vec<(Cell, Operand)> {
        let mut fields = Vec::new();
        if !self.game.pieces.is_empty() {
            fields.push((Slot::MOVE_PIECE, if mover.table == Table::Pieces { mover.row } else { constant(NONE) }));
        }
        if self.game.reads_move {
            let steps = self.pure(Pure::Max, steps, -Value::MAX);
            let (back, at_most_one) = (self.subtract(0, steps), self.pure(Pure::Min, steps, 1));
            let (length, direction) = (self.pure(Pure::Max, steps, back), self.pure(Pure::Max, at_most_one, -1));
            fields.extend([(Slot::MOVE_FROM, from), (Slot::MOVE_STEPS, length), (Slot::MOVE_DIRECTION, direction)]);
        }
        let replace = |(slot, value)| {
            let (cell, outer) = (Cell::of_slot(slot), self.get(Cell::of_slot(slot)));
            self.set(cell, value);
            (cell, outer)
        };
        fields.into_iter().map(replace).collect()
    }

    fn end_move(&mut self, outer: Vec<(Cell, Operand)>) {
        outer.into_iter().for_each(|(cell, value)| self.set(cell, value));
    }

    /// Raises `land` where the player or the piece stands.
    pub fn land(&mut self, table: Table) {
        let (row, done) = (self.parameter(), self.new_block());
        self.spend(1);
        let mover = self.mover(table, row);
        self.require_alive(mover.player, done);
        let square = self.square_of(mover);
        if self.may_be_outside(mover) {
            self.require(Test::NotEqual, square, NONE, done);
        }
        let outer = self.begin_move(mover, square, constant(0));
        self.raise(EventId::LAND, Occasion::Visit(table), &[mover.player, square]);
        self.end_move(outer);
        self.fall_into(done);
    }

    fn visit(&mut self, event: EventId, mover: Mover, square: Operand) {
        self.store_traced(mover.table, Column::SQUARE, mover.row, square);
        self.raise(event, Occasion::Visit(mover.table), &[mover.player, square]);
    }

    /// How many squares the walk goes over, and the place where it ends. If it goes nowhere, this jumps to `done`.
    fn plan_walk(&mut self, walk @ Walk { course, from, steps, .. }: Walk, done: BlockId) -> (Operand, Operand) {
        let (walked, to) = (self.unset_variable(), self.unset_variable());
        let [planned, nowhere] = [(); 2].map(|()| self.new_block());
        match self.past_end() {
            None => {
                self.require(Test::NotEqual, steps, 0, nowhere);
                let bounded = self.pure(Pure::Max, steps, -Value::MAX);
                let back = self.subtract(0, bounded);
                let (length, end) = (self.pure(Pure::Max, bounded, back), self.ahead(from, steps));
                self.assign(walked, length);
                self.assign(to, end);
            }
            Some(past_end) => {
                let steps = self.within_any_board(steps);
                let (end, overshot) = (self.add(from, steps), self.new_block());
                self.require(Test::AtMost, end, course.last, overshot);
                let end = self.pure(Pure::Max, end, course.first);
                let back = self.subtract(from, end);
                let length = self.variable(steps);
                self.when(Test::AtMost, steps, 0, |b| {
                    b.assign(length, back);
                    b.require(Test::NotEqual, back, 0, nowhere);
                });
                self.assign(walked, length);
                self.assign(to, end);
                self.jump(planned);
                self.resume_at(overshot);
                self.plan_overshoot(past_end, Walk { steps, ..walk }, [walked, to], nowhere);
            }
        }
        self.jump(planned);
        self.resume_at(nowhere);
        self.go_nowhere(walk, done);
        self.resume_at(planned);
        (walked.into(), to.into())
    }

    fn plan_overshoot(&mut self, past_end: PastEnd, walk: Walk, [walked, to]: [Register; 2], nowhere: BlockId) {
        let Course { first, last, .. } = walk.course;
        let room = self.subtract(last, walk.from);
        let back = match past_end {
            PastEnd::Stay => return self.jump(nowhere),
            PastEnd::Stop => constant(0),
            PastEnd::Bounce => {
                let (beyond, whole) = (self.subtract(walk.steps, room), self.subtract(last, first));
                let back = self.pure(Pure::Min, beyond, whole);
                self.pure(Pure::Max, back, 0)
            }
        };
        let (length, end) = (self.add(room, back), self.subtract(last, back));
        self.require(Test::NotEqual, length, 0, nowhere);
        self.assign(walked, length);
        self.assign(to, end);
    }

    /// Jumps to `done` if the player is eliminated, or the mover is moved away.
    fn enter_each_square(&mut self, Walk { mover, course, from, steps }: Walk, walked: Operand, done: BlockId) {
        let (at, left) = (self.variable(from), self.variable(walked));
        let is_forward = self.pure(Pure::Test(Test::Less), 0, steps);
        let is_forward = self.variable(is_forward);
        let [again, arrived] = [(); 2].map(|()| self.new_block());
        self.fall_into(again);
        if self.lowering.effects.events[EventId::ENTER].is_idle() {
            self.require_a_working_measure(EventId::ENTER, arrived);
        }
        let may_skip = !self.may_be_outside(mover) && self.routes().is_empty();
        let clear = if may_skip { self.clear_ahead(at.into(), left.into(), is_forward) } else { constant(0) };
        self.require(Test::Less, clear, left, arrived);
        let (before, passed) = (self.add(at, clear), self.add(clear, 1));
        let (place, still_left) = (self.next_place(course, before, is_forward), self.subtract(left, passed));
        self.assign(at, place);
        self.assign(left, still_left);
        if self.game.reads_move {
            let direction = self.compute(Op::Select, &[is_forward.into(), constant(1), constant(-1)]);
            self.set(Cell::of_slot(Slot::MOVE_DIRECTION), direction);
        }
        let square = self.square_on(course, place);
        self.square_at(square);
        self.visit(EventId::ENTER, mover, square);
        self.leave_if_disturbed(Watch::Mover(mover, square), done);
        self.jump(again);
        self.resume_at(arrived);
    }

    /// How many squares can be skipped, because `enter` does nothing on them. A full trace, a watch and a measure
    /// see every square.
    fn clear_ahead(&mut self, square: Operand, left: Operand, is_forward: Register) -> Operand {
        let is_seen = self.records_changes() || !self.game.watches.is_empty() || self.is_measured(EventId::ENTER);
        if is_seen {
            return constant(0);
        }
        let Some(tiles) = self.lowering.effects.events[EventId::ENTER].only_tiles() else {
            return constant(0);
        };
        let has_rules = (NONE..self.game.members(EnumId::TILE).len() as Value).map(|tile| tiles.contains_key(&tile));
        // A walk backward has not paid for looking ahead.
        let most = self.compute(Op::Select, &[is_forward.into(), left, constant(0)]);
        let clear = self.compute(Op::ClearAhead(Arc::new(has_rules.collect())), &[square, most]);
        self.compute(Op::Select, &[is_forward.into(), clear, constant(0)])
    }

    /// At the end of a track that bounces, the walk turns round.
    fn next_place(&mut self, Course { first, last, .. }: Course, place: Operand, is_forward: Register) -> Operand {
        if self.past_end() == Some(PastEnd::Bounce) {
            self.when(Test::Equal, place, last, |b| b.assign(is_forward, 0));
        }
        let (mut ahead, mut behind) = (self.add(place, 1), self.subtract(place, 1));
        if self.past_end().is_none() {
            let [is_last, is_first] = [last, first].map(|end| self.pure(Pure::Test(Test::Equal), place, end));
            ahead = self.compute(Op::Select, &[is_last, first, ahead]);
            behind = self.compute(Op::Select, &[is_first, last, behind]);
        }
        self.compute(Op::Select, &[is_forward.into(), ahead, behind])
    }
}
