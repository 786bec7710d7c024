//! Lays a function's blocks out in a row, with copies for the arguments of its edges.
//!
//! The interpreter and the solver's walker each have their own codes, and write them as an [`Emitter`].

use super::{BlockId, Edge, Exit, Function, Operand};

/// Where a code jumps to. Until a function is laid out, an index into its blocks and then its edges with copies.
pub type Label = u32;

pub trait Emitter {
    /// Where a code reads a value from, or writes it to.
    type Source: Copy + PartialEq;
    /// Whether to jump past empty blocks, and to repeat a loop's test at its end.
    const SAVES_JUMPS: bool;

    /// Of the next code.
    fn position(&self) -> Label;
    fn instructions(&mut self, block: BlockId);
    /// With a label for each of its edges.
    fn exit(&mut self, exit: &Exit, labels: &[Label]);
    fn source(&mut self, operand: Operand) -> Self::Source;
    /// Whether writing the one changes the other.
    fn overlaps(target: Self::Source, source: Self::Source) -> bool;
    /// It holds a value until the copies of one edge are done.
    fn temporary(&mut self) -> Self::Source;
    fn copy(&mut self, target: Self::Source, source: Self::Source);
    /// Those of all the function's codes.
    fn labels(&mut self) -> impl Iterator<Item = &mut Label>;
}

/// `order` starts with the entry.
pub fn linearize(function: &Function, order: &[BlockId], emitter: &mut impl Emitter) {
    let mut linearizer = Linearizer { function, emitter, copying: Vec::new() };
    let mut positions = vec![0; function.blocks.len()];
    for (rank, id) in order.iter().enumerate() {
        positions[*id] = linearizer.emitter.position();
        linearizer.emitter.instructions(*id);
        match &function.blocks[*id].exit {
            Exit::Jump(edge) => linearizer.jump(edge, order.get(rank + 1).copied()),
            exit => linearizer.exit(exit),
        }
    }
    while let Some(edge) = linearizer.copying.get(positions.len() - function.blocks.len()) {
        positions.push(linearizer.emitter.position());
        linearizer.jump(edge, None);
    }
    emitter.labels().for_each(|label| *label = positions[*label as usize]);
}

struct Linearizer<'f, E> {
    function: &'f Function,
    emitter: &'f mut E,
    /// The edges of branches that have arguments. Their copies come after all blocks.
    copying: Vec<&'f Edge>,
}

impl<'f, E: Emitter> Linearizer<'f, E> {
    fn exit(&mut self, exit: &'f Exit) {
        let labels: smallvec::SmallVec<[Label; 2]> = exit.edges().iter().map(|edge| self.label(edge)).collect();
        self.emitter.exit(exit, &labels);
    }

    fn label(&mut self, mut edge: &'f Edge) -> Label {
        // A few steps are enough, and cannot go round a circle for ever.
        for _ in 0..4 {
            let block = &self.function.blocks[edge.to];
            match &block.exit {
                Exit::Jump(onward)
                    if E::SAVES_JUMPS && block.parameters.is_empty() && block.instructions.is_empty() =>
                {
                    edge = onward
                }
                _ => break,
            }
        }
        if edge.arguments.is_empty() {
            return edge.to.0;
        }
        self.copying.push(edge);
        (self.function.blocks.len() + self.copying.len() - 1) as Label
    }

    /// `next` is the block that comes next.
    fn jump(&mut self, edge: &Edge, next: Option<BlockId>) {
        let (block, emitter) = (&self.function.blocks[edge.to], &mut *self.emitter);
        let targets: Vec<_> = block.parameters.iter().map(|parameter| emitter.source((*parameter).into())).collect();
        let mut sources: Vec<_> = edge.arguments.iter().map(|argument| emitter.source(*argument)).collect();
        for (index, source) in sources.iter_mut().enumerate() {
            if targets[..index].iter().any(|target| E::overlaps(*target, *source)) {
                let kept = emitter.temporary();
                emitter.copy(kept, std::mem::replace(source, kept));
            }
        }
        for (target, source) in targets.into_iter().zip(sources).filter(|(target, source)| target != source) {
            emitter.copy(target, source);
        }
        let is_only_a_test = block.instructions.is_empty()
            && matches!(&block.exit, Exit::Branch(_, _, edges) if edges.iter().all(|edge| edge.arguments.is_empty()));
        match next {
            Some(next) if next == edge.to => {}
            Some(_) if E::SAVES_JUMPS && is_only_a_test => self.exit(&block.exit),
            _ => emitter.exit(&Exit::Jump(edge.to.into()), &[edge.to.0]),
        }
    }
}

/// A real branch, which the processor can predict, is faster here than a computed label.
#[inline(always)]
pub fn branch(holds: bool, [then, otherwise]: &[Label; 2]) -> Label {
    if holds { std::hint::black_box(*then) } else { *otherwise }
}
