//! Passes over the flat program. Each is general: none knows a game, a spelling or a number of players.
//!
//! No pass changes what play does, draws or counts, or where its fuel runs out.

mod assumptions;
mod facts;
#[cfg(feature = "jit")]
mod filters;
mod histograms;
mod inline;
mod range;
mod select;
mod simplify;
mod ssa;
mod tabulate;
#[cfg(test)]
mod tests;
mod tidy;
mod unroll;

use std::sync::Arc;

use assumptions::Assumptions;
#[cfg(feature = "jit")]
pub use filters::filter_without_branches;
use histograms::Histograms;
use simplify::{simplify, simplify_with_tables};

use crate::lang::ir::{self, Policy};
use crate::vm::flat::{Block, Exit, Function, FunctionId, Instruction, Op, Operand, Program, Register};
use crate::vm::lower::{Run, WithSets, lower_with_sets};
use crate::vm::runtime::{Audience, Changing, Shapes, State};

/// A larger program would take longer to improve than it is likely to be played.
const LARGEST_PROGRAM: usize = 400_000;

pub struct Optimised {
    /// Those that are not among `live` are empty.
    pub functions: Arc<Vec<Function>>,
    pub live: Vec<FunctionId>,
    /// One for each that was asked for.
    pub entries: Vec<FunctionId>,
    /// Present if the functions are only for games that begin from one state.
    pub fitted: Option<Fitted>,
    pub histograms: Histograms,
    /// How many of the machine's words they use.
    pub words: usize,
    #[cfg_attr(not(feature = "jit"), allow(dead_code, reason = "only native code reads it"))]
    pub answers: Answers,
}

impl Optimised {
    /// For a machine that has this many counters of its own. It then needs those of the histograms too.
    pub fn count_by_histograms(&mut self, counters: usize) {
        self.histograms.put_after(counters);
        let functions = Arc::make_mut(&mut self.functions);
        self.live.iter().for_each(|id| self.histograms.replace_counts(&mut functions[*id]));
    }

    /// For play whose counts nobody reads.
    pub fn count_nothing(&mut self) {
        let functions = Arc::make_mut(&mut self.functions);
        for id in &self.live {
            for block in &mut functions[*id].blocks {
                block
                    .instructions
                    .retain(|instruction| !matches!(instruction.op, Op::Count(_)) && !instruction.op.counts_options());
            }
            tidy::tidy(&mut functions[*id]);
        }
    }
}

/// What the functions take for granted, beyond the start's own values.
#[cfg_attr(not(feature = "jit"), allow(dead_code, reason = "only native code checks its state against these"))]
pub struct Fitted {
    pub shapes: Shapes,
    /// How many there are.
    pub lists: usize,
    pub changing: Changing,
}

/// Who makes the choices in the games that the functions are for.
#[derive(Clone, Copy, Debug)]
pub enum Answers {
    /// The program, by this policy for every seat.
    Alike(Policy),
    /// The program, by the machine's policies.
    BySeat,
    /// Anyone, and so any option may be chosen.
    Open,
}

/// As [`optimise`] with a start, and with shortcuts for queries. Play must be taken up by the first entry.
pub fn optimise_with_sets(
    program: &Program,
    entries: &[&[FunctionId]],
    run: Run<'_>,
    audience: Audience,
    answers: Answers,
) -> Option<Optimised> {
    // A shortcut tells nothing.
    if audience < Audience::Everything
        && program.size() <= LARGEST_PROGRAM
        && let Some(WithSets { program, prelude, words }) = lower_with_sets(program, entries, run)
    {
        let first = [&[prelude], entries[0]].concat();
        let entries = [&[first.as_slice()], &entries[1..]].concat();
        return Some(Optimised { words, ..optimise(&program, &entries, Some(run.start), audience, answers)? });
    }
    optimise(program, entries, Some(run.start), audience, answers)
}

