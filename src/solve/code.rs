//! A program, laid out for the walker. All functions share one row of registers, which also holds the constants.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::slice::{Mark, reached};
use crate::lang::ir::{Arithmetic, ChoiceId, Column, Slot, Table, Value};
use crate::vm::flat::{
    Block, BlockId, Cause, Cell, Constants, DrawKind, Emitter, Exit, Function, FunctionId, Instruction, LocationId, Op,
    Operand, Pure, Register, Routine, Test, linearize, live_at_entries,
};
use crate::vm::runtime::Shapes;

/// An index into the registers.
pub type Reg = u32;
/// An index into the codes.
pub type Position = u32;
type Live = BTreeSet<Register>;

/// As [`Op`] and [`Exit`]. The register that is written comes first.
pub enum Code {
    Copy(Reg, Reg),
    Add(Reg, Reg, Reg),
    Pure(Reg, Pure, Reg, Reg),
    Checked(Reg, Arithmetic, Reg, Reg),
    Select(Reg, [Reg; 3]),
    Lookup(Reg, Reg, Arc<Constants>),
    Guard([Reg; 3], Arc<Cause>),
    Get(Reg, u32),
    Set(u32, Reg),
    SetActor(Reg),
    Load(Reg, Rows, Reg),
    Store(Rows, Reg, Reg),
    Length(Reg, Reg),
    Item(Reg, Reg, Reg, Use),
    SetItem([Reg; 3], Use),
    Push(Reg, Reg, Use),
    Truncate(Reg, Reg),
    TakeFirst(Reg, Reg, Use),
    Draw(Reg, DrawKind, Reg, Reg),
    Ask(Reg, ChoiceId, Box<[Reg]>),
    Count(Reg),
    Mark(Mark),
    Call(Reg, FunctionId, Box<[Reg]>),
    Routine(Reg, Arc<Routine>, Box<[Reg]>),
    Jump(Position),
    IfEqual(Reg, Reg, [Position; 2]),
    If(Test, Reg, Reg, [Position; 2]),
    Switch(Reg, Box<[Value]>, Box<[Position]>),
    Return(Reg),
    GameOver,
}

#[derive(Clone, Copy)]
pub struct Rows {
    pub start: u32,
    pub count: u32,
    pub table: Table,
    pub column: Column,
}

/// What becomes of an item that is read from a list, or has become of one that is put into a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// It only goes from list to list, so it can stay unseen.
    Moved,
    Seen,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub position: Position,
    /// Its registers start here, in the function's own order.
    pub first_register: Reg,
    pub parameters: Box<[Reg]>,
}

#[derive(Default)]
pub struct Listing {
    pub codes: Vec<Code>,
    pub locations: Vec<LocationId>,
    /// By position. For a call, the registers that are live across it; where play may pause, those live before.
    pub live: Vec<Box<[Reg]>>,
    /// By function.
    pub entries: Vec<Entry>,
    /// As they are before play. The first takes results that nothing reads.
    pub registers: Vec<Value>,
    /// The calls and questions of each block, in order.
    pub stops: HashMap<(FunctionId, BlockId), Vec<Position>>,
    pub shuffles: bool,
}

impl Listing {
    pub fn new(functions: &[Function], entries: &[FunctionId], shapes: Shapes) -> Self {
        let reached = reached(functions, entries.iter().copied());
        let is_swap = |instruction: &Instruction| {
            matches!(instruction.op, Op::Draw(DrawKind::Swap) | Op::AgentDraw(DrawKind::Swap))
        };
        let mut listing = Self {
            entries: vec![Entry::default(); functions.len()],
            registers: vec![0],
            shuffles: reached.iter().any(|id| functions[*id].instructions().any(is_swap)),
            ..Self::default()
        };
        let mut constants = HashMap::new();
        for id in reached {
            let (function, first_register) = (&functions[id], listing.registers.len() as Reg);
            listing.registers.resize(listing.registers.len() + function.registers as usize, 0);
            let parameters = function.blocks[Function::ENTRY].parameters.iter().map(|own| first_register + own.0);
            let position = listing.codes.len() as Position;
            listing.entries[id] = Entry { position, first_register, parameters: parameters.collect() };
            let live = live_at_entries(function, &vec![true; function.registers as usize], usize::MAX)
                .expect("there is no limit");
            let (listing, constants) = (&mut listing, &mut constants);
            let mut writer = ListingWriter { listing, constants, function, id, first_register, shapes, live };
            linearize(function, &function.reverse_postorder(), &mut writer);
        }
        listing
    }
}

