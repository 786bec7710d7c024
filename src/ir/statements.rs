//! Statements and templates.

use super::{Arithmetic, Channel, EventId, Expr, Place, Slot, Type, Value};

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
