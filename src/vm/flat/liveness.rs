//! Which registers of a function may still be read.

use super::{BlockId, Function, Operand, Register};

/// For each block, the tracked registers whose value at its start may be read. `None` if there are more than `most` in all.
pub fn live_at_entries(function: &Function, is_tracked: &[bool], most: usize) -> Option<Vec<Vec<Register>>> {
    let mut assigned_in: Vec<Vec<BlockId>> = vec![Vec::new(); is_tracked.len()];
    let mut read_first_in = assigned_in.clone();
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let mut note = |uses: &mut dyn Iterator<Item = Operand>, definitions: &[Register]| {
            for register in uses.filter_map(Operand::register).filter(|register| is_tracked[*register]) {
                if assigned_in[register].last() != Some(&id) {
                    read_first_in[register].push(id);
                }
            }
            definitions
                .iter()
                .filter(|register| is_tracked[**register])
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
    for (register, mut pending) in (0..).map(Register).zip(read_first_in) {
        while let Some(id) = pending.pop() {
            if live[id].last() != Some(&register) {
                live[id].push(register);
                total += 1;
                pending.extend(
                    predecessors[id].iter().filter(|before| assigned_in[register].binary_search(before).is_err()),
                );
            }
        }
        if total > most {
            return None;
        }
    }
    Some(live)
}
