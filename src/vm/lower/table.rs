//! Who is at the table: an order of play that rules change, coming back, and how many of each camp are living.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Column, EnumId, ListId, NONE, Slot, Table, Value};
use crate::vm::flat::{Cell, Op, Operand, Pure, Routine, Test};

impl Builder<'_, '_> {
    /// The next seat in the order of play, or the one before for -1.
    pub fn seat_beside(&mut self, seat: Operand, direction: Value) -> Operand {
        let (count, mut is_up) = (self.player_count(), constant((direction > 0).into()));
        if self.game.changes_order {
            let is_reversed = self.get(Cell::of_slot(Slot::IS_REVERSED));
            is_up = self.pure(Pure::Test(Test::NotEqual), is_up, is_reversed);
        }
        let mut beside = |edge: Operand, other_edge: Operand, step: Value| {
            let (is_at_edge, next) = (self.pure(Pure::Test(Test::Equal), seat, edge), self.add(seat, step));
            self.compute(Op::Select, &[is_at_edge, other_edge, next])
        };
        match is_up.constant() {
            Some(0) => beside(constant(1), count, -1),
            Some(_) => beside(count, constant(1), 1),
            None => {
                let (up, down) = (beside(count, constant(1), 1), beside(constant(1), count, -1));
                self.compute(Op::Select, &[is_up, up, down])
            }
        }
    }

    /// The seat that the next phase of turns would come to first.
    pub fn seat_due(&mut self) -> Operand {
        let [last, given] = [Slot::LAST_SEAT, Slot::NEXT_SEAT].map(|slot| self.get(Cell::of_slot(slot)));
        let following = self.seat_beside(last, 1);
        let following = self.compute(Op::Select, &[last, following, constant(1)]);
        self.compute(Op::Select, &[given, given, following])
    }

    /// Moves a phase of turns on, and gives the seat.
    pub fn come_to_next_seat(&mut self) -> Operand {
        let seat = self.seat_due();
        self.set(Cell::of_slot(Slot::LAST_SEAT), seat);
        self.set(Cell::of_slot(Slot::NEXT_SEAT), 0);
        seat
    }

    pub fn revive(&mut self, player: Operand) {
        let is_alive = self.load(Table::Players, Column::ALIVE, player);
        self.when(Test::Equal, is_alive, 0, |b| {
            let living = constant(ListId::LIVING.handle());
            b.push(living, player);
            b.routine(Routine::SortDistinct, &[living]);
            let count = b.length(living);
            b.spend_on_many(count, 4);
            b.store_traced(Table::Players, Column::ALIVE, player, constant(1));
        });
    }

    /// Each camp, and no camp, with the cell that counts its living players.
    fn headcounts(&self) -> Vec<(Value, Cell)> {
        let Some(first) = self.game.headcounts else { return Vec::new() };
        let camps = NONE..self.game.members(EnumId::CAMP).len() as Value;
        camps.zip(first.0..).map(|(camp, slot)| (camp, Cell::of_slot(Slot(slot)))).collect()
    }

    pub fn headcount(&mut self, camp: Operand) -> Operand {
        let count = self.variable(0);
        self.switch(camp, self.headcounts(), |b, _, cell| {
            let living = b.get(cell);
            b.assign(count, living);
        });
        count.into()
    }

    /// Adds to the count of the player's camp, if they are living.
    pub fn count_in(&mut self, player: Operand, amount: Value) {
        if self.game.headcounts.is_some() {
            let [is_alive, camp] =
                [Column::ALIVE, Column::CAMP].map(|column| self.load(Table::Players, column, player));
            self.when(Test::NotEqual, is_alive, 0, |b| {
                b.switch(camp, b.headcounts(), |b, _, cell| _ = b.add_to(cell, amount))
            });
        }
    }

    /// After a deal.
    pub fn count_heads(&mut self) {
        if self.game.headcounts.is_some() {
            self.headcounts().into_iter().for_each(|(_, cell)| self.set(cell, 0));
            let players = self.all_players();
            self.spend_on_many(players.count, 4);
            self.each_item(players, |b, player, _| b.count_in(player, 1));
        }
    }
}
