//! Counts the options on offer eight at a time.

use super::bits::{Bits, WORD};
use super::choices::{Kind, Options};
use crate::lang::ir::{ChoiceId, Value};
use crate::vm::flat::{Bounds, Op, Pure, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;

impl Builder<'_, '_> {
    pub(super) fn count_offered_sets(&mut self, id: ChoiceId, options: &Options) {
        if self.lowering.option_layout.is_empty() {
            return;
        }
        for kind in &options.kinds {
            match self.counters_of(id, kind) {
                Some(counters) => self.count_by_bytes(&kind.lanes, &counters),
                None => self.each_lane(&kind.lanes, |b, lane| {
                    let fields =
                        Vec::from_iter(kind.fields.iter().map(|field| b.value_of_lane(field, lane, &kind.lanes)));
                    b.count_offer(id, &fields);
                }),
            }
        }
        if let Some((has_last, last)) = options.last {
            self.when(Test::NotEqual, has_last, 0, |b| b.count_offer(id, &[constant(last)]));
        }
    }

    /// By lane, if each has one.
    fn counters_of(&mut self, id: ChoiceId, kind: &Kind) -> Option<Vec<Value>> {
        let function = self.lowering.build(|b| {
            let fields = Vec::from_iter(kind.fields.iter().map(|_| b.parameter()));
            let counter = b.option_counter(id, &fields);
            b.give_back(counter.unwrap_or(constant(-1)));
        });
        let (sets, mut counters) = (self.lowering.sets.as_mut()?, vec![0; kind.lanes.0.len() * WORD]);
        for lane in kind.lanes.lanes() {
            counters[lane] = Some(sets.run(&function, &kind.option(lane))?.value).filter(|counter| *counter >= 0)?;
        }
        Some(counters)
    }

    /// All counts of a byte follow from its value, so a later pass makes them one count in a histogram.
    fn count_by_bytes(&mut self, lanes: &Bits, counters: &[Value]) {
        let (spare, possible) = (self.game.counted() as Value, Vec::from_iter(lanes.lanes()));
        for own in possible.chunk_by(|a, b| a / 8 == b / 8) {
            let moved = self.pure(Pure::ShiftRight, lanes.0[own[0] / WORD].value, (own[0] % WORD / 8 * 8) as Value);
            let byte = self.pure(Pure::And, moved, 0xff);
            for lane in own {
                let counter = |byte: Value| if byte >> (lane % 8) & 1 != 0 { counters[*lane] } else { spare };
                let counter = self.look_up((0..=0xff).map(counter), byte);
                self.perform(Op::Count(Bounds::Checked), &[counter]);
            }
        }
    }
}
