//! Tells the questions of a playout apart, as far as their players can.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::tree::NodeId;
use crate::lang::ir::{Slot, Value};
use crate::vm::runtime::{Executable, Exposure, Machine, Question, State, Stream, Viewers};

pub struct NodeKeys<'a> {
    executable: &'a Executable,
    listed: Vec<Exposure>,
}

fn mixed(key: u64, value: Value) -> u64 {
    (key.rotate_left(23) ^ value as u64).wrapping_mul(Stream::STRIDE)
}

/// Four at a time, because each `mixed` must wait for the last.
fn all_mixed(key: u64, values: &[Value]) -> u64 {
    const FACTORS: [u64; 4] = [1, Stream::STRIDE, Stream::MIXING[0].1, Stream::MIXING[1].1];
    let (fours, rest) = values.as_chunks::<4>();
    let joined = |four: &[Value; 4]| {
        four.iter()
            .zip(FACTORS)
            .fold(0, |sum: Value, (value, factor)| sum.wrapping_add(value.wrapping_mul(factor as Value)))
    };
    fours.iter().map(joined).chain(rest.iter().copied()).fold(key, mixed)
}

impl<'a> NodeKeys<'a> {
    pub fn new(executable: &'a Executable) -> Self {
        Self { executable, listed: executable.exposures.iter().filter(|own| own.is_listed).copied().collect() }
    }

    /// Of the question, of what its player sees, and of their last question in this playout with its answer. For the
    /// seat that searches, also of what it has been shown since then.
    pub fn of(&self, m: &mut Machine, question: &Question, last: Option<(NodeId, usize)>) -> u64 {
        let mut key = last.map_or(1, |(node, option)| mixed(node.number(), option as Value));
        let own = [question.choice.0.into(), m.state.get(Slot::ROUND)];
        key = own.iter().chain(&question.values).chain(m.state.list(question.options)).copied().fold(key, mixed);
        if let Some(record) = m.observer.records.kept.iter_mut().find(|record| record.seat == question.player) {
            key = mixed(key, FxBuildHasher.hash_one(&record.shown) as Value);
            record.clear();
        }
        for exposure in &self.listed {
            let is_open = exposure.viewers == Viewers::Everyone && !(exposure.sealed.is_some() && m.state.is_sealed());
            if is_open && !exposure.is_compound {
                key = all_mixed(key, &m.state.values[m.state.addresses(exposure.place)]);
                continue;
            }
            for row in m.rows_of(exposure.place) {
                if !exposure.is_sealed_from(&m.state, question.player, row) {
                    let is_seen = self.executable.is_exposed(m, question.player, exposure, row);
                    key = with_row(key, &m.state, exposure, row, is_seen);
                }
            }
        }
        key
    }
}

fn with_row(key: u64, state: &State, exposure: &Exposure, row: Value, is_seen: bool) -> u64 {
    let value = state.values[state.addresses(exposure.place).start + row as usize];
    if !is_seen {
        if exposure.is_pile { mixed(key, state.list(value).len() as Value) } else { key }
    } else if !exposure.is_compound {
        mixed(key, value)
    } else if exposure.hides_order {
        let in_any_order =
            state.list(value).iter().map(|item| Stream(0).branch(*item as u64).0).fold(0, u64::wrapping_add);
        mixed(key, in_any_order as Value)
    } else {
        all_mixed(mixed(key, -2), state.list(value))
    }
}
