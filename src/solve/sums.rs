//! A sum that nothing reads can be cut out only if it cannot overflow. This bounds the size of all that is cut out.
//!
//! Each value is at most a number plus the sizes of some other values. Where values depend on each other in a circle,
//! they grow by what is added to them, at most once a step; or beyond all bounds, if two of them are added up.

use std::collections::HashSet;

use indexmap::IndexSet;
use smallvec::SmallVec;

use super::components::Components;
use crate::lang::ir::{Arithmetic, Slot, Value};
use crate::limits;
use crate::vm::flat::{Cell, Exit, Function, FunctionId, Instruction, Op, Operand, Place, Pure, Register};
use crate::vm::runtime::State;

/// A value that the solver works out anyway is taken to be no larger than this, which is checked in play.
pub const MODEST: Value = 1 << 32;

/// Whatever holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Register(FunctionId, Register),
    Place(Place),
    Result(FunctionId),
}

/// One way in which a holder gets its value, which is no larger than the constant and the terms together.
#[derive(Default)]
struct Definition {
    constant: f64,
    terms: SmallVec<[u32; 2]>,
}

#[derive(Default)]
pub struct Overflows {
    /// The results of the sums that may overflow.
    pub unsafe_sums: Vec<Holder>,
    /// What must be modest for the others to be safe.
    pub taken_as_modest: HashSet<Holder>,
}

#[derive(Default)]
struct Sizes {
    holders: IndexSet<Holder>,
    /// By holder.
    definitions: Vec<Vec<Definition>>,
    /// The results of the sums that would be cut out.
    sums: Vec<u32>,
    /// Those that a routine or a list gives.
    unbounded: HashSet<u32>,
}

/// `is_kept` says what the solver works out anyway.
pub fn judge(
    functions: &[Function],
    reached: &[FunctionId],
    start: &State,
    is_kept: impl Fn(Holder) -> bool,
) -> Overflows {
    let mut sizes = Sizes::default();
    for id in reached {
        functions[*id].instructions().for_each(|instruction| sizes.note(functions, *id, instruction, &is_kept));
        for block in &functions[*id].blocks {
            if let Exit::Return(value) = block.exit {
                sizes.define(Holder::Result(*id), *id, &[value]);
            }
        }
    }
    let is_counted =
        |holder| [Slot::TURNS, Slot::ROUND].map(|own| Holder::Place(Place::Cell(Cell::of_slot(own)))).contains(&holder);
    let mut modest = HashSet::new();
    for (index, holder) in (0..).zip(&sizes.holders) {
        let definitions = &mut sizes.definitions[index as usize];
        if is_counted(*holder) {
            *definitions = vec![Definition::of(limits::STEPS as f64)];
        } else if is_kept(*holder) || sizes.unbounded.contains(&index) {
            *definitions = vec![Definition::of(MODEST as f64)];
            modest.insert(index);
        }
        if let Holder::Place(place) = holder {
            let largest = start.values[start.addresses(*place)].iter().map(|value| value.unsigned_abs()).max();
            definitions.push(Definition::of(largest.unwrap_or(0) as f64));
        }
    }
    sizes.verdict(&modest)
}

impl Definition {
    fn of(constant: f64) -> Self {
        Self { constant, terms: SmallVec::new() }
    }
}

impl Sizes {
    fn index(&mut self, holder: Holder) -> u32 {
        let (index, _) = self.holders.insert_full(holder);
        self.definitions.resize_with(self.holders.len(), Vec::new);
        index as u32
    }

    fn push(&mut self, holder: Holder, definition: Definition) {
        let index = self.index(holder);
        self.definitions[index as usize].push(definition);
    }

    /// The operands are those of the function `id`.
    fn define(&mut self, holder: Holder, id: FunctionId, operands: &[Operand]) {
        let mut definition = Definition::default();
        for operand in operands {
            match operand {
                Operand::Constant(value) => definition.constant += value.unsigned_abs() as f64,
                Operand::Register(register) => definition.terms.push(self.index(Holder::Register(id, *register))),
            }
        }
        self.push(holder, definition);
    }

