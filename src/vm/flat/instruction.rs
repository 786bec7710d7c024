//! The instruction set: all that the engine can do.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Cause, Cell, FunctionId, LocationId, Place, Routine};
use crate::lang::ir::{Arithmetic, ChoiceId, Column, Table, Value, ids};

ids! {
    /// Holds a value in the frame of a running function.
    Register;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    Constant(Value),
}

impl Operand {
    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) => Some(register),
            Self::Constant(_) => None,
        }
    }

    pub fn constant(self) -> Option<Value> {
        match self {
            Self::Register(_) => None,
            Self::Constant(value) => Some(value),
        }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Constant(value)
    }
}

pub type Arguments = SmallVec<[Operand; 2]>;

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub arguments: Arguments,
    pub result: Option<Register>,
    /// What a fault in it points at.
    pub location: LocationId,
}

impl Instruction {
    pub fn new(op: Op, arguments: &[Operand], result: Option<Register>) -> Self {
        Self { op, arguments: arguments.into(), result, location: LocationId::CALLER }
    }
}

/// Each with its arguments. Lists are named by their handles, and indexed from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// `value`
    Copy,
    /// `a, b`: arithmetic or a test that cannot fail.
    Pure(Pure),
    /// `a, b`: the rule language's arithmetic, which faults on overflow and division by zero.
    Checked(Arithmetic),
    /// `condition, then, otherwise`
    Select,
    /// `index`: an entry of a constant table.
    Lookup(Arc<Constants>, Bounds),
    /// `value, lowest, highest`: faults unless the value is within those.
    Guard(Arc<Cause>),

    /// Reads a cell.
    Get(Cell),
    /// `value`
    Set(Cell),
    /// `row`: reads a table, and faults if it has no such row.
    Load(Table, Column, Bounds),
    /// `row, value`
    Store(Table, Column, Bounds),
    /// `square, most`: how many squares ahead are known to have none of the tiles marked here, by tile plus one.
    /// Fewer is a right answer too, and more than `most` are of no use.
    ClearAhead(Arc<Vec<bool>>),

    /// `list`
    Length,
    /// `list, index`: faults if there is no such item.
    Item,
    /// `list, index, value`
    SetItem,
    /// `list, value`
    Push,
    /// `list, length`: drops the items beyond that length.
    Truncate,
    /// `list`: removes the first item and gives it, or faults.
    TakeFirst,

    /// `count, detail`: a number from 0 to `count - 1`, by chance. The interpreter can pause here.
    Draw(DrawKind),
    /// `count, detail, player`: likewise, from the stream of that player's agent.
    AgentDraw(DrawKind),
    /// `player`: the code of the policy by which the program answers for them. The interpreter can pause here.
    Policy(ChoiceId),
    /// `index, player, options`, and the choice's values: the index of the option that is chosen. That is the one
    /// given, unless the interpreter pauses here and is told another.
    Ask(ChoiceId),
    /// `steps`: takes fuel, and faults if there is too little.
    Spend,
    /// `counter`: adds one to a counter of the observer, if it has that one.
    Count(Bounds),

    // Only `lower_with_sets` writes these five.
    /// `index`: one of the machine's words, which shadow the state as sets.
    Word,
    /// `index, value`
    SetWord,
    /// The steps that are left.
    Fuel,
    /// 1 while a choice is put to someone outside the program.
    IsGuided,
    /// Does nothing. The code that can be reached only through here seldom runs.
    Seldom,

    /// The function's parameters.
    Call(FunctionId),
    /// Work that is written in Rust.
    Routine(Arc<Routine>),
}

impl Op {
    /// Whether it can be left out when nothing uses its result.
    pub fn is_removable(&self) -> bool {
        matches!(
            self,
            Self::Copy
                | Self::Pure(_)
                | Self::Select
                | Self::Lookup(..)
                | Self::Get(_)
                | Self::Load(_, _, Bounds::Proved)
                | Self::ClearAhead(_)
                | Self::Length
                | Self::Word
                | Self::Fuel
                | Self::IsGuided
        )
    }

