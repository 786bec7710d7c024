//! Puts expressions in place of variables, and folds what then becomes constant.

use super::{Expr, Piece, Place, Query, Slot, Stmt};

type Values<'a> = [(Slot, &'a Expr)];

impl Expr {
    pub fn substitute(&self, values: &Values<'_>) -> Self {
        match self {
            Self::Const(_) => self.clone(),
            Self::Get(Place::Slot(slot)) => {
                values.iter().find(|(other, _)| other == slot).map_or(self, |(_, value)| value).clone()
            }
            Self::Get(place) => Self::Get(place.substitute(values)),
            Self::Op(op, operands) => {
                Self::folded(op.clone(), operands.iter().map(|operand| operand.substitute(values)).collect())
            }
            Self::Query(query) => {
                let [source, filter, value] =
                    [&query.source, &query.filter, &query.value].map(|part| part.substitute(values));
                Self::Query(Box::new(Query { source, filter, value, ..**query }))
            }
        }
    }
}

impl Place {
    fn substitute(&self, values: &Values<'_>) -> Self {
        match self {
            Self::Slot(_) => self.clone(),
            Self::Field(table, column, row) => Self::Field(*table, *column, Box::new(row.substitute(values))),
        }
    }
}

impl Stmt {
    /// None of the variables may be assigned in the statement.
    pub fn substitute(&self, values: &Values<'_>) -> Self {
        let expr = |expr: &Expr| expr.substitute(values);
        let block = |block: &[Stmt]| block.iter().map(|statement| statement.substitute(values)).collect();
        let piece = |piece: &Piece| match piece {
            Piece::Text(_) => piece.clone(),
            Piece::Value(value, of, style) => Piece::Value(expr(value), of.clone(), style.clone()),
        };
        match self {
            Self::Set(place, value) => Self::Set(place.substitute(values), expr(value)),
            Self::Update(place, operation, value) => Self::Update(place.substitute(values), *operation, expr(value)),
            Self::Discard(value) => Self::Discard(expr(value)),
            Self::If(test, then, otherwise) => Self::If(expr(test), block(then), block(otherwise)),
            Self::For(slot, list, body) => Self::For(*slot, expr(list), block(body)),
            Self::Repeat(times, body) => Self::Repeat(expr(times), block(body)),
            Self::While(test, body) => Self::While(expr(test), block(body)),
            Self::Stop | Self::Break => self.clone(),
            Self::Raise(event, given) => Self::Raise(*event, given.iter().map(expr).collect()),
            Self::Walk(player, steps) => Self::Walk(expr(player), expr(steps)),
            Self::Land(player) => Self::Land(expr(player)),
            Self::Eliminate(player) => Self::Eliminate(expr(player)),
            Self::Tell(channel, template) => Self::Tell(*channel, template.iter().map(piece).collect()),
        }
    }
}
