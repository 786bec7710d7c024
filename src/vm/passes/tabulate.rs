//! Turns a choice by an entry of a constant table, such as the tile of a square, into further tables.
//!
//! For each index, the code after the choice is run here, as far as constants decide it. Where it only counts and
//! stores a constant, as a jump on a board does, play then looks those up and needs no branch. Other indices take the
//! code as it was.

use std::collections::HashMap;
use std::sync::Arc;

use crate::lang::ir::Value;
use crate::vm::flat::{
    Block, BlockId, Bounds, Constants, Edge, Exit, Function, Instruction, Op, Operand, Register, SPARE_COUNTERS, Test,
};

const LONGEST_TABLE: usize = 4_096;
const LONGEST_PATH: usize = 8;
const MOST_COUNTS: usize = 2;
/// The block where the ways join is copied up to this size, so that it too can go by what was looked up.
const LARGEST_COPY: usize = 8;
/// In indices, for one function.
const BUDGET: usize = 100_000;

/// What the code does for one index, from the choice to where the ways join again.
#[derive(Default)]
struct Path {
    first: BlockId,
    counters: Vec<Value>,
    stored: Option<Value>,
    /// Of the block where the ways join.
    arguments: Vec<Operand>,
}

struct Choice<'f> {
    function: &'f Function,
    block: BlockId,
    index: Register,
    entry: Register,
    table: &'f Arc<Constants>,
    /// The block's last store, if it stores the index. The paths may store another value there.
    store: Option<&'f Instruction>,
}

/// `first_spare` is the first counter that means nothing. Returns whether any choice became tables, and then
/// the function is no longer in SSA form.
pub fn tabulate_choices(function: &mut Function, first_spare: Value) -> bool {
    let original = function.clone();
    let is_join: Vec<bool> = original.predecessors().iter().map(|from| from.len() > 1).collect();
    let (mut budget, mut has_changed) = (BUDGET, false);
    for choice in original.block_ids().filter_map(|id| Choice::at(&original, id)) {
        let Some(left) = budget.checked_sub(choice.table.entries.len()) else { break };
        budget = left;
        if let Some((join, paths)) = choice.paths(&is_join) {
            choice.rewrite(function, join, &paths, first_spare);
            has_changed = true;
        }
    }
    has_changed
}

impl<'f> Choice<'f> {
    fn at(function: &'f Function, id: BlockId) -> Option<Self> {
        let block = &function.blocks[id];
        let ([tested, ..], [_, _, ..]) = (block.exit.operands(), block.exit.edges()) else { return None };
        let entry = tested.register()?;
        let lookup = block.instructions.iter().rfind(|instruction| instruction.result == Some(entry))?;
        let Op::Lookup(table, Bounds::Proved) = &lookup.op else { return None };
        let index = if table.entries.len() <= LONGEST_TABLE { lookup.arguments[0].register()? } else { return None };
        let last_write =
            block.instructions.iter().rfind(|instruction| matches!(instruction.op, Op::Store(..) | Op::Call(_)));
        let store = last_write
            .filter(|write| matches!(write.op, Op::Store(_, _, Bounds::Proved)) && write.arguments[1] == index.into());
        Some(Self { function, block: id, index, entry, table, store })
    }

    /// The block where the commonest path joins others, and each index's path to it, if constants decide that.
    fn paths(&self, is_join: &[bool]) -> Option<(BlockId, Vec<Option<Path>>)> {
        let indices = 0..self.table.entries.len() as Value;
        let mut times: indexmap::IndexMap<BlockId, usize> = indexmap::IndexMap::new();
        for (join, _) in indices.clone().filter_map(|index| self.follow(index, |id| is_join[id])) {
            *times.entry(join).or_default() += 1;
        }
        let (join, _) = times.into_iter().max_by_key(|(_, times)| *times)?;
        let paths: Vec<Option<Path>> = indices
            .map(|index| Some(self.follow(index, |id| is_join[id]).filter(|(end, _)| *end == join)?.1))
            .collect();
        let usual = paths.iter().flatten().next()?;
        // Where two ways part at once and first meet there, nothing between can define what is used after the join.
        let part_at_once = paths.iter().flatten().any(|path| path.first != usual.first);
        let is_tabulable = |position: usize| {
            let all = || paths.iter().flatten().map(|path| path.arguments[position]);
            all().all(|argument| argument == usual.arguments[position])
                || all().all(|argument| argument.constant().is_some())
        };
        (part_at_once && (0..usual.arguments.len()).all(is_tabulable)).then_some((join, paths))
    }

