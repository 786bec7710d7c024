//! Clears up after a pass. In a tidy function, blocks are in reverse postorder and nothing is there without a use.

use crate::vm::flat::{BlockId, Edge, Exit, Function, Operand, Register};

pub fn tidy(function: &mut Function) {
    keep_reachable(function);
    replace_needless_parameters(function);
    remove_unused(function);
    skip_empty_blocks(function);
    keep_reachable(function);
    join_blocks(function);
    renumber_registers(function);
    #[cfg(test)]
    super::tests::verify(function);
}

/// Also puts the blocks in reverse postorder.
pub fn keep_reachable(function: &mut Function) {
    let order = function.reverse_postorder();
    let mut new_ids = vec![Function::ENTRY; function.blocks.len()];
    order.iter().enumerate().for_each(|(position, id)| new_ids[*id] = position.into());
    function.blocks = order.iter().map(|id| std::mem::take(&mut function.blocks[*id])).collect();
    for block in &mut function.blocks {
        block.exit.edges_mut().iter_mut().for_each(|edge| edge.to = new_ids[edge.to]);
    }
}

/// For each block, the edges into it, each as its own block and its index there.
fn incoming_edges(function: &Function) -> Vec<smallvec::SmallVec<[(BlockId, u32); 2]>> {
    let mut incoming = vec![smallvec::SmallVec::new(); function.blocks.len()];
    for from in function.block_ids() {
        (0..).zip(function.blocks[from].exit.edges()).for_each(|(index, edge)| incoming[edge.to].push((from, index)));
    }
    incoming
}

fn argument(function: &Function, (from, edge): (BlockId, u32), index: usize) -> Operand {
    function.blocks[from].exit.edges()[edge as usize].arguments[index]
}

/// A parameter that is only ever given one operand, or itself, is that operand.
fn replace_needless_parameters(function: &mut Function) {
    let incoming = incoming_edges(function);
    let mut replacements: Vec<Option<Operand>> = vec![None; function.registers as usize];
    let resolved = |mut operand: Operand, replacements: &Vec<Option<Operand>>| {
        while let Some(replacement) = operand.register().and_then(|register| replacements[register]) {
            operand = replacement;
        }
        operand
    };
    let (mut has_replaced, mut has_any) = (true, false);
    while std::mem::take(&mut has_replaced) {
        for id in function.block_ids() {
            for (index, parameter) in function.blocks[id].parameters.iter().enumerate() {
                let given = incoming[id].iter().map(|edge| resolved(argument(function, *edge, index), &replacements));
                let mut others = given.filter(|operand| *operand != Operand::Register(*parameter));
                if replacements[*parameter].is_none()
                    && let Some(only) = others.next().filter(|first| others.all(|other| other == *first))
                {
                    (replacements[*parameter], has_replaced, has_any) = (Some(only), true, true);
                }
            }
        }
    }
    if has_any {
        let uses = function.blocks.iter_mut().flat_map(|block| block.uses_mut());
        uses.for_each(|operand| *operand = resolved(*operand, &replacements));
    }
}

/// Takes out the instructions and parameters that no effect depends on.
fn remove_unused(function: &mut Function) {
    #[derive(Clone, Copy)]
    enum Definition {
        Instruction(BlockId, usize),
        Parameter(BlockId, usize),
    }
    let incoming = incoming_edges(function);
    let mut definitions = vec![None; function.registers as usize];
    let mut pending: Vec<Operand> = Vec::new();
    for id in function.block_ids() {
        let block = &function.blocks[id];
        block
            .parameters
            .iter()
            .enumerate()
            .for_each(|(index, parameter)| definitions[*parameter] = Some(Definition::Parameter(id, index)));
        for (index, instruction) in block.instructions.iter().enumerate() {
            match instruction.result {
                Some(result) if instruction.op.is_removable() => {
                    definitions[result] = Some(Definition::Instruction(id, index))
                }
                _ => pending.extend(&instruction.arguments),
            }
        }
        pending.extend(block.exit.operands());
    }
    let mut is_used = vec![false; definitions.len()];
    while let Some(operand) = pending.pop() {
        let Some(register) = operand.register().filter(|register| !is_used[*register]) else { continue };
        is_used[register] = true;
        match definitions[register] {
            Some(Definition::Instruction(id, index)) => {
                pending.extend(&function.blocks[id].instructions[index].arguments)
            }
            Some(Definition::Parameter(id, index)) => {
                pending.extend(incoming[id].iter().map(|edge| argument(function, *edge, index)))
            }
            None => {}
        }
    }
    for id in function.block_ids() {
        let block = &mut function.blocks[id];
        block.instructions.retain(|instruction| {
            !instruction.op.is_removable() || instruction.result.is_some_and(|result| is_used[result])
        });
        if id == Function::ENTRY || block.parameters.iter().all(|parameter| is_used[*parameter]) {
            continue;
        }
        let parameters = block.parameters.clone();
        block.parameters.retain(|parameter| is_used[*parameter]);
        for (from, edge) in &incoming[id] {
            let arguments = &mut function.blocks[*from].exit.edges_mut()[*edge as usize].arguments;
            *arguments =
                arguments.iter().zip(&parameters).filter(|(_, to)| is_used[**to]).map(|(kept, _)| *kept).collect();
        }
    }
}

/// From the last block to the first, so that a chain of empty ones is skipped in one go.
fn skip_empty_blocks(function: &mut Function) {
    for id in function.block_ids().rev() {
        let mut exit = std::mem::take(&mut function.blocks[id].exit);
        for edge in exit.edges_mut().iter_mut().filter(|edge| edge.to > id) {
            let block = &function.blocks[edge.to];
            if let (Exit::Jump(onward), [], []) =
                (&block.exit, block.parameters.as_slice(), block.instructions.as_slice())
            {
                edge.clone_from(onward);
            }
        }
        let only: Option<&Edge> = exit
            .edges()
            .split_first()
            .filter(|(first, others)| !others.is_empty() && others.iter().all(|other| other == *first))
            .map(|(first, _)| first);
        function.blocks[id].exit = only.cloned().map_or(exit, Exit::Jump);
    }
}

/// A block that only one jump leads to becomes a part of the block that jumps.
fn join_blocks(function: &mut Function) {
    let predecessors = function.predecessors();
    let mut has_joined = false;
    for id in function.block_ids() {
        while let Exit::Jump(Edge { to, arguments }) = &function.blocks[id].exit
            && predecessors[*to].len() == 1
            && arguments.is_empty()
        {
            let to = *to;
            let next = std::mem::take(&mut function.blocks[to]);
            function.blocks[id].instructions.extend(next.instructions);
            (function.blocks[id].exit, has_joined) = (next.exit, true);
        }
    }
    if has_joined {
        keep_reachable(function);
    }
}

fn renumber_registers(function: &mut Function) {
    let (mut new_ids, mut count) = (vec![Register(0); function.registers as usize], 0);
    for block in &mut function.blocks {
        let results = block.instructions.iter_mut().filter_map(|instruction| instruction.result.as_mut());
        for register in block.parameters.iter_mut().chain(results) {
            new_ids[std::mem::replace(register, Register(count))] = Register(count);
            count += 1;
        }
    }
    for operand in function.blocks.iter_mut().flat_map(|block| block.uses_mut()) {
        *operand = operand.register().map_or(*operand, |register| new_ids[register].into());
    }
    function.registers = count;
}
