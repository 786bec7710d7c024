//! The flat program: a whole game as functions of basic blocks, with a small instruction set.
//!
//! It is plain data. `lower` makes it, `passes` improves it, and the interpreter and native code run it.

mod cause;
mod function;
mod instruction;
mod linear;
#[cfg(test)]
pub mod listing;
mod liveness;
mod options;
mod program;
mod routine;

pub use crate::lang::ir::cells::{Cell, DieCell, Place};
pub use cause::Cause;
pub use function::{Block, BlockId, Edge, Exit, Function, FunctionId};
pub use instruction::{Arguments, Bounds, Constants, DrawKind, Instruction, Op, Operand, Pure, Register, Test};
pub use linear::{Emitter, Label, branch, linearize};
pub use liveness::live_at_entries;
pub use options::{Counting, Domain, Family, FamilyId, OptionLayout};
pub use program::{
    Drawing, Formula, Location, LocationId, Program, Purpose, Recording, SPARE_COUNTERS, Scenario, SealedPlace,
    Tracing, Wording,
};
pub use routine::{Blank, Note, Packing, Routine};
