//! Cuts a program down to what can affect how a game goes on and ends, and puts in the marks that the solver goes by.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;

use super::Refusal;
use super::sums::{self, Holder, MODEST};
use crate::lang::ir::{self, Arithmetic, Column, EnumId, Policy, Slot, Table, Value};
use crate::vm::flat::{
    Block, BlockId, Bounds, Cause, Cell, Constants, Exit, Function, FunctionId, Instruction, Op, Operand, Place,
    Program, Register, Routine,
};
use crate::vm::runtime::{Audience, State};

/// The cause of the guards that stand in for the sums that are cut out.
pub const IMMODEST: Cause = Cause::OutOfRange("a term of a sum that nothing reads");

/// It is written as a count of a counter that no observer has, which the passes leave in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Turn = -1,
    Round = -2,
    /// The head of a loop, or the start of the game.
    Loop = -3,
    /// The head of an outermost loop of a round, where play passes from one player to the next.
    Handover = -4,
}

impl Mark {
    pub fn of(counter: Operand) -> Option<Self> {
        [Self::Turn, Self::Round, Self::Loop, Self::Handover]
            .into_iter()
            .find(|mark| counter == (*mark as Value).into())
    }

    fn instruction(self) -> Instruction {
        Instruction::new(Op::Count(Bounds::Checked), &[(self as Value).into()], None)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Criterion {
    /// By seat, from an unused 0. `Outside` stands for best play.
    pub policies: Vec<Policy>,
    /// Rules, choices and landings are counted.
    pub counts: bool,
    pub marks_loops: bool,
    pub marks_handovers: bool,
    /// No sum is cut out, even if nothing reads it.
    pub keeps_sums: bool,
}

impl Criterion {
    /// Tries again with a wider criterion, as long as one may help.
    pub fn attempt<T>(mut self, mut work: impl FnMut(&Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        loop {
            let refusal = match work(&self) {
                Ok(done) => return Ok(done),
                Err(refusal) => refusal,
            };
            self = self.widened(&refusal).ok_or(refusal)?;
        }
    }

    /// A criterion that gets round the refusal, at some cost.
    pub fn widened(&self, refusal: &Refusal) -> Option<Self> {
        match refusal {
            Refusal::Spinning(_) if !self.marks_loops => Some(Self { marks_loops: true, ..self.clone() }),
            Refusal::LargeSum if !self.keeps_sums => Some(Self { keeps_sums: true, ..self.clone() }),
            _ => None,
        }
    }
}

pub struct Sliced {
    /// Its calls and questions are the original's, in the same blocks and the same order.
    pub program: Program,
    /// Plays the stages, and then rounds.
    pub main: FunctionId,
    pub needed: HashSet<Place>,
}

pub fn slice(original: &Program, stages: &[FunctionId], start: &State, criterion: &Criterion) -> Sliced {
    let mut functions = Vec::clone(&original.functions);
    let main = ir::push(&mut functions, playing(stages, original.round));
    let reached =
        reached(&functions, [main].into_iter().chain(original.end).chain(original.when_a_script_ends().copied()));
    reached.iter().for_each(|id| prepare(&mut functions[*id], criterion));
    if criterion.marks_handovers {
        mark_loops(&mut functions[original.round], Mark::Handover);
    }

    let mut needs = Needs {
        program: original,
        places: read_by_the_solver(original, criterion),
        registers: functions.iter().map(|function| vec![false; function.registers as usize]).collect(),
        results: vec![false; functions.len()],
        holders: functions.iter().map(|function| holders(original, function)).collect(),
        keeps_sums: criterion.keeps_sums,
        modest: HashSet::new(),
        has_grown: true,
    };
    let reached = Vec::from_iter(reached);
    loop {
        needs.gather_all(&functions, &reached);
        let verdict = sums::judge(&functions, &reached, start, |holder| needs.is_kept(holder));
        if verdict.unsafe_sums.is_empty() {
            needs.modest = verdict.taken_as_modest;
            break;
        }
        verdict.unsafe_sums.into_iter().for_each(|sum| needs.keep(sum));
    }
    needs.modest.clone().into_iter().for_each(|holder| needs.keep(holder));
    needs.gather_all(&functions, &reached);
    for id in &reached {
        functions[*id] = needs.cut(&functions, *id, start);
        needs.guard_modest(&mut functions[*id], *id);
    }
    for counter in [Slot::TURNS, Slot::ROUND].map(Cell::of_slot) {
        super::ceiling::stop_counting(original, &mut functions, &reached, counter);
    }
    Sliced { program: Program { functions: Arc::new(functions), ..original.clone() }, main, needed: needs.places }
}

fn playing(stages: &[FunctionId], round: FunctionId) -> Function {
    let call = |id: &FunctionId| Instruction::new(Op::Call(*id), &[], None);
    let block = |instructions| Block { instructions, exit: Exit::Jump(BlockId(1).into()), ..Block::default() };
    let opening = [Mark::Loop.instruction()].into_iter().chain(stages.iter().map(call));
    Function { blocks: vec![block(opening.collect()), block(vec![call(&round)])], registers: 0 }
}

pub fn reached(functions: &[Function], entries: impl IntoIterator<Item = FunctionId>) -> IndexSet<FunctionId> {
    let (mut reached, mut done) = (IndexSet::from_iter(entries), 0);
    while let Some(&id) = reached.get_index(done) {
        reached.extend(functions[id].callees());
        done += 1;
    }
    reached
}

/// The function that a routine has the interpreter run, out of the solver's sight.
pub fn function_of(routine: &Routine) -> Option<FunctionId> {
    match routine {
        Routine::Tell(_, function) | Routine::Measure(_, function) => Some(*function),
        _ => None,
    }
}

/// All that such a function may read.
pub fn places_read(program: &Program, function: FunctionId) -> IndexSet<Place> {
    let functions = reached(&program.functions, [function].into_iter().chain(program.player_name));
    functions
        .iter()
        .flat_map(|id| program.functions[*id].instructions())
        .filter_map(|own| own.op.place_read())
        .collect()
}

fn read_by_the_solver(program: &Program, criterion: &Criterion) -> HashSet<Place> {
    let (game, of_players) = (&program.game, |column| Place::Column(Table::Players, column));
    let mut places = HashSet::from([Cell::ENDING, Cell::SEALED, Cell::of_slot(Slot::ACTOR)].map(Place::Cell));
    places.extend(game.measures.iter().map(|measure| Place::Cell(Cell::of_slot(measure.steps))));
    for (kind, column) in [(EnumId::CAMP, Column::CAMP), (EnumId::ROLE, Column::ROLE)] {
        places.extend((!game.members(kind).is_empty()).then_some(of_players(column)));
    }
    if criterion.counts {
        places.extend([Place::Cell(Cell::LANDING_DUE), of_players(Column::SQUARE)]);
    }
    places
}

/// Settles who answers, drops the text and the fuel, and marks turns, rounds and loops.
fn prepare(function: &mut Function, criterion: &Criterion) {
    let policies = Constants::new(criterion.policies.iter().map(|policy| policy.code()), 0);
    for block in &mut function.blocks {
        for mut instruction in std::mem::take(&mut block.instructions) {
            match &instruction.op {
                // The solver has limits of its own for these two.
                Op::Spend => continue,
                Op::Guard(cause) if **cause == Cause::ListLength => continue,
                Op::Count(_) if !criterion.counts && Mark::of(instruction.arguments[0]).is_none() => continue,
                Op::Routine(routine) if !Audience::Nobody.wants(routine) => continue,
                op if op.counts_options() => continue,
                Op::Policy(_) => instruction.op = Op::Lookup(policies.clone(), Bounds::Checked),
                Op::Ask(_) if !criterion.policies.contains(&Policy::Outside) => {
                    instruction = Instruction::new(Op::Copy, &instruction.arguments[..1], instruction.result)
                }
                Op::Set(cell) if cell.slot() == Some(Slot::TURNS) => block.instructions.push(Mark::Turn.instruction()),
                Op::Set(cell) if cell.slot() == Some(Slot::ROUND) => block.instructions.push(Mark::Round.instruction()),
                _ => {}
            }
            block.instructions.push(instruction);
        }
    }
    if criterion.marks_loops {
        mark_loops(function, Mark::Loop);
    }
}

fn mark_loops(function: &mut Function, mark: Mark) {
    let order = function.reverse_postorder();
    let mut ranks = vec![0; function.blocks.len()];
    order.iter().enumerate().for_each(|(rank, id)| ranks[*id] = rank);
    let (predecessors, mut end_of_outer) = (function.predecessors(), None);
    for (rank, id) in order.iter().enumerate() {
        let end = predecessors[*id].iter().map(|from| ranks[*from]).max().filter(|end| *end >= rank);
        if end.is_some() && (mark == Mark::Loop || end_of_outer < Some(rank)) {
            function.blocks[*id].instructions.insert(0, mark.instruction());
            end_of_outer = end;
        }
    }
}

/// By register: the piece of state that it is read from, if that is all it ever holds.
fn holders(program: &Program, function: &Function) -> Vec<Option<Place>> {
    let (mut holders, mut definitions) =
        (vec![None; function.registers as usize], vec![0; function.registers as usize]);
    function.blocks.iter().flat_map(Block::definitions).for_each(|register| definitions[register] += 1);
    let is_state = |place: &Place| match place {
        Place::Cell(cell) => cell.slot().is_some_and(|slot| program.game.variable(&ir::Place::Slot(slot)).is_some()),
        Place::Column(..) => true,
    };
    for instruction in function.instructions() {
        if let Some(result) = instruction.result.filter(|result| definitions[*result] == 1) {
            holders[result] = instruction.op.place_read().filter(is_state);
        }
    }
    holders
}

struct Needs<'p> {
    program: &'p Program,
    places: HashSet<Place>,
    /// These three are by function.
    registers: Vec<Vec<bool>>,
    results: Vec<bool>,
    holders: Vec<Vec<Option<Place>>>,
    keeps_sums: bool,
    /// What the sums that are cut out rely on to be modest.
    modest: HashSet<Holder>,
    has_grown: bool,
}

impl Needs<'_> {
    fn is_kept(&self, holder: Holder) -> bool {
        match holder {
            Holder::Register(id, register) => self.registers[id][register],
            Holder::Place(place) => self.places.contains(&place),
            // What is returned is judged in its own register.
            Holder::Result(_) => false,
        }
    }

    fn keep(&mut self, holder: Holder) {
        if let Holder::Register(id, register) = holder {
            self.need(id, register.into());
        }
    }

    fn gather_all(&mut self, functions: &[Function], reached: &[FunctionId]) {
        while std::mem::take(&mut self.has_grown) {
            reached.iter().for_each(|id| self.gather(functions, *id));
        }
    }

    fn guard_modest(&self, function: &mut Function, id: FunctionId) {
        let guard = |value: Operand| {
            Instruction::new(Op::Guard(Arc::new(IMMODEST)), &[value, (-MODEST).into(), MODEST.into()], None)
        };
        let is_modest = |register: &Register| self.modest.contains(&Holder::Register(id, *register));
        for block in &mut function.blocks {
            let parameters = block.parameters.iter().copied().filter(is_modest);
            let mut guarded: Vec<Instruction> = parameters.map(|parameter| guard(parameter.into())).collect();
            for instruction in std::mem::take(&mut block.instructions) {
                let checked = match instruction.op.place_written() {
                    Some(place) if self.modest.contains(&Holder::Place(place)) => instruction.arguments.last().copied(),
                    _ => instruction.result.filter(is_modest).map(Operand::from),
                };
                guarded.push(instruction);
                guarded.extend(checked.map(guard));
            }
            block.instructions = guarded;
        }
    }

    fn is_needed(&self, id: FunctionId, instruction: &Instruction) -> bool {
        let is_used = instruction.result.is_some_and(|result| self.registers[id][result]);
        let is_read = |list: &Register| self.holders[id][*list].is_none_or(|holder| self.places.contains(&holder));
        match (&instruction.op, instruction.arguments.as_slice()) {
            (Op::Checked(Arithmetic::Add | Arithmetic::Subtract), _) => {
                is_used || self.keeps_sums || instruction.result.is_none()
            }
            (Op::Checked(Arithmetic::Divide | Arithmetic::Remainder), [_, Operand::Constant(1..)]) => is_used,
            (Op::Load(..) | Op::Draw(_) | Op::AgentDraw(_), _) => is_used,
            (Op::Set(_) | Op::Store(..), _) => {
                instruction.op.place_written().is_some_and(|to| self.places.contains(&to))
            }
            (Op::Push | Op::Truncate, [Operand::Register(list), _]) => is_read(list),
            (Op::Routine(routine), [Operand::Register(list)]) if **routine == Routine::SortBag => is_read(list),
            (op, _) => is_used || !op.is_removable(),
        }
    }

    fn need(&mut self, id: FunctionId, operand: Operand) {
        if let Some(register) = operand.register() {
            self.has_grown |= !std::mem::replace(&mut self.registers[id][register], true);
        }
    }

    fn gather(&mut self, functions: &[Function], id: FunctionId) {
        for block in functions[id].blocks.iter().rev() {
            if self.results[id] || !matches!(block.exit, Exit::Return(_)) {
                block.exit.uses().for_each(|operand| self.need(id, operand));
            }
            for instruction in block.instructions.iter().rev() {
                self.gather_for(functions, id, instruction);
            }
        }
    }

    fn gather_for(&mut self, functions: &[Function], id: FunctionId, instruction: &Instruction) {
        if let Op::Call(callee) = instruction.op {
            if instruction.result.is_some_and(|result| self.registers[id][result]) {
                self.has_grown |= !std::mem::replace(&mut self.results[callee], true);
            }
            let parameters = &functions[callee].blocks[Function::ENTRY].parameters;
            for (parameter, argument) in parameters.iter().zip(&instruction.arguments) {
                if self.registers[callee][*parameter] {
                    self.need(id, *argument);
                }
            }
        } else if self.is_needed(id, instruction) {
            instruction.arguments.iter().for_each(|argument| self.need(id, *argument));
            let known = self.places.len();
            self.places.extend(instruction.op.place_read());
            if let Op::Routine(routine) = &instruction.op {
                self.places.extend(function_of(routine).into_iter().flat_map(|id| places_read(self.program, id)));
            }
            self.has_grown |= self.places.len() > known;
        } else if matches!(instruction.op, Op::Load(..) | Op::Store(..)) {
            self.need(id, instruction.arguments[0]);
        }
    }

    fn cut(&self, functions: &[Function], id: FunctionId, start: &State) -> Function {
        let mut function = functions[id].clone();
        for block in &mut function.blocks {
            block.instructions.retain_mut(|instruction| match instruction.op {
                _ if self.is_needed(id, instruction) => true,
                // The value is of no use, but a row that isn't there is still a fault.
                Op::Load(table, column, _) | Op::Store(table, column, _) => {
                    let last = start.shapes[table as usize].rows as Value - 1;
                    instruction.arguments = [instruction.arguments[0], 0.into(), last.into()].as_slice().into();
                    (instruction.op, instruction.result) = (Op::Guard(Arc::new(Cause::NoRow(table, column))), None);
                    true
                }
                _ => false,
            });
            let is_unneeded = |operand: &&mut Operand| operand.register().is_some_and(|own| !self.registers[id][own]);
            block.uses_mut().filter(is_unneeded).for_each(|operand| *operand = 0.into());
        }
        function
    }
}
