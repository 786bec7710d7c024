//! Which registers of a function may still be read.

use std::collections::BTreeSet;

use crate::vm::flat::{Block, Function, Instruction, Operand, Register};

pub type Live = BTreeSet<Register>;

/// By block: those that are live once its instructions have run.
pub fn live_at_exits(function: &Function) -> Vec<Live> {
    let (order, blank) = (function.reverse_postorder(), vec![Live::new(); function.blocks.len()]);
    let (mut at_entries, mut at_exits, mut has_grown) = (blank.clone(), blank, true);
    while std::mem::take(&mut has_grown) {
        for id in order.iter().rev() {
            let block: &Block = &function.blocks[*id];
            let mut live: Live = block.exit.uses().filter_map(Operand::register).collect();
            block.exit.edges().iter().for_each(|edge| live.extend(&at_entries[edge.to]));
            at_exits[*id].clone_from(&live);
            block.instructions.iter().rev().for_each(|instruction| step_back(&mut live, instruction));
            live.retain(|register| !block.parameters.contains(register));
            has_grown |= live.len() > at_entries[*id].len();
            at_entries[*id] = live;
        }
    }
    at_exits
}

pub fn step_back(live: &mut Live, instruction: &Instruction) {
    instruction.result.iter().for_each(|result| _ = live.remove(result));
    live.extend(instruction.arguments.iter().filter_map(|argument| argument.register()));
}
