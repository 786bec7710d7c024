//! Copies the body of a short loop once for each pass, so that each copy knows its index.
//!
//! The copies are chained in front of the loop, which stays. So the count is only a guess: it is `simplify` that
//! proves the loop itself is never reached.

use std::collections::{BTreeSet, HashMap};

use crate::vm::flat::{BlockId, Exit, Function, Operand, Test};

/// A loop is unrolled if it has at most this many passes, and all copies together at most this many instructions.
const LIMITS: [(usize, usize); 3] = [(6, 1_600), (8, 800), (16, 200)];
const LARGEST_FUNCTION: usize = 3_000;

/// The function must be tidy. If this returns true, it is no longer in SSA form.
pub fn unroll_loops(function: &mut Function) -> bool {
    let (predecessors, is_seldom) = (function.predecessors(), function.seldom_blocks());
    let (mut size, mut copied) = (function.size(), BTreeSet::new());
    // Inner loops start later than those around them, which wait for the next round.
    for head in function.block_ids().rev() {
        let Some(passes) = passes(function, head) else { continue };
        let mut pending: Vec<BlockId> = predecessors[head].iter().copied().filter(|from| *from >= head).collect();
        if pending.is_empty() || is_seldom[head] {
            continue;
        }
        let mut body = BTreeSet::from([head]);
        while let Some(id) = pending.pop() {
            if body.insert(id) {
                pending.extend(&predecessors[id]);
            }
        }
        let added = passes * body.iter().map(|id| function.blocks[*id].size()).sum::<usize>();
        let is_short = LIMITS.iter().any(|(most_passes, most_added)| passes <= *most_passes && added <= *most_added);
        if is_short && size + added <= LARGEST_FUNCTION && body.is_disjoint(&copied) {
            peel(function, head, &body, passes, &predecessors[head]);
            size += added;
            copied.extend(body);
        }
    }
    !copied.is_empty()
}

/// Where a loop starts with testing its index against a constant.
fn passes(function: &Function, head: BlockId) -> Option<usize> {
    match function.blocks[head].exit {
        Exit::Branch(Test::Below, [Operand::Register(index), Operand::Constant(count @ 1..=16)], _) => {
            function.blocks[head].parameters.contains(&index).then_some(count as usize)
        }
        _ => None,
    }
}

fn peel(function: &mut Function, head: BlockId, body: &BTreeSet<BlockId>, passes: usize, predecessors: &[BlockId]) {
    let mut next_head = head;
    for _ in 0..passes {
        let copies: HashMap<BlockId, BlockId> =
            body.iter().copied().zip((function.blocks.len()..).map(BlockId::from)).collect();
        for id in body {
            let mut block = function.blocks[*id].clone();
            for edge in block.exit.edges_mut() {
                edge.to = if edge.to == head { next_head } else { copies.get(&edge.to).copied().unwrap_or(edge.to) };
            }
            function.add_block(block);
        }
        next_head = copies[&head];
    }
    for outside in predecessors.iter().filter(|from| !body.contains(from)) {
        function.blocks[*outside]
            .exit
            .edges_mut()
            .iter_mut()
            .filter(|edge| edge.to == head)
            .for_each(|edge| edge.to = next_head);
    }
}
