//! Measures, which must neither spend the game's fuel nor fail the game.
//!
//! Each is lowered twice. The quick form stands in the game's code, and tests for whatever could go wrong. If anything
//! might, it hands over to the careful form: ordinary code, which the interpreter runs on the measure's own fuel.

use std::collections::BTreeSet;

use super::builder::Builder;
use super::{Lowering, Shared, TERMS_PER_STEP, constant};
use crate::lang::ir::{Arithmetic, EventId, Expr, Measure, MeasureId, NONE, Value};
use crate::limits;
use crate::vm::flat::{BlockId, Cell, Op, Operand, Place, Pure, Register, Routine, Test};

/// Where the quick form is.
#[derive(Clone, Copy)]
pub struct Quick {
    pub steps: Register,
    /// With more steps than this, the careful form takes over.
    pub most: Operand,
    pub careful: BlockId,
}

impl Lowering<'_> {
    pub fn make_room_for_open_events(&mut self) {
        let game = self.game;
        let has_ending = |event: &EventId| !self.effects.events[*event].endings.is_empty();
        let may_run_out = game.dice.iter().any(|die| die.script.is_some())
            && game.reachable_from([EventId::OUT_OF_DICE]).iter().any(has_ending);
        let measured: BTreeSet<EventId> = game.measures.iter().map(|measure| measure.event).collect();
        let may_be_cut_short = |event: &EventId| {
            *event != EventId::END
                && (may_run_out || game.reachable_from(game.raised_by(*event)).iter().any(has_ending))
        };
        self.interruptible = measured.into_iter().filter(may_be_cut_short).collect();
        if !self.interruptible.is_empty() {
            self.open_events = Some(self.new_list(Vec::new()));
        }
    }
}

