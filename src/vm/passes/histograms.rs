//! Where what is counted follows from one index, such as the square that a walk reaches, play counts only that index.
//! The real counts are worked out from the histogram afterwards.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;

use super::select::is_harmless;
use super::tidy::tidy;
use crate::lang::ir::Value;
use crate::vm::flat::{Block, Bounds, Function, Instruction, Op, Operand, Pure, Register};

/// In counters, for one histogram and for all.
const LONGEST: usize = 4_096;
const BUDGET: usize = 32_768;

/// A value for each index.
type ByIndex = Vec<Value>;

/// Their counters come after the observer's own.
#[derive(Default)]
pub struct Histograms {
    first: usize,
    length: usize,
    /// The counters that are read after each game, and so cannot wait.
    spared: Range<usize>,
    /// The real counters that each stands for, and its own first counter.
    starts: IndexMap<Vec<ByIndex>, usize>,
}

impl Histograms {
    pub fn sparing(spared: Range<usize>) -> Self {
        Self { spared, ..Self::default() }
    }

    pub fn put_after(&mut self, counters: usize) {
        self.first = counters;
    }

    pub fn counters(&self) -> usize {
        self.length
    }

    /// Adds what they have counted to the real counters, and takes them off the end.
    pub fn spread(&self, counts: &mut Vec<u64>) {
        for (real, start) in &self.starts {
            for (index, counter) in real.iter().flat_map(|counters| counters.iter().enumerate()) {
                // An index that cannot occur may have no counter.
                if let times @ 1.. = counts[start + index] {
                    counts[*counter as usize] += times;
                }
            }
        }
        counts.truncate(counts.len() - self.length);
    }

    pub(super) fn replace_counts(&mut self, function: &mut Function) {
        let mut has_changed = false;
        for id in function.block_ids() {
            for Group { index, positions, counters } in groups(&function.blocks[id], &self.spared) {
                let Some(start) = self.start_of(counters) else { continue };
                let (counter, instructions) = (function.new_register(), &mut function.blocks[id].instructions);
                // The lookup that they all came from has proved the index.
                let sum =
                    Instruction::new(Op::Pure(Pure::Add), &[index.into(), (start as Value).into()], Some(counter));
                instructions[positions[0]] = sum;
                instructions[positions[1]].arguments[0] = counter.into();
                for position in &positions[2..] {
                    instructions[*position] = Instruction::new(Op::Copy, &[0.into()], None);
                }
                has_changed = true;
            }
        }
        if has_changed {
            tidy(function);
        }
    }

    fn start_of(&mut self, counters: Vec<ByIndex>) -> Option<usize> {
        let length = counters[0].len();
        if !self.starts.contains_key(&counters) && self.length + length > BUDGET {
            return None;
        }
        Some(*self.starts.entry(counters).or_insert_with(|| {
            self.length += length;
            self.first + self.length - length
        }))
    }
}

/// Two or more counts of a block that follow from one index, with no chance of a fault between them.
struct Group {
    index: Register,
    positions: Vec<usize>,
    counters: Vec<ByIndex>,
}

fn groups(block: &Block, spared: &Range<usize>) -> Vec<Group> {
    let mut derived: HashMap<Register, (Register, ByIndex)> = HashMap::new();
    let (mut groups, mut first_open) = (Vec::<Group>::new(), 0);
    for (position, instruction) in block.instructions.iter().enumerate() {
        let first = instruction.arguments.first().and_then(|first| first.register());
        let source = first.and_then(|first| derived.get(&first));
        let result = match (&instruction.op, source, instruction.arguments.get(1)) {
            (Op::Lookup(table, _), Some((index, values)), _) => {
                Some((*index, values.iter().map(|value| table.get(*value)).collect()))
            }
            (Op::Lookup(table, Bounds::Proved), None, _) if table.entries.len() <= LONGEST => {
                first.map(|index| (index, table.entries.to_vec()))
            }
            (Op::Pure(pure), Some((index, values)), Some(Operand::Constant(other))) if is_harmless(instruction) => {
                Some((*index, values.iter().map(|value| pure.apply(*value, *other)).collect()))
            }
            (Op::Count(Bounds::Proved), Some((index, values)), _)
                if !values.iter().any(|counter| spared.contains(&(*counter as usize))) =>
            {
                let is_alike = |group: &&mut Group| group.index == *index && group.counters[0].len() == values.len();
                match groups[first_open..].iter_mut().find(is_alike) {
                    Some(group) => {
                        group.positions.push(position);
                        group.counters.push(values.clone());
                    }
                    None => {
                        groups.push(Group { index: *index, positions: vec![position], counters: vec![values.clone()] })
                    }
                }
                None
            }
            (Op::Set(_) | Op::Store(_, _, Bounds::Proved) | Op::Count(_), ..) => None,
            (op, ..) => {
                if !op.is_removable() {
                    first_open = groups.len();
                }
                None
            }
        };
        derived.extend(instruction.result.zip(result));
    }
    groups.retain(|group| group.positions.len() > 1);
    groups
}
