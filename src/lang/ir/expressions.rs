//! Expressions.

use std::sync::Arc;

use super::{
    AppendId, Arithmetic, ChoiceId, Column, Comparison, DieId, Draws, Effects, ListId, ParamId, Slot, Stretch, Table,
    Template, Type, Value, Writes,
};
use crate::lang::diagnostics::Span;

/// Where something stands in its rule file. That is no part of its meaning, so all of these are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Written(pub Span);

impl PartialEq for Written {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(Value),
    Get(Place),
    Op(Op, Vec<Expr>, Written),
    Query(Box<Query>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Slot(Slot),
    /// The expression gives the row.
    Field(Table, Column, Box<Expr>, Written),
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
    /// Notes its two operands, and gives the outcome of its test. Only coverage has these.
    Probe(super::Probe),
    /// The operand's entry in a table; none gives `missing`.
    Lookup {
        entries: Arc<[Value]>,
        missing: Value,
    },
    /// The operand, which must not be `nobody`, `nowhere` or `none`.
    Present(Type),
    /// The operand, which must not be 0. If it is, this is the fault's message.
    Must(&'static str),
    /// A fault with this message, whose values are the operands.
    Fail(Arc<Template>),
    /// The operand, which changes no lists but those that it has made itself.
    Tried,
    /// The first operand, which is state that the player who is the second must see.
    Seen,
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
    Neighbours,
    Distance,
    Toward,
    /// Of a square of a grid, from 1.
    RowOf,
    ColumnOf,
    /// The square in this column and row, or `nowhere`.
    At,
    /// The next square in a direction, or `nowhere`.
    Beside,
    Squares(ListId, Stretch),
    /// How far a player or a piece has come along its way: 0 off the board. Here and in the next, a further operand
    /// stands in for its square.
    Progress(Table),
    /// The square that is so many further along that way, or `nowhere`.
    Further(Table),
    /// The owner of the piece that is its operand, where a walk or a landing is that piece's.
    ByPiece,
    WithRole(ListId),
    Roll(DieId),
    Peek(DieId),
    RollsLeft(DieId),
    Scripted(DieId),
    Chance,
    RandomBetween,
    RandomItem,
    /// The operands are its values.
    Choose(ChoiceId),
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
    Append(AppendId),
    Prepend,
    SetItem,
    Extend,
    Replace,
    Remove,
    Shuffle,
    TakeOne,
    TakeMany(ListId),
    Reversed(ListId),
    /// The items at some positions, of a list of this type.
    Select(ListId, Type),
    /// For each item of a list of this type, how many items are less.
    Ranks(ListId, Type),
    /// Of a list of this type. A second operand is the sum that each must have.
    Subsets(ListId, Type),
    /// A number as text. If the flag is set, the text joins those that an input can match.
    AsText(bool),
    /// Its operand: the square of a player who may be off the board.
    MaybeNowhere,
    /// As `Let`, for a camp and the query of its living players, whose number is kept at hand.
    LivingOf(Slot),

    // The rest are for values with lists or records inside; see `flat::Packing`. Each type is that of the whole.
    /// Stands as a further, last operand of an operation on such a value. Its list takes the part that is read.
    Nested(ListId, Type),
    /// Its operand, for a loop or a draw. Its list takes each item in turn.
    Opened(ListId, Type),
    /// A packed copy.
    Pack(ListId, Type),
    /// A list with a reference to each item, for loops that are written in Rust.
    References(ListId, Type),
    /// The value that a reference stands for.
    Follow(ListId, Type),
    /// How often the first operand is in the second.
    Occurrences(Type),
    /// Counts as `Occurrences` does, and then adds the first operand to the second.
    Recall(Type),
    /// As the value of a query: a list or a record of this type that is one item of the result.
    Entry(Type),
    /// As the value of a query: a list whose items are all items of the result.
    Spread,
}

/// Goes through `source`, with each item in `slot`.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub fold: Fold,
    pub slot: Slot,
    pub source: Expr,
    pub filter: Expr,
    pub value: Expr,
    pub written: Written,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    Count,
    /// Whether any item passes the filter.
    Any,
    Sum,
    Min,
    Max,
    /// The most items in a row that pass the filter.
    LongestRun,
    Collect(ListId),
    /// The items before the first that fails the filter.
    Leading(ListId),
    Most(ListId),
    Least(ListId),
    Sorted(ListId),
    /// The squares that pass the filter and are reached from the source through such squares, in rising order. The value
    /// is the list of a square's neighbours.
    Group(ListId),
}

impl Place {
    pub fn written(&self) -> Written {
        match self {
            Self::Slot(_) => Written::default(),
            Self::Field(.., written) => *written,
        }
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
        Self::Get(Place::Field(table, column, Box::new(self), Written::default()))
    }

