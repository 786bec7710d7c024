//! What is worked out about the blocks of a function before they are translated.

use super::deferred::Deferred;
use crate::lang::ir::Slot;
use crate::vm::flat::{Block, BlockId, Cell, Exit, Function, Op, Operand, Pure};

pub struct BlockPlan {
    /// By block: what is owed at its start.
    pub deferred: Vec<Deferred>,
    /// By block: whether it seldom runs, as when the game is about to be over.
    pub is_cold: Vec<bool>,
    /// By register, if it adds a small constant to another. An address can take that in for nothing.
    pub sums: Vec<Option<(Operand, u16)>>,
}

impl BlockPlan {
    /// The function must be tidy.
    pub fn of(function: &Function) -> Self {
        let predecessors = function.predecessors();
        let mut arrivals: Vec<Option<Deferred>> = vec![None; function.blocks.len()];
        for id in function.block_ids() {
            if predecessors[id].iter().any(|from| *from >= id) {
                arrivals[id] = None;
            }
            let (block, mut deferred) = (&function.blocks[id], arrivals[id].get_or_insert_default().clone());
            block.instructions.iter().for_each(|instruction| _ = deferred.absorb(instruction));
            for edge in block.exit.edges().iter().filter(|edge| edge.to > id) {
                match &mut arrivals[edge.to] {
                    Some(arrival) => arrival.meet(&deferred),
                    first => *first = Some(deferred.clone()),
                }
            }
        }

        let mut is_cold = vec![true; function.blocks.len()];
        let mut pending: Vec<BlockId> = function.block_ids().filter(|id| goes_on(&function.blocks[*id])).collect();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut is_cold[id], false) {
                pending.extend(&predecessors[id]);
            }
        }
        for (is_cold, block) in is_cold.iter_mut().zip(&function.blocks) {
            *is_cold |= block.instructions.first().is_some_and(|first| first.op.counts_options());
        }
        is_cold.iter_mut().zip(function.seldom_blocks()).for_each(|(is_cold, is_seldom)| *is_cold |= is_seldom);
        let mut sums = vec![None; function.registers as usize];
        for instruction in function.instructions() {
            if let (Op::Pure(Pure::Add), [base, Operand::Constant(amount)], Some(sum)) =
                (&instruction.op, instruction.arguments.as_slice(), instruction.result)
            {
                sums[sum] = u16::try_from(*amount).ok().map(|amount| (*base, amount));
            }
        }
        Self { deferred: arrivals.into_iter().flatten().collect(), is_cold, sums }
    }
}

/// Whether play may well go on for long from here.
fn goes_on(block: &Block) -> bool {
    const ROUND: Cell = Cell::of_slot(Slot::ROUND);
    matches!(block.exit, Exit::Return(_))
        || block.instructions.iter().any(|instruction| matches!(instruction.op, Op::Call(_) | Op::Set(ROUND)))
}
