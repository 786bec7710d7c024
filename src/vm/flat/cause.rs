//! Why play can fail.

use crate::lang::ir::{Arithmetic, ChoiceId, Column, DieId, SiteId, Table, Type, Value};

/// A fault comes with up to three values. Those of a `Guard` are the value and its two bounds.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// With its two operands.
    Arithmetic(Arithmetic),
    Absent(Type),
    NoRow(Table, Column),
    NoSquare,
    NoSeat,
    /// With the index, 0, and the list's last index.
    NoItem,
    NoSuchTile,
    /// A walk starts from a square that is not on the mover's route.
    OffRoute,
    /// With the number of squares that `start` gives, 0, and the number of pieces.
    TooFewPieces,
    /// With the highest number and the lowest.
    NoChoice,
    OutOfDice(DieId),
    /// The input's script of this choice is used up.
    OutOfMoves(ChoiceId),
    /// Names what is out of its range.
    OutOfRange(&'static str),
    /// With the seats that the camps and roles have.
    SeatsDoNotAddUp,
    SeatsAreUnclear,
    /// With the seats that this camp has, and those that its roles need.
    TooFewSeats(Value),
    /// An `error` ending, or `fail`.
    Declared(String),
    /// This field of the input reads state whose starting value cannot be known yet, for this reason.
    TooEarly(SiteId, &'static str),
    /// A missed or extra turn is given in a game without turns.
    NoTurns(Column),
    NoOptions(ChoiceId),
    /// With the answer.
    NoSuchOption(ChoiceId),
    NobodyLeft,
    Steps,
    MeasureSteps,
    ForecastSteps(u64),
    ForecastOutputs,
    EventDepth,
    ListLength,
    OutputLength,
    StateSize,
}