impl<'g> Builder<'_, 'g> {
    fn measures_on(&self, event: EventId) -> impl Iterator<Item = (MeasureId, &'g Measure)> + use<'g> {
        let taken = self.game.measures.iter().enumerate().take(self.lowering.readings.len());
        taken.filter(move |(_, measure)| measure.event == event).map(|(index, measure)| (index.into(), measure))
    }

    pub fn is_measured(&self, event: EventId) -> bool {
        self.measures_on(event).next().is_some()
    }

    /// `values` are the event's.
    pub fn take_measures(&mut self, event: EventId, values: &[Operand]) {
        if self.is_measured(event) {
            self.call(Shared::Measures(event), values);
        }
    }

    /// Notes the event and its values, which are bound, if the game may end before its rules do. Each list is noted
    /// as its items and their number. Gives the length of what was noted before.
    pub fn open_event(&mut self, event: EventId) -> Option<Operand> {
        if !self.lowering.interruptible.contains(&event) {
            return None;
        }
        let open = constant(self.lowering.open_events?.handle());
        let outer = self.length(open);
        for (_, of, slot) in &self.game.events[event].values {
            let mut value = self.expr(&Expr::slot(*slot));
            if of.is_compound() {
                let list = value;
                value = self.length(list);
                self.push_items(open, list, constant(0), value);
            }
            self.push(open, value);
        }
        self.push(open, constant(event.0.into()));
        Some(outer)
    }

    /// Its rules are over. `outer` is what `open_event` gave.
    pub fn close_event(&mut self, event: EventId, outer: Option<Operand>) {
        if let Some((outer, open)) = outer.zip(self.lowering.open_events) {
            self.perform(Op::Truncate, &[constant(open.handle()), outer]);
        }
        let values = self.game.events[event].values.iter().filter_map(|(.., slot)| self.bound(*slot));
        self.take_measures(event, &Vec::from_iter(values));
    }

    /// The game is about to end. Takes the measures of the events that it cuts short, innermost first.
    pub fn measure_open_events(&mut self) {
        let Some(open) = self.lowering.open_events.map(|list| constant(list.handle())) else { return };
        let length = self.length(open);
        let (top, again, done) = (self.variable(length), self.new_block(), self.new_block());
        let pop = |b: &mut Self| {
            b.increase(top, -1);
            b.item(open, top.into())
        };
        self.fall_into(again);
        self.require(Test::Less, 0, top, done);
        let event = pop(self);
        let cases = self.lowering.interruptible.iter().map(|event| (event.0.into(), *event)).collect();
        self.switch(event, cases, |b, _, event: EventId| {
            let mut values = Vec::new();
            for (_, of, _) in b.game.events[event].values.iter().rev() {
                let mut value = pop(b);
                if of.is_compound() {
                    let (count, start) = (value, b.subtract(top, value));
                    b.assign(top, start);
                    value = b.new_list();
                    b.clear(value);
                    b.push_items(value, open, start, count);
                }
                values.insert(0, value);
            }
            b.take_measures(event, &values);
        });
        self.jump(again);
        self.resume_at(done);
        self.clear(open);
    }

    /// Jumps once every measure on the event has failed, which ends a loop that the game doesn't pay for.
    pub fn require_a_working_measure(&mut self, event: EventId, otherwise: BlockId) {
        let mut most = constant(NONE);
        for (_, measure) in self.measures_on(event) {
            let steps = self.get(Cell::of_slot(measure.steps));
            most = self.pure(Pure::Max, most, steps);
        }
        self.require(Test::AtMost, 0, most, otherwise);
    }

    pub fn measures(&mut self, event: EventId) {
        let values = self.event_parameters(event);
        for (id, measure) in self.measures_on(event) {
            let (cell, readings) = (Cell::of_slot(measure.steps), constant(self.lowering.readings[id].handle()));
            let [careful, done] = [(); 2].map(|()| self.new_block());
            let (steps_before, length_before) = (self.get(cell), self.length(readings));
            self.require(Test::AtMost, 0, steps_before, done);
            let steps = self.variable(steps_before);
            self.quick = Some(Quick { steps, most: constant(limits::MEASURE_STEPS as Value), careful });
            self.read_measure(measure, readings);
            self.quick = None;
            self.set(cell, steps);
            self.jump(done);

            self.resume_at(careful);
            self.perform(Op::Truncate, &[readings, length_before]);
            let function = self.lowering.function(|b| {
                b.event_parameters(event);
                b.read_measure(measure, readings);
            });
            let arguments = [&[readings, steps_before], values.as_slice()].concat();
            let steps = self.compute(Op::routine(Routine::Measure(id, function)), &arguments);
            self.set(cell, steps);
            self.fall_into(done);
        }
    }

    fn read_measure(&mut self, measure: &Measure, readings: Operand) {
        let terms = TERMS_PER_STEP + measure.expressions().map(Expr::size).sum::<u64>();
        let read_one = |b: &mut Self| {
            let skipped = b.new_block();
            b.require_that(&measure.when, skipped);
            let value = b.expr(&measure.value);
            let group = measure.by.as_ref().map(|by| b.expr(&by.key));
            let seat = match &measure.each {
                Some((slot, _)) if measure.is_of_a_seat() => b.bound(*slot),
                _ => None,
            };
            [value].into_iter().chain(group).chain(seat).for_each(|number| b.push(readings, number));
            b.fall_into(skipped);
        };
        self.at_site(measure.site, |b| {
            b.spend_on_terms(terms);
            match &measure.each {
                None => read_one(b),
                Some((slot, list)) => b.for_each(*slot, list, &[], |b, _| {
                    b.spend_on_terms(terms);
                    read_one(b);
                }),
            }
        });
    }

    /// In the quick form, leaves for the careful one unless the instruction is sure to succeed.
    /// Returns whether the instruction is still needed.
    pub fn forestall_fault(&mut self, op: &Op, arguments: &[Operand]) -> bool {
        let Some(Quick { steps, most, careful }) = self.quick else { return true };
        let require_bits = |b: &mut Self, bits: u32| {
            for number in arguments {
                let raised = b.add(*number, (1 as Value) << (bits - 1));
                b.require(Test::Below, raised, (1 as Value) << bits, careful);
            }
        };
        match (op, arguments) {
            (Op::Spend, &[more]) => {
                self.increase(steps, more);
                self.require(Test::AtMost, steps, most, careful);
                return false;
            }
            (Op::Guard(_), &[value, lowest, highest]) => {
                self.require(Test::AtMost, lowest, value, careful);
                self.require(Test::AtMost, value, highest, careful);
                return false;
            }
            (Op::Checked(Arithmetic::Multiply), _) => require_bits(self, 32),
            (Op::Checked(operation), &[_, second]) => {
                require_bits(self, 62);
                if matches!(operation, Arithmetic::Divide | Arithmetic::Remainder) {
                    self.require(Test::NotEqual, second, 0, careful);
                }
            }
            (Op::Load(table, column, _), &[row]) => {
                let rows = self.rows_of(Place::Column(*table, *column));
                self.require(Test::Below, row, rows, careful);
            }
            (Op::Item | Op::SetItem, &[list, index, ..]) => {
                let length = self.length(list);
                self.require(Test::Below, index, length, careful);
            }
            (Op::Routine(routine), _) if matches!(**routine, Routine::Fail(_)) => self.jump(careful),
            (Op::Call(_) | Op::TakeFirst, _) => self.jump(careful),
            _ => {}
        }
        true
    }
}
