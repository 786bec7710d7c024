//! Measures, which must neither spend the game's fuel nor fail the game.
//!
//! Each is lowered twice. The quick form stands in the game's code, and tests for whatever could go wrong. If anything
//! might, it hands over to the careful form: ordinary code, which the interpreter runs on the measure's own fuel.

use super::builder::Builder;
use super::{Shared, TERMS_PER_STEP, constant};
use crate::lang::ir::{Arithmetic, EventId, Expr, Measure, MeasureId, NONE, Value};
use crate::limits;
use crate::vm::flat::{BlockId, Cell, Op, Operand, Place, Pure, Register, Routine, Test};

/// Where the quick form is.
#[derive(Clone, Copy)]
pub struct Quick {
    steps: Register,
    careful: BlockId,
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

    /// The event's values are bound.
    pub fn take_measures_after_rules(&mut self, event: EventId) {
        let values = self.game.events[event].values.iter().filter_map(|(.., slot)| self.bound(*slot));
        self.take_measures(event, &Vec::from_iter(values));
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
            self.quick = Some(Quick { steps, careful });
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
        let Some(Quick { steps, careful }) = self.quick else { return true };
        let require_bits = |b: &mut Self, bits: u32| {
            for number in arguments {
                let raised = b.add(*number, (1 as Value) << (bits - 1));
                b.require(Test::Below, raised, (1 as Value) << bits, careful);
            }
        };
        match (op, arguments) {
            (Op::Spend, &[more]) => {
                self.increase(steps, more);
                self.require(Test::AtMost, steps, limits::MEASURE_STEPS as Value, careful);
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