    fn copy(&mut self, holder: Holder, from: Holder) {
        let terms = SmallVec::from_slice(&[self.index(from)]);
        self.push(holder, Definition { constant: 0.0, terms });
    }

    fn note(
        &mut self,
        functions: &[Function],
        id: FunctionId,
        instruction: &Instruction,
        is_kept: impl Fn(Holder) -> bool,
    ) {
        let (op, arguments) = (&instruction.op, instruction.arguments.as_slice());
        if let Some(place) = op.place_written() {
            self.define(Holder::Place(place), id, &arguments[arguments.len() - 1..]);
        } else if let Op::Call(callee) = op {
            for (parameter, argument) in functions[*callee].blocks[Function::ENTRY].parameters.iter().zip(arguments) {
                self.define(Holder::Register(*callee, *parameter), id, &[*argument]);
            }
        }
        let Some(result) = instruction.result.map(|result| Holder::Register(id, result)) else { return };
        if let Some(place) = op.place_read() {
            return self.copy(result, Holder::Place(place));
        }
        match op {
            Op::Checked(Arithmetic::Add | Arithmetic::Subtract) => {
                self.define(result, id, arguments);
                if !is_kept(result) {
                    let index = self.index(result);
                    self.sums.push(index);
                }
            }
            Op::Copy | Op::Pure(Pure::Add | Pure::Subtract) => self.define(result, id, arguments),
            Op::Select | Op::Pure(Pure::Min | Pure::Max) => {
                arguments[arguments.len() - 2..].iter().for_each(|either| self.define(result, id, &[*either]))
            }
            Op::Checked(Arithmetic::Divide) | Op::Draw(_) | Op::AgentDraw(_) => {
                self.define(result, id, &arguments[..1])
            }
            Op::Checked(Arithmetic::Remainder) | Op::Pure(Pure::Modulo) => self.define(result, id, &arguments[1..]),
            Op::Pure(Pure::Test(_)) => self.push(result, Definition::of(1.0)),
            Op::Length => self.push(result, Definition::of(limits::LIST_LENGTH as f64)),
            Op::Lookup(table, _) => {
                let largest = [table.lowest, table.highest, table.missing].map(Value::unsigned_abs).into_iter().max();
                self.push(result, Definition::of(largest.unwrap_or(0) as f64));
            }
            Op::Call(callee) => self.copy(result, Holder::Result(*callee)),
            _ => {
                let index = self.index(result);
                self.unbounded.insert(index);
            }
        }
    }

    fn verdict(&self, modest: &HashSet<u32>) -> Overflows {
        let terms = |index: u32| self.definitions[index as usize].iter().flat_map(|own| own.terms.iter().copied());
        let components = Components::new(self.holders.len(), self.sums.iter().copied(), terms);
        // A holder has no size until its component is done, so those without one are in the circle at hand.
        let mut sizes = vec![None::<f64>; self.holders.len()];
        for members in components.iter() {
            let (mut start, mut growth) = (0.0_f64, 0.0);
            for definition in members.iter().flat_map(|member| &self.definitions[*member as usize]) {
                let known = definition.terms.iter().map(|term| sizes[*term as usize]);
                let added = definition.constant + known.clone().flatten().sum::<f64>();
                match known.filter(Option::is_none).count() {
                    0 => start = start.max(added),
                    1 => growth += added,
                    _ => growth = f64::INFINITY,
                }
            }
            members.iter().for_each(|member| sizes[*member as usize] = Some(start + growth * limits::STEPS as f64));
        }
        let is_unsafe = |sum: &&u32| sizes[**sum as usize].is_none_or(|size| size >= (Value::MAX / 2) as f64);
        let holder = |index: &u32| self.holders[*index as usize];
        Overflows {
            unsafe_sums: self.sums.iter().filter(is_unsafe).map(holder).collect(),
            taken_as_modest: components.nodes.iter().filter(|index| modest.contains(index)).map(holder).collect(),
        }
    }
}
