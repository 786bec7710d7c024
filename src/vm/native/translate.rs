//! One function of the flat program, in Cranelift's instructions: its blocks, its calls and its ways out.

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, JumpTableData, StackSlotData, StackSlotKind};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};

use super::call::{Context, Exits, FaultExit, Preconditions, ROUTINE_FAILED, call_back};
use super::compile::taking;
use super::deferred::{Deferred, DeferredChange, Owed};
use super::plan::BlockPlan;
use super::regions::{Region, Regions};
use crate::lang::ir::Value;
use crate::vm::flat::{Cause, Edge, Exit, Function, FunctionId, Instruction, LocationId, Op, Operand, Routine};

/// With more cases, a switch jumps through a table.
const MOST_COMPARED: usize = 4;

/// What the translation of one function shares with the others.
pub struct ModuleContext<'a> {
    /// It only declares the functions. The one that holds them is made once their size is known.
    pub module: JITModule,
    pub needs: &'a Preconditions,
    /// By the flat program's ids.
    pub functions: Vec<Option<FuncId>>,
    pub may_have_guide: bool,
    /// By choice.
    pub takes_advice: Vec<bool>,
    pub call_back: FuncId,
    pub make_room: FuncId,
    pub exits: Exits,
}

/// The function must be in SSA form, and tidy.
pub fn translate(function: &Function, mut builder: FunctionBuilder<'_>, shared: &mut ModuleContext<'_>) {
    let blocks: Vec<ir::Block> = function.blocks.iter().map(|_| builder.create_block()).collect();
    builder.append_block_params_for_function_params(blocks[Function::ENTRY]);
    builder.switch_to_block(blocks[Function::ENTRY]);
    let given = builder.block_params(blocks[Function::ENTRY]).to_vec();
    let mut registers = vec![given[0]; function.registers as usize];
    for (id, block) in function.block_ids().zip(&function.blocks) {
        for (index, parameter) in block.parameters.iter().enumerate() {
            registers[*parameter] =
                if id == Function::ENTRY { given[2 + index] } else { builder.append_block_param(blocks[id], I64) };
        }
    }
    let (fuel, stopped) = (builder.declare_var(I64), builder.create_block());
    builder.def_var(fuel, given[1]);
    builder.append_block_param(stopped, I64);
    let count =
        |is_wanted: fn(&Op) -> bool| function.instructions().filter(|instruction| is_wanted(&instruction.op)).count();
    let draws_mostly_itself = count(|op| matches!(op, Op::Draw(_))) >= count(|op| matches!(op, Op::Call(_))).max(1);
    let chance = draws_mostly_itself.then(|| [(); 4].map(|()| builder.declare_var(I64)));
    let memory = Regions::new(&mut builder, given[0]);
    let mut translator = Translator {
        builder,
        shared,
        plan: BlockPlan::of(function),
        blocks,
        detours: Vec::new(),
        registers,
        memory,
        fuel,
        chance,
        deferred: Deferred::default(),
        stopped,
        location: LocationId::CALLER,
        is_cold: false,
    };
    translator.fetch_chance();

    for (id, block) in function.block_ids().zip(&function.blocks) {
        if id != Function::ENTRY {
            translator.builder.switch_to_block(translator.blocks[id]);
            if translator.plan.is_cold[id] {
                translator.builder.set_cold_block(translator.blocks[id]);
            }
        }
        translator.is_cold = translator.plan.is_cold[id];
        translator.deferred.clone_from(&translator.plan.deferred[id]);
        block.instructions.iter().for_each(|instruction| translator.instruction(instruction));
        translator.exit(&block.exit);
        translator.write_detours();
    }
    let Translator { mut builder, shared, .. } = translator;
    builder.switch_to_block(stopped);
    builder.set_cold_block(stopped);
    let fuel = builder.block_params(stopped)[0];
    let signal = builder.ins().bnot(fuel);
    builder.ins().return_(&[signal]);
    builder.seal_all_blocks();
    builder.finalize(shared.module.target_config());
}

pub struct Translator<'f, 's, 'n> {
    pub builder: FunctionBuilder<'f>,
    pub shared: &'s mut ModuleContext<'n>,
    pub plan: BlockPlan,
    blocks: Vec<ir::Block>,
    /// Edges of the present block that have something to settle, each with the block that is to do it.
    detours: Vec<(ir::Block, Edge)>,
    registers: Vec<ir::Value>,
    pub memory: Regions,
    pub fuel: Variable,
    /// The generator's words, where the function keeps them in registers. Otherwise they stay in the context.
    pub chance: Option<[Variable; 4]>,
    pub deferred: Deferred,
    /// Takes the fuel, and returns to say that play has stopped.
    stopped: ir::Block,
    location: LocationId,
    /// Whether the code that is being written seldom runs.
    is_cold: bool,
}

