//! Functions, as graphs of basic blocks.

use super::{Arguments, Instruction, Op, Operand, Register, Test};
use crate::lang::ir::{self, Value, ids};

ids! {
    FunctionId;
    BlockId;
}

/// As lowered, a register may be assigned many times, and only the first block has parameters.
/// The passes keep functions in SSA form: each register has one definition.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The first is the entry, whose parameters are the function's. No edge leads to it.
    pub blocks: Vec<Block>,
    pub registers: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Vec<Register>,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub to: BlockId,
    /// For that block's parameters.
    pub arguments: Arguments,
}

impl From<BlockId> for Edge {
    fn from(to: BlockId) -> Self {
        Self { to, arguments: Arguments::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Exit {
    Jump(Edge),
    /// Takes the first edge if the test holds.
    Branch(Test, [Operand; 2], Box<[Edge; 2]>),
    /// Has an edge for each of the cases, which are in rising order, and a last one for all other values.
    Switch(Operand, Vec<Value>, Vec<Edge>),
    Return(Operand),
    /// Leaves all running functions, because the game is over.
    #[default]
    GameOver,
}

impl Exit {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, _, edges) => edges.as_slice(),
            Self::Switch(_, _, edges) => edges,
            Self::Return(_) | Self::GameOver => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    /// Without the arguments of its edges.
    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Branch(_, operands, _) => operands,
            Self::Switch(operand, ..) | Self::Return(operand) => std::slice::from_ref(operand),
            Self::Jump(_) | Self::GameOver => &[],
        }
    }

    fn parts_mut(&mut self) -> (&mut [Operand], &mut [Edge]) {
        match self {
            Self::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Self::Branch(_, operands, edges) => (operands, edges.as_mut_slice()),
            Self::Switch(operand, _, edges) => (std::slice::from_mut(operand), edges),
            Self::Return(operand) => (std::slice::from_mut(operand), &mut []),
            Self::GameOver => (&mut [], &mut []),
        }
    }

    /// With the arguments of its edges.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let (operands, edges) = self.parts_mut();
        operands.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.arguments))
    }

    pub fn uses(&self) -> impl Iterator<Item = Operand> {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.arguments)).copied()
    }

    /// The edge that it takes, if the values of its operands are known.
    pub fn edge_taken(&self, value_of: impl Fn(Operand) -> Option<Value>) -> Option<&Edge> {
        match self {
            Self::Jump(edge) => Some(edge),
            Self::Branch(test, [a, b], edges) => {
                Some(if test.holds(value_of(*a)?, value_of(*b)?) { &edges[0] } else { &edges[1] })
            }
            Self::Switch(operand, cases, edges) => {
                Some(&edges[cases.binary_search(&value_of(*operand)?).unwrap_or(cases.len())])
            }
            Self::Return(_) | Self::GameOver => None,
        }
    }
}

impl Block {
    pub fn uses(&self) -> impl Iterator<Item = Operand> {
        self.instructions.iter().flat_map(|instruction| &instruction.arguments).copied().chain(self.exit.uses())
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.instructions.iter_mut().flat_map(|instruction| &mut instruction.arguments).chain(self.exit.uses_mut())
    }

    pub fn definitions(&self) -> impl Iterator<Item = Register> {
        self.parameters.iter().copied().chain(self.instructions.iter().filter_map(|instruction| instruction.result))
    }

    pub fn size(&self) -> usize {
        1 + self.instructions.len()
    }
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn new_register(&mut self) -> Register {
        self.registers += 1;
        Register(self.registers - 1)
    }

    pub fn add_block(&mut self, block: Block) -> BlockId {
        ir::push(&mut self.blocks, block)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::from)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// Once for each call.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.instructions().filter_map(|instruction| match instruction.op {
            Op::Call(callee) => Some(callee),
            _ => None,
        })
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(Block::size).sum()
    }

    /// By block: whether it can be reached only through an `Op::Seldom`.
    pub fn seldom_blocks(&self) -> Vec<bool> {
        let (mut is_seldom, mut pending) = (vec![true; self.blocks.len()], vec![Self::ENTRY]);
        while let Some(id) = pending.pop() {
            let block = &self.blocks[id];
            if is_seldom[id] && !block.instructions.iter().any(|instruction| instruction.op == Op::Seldom) {
                is_seldom[id] = false;
                pending.extend(block.exit.edges().iter().map(|edge| edge.to));
            }
        }
        is_seldom
    }

    /// For each block, the block that each edge to it comes from.
    pub fn predecessors(&self) -> Vec<smallvec::SmallVec<[BlockId; 2]>> {
        let mut predecessors = vec![smallvec::SmallVec::new(); self.blocks.len()];
        for from in self.block_ids() {
            self.blocks[from].exit.edges().iter().for_each(|edge| predecessors[edge.to].push(from));
        }
        predecessors
    }

    /// The blocks that can be reached, in reverse postorder: each comes after all that lead to it, except round a loop.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let (mut order, mut is_seen) = (Vec::with_capacity(self.blocks.len()), vec![false; self.blocks.len()]);
        let mut path = vec![(Self::ENTRY, self.blocks[Self::ENTRY].exit.edges())];
        while let Some((block, edges)) = path.last_mut() {
            // The last edge is followed first, so that the first edge's block comes next in the order.
            let Some(edge) = edges.split_off_last() else {
                order.push(*block);
                path.pop();
                continue;
            };
            if !std::mem::replace(&mut is_seen[edge.to], true) {
                path.push((edge.to, self.blocks[edge.to].exit.edges()));
            }
        }
        order.reverse();
        order
    }
}
