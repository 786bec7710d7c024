//! A counter that is only compared with fixed numbers need not count past the highest of them.

use super::slice::{function_of, places_read};
use crate::lang::ir::Value;
use crate::vm::flat::{Cell, Exit, Function, FunctionId, Instruction, Op, Operand, Place, Program, Pure};

/// The cell must only ever be set to one more than it holds. `reached` are all the functions that can run.
pub fn stop_counting(program: &Program, functions: &mut [Function], reached: &[FunctionId], counter: Cell) {
    let highest = reached
        .iter()
        .try_fold(0, |all: Value, id| Some(all.max(highest_compared(program, &functions[*id], counter)?)));
    let Some(ceiling) = highest.and_then(|highest| highest.checked_add(1)) else { return };
    for id in reached {
        for block in functions[*id].block_ids() {
            let function = &mut functions[*id];
            for mut instruction in std::mem::take(&mut function.blocks[block].instructions) {
                if instruction.op == Op::Set(counter) {
                    let capped = function.new_register();
                    let count = std::mem::replace(&mut instruction.arguments[0], capped.into());
                    let cap = Instruction::new(Op::Pure(Pure::Min), &[count, ceiling.into()], Some(capped));
                    function.blocks[block].instructions.push(cap);
                }
                function.blocks[block].instructions.push(instruction);
            }
        }
    }
}

/// `None` if the function does more with the counter than to count and to compare.
fn highest_compared(program: &Program, function: &Function, counter: Cell) -> Option<Value> {
    let reads = function.instructions().filter(|instruction| instruction.op == Op::Get(counter));
    let counts: Vec<Operand> = reads.filter_map(|instruction| Some(instruction.result?.into())).collect();
    let is_count = |operand: &Operand| counts.contains(operand);
    let compared =
        |operands: &[Operand]| operands.iter().find_map(|operand| operand.constant()).filter(|number| *number >= 0);
    let is_only_stored = |sum: Operand| {
        let stores = function.instructions().filter(|own| own.op == Op::Set(counter) && own.arguments[0] == sum);
        function.blocks.iter().flat_map(|block| block.uses()).filter(|used| *used == sum).count() == stores.count()
    };
    let mut highest = 0;
    for Instruction { op, arguments, result, .. } in function.instructions() {
        match op {
            Op::Routine(routine)
                if function_of(routine).is_some_and(|id| places_read(program, id).contains(&Place::Cell(counter))) =>
            {
                return None;
            }
            _ if !arguments.iter().any(is_count) => {}
            Op::Pure(Pure::Test(_)) => highest = highest.max(compared(arguments)?),
            Op::Pure(Pure::Add) if is_only_stored((*result)?.into()) => {}
            _ => return None,
        }
    }
    for block in function.blocks.iter().filter(|block| block.exit.uses().any(|used| is_count(&used))) {
        let Exit::Branch(_, operands, _) = &block.exit else { return None };
        highest = highest.max(compared(operands)?);
    }
    Some(highest)
}
