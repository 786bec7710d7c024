//! All timers drop, and then those that have reached 0 fire: the game's, and then by seat.

use super::builder::Builder;
use super::events::Occasion;
use super::{Shared, constant};
use crate::lang::ir::{Table, Timer, TimerPlace, Value};
use crate::vm::flat::{Cause, Cell, Operand, Pure, Test};

impl Builder<'_, '_> {
    pub fn timers(&mut self) {
        let timers = &self.game.timers;
        let tick = self.formula(self.game.tick);
        self.at_site(self.game.formulas[self.game.tick].site, |b| {
            b.guard(tick, 1, Value::MAX, Cause::OutOfRange("`tick`"))
        });
        let players = self.player_count();
        let all = self.pure(Pure::Multiply, players, timers.len() as Value);
        self.spend_on_many(all, 8);

        // Holds a timer's index and a seat, for each that has reached 0.
        let due = self.new_list();
        self.clear(due);
        let (of_game, of_players): (Vec<_>, Vec<_>) =
            (0..).zip(timers).partition(|(_, timer)| matches!(timer.place, TimerPlace::Game(_)));
        self.drop_timers(&of_game, constant(0), tick, due);
        if !of_players.is_empty() {
            let players = self.all_players();
            self.each_item(players, |b, player, _| b.drop_timers(&of_players, player, tick, due));
        }

        let length = self.length(due);
        let count = self.pure(Pure::Quotient, length, 2);
        self.repeat(count, |b, _| {
            let (index, player) = (b.take_first(due), b.take_first(due));
            b.switch(index, (0..).zip(timers).collect(), |b, _, timer| b.fire(timer, player));
        });
    }

    fn drop_timers(&mut self, timers: &[(Value, &Timer)], player: Operand, tick: Operand, due: Operand) {
        for (index, timer) in timers {
            let left = self.time_left(timer, player);
            self.when(Test::Less, 0, left, |b| {
                let left = b.subtract(left, tick);
                let left = b.pure(Pure::Max, left, 0);
                match timer.place {
                    TimerPlace::Game(slot) => b.set(Cell::of_slot(slot), left),
                    TimerPlace::Player(column) => b.store(Table::Players, column, player, left),
                }
                b.when(Test::Equal, left, 0, |b| {
                    b.push(due, constant(*index));
                    b.push(due, player);
                });
            });
        }
    }

    fn fire(&mut self, timer: &Timer, player: Operand) {
        let values = if matches!(timer.place, TimerPlace::Game(_)) { Vec::new() } else { vec![player] };
        // An earlier one may have wound it up again.
        let left = self.time_left(timer, player);
        self.when(Test::Equal, left, 0, |b| {
            b.call(Shared::Event(timer.event, Occasion::Step), &values);
        });
    }

    fn time_left(&mut self, timer: &Timer, player: Operand) -> Operand {
        match timer.place {
            TimerPlace::Game(slot) => self.get(Cell::of_slot(slot)),
            TimerPlace::Player(column) => self.load(Table::Players, column, player),
        }
    }
}
