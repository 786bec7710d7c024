//! Turns a branch that only decides whether an item joins a list into code that always adds the item, and then drops it
//! again if need be. That is more to interpret, but chance cannot make the processor mispredict it.

use super::select::is_harmless;
use super::tidy::tidy;
use crate::lang::ir::Value;
use crate::vm::flat::{BlockId, Edge, Exit, Function, Instruction, Op, Operand, Pure, Register, Routine, Test};

/// What leads up to the item is always worked out, so it must be short.
const LONGEST_LEAD: usize = 2;
/// A loop with so many passes repays filling the list first.
const LONG_LOOPS: std::ops::RangeInclusive<Value> = 32..=4_096;

/// The function must be in SSA form, and tidy. So is the result.
pub fn filter_without_branches(function: &mut Function) {
    let predecessors = function.predecessors();
    let mut has_changed = false;
    for id in function.block_ids() {
        has_changed |= push_always(function, id, &predecessors).is_some();
    }
    if has_changed {
        tidy(function);
        let predecessors = function.predecessors();
        for head in function.block_ids() {
            write_in_place(function, head, &predecessors);
        }
    }
}

type Predecessors = [smallvec::SmallVec<[BlockId; 2]>];

/// A constant item is left alone. It mostly comes from an unrolled loop, where each branch is predicted by itself.
fn push_always(function: &mut Function, id: BlockId, predecessors: &Predecessors) -> Option<()> {
    let Exit::Branch(test, operands, edges) = &function.blocks[id].exit else { return None };
    let only_pushes = |arm: &Edge, other: &Edge| {
        let block = &function.blocks[arm.to];
        let Some((push, lead)) = block.instructions.split_last() else { return false };
        push.op == Op::Push
            && matches!(push.arguments[..], [Operand::Constant(_), Operand::Register(_)])
            && lead.len() <= LONGEST_LEAD
            && lead.iter().all(is_harmless)
            && block.parameters.is_empty()
            && predecessors[arm.to.index()].len() == 1
            && matches!(&block.exit, Exit::Jump(onward) if onward == other)
    };
    let arm = (0..2).find(|arm| only_pushes(&edges[*arm], &edges[1 - arm]))?;
    let (test, operands, onward) = (*test, *operands, edges[1 - arm].clone());
    let mut instructions = function.blocks[edges[arm].to].instructions.clone();
    let push = instructions.pop()?;
    let list = push.arguments[0];
    let mut compute = |op: Op, arguments: &[Operand]| {
        let result = function.new_register();
        instructions.push(Instruction::new(op, arguments, Some(result)));
        Operand::from(result)
    };
    let mut joins = compute(Op::Pure(Pure::Test(test)), &operands);
    if arm == 1 {
        joins = compute(Op::Pure(Pure::Test(Test::Equal)), &[joins, 0.into()]);
    }
    let length = compute(Op::Length, &[list]);
    let kept = compute(Op::Pure(Pure::Add), &[length, joins]);
    instructions.extend([push, Instruction::new(Op::Truncate, &[list, kept], None)]);
    function.blocks[id].instructions.extend(instructions);
    function.blocks[id].exit = Exit::Jump(onward);
    Some(())
}

/// Where a long loop does nothing but filter into a list that was empty, the list gets its full length first. The items
/// are then written over it, and the count of those that are kept stays in a register.
fn write_in_place(function: &mut Function, head: BlockId, predecessors: &Predecessors) -> Option<()> {
    let [entry, body] = predecessors[head.index()][..] else { return None };
    let (passes, done) = passes_of(function, [entry, head, body])?;
    let touches_lists = |instruction: &Instruction| !instruction.op.is_removable() || instruction.op == Op::Length;
    let instructions = &function.blocks[body].instructions;
    let first = instructions.iter().position(touches_lists)?;
    let ([length, sum, push, truncate], rest) = instructions[first..].split_first_chunk()?;
    let (list, item, kept) = (*length.arguments.first()?, *push.arguments.get(1)?, *truncate.arguments.get(1)?);
    let count = length.result?;
    let is_filter = [&length.op, &sum.op, &push.op, &truncate.op]
        == [&Op::Length, &Op::Pure(Pure::Add), &Op::Push, &Op::Truncate]
        && [push.arguments[0], truncate.arguments[0], sum.arguments[0], kept]
            == [list, list, count.into(), sum.result?.into()]
        && is_test(instructions, sum.arguments[1])
        && !rest.iter().any(touches_lists);
    let mut before = function.blocks[entry].instructions.iter();
    let clearing = before.rfind(|instruction| touches_lists(instruction) && instruction.op != Op::Spend)?;
    let was_cleared = clearing.op == Op::Truncate && clearing.arguments[..] == [list, 0.into()];
    if !is_filter || !was_cleared || predecessors[body.index()][..] != [head] || predecessors[done.index()].len() != 1 {
        return None;
    }

    let write = Instruction::new(Op::SetItem, &[list, count.into(), item], None);
    let sum = sum.clone();
    function.blocks[body].instructions.splice(first..first + 4, [write, sum]);
    function.blocks[body].exit.edges_mut()[0].arguments.push(kept);
    function.blocks[entry].instructions.push(Instruction::new(
        Op::routine(Routine::Zeros),
        &[list, passes.into()],
        None,
    ));
    function.blocks[entry].exit.edges_mut()[0].arguments.push(0.into());
    function.blocks[head].parameters.push(count);
    function.blocks[done].instructions.insert(0, Instruction::new(Op::Truncate, &[list, count.into()], None));
    Some(())
}

/// Of a long loop with one block that counts up from 0: its passes, and where it goes on.
fn passes_of(function: &Function, blocks: [BlockId; 3]) -> Option<(Value, BlockId)> {
    let [entry, head, body] = blocks.map(|id| &function.blocks[id]);
    let (Exit::Jump(start), Exit::Jump(again), &[index]) = (&entry.exit, &body.exit, &head.parameters[..]) else {
        return None;
    };
    let Exit::Branch(Test::Below, [tested, Operand::Constant(passes)], edges) = &head.exit else { return None };
    let step = definition(&body.instructions, again.arguments[0].register()?)?;
    let counts_up = start.arguments[0] == 0.into()
        && step.op == Op::Pure(Pure::Add)
        && step.arguments[..] == [index.into(), 1.into()];
    let is_plain = head.instructions.is_empty() && *tested == index.into() && edges[0].to == blocks[2];
    (counts_up && is_plain && LONG_LOOPS.contains(passes)).then_some((*passes, edges[1].to))
}

fn definition(instructions: &[Instruction], register: Register) -> Option<&Instruction> {
    instructions.iter().find(|instruction| instruction.result == Some(register))
}

/// Whether the value is 0 or 1.
fn is_test(instructions: &[Instruction], value: Operand) -> bool {
    let found = value.register().and_then(|value| definition(instructions, value));
    found.is_some_and(|instruction| matches!(instruction.op, Op::Pure(Pure::Test(_))))
}
