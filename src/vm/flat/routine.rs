//! The instructions that are written in Rust, which native code calls back for.
//!
//! None changes a cell or a table, draws the game's chance or spends its fuel.

use super::{Cause, Counting, FunctionId, Place};
use crate::lang::ir::{Channel, EndingId, ListId, MeasureId, RuleId, SiteId, Style, Type};

/// Each with its arguments.
#[derive(Clone, Debug, PartialEq)]
pub enum Routine {
    /// `list, count`: it becomes that many zeros.
    Zeros,
    /// `list, other, start, count`: adds those items of another list. Only `lower_with_sets` writes it.
    Extend,
    /// `list, index`
    RemoveAt,
    /// `list, item`: removes it from a list in rising order, and gives how many others had to move.
    RemoveSorted,
    /// `list`: holds triples of key, position and item, and is left with the items in the order of their keys.
    SortByKey,
    /// `list`: puts it in rising order. Nothing may rely on that order, because the solver sorts unseen items unseen.
    SortBag,
    /// `list`: puts it in rising order, with no item twice.
    SortDistinct,
    /// `list`: takes out each item that is equal to an earlier one. They have this type, and the list is packed.
    KeepDistinct(Type),
    /// `list, item`: the index of the first item that is equal to this one, or -1. Both are packed.
    Find(Type),
    /// Work on a value of this type.
    Packing(Packing, Type),
    /// `number`: its text. If the flag is set, the text joins those that an input can match.
    AsText(bool),
    /// `square`: its name on a grid, as text.
    GridName,
    /// `list`: moves its last item to the front.
    LastToFront,
    /// Sets these lists aside, because their event is about to run inside itself.
    SaveLists(Vec<ListId>),
    RestoreLists(Vec<ListId>),
    /// `row`: whether the input has set this.
    IsGiven(Place),
    /// The fault's values.
    Fail(Cause),
    /// `readings, steps`, and the event's values: runs the careful form of a measure, and gives its steps anew.
    Measure(MeasureId, FunctionId),

    /// The parameters of a template's function: renders it, and sends the text down the channel.
    Tell(Channel, FunctionId),
    /// Adds to the text that is being rendered.
    WriteText(String),
    /// `value`
    WriteValue(Type, Style),
    /// `players, is_unsealed`: only they may be told the text that is being rendered and, unless it is unsealed, only once
    /// no answer is sealed. Gives whether anyone is going to read it.
    Confide,
    /// `list, index`: that item is about to be read. In a game that is only imagined, it may not be settled yet.
    Look,
    Trace(Note),
    /// `a, b`: notes them, and gives the outcome of its test.
    Probe(crate::lang::ir::Probe),
    /// `from, to`: counts a jump between two squares.
    Jump,
    CountOptions(Counting),
}

/// A list or a record inside another is an *entry* of it. In a constant or a field of the input, neither of which ever
/// changes, every entry is a handle. Any other value is *packed*: each entry is `-1 - n`, followed by its own n values,
/// packed too. So such a value is one list that refers to no other, and two are equal if those lists are.
///
/// A *reference* is a handle, or else names an entry of a packed list. Only `Pack` and `References` take a value that
/// isn't packed. A routine that makes a list stops once that has passed the limit of its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// `list`: the number of its items.
    Count,
    /// `value, index`: the position of that item or field.
    Locate,
    /// `list, item`: how often it is there.
    Occurrences,
    /// `into, reference`. Further arguments are the lists that the reference may point into.
    Pack,
    /// `list, position, reference`: puts an entry there. The type is the entry's.
    Insert,
    /// `list, position`: takes the entry there out.
    Cut,
    /// `into, list`: one for each item.
    References,
    /// `into, list, positions`: the items at those, counted from 1.
    Select,
    /// `into, list`: for each item, how many are less.
    Ranks,
    /// `into, list`, and perhaps the sum that each must have. Gives the number of sets that it has tried.
    Subsets,
}

impl Packing {
    /// No handle is as large as this, and every other reference is.
    pub const FIRST_REFERENCE: i64 = 1 << 32;
}

/// What a traced game records, besides what its rules say.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    BeginRule(RuleId),
    BeginMissedTurn,
    BeginEnding(EndingId),
    End,
    /// `row, old, new`. For a list, both are its handle.
    Changed(Place),
    /// `player or piece, steps, squares walked, where it ends, squares up to the end of its way`
    Walk(crate::lang::ir::Table),
    /// `player`
    MissedTurn,
    Verdict(EndingId),
    /// A watched value may have changed.
    Watches,
    Frame(crate::vm::picture::Beat),
    /// `outcome` of a draw of the game's chance.
    Drawn,
    /// `value`, which a line of the story shows.
    Told(Blank, Type),
    /// `row, card`: it is taken from this pile.
    Leaves(Place),
    /// `row, card`
    Enters(Place),
    /// `row, list`: many cards of this pile may have changed.
    Refill(Place),
    /// `player`, who has given a sealed answer.
    Seal,
    Unseal,
}

/// Where a rule's line shows a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blank {
    pub site: SiteId,
    /// The offset of the line in the rule files.
    pub line: usize,
    pub piece: usize,
}

impl Routine {
    /// Whether the seats' records need it.
    pub fn is_for_records(&self) -> bool {
        let is_a_line = matches!(self, Self::Trace(Note::Walk(_) | Note::MissedTurn | Note::Verdict(_)));
        is_a_line || matches!(self, Self::Tell(Channel::Say, _)) || self.is_only_for_records()
    }

    pub fn is_only_for_records(&self) -> bool {
        use Note::{Enters, Leaves, Refill, Seal, Unseal};
        matches!(self, Self::Look | Self::Trace(Leaves(_) | Enters(_) | Refill(_) | Seal | Unseal))
    }

    /// The arguments that are lists whose items it compares, and doesn't just move.
    pub fn compared_lists(&self) -> std::ops::Range<usize> {
        match self {
            Self::Find(of) if of.is_compound() => 0..2,
            Self::Packing(Packing::Occurrences, _) => 0..2,
            Self::Packing(Packing::Ranks | Packing::Subsets, _) => 1..2,
            Self::Packing(Packing::Pack | Packing::References, of) if of.item().is_none_or(Type::is_compound) => 1..2,
            Self::Packing(Packing::Select, _) => 2..3,
            Self::Find(_) | Self::KeepDistinct(_) | Self::RemoveSorted | Self::Confide => 0..1,
            Self::SortByKey | Self::SortBag | Self::SortDistinct => 0..1,
            _ => 0..0,
        }
    }

    /// Whether it may put values into the list that is its first argument, which were not there before.
    pub fn fills_its_list(&self) -> bool {
        use Packing::{Count, Cut, Locate, Occurrences};
        match self {
            Self::Packing(work, _) => !matches!(work, Count | Locate | Occurrences | Cut),
            _ => matches!(self, Self::Zeros | Self::Extend),
        }
    }

    /// Whether it changes the list that is its first argument.
    pub fn changes_its_list(&self) -> bool {
        self.fills_its_list()
            || matches!(
                self,
                Self::Packing(Packing::Cut, _)
                    | Self::RemoveAt
                    | Self::LastToFront
                    | Self::RemoveSorted
                    | Self::SortByKey
                    | Self::SortBag
                    | Self::SortDistinct
                    | Self::KeepDistinct(_)
                    | Self::Measure(..)
            )
    }
}
