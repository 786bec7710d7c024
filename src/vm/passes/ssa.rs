//! Gives each register one definition. One that has several becomes a parameter of the blocks in which it is live.

use super::tidy::{keep_reachable, tidy};
use crate::vm::flat::{Function, Operand, Register, live_at_entries};

/// Thousands of variables that each live through thousands of blocks are not worth it.
const MOST_PARAMETERS: usize = 2_000_000;

/// `None` if the result would be too large.
pub fn convert(function: &mut Function) -> Option<()> {
    keep_reachable(function);
    let mut definitions = vec![0_u32; function.registers as usize];
    function.blocks.iter().flat_map(|block| block.definitions()).for_each(|register| definitions[register] += 1);
    let is_variable: Vec<bool> = definitions.iter().map(|count| *count != 1).collect();
    let live = live_at_entries(function, &is_variable, MOST_PARAMETERS)?;

    // A variable that is read before it is assigned is never looked at, so any value will do.
    let mut names = vec![Operand::Constant(0); is_variable.len()];
    for id in function.block_ids() {
        let mut block = std::mem::take(&mut function.blocks[id]);
        let mut rename = |register: &mut Register, names: &mut Vec<Operand>| {
            if is_variable[*register] {
                let fresh = function.new_register();
                names[std::mem::replace(register, fresh)] = fresh.into();
            }
        };
        let read = |operand: &mut Operand, names: &Vec<Operand>| {
            *operand = operand
                .register()
                .filter(|register| is_variable[*register])
                .map_or(*operand, |register| names[register]);
        };
        if id != Function::ENTRY {
            block.parameters.extend(&live[id]);
        }
        block.parameters.iter_mut().for_each(|parameter| rename(parameter, &mut names));
        for instruction in &mut block.instructions {
            instruction.arguments.iter_mut().for_each(|argument| read(argument, &names));
            if let Some(result) = &mut instruction.result {
                rename(result, &mut names);
            }
        }
        block.exit.uses_mut().for_each(|operand| read(operand, &names));
        for edge in block.exit.edges_mut() {
            edge.arguments.extend(live[edge.to].iter().map(|variable| names[*variable]));
        }
        function.blocks[id] = block;
    }
    tidy(function);
    Some(())
}