struct ListingWriter<'w> {
    listing: &'w mut Listing,
    constants: &'w mut HashMap<Value, Reg>,
    function: &'w Function,
    id: FunctionId,
    first_register: Reg,
    shapes: Shapes,
    /// By block, at its start.
    live: Vec<Vec<Register>>,
}

impl ListingWriter<'_> {
    fn push(&mut self, code: Code) {
        self.listing.codes.push(code);
        self.listing.locations.push(LocationId::CALLER);
        self.listing.live.push(Box::default());
    }

    fn own(&self, register: Register) -> Reg {
        self.first_register + register.0
    }

    fn code(&mut self, instruction: &Instruction, used: Use) -> Code {
        let sources: Box<[Reg]> = instruction.arguments.iter().map(|operand| self.source(*operand)).collect();
        let to = instruction.result.map_or(0, |result| self.own(result));
        let [a, b, c] = std::array::from_fn(|index| sources.get(index).copied().unwrap_or(0));
        let rows = |table: Table, column: Column| {
            let addresses = self.shapes[table as usize].column(column);
            Rows { start: addresses.start as u32, count: addresses.len() as u32, table, column }
        };
        match &instruction.op {
            Op::Copy => Code::Copy(to, a),
            Op::Pure(Pure::Add) => Code::Add(to, a, b),
            Op::Pure(pure) => Code::Pure(to, *pure, a, b),
            Op::Checked(operation) => Code::Checked(to, *operation, a, b),
            Op::Select => Code::Select(to, [a, b, c]),
            Op::Lookup(table, _) => Code::Lookup(to, a, table.clone()),
            Op::Guard(cause) => Code::Guard([a, b, c], cause.clone()),
            Op::Get(cell) => Code::Get(to, cell.0),
            Op::Set(cell) if *cell == Cell::of_slot(Slot::ACTOR) => Code::SetActor(a),
            Op::Set(cell) => Code::Set(cell.0, a),
            Op::Load(table, column, _) => Code::Load(to, rows(*table, *column), a),
            Op::Store(table, column, _) => Code::Store(rows(*table, *column), a, b),
            Op::ClearAhead(_) => Code::Copy(to, self.source(0.into())),
            Op::Length => Code::Length(to, a),
            Op::Item => Code::Item(to, a, b, used),
            Op::SetItem => Code::SetItem([a, b, c], used),
            Op::Push => Code::Push(a, b, used),
            Op::Truncate => Code::Truncate(a, b),
            Op::TakeFirst => Code::TakeFirst(to, a, used),
            Op::Draw(kind) | Op::AgentDraw(kind) => Code::Draw(to, *kind, a, b),
            Op::Ask(choice) => Code::Ask(to, *choice, sources),
            Op::Count(_) => Mark::of(instruction.arguments[0]).map_or(Code::Count(a), Code::Mark),
            Op::Call(function) => Code::Call(to, *function, sources),
            Op::Routine(routine) => Code::Routine(to, routine.clone(), sources),
            Op::Policy(_) | Op::Spend => unreachable!("slicing leaves none"),
            Op::Word | Op::SetWord | Op::Fuel | Op::IsGuided | Op::Seldom => unreachable!("the solver has no sets"),
        }
    }
}

