//! The flat program, packed for the interpreter. Each function is packed when it is first called.

use std::sync::{Arc, OnceLock};

use super::Shapes;
use crate::lang::ir::{Arithmetic, ChoiceId, Column, Table, Value};
use crate::vm::flat::{
    BlockId, Bounds, Cause, Constants, DrawKind, Emitter, Exit, Function, FunctionId, Instruction, Label, LocationId,
    Op, Operand, Pure, Routine, Test, linearize,
};

pub struct Bytecode {
    functions: Arc<Vec<Function>>,
    packed: Vec<OnceLock<Packed>>,
    /// Those of every state that the functions run on, if they are known.
    shapes: Option<Shapes>,
}

impl Bytecode {
    pub fn new(functions: Arc<Vec<Function>>, shapes: Option<Shapes>) -> Self {
        Self { packed: functions.iter().map(|_| OnceLock::new()).collect(), functions, shapes }
    }

    #[inline]
    pub(super) fn function(&self, id: FunctionId) -> &Packed {
        self.packed[id].get_or_init(|| Packer::pack(&self.functions[id], self.shapes))
    }
}

#[derive(Default)]
pub(super) struct Packed {
    pub codes: Vec<Code>,
    /// For each code.
    pub locations: Vec<LocationId>,
    /// The frame starts with a register that holds 0, and then the parameters.
    pub frame_size: usize,
    /// By register of the function.
    pub sources: Vec<Source>,
    /// The position after each call and question, with its block.
    pub stops: Vec<(usize, BlockId)>,
}

/// A register of the frame, plus a number. So a constant is read as a register is, without a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub register: u32,
    pub offset: i32,
}

/// A register of the frame that is written.
type Target = u32;

/// As [`Op`] and [`Exit`], with the commonest cases apart.
pub(super) enum Code {
    Constant(Target, Value),
    Copy(Target, Source),
    Add(Target, Source, Source),
    Pure(Pure, Target, Source, Source),
    CheckedAdd(Target, Source, Source),
    Checked(Arithmetic, Target, Source, Source),
    Select(Target, [Source; 3]),
    Lookup(Bounds, Target, Source, Arc<Constants>),
    Guard([Source; 3], Arc<Cause>),
    /// A guard with no highest value.
    AtLeast([Source; 2], Arc<Cause>),
    /// By address.
    Get(Target, Source),
    Set(Source, Source),
    Load(Bounds, Table, Column, Target, Source),
    Store(Bounds, Table, Column, Source, Source),
    ClearAhead(Target, [Source; 2], Arc<Vec<bool>>),
    Length(Target, Source),
    Item(Target, Source, Source),
    SetItem([Source; 3]),
    Push(Source, Source),
    Truncate(Source, Source),
    TakeFirst(Target, Source),
    Draw(DrawKind, Target, Source, Source),
    AgentDraw(DrawKind, Target, [Source; 3]),
    Policy(ChoiceId, Target, Source),
    Ask(ChoiceId, Target, Box<[Source]>),
    Spend(Source),
    Count(Bounds, Source),
    Word(Target, Source),
    SetWord(Source, Source),
    Fuel(Target),
    Call(FunctionId, Target, Box<[Source]>),
    Routine(Target, Arc<Routine>, Box<[Source]>),

    Jump(Label),
    IfEqual(Source, Source, [Label; 2]),
    IfLess(Source, Source, [Label; 2]),
    IfBelow(Source, Source, [Label; 2]),
    /// The labels of the values from a lowest one on, and last that of all others.
    Switch(Source, Value, Box<[Label]>),
    Return(Source),
    GameOver,
}

const ZERO: u32 = 0;

struct Packer<'f> {
    function: &'f Function,
    shapes: Option<Shapes>,
    packed: Packed,
    /// By register of the function. One that only adds a constant to another needs no code, and no place.
    sources: Vec<Source>,
    is_folded: Vec<bool>,
    /// The registers from here on hold what one code needs for a moment.
    first_scratch: u32,
    next_scratch: u32,
}

impl<'f> Packer<'f> {
    fn pack(function: &'f Function, shapes: Option<Shapes>) -> Packed {
        let mut packer = Self {
            function,
            shapes,
            packed: Packed::default(),
            sources: vec![Source { register: ZERO, offset: 0 }; function.registers as usize],
            is_folded: vec![false; function.registers as usize],
            first_scratch: 0,
            next_scratch: 0,
        };
        let order = function.reverse_postorder();
        packer.place_registers(&order);
        linearize(function, &order, &mut packer);
        Packed { sources: packer.sources, ..packer.packed }
    }

