//! Puts the code of a function in place of its calls, callees first.

use std::collections::HashSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::assumptions::Assumptions;
use super::simplify::simplify;
use super::tidy::tidy;
use crate::vm::flat::{Block, BlockId, Edge, Exit, Function, FunctionId, LocationId, Op, Operand};

/// Sizes in instructions. One this small is about the size of its call.
const TINY: usize = 12;
/// One that is called from several places is copied only up to this size, and only while there is budget.
const SMALL: usize = 300;
const BUDGET: usize = 3_000;
/// Compiling takes more than twice as long for a function of twice the size.
const LARGEST_CALLER: usize = 1_500;
/// Functions that call each other in a circle are written out round it this often.
const SWEEPS: usize = 3;

pub fn inline_calls(functions: &mut [Function], live: &[FunctionId], assumptions: &mut Assumptions<'_>) {
    let mut calls = vec![0_usize; functions.len()];
    let mut graph = DiGraph::<(), ()>::new();
    (0..functions.len()).for_each(|_| _ = graph.add_node(()));
    for (caller, callee) in
        live.iter().flat_map(|caller| functions[*caller].callees().map(move |callee| (*caller, callee)))
    {
        calls[callee] += 1;
        graph.add_edge(caller.0.into(), callee.0.into(), ());
    }
    // The budget goes to small programs, where all code is hot, and not to copies all over a large one.
    let whole: usize = live.iter().map(|id| functions[*id].size()).sum();
    let mut budget = BUDGET.saturating_sub(whole / 2);
    let live: HashSet<FunctionId> = live.iter().copied().collect();
    let callees_first = kosaraju_scc(&graph).into_iter().flatten().map(|node| FunctionId::from(node.index()));
    for id in callees_first.filter(|id| live.contains(id)) {
        let mut function = functions[id].clone();
        let (mut size, mut written_out) = (function.size(), HashSet::from([id]));
        for _ in 0..SWEEPS {
            let mut in_this_sweep = Vec::new();
            sweep(&mut function, functions, |callee| {
                let added = functions[callee].size();
                let is_copy = calls[callee] > 1 && added > TINY;
                let is_worth_it = size + added <= LARGEST_CALLER && (!is_copy || added <= SMALL.min(budget));
                if !is_worth_it || written_out.contains(&callee) {
                    return false;
                }
                (size, budget) = (size + added, budget - if is_copy { added } else { 0 });
                in_this_sweep.push(callee);
                true
            });
            if in_this_sweep.is_empty() {
                break;
            }
            written_out.extend(in_this_sweep);
            tidy(&mut function);
            simplify(&mut function, assumptions);
            size = function.size();
        }
        functions[id] = function;
    }
}

/// Writes out the function's own calls, but not those in the code that comes in.
fn sweep(function: &mut Function, functions: &[Function], mut is_wanted: impl FnMut(FunctionId) -> bool) {
    for id in function.block_ids() {
        for index in (0..function.blocks[id].instructions.len()).rev() {
            match function.blocks[id].instructions[index].op {
                Op::Call(callee) if is_wanted(callee) => write_out(function, id, index, &functions[callee]),
                _ => {}
            }
        }
    }
}

fn write_out(function: &mut Function, id: BlockId, index: usize, callee: &Function) {
    let instructions = function.blocks[id].instructions.split_off(index + 1);
    let call = function.blocks[id].instructions.remove(index);
    let result = call.result.unwrap_or_else(|| function.new_register());
    let entry = BlockId::from(function.blocks.len() + 1);
    let exit =
        std::mem::replace(&mut function.blocks[id].exit, Exit::Jump(Edge { to: entry, arguments: call.arguments }));
    let after = function.add_block(Block { parameters: vec![result], instructions, exit });

    let first_register = function.registers;
    function.registers += callee.registers;
    for mut block in callee.blocks.iter().cloned() {
        for operand in block.uses_mut() {
            if let Operand::Register(register) = operand {
                register.0 += first_register;
            }
        }
        block.parameters.iter_mut().for_each(|parameter| parameter.0 += first_register);
        for instruction in &mut block.instructions {
            if let Some(result) = &mut instruction.result {
                result.0 += first_register;
            }
            if instruction.location == LocationId::CALLER {
                instruction.location = call.location;
            }
        }
        block.exit.edges_mut().iter_mut().for_each(|edge| edge.to.0 += entry.0);
        if let Exit::Return(value) = block.exit {
            block.exit = Exit::Jump(Edge { to: after, arguments: [value].as_slice().into() });
        }
        function.add_block(block);
    }
}