    pub fn constant(&self) -> Option<Value> {
        match self {
            Self::Const(value) => Some(*value),
            _ => None,
        }
    }

    /// Builds an operation, or its result if that is known already.
    pub fn op(op: Op, operands: impl Into<Vec<Expr>>) -> Self {
        super::fold::fold(op, operands.into())
    }

    pub fn query(fold: Fold, slot: Slot, source: Expr, filter: Expr, value: Expr) -> Self {
        Self::Query(Box::new(Query { fold, slot, source, filter, value, written: Written::default() }))
    }

    /// Gives the span to all parts that have none of their own.
    pub fn written_at(mut self, span: Span) -> Self {
        self.give_span(span);
        self
    }

    fn give_span(&mut self, span: Span) {
        let give = |written: &mut Written, parts: &mut dyn Iterator<Item = &mut Self>| {
            if written.0 == Span::default() {
                written.0 = span;
                parts.for_each(|part| part.give_span(span));
            }
        };
        match self {
            Self::Const(_) | Self::Get(Place::Slot(_)) => {}
            Self::Get(Place::Field(_, _, row, written)) => give(written, &mut std::iter::once(&mut **row)),
            Self::Op(_, operands, written) => give(written, &mut operands.iter_mut()),
            Self::Query(query) => {
                give(&mut query.written, &mut [&mut query.source, &mut query.filter, &mut query.value].into_iter())
            }
        }
    }

    /// The list that it builds its result in.
    pub fn own_list(&self) -> Option<ListId> {
        match self {
            Self::Op(op, ..) => op.effects().own_list,
            Self::Query(query) => match query.fold {
                Fold::Collect(list)
                | Fold::Leading(list)
                | Fold::Most(list)
                | Fold::Least(list)
                | Fold::Sorted(list)
                | Fold::Group(list) => Some(list),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self::op(Op::And, [self, other])
    }

    pub fn equals(self, other: Self) -> Self {
        Self::op(Op::Compare(Comparison::Equal), [self, other])
    }

    /// The expressions directly inside it.
    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Const(_) | Self::Get(Place::Slot(_)) => Vec::new(),
            Self::Get(Place::Field(_, _, row, _)) => vec![row],
            Self::Op(_, operands, _) => operands.iter_mut().collect(),
            Self::Query(query) => vec![&mut query.source, &mut query.filter, &mut query.value],
        }
    }

    /// Calls `see` on this expression and on all inside it.
    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        self.visit_while(&mut |expr| {
            see(expr);
            true
        });
    }

    /// Goes into an expression only if `see` says so.
    pub fn visit_while<'a>(&'a self, see: &mut impl FnMut(&'a Expr) -> bool) {
        if !see(self) {
            return;
        }
        match self {
            Self::Const(_) | Self::Get(Place::Slot(_)) => {}
            Self::Get(Place::Field(_, _, row, _)) => row.visit_while(see),
            Self::Op(_, operands, _) => operands.iter().for_each(|operand| operand.visit_while(see)),
            Self::Query(query) => {
                [&query.source, &query.filter, &query.value].iter().for_each(|part| part.visit_while(see))
            }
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

    /// Whether the effects of any operation in it pass the test.
    pub fn any_effects(&self, test: impl Fn(Effects) -> bool) -> bool {
        let mut found = false;
        self.visit_while(&mut |expr| {
            let Self::Op(op, ..) = expr else { return true };
            found |= match op {
                // What it writes cannot be seen from outside.
                Op::Tried => expr.contains(
                    |part| matches!(part, Self::Op(op, ..) if test(Effects { writes: Writes::Nothing, ..op.effects() })),
                ),
                _ => test(op.effects()),
            };
            *op != Op::Tried
        });
        found
    }

    pub fn changes_a_list(&self) -> bool {
        self.any_effects(|effects| effects.writes == Writes::List)
    }

    pub fn chooses(&self) -> bool {
        self.any_effects(|effects| effects.draws == Draws::Answer)
    }

    /// Whether it draws or writes anything, so that it cannot be skipped or repeated.
    pub fn has_side_effects(&self) -> bool {
        self.any_effects(|effects| effects.draws != Draws::Nothing || effects.writes != Writes::Nothing)
    }
}