impl Emitter for ListingWriter<'_> {
    type Source = Reg;
    /// The limit on work is counted in jumps.
    const SAVES_JUMPS: bool = false;

    fn position(&self) -> Position {
        self.listing.codes.len() as Position
    }

    fn source(&mut self, operand: Operand) -> Reg {
        match operand {
            Operand::Register(register) => self.own(register),
            Operand::Constant(value) => *self.constants.entry(value).or_insert_with(|| {
                self.listing.registers.push(value);
                self.listing.registers.len() as Reg - 1
            }),
        }
    }

    fn instructions(&mut self, id: BlockId) {
        let (block, first) = (&self.function.blocks[id], self.listing.codes.len());
        let mut live: Live = block.exit.uses().filter_map(Operand::register).collect();
        live.extend(block.exit.edges().iter().flat_map(|edge| &self.live[edge.to]));
        for (instruction, used) in block.instructions.iter().zip(uses(block, &live)) {
            if instruction.op.is_stop() {
                let here = self.position();
                self.listing.stops.entry((self.id, id)).or_default().push(here);
            }
            let code = self.code(instruction, used);
            self.push(code);
        }
        for (index, instruction) in block.instructions.iter().enumerate().rev() {
            let is_call = matches!(instruction.op, Op::Call(_));
            let across = live.iter().filter(|register| is_call && Some(**register) != instruction.result);
            let across: Box<[Reg]> = across.map(|register| self.own(*register)).collect();
            if let Some(result) = instruction.result {
                live.remove(&result);
            }
            live.extend(instruction.arguments.iter().filter_map(|argument| argument.register()));
            let may_pause = match self.listing.codes[first + index] {
                Code::Draw(..) | Code::Ask(..) | Code::Mark(_) => true,
                Code::Item(..) | Code::TakeFirst(..) | Code::Routine(..) => self.listing.shuffles,
                _ => false,
            };
            let kept = if may_pause { live.iter().map(|register| self.own(*register)).collect() } else { across };
            (self.listing.live[first + index], self.listing.locations[first + index]) = (kept, instruction.location);
        }
    }

    fn exit(&mut self, exit: &Exit, labels: &[Position]) {
        let code = match exit {
            Exit::Jump(_) => Code::Jump(labels[0]),
            Exit::Branch(test, [a, b], _) => {
                let (a, b, then, otherwise) = (self.source(*a), self.source(*b), labels[0], labels[1]);
                match test {
                    Test::Equal => Code::IfEqual(a, b, [then, otherwise]),
                    Test::NotEqual => Code::IfEqual(a, b, [otherwise, then]),
                    _ => Code::If(*test, a, b, [then, otherwise]),
                }
            }
            Exit::Switch(value, cases, _) => Code::Switch(self.source(*value), cases.as_slice().into(), labels.into()),
            Exit::Return(value) => Code::Return(self.source(*value)),
            Exit::GameOver => Code::GameOver,
        };
        self.push(code);
    }

    fn overlaps(target: Reg, source: Reg) -> bool {
        target == source
    }

    fn temporary(&mut self) -> Reg {
        self.listing.registers.push(0);
        self.listing.registers.len() as Reg - 1
    }

    fn copy(&mut self, target: Reg, source: Reg) {
        self.push(Code::Copy(target, source));
    }

    fn labels(&mut self) -> impl Iterator<Item = &mut Position> {
        let first = self.listing.entries[self.id].position as usize;
        self.listing.codes[first..].iter_mut().flat_map(|code| match code {
            Code::Jump(label) => std::slice::from_mut(label),
            Code::IfEqual(.., labels) | Code::If(.., labels) => labels,
            Code::Switch(.., labels) => labels,
            _ => &mut [],
        })
    }
}

/// By instruction. A register may hold an unseen item only where play cannot pause.
fn uses(block: &Block, at_exit: &Live) -> Vec<Use> {
    let (mut uses, mut seen, mut moved) = (vec![Use::Seen; block.instructions.len()], at_exit.clone(), Live::new());
    for (instruction, used) in block.instructions.iter().zip(&mut uses).rev() {
        *used = Use::Moved;
        if let Some(result) = instruction.result {
            moved.remove(&result);
            if seen.remove(&result) {
                *used = Use::Seen;
            }
        }
        let mut arguments = instruction.arguments.as_slice();
        match instruction.op {
            Op::Push | Op::SetItem => moved.extend(arguments.split_off_last().and_then(|item| item.register())),
            Op::Item | Op::TakeFirst if *used == Use::Moved => {}
            Op::Count(_) if Mark::of(arguments[0]).is_none() => {}
            Op::Guard(_) | Op::Checked(_) | Op::Set(_) | Op::Load(..) | Op::Store(..) | Op::Truncate => {}
            ref op if op.is_removable() => {}
            _ => seen.append(&mut moved),
        }
        seen.extend(arguments.iter().filter_map(|argument| argument.register()));
    }
    let mut items = Live::new();
    for (instruction, used) in block.instructions.iter().zip(&mut uses) {
        match (&instruction.op, instruction.result) {
            (Op::Push | Op::SetItem, _) => {
                let item = instruction.arguments.last().and_then(|item| item.register());
                *used = if item.is_some_and(|item| items.contains(&item)) { Use::Moved } else { Use::Seen };
            }
            (Op::Item | Op::TakeFirst, Some(result)) => _ = items.insert(result),
            (_, Some(result)) => _ = items.remove(&result),
            (_, None) => {}
        }
    }
    uses
}