    /// Registers that live within one block share their places with those of other blocks, to keep frames small.
    fn place_registers(&mut self, order: &[BlockId]) {
        let function = self.function;
        let mut definitions = vec![0_u32; function.registers as usize];
        order.iter().flat_map(|id| function.blocks[*id].definitions()).for_each(|register| definitions[register] += 1);
        // Until they are placed, `sources` name the function's own registers.
        (0..).zip(&mut self.sources).for_each(|(register, source)| source.register = register);
        for instruction in order.iter().flat_map(|id| &function.blocks[*id].instructions) {
            if let (Op::Pure(Pure::Add), [Operand::Register(base), Operand::Constant(amount)], Some(result)) =
                (&instruction.op, instruction.arguments.as_slice(), instruction.result)
                && let Ok(offset) = i16::try_from(amount.wrapping_add(self.sources[*base].offset.into()))
                && (definitions[*base], definitions[result]) == (1, 1)
            {
                (self.sources[result], self.is_folded[result]) =
                    (Source { offset: offset.into(), ..self.sources[*base] }, true);
            }
        }
        let mut homes: Vec<Option<BlockId>> = vec![None; definitions.len()];
        let mut is_shared: Vec<bool> = definitions.iter().map(|count| *count > 1).collect();
        for id in order {
            let block = &function.blocks[*id];
            block.parameters.iter().for_each(|parameter| is_shared[*parameter] = true);
            for register in block.definitions().chain(block.uses().filter_map(Operand::register)) {
                let base = self.sources[register].register as usize;
                is_shared[base] |= *homes[base].get_or_insert(*id) != *id;
            }
        }
        let (mut places, mut next) = (vec![ZERO; definitions.len()], ZERO + 1);
        for register in order.iter().flat_map(|id| function.blocks[*id].definitions()) {
            if is_shared[register] && places[register] == ZERO {
                (places[register], next) = (next, next + 1);
            }
        }
        self.first_scratch = next;
        for id in order {
            let own = function.blocks[*id]
                .definitions()
                .filter(|register| !is_shared[*register] && !self.is_folded[*register]);
            for (place, register) in (next..).zip(own) {
                (places[register], self.first_scratch) = (place, self.first_scratch.max(place + 1));
            }
        }
        self.sources.iter_mut().for_each(|source| source.register = places[source.register as usize]);
        (self.next_scratch, self.packed.frame_size) = (self.first_scratch, self.first_scratch as usize);
    }

    fn push(&mut self, code: Code, location: LocationId) {
        self.packed.codes.push(code);
        self.packed.locations.push(location);
    }

    fn scratch(&mut self) -> u32 {
        self.next_scratch += 1;
        self.packed.frame_size = self.packed.frame_size.max(self.next_scratch as usize);
        self.next_scratch - 1
    }

    /// Builds with debug assertions keep the check, to test the proof.
    fn proved_address(&self, table: Table, column: Column, bounds: Bounds, row: Source) -> Option<Source> {
        if bounds != Bounds::Proved || cfg!(debug_assertions) {
            return None;
        }
        let shape = self.shapes?[table as usize];
        Some(Source { offset: row.offset.checked_add(shape.column(column).start.try_into().ok()?)?, ..row })
    }

    fn instruction(&mut self, instruction: &Instruction) {
        if instruction.result.is_some_and(|result| self.is_folded[result]) {
            return;
        }
        self.next_scratch = self.first_scratch;
        let mut arguments = instruction.arguments.as_slice();
        if let (Op::Guard(_), [others @ .., Operand::Constant(Value::MAX)]) = (&instruction.op, arguments) {
            arguments = others;
        }
        let sources: smallvec::SmallVec<[Source; 4]> = arguments.iter().map(|operand| self.source(*operand)).collect();
        let to = match instruction.result {
            Some(result) => self.sources[result].register,
            None => self.scratch(),
        };
        let cell = |cell: crate::vm::flat::Cell| Source { register: ZERO, offset: cell.0 as i32 };
        let [a, b, c] =
            std::array::from_fn(|index| sources.get(index).copied().unwrap_or(Source { register: ZERO, offset: 0 }));
        let code = match &instruction.op {
            Op::Copy => Code::Copy(to, a),
            Op::Pure(Pure::Add) => Code::Add(to, a, b),
            Op::Pure(pure) => Code::Pure(*pure, to, a, b),
            Op::Checked(Arithmetic::Add) => Code::CheckedAdd(to, a, b),
            Op::Checked(operation) => Code::Checked(*operation, to, a, b),
            Op::Select => Code::Select(to, [a, b, c]),
            Op::Lookup(table, bounds) => Code::Lookup(*bounds, to, a, table.clone()),
            Op::Guard(cause) if sources.len() == 2 => Code::AtLeast([a, b], cause.clone()),
            Op::Guard(cause) => Code::Guard([a, b, c], cause.clone()),
            Op::Get(from) => Code::Get(to, cell(*from)),
            Op::Set(into) => Code::Set(cell(*into), a),
            &Op::Load(table, column, bounds) => match self.proved_address(table, column, bounds, a) {
                Some(address) => Code::Get(to, address),
                None => Code::Load(bounds, table, column, to, a),
            },
            &Op::Store(table, column, bounds) => match self.proved_address(table, column, bounds, a) {
                Some(address) => Code::Set(address, b),
                None => Code::Store(bounds, table, column, a, b),
            },
            Op::ClearAhead(has_rules) => Code::ClearAhead(to, [a, b], has_rules.clone()),
            Op::Length => Code::Length(to, a),
            Op::Item => Code::Item(to, a, b),
            Op::SetItem => Code::SetItem([a, b, c]),
            Op::Push => Code::Push(a, b),
            Op::Truncate => Code::Truncate(a, b),
            Op::TakeFirst => Code::TakeFirst(to, a),
            Op::Draw(kind) => Code::Draw(*kind, to, a, b),
            Op::AgentDraw(kind) => Code::AgentDraw(*kind, to, [a, b, c]),
            Op::Policy(choice) => Code::Policy(*choice, to, a),
            Op::Ask(choice) => Code::Ask(*choice, to, sources.as_slice().into()),
            Op::Spend => Code::Spend(a),
            Op::Count(bounds) => Code::Count(*bounds, a),
            Op::Word => Code::Word(to, a),
            Op::SetWord => Code::SetWord(a, b),
            Op::Fuel => Code::Fuel(to),
            // Code with sets never pauses.
            Op::IsGuided => Code::Constant(to, 0),
            Op::Seldom => return,
            Op::Call(function) => Code::Call(*function, to, sources.as_slice().into()),
            Op::Routine(routine) => Code::Routine(to, routine.clone(), sources.as_slice().into()),
        };
        self.push(code, instruction.location);
    }
}