    /// Whether a function can be waiting at it while a player is asked.
    pub fn is_stop(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Ask(_))
    }

    pub fn counts_options(&self) -> bool {
        matches!(self, Self::Routine(routine) if matches!(**routine, Routine::CountOptions(_)))
    }

    pub fn place_read(&self) -> Option<Place> {
        match *self {
            Self::Get(cell) => Some(Place::Cell(cell)),
            Self::Load(table, column, _) => Some(Place::Column(table, column)),
            _ => None,
        }
    }

    pub fn place_written(&self) -> Option<Place> {
        match *self {
            Self::Set(cell) => Some(Place::Cell(cell)),
            Self::Store(table, column, _) => Some(Place::Column(table, column)),
            _ => None,
        }
    }

    pub fn routine(routine: Routine) -> Self {
        Self::Routine(Arc::new(routine))
    }
}

/// Lowering checks every index. Only the range analysis in `passes` may mark one as proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    Checked,
    Proved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pure {
    /// This and the next two wrap round.
    Add,
    Subtract,
    Multiply,
    /// This and the next take both numbers without sign, and the second must not be 0.
    Quotient,
    Modulo,
    /// The first, less the second unless it is less than that: a cheap `Modulo` for less than two laps.
    Wrap,
    Min,
    Max,
    /// 1 if it holds, and otherwise 0.
    Test(Test),
    And,
    Or,
    Xor,
    /// This and the next shift zeros in, and take the second modulo 64.
    ShiftLeft,
    ShiftRight,
    /// This and the next two count bits of the first.
    Ones,
    LeadingZeros,
    TrailingZeros,
}

impl Pure {
    #[inline(always)]
    pub fn apply(self, a: Value, b: Value) -> Value {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Quotient => (a as u64 / b as u64) as Value,
            Self::Modulo => (a as u64 % b as u64) as Value,
            Self::Wrap if a < b => a,
            Self::Wrap => a.wrapping_sub(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Test(test) => test.holds(a, b).into(),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => (a as u64).wrapping_shr(b as u32) as Value,
            Self::Ones => a.count_ones().into(),
            Self::LeadingZeros => a.leading_zeros().into(),
            Self::TrailingZeros => a.trailing_zeros().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Equal,
    NotEqual,
    Less,
    AtMost,
    /// Less, with both numbers taken without sign: the test of an index.
    Below,
}

impl Test {
    #[inline(always)]
    pub fn holds(self, a: Value, b: Value) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Below => (a as u64) < b as u64,
        }
    }
}

/// What a draw is for. Its `detail` says which outcomes come to the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DrawKind {
    /// A side of a die, or a card of a deck.
    Side,
    /// One swap in the shuffle of the list that is the detail. The first has the list's length as its count.
    Swap,
    /// An index into the list of faces that is the detail.
    Face,
    /// One of a range of numbers, or of ways.
    Number,
    /// An index into the list that is the detail, as for `random` and `pick`.
    Item,
    /// All that matters is whether the outcome is below the detail.
    Odds,
}

impl DrawKind {
    /// Whether its outcome is an index into the list that is its detail.
    pub fn has_a_list(self) -> bool {
        matches!(self, Self::Face | Self::Item)
    }

    /// Whether a scenario's `picks` decide it.
    pub fn is_pick(self) -> bool {
        !matches!(self, Self::Side | Self::Swap | Self::Face)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Constants {
    pub entries: Box<[Value]>,
    /// What an index outside the table gives.
    pub missing: Value,
    /// Of the entries.
    pub lowest: Value,
    pub highest: Value,
}

impl Constants {
    pub fn new(entries: impl IntoIterator<Item = Value>, missing: Value) -> Arc<Self> {
        let entries: Box<[Value]> = entries.into_iter().collect();
        let lowest = entries.iter().copied().min().unwrap_or(missing);
        let highest = entries.iter().copied().max().unwrap_or(missing);
        Arc::new(Self { entries, missing, lowest, highest })
    }

    #[inline]
    pub fn get(&self, index: Value) -> Value {
        self.entries.get(index as usize).copied().unwrap_or(self.missing)
    }
}