    fn follow(&self, index: Value, is_end: impl Fn(BlockId) -> bool) -> Option<(BlockId, Path)> {
        let mut values =
            HashMap::from([(self.index, Operand::Constant(index)), (self.entry, self.table.get(index).into())]);
        let (mut path, mut id) = (Path::default(), self.block);
        for step in 0..LONGEST_PATH {
            let value_of = |operand: Operand| {
                operand.register().and_then(|register| values.get(&register).copied()).unwrap_or(operand)
            };
            let edge = self.function.blocks[id]
                .exit
                .edge_taken(|operand| value_of(operand).constant())
                .filter(|edge| edge.to > id)?;
            (id, path.arguments) = (edge.to, edge.arguments.iter().map(|argument| value_of(*argument)).collect());
            if step == 0 {
                path.first = id;
            }
            if is_end(id) {
                return Some((id, path));
            }
            let block = &self.function.blocks[id];
            values.extend(block.parameters.iter().copied().zip(path.arguments.iter().copied()));
            block.instructions.iter().try_for_each(|instruction| self.run(instruction, &mut values, &mut path))?;
        }
        None
    }

    fn run(&self, instruction: &Instruction, values: &mut HashMap<Register, Operand>, path: &mut Path) -> Option<()> {
        let value = |position: usize| {
            let operand = instruction.arguments[position];
            operand.register().map_or(Some(operand), |register| values.get(&register).copied())?.constant()
        };
        let result = match &instruction.op {
            Op::Pure(pure) if super::select::is_harmless(instruction) => pure.apply(value(0)?, value(1)?),
            Op::Select => value(if value(0)? != 0 { 1 } else { 2 })?,
            Op::Lookup(table, _) => *table.entries.get(value(0)? as usize)?,
            Op::Guard(_) => return (value(1)?..=value(2)?).contains(&value(0)?).then_some(()),
            Op::Count(Bounds::Proved) if path.counters.len() < MOST_COUNTS => {
                path.counters.push(instruction.arguments[0].constant()?);
                return Some(());
            }
            op if self.store.is_some_and(|store| store.op == *op && store.arguments[0] == instruction.arguments[0]) => {
                path.stored = Some(value(1)?);
                return Some(());
            }
            _ => return None,
        };
        values.extend(instruction.result.map(|register| (register, result.into())));
        Some(())
    }

    fn rewrite(&self, function: &mut Function, join: BlockId, paths: &[Option<Path>], first_spare: Value) {
        let mut looked_up = Vec::new();
        let look_up =
            |function: &mut Function, into: &mut Vec<Instruction>, entry: &dyn Fn(Value, Option<&Path>) -> Value| {
                let table = Constants::new((0..).zip(paths).map(|(index, path)| entry(index, path.as_ref())), 0);
                let result = function.new_register();
                into.push(Instruction::new(Op::Lookup(table, Bounds::Proved), &[self.index.into()], Some(result)));
                Operand::Register(result)
            };
        let known = || paths.iter().flatten();
        for position in 0..known().map(|path| path.counters.len()).max().unwrap_or(0) {
            // Several spare counters, so that one count seldom has to wait for the last.
            let spare = |index: Value| first_spare + index % SPARE_COUNTERS as Value;
            let counter = look_up(function, &mut looked_up, &|index, path| {
                path.and_then(|path| path.counters.get(position).copied()).unwrap_or(spare(index))
            });
            looked_up.push(Instruction::new(Op::Count(Bounds::Proved), &[counter], None));
        }
        if let Some(store) = self.store
            && known().any(|path| path.stored.is_some())
        {
            let value =
                look_up(function, &mut looked_up, &|index, path| path.and_then(|path| path.stored).unwrap_or(index));
            looked_up.push(Instruction::new(store.op.clone(), &[store.arguments[0], value], None));
        }
        let is_loop_head = |block: &Block| block.exit.edges().iter().any(|edge| edge.to == join);
        let is_copied = function.blocks[join].size() <= LARGEST_COPY
            && !self.function.blocks[join.index()..].iter().any(is_loop_head);
        let mut edge = Edge::from(if is_copied { function.add_block(function.blocks[join].clone()) } else { join });
        for (position, usual) in known().next().iter().flat_map(|path| path.arguments.iter().enumerate()) {
            edge.arguments.push(match usual.constant() {
                Some(usual) => look_up(function, &mut looked_up, &|_, path| {
                    path.and_then(|path| path.arguments[position].constant()).unwrap_or(usual)
                }),
                None => *usual,
            });
        }

        let mut test = Vec::new();
        let is_known = look_up(function, &mut test, &|_, path| path.is_some().into());
        let exit = std::mem::take(&mut function.blocks[self.block].exit);
        let blocks = [
            Block { instructions: looked_up, exit: Exit::Jump(edge), ..Block::default() },
            Block { exit, ..Block::default() },
        ];
        let edges = blocks.map(|block| function.add_block(block).into());
        function.blocks[self.block].instructions.extend(test);
        function.blocks[self.block].exit = Exit::Branch(Test::NotEqual, [is_known, 0.into()], Box::new(edges));
    }
}
