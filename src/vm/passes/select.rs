//! Turns a branch that only chooses between values into a `Select`, which chance cannot make the processor mispredict.

use crate::vm::flat::{Edge, Exit, Function, Instruction, Op, Pure};

/// Both arms are always worked out, so they must be short.
const LONGEST_ARM: usize = 2;
const MOST_SELECTS: usize = 2;

/// Returns whether there was one.
pub fn branches_to_selects(function: &mut Function) -> bool {
    let predecessors = function.predecessors();
    let mut has_changed = false;
    for id in function.block_ids().rev() {
        let Exit::Branch(test, operands, edges) = &function.blocks[id].exit else { continue };
        let arm = |edge: &Edge| {
            let block = &function.blocks[edge.to];
            let is_short = block.instructions.len() <= LONGEST_ARM && block.instructions.iter().all(is_harmless);
            match &block.exit {
                Exit::Jump(onward) if is_short && block.parameters.is_empty() && predecessors[edge.to].len() == 1 => {
                    (block.instructions.clone(), onward.clone())
                }
                _ => (Vec::new(), edge.clone()),
            }
        };
        let [(mut instructions, mut then), (of_otherwise, otherwise)] = edges.each_ref().map(arm);
        let differing = then.arguments.iter().zip(&otherwise.arguments).filter(|(a, b)| a != b).count();
        if then.to != otherwise.to || differing > MOST_SELECTS {
            continue;
        }
        let (test, operands, holds) = (*test, *operands, function.new_register());
        instructions.extend(of_otherwise);
        instructions.push(Instruction::new(Op::Pure(Pure::Test(test)), &operands, Some(holds)));
        for (chosen, other) in then.arguments.iter_mut().zip(otherwise.arguments).filter(|(a, b)| **a != *b) {
            let result = function.new_register();
            instructions.push(Instruction::new(Op::Select, &[holds.into(), *chosen, other], Some(result)));
            *chosen = result.into();
        }
        function.blocks[id].instructions.extend(instructions);
        (function.blocks[id].exit, has_changed) = (Exit::Jump(then), true);
    }
    has_changed
}

/// Whether it can run where its branch would not have let it. A read of a table may have been proved by that branch.
pub fn is_harmless(instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Pure(pure) => !matches!(pure, Pure::Quotient | Pure::Modulo),
        Op::Select | Op::Get(_) => true,
        _ => false,
    }
}