impl Emitter for Packer<'_> {
    type Source = Source;
    const SAVES_JUMPS: bool = true;

    fn position(&self) -> Label {
        self.packed.codes.len() as Label
    }

    fn instructions(&mut self, block: BlockId) {
        for instruction in &self.function.blocks[block].instructions {
            self.instruction(instruction);
            self.packed.stops.extend(instruction.op.is_stop().then_some((self.packed.codes.len(), block)));
        }
        self.next_scratch = self.first_scratch;
    }

    fn exit(&mut self, exit: &Exit, labels: &[Label]) {
        let code = match exit {
            Exit::Jump(_) => Code::Jump(labels[0]),
            Exit::Branch(test, [a, b], _) => {
                let (a, b, then, otherwise) = (self.source(*a), self.source(*b), labels[0], labels[1]);
                match test {
                    Test::Equal => Code::IfEqual(a, b, [then, otherwise]),
                    Test::NotEqual => Code::IfEqual(a, b, [otherwise, then]),
                    Test::Less => Code::IfLess(a, b, [then, otherwise]),
                    Test::AtMost => Code::IfLess(b, a, [otherwise, then]),
                    Test::Below => Code::IfBelow(a, b, [then, otherwise]),
                }
            }
            Exit::Switch(value, cases, _) => {
                // Cases are members of an enumeration, or indices, so they lie close together.
                let (lowest, highest) = (cases.first().copied().unwrap_or(0), cases.last().copied().unwrap_or(0));
                let label_of = |value| labels[cases.binary_search(&value).unwrap_or(cases.len())];
                Code::Switch(self.source(*value), lowest, (lowest..=highest + 1).map(label_of).collect())
            }
            Exit::Return(value) => Code::Return(self.source(*value)),
            Exit::GameOver => Code::GameOver,
        };
        self.push(code, LocationId::CALLER);
        self.next_scratch = self.first_scratch;
    }

    fn source(&mut self, operand: Operand) -> Source {
        match operand {
            Operand::Register(register) => self.sources[register],
            Operand::Constant(value) => i32::try_from(value).map_or_else(
                |_| {
                    let register = self.scratch();
                    self.push(Code::Constant(register, value), LocationId::CALLER);
                    Source { register, offset: 0 }
                },
                |offset| Source { register: ZERO, offset },
            ),
        }
    }

    fn overlaps(target: Source, source: Source) -> bool {
        target.register == source.register
    }

    fn temporary(&mut self) -> Source {
        Source { register: self.scratch(), offset: 0 }
    }

    fn copy(&mut self, target: Source, source: Source) {
        self.push(Code::Copy(target.register, source), LocationId::CALLER);
    }

    fn labels(&mut self) -> impl Iterator<Item = &mut Label> {
        self.packed.codes.iter_mut().flat_map(|code| match code {
            Code::Jump(label) => std::slice::from_mut(label),
            Code::IfEqual(.., labels) | Code::IfLess(.., labels) | Code::IfBelow(.., labels) => labels,
            Code::Switch(.., labels) => labels,
            _ => &mut [],
        })
    }
}
