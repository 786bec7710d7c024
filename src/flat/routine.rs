//! The instructions that are written in Rust, which native code calls back for.
//!
//! None changes a cell or a table, draws the game's chance or spends its fuel.

use super::{Cause, FunctionId, Place};
use crate::ir::{Channel, EndingId, ListId, MeasureId, RuleId, Style, Type};

/// Each with its arguments.
#[derive(Clone, Debug, PartialEq)]
pub enum Routine {
    /// `list, index`
    RemoveAt,
    /// `list, item`: removes it from a list in rising order, and gives how many others had to move.
    RemoveSorted,
    /// `list`: holds triples of key, position and item, and is left with the items in the order of their keys.
    SortByKey,
    /// `list`: puts it in rising order, with no item twice.
    SortDistinct,
    /// `list`: takes out each item that is equal to an earlier one. They have this type.
    KeepDistinct(Type),
    /// `list, item`: the index of the first item that is equal to this one, or -1.
    Find(Type),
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
    /// `players`: only they may be told the text that is being rendered.
    Confide,
    Trace(Note),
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
    /// `player, steps, squares walked`
    Walk,
    /// `player`
    MissedTurn,
    Verdict(EndingId),
    /// A watched value may have changed.
    Watches,
}

impl Routine {
    /// Whether it changes the list that is its first argument.
    pub fn changes_its_list(&self) -> bool {
        matches!(
            self,
            Self::RemoveAt
                | Self::RemoveSorted
                | Self::SortByKey
                | Self::SortDistinct
                | Self::KeepDistinct(_)
                | Self::Measure(..)
        )
    }
}