/// Each entry calls some of the program's functions in turn. With a `start`, the result is right only for states that
/// its own entries have made of that one. `None` if the program is too large.
pub fn optimise(
    program: &Program,
    entries: &[&[FunctionId]],
    start: Option<&State>,
    audience: Audience,
    answers: Answers,
) -> Option<Optimised> {
    if program.size() > LARGEST_PROGRAM {
        return None;
    }
    let mut sources: Vec<Function> = vec![Function::default(); program.functions.len()];
    let entries: Vec<FunctionId> =
        entries.iter().map(|calls| ir::push(&mut sources, calling(program, calls))).collect();
    let mut assumptions = Assumptions::new(program, start);
    let mut functions = vec![Function::default(); sources.len()];
    // Everything is taken to be constant until a store that can be reached says otherwise.
    while !assumptions.are_settled() {
        let live = for_each_live(&entries, &mut functions, |id, function| {
            if sources[id].blocks.is_empty() {
                sources[id] = prepared(&program.functions[id], audience, answers)?;
            }
            if function.blocks.is_empty() || assumptions.have_changed_for(id) {
                function.clone_from(&sources[id]);
                assumptions.consulted_by(id, |assumptions| simplify(function, assumptions));
            }
            Some(())
        })?;
        // One that was passed over in this round is made afresh if it is called again.
        assumptions.take_outdated_except(&live).into_iter().for_each(|id| functions[id] = Function::default());
    }

    let live = for_each_live(&entries, &mut functions, |_, _| Some(()))?;
    inline::inline_calls(&mut functions, &live, &mut assumptions);
    let live = for_each_live(&entries, &mut functions, |_, function| finish(function, &mut assumptions))?;
    let mut kept = vec![Function::default(); functions.len()];
    live.iter().for_each(|id| kept[*id] = std::mem::take(&mut functions[*id]));
    let (functions, fitted) = (Arc::new(kept), assumptions.fitted());
    let histograms = Histograms::sparing(program.option_layout.taken_counters());
    Some(Optimised { functions, live, entries, fitted, words: 0, histograms, answers })
}

/// It takes what they take.
fn calling(program: &Program, functions: &[FunctionId]) -> Function {
    let (mut caller, mut block) =
        (Function::default(), Block { exit: Exit::Return(Operand::Constant(0)), ..Block::default() });
    for id in functions {
        let own: Vec<Register> =
            program.functions[*id].blocks[Function::ENTRY].parameters.iter().map(|_| caller.new_register()).collect();
        block.instructions.push(Instruction::new(
            Op::Call(*id),
            &Vec::from_iter(own.iter().copied().map(Operand::from)),
            None,
        ));
        block.parameters.extend(own);
    }
    caller.add_block(block);
    caller
}

/// In SSA form, and without the text that nobody reads.
fn prepared(lowered: &Function, audience: Audience, answers: Answers) -> Option<Function> {
    let mut function = lowered.clone();
    for block in &mut function.blocks {
        block
            .instructions
            .retain(|instruction| !matches!(&instruction.op, Op::Routine(routine) if !audience.wants(routine)));
        for instruction in &mut block.instructions {
            let known = match (&instruction.op, answers) {
                (Op::Policy(_), Answers::Alike(policy)) => policy.code().into(),
                (Op::Ask(_), Answers::Alike(_) | Answers::BySeat) => instruction.arguments[0],
                (Op::IsGuided, Answers::Alike(_) | Answers::BySeat) => 0.into(),
                _ => continue,
            };
            *instruction = Instruction::new(Op::Copy, &[known], instruction.result);
        }
    }
    ssa::convert(&mut function)?;
    Some(function)
}

fn finish(function: &mut Function, assumptions: &mut Assumptions<'_>) -> Option<()> {
    // One round for each level of loops, from the inside.
    for _ in 0..3 {
        if !unroll_once(function, assumptions)? {
            break;
        }
    }
    // Exact ranges may give a further loop a fixed count.
    simplify_with_tables(function, assumptions);
    unroll_once(function, assumptions)?;
    if tabulate::tabulate_choices(function, assumptions.first_spare_counter()) {
        ssa::convert(function)?;
        simplify(function, assumptions);
    }
    if select::branches_to_selects(function) {
        tidy::tidy(function);
        simplify(function, assumptions);
    }
    Some(())
}

/// Returns whether there was a loop to unroll.
fn unroll_once(function: &mut Function, assumptions: &mut Assumptions<'_>) -> Option<bool> {
    let has_unrolled = unroll::unroll_loops(function);
    if has_unrolled {
        ssa::convert(function)?;
        simplify(function, assumptions);
    }
    Some(has_unrolled)
}

/// Visits the entries, and all that they call once they have been visited. Returns those.
fn for_each_live(
    entries: &[FunctionId],
    functions: &mut [Function],
    mut visit: impl FnMut(FunctionId, &mut Function) -> Option<()>,
) -> Option<Vec<FunctionId>> {
    let mut live: indexmap::IndexSet<FunctionId> = entries.iter().copied().collect();
    let mut done = 0;
    while let Some(&id) = live.get_index(done) {
        visit(id, &mut functions[id])?;
        live.extend(functions[id].callees());
        done += 1;
    }
    Some(live.into_iter().collect())
}
