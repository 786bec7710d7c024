//! Gives each register one definition. One that has several becomes a parameter of the blocks in which it is live.

use super::tidy::{keep_reachable, tidy};
use crate::vm::flat::{BlockId, Function, Operand, Register};

/// Thousands of variables that each live through thousands of blocks are not worth it.
const MOST_PARAMETERS: usize = 2_000_000;

/// `None` if the result would be too large.
pub fn convert(function: &mut Function) -> Option<()> {
    keep_reachable(function);
    let mut definitions = vec![0_u32; function.registers as usize];
    function.blocks.iter().flat_map(|block| block.definitions()).for_each(|register| definitions[register] += 1);
    let is_variable: Vec<bool> = definitions.iter().map(|count| *count != 1).collect();
    let live = live_variables(function, &is_variable)?;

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
            instruction.result.iter_mut().for_each(|result| rename(result, &mut names));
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

/// For each block, the variables whose value at its start may be read.
fn live_variables(function: &Function, is_variable: &[bool]) -> Option<Vec<Vec<Register>>> {
    let mut assigned_in: Vec<Vec<BlockId>> = vec![Vec::new(); is_variable.len()];
    let mut read_first_in = assigned_in.clone();
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let mut note = |uses: &mut dyn Iterator<Item = Operand>, definitions: &[Register]| {
            for register in uses.filter_map(Operand::register).filter(|register| is_variable[*register]) {
                if assigned_in[register].last() != Some(&id) {
                    read_first_in[register].push(id);
                }
            }
            definitions
                .iter()
                .filter(|register| is_variable[**register])
                .for_each(|register| assigned_in[*register].push(id));
        };
        note(&mut std::iter::empty(), &block.parameters);
        for instruction in &block.instructions {
            note(&mut instruction.arguments.iter().copied(), instruction.result.as_slice());
        }
        note(&mut block.exit.uses(), &[]);
    }

    let predecessors = function.predecessors();
    let (mut live, mut total): (Vec<Vec<Register>>, _) = (vec![Vec::new(); function.blocks.len()], 0);
    for (variable, mut pending) in (0..).map(Register).zip(read_first_in) {
        while let Some(id) = pending.pop() {
            if live[id].last() != Some(&variable) {
                live[id].push(variable);
                total += 1;
                pending.extend(
                    predecessors[id].iter().filter(|before| assigned_in[variable].binary_search(before).is_err()),
                );
            }
        }
        if total > MOST_PARAMETERS {
            return None;
        }
    }
    Some(live)
}
