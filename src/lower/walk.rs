//! Walking along a track or round a ring.

use std::sync::Arc;

use super::builder::Builder;
use super::constant;
use super::events::{Occasion, Watch};
use crate::flat::{BlockId, Cell, Note, Op, Operand, Pure, Register, Test};
use crate::ir::{BoardShape, Column, EnumId, EventId, NONE, PastEnd, Slot, Table, Value};

impl Builder<'_, '_> {
    /// Raises `enter` on each square and `land` on the last.
    pub fn walk(&mut self) {
        let (player, steps, done) = (self.parameter(), self.parameter(), self.new_block());
        self.require_alive(player, done);
        let start = self.load(Table::Players, Column::SQUARE, player);
        let from = self.set_out(player, start, steps, done);
        let (walked, to) = self.plan_walk(player, from, steps, done);
        self.note(Note::Walk, &[player, steps, walked]);
        let outer = self.begin_move(start, steps);
        let stopped = if outer.is_empty() { done } else { self.new_block() };
        if self.lowering.effects.events[EventId::ENTER].is_idle() {
            self.spend(1);
            if self.is_measured(EventId::ENTER) {
                self.enter_each_square(player, from, steps, walked, stopped);
            }
        } else {
            self.spend(walked);
            self.enter_each_square(player, from, steps, walked, stopped);
        }
        if self.game.reads_move && self.past_end() == Some(PastEnd::Bounce) {
            let last = self.last_square();
            let room = self.subtract(last, from);
            self.when(Test::Less, room, steps, |b| b.set(Cell::of_slot(Slot::MOVE_DIRECTION), -1));
        }
        self.visit(EventId::LAND, player, to);
        if !outer.is_empty() {
            self.fall_into(stopped);
            self.end_move(outer);
        }
        self.fall_into(done);
    }

    /// The square that a walk counts from. One who is off the board is just before the first, and cannot go back.
    fn set_out(&mut self, player: Operand, square: Operand, steps: Operand, done: BlockId) -> Operand {
        if !self.has_outside() {
            return square;
        }
        self.when(Test::Equal, square, NONE, |b| {
            b.when(Test::AtMost, steps, 0, |b| {
                b.note(Note::Walk, &[player, steps, constant(0)]);
                b.jump(done);
            })
        });
        let before_first = self.subtract(self.first_square(), 1);
        self.pure(Pure::Max, square, before_first)
    }

