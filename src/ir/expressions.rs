//! Expressions.

use std::sync::Arc;

use super::{Arithmetic, Column, Comparison, DieId, ListId, ParamId, Slot, Table, Type, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(Value),
    Get(Place),
    Op(Op, Vec<Expr>),
    Query(Box<Query>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Slot(Slot),
    /// The expression gives the row.
    Field(Table, Column, Box<Expr>),
}

/// An operation whose result is a list builds it in the `ListId` that it owns, so play allocates nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Not,
    And,
    Or,
    If,
    /// Stores the first operand, then gives the second.
    Let(Slot),
    Compare(Comparison),
    Arithmetic(Arithmetic),
    Abs,
    /// A parameter left unfolded. Only `lint` sees one.
    Param(ParamId),
    /// The operand's entry in a table; none gives `missing`.
    Lookup {
        entries: Arc<[Value]>,
        missing: Value,
    },
    /// The operand, which must not be `nobody`, `nowhere` or `none`.
    Present(Type),
    /// The square with this number, which must be on the board.
    SquareAt,
    /// The player in this seat, which must exist.
    PlayerAt,
    PairRow,
    /// A square's name, as text.
    SquareName,
    Ahead,
    /// The next living player, this many seats on.
    Neighbour(Value),
    NextTile,
    Neighbours(ListId),
    Distance,
    Toward,
    WithRole(ListId),
    Roll(DieId),
    Peek(DieId),
    RollsLeft(DieId),
    Scripted(DieId),
    Chance,
    RandomBetween,
    RandomItem,
    List(ListId),
    Range(ListId),
    Copy(ListId),
    Sole(ListId),
    Shuffled(ListId),
    Length,
    /// Counted from 1.
    Item,
    /// Counted from 0.
    RecordField(usize),
    Last,
    Contains,
    SameItems,
    Append,
    SetItem,
    Extend,
    Replace,
    Remove,
    Shuffle,
    TakeOne,
    TakeMany(ListId),
}

/// Goes through `source`, with each item in `slot`.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub fold: Fold,
    pub slot: Slot,
    pub source: Expr,
    pub filter: Expr,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    Count,
    /// Whether any item passes the filter.
    Any,
    Sum,
    Min,
    Max,
    Collect(ListId),
    Most(ListId),
    Least(ListId),
    Sorted(ListId),
}

impl Op {
    /// Whether it changes the list that is its first operand.
    pub fn changes_a_list(&self) -> bool {
        matches!(
            self,
            Self::Append
                | Self::SetItem
                | Self::Extend
                | Self::Replace
                | Self::Remove
                | Self::Shuffle
                | Self::TakeOne
                | Self::TakeMany(_)
        )
    }
}

impl Expr {
    pub const TRUE: Self = Self::Const(1);
    pub const FALSE: Self = Self::Const(0);

    pub fn slot(slot: Slot) -> Self {
        Self::Get(Place::Slot(slot))
    }

    pub fn list(list: ListId) -> Self {
        Self::Const(list.handle())
    }

    pub fn field(self, table: Table, column: Column) -> Self {
        Self::Get(Place::Field(table, column, Box::new(self)))
    }

    pub fn constant(&self) -> Option<Value> {
        match self {
            Self::Const(value) => Some(*value),
            _ => None,
        }
    }

    /// Builds an operation, or its result if that is known already.
    pub fn op<const N: usize>(op: Op, operands: [Expr; N]) -> Self {
        Self::folded(op, operands.into())
    }

    pub(super) fn folded(op: Op, mut operands: Vec<Expr>) -> Self {
        use Expr::Const;
        let kept = match (&op, operands.as_mut_slice()) {
            (Op::Not, [Const(a)]) => return Const(1 - *a),
            (Op::Not, [Expr::Op(Op::Compare(comparison), _)]) => {
                *comparison = comparison.opposite();
                0
            }
            (Op::And, [Const(0), _] | [_, Const(1)]) | (Op::Or, [Const(1), _] | [_, Const(0)]) => 0,
            (Op::And | Op::Or, [Const(_), _]) => 1,
            (Op::And, [first, Const(0)]) | (Op::Or, [first, Const(1)]) if !first.draws() => 1,
            (Op::If, [Const(test), _, _]) => 2 - *test as usize,
            (Op::Compare(comparison), [Const(a), Const(b)]) => return Const(comparison.holds(*a, *b).into()),
            (Op::Arithmetic(arithmetic), [Const(a), Const(b)]) => {
                return arithmetic.apply(*a, *b).map_or(Self::Op(op, operands), Const);
            }
            (Op::Abs, [Const(a)]) if *a != Value::MIN => return Const(a.abs()),
            (Op::Lookup { entries, missing }, [Const(a)]) => {
                return Const(*entries.get(*a as usize).unwrap_or(missing));
            }
            (Op::Present(_), [Const(0..) | Expr::Get(Place::Field(Table::Players, Column::SQUARE, _))]) => 0,
            _ => return Self::Op(op, operands),
        };
        operands.swap_remove(kept)
    }

    pub fn and(self, other: Self) -> Self {
        Self::op(Op::And, [self, other])
    }

    pub fn equals(self, other: Self) -> Self {
        Self::op(Op::Compare(Comparison::Equal), [self, other])
    }

    /// Calls `see` on this expression and on all inside it.
    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        see(self);
        match self {
            Self::Const(_) | Self::Get(Place::Slot(_)) => {}
            Self::Get(Place::Field(_, _, row)) => row.visit(see),
            Self::Op(_, operands) => operands.iter().for_each(|operand| operand.visit(see)),
            Self::Query(query) => [&query.source, &query.filter, &query.value].iter().for_each(|part| part.visit(see)),
        }
    }

    pub fn contains(&self, wanted: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |expr| found |= wanted(expr));
        found
    }

    pub fn reads(&self, slot: Slot) -> bool {
        self.contains(|expr| *expr == Self::slot(slot))
    }

    pub fn size(&self) -> u64 {
        let mut size = 0;
        self.visit(&mut |_| size += 1);
        size
    }

    /// Whether working it out uses up chance or changes a list, so that it cannot be skipped or repeated.
    pub fn draws(&self) -> bool {
        use Op::*;
        self.contains(|expr| {
            matches!(
                expr,
                Self::Op(
                    Roll(_)
                        | Peek(_)
                        | Chance
                        | RandomBetween
                        | RandomItem
                        | Shuffled(_)
                        | Toward
                        | TakeOne
                        | TakeMany(_),
                    _
                )
            )
        })
    }
}
