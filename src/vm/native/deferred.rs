//! Bookkeeping that generated code puts off: spending fuel, counting, and setting or raising a cell by a constant.
//!
//! What is owed at each instruction is known while compiling, so it takes no register. It is settled in one go before a
//! loop, a call or a return. After a fault, Rust settles it.

use smallvec::SmallVec;

use crate::lang::ir::Value;
use crate::vm::flat::{Bounds, Cell, Instruction, Op, Operand, Pure, Register};
use crate::vm::runtime::Machine;

/// Of counters, and of cells. This keeps the work of compiling linear.
const MOST_ENTRIES: usize = 6;
/// Sums of smaller amounts cannot overflow.
const LARGEST_AMOUNT: Value = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeferredChange {
    Becomes(Value),
    Grows(Value),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owed {
    pub steps: Value,
    /// Each counter with what it lacks.
    pub counts: SmallVec<[(Value, Value); 2]>,
    pub cells: SmallVec<[(Cell, DeferredChange); 2]>,
}

impl Owed {
    pub fn change_of(&self, cell: Cell) -> Option<DeferredChange> {
        value_of(&self.cells, cell)
    }

    /// What must be done now, to be left owing only `kept`. That must have come from [`Deferred::meet`] with this.
    pub fn beyond(&self, kept: &Self) -> Self {
        let count = |(counter, times): &(Value, Value)| {
            Some((*counter, times - value_of(&kept.counts, *counter).unwrap_or(0))).filter(|(_, times)| *times != 0)
        };
        let cell = |(cell, change): &(Cell, DeferredChange)| match (*change, kept.change_of(*cell)) {
            (change, Some(same)) if change == same => None,
            (DeferredChange::Grows(all), Some(DeferredChange::Grows(later))) => {
                Some((*cell, DeferredChange::Grows(all - later)))
            }
            (change, _) => Some((*cell, change)),
        };
        Self {
            steps: self.steps - kept.steps,
            counts: self.counts.iter().filter_map(count).collect(),
            cells: self.cells.iter().filter_map(cell).collect(),
        }
    }

    pub fn settle(&self, m: &mut Machine) {
        m.fuel = (m.fuel - self.steps).max(0);
        for (counter, times) in &self.counts {
            m.observer.counts[*counter as usize] += *times as u64;
        }
        for (cell, change) in &self.cells {
            m.state.values[*cell] = match *change {
                DeferredChange::Becomes(value) => value,
                DeferredChange::Grows(amount) => m.state.values[*cell].wrapping_add(amount),
            };
        }
    }
}

/// What is owed at one point of a function, and what is known there that lets more be put off.
#[derive(Clone, Debug, Default)]
pub struct Deferred {
    pub owed: Owed,
    /// The register that has a cell's true value.
    holders: SmallVec<[(Cell, Register); 2]>,
    /// The last sum of a register and a constant, with those two.
    last_sum: Option<(Register, Register, Value)>,
}

impl Deferred {
    /// Whether other code may look at the machine during the instruction.
    pub fn must_settle_for(op: &Op) -> bool {
        matches!(op, Op::Call(_) | Op::Routine(_) | Op::Policy(_) | Op::Ask(_))
    }
    /// Returns whether the instruction's effect is now owed. A `Spend` that is must still be tested against the fuel.
    pub fn absorb(&mut self, instruction: &Instruction) -> bool {
        if Self::must_settle_for(&instruction.op) {
            self.owed = Owed::default();
        }
        let is_small = |amount: &Value| (-LARGEST_AMOUNT..=LARGEST_AMOUNT).contains(amount);
        match (&instruction.op, instruction.arguments.as_slice(), instruction.result) {
            (Op::Spend, [Operand::Constant(steps @ 0..=LARGEST_AMOUNT)], _) => {
                self.owed.steps += steps;
                return true;
            }
            (Op::Count(Bounds::Proved), [Operand::Constant(counter)], _) => {
                let times = value_of(&self.owed.counts, *counter).unwrap_or(0);
                return put(&mut self.owed.counts, *counter, times + 1);
            }
            (Op::Set(cell), [value], _) => return self.absorb_store(*cell, *value),
            (Op::Get(cell), _, Some(result)) => _ = put(&mut self.holders, *cell, result),
            (Op::Pure(Pure::Add), [Operand::Register(base), Operand::Constant(amount)], Some(sum))
                if is_small(amount) =>
            {
                self.last_sum = Some((sum, *base, *amount));
            }
            (Op::Call(_) | Op::Ask(_), ..) => self.holders.clear(),
            _ => {}
        }
        false
    }

    fn absorb_store(&mut self, cell: Cell, value: Operand) -> bool {
        let (holder, before) = (value_of(&self.holders, cell), self.owed.change_of(cell));
        let change = match (value, self.last_sum) {
            (Operand::Constant(value), _) => Some(DeferredChange::Becomes(value)),
            (Operand::Register(stored), Some((sum, base, amount))) if stored == sum && holder == Some(base) => {
                Some(match before.unwrap_or(DeferredChange::Grows(0)) {
                    DeferredChange::Becomes(value) => DeferredChange::Becomes(value.wrapping_add(amount)),
                    DeferredChange::Grows(earlier) => DeferredChange::Grows(earlier + amount),
                })
            }
            _ => None,
        };
        self.holders.retain(|(other, _)| *other != cell);
        value.register().map(|register| put(&mut self.holders, cell, register));
        self.owed.cells.retain(|(other, _)| *other != cell);
        change.is_some_and(|change| put(&mut self.owed.cells, cell, change))
    }

    /// Keeps what can be owed on another way here too. No way then does more counting or storing than it would have.
    pub fn meet(&mut self, other: &Self) {
        let (own, theirs) = (&mut self.owed, &other.owed);
        // The way that has spent less takes back the difference. That is often the short one, which is seldom taken.
        own.steps = own.steps.max(theirs.steps);
        own.counts.retain(|(counter, times)| {
            value_of(&theirs.counts, *counter).map(|theirs| *times = theirs.min(*times)).is_some()
        });
        own.cells.retain(|(cell, change)| match (&mut *change, theirs.change_of(*cell)) {
            (DeferredChange::Grows(amount), Some(DeferredChange::Grows(theirs))) => {
                *amount = theirs.min(*amount);
                true
            }
            (change, theirs) => Some(*change) == theirs,
        });
        self.holders.retain(|holder| other.holders.contains(holder));
        self.last_sum = None;
    }
}

fn value_of<K: PartialEq, V: Copy>(entries: &[(K, V)], key: K) -> Option<V> {
    entries.iter().find(|(other, _)| *other == key).map(|(_, value)| *value)
}

/// Returns whether there was room.
fn put<K: PartialEq, V>(entries: &mut SmallVec<[(K, V); 2]>, key: K, value: V) -> bool {
    entries.retain(|(other, _)| *other != key);
    let has_room = entries.len() < MOST_ENTRIES;
    entries.extend(has_room.then_some((key, value)));
    has_room
}
