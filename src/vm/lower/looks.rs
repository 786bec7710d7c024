//! In a game that is only imagined, shuffles are put off. So whatever reads an item of a list must look at it first,
//! unless all that it does is to move it to another list.

use crate::vm::flat::{DrawKind, Function, Instruction, Note, Op, Operand, Routine};

pub fn add_looks(functions: &mut [Function]) {
    let shuffles =
        |instruction: &Instruction| matches!(instruction.op, Op::Draw(DrawKind::Swap) | Op::AgentDraw(DrawKind::Swap));
    if functions.iter().flat_map(Function::instructions).any(shuffles) {
        functions.iter_mut().for_each(add_looks_to);
    }
}

fn add_looks_to(function: &mut Function) {
    let mut is_looked_at = vec![false; function.registers as usize];
    for block in &function.blocks {
        let seen = block.instructions.iter().flat_map(looked_at).copied().chain(block.exit.uses());
        seen.filter_map(Operand::register).for_each(|register| is_looked_at[register] = true);
    }
    for block in &mut function.blocks {
        for instruction in std::mem::take(&mut block.instructions) {
            if matches!(instruction.op, Op::Item | Op::TakeFirst)
                && instruction.result.is_some_and(|item| is_looked_at[item])
            {
                let index = instruction.arguments.get(1).copied().unwrap_or(0.into());
                let look = Instruction::new(Op::routine(Routine::Look), &[instruction.arguments[0], index], None);
                block.instructions.push(look);
            }
            block.instructions.push(instruction);
        }
    }
}

fn looked_at(instruction: &Instruction) -> &[Operand] {
    let moves_its_last = match &instruction.op {
        op if op.counts_options() => return &[],
        Op::Push | Op::SetItem => true,
        Op::Routine(routine) => matches!(**routine, Routine::Trace(Note::Leaves(_) | Note::Enters(_))),
        _ => false,
    };
    &instruction.arguments[..instruction.arguments.len() - usize::from(moves_its_last)]
}