    /// Sets the fields of `move`, if anything reads them. Gives those of the move that this one is inside.
    fn begin_move(&mut self, from: Operand, steps: Operand) -> Vec<(Cell, Operand)> {
        if !self.game.reads_move {
            return Vec::new();
        }
        let steps = self.pure(Pure::Max, steps, -Value::MAX);
        let (back, at_most_one) = (self.subtract(0, steps), self.pure(Pure::Min, steps, 1));
        let (length, direction) = (self.pure(Pure::Max, steps, back), self.pure(Pure::Max, at_most_one, -1));
        let fields = [(Slot::MOVE_FROM, from), (Slot::MOVE_STEPS, length), (Slot::MOVE_DIRECTION, direction)];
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

    /// Raises `land` where the player stands.
    pub fn land(&mut self) {
        let (player, done) = (self.parameter(), self.new_block());
        self.spend(1);
        self.require_alive(player, done);
        let square = self.load(Table::Players, Column::SQUARE, player);
        if self.has_outside() {
            self.require(Test::NotEqual, square, NONE, done);
        }
        let outer = self.begin_move(square, constant(0));
        self.raise(EventId::LAND, Occasion::Visit, &[player, square]);
        self.end_move(outer);
        self.fall_into(done);
    }

    fn visit(&mut self, event: EventId, player: Operand, square: Operand) {
        self.store_traced(Table::Players, Column::SQUARE, player, square);
        self.raise(event, Occasion::Visit, &[player, square]);
    }

    /// `None` on a ring.
    fn past_end(&self) -> Option<PastEnd> {
        self.game.board.as_ref().filter(|board| board.shape != BoardShape::Ring).map(|board| board.past_end)
    }

    /// How many squares the walk goes over, and where it ends. If it goes nowhere, this jumps to `done`.
    fn plan_walk(&mut self, player: Operand, from: Operand, steps: Operand, done: BlockId) -> (Operand, Operand) {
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
                let (end, last, overshot) = (self.add(from, steps), self.last_square(), self.new_block());
                self.require(Test::AtMost, end, last, overshot);
                let end = self.pure(Pure::Max, end, self.first_square());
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
                self.plan_overshoot(past_end, from, steps, [walked, to], nowhere);
            }
        }
        self.jump(planned);
        self.resume_at(nowhere);
        self.note(Note::Walk, &[player, steps, constant(0)]);
        self.jump(done);
        self.resume_at(planned);
        (walked.into(), to.into())
    }

    fn plan_overshoot(
        &mut self,
        past_end: PastEnd,
        from: Operand,
        steps: Operand,
        [walked, to]: [Register; 2],
        nowhere: BlockId,
    ) {
        let last = self.last_square();
        let room = self.subtract(last, from);
        let back = match past_end {
            PastEnd::Stay => return self.jump(nowhere),
            PastEnd::Stop => constant(0),
            PastEnd::Bounce => {
                let (beyond, whole) = (self.subtract(steps, room), self.subtract(last, self.first_square()));
                let back = self.pure(Pure::Min, beyond, whole);
                self.pure(Pure::Max, back, 0)
            }
        };
        let (length, end) = (self.add(room, back), self.subtract(last, back));
        self.require(Test::NotEqual, length, 0, nowhere);
        self.assign(walked, length);
        self.assign(to, end);
    }

    /// Jumps to `done` if the player is eliminated or moved away.
    fn enter_each_square(&mut self, player: Operand, from: Operand, steps: Operand, walked: Operand, done: BlockId) {
        let (at, left) = (self.variable(from), self.variable(walked));
        let is_forward = self.pure(Pure::Test(Test::Less), 0, steps);
        let is_forward = self.variable(is_forward);
        let [again, arrived] = [(); 2].map(|()| self.new_block());
        self.fall_into(again);
        if self.lowering.effects.events[EventId::ENTER].is_idle() {
            self.require_a_working_measure(EventId::ENTER, arrived);
        }
        let clear = self.clear_ahead(at.into(), left.into(), is_forward);
        self.require(Test::Less, clear, left, arrived);
        let (before, passed) = (self.add(at, clear), self.add(clear, 1));
        let (square, still_left) = (self.next_square(before, is_forward), self.subtract(left, passed));
        self.assign(at, square);
        self.assign(left, still_left);
        if self.game.reads_move {
            let direction = self.compute(Op::Select, &[is_forward.into(), constant(1), constant(-1)]);
            self.set(Cell::of_slot(Slot::MOVE_DIRECTION), direction);
        }
        self.visit(EventId::ENTER, player, square);
        self.leave_if_disturbed(Watch::Mover(player, square), done);
        self.jump(again);
        self.resume_at(arrived);
    }

    /// How many squares can be skipped, because `enter` does nothing on them. A full trace, a watch and a measure
    /// see every square.
    fn clear_ahead(&mut self, square: Operand, left: Operand, is_forward: Register) -> Operand {
        let is_seen = self.records_changes() || !self.game.watches.is_empty() || self.is_measured(EventId::ENTER);
        let Some(tiles) =
            self.lowering.effects.events[EventId::ENTER].only_tiles().filter(|_| !is_seen && !self.has_outside())
        else {
            return constant(0);
        };
        let has_rules = (NONE..self.game.members(EnumId::TILE).len() as Value).map(|tile| tiles.contains_key(&tile));
        // A walk backward has not paid for looking ahead.
        let most = self.compute(Op::Select, &[is_forward.into(), left, constant(0)]);
        let clear = self.compute(Op::ClearAhead(Arc::new(has_rules.collect())), &[square, most]);
        self.compute(Op::Select, &[is_forward.into(), clear, constant(0)])
    }

    /// At the end of a track that bounces, the walk turns round.
    fn next_square(&mut self, square: Operand, is_forward: Register) -> Operand {
        let (first, last) = (self.first_square(), self.last_square());
        if self.past_end() == Some(PastEnd::Bounce) {
            self.when(Test::Equal, square, last, |b| b.assign(is_forward, 0));
        }
        let (mut ahead, mut behind) = (self.add(square, 1), self.subtract(square, 1));
        if self.past_end().is_none() {
            let [is_last, is_first] = [last, first].map(|end| self.pure(Pure::Test(Test::Equal), square, end));
            ahead = self.compute(Op::Select, &[is_last, first, ahead]);
            behind = self.compute(Op::Select, &[is_first, last, behind]);
        }
        let next = self.compute(Op::Select, &[is_forward.into(), ahead, behind]);
        self.square_at(next)
    }
}
