//! Statements and templates.

use super::{Arithmetic, Channel, Column, EventId, Expr, Place, Slot, Table, Type, Value, Written};

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Set(Place, Expr),
    Update(Place, Arithmetic, Expr, Written),
    /// Works an expression out for its effect, as on a list or a die.
    Discard(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// The list is one that the body cannot change.
    For(Slot, Expr, Vec<Stmt>, Written),
    Repeat(Expr, Vec<Stmt>, Written),
    While(Expr, Vec<Stmt>, Written),
    Stop,
    Break,
    Raise(EventId, Vec<Expr>, Written),
    Walk(Expr, Expr, Written),
    Land(Expr, Written),
    Eliminate(Expr, Written),
    Tell(Channel, Template, Written),
}

pub type Template = Vec<Segment>;

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Text(String),
    Value(Expr, Type, Style),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    /// Each value is padded to this many columns: on the left, or on the right if it is negative.
    pub width: Value,
    /// What stands between the items of a list, in place of the usual.
    pub separator: Option<String>,
    pub numeral: super::Numeral,
    /// The value is a list of two numbers, of which the first is to be divided by the second.
    pub is_ratio: bool,
}

impl Stmt {
    /// The expressions of this statement, without those of the statements inside it.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Set(place, value) | Self::Update(place, _, value, _) => match place {
                Place::Slot(_) => vec![value],
                Place::Field(_, _, row, _) => vec![row, value],
            },
            Self::Discard(expr) | Self::Land(expr, _) | Self::Eliminate(expr, _) => vec![expr],
            Self::If(expr, ..) | Self::For(_, expr, ..) | Self::Repeat(expr, ..) | Self::While(expr, ..) => vec![expr],
            Self::Stop | Self::Break => Vec::new(),
            Self::Raise(_, values, _) => values.iter().collect(),
            Self::Walk(player, steps, _) => vec![player, steps],
            Self::Tell(_, template, _) => template.iter().filter_map(Segment::expression).collect(),
        }
    }

    pub fn raises(&self) -> &[EventId] {
        match self {
            Self::Raise(event, ..) => std::slice::from_ref(event),
            Self::Walk(..) => &[EventId::ENTER, EventId::LAND],
            Self::Land(..) => &[EventId::LAND],
            Self::Eliminate(..) => &[EventId::ELIMINATED],
            _ => &[],
        }
    }

    /// The state that this statement itself assigns.
    pub fn writes(&self) -> Option<&Place> {
        match self {
            Self::Set(place, _) | Self::Update(place, ..) => Some(place),
            Self::Discard(Expr::Op(op, operands, _)) if op.changes_a_list() => match &operands[0] {
                Expr::Get(place) => Some(place),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it puts a player or a piece on another square, without a walk.
    pub fn moves_anything(&self) -> bool {
        [Table::Players, Table::Pieces].into_iter().any(|table| self.writes_column(table, Column::SQUARE))
    }

    pub fn writes_column(&self, table: Table, column: Column) -> bool {
        matches!(self.writes(), Some(Place::Field(of, own, ..)) if (*of, *own) == (table, column))
    }
}

impl Segment {
    pub fn expression(&self) -> Option<&Expr> {
        match self {
            Self::Text(_) => None,
            Self::Value(expr, ..) => Some(expr),
        }
    }

    pub fn expression_mut(&mut self) -> Option<&mut Expr> {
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
            Stmt::For(_, _, body, _) | Stmt::Repeat(_, body, _) | Stmt::While(_, body, _) => visit_all(body, see),
            _ => {}
        }
    }
}