/// A value of a fault.
#[derive(Clone, Copy)]
pub enum Detail {
    Known(Value),
    Computed(ir::Value),
}

impl Translator<'_, '_, '_> {
    pub fn constant(&mut self, value: Value) -> ir::Value {
        self.builder.ins().iconst(I64, value)
    }

    pub fn value(&mut self, operand: Operand) -> ir::Value {
        match operand {
            Operand::Register(register) => self.registers[register],
            Operand::Constant(value) => self.constant(value),
        }
    }

    pub fn detail(&mut self, operand: Operand) -> Detail {
        operand.constant().map_or_else(|| Detail::Computed(self.value(operand)), Detail::Known)
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.location = instruction.location;
        if Deferred::must_settle_for(&instruction.op) {
            self.settle_beyond(&Owed::default());
        }
        if self.deferred.absorb(instruction) {
            if instruction.op == Op::Spend {
                self.require_fuel();
            }
            return;
        }
        let result = self.operation(&instruction.op, &instruction.arguments);
        if let (Some(register), Some(result)) = (instruction.result, result) {
            self.registers[register] = result;
        }
    }

    fn operation(&mut self, op: &Op, arguments: &[Operand]) -> Option<ir::Value> {
        let [a, b, c] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(Operand::Constant(0)));
        match op {
            Op::Copy => return Some(self.value(a)),
            Op::Pure(pure) => return Some(self.pure(*pure, a, b)),
            Op::Checked(operation) => return Some(self.checked(*operation, a, b)),
            Op::Select => {
                let [condition, then, otherwise] = [a, b, c].map(|operand| self.value(operand));
                return Some(self.builder.ins().select(condition, then, otherwise));
            }
            Op::Lookup(table, bounds) => return Some(self.lookup(table, *bounds, a)),
            Op::Get(cell) => return Some(self.get(*cell)),
            Op::Load(table, column, bounds) => return Some(self.load(*table, *column, *bounds, a)),
            Op::ClearAhead(_) => return Some(self.constant(0)),
            Op::Length => return Some(self.length(a)),
            Op::Item => return Some(self.item(a, b)),
            Op::TakeFirst => return Some(self.take_first(a)),
            Op::Draw(_) => return Some(self.draw(a)),
            Op::AgentDraw(_) => return Some(self.agent_draw(a, c)),
            Op::Policy(_) | Op::Ask(_) => {
                let own = if matches!(op, Op::Policy(_)) { self.policy(a) } else { self.value(a) };
                return Some(self.ask(op, arguments, own));
            }
            Op::Call(function) => return Some(self.call(*function, arguments)),
            Op::Routine(routine) => return Some(self.routine(routine, arguments)),
            Op::Word => return Some(self.word(a)),
            Op::Fuel => {
                let fuel = self.builder.use_var(self.fuel);
                return Some(self.builder.ins().iadd_imm_s(fuel, -self.deferred.owed.steps));
            }
            Op::IsGuided => return Some(self.field(offset_of!(Context, guide_leads))),
            Op::SetWord => self.set_word(a, b),
            Op::Seldom => {}
            Op::Guard(cause) => self.guard(cause, [a, b, c]),
            Op::Set(cell) => self.set(*cell, a),
            Op::Store(table, column, bounds) => self.store(*table, *column, *bounds, a, b),
            Op::SetItem => self.set_item(a, b, c),
            Op::Push => self.push(a, b),
            Op::Truncate => self.truncate(a, b),
            Op::Spend => self.spend(a),
            Op::Count(bounds) => self.count(*bounds, a),
        }
        None
    }

    /// `rare` is written into a block apart. It must leave that block, and is given the one where play goes on.
    pub fn seldom(&mut self, condition: ir::Value, rare: impl FnOnce(&mut Self, ir::Block)) {
        let [apart, onward] = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().brif(condition, apart, [], onward, []);
        self.builder.set_cold_block(apart);
        self.builder.switch_to_block(apart);
        self.builder.seal_block(apart);
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        rare(self, onward);
        self.is_cold = was_cold;
        self.builder.switch_to_block(onward);
        self.builder.seal_block(onward);
    }

    fn stop(&mut self) {
        let fuel = self.builder.use_var(self.fuel);
        self.builder.ins().jump(self.stopped, &[fuel.into()]);
    }

    pub fn fault(&mut self, cause: Arc<Cause>, details: &[Detail]) {
        // Play goes on after this one, with `out_of_dice`.
        if matches!(*cause, Cause::OutOfDice(_)) {
            self.put_chance_back();
        }
        let mut values = [Some(0); 3];
        for (index, detail) in details.iter().enumerate() {
            values[index] = match *detail {
                Detail::Known(value) => Some(value),
                Detail::Computed(value) => {
                    self.set_field(offset_of!(Context, fault_values) + index * size_of::<Value>(), value);
                    None
                }
            };
        }
        let index = self.constant(self.shared.exits.faults.len() as Value);
        let owed = self.deferred.owed.clone();
        self.shared.exits.faults.push(FaultExit { cause, values, location: self.location, owed });
        self.set_field(offset_of!(Context, stop), index);
        self.stop();
    }

    pub fn fault_if(&mut self, condition: ir::Value, cause: Arc<Cause>, details: &[Detail]) {
        self.seldom(condition, |translator, _| translator.fault(cause, details));
    }

    fn spend(&mut self, steps: Operand) {
        let (fuel, steps) = (self.builder.use_var(self.fuel), self.value(steps));
        let left = self.builder.ins().isub(fuel, steps);
        self.builder.def_var(self.fuel, left);
        self.require_fuel();
    }

    fn require_fuel(&mut self) {
        let fuel = self.builder.use_var(self.fuel);
        let is_overdrawn = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, self.deferred.owed.steps);
        self.seldom(is_overdrawn, |translator, _| {
            let empty = translator.constant(0);
            translator.builder.def_var(translator.fuel, empty);
            translator.fault(Arc::new(Cause::Steps), &[]);
        });
    }

    /// Does what is owed, but for `kept`.
    fn settle_beyond(&mut self, kept: &Owed) {
        let due = self.deferred.owed.beyond(kept);
        if due.steps != 0 {
            let fuel = self.builder.use_var(self.fuel);
            let left = self.builder.ins().iadd_imm_s(fuel, -due.steps);
            self.builder.def_var(self.fuel, left);
        }
        due.counts.into_iter().for_each(|(counter, times)| self.add_to_counter(counter.into(), times));
        for (cell, change) in due.cells {
            match change {
                DeferredChange::Becomes(value) => self.set(cell, value.into()),
                DeferredChange::Grows(amount) => self.add_to_cell(cell, amount),
            }
        }
    }

    pub fn call_function(&mut self, id: FuncId, arguments: &[ir::Value]) -> ir::Inst {
        let callee = self.shared.module.declare_func_in_func(id, self.builder.func);
        self.builder.ins().call(callee, arguments)
    }

    fn call(&mut self, function: FunctionId, arguments: &[Operand]) -> ir::Value {
        let mut values = vec![self.memory.context, self.builder.use_var(self.fuel)];
        values.extend(arguments.iter().map(|argument| self.value(*argument)));
        self.put_chance_back();
        let callee = self.shared.functions[function].expect("whatever a live function calls is live");
        let call = self.call_function(callee, &values);
        let left = self.builder.inst_results(call)[0];
        let has_stopped = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
        self.seldom(has_stopped, |translator, _| {
            if translator.location != LocationId::CALLER {
                let (inner, own) = (
                    translator.field(offset_of!(Context, location)),
                    translator.constant(translator.location.0.into()),
                );
                let innermost = translator.builder.ins().select(inner, inner, own);
                translator.set_field(offset_of!(Context, location), innermost);
            }
            let fuel = translator.builder.ins().bnot(left);
            translator.builder.ins().jump(translator.stopped, &[fuel.into()]);
        });
        self.builder.def_var(self.fuel, left);
        self.fetch_chance();
        self.field(offset_of!(Context, result))
    }

    fn routine(&mut self, routine: &Arc<Routine>, arguments: &[Operand]) -> ir::Value {
        if matches!(**routine, Routine::RemoveAt | Routine::LastToFront) {
            match arguments {
                &[list, index] => self.remove_at(routine, list, index),
                _ => self.last_to_front(routine, arguments[0]),
            }
            return self.constant(0);
        }
        let renders_text = matches!(**routine, Routine::Tell(..) | Routine::Trace(_));
        if renders_text {
            self.put_chance_back();
        }
        self.call_back(Op::Routine(routine.clone()), arguments)
    }

    /// Has Rust do the instruction.
    pub fn call_back(&mut self, op: Op, arguments: &[Operand]) -> ir::Value {
        // Keeping every register costs more than it saves where the call is common.
        let is_common = !self.is_cold
            && matches!(&op, Op::Routine(routine) if routine.changes_its_list() && !matches!(**routine, Routine::Measure(..)));
        let size = (size_of::<Value>() * arguments.len().max(1)) as u32;
        let slot = self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
        let address = self.builder.ins().stack_addr(I64, slot, 0);
        for (index, argument) in arguments.iter().enumerate() {
            let value = self.value(*argument);
            self.write(Region::Context, address, index * size_of::<Value>(), value);
        }
        let index = self.constant(self.shared.exits.callbacks.len() as Value);
        self.shared.exits.callbacks.push((op, arguments.len(), self.location));
        if is_common {
            let convention = self.shared.module.isa().default_call_conv();
            let signature = self.builder.import_signature(taking(3, convention));
            let callee = self.constant((call_back as *const ()).addr() as Value);
            self.builder.ins().call_indirect(signature, callee, &[self.memory.context, index, address]);
        } else {
            self.call_function(self.shared.call_back, &[self.memory.context, index, address]);
        }
        let stop = self.field(offset_of!(Context, stop));
        let has_failed = self.builder.ins().icmp_imm_s(IntCC::Equal, stop, ROUTINE_FAILED);
        self.seldom(has_failed, |translator, _| translator.stop());
        self.field(offset_of!(Context, result))
    }

    fn arguments(&mut self, edge: &Edge) -> Vec<BlockArg> {
        edge.arguments.iter().map(|argument| self.value(*argument).into()).collect()
    }

    fn edge(&mut self, edge: &Edge) -> (ir::Block, Vec<BlockArg>) {
        if self.deferred.owed.beyond(&self.plan.deferred[edge.to].owed) == Owed::default() {
            return (self.blocks[edge.to], self.arguments(edge));
        }
        let detour = self.builder.create_block();
        self.detours.push((detour, edge.clone()));
        (detour, Vec::new())
    }

    fn write_detours(&mut self) {
        for (detour, edge) in std::mem::take(&mut self.detours) {
            self.builder.switch_to_block(detour);
            if self.plan.is_cold[edge.to] {
                self.builder.set_cold_block(detour);
            }
            self.jump(&edge);
        }
    }

    fn jump(&mut self, edge: &Edge) {
        self.settle_beyond(&self.plan.deferred[edge.to].owed.clone());
        let arguments = self.arguments(edge);
        self.builder.ins().jump(self.blocks[edge.to], &arguments);
    }

    fn exit(&mut self, exit: &Exit) {
        if exit.edges().is_empty() {
            self.settle_beyond(&Owed::default());
        }
        match exit {
            Exit::Jump(edge) => self.jump(edge),
            Exit::Branch(test, [a, b], edges) => {
                let (fails, [then, otherwise]) =
                    (self.test_fails(*test, *a, *b), edges.each_ref().map(|edge| self.edge(edge)));
                // Cranelift lays the second way out first, and lowering makes `then` the usual one.
                self.builder.ins().brif(fails, otherwise.0, &otherwise.1, then.0, &then.1);
            }
            Exit::Switch(value, cases, edges) => self.switch(*value, cases, edges),
            Exit::Return(value) => {
                let (value, fuel) = (self.value(*value), self.builder.use_var(self.fuel));
                self.set_field(offset_of!(Context, result), value);
                self.put_chance_back();
                self.builder.ins().return_(&[fuel]);
            }
            Exit::GameOver => {
                self.put_chance_back();
                self.stop();
            }
        }
    }

    fn switch(&mut self, value: Operand, cases: &[Value], edges: &[Edge]) {
        let value = self.value(value);
        let edges: Vec<_> = edges.iter().map(|edge| self.edge(edge)).collect();
        let others = &edges[cases.len()];
        if cases.len() <= MOST_COMPARED {
            for (case, (to, arguments)) in cases.iter().zip(&edges) {
                let (is_case, next) =
                    (self.builder.ins().icmp_imm_s(IntCC::Equal, value, *case), self.builder.create_block());
                self.builder.ins().brif(is_case, *to, arguments, next, []);
                self.builder.switch_to_block(next);
            }
            self.builder.ins().jump(others.0, &others.1);
            return;
        }
        let (lowest, highest) = (cases[0], cases[cases.len() - 1]);
        let mut block_call =
            |(to, arguments): &(ir::Block, Vec<BlockArg>)| self.builder.func.dfg.block_call(*to, arguments);
        let otherwise = block_call(others);
        let targets: Vec<_> = (lowest..=highest)
            .map(|case| block_call(&edges[cases.binary_search(&case).unwrap_or(cases.len())]))
            .collect();
        let table = self.builder.create_jump_table(JumpTableData::new(otherwise, &targets));
        let (offset, beyond) = (self.builder.ins().iadd_imm_s(value, -lowest), self.constant(targets.len() as Value));
        let index = self.builder.ins().umin(offset, beyond);
        let index = self.builder.ins().ireduce(I32, index);
        self.builder.ins().br_table(index, table);
    }
}
