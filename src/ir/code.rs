//! Expressions, statements and templates.

use std::sync::Arc;

use super::{Arithmetic, Channel, Column, Comparison, DieId, EventId, ListId, ParamId, Slot, Table, Type, Value};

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

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Set(Place, Expr),
    Update(Place, Arithmetic, Expr),
    /// Works an expression out for its effect, as on a list or a die.
    Discard(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// The list is one that the body cannot change.
    For(Slot, Expr, Vec<Stmt>),
    Repeat(Expr, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    Stop,
    Break,
    Raise(EventId, Vec<Expr>),
    Walk(Expr, Expr),
    Land(Expr),
    Eliminate(Expr),
    Tell(Channel, Template),
}

pub type Template = Vec<Piece>;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Value(Expr, Type, Style),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    /// Each value is padded to this many columns: on the left, or on the right if it is negative.
    pub width: Value,
    /// What stands between the items of a list, in place of the usual.
    pub separator: Option<String>,
}

impl Comparison {
    #[inline(always)]
    pub fn holds(self, a: Value, b: Value) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Greater => a > b,
            Self::AtLeast => a >= b,
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// The comparison that holds with the operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }
}

impl Arithmetic {
    /// `None` on overflow or division by zero. Division rounds down, so a remainder has the divisor's sign.
    #[inline(always)]
    pub fn apply(self, a: Value, b: Value) -> Option<Value> {
        let rounds_up = |remainder: Value| remainder != 0 && (remainder < 0) != (b < 0);
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b).map(|quotient| quotient - Value::from(rounds_up(a % b))),
            Self::Remainder => a.checked_rem(b).map(|remainder| remainder + if rounds_up(remainder) { b } else { 0 }),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
        }
    }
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

impl Stmt {
    /// The expressions of this statement, without those of the statements inside it.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Set(place, value) | Self::Update(place, _, value) => match place {
                Place::Slot(_) => vec![value],
                Place::Field(_, _, row) => vec![row, value],
            },
            Self::Discard(expr) | Self::Land(expr) | Self::Eliminate(expr) => vec![expr],
            Self::If(expr, ..) | Self::For(_, expr, _) | Self::Repeat(expr, _) | Self::While(expr, _) => vec![expr],
            Self::Stop | Self::Break => Vec::new(),
            Self::Raise(_, values) => values.iter().collect(),
            Self::Walk(player, steps) => vec![player, steps],
            Self::Tell(_, template) => template.iter().filter_map(Piece::expression).collect(),
        }
    }

    pub fn raises(&self) -> &[EventId] {
        match self {
            Self::Raise(event, _) => std::slice::from_ref(event),
            Self::Walk(..) => &[EventId::ENTER, EventId::LAND],
            Self::Land(_) => &[EventId::LAND],
            Self::Eliminate(_) => &[EventId::ELIMINATED],
            _ => &[],
        }
    }

    /// The state that this statement itself assigns.
    pub fn writes(&self) -> Option<&Place> {
        match self {
            Self::Set(place, _) | Self::Update(place, ..) => Some(place),
            Self::Discard(Expr::Op(op, operands)) if op.changes_a_list() => match &operands[0] {
                Expr::Get(place) => Some(place),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Piece {
    pub fn expression(&self) -> Option<&Expr> {
        match self {
            Self::Text(_) => None,
            Self::Value(expr, ..) => Some(expr),
        }
    }
}

/// Calls `see` on each statement, and on all inside them.
pub fn visit_all<'a>(statements: &'a [Stmt], see: &mut impl FnMut(&'a Stmt)) {
    for statement in statements {
        see(statement);
        match statement {
            Stmt::If(_, then, otherwise) => {
                visit_all(then, see);
                visit_all(otherwise, see);
            }
            Stmt::For(_, _, body) | Stmt::Repeat(_, body) | Stmt::While(_, body) => visit_all(body, see),
            _ => {}
        }
    }
}
